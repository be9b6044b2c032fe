// The strip of clips, in the order in which they play.

import { call } from "./api.js";
import { inSeconds, isReelGuessed, layoutOf, lengthOf, lengthOfCard, reelLength } from "./lengths.js";
import { $, arrange, clamp, clock, counted, element, oneTabStop, pause, same } from "./page.js";
import { picture } from "./pictures.js";
import { heardMusic, moveClip, removeClip, select, state, update, watch } from "./store.js";

const DRAG_FROM = 6; // pixels
const list = $("#clips");
const keys = new WeakMap();
const comingItems = new WeakMap();
let shownSelection;
let shownComing = 0;

function comingItem(card, index) {
  const parts = () => [picture(card.demo, card.player, card.time), element("b"), element("small", {}, inSeconds(lengthOfCard(card))), element("strong", {}, card.title)];
  if (!comingItems.has(card)) comingItems.set(card, element("li", { className: "clip", title: "Its cameras are being placed", ariaBusy: "true" }, ...parts()));
  comingItems.get(card).children[1].textContent = state.cut.clip.length + index + 1;
  return comingItems.get(card);
}

function render() {
  const spare = [...list.children];
  const hadFocus = list.contains(document.activeElement);
  const items = state.cut.clip.map((clip, index) => {
    const key = JSON.stringify([clip.demo, clip.player, clip.from, clip.to]);
    const found = spare.findIndex(one => keys.get(one) === key);
    const parts = () => [picture(clip.demo, clip.player, clip.from, clip.to), ...["b", "small", "strong"].map(tag => element(tag))];
    const item = found >= 0 ? spare.splice(found, 1)[0] : element("li", { className: "clip" }, ...parts());
    const [, number, length, title] = item.children;
    const laid = layoutOf(clip);
    keys.set(item, key);
    number.textContent = index + 1;
    length.textContent = laid?.problem ? "Cannot be filmed" : inSeconds(lengthOf(clip));
    title.textContent = clip.title || laid?.title || clip.player || "";
    item.title = laid?.problem ?? `${title.textContent}\nDrag to reorder`;
    item.classList.toggle("broken", Boolean(laid?.problem));
    item.ariaCurrent = String(!state.trial && index === state.selected);
    return item;
  });
  arrange(list, items);
  const chosen = items[state.selected];
  oneTabStop(items, chosen);
  if (hadFocus) (chosen ?? $("#fill")).focus({ preventScroll: true });
  if (shownSelection !== (shownSelection = `${state.selected} of ${items.length}`)) chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
  arrange($("#coming"), state.coming.map(comingItem));
  if (shownComing < (shownComing = state.coming.length)) $("#coming").lastChild.scrollIntoView({ block: "nearest", inline: "nearest" });
  const count = items.length + state.coming.length;
  $("#reel-length").classList.toggle("guess", isReelGuessed());
  $("#reel-length").textContent = clock(reelLength());
  $("#reel-count").textContent = count ? counted(count, "clip") : "No clips yet";
  $("#play-reel").disabled = !items.length;
  $("#fill-up").hidden = reelLength() >= 55 && !$("#fill").ariaBusy;
}

function drag(down) {
  const item = down.target.closest(".clip");
  if (!item || down.button) return;
  const [items, strip] = [[...list.children], list.parentElement];
  const from = items.indexOf(item);
  const pitch = items.length > 1 ? items[1].offsetLeft - items[0].offsetLeft : item.offsetWidth;
  const origin = down.clientX + strip.scrollLeft;
  let [to, x] = [from, down.clientX];
  const follow = () => {
    const moved = clamp(x + strip.scrollLeft - origin, -from * pitch, (items.length - 1 - from) * pitch);
    if (Math.abs(moved) > DRAG_FROM) item.classList.add("lifted");
    if (!item.classList.contains("lifted")) return;
    to = from + Math.round(moved / pitch);
    items.forEach((one, index) => {
      const shift = one === item ? moved : index > from && index <= to ? -pitch : index < from && index >= to ? pitch : 0;
      one.style.translate = `${shift}px`;
    });
  };
  const scrolling = setInterval(() => {
    const { left, right } = strip.getBoundingClientRect();
    if (item.classList.contains("lifted")) strip.scrollLeft += x < left + 40 ? -14 : x > right - 40 ? 14 : 0;
    follow();
  }, 20);
  item.setPointerCapture(down.pointerId);
  item.onpointermove = event => {
    x = event.clientX;
    follow();
  };
  item.onpointerup = item.onpointercancel = ({ type }) => {
    clearInterval(scrolling);
    item.onpointermove = item.onpointerup = item.onpointercancel = null;
    item.classList.remove("lifted");
    for (const one of items) one.style.translate = "";
    if (type !== "pointerup" || list.children[from] !== item) return;
    if (to === from) select(from);
    else moveClip(from, to);
  };
}

function onKey(event) {
  const at = [...list.children].indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: list.children.length - 1 }[event.key];
  if (event.altKey || (to === undefined && !["Enter", "Delete", "Backspace"].includes(event.key))) return;
  event.preventDefault();
  if (to !== undefined) event.shiftKey ? moveClip(at, to) : select(to);
  else event.key === "Enter" ? select(at) : removeClip(at);
}

/** Each answer takes the server one more clip at most, so a long reel fills in and a new change never waits long. */
async function followLayout() {
  for (; ; await pause(100)) {
    const [{ cut, layout }, music] = [state, heardMusic()];
    if (!cut.clip.length || (layout?.cut === cut && layout.music === music && layout.is_whole)) continue;
    try {
      update({ layout: { cut, music, ...(await call("POST", "layout", { ...cut, music })) } });
    } catch {
      await pause(2000);
    }
  }
}

export function startReel() {
  list.onpointerdown = drag;
  list.onkeydown = onKey;
  list.parentElement.addEventListener("wheel", event => (event.currentTarget.scrollLeft += event.deltaY), { passive: true });
  watch(render);
  followLayout();
}
