// Fills in the pictures that are on screen. One request at a time, as a browser allows only six to a server.

import { call } from "./api.js";
import { element, pause } from "./page.js";
import { state } from "./store.js";

const known = new Map(); // a moment's address, or null if it has no picture
const moments = new WeakMap();
const visible = new Set();
let isFetching = false;

const observer = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target);
  fetchWanted();
}, { scrollMargin: "300px" });

/** The best instant of `player` in a demo between two times. */
export function picture(demo, player, from, to = from) {
  const frame = element("span", { className: "picture waiting" });
  moments.set(frame, JSON.stringify({ demo, player, from, to }));
  if (!show(frame)) observer.observe(frame);
  return frame;
}

/** A clip has the picture of any card within it, which saves drawing another. */
function addressOf(moment) {
  if (known.has(moment)) return known.get(moment);
  const { demo, player, from, to } = JSON.parse(moment);
  const isWithin = one => one.demo === demo && one.player === player && from <= one.from && one.from === one.to && one.to <= to;
  return from < to ? [...known].find(([other, address]) => address && isWithin(JSON.parse(other)))?.[1] : undefined;
}

function show(frame) {
  const address = addressOf(moments.get(frame));
  if (address === undefined) return false;
  frame.classList.remove("waiting");
  if (address) frame.replaceChildren(element("img", { src: address, alt: "", draggable: false }));
  return true;
}

async function fetchWanted() {
  if (isFetching) return;
  isFetching = true;
  while (visible.size) {
    while (state.coming.length) await pause(200); // their stories need the same worker
    const wanted = [...new Set([...visible].map(frame => moments.get(frame)))].filter(one => !known.has(one)).slice(0, 100);
    try {
      const ready = wanted.length ? await call("POST", "pictures", wanted.map(one => JSON.parse(one))) : {};
      for (const [index, address] of Object.entries(ready)) known.set(wanted[index], address);
    } catch {
      await pause(2000);
    }
    for (const frame of visible) {
      if (frame.isConnected && !show(frame)) continue;
      visible.delete(frame);
      observer.unobserve(frame);
    }
  }
  isFetching = false;
}
