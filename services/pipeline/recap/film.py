"""From a demo to the recaps of its matches."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from fragreel.core.clock import clock
from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.core.narratives import Narrative
from fragreel.core.results import ANONYMOUS, MatchSummary
from fragreel.core.tracks import Card, Track
from fragreel.quake2.state.text import readable
from fragreel.renderer.captions.cards.sides import lined_up
from fragreel.renderer.captions.content import with_names
from fragreel.renderer.captions.match import mode_names
from fragreel.services.base.processes import Progress
from fragreel.services.base.wording import counted
from fragreel.services.pipeline import highlights
from fragreel.services.pipeline.filming.options import FilmOptions
from fragreel.services.pipeline.filming.report import Report
from fragreel.services.pipeline.filming.story_planner import Story
from fragreel.services.pipeline.library import is_built_in
from fragreel.services.pipeline.players import ExcludedPlayers, Players, players_in
from fragreel.services.pipeline.recap.editing import PATTERN, RecapEditor
from fragreel.services.pipeline.recap.outline import PLAYS, candidates
from fragreel.services.pipeline.recap.turns import hindsight
from fragreel.services.pipeline.recorded import is_event_recorded
from fragreel.services.pipeline.sources import Source
from fragreel.services.pipeline.stories import StoryOptions, find_narratives, find_stories
from fragreel.services.pipeline.summaries import matches_in, summarise_match

log = logging.getLogger(__name__)

DEFAULTS = FilmOptions(StoryOptions(top=PLAYS))
DESCRIPTION = "The whole match in order: the opening, the turns of the lead, the best plays and the result."
PLAYERS_CARD, LEAD_CARD, RESULT_CARD = 5.0, 4.5, 6.5
"""Seconds."""

_SPARE_PLAYS = 5  # for a match with few turns
_CREDITS = re.compile(r"\n|\\n| - |\s[(\[]|,? by\b", re.IGNORECASE)  # a map's title often goes on to its maker
_LONGEST_MAP_TITLE = 32
_ABOUT_THE_RESULT = frozenset(("decider", "lastsecond", "matchround"))
_TIMES = {1: "once", 2: "twice"}


def film_recaps(
    source: Source,
    out: Path,
    options: FilmOptions = DEFAULTS,
    progress: Progress | None = None,
    match: int | None = None,
    untold: Collection[int] = (),
) -> Report:
    """Film the recap of each match that has a result, or else of the longest; or of one `match`, counted from 1.

    `options.stories` choose the best plays. A match in which nobody dies or scores has no recap.
    `untold` are the IDs of events that it must do without.
    """
    highlights.check_options(out, options)
    highlights.require_known(options.stories.without, Players(source.events))
    stories = recap_stories(source, options, match, untold)
    return highlights.film([source], stories, out, options, progress) if stories else Report(out)


def recap_stories(
    source: Source, options: FilmOptions = DEFAULTS, match: int | None = None, untold: Collection[int] = ()
) -> list[Story]:
    """What `film_recaps` films. Each has its track."""
    if source.replay is None:
        raise InputError("an event log cannot be filmed. Give the match's demo.", source.path)
    stories: list[Story] = []
    for events, summary in _chosen(source, match):
        track = _recap(source, events, summary, options, untold)
        narrative = Narrative(PATTERN, len(stories), track.events, title=track.title, description=DESCRIPTION)
        request = highlights.request_of(source, PATTERN, summary.start)
        # With a window, it replaces this match's recap from before, whichever events that had.
        stories.append(Story(source.path, request, narrative, (summary.start, summary.end), track))
    return stories


def _chosen(source: Source, number: int | None) -> list[tuple[Sequence[Event], MatchSummary]]:
    matches = [(events, summarise_match(events, source.replay)) for events in matches_in(source.events)]
    if number is not None and not 1 <= number <= len(matches):
        held = counted(len(matches), "match")
        raise InputError(f"--match {number}: this demo holds {held}. `fragreel info` lists them.", source.path)
    asked = matches if number is None else matches[number - 1 : number]
    played = [one for one in asked if one[1].frags or any(side.score for side in one[1].sides)]
    longest = sorted(played, key=lambda one: one[1].start - one[1].end)[:1]
    chosen = [one for one in played if one[1].outcome.is_result] or longest
    for index, one in enumerate(matches, start=1):
        if one in asked and one not in chosen:
            why = f"has no result. --match {index} films it" if one in played else "has no death and no score to tell"
            log.info("%s: match %d, from %s, %s.", source.path.name, index, clock(one[1].start), why)
    return chosen


def _recap(
    source: Source, events: Sequence[Event], summary: MatchSummary, options: FilmOptions, untold: Collection[int]
) -> Track:
    replay, excluded = source.replay, ExcludedPlayers(source.events, options.stories.without)
    assert replay
    match = _named_for_good(replace(summary.without(excluded.covers), frags=[]))
    absent = {player.id for player in match.players if not player.names}

    def is_allowed(*events: Event) -> bool:
        return absent.isdisjoint(players_in(events)) and not any(one.id in untold for one in events)

    plays = options.stories.top or PLAYS
    own, choice = replace(source, events=events), replace(options.stories, top=plays + _SPARE_PLAYS)
    events = _under_last_names(events, summary)
    narratives = find_narratives(replace(source, events=events), choice)
    found = find_stories(own, choice, [one for one in narratives if not _tells_the_result(one)])
    stories = [story for story in found if is_allowed(*story.events) and not excluded.is_in(story)]
    parts = candidates(match, events, stories, plays, lambda one: is_allowed(one) and is_event_recorded(replay, one))
    editor = RecapEditor(source, match, replace(options.plan, aspect=options.aspect), options.fps, absent)
    ending = list(_ending(match, hindsight(match, {event.id: event for event in events})))
    track = editor.track(_opening(match, replay.level_at(match.start).title), parts, ending)
    told = {one.id: one for one in (events[0], *track.events, events[-1]) if is_allowed(one)}
    kept = tuple(_renamed(told[number], match, excluded) for number in sorted(told))
    return replace(track, demo=replay.fingerprint, pattern=PATTERN, title=_title(match), events=kept, match=match)


def _tells_the_result(story: Narrative) -> bool:
    """Its title would give the end away. The turns tell that score as it comes."""
    return story.pattern in _ABOUT_THE_RESULT and is_built_in(Path(story.pattern_file))


def _under_last_names(events: Sequence[Event], match: MatchSummary) -> Sequence[Event]:
    """So that titles call each player what the scoreboard does."""
    names: dict[object, str] = {player.id: player.name for player in match.players if len(player.names) > 1}
    return [with_names(event, names) for event in events] if names else events


def _named_for_good(match: MatchSummary) -> MatchSummary:
    """Teams that swap colours cannot go by them, so each that has no other name takes its best player's."""
    captains = {one.side: one.name for one in reversed(match.players) if one.names}
    names = {side.key: f"Team {captains[side.key]}" for side in match.sides if side.name == side.key in captains}
    if not match.swaps or not names:
        return match
    sides = [replace(side, name=names.get(side.key, side.name)) for side in match.sides]
    name, key = match.outcome.name, match.outcome.side
    outcome = replace(match.outcome, name=f"{name} ({names[key]})" if key in names else name)
    return replace(match, sides=sides, outcome=outcome, result=outcome.words)


