"""The four recordings of Action Quake, against their known answers."""

import json
from collections import Counter
from dataclasses import replace

import pytest
from reference import of_type, reference

from fragreel.core.results import Outcome
from fragreel.logger.derive.deriver import Deriver, derive_events
from fragreel.quake2.replay.replay import Replay
from fragreel.quake2.state.constants import PrintLevel, Stat
from fragreel.quake2.state.text import plain, readable
from fragreel.services.pipeline.stories import StoryOptions, find_narratives, find_stories

PEOPLE = "tp3-asylum.mvd2.gz"
RESULTS = {
    PEOPLE: ("teamplay action", "The Po-leese wins, 6 to 3"),
    "tp-tjt.mvd2": ("teamplay action", "Blue wins, 4 to 2"),
    "dm-tjt.mvd2": ("ffa action", "Mark wins, 41 to 35"),
    "ctf-tjt.mvd2": ("ctf action", "a tie, 4 to 4"),
}
MEANS = {
    "grenade": "handgrenade_splash",
    "thrown knife": "thrown_knife",
    "fall": "falling",
    "world": "crush",
    "suicide": "killed_self",
}
each_demo = pytest.mark.parametrize("name", RESULTS)


def truth(shared, name):
    return json.loads((shared / "demos/action" / f"{name.partition('.')[0]}.truth.json").read_text())


def recut(shared, start, end, notices=True):
    """A part of the match between people, as a recording of its own that no mod has seen yet."""
    replay = reference(shared, PEOPLE).replay
    level = replace(replay.levels[0], start=start, mod=None)
    for frame in replay.frames(start, end):
        prints = [one for one in frame.happenings.prints if notices or one.to in (None, level.dummy)]
        yield replace(frame, level=level, happenings=replace(frame.happenings, prints=prints))


def kills_in(events):
    return [event for event in events if event.type == "kill"]


@each_demo
def test_every_death_in_play_is_an_event_and_no_other_is(shared, name):
    def row(event):
        names = event.get("victimName") or event.get("playerName"), event.get("killerName")
        return event.timestamp, *names, event.get("damagetype"), event.get("location"), bool(event.get("teamkill"))

    def known(death):
        names = readable(death["victim"]), death["killer"] and readable(death["killer"])
        return death["t"], *names, MEANS.get(death["weapon"], death["weapon"]), death["location"], death["team_kill"]

    deaths = [known(death) for death in truth(shared, name)["deaths"] if death["in_play"]]
    assert Counter(map(row, of_type(reference(shared, name), "kill", "suicide"))) == Counter(deaths)


@each_demo
def test_every_round_has_its_times_its_winner_and_its_score(shared, name):
    source, rounds = reference(shared, name), truth(shared, name)["rounds"]
    assert [event.timestamp for event in of_type(source, "startround")] == [one["start"] for one in rounds]
    for event, known in zip(of_type(source, "endround"), (one for one in rounds if "end" in one), strict=True):
        assert (event.timestamp, f"{event.get('winnerName')} won!") == (known["end"], known["result"])
        assert f"{event.get('winnerName')}: {event.get('sideScore')}" in known["score"].split(" to ")


@each_demo
def test_the_result_and_the_awards(shared, name):
    source = reference(shared, name)
    (end,) = of_type(source, "endgame")
    assert (end.get("modes"), Outcome.of(end).words, end.get("unknownDeaths")) == (*RESULTS[name], 0)
    awards = [
        (one.timestamp, f"{one.get('award').upper()} {one.get('playerName')}!") for one in of_type(source, "award")
    ]
    assert awards == [(one["t"], one["text"]) for one in truth(shared, name)["awards"]]


def test_every_flag_line_is_an_event(shared):
    verbs = {"flagpickup": "got", "flagdrop": "lost", "flagreturning": "returned", "flagscore": "captured"}
    events = of_type(reference(shared, "ctf-tjt.mvd2"), *verbs)
    told = [(event.timestamp, f"{event.get('playerName')} {verbs[event.type]}") for event in events]
    assert told == [(one["t"], one["line"].partition(" the ")[0]) for one in truth(shared, "ctf-tjt")["flags"]]


@pytest.mark.parametrize(("name", "scorers"), [(PEOPLE, 15), ("tp-tjt.mvd2", 8)])
def test_kills_less_suicides_are_the_games_own_score(shared, name, scorers):
    """The game's is read as the last round starts, when everyone is in the stream."""
    source, counted = reference(shared, name), Counter()
    time = of_type(source, "startround")[-1].timestamp
    for event in (event for event in of_type(source, "kill", "suicide") if event.timestamp < time):
        is_frag = event.type == "kill" and not event.get("teamkill")
        counted[event.get("killerName") or event.get("playerName")] += 1 if is_frag else -1
    frame = source.replay.frame_at(time)
    shown = {readable(frame.strings.skin(slot).name): one.stats[Stat.FRAGS] for slot, one in frame.players.items()}
    assert len(counted) == scorers
    assert shown == {name: counted[name] for name in shown}


