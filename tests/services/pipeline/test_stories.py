from dataclasses import replace

import pytest
from reference import reference

from fragreel.core.errors import InputError
from fragreel.logger.schema import SCHEMA
from fragreel.matcher.runtime.ranking import heroes
from fragreel.quake2.assets.maps import Maps
from fragreel.services.pipeline.moments import moment
from fragreel.services.pipeline.players import Players
from fragreel.services.pipeline.stories import StoryOptions, choose_stories, find_narratives

EVERY_STORY = StoryOptions(top=None)


@pytest.fixture(scope="module")
def ctf(shared):
    source = reference(shared, "ctf-a.mvd2")
    return source, find_narratives(source)


@pytest.fixture(scope="module")
def renamed(sample_source):
    """The sample and its narratives, with Mothball called Mothra Prime for the second half."""

    def later(event):
        fields = event.fields.items()
        return replace(event, fields={name: "Mothra Prime" if value == "Mothball" else value for name, value in fields})

    source = replace(sample_source, events=[later(one) if one.timestamp > 30 else one for one in sample_source.events])
    return source, find_narratives(source)


def test_the_thesis_pattern_gives_the_known_answers_on_a_real_match(shared, ctf):
    options = StoryOptions(patterns=(shared / "thesis-example/patterns/capturetheflag.pattern",))
    assert [len(one.events) - 2 for one in find_narratives(ctf[0], options)] == [0, 1, 0, 2, 4, 0, 2]
    assert len(find_narratives(ctf[0], options, every=True)) == 31


def test_the_thesis_volume_pattern_matches_real_ctf(shared, ctf):
    options = StoryOptions(patterns=(shared / "thesis-example/patterns/closeattempt.pattern",))
    found = find_narratives(ctf[0], options)
    assert found
    assert all(one.bindings["VOLA"] == one.bindings["TEAMA"] + "FlagVolume" for one in found)


def test_no_event_is_in_two_stories_and_the_best_come_first(renamed):
    stories = choose_stories(*renamed, EVERY_STORY)
    used = [event.id for story in stories for event in story.events]
    assert len(used) == len(set(used))
    assert [story.score for story in stories] == sorted((story.score for story in stories), reverse=True)


@pytest.mark.parametrize("name", ["MOTHBALL", "mothra prime", "^1Moth^7ball", "\xcd\xef\xf4\xe8\xe2\xe1\xec\xec"])
def test_a_player_gets_their_own_stories_under_any_of_their_names(renamed, name):
    (player,) = Players(renamed[0].events).named("Mothball")
    stories = choose_stories(*renamed, StoryOptions(players=(name,)))
    assert {"Mothball", "Mothra Prime"} <= {name for story in stories for name in story.players}
    assert all(player in heroes(story, SCHEMA) for story in stories)


def test_an_unknown_player_gets_no_story_and_a_suggestion(renamed, caplog):
    assert choose_stories(*renamed, StoryOptions(players=("Tinfol",))) == []
    assert 'Did you mean "Tinfoil"?' in caplog.text


def test_a_player_who_opts_out_is_in_no_story_even_after_a_rename(renamed):
    stories = choose_stories(*renamed, replace(EVERY_STORY, without=("mothball",)))
    said = " ".join(text for story in stories for text in (story.title, *story.players))
    assert len(stories) > 5
    assert "Mothball" not in said
    assert "Mothra Prime" not in said


def test_a_player_who_opts_out_is_not_named_by_a_storys_second_title_either(renamed):
    story = next(one for one in renamed[1] if "Tinfoil" not in (*one.players, one.title))
    named = replace(story, title="A frag", other_titles=("Tinfoil is avenged",))
    assert choose_stories(renamed[0], [replace(named, other_titles=())], StoryOptions(without=("tinfoil",)))
    assert choose_stories(renamed[0], [named], StoryOptions(without=("tinfoil",))) == []


def test_a_story_that_a_clients_demo_does_not_show_is_matched_but_not_filmed(shared):
    source = reference(shared, "ctf-a-pov.dm2")
    found = find_narratives(source)
    stories, stage = choose_stories(source, found, EVERY_STORY), source.stage(10)
    kills = {event for story in stories for event in story.events if event.type == "kill"}
    assert sum(one.pattern == "frag" for one in found) == 104
    assert 10 < len(kills) < 100
    for kill in kills:
        for pawn in (kill.get("killerPawn"), kill.get("victimPawn")):
            assert stage.poses(pawn, [kill.timestamp - 0.1 * n for n in range(3)]).present.any()


def test_what_a_clients_demo_shows_is_known_without_its_map(shared):
    source = reference(shared, "ctf-a-pov.dm2")
    found = find_narratives(source)
    mapless = replace(source, maps=Maps(()))
    assert choose_stories(mapless, found, EVERY_STORY) == choose_stories(source, found, EVERY_STORY)


def test_a_moment_takes_the_title_of_the_story_in_it(sample_source):
    story = moment(sample_source, 5.4, None, 5, 1)
    assert story.title == "Mothball and Kazoo kill each other"
    assert [event.type for event in story.events] == ["kill", "kill"]


def test_a_moment_takes_the_title_of_a_story_with_captions(sample_source, tmp_path):
    (file := tmp_path / "own.pattern").write_text('(pattern own :title "Mine" (kill +caption "Got one"))')
    stories = find_narratives(sample_source, StoryOptions(patterns=(file,)))
    assert moment(sample_source, 5.4, None, 5, 1, stories).title == "Mine"


def test_a_moment_follows_the_player_asked_for_even_as_a_victim(sample_source):
    story = moment(sample_source, 13, "KAZOO", 4, 2)
    assert list(story.focus.values()) == ["victimName"]


def test_a_moment_with_nothing_in_it_still_has_someone_to_film(sample_source):
    story = moment(sample_source, 20, "Tinfoil", 3, 3)
    assert (story.title, story.players, story.start) == ("Tinfoil at 0:20", ("Tinfoil",), 20)


@pytest.mark.parametrize(
    ("at", "player", "said"),
    [(9999, None, "outside this demo"), (20, "Tinfol", "Did you mean"), (60.8, "Kazoo", "does not show")],
)
def test_a_moment_that_cannot_be_filmed_says_why(sample_source, at, player, said):
    with pytest.raises(InputError, match=said):
        moment(sample_source, at, player, 0.2, 0.2)
