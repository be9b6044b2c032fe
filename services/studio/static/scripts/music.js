// Chooses the song, and shows it under the reel.

import { call, get } from "./api.js";
import { $, clock, element, fileName, note } from "./page.js";
import { reelLength } from "./lengths.js";
import { changed, edit, state, update, watch } from "./store.js";
import { stop } from "./viewer.js";

const dialog = $("#music");
const form = $("#song-settings");
const sample = new Audio();
let heard = { file: null }; // the chosen song's `duration`, `tempo` and `peaks`, or its `problem`

const showRemark = () => note(dialog, heard.problem ?? heard.remark, Boolean(heard.problem));
const choose = file => edit({ music: changed(state.cut.music, { file, start: undefined }) });

/** The song from `from` to `to` seconds. The part that `isUsed` is bright. */
function draw(canvas, from, to, isUsed = () => true) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => side * devicePixelRatio);
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  const pitch = 3 * devicePixelRatio;
  for (let x = 0; heard.peaks && x < width; x += pitch) {
    const time = from + ((((to - from) * x) / width) % Math.max(heard.duration - from, 0.1));
    const tall = Math.max(heard.peaks[Math.floor(((time % heard.duration) / heard.duration) * heard.peaks.length)] * height, 1);
    pen.fillStyle = isUsed(time) ? "#55d6f5" : "#3a4a55";
    pen.fillRect(x, (height - tall) / 2, pitch * 0.67, tall);
  }
}

async function listen(file) {
  heard = { file };
  const answer = await get("song/facts", { file }).catch(error => ({ problem: error.message }));
  if (heard.file !== file) return;
  heard = { file, ...answer };
  if (dialog.open) showRemark();
  update({ song: heard });
}

function render() {
  const { music } = state.cut;
  const start = music?.start ?? 0;
  if (!music) heard = { file: null };
  else if (heard.file !== music.file) listen(music.file);
  const tempo = heard.problem ?? (!heard.peaks ? "finding the beat…" : heard.tempo ? `${Math.round(heard.tempo)} beats a minute` : heard.remark || "no steady beat");
  $("#song-name").textContent = music ? `${fileName(music.file)} · ${tempo}` : "Add music, and each clip's main kill lands on a beat";
  $("#open-music").classList.toggle("chosen", Boolean(music));
  draw($("#song-lane"), start, start + (reelLength() || 60));
  form.hidden = $("#no-music").hidden = !music;
  for (const button of document.querySelectorAll("#songs button")) button.ariaPressed = String(button.value === music?.file);
  if (!music || !dialog.open) return;
  form.elements.start.max = Math.floor(heard.duration ?? start);
  form.elements.start.value = start;
  form.elements.volume.value = music.volume ?? 1;
  form.elements.on_the_beat.checked = music.on_the_beat ?? true;
  $("#listening").hidden = Boolean(heard.peaks || heard.problem);
  $("#waveform").hidden = !heard.peaks;
  $("#song-start").textContent = clock(start, 1);
  draw($("#waveform"), 0, heard.duration, time => start <= time && time <= start + (reelLength() || Infinity));
}

async function open() {
  stop();
  if (!dialog.open) dialog.showModal();
  showRemark();
  render();
  const songs = await get("songs").catch(() => []);
  $("#songs").replaceChildren(...songs.map(file => element("li", {}, element("button", { value: file, title: file, onclick: () => choose(file) }, fileName(file)))));
  render();
}

async function upload(file) {
  if (!file) return;
  await open();
  note(dialog, `Copying ${file.name}…`);
  try {
    choose((await call("POST", `songs?${new URLSearchParams({ name: file.name })}`, file)).file);
    await open();
  } catch (error) {
    note(dialog, error.message, true);
  }
  $("#song-file").value = "";
}

function playFromStart() {
  sample.src = `/api/song?${new URLSearchParams({ file: state.cut.music.file })}#t=${state.cut.music.start ?? 0}`;
  sample.volume = 0.4;
  sample.play().catch(() => {});
}

export function startMusic() {
  $("#open-music").onclick = open;
  $("#choose-song").onclick = () => $("#song-file").click();
  $("#song-file").onchange = ({ target }) => upload(target.files[0]);
  $("#no-music").onclick = () => {
    edit({ music: undefined });
    sample.pause();
    $("#choose-song").focus();
  };
  form.oninput = ({ target: { name, type, checked, value } }) => {
    edit({ music: changed(state.cut.music, { [name]: type === "checkbox" ? checked : Number(value) }) }, { kind: name });
  };
  form.elements.start.onchange = playFromStart;
  dialog.onclose = () => sample.pause();
  addEventListener("dragover", event => event.preventDefault());
  addEventListener("drop", event => {
    event.preventDefault();
    if (!state.problem) upload(event.dataTransfer.files[0]);
  });
  addEventListener("resize", render);
  watch(render);
}
