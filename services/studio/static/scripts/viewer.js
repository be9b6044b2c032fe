// Plays the current clip, or the whole reel. A change asks for a new preview, and drops the one on its way.

import { call, stream } from "./api.js";
import { $, clamp, same, setIcon } from "./page.js";
import { picture } from "./pictures.js";
import { layoutOf } from "./lengths.js";
import { currentClip, heardMusic, select, state, watch } from "./store.js";

const [SETTLE, TYPING] = [150, 700]; // milliseconds without a change before a preview is asked for
const DRIFT = 0.2; // seconds from the picture past which the song jumps. A jump itself takes time, so less is caught up
const video = $("#video");
const song = new Audio();
const watchers = [];

/** The server's account of what is on screen: its `times`, `shots`, `beats` and `title`. Null while there is none. */
export let preview = null;
let wanted = null;
let abort = new AbortController();
let checkedLayout;
let timer;
let waits = 0;
let awaited = null; // the moment of the card that was last clicked
let filmed = null; // the clip whose picture is in the video
let posted = null;
let isLoading = false;
let playsReel = false;
let isWantedPlaying = false;
let hasInteracted = false;

export const watchPreview = watcher => watchers.push(watcher);
const announce = () => watchers.forEach(watcher => watcher());
export const demoTime = () => preview?.times[clamp(Math.floor(video.currentTime * preview.fps), 0, preview.times.length - 1)];

/** What a preview depends on. A clip's place matters only where it must meet the beat. */
export function previewRequest(index = state.selected) {
  const [{ film, clip }, music] = [state.cut, heardMusic()];
  if (state.trial) return { film, clip: [state.trial] };
  return clip[index] ? { film, music, clip: music ? clip.slice(0, index + 1) : [clip[index]] } : null;
}

/** Covers another clip's picture with a still of the one that is coming. */
function showPoster(clip) {
  const isThere = clip && filmed?.demo === clip.demo && filmed.player === clip.player && clip.from <= filmed.to && filmed.from <= clip.to;
  const moment = clip && !isThere ? [clip.demo, clip.player, clip.from, clip.to] : null;
  if (!same(posted, (posted = moment))) $("#poster").replaceChildren(...(moment ? [picture(...moment)] : []));
}

function showState() {
  const isWaiting = waits > 0 || isLoading;
  showPoster(waits ? awaited : isLoading && currentClip());
  $("#working").hidden = !isWaiting;
  $("#working").textContent = isWaiting ? "Filming…" : "";
  video.hidden = !isWaiting && !currentClip();
  $("#welcome").hidden = isWaiting || Boolean(currentClip());
  $("#play").ariaLabel = video.paused ? "Play" : "Pause";
  setIcon($("#play"), video.paused ? "play" : "pause");
  setIcon($("#play-reel"), playsReel ? "pause" : "play").lastChild.textContent = playsReel ? "Stop" : "Play reel";
}

/** Until the result is called, the screen says that a clip of this moment is coming. */
export function showWaiting(moment) {
  const dropped = abort;
  stop();
  abort.abort();
  clearTimeout(timer);
  waits++;
  awaited = moment;
  showState();
  return () => {
    waits--;
    if (abort === dropped && !waits) refresh(true);
    showState();
  };
}

async function load() {
  const { signal } = abort;
  try {
    const answer = await call("POST", "preview", wanted, { signal });
    const onReady = () => {
      [preview, isLoading, filmed] = [answer, false, wanted.clip.at(-1)];
      if (isWantedPlaying && !$("dialog[open]")) play();
      showState();
      announce();
    };
    video.addEventListener("canplay", onReady, { once: true, signal });
    await stream(video, answer.video, answer.duration, signal);
    const next = playsReel && previewRequest(state.selected + 1);
    if (next) call("POST", "preview", next).catch(() => {}); // drawn while this one plays
  } catch (error) {
    if (signal.aborted) return;
    isLoading = playsReel = false;
    $("#failure").hidden = false;
    $("#failure p").textContent = error.message;
    showState();
  }
}

