import { startAngles } from "./angles.js";
import { startExport } from "./export.js";
import { startInspector } from "./inspector.js";
import { startKeys } from "./keys.js";
import { startLibrary } from "./library.js";
import { startMusic } from "./music.js";
import { $, counted, fileName, setIcon } from "./page.js";
import { startReel } from "./reel.js";
import { followFile, isSaved, redo, state, undo, watch } from "./store.js";
import { startTimeline } from "./timeline.js";
import { startViewer } from "./viewer.js";

function showFile() {
  const trouble = state.problem ? `${state.problem}\nMend the file in your editor, and the studio carries on.` : state.unsaved;
  const [name, text] = trouble ? ["failed", isSaved() ? "" : "Not saved"] : state.coming.length ? ["saving", `Adding ${counted(state.coming.length, "clip")}`] : isSaved() ? ["saved", state.cut.clip.length || state.undo.length ? "Saved" : ""] : ["saving", "Saving"];
  Object.assign($("#file-name"), { textContent: fileName(state.file), title: state.file });
  if ($("#saved").textContent !== text) $("#saved").textContent = text;
  if ($("#banner").textContent !== trouble) $("#banner").textContent = trouble;
  $("#saved").dataset.state = name;
  $("#banner").hidden = !trouble;
  $("main").inert = $("#reel").inert = Boolean(state.problem);
  $("#undo").disabled = !state.undo.length;
  $("#redo").disabled = !state.redo.length;
}

for (const button of document.querySelectorAll("[data-icon]")) setIcon(button, button.dataset.icon);
for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
for (const form of document.forms) form.onsubmit = event => event.preventDefault();
$("#undo").onclick = undo;
$("#redo").onclick = redo;
watch(showFile);
for (const start of [startViewer, startLibrary, startReel, startTimeline, startInspector, startAngles, startMusic, startExport, startKeys]) start();
followFile();
