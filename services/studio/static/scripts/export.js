// Makes the movie. A preset is written to the cut's [film] table, so `fragreel render` gives the same.

import { call, get } from "./api.js";
import { $, clock, counted, element, note, pause, toast } from "./page.js";
import { reelClock } from "./lengths.js";
import { changed, edit, state, watch, whenSaved } from "./store.js";
import { stop } from "./viewer.js";

const PRESETS = [
  { name: "Discord", about: "Fits in 10 MiB\n1280 × 720, or less if the reel is long", shape: [88, 50], film: { size: "1280x720", fps: 30, max_megabytes: 10 } },
  { name: "YouTube", about: "1920 × 1080\n60 frames a second", shape: [116, 65], film: { size: "1920x1080", fps: 60 } },
  { name: "Vertical", about: "1080 × 1920\nShorts, TikTok, Reels", shape: [42, 74], film: { size: "1080x1920", fps: 30 } },
];
const KEYS = ["size", "fps", "max_megabytes"];
const dialog = $("#export");
let job = { state: "none" };
let chosen = PRESETS[0];
let isFollowing = false;

const usePreset = () => edit({ film: changed(state.cut.film, Object.fromEntries(KEYS.map(key => [key, chosen.film[key]]))) });

function listPresets() {
  const film = state.cut.film ?? {};
  const match = PRESETS.find(preset => KEYS.every(key => preset.film[key] === film[key]));
  const about = [film.size?.replace("x", " × "), film.fps && `${film.fps} frames a second`, film.max_megabytes && `Fits in ${film.max_megabytes} MiB`];
  const own = !match && about.some(Boolean) ? [{ name: "Your own", about: about.filter(Boolean).join("\n"), shape: [60, 60], film }] : [];
  chosen = match ?? own[0] ?? PRESETS[0];
  $("#presets").replaceChildren(...[...PRESETS, ...own].map(preset => {
    const shape = element("span", { className: "shape" });
    [shape.style.width, shape.style.height] = preset.shape.map(side => `${side}px`);
    const onchange = () => {
      chosen = preset;
      usePreset();
    };
    const input = element("input", { type: "radio", name: "preset", value: preset.name, checked: preset === chosen, onchange });
    return element("label", {}, input, shape, element("strong", {}, preset.name), element("small", {}, preset.about));
  }));
}

function timeLeft(seconds) {
  if (seconds == null) return "Working out the time left…";
  return `About ${seconds > 55 ? counted(Math.round(seconds / 60), "minute") : `${10 * Math.ceil(seconds / 10)} seconds`} left`;
}

function account({ duration, bytes, size, path }) {
  const isSmaller = !path.split(/[\\/]/).at(-2).startsWith(`${size[0]}x`); // the folder is named after the size asked for
  const why = isSmaller ? " The picture was made smaller, to stay sharp within the limit. A shorter reel keeps more." : "";
  return `${clock(duration)} long, ${size.join(" × ")}, ${(bytes / 2 ** 20).toFixed(1)} MiB.${why} It is in ${path}`;
}

function show(next) {
  const hasMoved = job.state !== next.state;
  job = next;
  const [isRunning, isDone] = [job.state === "running", job.state === "done"];
  const percent = `${Math.floor(100 * (job.share ?? 0))}%`;
  $("#presets").hidden = $("#start-export").hidden = isRunning || isDone;
  $("#exporting").hidden = $("#cancel-export").hidden = !isRunning;
  $("#exported").hidden = $("#download").hidden = $("#export-again").hidden = !isDone;
  $("#export-heading").textContent = isDone ? "Your movie is ready" : isRunning ? "Making your movie" : "Export";
  $("#export-label").textContent = isRunning ? `Exporting ${percent}` : "Export";
  if (isRunning) {
    $("#export-step").textContent = job.step;
    $("#export-share").textContent = percent;
    $("#export-left").textContent = timeLeft(job.seconds_left);
    $("#exporting progress").value = job.share;
  }
  if (isDone) {
    $("#exported video").src = $("#download").href = job.video;
    $("#exported p").textContent = account(job);
  }
  const usual = isRunning ? "You can close this and go on editing." : isDone ? "" : `Your reel is ${reelClock()} long.`;
  note(dialog, job.message || usual, job.state === "failed");
  if (hasMoved && dialog.open) $(isDone ? "#download" : isRunning ? "#cancel-export" : "#start-export").focus();
  render();
}

async function follow(first) {
  show(first);
  if (isFollowing) return;
  isFollowing = true;
  while (job.state === "running") {
    await pause(400);
    const next = await get("export").catch(() => job);
    if (job.state !== "running") break;
    show(next);
    if (!dialog.open && ["done", "failed"].includes(job.state)) toast(job.state === "done" ? "Your movie is ready. Press Export to see it." : "The export failed. Press Export to see why.");
    job.isUnseen = !dialog.open;
  }
  isFollowing = false;
}

async function start() {
  try {
    usePreset();
    follow(await call("POST", "export", { revision: await whenSaved() }));
  } catch (error) {
    note(dialog, error.message, true);
  }
}

async function open() {
  stop();
  listPresets();
  const isCurrent = job.state === "done" && job.revision === (await whenSaved().catch(() => null));
  show(job.state === "running" || job.isUnseen || isCurrent ? { ...job, isUnseen: false } : { state: "none" });
  dialog.showModal();
  $(job.state === "done" ? "#download" : "#presets:not([hidden]) :checked")?.focus();
}

function render() {
  $("#open-export").disabled = job.state !== "running" && (!state.cut.clip.length || state.coming.length > 0 || Boolean(state.problem));
}

export function startExport() {
  $("#open-export").onclick = open;
  $("#start-export").onclick = start;
  $("#export-again").onclick = () => {
    $("#exported video").pause();
    show({ state: "none" });
  };
  $("#cancel-export").onclick = () => call("DELETE", "export").then(show, error => note(dialog, error.message, true));
  $("#presets").onkeydown = ({ key }) => {
    if (key === "Enter") start();
  };
  dialog.onclose = () => $("#exported video").pause();
  watch(render);
  get("export").then(follow, () => {});
}