@pytest.mark.parametrize("name", [PEOPLE, "tp-tjt.mvd2", "dm-tjt.mvd2"])
def test_a_killers_score_is_the_one_that_the_game_then_shows(shared, name):
    source, compared = reference(shared, name), []
    for kill in of_type(source, "kill"):
        slot = source.replay.roster.pawns[kill.get("killerPawn")].slot
        is_alone = sum(abs(one.timestamp - kill.timestamp) < 0.25 for one in of_type(source, "kill", "suicide")) == 1
        if is_alone and (state := source.replay.frame_at(kill.timestamp + 0.1).players.get(slot)):
            compared.append((state.stats[Stat.FRAGS], kill.get("killerScore")))
    assert len(compared) > 20
    assert [pair for pair in compared if pair[0] != pair[1]] == []


def test_a_kills_hit_is_in_the_frame_of_the_killers_last_notice(shared):
    source, delays = reference(shared, PEOPLE), []
    for kill in of_type(source, "kill"):
        if kill.get("weapon") not in (None, "M26 Grenade"):
            killer, victim = (source.replay.roster.pawns[kill.get(f"{role}Pawn")] for role in ("killer", "victim"))
            told = [
                frame.time
                for frame in source.replay.frames(kill.timestamp - 9, kill.timestamp)
                for one in frame.happenings.prints
                if (one.level, one.to) == (PrintLevel.IMPORTANT, killer.slot)
                and victim.player.name in plain(one.text)
                and one.text.startswith(("You ", victim.player.name + " has "))
            ]
            delays += [told[-1] - kill.hit_time] if told else []
    assert len(delays) > 125
    assert [delay for delay in delays if not 0 <= round(delay, 2) < 0.1] == []


def test_without_notices_the_same_hits_are_found(shared):
    told = [kill for kill in of_type(reference(shared, PEOPLE), "kill") if kill.timestamp < 300]
    found = kills_in(derive_events(Replay(recut(shared, 0.0, 300.0, notices=False))))
    assert [kill.hit_time for kill in found] == pytest.approx([kill.hit_time for kill in told], abs=0.09)


@pytest.mark.parametrize("start", [440.0, 457.0, 470.0])
def test_a_recording_that_starts_late_has_the_same_kills_teams_and_scores(shared, start):
    def rows(events):
        names = ("timestamp", "killerName", "killerTeamName", "killerScore", "killerEnemies", "sideScore", "lead")
        return [tuple(map(kill.get, names)) for kill in kills_in(events) if start + 10 < kill.timestamp < 560]

    assert rows(derive_events(Replay(recut(shared, start, 560.0)))) == rows(reference(shared, PEOPLE).events)


def test_a_stream_gives_the_files_kills(shared):
    def rows(events):
        names = ("timestamp", "hitTime", "killerName", "killerSide", "killerTeamName", "killerLiving", "sideScore")
        return [tuple(map(kill.get, names)) for kill in kills_in(events) if kill.timestamp < 130]

    deriver = Deriver()
    live = [event for frame in recut(shared, 0.0, 130.0) for event in deriver.feed(frame)]
    assert rows(live) == rows(reference(shared, PEOPLE).events) != []


def test_no_text_in_an_event_comes_from_chat(shared):
    source = reference(shared, PEOPLE)
    fields = (field for event in source.events for field in event.fields.items())
    texts = {value for name, value in fields if isinstance(value, str) and name != "difficultyReasons"}  # our own words
    assert max(map(len, texts)) <= 20
    assert not any(":" in text for text in texts)


def test_the_top_ten_is_varied_and_holds_the_clutch(shared):
    stories = find_stories(reference(shared, PEOPLE), StoryOptions(top=10))
    assert len({story.pattern for story in stories}) >= 6
    assert "strc clutches a 1 v 3" in [story.title for story in stories]


@pytest.mark.parametrize("name", [PEOPLE, "tp-tjt.mvd2"])
def test_no_story_spans_rounds(shared, name):
    source = reference(shared, name)
    ends = [event.timestamp for event in of_type(source, "endround")]
    stories = find_narratives(source)
    assert len(stories) > 30
    assert [story.title for story in stories if any(story.start <= end < story.end for end in ends)] == []
