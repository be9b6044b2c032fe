"""The built-in stories: their own examples, and what they find in the reference matches."""

import re
from pathlib import Path

import pytest
from command import fragreel
from reference import of_type, reference
from scripted import Server
from timelines import act, kill, log_of

from fragreel.core.formats.trackfile import read_track
from fragreel.logger.derive.deriver import derive_events
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.tools.examples import failed_examples
from fragreel.matcher.tools.lint import mistakes
from fragreel.quake2.assets.maps import Maps
from fragreel.renderer.captions.callouts import callouts
from fragreel.services import FilmOptions, PlanOptions, film_stories
from fragreel.services.pipeline.library import load_patterns
from fragreel.services.pipeline.sources import Source, open_source
from fragreel.services.pipeline.stories import FLOOR, StoryOptions, find_narratives, find_stories, hero_names

LIBRARY = load_patterns()


@pytest.mark.parametrize("pattern", LIBRARY, ids=lambda pattern: pattern.name)
def test_each_pattern_is_complete_and_passes_its_own_examples(pattern):
    assert [*map(str, mistakes(pattern, SCHEMA)), *map(str, failed_examples(pattern, SCHEMA))] == []
    assert {example.matches for example in pattern.examples} == {True, False}
    assert pattern.titles
    assert pattern.description
    assert "rarity" in pattern.score
    assert pattern.place.file.stem == pattern.name


@pytest.mark.parametrize("mode", ["duel", "ffa", "team", "ctf"])
def test_every_mode_has_at_least_25_stories(mode):
    assert sum(pattern.suits(frozenset({mode})) for pattern in LIBRARY) >= 25


def test_action_quakes_stories_suit_no_other_game():
    own = [pattern for pattern in LIBRARY if pattern.place.file.parent.name == "action"]
    assert len(own) > 10
    assert not any(pattern.suits(frozenset({mode})) for pattern in own for mode in ("duel", "ffa", "team", "ctf"))


def test_a_game_of_rounds_has_no_story_that_counts_frags_as_the_score_or_needs_a_respawn():
    suited = {pattern.name for pattern in LIBRARY if pattern.suits(frozenset({"teamplay", "action"}))}
    assert suited >= {"clutch", "trade", "doublekill"}
    assert not suited & {"comeback", "decider", "lastsecond", "revenge", "chase", "lowhealth", "quadrun"}


def test_the_duels_top_eight_are_varied_and_hold_the_trade(shared):
    stories = find_stories(reference(shared, "duel-q2dm1.mvd2"), StoryOptions(top=8))
    assert len(stories) == 8
    assert len({story.pattern for story in stories}) >= 5
    assert ("trade", 198.1) in [(story.pattern, round(story.end, 1)) for story in stories]


def test_three_kills_by_one_player_rank_high_in_the_team_game(shared):
    stories = find_stories(reference(shared, "tdm-q2dm1.mvd2.gz"), StoryOptions(top=3))
    assert [53.2, 64.7, 70.0] in [[round(event.timestamp, 1) for event in story.events] for story in stories]


def test_each_capture_is_one_run_and_none_spans_two(shared):
    source = reference(shared, "ctf-a.mvd2")
    runs = [story for story in find_narratives(source) if story.pattern == "capturetheflag"]
    assert [run.events[-1] for run in runs] == of_type(source, "flagscore")
    assert [round(run.start, 1) for run in runs] == [35.5, 69.9, 96.9, 113.2, 143.1, 195.3, 245.3]


def test_a_quiet_match_gets_its_best_moments_and_an_empty_one_gets_none(shared):
    assert len(find_stories(reference(shared, "duel-q2rdm2.dm2"), StoryOptions(top=4))) == 4
    assert find_stories(reference(shared, "two-seconds.dm2")) == []


def test_the_library_tells_the_thesis_log_which_has_none_of_our_extra_fields(shared):
    (story,) = find_stories(open_source(shared / "thesis-example/log.xml"))
    assert (story.pattern, [event.id for event in story.events]) == ("capturetheflag", [17, 36, 49])


def kills_in(stories):
    return [event.timestamp for story in stories for event in story.events if event.type == "kill"]


def ranked_made_up(server):
    return find_stories(Source(Path("made-up"), server.events(), None, Maps(())), StoryOptions(top=None))


def test_three_direct_hand_grenades_are_not_buried(shared):
    stories = find_stories(reference(shared, "duel-q2dm1.mvd2"), StoryOptions(top=3))
    assert {375.5, 392.6, 407.4} <= set(kills_in(stories))


def test_a_run_names_its_best_shot_and_shows_it(shared):
    (run,) = (one for one in find_stories(reference(shared, "duel-q2dm1.mvd2")) if one.pattern == "spree")
    assert run.title == "claire goes six kills without dying, with a direct grenade from 1,141 units"
    assert 67.2 in kills_in([run])


def test_the_capture_that_wins_is_above_the_others(shared):
    stories = find_stories(reference(shared, "ctf-a.mvd2"), StoryOptions(top=None))
    best = next(story for story in stories if story.events[-1].type == "flagscore")
    assert (best.end, best.title) == (149.9, "<QX>Vortex scores the capture that wins the match")


def test_a_capture_is_not_added_to_the_title_of_a_capture(shared):
    stories = find_stories(reference(shared, "ctf-a.mvd2"), StoryOptions(top=None))
    assert "he was lag goes coast to coast in 15 seconds" in [story.title for story in stories]


