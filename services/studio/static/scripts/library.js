// The stories and frags to choose from.

import { call, get } from "./api.js";
import { $, arrange, clock, element, oneTabStop, pause, same, setIcon, toast } from "./page.js";
import { picture } from "./pictures.js";
import { reelLength } from "./lengths.js";
import { addClip, currentClip, edit, removeClip, state, update, watch } from "./store.js";
import { showWaiting } from "./viewer.js";

const PAGE = 24;
const MINUTE = 60;
const form = $("#filters");
const items = new Map(); // by card, as JSON
let cards = [];
let limit = PAGE;
let request = 0;
let watched = null;
let isWarm = false;
let arrivals = Promise.resolve();
let timer;

const query = () => Object.fromEntries(new FormData(form));
const shows = (clip, card) => clip.demo === card.demo && clip.from <= card.time && card.time <= clip.to && (clip.player ?? card.player) === card.player;
const isOf = (clip, card) => shows(clip, card) && (card.story ? clip.story?.startsWith(`${card.story.pattern} `) : !clip.story);
const placeOf = card => state.cut.clip.findIndex(clip => isOf(clip, card));
const itemOf = card => items.get(JSON.stringify(card));
const clipOf = async (card, to_watch = false) => card.clip ?? call("POST", "story", { demo: card.demo, ...card.story, film: state.cut.film, to_watch });

async function watchCard(card) {
  const before = currentClip();
  watched = card;
  if (placeOf(card) >= 0) return update({ selected: placeOf(card), trial: null });
  const done = showWaiting({ demo: card.demo, player: card.player, from: card.time, to: card.time });
  try {
    const trial = await clipOf(card, true);
    if (watched === card && (currentClip() === before || !before)) update(placeOf(card) < 0 ? { trial } : { selected: placeOf(card), trial: null });
  } catch (error) {
    toast(error.message);
  }
  done();
}

const isComing = card => state.coming.some(one => same(one, card));
const comingBut = card => state.coming.filter(one => !same(one, card));

/** A story takes a while to become a clip. It shows in the reel meanwhile, and so does any card that is added after it. */
function toggle(card) {
  if (isComing(card)) return update({ coming: comingBut(card) });
  if (placeOf(card) >= 0) return removeClip(placeOf(card));
  const ready = state.trial && isOf(state.trial, card) ? state.trial : card.clip;
  if (ready && !state.coming.length) return addClip(ready);
  update({ coming: [...state.coming, card] });
  arrivals = arrivals.then(() => isComing(card) && arrive(card, ready));
}

/** What is being watched stays on screen. */
async function arrive(card, ready) {
  try {
    const planned = ready ?? (await clipOf(card));
    const isWatched = state.trial && isOf(state.trial, card);
    const selection = isWatched ? { selected: state.cut.clip.length, trial: null } : {};
    if (isComing(card) && placeOf(card) < 0) edit({ clip: [...state.cut.clip, isWatched ? state.trial : planned] }, { coming: comingBut(card), ...selection });
  } catch (error) {
    toast(`“${card.title}” was not added. ${error.message}`);
  }
  update({ coming: comingBut(card) });
}

function item(card) {
  const add = element("button", { className: "add round", tabIndex: -1, onclick: () => toggle(card) });
  const open = element(
    "button",
    { className: "watch", tabIndex: -1, title: card.detail, onclick: () => watchCard(card) },
    picture(card.demo, card.player, card.time),
    element(
      "span",
      { className: "score", title: card.story ? "How good a story it is. Higher is better" : "How hard the shot was, within its match" },
      card.story ? `Score ${card.score.toFixed(1)}` : `Difficulty ${card.score.toFixed(1)} of 10`,
    ),
    element("strong", {}, card.title),
    element("small", {}, [card.weapon, card.map, `${card.name} at ${clock(card.time)}`].filter(Boolean).join(" · ")),
    !card.story && card.detail && element("small", { className: "why" }, card.detail),
  );
  return element("li", { className: "card" }, open, add);
}

function markCards() {
  const clip = currentClip();
  for (const card of cards) {
    const [open, add] = itemOf(card).children;
    const isIn = placeOf(card) >= 0 || isComing(card);
    open.ariaCurrent = String(Boolean(clip && isOf(clip, card)));
    add.ariaPressed = String(isIn);
    add.title = add.ariaLabel = isIn ? "In your reel. Press to take it out" : "Add to reel";
    setIcon(add, isIn ? "check" : "plus");
  }
}

function showOverview({ demos, unread, problems, choices }) {
  $("#reading").hidden = !unread;
  $("#reading span").textContent = `Reading demo ${demos - unread + 1} of ${demos}`;
  Object.assign($("#reading progress"), { max: demos + 1, value: demos - unread + 1 });
  $("#problems").hidden = !problems.length;
  $("#problems summary").textContent = `${problems.length} ${problems.length === 1 ? "demo or map" : "demos or maps"} could not be used`;
  $("#problems ul").replaceChildren(...problems.map(text => element("li", {}, text)));
  for (const [name, values] of Object.entries(choices)) {
    const listed = new Set([...form.elements[name].options].map(option => option.value));
    form.elements[name].append(...values.filter(value => !listed.has(value)).map(value => new Option(value, value)));
  }
}

