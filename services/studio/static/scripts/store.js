// The cut, as the file has it plus any change on its way there, and what is selected. Parts of the page `watch` it.

import { call, get } from "./api.js";
import { clamp, pause, same, toast } from "./page.js";

const POLL = 1000;
const TYPING = 1500; // milliseconds within which changes of one kind are undone together

export const state = {
  cut: { clip: [] },
  file: "",
  problem: "", // why the file cannot be edited just now
  unsaved: "", // why a change has not reached the file yet
  isSaving: false,
  selected: Number(location.hash.slice(1) || 1) - 1, // in the reel
  trial: null, // a clip from the library that is being watched instead
  coming: [], // cards that have been added, in order, but are not clips of the cut yet
  layout: null, // each clip's title and place in the movie, for `layout.cut`
  song: null, // the music's `file`, `duration`, `tempo` and `peaks`, once the server has listened to it
  undo: [],
  redo: [],
};

const watchers = [];
let saved = { revision: null, cut: state.cut };
let last = { kind: null, at: 0 };

export const watch = watcher => watchers.push(watcher);
export const currentClip = () => state.trial ?? state.cut.clip[state.selected];
/** The cut's music, once it can be used without a wait. */
export const heardMusic = () => (state.song?.peaks && state.song.file === state.cut.music?.file ? state.cut.music : undefined);
export const isSaved = () => state.cut === saved.cut;

export function update(changes = {}) {
  Object.assign(state, changes);
  if (saved.revision !== null) state.selected = clamp(state.selected || 0, 0, Math.max(state.cut.clip.length - 1, 0));
  history.replaceState(null, "", state.selected ? `#${state.selected + 1}` : location.pathname);
  for (const watcher of watchers) watcher();
}

export const select = index => update({ selected: index, trial: null });

/** A copy with other values. Undefined removes a key, which leaves it to its default. */
export const changed = (table, changes) => JSON.parse(JSON.stringify({ ...table, ...changes }));

export function edit(changes, { kind = null, ...selection } = {}) {
  const cut = changed(state.cut, changes);
  if (state.problem || saved.revision === null || same(cut, state.cut)) return;
  if (!kind || kind !== last.kind || Date.now() - last.at > TYPING) state.undo.push({ cut: state.cut, selected: state.selected });
  last = { kind, at: Date.now() };
  update({ cut, redo: [], ...selection });
  save();
}

export function editClip(changes, kind) {
  const clip = changed(currentClip(), changes);
  if (state.trial) update({ trial: clip });
  else edit({ clip: state.cut.clip.with(state.selected, clip) }, { kind: kind && `${kind} ${state.selected}` });
}

export const addClip = clip => edit({ clip: [...state.cut.clip, clip] }, { selected: state.cut.clip.length, trial: null });

export function removeClip(index) {
  edit({ clip: state.cut.clip.toSpliced(index, 1) }, { selected: state.selected - (index < state.selected) });
  toast("Removed. Ctrl+Z brings it back.");
}

export function moveClip(from, to) {
  const clips = state.cut.clip;
  if (clips[to]) edit({ clip: clips.toSpliced(from, 1).toSpliced(to, 0, clips[from]) }, { selected: to, trial: null });
}

function step(from, to) {
  if (!from.length || state.problem) return;
  to.push({ cut: state.cut, selected: state.selected });
  last = {};
  update({ ...from.pop(), trial: null });
  save();
}

export const undo = () => step(state.undo, state.redo);
export const redo = () => step(state.redo, state.undo);

/** Takes the file as someone else left it. Undoing past that would wipe out their edit, so the history goes. */
function adopt({ revision, cut, problem, file }) {
  saved = { revision, cut: problem ? state.cut : { clip: [], ...cut } };
  update({ cut: saved.cut, problem, file, unsaved: "", undo: [], redo: [] });
}

async function save() {
  if (state.isSaving) return;
  update({ isSaving: true });
  while (!isSaved()) {
    const cut = state.cut;
    try {
      const answer = await call("PUT", "cut", { revision: saved.revision, cut });
      if (answer.conflict) {
        adopt(answer);
        toast("The cut was changed elsewhere, so this is that version. Make your last change again.");
      } else {
        saved = { revision: answer.revision, cut };
        update({ unsaved: "" });
      }
    } catch (error) {
      if (error.status < 500) {
        toast(error.message);
        if (state.undo.at(-1)?.cut === saved.cut) state.undo.pop();
        update({ cut: saved.cut, unsaved: "" });
      } else {
        update({ unsaved: `Your last change is not saved yet. ${error.message}` });
        await pause(POLL);
      }
    }
  }
  update({ isSaving: false });
}

export async function whenSaved() {
  while (state.isSaving && !state.unsaved) await pause(30);
  if (!isSaved()) throw new Error(state.unsaved);
  return saved.revision;
}

export async function followFile() {
  for (; ; await pause(POLL)) {
    const before = saved;
    try {
      const answer = await get("cut", { known: before.revision });
      if (before !== saved || !isSaved()) continue;
      if (answer.revision !== before.revision) adopt(answer);
      else if (state.unsaved) update({ unsaved: "" });
    } catch (error) {
      if (isSaved()) update({ unsaved: error.message });
    }
  }
}

addEventListener("beforeunload", event => (isSaved() && !state.coming.length) || event.preventDefault());
