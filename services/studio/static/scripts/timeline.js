// Trims the current clip, on a line of demo time that marks the kills and the beats.

import { get } from "./api.js";
import { $, clamp, clock, element } from "./page.js";
import { currentClip, editClip, state, watch } from "./store.js";
import { demoTime, preview, seek, watchPreview } from "./viewer.js";

const SHORTEST = 0.5;
const line = $("#timeline");
const handles = { from: $("#trim-from"), to: $("#trim-to") };
const marksOf = new Map(); // each demo's levels and kills
let view = { demo: null, from: 0, to: 1 };
let dragged = null; // the clip as it is while a handle is held

const share = time => `${(100 * (time - view.from)) / (view.to - view.from)}%`;
const isInView = time => view.from <= time && time <= view.to;
const marks = () => marksOf.get(currentClip().demo) ?? { levels: [], kills: [] };

function mark(time, properties = {}, text = "") {
  const made = element("span", properties, text);
  made.style.left = share(time);
  return made;
}

function timeAt({ clientX }) {
  const { left, width } = line.getBoundingClientRect();
  return view.from + ((clientX - left) / width) * (view.to - view.from);
}

/** The times that an edge may take: within the level, and short of the other edge. */
function rangeOf(edge, clip) {
  const level = marks().levels.findLast(({ start }) => start <= (clip.from + clip.to) / 2) ?? { start: 0, end: clip.to + 60 };
  return edge === "from" ? [level.start, clip.to - SHORTEST] : [clip.from + SHORTEST, level.end];
}

const trimmed = (edge, time, clip) => Number(clamp(Math.round(time * 10) / 10, ...rangeOf(edge, clip)).toFixed(6));

export function trim(edge, time) {
  const clip = currentClip();
  if (clip && time !== undefined) editClip({ [edge]: trimmed(edge, time, clip) }, `trim ${edge}`);
}

/** The view stays still while it suits the clip, so that a handle stays where it was dropped. */
function frame(clip) {
  const [length, shown] = [clip.to - clip.from, view.to - view.from];
  const which = `${clip.demo} ${state.trial ? "" : state.selected}`;
  if (view.demo === which && clip.from - view.from > shown / 20 && view.to - clip.to > shown / 20 && length > shown / 6) return;
  const margin = Math.max(2, length * 0.3);
  view = { demo: which, from: clip.from - margin, to: clip.to + margin };
}

async function fetchMarks(demo) {
  marksOf.set(demo, undefined);
  const answer = await get("marks", { demo }).catch(() => ({ levels: [], kills: [] }));
  if (answer) marksOf.set(demo, answer);
  else await new Promise(resolve => setTimeout(resolve, 1000)).then(() => marksOf.delete(demo)); // not read yet
  render();
}

function render() {
  const clip = dragged ?? currentClip();
  if (!clip) return;
  if (!marksOf.has(clip.demo)) fetchMarks(clip.demo);
  if (!dragged) frame(clip);
  const shown = view.to - view.from;
  const step = [1, 2, 5, 10, 30, 60, 300, 900].find(one => shown / one < 13);
  const ticks = Array.from({ length: 14 }, (_, index) => (Math.ceil(Math.max(view.from, 0) / step) + index) * step);
  $("#ruler").replaceChildren(...ticks.filter(isInView).map(time => mark(time, {}, clock(time))));
  const kills = marks().kills.filter(kill => isInView(kill.time));
  const own = kills.filter(kill => kill.player === (clip.player ?? kill.player));
  const taken = [clip.from, clip.to, ...own.map(kill => kill.time)];
  const hasRoom = (time, reach) => !taken.some(other => (other - time) / reach > 0 && (other - time) / reach < 1);
  $("#kills").replaceChildren(...kills.map(kill => {
    if (!own.includes(kill)) return mark(kill.time);
    const width = (shown * (14 + 7 * kill.victim.length)) / line.clientWidth;
    const reach = [width, -width].find(one => hasRoom(kill.time, one));
    if (reach) taken.push(kill.time + reach, kill.time + reach / 99);
    return mark(kill.time, { className: reach < 0 ? "own flipped" : "own" }, reach ? kill.victim : "");
  }));
  $("#shown").replaceChildren(...(preview?.shots ?? []).filter(shot => !shot.replay).map(shot => {
    const [from, to] = [shot.start, shot.end].map(time => clamp(time, clip.from, clip.to));
    const band = mark(from);
    band.style.width = `${(100 * (to - from)) / shown}%`;
    return band;
  }));
  $("#beats").replaceChildren(...(preview?.beats ?? []).map(time => mark(time)));
  Object.assign($("#span").style, { left: share(clip.from), width: `${(100 * (clip.to - clip.from)) / shown}%` });
  for (const [edge, handle] of Object.entries(handles)) {
    const [ariaValueMin, ariaValueMax] = rangeOf(edge, clip);
    Object.assign(handle, { ariaValueMin, ariaValueMax, ariaValueNow: clip[edge], ariaValueText: clock(clip[edge], 1) });
    handle.style.left = share(clip[edge]);
    handle.firstChild.textContent = clock(clip[edge], 1);
  }
  showPlayhead();
}

function showPlayhead() {
  $("#playhead").hidden = !preview || !isInView(demoTime());
  if (preview) $("#playhead").style.left = share(demoTime());
  $("#time").textContent = preview ? `${Math.min($("#video").currentTime, preview.duration).toFixed(1)} / ${preview.duration.toFixed(1)} s` : "";
}

function onPointer(down) {
  if (down.button) return;
  const edge = Object.keys(handles).find(name => handles[name].contains(down.target));
  const clip = currentClip();
  const grip = edge ? timeAt(down) - clip[edge] : 0;
  line.setPointerCapture(down.pointerId);
  if (!edge) seek(timeAt(down));
  line.onpointermove = event => {
    const time = clamp(timeAt(event) - grip, view.from, view.to);
    seek(time);
    if (edge) dragged = { ...clip, [edge]: trimmed(edge, time, clip) };
    render();
  };
  line.onpointerup = line.onpointercancel = ({ type }) => {
    const result = dragged;
    line.onpointermove = line.onpointerup = line.onpointercancel = dragged = null;
    if (result && type === "pointerup" && currentClip() === clip) editClip({ [edge]: result[edge] });
    render();
  };
}

export function startTimeline() {
  line.onpointerdown = onPointer;
  for (const [edge, handle] of Object.entries(handles)) {
    handle.onkeydown = event => {
      const step = { ArrowLeft: -0.1, ArrowDown: -0.1, ArrowRight: 0.1, ArrowUp: 0.1 }[event.key];
      if (!step || event.altKey) return;
      event.preventDefault();
      trim(edge, currentClip()[edge] + step * (event.shiftKey ? 10 : 1));
    };
  }
  const video = $("#video");
  const follow = () => {
    showPlayhead();
    if (!video.paused) requestAnimationFrame(follow);
  };
  video.addEventListener("play", follow);
  video.addEventListener("seeking", showPlayhead);
  watch(render);
  watchPreview(render);
}
