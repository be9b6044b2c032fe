// Fills in the pictures that are on screen. One request at a time, as a browser allows only six to a server.

import { call } from "./api.js";
import { element, pause } from "./page.js";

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

function show(frame) {
  const address = known.get(moments.get(frame));
  if (address === undefined) return false;
  frame.classList.remove("waiting");
  if (address) frame.replaceChildren(element("img", { src: address, alt: "", draggable: false }));
  return true;
}

async function fetchWanted() {
  if (isFetching) return;
  isFetching = true;
  while (visible.size) {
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