function refresh(isForced = false) {
  const request = previewRequest();
  const essence = one => one && { ...one, music: one.music && { ...one.music, volume: 0 } };
  if (!isForced && same(essence(request), essence(wanted))) return;
  abort.abort();
  clearTimeout(timer);
  video.pause();
  [abort, wanted, preview, isLoading, isWantedPlaying] = [new AbortController(), request, null, Boolean(request), hasInteracted];
  $("#failure").hidden = true;
  if (request) timer = setTimeout(load, playsReel ? 0 : document.activeElement.matches("input:not([type])") ? TYPING : SETTLE);
  showState();
  announce();
}

/** A preview that was made before the clips ahead of it were planned may have met other beats. */
function checkPlace() {
  const { layout, cut } = state;
  if (!preview?.beats.length || layout === checkedLayout || layout?.cut !== cut || !layout.music || !layout.is_whole) return;
  checkedLayout = layout;
  if (Math.abs(layoutOf(currentClip())?.start - preview.start) > 1e-3) refresh(true);
}

const play = () => video.play().catch(() => {}); // a browser may refuse before the first click

export function togglePlay() {
  if (!preview) return;
  playsReel &&= video.paused;
  video.paused ? play() : video.pause();
}

export function stop() {
  playsReel = isWantedPlaying = false;
  video.pause();
  showState();
}

export function toggleReel() {
  if (playsReel || !state.cut.clip.length) return stop();
  playsReel = true;
  select(0);
  refresh(true);
}

/** Shows the frame nearest to a demo time, the first time that the clip passes it. */
export function seek(time) {
  if (!preview) return;
  stop();
  const miss = index => Math.abs(preview.times[index] - time) + index * 1e-3;
  video.currentTime = (preview.times.reduce((best, _, index) => (miss(index) < miss(best) ? index : best), 0) + 0.5) / preview.fps;
}

export function stepBy(seconds) {
  stop();
  video.currentTime = clamp(video.currentTime + seconds, 0, preview?.duration ?? 0);
}

function onEnded() {
  if (playsReel && !state.trial && state.cut.clip[state.selected + 1]) {
    select(state.selected + 1);
    refresh(true);
  } else stop();
}

/** The song is played beside the picture, so that a clip need not be drawn again for its sake. */
function followSong() {
  const music = heardMusic();
  const start = music && !state.trial && preview ? layoutOf(currentClip())?.start ?? preview.start : null;
  if (start == null || video.paused || video.readyState < 3) return song.pause();
  const address = new URL(`/api/song?${new URLSearchParams({ file: music.file })}`, location).href;
  if (song.src !== address) song.src = address;
  Object.assign(song, { volume: clamp(0.35 * (music.volume ?? 1), 0, 1), muted: video.muted, loop: true });
  const first = music.start ?? 0;
  const time = first + ((start + video.currentTime) % Math.max(state.song.duration - first, 0.1));
  const lag = time - song.currentTime;
  if (!song.seeking && Math.abs(lag) > DRIFT) song.currentTime = time;
  song.playbackRate = Math.abs(lag) < 0.025 || Math.abs(lag) > DRIFT ? 1 : 1 + 0.05 * Math.sign(lag);
  song.play().catch(() => {});
}

export function startViewer() {
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (hasInteracted = true), true);
  for (const name of ["play", "pause"]) video.addEventListener(name, showState);
  for (const name of ["playing", "pause", "waiting", "timeupdate", "volumechange"]) video.addEventListener(name, followSong);
  video.onended = onEnded;
  video.onclick = $("#play").onclick = togglePlay;
  video.ondblclick = () => (document.fullscreenElement ? document.exitFullscreen() : $("#screen").requestFullscreen());
  $("#play-reel").onclick = toggleReel;
  $("#retry").onclick = () => refresh(true);
  $("#mute").onclick = () => {
    video.muted = !video.muted;
    setIcon($("#mute"), video.muted ? "mute" : "sound").ariaPressed = String(video.muted);
  };
  watch(() => refresh());
  watch(checkPlace);
  watchPreview(checkPlace);
}