def _renamed(event: Event, match: MatchSummary, excluded: ExcludedPlayers) -> Event:
    """A winner, or a team, may bear the name of a player who is left out."""
    sides = {side.key: side.name for side in match.sides}
    keys = {"winnerName": "winnerSide"} | {f"{role}TeamName": f"{role}Side" for role in event.roles}
    named = (key for key in keys if key in event.fields and excluded.covers(str(event.get(key))))
    return replace(
        event, fields={**event.fields, **{key: sides.get(str(event.get(keys[key])), ANONYMOUS) for key in named}}
    )


def _title(match: MatchSummary) -> str:
    if match.outcome.is_result:
        return f"{match.outcome.headline}, on {readable(match.map)}"
    return f"No result on {readable(match.map)}: {_why_no_result(match)}"


def _why_no_result(match: MatchSummary) -> str:
    outcome = match.outcome
    if outcome.score is None:
        return "some deaths were not understood" if outcome.unknown_deaths else outcome.words
    score = f"{outcome.score} to {outcome.runner_up_score}"
    standing = f"with {outcome.name} ahead, {score}" if outcome.name else f"at {score}"
    return f"{'the recording stops' if outcome.reason == 'cut' else 'the match is stopped'} {standing}"


def _opening(match: MatchSummary, map_title: str) -> Card:
    sides = [match.sides[side] for side in lined_up(match)]
    is_listed = len(sides) == 2 or (len(sides) > 2 and all(side.is_team for side in sides))
    title = " vs ".join(side.name for side in sides) if is_listed else counted(len(match.players), "player")
    name = _CREDITS.split(map_title)[0]
    is_telling = 0 < len(name := readable(name).strip()) <= _LONGEST_MAP_TITLE and name.lower() != match.map.lower()
    place = (readable(match.map), *(name,) * is_telling)
    return Card(0, PLAYERS_CARD, title, "  \u00b7  ".join((*mode_names(match.modes), *place)), "players")


def _ending(match: MatchSummary, lesson: str | None) -> Iterator[Card]:
    leaders = [side for side, _ in groupby(one.leader for one in match.standings if one.leader is not None)]
    if leaders:
        turns, name = len(leaders) - 1, match.sides[leaders[0]].name
        if turns:
            words = f"The lead changed hands {_TIMES.get(turns, f'{turns} times')}"
        elif match.standings[-1].leader is None:
            words = f"{name} led, but could not hold on"
        elif all((one.lead(leaders[0]) or 0) >= 0 for one in match.standings):
            words = f"{name} never trailed"
        else:
            words = f"Only {name} ever led alone"
        is_whole = not any(match.standings[0].scores)
        span = "How it went" if is_whole else "From where the recording begins"
        yield Card(0, LEAD_CARD, words, lesson if lesson and is_whole else span, "lead")
    if match.outcome.is_result:
        yield Card(0, RESULT_CARD, match.outcome.headline, "Final result", "result")
    else:
        why = _why_no_result(match)
        yield Card(0, RESULT_CARD, "No result", why[0].upper() + why[1:], "result")
