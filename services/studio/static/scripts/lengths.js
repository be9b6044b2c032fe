// How long clips and the reel are: as the server has planned them, or else by a guess that is marked as one.

import { clock, same } from "./page.js";
import { state } from "./store.js";

// Typical seconds: of a replay with its slow motion, of slow motion alone, of a title card, and of a story's scene.
const [REPLAY, SLOWING, CARD, SCENE] = [3.9, 0.7, 2, 3.7];
const extras = new Map(); // what the plan last added to a clip's demo time, by all but its trims, angles and words

/** What the server last said of a clip, even if others have changed since. */
export function layoutOf(clip) {
  const { layout, cut } = state;
  if (!layout) return undefined;
  const index = cut.clip.indexOf(clip);
  return layout.clips[same(layout.cut.clip[index], clip) ? index : layout.cut.clip.findIndex(one => same(one, clip))];
}

/** Its `seconds`, and whether that `isGuess`. */
export function lengthOf(clip) {
  const [laid, span] = [layoutOf(clip), clip.to - clip.from + (clip.card ? CARD : 0)];
  if (laid?.problem) return { seconds: 0, isGuess: false };
  const kind = [clip.demo, clip.player, clip.story, clip.view, clip.replay, clip.slow_motion];
  const keys = (clip.story ? [""] : [`from ${clip.from}`, `to ${clip.to}`]).map(edge => JSON.stringify([...kind, edge]));
  if (laid) for (const key of keys) extras.set(key, laid.duration - span);
  const hasReplay = clip.replay ?? (clip.view === "both" || Boolean(clip.story && !clip.view));
  const skipped = clip.story ? Math.max(span - 4 * SCENE, 0) : 0; // a long story shows only its scenes
  const extra = keys.map(key => extras.get(key)).find(one => one !== undefined) ?? (hasReplay ? REPLAY : SLOWING) - skipped;
  return { seconds: laid?.duration ?? Math.max(span + extra, 1), isGuess: !laid };
}

/** Of a card that is still on its way into the reel. */
export const lengthOfCard = card => (card.clip ? lengthOf(card.clip) : { seconds: REPLAY + SCENE * card.story.events.length, isGuess: true });

const lengths = () => [...state.cut.clip.map(lengthOf), ...state.coming.map(lengthOfCard)];
export const reelLength = () => lengths().reduce((sum, one) => sum + one.seconds, 0);
export const isReelGuessed = () => lengths().some(one => one.isGuess);
export const reelClock = () => (isReelGuessed() ? "about " : "") + clock(reelLength());
export const inSeconds = ({ seconds, isGuess }) => (isGuess ? `about ${Math.round(seconds)} s` : `${seconds.toFixed(1)} s`);
