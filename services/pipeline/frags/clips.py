"""Frags as the clips of a cut."""

from collections.abc import Iterable
from pathlib import Path

from fragreel.services.pipeline.cuts.model import MAX_CLIPS, MAX_TEXT, MIN_CLIP_SECONDS, Clip
from fragreel.services.pipeline.frags.records import LONG_RANGE, Frag
from fragreel.services.pipeline.frags.search import FoundFrag

BEFORE, AFTER = 3.0, 1.5
"""Seconds around the shot."""
SAME_MOMENT = 1.0
"""Seconds within which a player's kills are one moment, which a film should not show twice."""


def title_of(frag: Frag) -> str:
    verb = "rails" if frag.damagetype == "railgun" else "frags"
    how = " in mid-air" if frag.is_victim_in_air else " from mid-air" if frag.is_player_in_air else ""
    far = f" from {frag.distance:,.0f} units" if not how and (frag.distance or 0) >= LONG_RANGE else ""
    return f"{frag.player} {verb} {frag.victim}{how}{far}"


def clip_of_frag(found: FoundFrag) -> Clip | None:
    """None where the recording has too little of it."""
    frag, level = found.frag, found.record.level_at(found.frag.time)
    start, end = round(max(frag.hit_time - BEFORE, level.start), 2), round(min(frag.hit_time + AFTER, level.end), 2)
    if not frag.filmable or end - start < MIN_CLIP_SECONDS:
        return None
    values = {"demo": found.demo.absolute(), "player": frag.player[:MAX_TEXT] or None, "from": start, "to": end}
    return Clip.model_validate(values | {"title": title_of(frag)[:MAX_TEXT]})


def clips_of_frags(frags: Iterable[FoundFrag]) -> tuple[Clip, ...]:
    """In the same order, and no more than a cut holds."""
    clips: list[Clip] = []
    shown: dict[tuple[Path, object], list[float]] = {}
    for found in frags:
        times = shown.setdefault((found.demo, found.frag.player_id), [])
        if all(abs(found.frag.hit_time - time) >= SAME_MOMENT for time in times) and (clip := clip_of_frag(found)):
            times.append(found.frag.hit_time)
            clips.append(clip)
            if len(clips) == MAX_CLIPS:
                break
    return tuple(clips)
