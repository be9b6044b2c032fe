"""From a designer's file to the film: the size of a team, and a story's own captions."""

import json

from command import fragreel
from reference import of_type, reference
from timelines import act, events_xml, kill, log_of, narratives

from fragreel.discourse import read_plans
from fragreel.services.daemon.matches.logged import read_narratives, write_narratives
from fragreel.services.pipeline.sources import open_source
from fragreel.services.pipeline.stories import StoryOptions, find_narratives, find_stories


def test_a_team_keeps_its_size_while_its_players_die_and_a_clients_demo_does_not_tell(shared, tmp_path):
    text = "(pattern p (kill :victimSide ?S +if (and (== (teamsize ?S) 4) (== (living ?S) 1))))"
    (tmp_path / "p.pattern").write_text(text)
    source = reference(shared, "tp-tjt.mvd2")
    last_ones = [event for event in of_type(source, "kill") if event.get("victimLiving") == 0]
    assert [story.events[0] for story in find_narratives(source, StoryOptions((tmp_path,)))] == last_ones != []
    assert {event.get("killerTeamSize") for event in of_type(reference(shared, "ctf-a-pov.dm2"), "kill")} == {None}
    sizes = [event.get("killerTeamSize") for event in of_type(reference(shared, "ctf-a.mvd2"), "kill")]
    assert (max(sizes), sizes.count(3)) == (3, 103)


def test_a_caption_reaches_the_plan_and_the_track(sample, tmp_path):
    (tmp_path / "p.pattern").write_text('(pattern p :style pov (flagscore :playerPawn ?A +caption "<{?A}> & co"))')
    fragreel(
        "highlights", sample.demo, "-g", sample.game, "--patterns", tmp_path, "--dry-run", "--top=1", "-o", tmp_path
    )
    (event,) = read_plans(tmp_path / "01-p.plan.xml")[0].events
    assert event.get("caption") == f"<{event.get('playerName')}> & co"
    assert json.loads((tmp_path / "01-p.track.json").read_text())["events"][0]["caption"] == event.get("caption")


def test_a_story_is_left_out_if_only_its_caption_names_one_who_is_to_be(tmp_path):
    text = '(pattern p (concat (spawn :playerPawn ?B +offscreen) (kill +caption "In sight of {?B}")))'
    (tmp_path / "p.pattern").write_text(text)
    (tmp_path / "log.xml").write_text(events_xml(log_of(act(1, "spawn", "Shy"), kill(2, "Ann", "Bob"))))
    source = open_source(tmp_path / "log.xml", [])
    assert [story.captions for story in find_stories(source, StoryOptions((tmp_path,)))] == [{2: "In sight of Shy"}]
    assert find_stories(source, StoryOptions((tmp_path,), without=("Shy",))) == []


def test_the_daemon_keeps_the_captions_and_cameras_of_a_logged_match(tmp_path):
    entries = kill(1, "Ann", "Bob"), kill(2, "Ann", "Cat")
    stories = narratives(':style pov (concat (kill) (kill +caption "{:victimName}"))', *entries)
    write_narratives(tmp_path, stories)
    (story,) = read_narratives(tmp_path, log_of(*entries))
    assert (story, story.captions, story.style, story.pattern_file) == (stories[0], {2: "Cat"}, "pov", "<pattern>")