def test_a_run_of_twenty_is_called_twenty_and_filmed_by_its_hardest_kills():
    server = Server("Al", "Bo")
    for number in range(1, 21):
        server.spawn(1, (900.0 if number in (2, 3, 5, 8, 13) else 100.0, 0.0, 24.0))
        server.tick(120)
        server.frag()
    run = ranked_made_up(server)[0]
    assert run.title.startswith("Al goes 20 kills without dying")
    assert [event.get("runIndex") for event in run.events] == [2, 3, 5, 8, 13]


def test_a_long_rail_on_a_player_in_the_air_is_not_swallowed_by_a_revenge():
    rail = {"damagetype": "railgun", "weapon": "Railgun", "distance": 1250, "victimHeight": 130, "difficulty": 8.0}
    entries = [
        kill(10, "Bo", "Al", victimID=1, teamkill=0),
        act(11, "spawn", "Al"),
        kill(14, "Al", "Bo", killerID=1, teamkill=0, **rail),
    ]
    source = Source(Path("log"), log_of(*entries), None, Maps(()))
    assert "revenge" in {story.pattern for story in find_narratives(source)}
    assert find_stories(source)[0].title == "Al rails Bo in mid-air from 1,250 units"


def test_a_flick_at_close_range_ranks_high():
    server = Server("Al", "Bo")
    server.spawn(1, (90.0, 0.0, 24.0))
    for yaw in (*[130.0] * 40, 70.0, 0.0):
        server.players[0] = server.players[0]._replace(view_angles=(0.0, yaw, 0.0))
        server.tick()
    server.frag(line="Bo was blown away by Al's super shotgun")
    (story,) = ranked_made_up(server)
    assert (story.title, story.score >= FLOOR) == ("Al flicks 130 degrees onto Bo", True)


def test_filler_is_left_out_and_that_is_said_unless_a_number_is_asked_for(shared):
    given = ("plan", shared / "demos/people/duel-q2rdm2.dm2", "-g", shared / "game", "--style", "pov")
    usual, asked = fragreel(*given), fragreel(*given, "--top", "5")
    assert (usual.out.count("<camera-event "), asked.out.count("<camera-event ")) == (3, 5)
    assert ("floor of quality" in usual.err, "floor of quality" in asked.err) == (True, False)


def test_a_clients_demo_puts_its_recorders_feats_first_and_their_deaths_last(shared):
    stories = find_stories(reference(shared, "ctf-a-pov.dm2"), StoryOptions(top=None))
    order = "".join(
        "F"
        if any(event.get("killerName") == "Mad Dog Mabel" for event in story.events)
        and "Mad Dog Mabel" in hero_names(story)
        else "D"
        if any(event.get("victimName") == "Mad Dog Mabel" and event.type == "kill" for event in story.events)
        else "-"
        for story in stories
    )
    assert re.fullmatch(r"F{5}[F-]*-+[D-]*D[D-]*", order), order
    assert [story.score for story in stories] == sorted((story.score for story in stories), reverse=True)


@pytest.mark.parametrize(("frames_in_view", "stories"), [(3, 0), (15, 1)])
def test_a_kill_between_others_who_come_into_the_recording_only_for_it_is_left_out(frames_in_view, stories):
    server = Server("Al", "Bo", "Cy", viewpoint=2)
    server.tick(5)
    far = server.entities.pop(1), server.entities.pop(2)
    server.tick(40)
    server.entities[1], server.entities[2] = far
    server.tick(frames_in_view)
    server.frag()
    replay = server.replay()
    assert len(find_stories(Source(Path("pov"), derive_events(replay), replay, Maps(())))) == stories


def test_the_counter_on_the_screen_counts_the_kills_that_the_film_leaves_out(sample_source, tmp_path):
    (tmp_path / "run.pattern").write_text("(pattern run :best-kills 1 (atleast 3 (kill :killerPawn ?A :teamkill 0)))")
    run = find_stories(sample_source, StoryOptions((tmp_path / "run.pattern",)))[0]
    options = FilmOptions(plan=PlanOptions("pov"), dry_run=True)
    (highlight,) = film_stories(sample_source, [run], tmp_path, options).highlights
    (shown,) = read_track(tmp_path / highlight.track).events
    assert shown.get("killerStreak") > 1
    assert callouts([shown], sample_source.events)[shown.id][0] == (str(shown.get("killerStreak")), "KILLS")


def test_a_multi_kill_counts_each_victim_once_however_many_there_are():
    kills = [kill(10 + n / 2, "Al", f"v{n}", victimID=n % 30, teamkill=0) for n in range(36)]
    found = find_narratives(Source(Path("log"), log_of(*kills), None, Maps(())))
    assert [one.title for one in found if one.pattern == "multikill"][-1] == "Al kills 30 players in 18 seconds"


def test_a_designers_pattern_has_no_floor_even_with_a_name_from_the_library(tmp_path):
    (tmp_path / "frag.pattern").write_text("(pattern frag :score 1 (kill))")
    source = Source(Path("log"), log_of(*(kill(30 * n, f"k{n}", f"v{n}") for n in range(3))), None, Maps(()))
    assert len(find_stories(source, StoryOptions(min_score=FLOOR))) == 1
    assert len(find_stories(source, StoryOptions(add=(tmp_path,), min_score=FLOOR))) == 3
