// The current clip's title, view and other settings.

import { $ } from "./page.js";
import { layoutOf } from "./lengths.js";
import { addClip, currentClip, editClip, moveClip, removeClip, state, watch } from "./store.js";
import { preview, watchPreview } from "./viewer.js";

const forms = [$("#settings"), $("#more-settings form")];
const READERS = { slow_motion: Number, game_volume: Number, replay: JSON.parse, captions: JSON.parse };

/** Angles belong to the shots of one view. */
export const setView = view => currentClip() && editClip({ view: view === "auto" ? undefined : view, angles: undefined });

function onInput({ target: { name, value, type } }) {
  if (name === "view") return setView(value);
  editClip({ [name]: value === "" ? undefined : (READERS[name] ?? String)(value) }, type === "select-one" ? null : name);
}

function render() {
  const clip = currentClip();
  $("#controls").hidden = !clip;
  if (!clip) return;
  const values = { view: "auto", game_volume: state.cut.film?.game_volume ?? 1, ...clip };
  for (const form of forms) {
    for (const name of new Set([...form.elements].map(field => field.name).filter(Boolean))) {
      const [field, value] = [form.elements[name], String(values[name] ?? "")];
      if (field.options && ![...field.options].some(option => option.value === value)) field.add(new Option(`${value} × speed`, value));
      if (field.value !== value) field.value = value;
    }
  }
  if ($("#title").value !== (clip.title ?? "")) $("#title").value = clip.title ?? "";
  $("#title").placeholder = preview?.title || layoutOf(clip)?.title || "Title";
  const wasOnAdd = document.activeElement === $("#add");
  $("#add").hidden = !state.trial;
  $("#arrange").hidden = Boolean(state.trial);
  if (wasOnAdd && !state.trial) $("#play").focus();
  $("#earlier").disabled = state.selected === 0;
  $("#later").disabled = state.selected === state.cut.clip.length - 1;
}

export function startInspector() {
  for (const form of forms) form.oninput = onInput;
  $("#title").oninput = ({ target }) => editClip({ title: target.value || undefined }, "title");
  $("#title").onkeydown = event => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    $("#play").focus();
  };
  $("#add").onclick = () => state.trial && addClip(state.trial);
  $("#earlier").onclick = () => moveClip(state.selected, state.selected - 1);
  $("#later").onclick = () => moveClip(state.selected, state.selected + 1);
  $("#remove").onclick = () => currentClip() && !state.trial && removeClip(state.selected);
  $("#open-more").onclick = () => $("#more-settings").showModal();
  watch(render);
  watchPreview(render);
}
