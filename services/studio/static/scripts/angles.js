// Offers three other angles for one shot of the current clip.

import { call } from "./api.js";
import { $, element, note } from "./page.js";
import { currentClip, editClip, state } from "./store.js";
import { preview, stop, watchPreview } from "./viewer.js";

const dialog = $("#angles");
let abort = new AbortController();
let clip;
let awaited = null; // a clip whose angles were asked for before its preview came

const nameOf = shot => (shot.first_person ? "through the eyes" : shot.label.replaceAll("_", " ") || "from outside");

function choose(angles) {
  dialog.close();
  if (currentClip() === clip) editClip({ angles });
}

async function offer(shot) {
  abort.abort();
  const { signal } = (abort = new AbortController());
  const waiting = () => element("button", { disabled: true }, element("span", { className: "picture waiting" }), "Looking…");
  const places = [waiting(), waiting(), waiting()];
  $("#angle-choices").replaceChildren(...places);
  $("#reset-angle").hidden = true;
  note(dialog);
  try {
    const { choices, reset } = await call("POST", `angles/${shot.number}`, { film: state.cut.film, clip: [clip] }, { signal });
    for (const spare of places.slice(choices.length)) spare.remove();
    choices.forEach(({ angles, label, isCurrent }, index) => {
      Object.assign(places[index], { disabled: false, ariaCurrent: String(isCurrent), onclick: () => choose(angles) }).lastChild.textContent = `${index + 1}. ${label}${isCurrent ? " (in use)" : ""}`;
    });
    Object.assign($("#reset-angle"), { hidden: !shot.angle, onclick: () => choose(reset) });
    note(dialog, choices.length ? `${shot.angle ? "" : `In use: the editor's choice, ${nameOf(shot)}. `}Click the one that you like.` : "No other camera can see this shot. Try another shot, or another view.");
    for (const [index, { video }] of choices.entries()) {
      const src = URL.createObjectURL(await (await fetch(video, { signal })).blob());
      signal.addEventListener("abort", () => URL.revokeObjectURL(src));
      places[index].firstChild.replaceWith(element("video", { src, muted: true, loop: true, autoplay: true, playsInline: true }));
    }
  } catch (error) {
    if (signal.aborted) return;
    $("#angle-choices").replaceChildren();
    note(dialog, error.message, true);
  }
}

function open() {
  const [{ shots }, time] = [preview, $("#video").currentTime];
  const playing = shots.find(shot => time > 0 && shot.screen_start <= time && time < shot.screen_end - 0.1);
  const first = playing ?? shots.findLast(shot => !shot.first_person) ?? shots[0];
  clip = currentClip();
  stop();
  $("#shots").replaceChildren(...shots.map(shot => element(
    "label",
    {},
    element("input", { type: "radio", name: "shot", checked: shot === first, onchange: () => offer(shot) }),
    `${shot.screen_start.toFixed(1)} to ${shot.screen_end.toFixed(1)} s: ${shot.replay ? "replay" : shot.first_person ? "eyes" : "outside"}`,
  )));
  dialog.showModal();
  $("#shots :checked").focus();
  offer(first);
}

export function startAngles() {
  $("#open-angles").onclick = () => (preview ? open() : (awaited = currentClip()));
  dialog.onkeydown = ({ key }) => $("#angle-choices").children[Number(key) - 1]?.click();
  dialog.onclose = () => {
    abort.abort();
    $("#angle-choices").replaceChildren();
  };
  watchPreview(() => {
    if (preview && awaited === currentClip()) open();
    if (preview) awaited = null;
  });
}
