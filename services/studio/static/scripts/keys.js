// The keyboard's short cuts. The same table fills the list that "?" shows.

import { setView } from "./inspector.js";
import { $, element } from "./page.js";
import { redo, select, state, undo } from "./store.js";
import { trim } from "./timeline.js";
import { demoTime, stepBy, togglePlay } from "./viewer.js";

const click = selector => () => $(selector).click();
const focus = selector => () => {
  $(selector)?.focus();
  $(selector)?.select?.();
};
const view = name => () => setView(name);

const SHORT_CUTS = [
  ["Space", "Play or pause", { " ": togglePlay }],
  ["P", "Play the whole reel", { p: click("#play-reel") }],
  ["/", "Search", { "/": focus("#filters [name=text]") }],
  ["L, R", "Go to the library, or the reel. Arrows move within them", { l: focus("#cards [tabindex='0']"), r: focus("#clips [tabindex='0']") }],
  ["Enter, A", "Watch a story or frag, or add it to the reel", { a: click("#add") }],
  ["[ ]", "The clip before, or after", { "[": () => select(state.selected - 1), "]": () => select(state.selected + 1) }],
  ["Shift+← →", "In the reel, move the clip", {}],
  ["Delete", "Remove the clip", { delete: click("#remove") }],
  [", .", "A tenth of a second back, or on", { ",": () => stepBy(-0.1), ".": () => stepBy(0.1) }],
  ["I, O", "Start, or end, the clip at the playhead", { i: () => trim("from", demoTime()), o: () => trim("to", demoTime()) }],
  ["← →", "On a trim handle, move it. With Shift, by a second", {}],
  ["1 2 3 4", "View: auto, eyes, outside, both", { 1: view("auto"), 2: view("eyes"), 3: view("outside"), 4: view("both") }],
  ["C", "Another angle", { c: click("#open-angles") }],
  ["T", "Title", { t: focus("#title") }],
  ["M", "Music", { m: click("#open-music") }],
  ["E", "Export", { e: click("#open-export") }],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo", {}],
  ["?", "This list", { "?": click("#open-keys") }],
];
const ACTIONS = Object.assign({}, ...SHORT_CUTS.map(row => row[2]));

function actionFor(event) {
  const key = event.key?.toLowerCase();
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (event.target.type === "search") return null;
    return { z: event.shiftKey ? redo : undo, y: redo }[key];
  }
  const isTyping = event.target.matches("input:not([type]), [type=search], select");
  const takesSpace = event.target.matches("button:not(.watch), input, summary, a");
  const isModified = event.altKey && /^[a-z ]$/.test(key); // some keyboards need Alt for a bracket
  return isTyping || isModified || (key === " " && takesSpace) ? null : ACTIONS[key];
}

export function startKeys() {
  $("#keys dl").append(...SHORT_CUTS.flatMap(([keys, meaning]) => [element("dt", {}, keys), element("dd", {}, meaning)]));
  $("#open-keys").onclick = () => $("#keys").showModal();
  addEventListener("keydown", event => {
    const action = !event.defaultPrevented && !$("dialog[open]") && !event.target.closest("dialog") && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