/** Has the best card filmed before anyone asks, so that the first click finds the worker ready. */
function warmUp(card) {
  if (!isWarm && !watched && !currentClip() && !$("#fill").ariaBusy) {
    clipOf(card, true).then(clip => currentClip() || watched || call("POST", "preview", { film: state.cut.film, clip: [clip] })).catch(() => {});
  }
  isWarm = true;
}

async function refresh() {
  const mine = ++request;
  sessionStorage.filters = JSON.stringify(query());
  clearTimeout(timer);
  const answer = await get("library", { ...query(), limit }).catch(() => null);
  if (mine !== request) return;
  if (!answer || answer.unread) timer = setTimeout(refresh, 1000);
  if (!answer) return;
  showOverview(answer);
  cards = answer.cards;
  for (const card of cards) if (!itemOf(card)) items.set(JSON.stringify(card), item(card));
  const blank = () => element("li", { className: "card" }, element("span", { className: "picture waiting" }));
  arrange($("#cards"), cards.length || !answer.unread ? cards.map(itemOf) : Array.from({ length: 6 }, blank));
  oneTabStop([...document.querySelectorAll("#cards .watch")]);
  markCards();
  if (cards.length && !answer.unread) warmUp(cards[0]);
  const { kind, ...filters } = query();
  const isFiltered = Object.values(filters).some(Boolean);
  for (const name of ["stories", "frags"]) $(`#count-${name}`).textContent = answer[name];
  $("#more").hidden = cards.length < limit;
  $("#no-cards").hidden = cards.length > 0 || answer.unread > 0;
  $("#no-cards h2").textContent = isFiltered ? `No such ${kind}` : `No ${kind} in these demos`;
  $("#no-cards p").textContent = answer.frags ? `But "All frags" has ${answer.frags}.` : isFiltered ? "Nothing fits all of these filters." : "Start the studio with a folder of demos, and with -g for the game's folder.";
  $("#clear-filters").hidden = !isFiltered;
  $("#problems").open ||= !cards.length && !answer.unread && !isFiltered;
}

/** Adds the best that the filters let through: stories, then single frags, until the reel lasts about a minute. */
async function fill() {
  const button = $("#fill");
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  button.lastChild.textContent = "Picking the best…";
  try {
    const count = state.cut.clip.length;
    let answer;
    while ((answer = await get("library", { ...query(), limit: 40 })).unread && answer.demos - answer.unread < 10) await pause(500);
    const frags = query().kind === "stories" ? (await get("library", { ...query(), kind: "frags", limit: 40 })).cards : [];
    let length = reelLength();
    for (const card of [...answer.cards, ...frags]) {
      if (length >= MINUTE - 4) break;
      if (isComing(card) || state.cut.clip.some(clip => shows(clip, card))) continue;
      const clip = await clipOf(card);
      const { duration } = await call("POST", "measure", { film: state.cut.film, clip: [clip] });
      if (length + duration > MINUTE + 8) continue;
      length += duration;
      edit({ clip: [...state.cut.clip, clip] }, { trial: null });
    }
    if (state.cut.clip.length === count) toast("There is nothing more to add. Try other filters.");
  } catch (error) {
    toast(error.message);
  }
  button.ariaBusy = null;
  button.lastChild.textContent = "Fill one minute";
}

function onKey(event) {
  const buttons = [...document.querySelectorAll("#cards .watch")];
  const at = buttons.indexOf(event.target.closest(".card").firstChild);
  const columns = getComputedStyle($("#cards")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (step) buttons[at + step]?.focus();
  else if (["a", "A", "+"].includes(event.key)) buttons[at].nextSibling.click();
  else return;
  event.preventDefault();
}

/** As they were before a reload. */
function restoreFilters() {
  for (const [name, value] of Object.entries(JSON.parse(sessionStorage.filters ?? "{}"))) {
    const field = form.elements[name];
    if (field.options && value) field.add(new Option(value, value));
    Object.assign(field, field.type === "checkbox" ? { checked: true } : { value });
  }
}

export function startLibrary() {
  restoreFilters();
  form.oninput = () => {
    limit = PAGE;
    $("#shelf").scrollTop = 0;
    refresh();
  };
  $("#clear-filters").onclick = () => {
    const { kind } = query();
    form.reset();
    form.elements.kind.value = kind;
    form.elements.text.focus();
    refresh();
  };
  $("#more").onclick = () => {
    limit += PAGE;
    refresh();
  };
  new IntersectionObserver(([entry]) => entry.isIntersecting && $("#more").click()).observe($("#more"));
  $("#fill").onclick = fill;
  $("#cards").onkeydown = onKey;
  $("#cards").addEventListener("focusin", ({ target }) => oneTabStop([...document.querySelectorAll("#cards .watch")], target.closest(".card").firstChild));
  watch(markCards);
  refresh();
}
