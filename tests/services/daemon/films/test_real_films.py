"""The workers' own part in what the other tests here pretend: patterns, the floor, recaps, frags and the brand."""

import json

import pytest
from PIL import Image

from fragreel.renderer.base.ffmpeg import probe
from fragreel.services.daemon.workers import filming
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.pipeline.filming.report import Report
from fragreel.services.pipeline.stories import FLOOR
from fragreel.services.store.requests import RequestLimits


@pytest.fixture(autouse=True)
def _map_for_duels(rig, really_film, sample):
    (rig.root / "baseq2").symlink_to(next(sample.game.rglob("*.bsp")).parents[1])
    rig.set({"games": [sample.game, rig.root]})


@pytest.fixture
def asked(rig, bench, really_film, monkeypatch):
    """Stops the worker just short of filming, and lists the stories and options that it had come to."""
    calls = []

    def film(stories, out, options):
        calls.append(([story for _, story in stories], options))
        return Report(out)

    monkeypatch.setattr(filming, "film_from_sources", film)
    return calls


def test_patterns_are_added_and_skipped_for_all_servers_or_for_one(rig, bench, duel, asked):
    for name, kill in {"early": "(< (time) 4)", "late": "(> (time) 4)"}.items():
        (rig.root / f"{name}.pattern").write_text(
            f"(pattern {name} (kill :timestamp ?T +if {kill.replace('(time)', '?T')}))"
        )
    (rig.root / "more").mkdir()
    own = {"name": "duel", "folders": "more", "add": "late.pattern"}
    rig.set({"add": "early.pattern", "skip": "frag"}, {"name": "ctf", "folders": "demos"}, own)
    bench.restart()
    for number, folder in enumerate(("demos", "more")):
        (rig.root / folder / "a.mvd2").write_bytes(duel([3, 15 + number], 18).demo(level=number))
        bench.settle()
    assert [sorted(story.pattern for story in stories) for stories, _ in asked] == [["early"], ["early", "late"]]


def test_doctor_checks_what_is_added_and_skipped(rig):
    rig.set({}, {"name": "ctf", "skip": "farg"}, {"name": "duel", "add": "none.pattern"})
    out = rig.run("doctor").out
    assert 'ctf, stories: there is no pattern "farg" to skip. Did you mean "frag"' in out
    assert f"duel, stories: {rig.root / 'none.pattern'}" in out


def test_stories_stop_at_the_floor_unless_a_least_score_is_set(rig, bench, sample, asked):
    rig.set({"patterns": [], "films.videos": 25, "films.least_score": "auto", "films.recap": False})
    bench.restart()
    (rig.demos / "a.mvd2").write_bytes(sample.demo.read_bytes())
    bench.settle()
    rig.set({"films.least_score": 0})
    bench.restart()
    rig.run("jobs", "refilm", 1)
    bench.settle()
    usual, every = (min(story.score for story in stories) for stories, _ in asked)
    assert usual >= FLOOR > every


@pytest.mark.parametrize(
    ("setting", "seconds", "finished", "recaps"),
    [("auto", 12, True, 1), ("auto", 8, True, 0), ("auto", 12, False, 0), (True, 8, False, 1), ("never", 12, True, 0)],
)
def test_a_recap_is_for_a_match_with_a_result_that_was_long_enough(
    rig, bench, duel, asked, monkeypatch, setting, seconds, finished, recaps
):
    assert filming.RECAP_SECONDS == 180
    monkeypatch.setattr(filming, "RECAP_SECONDS", 10)
    rig.set({"films.recap": setting, "jobs.patience_seconds": 0})
    bench.restart()
    film = bench.film
    bench.film = lambda order: Result() if order.step == "recap" else film(order)
    (rig.demos / "a.mvd2").write_bytes(duel([3, seconds - 1], seconds, finished=finished).demo(mod="baseq2"))
    assert (bench.settle(), sum(order.step == "recap" for order in bench.filmed)) == (["done"], recaps)


def test_a_recap_does_without_a_play_that_was_taken_down_or_it_would_be_thrown_away(rig, bench, duel, asked):
    rig.set({"films.recap": "always", "films.fps": 1})
    bench.restart()
    film = bench.film
    bench.film = lambda order: film(order.model_copy(update={"avoid": (3.0,)}))
    (rig.demos / "a.mvd2").write_bytes(duel([3, 9], 11).demo(mod="baseq2"))
    bench.settle()
    assert [(one.clip.kind, one.clip.moments) for one in rig.store.clips.all()] == [("recap", (9.0,))]


def test_a_worker_has_the_communitys_name_logo_and_colour_from_the_data_folder(rig, bench, duel, asked):
    Image.new("RGB", (8, 8), "red").save(logo := rig.root / "logo.png")
    rig.set({"community.name": "Railers", "community.logo": logo, "community.color": "F80"})
    bench.restart()
    (rig.demos / "a.mvd2").write_bytes(duel([3], 5).demo())
    bench.settle()
    brand = asked[0][1].brand
    assert (brand.name, brand.colour, brand.logo.read_bytes()) == ("Railers", "#F80", logo.read_bytes())
    assert brand.logo.is_relative_to(rig.data.root)


def test_a_match_has_its_story_recap_and_requested_frag_and_is_filmed_again(rig, bench, duel, really_film, discord):
    rig.set({"films.recap": "always", "films.videos": 1, "films.fps": 1, "films.opt_out": "Nobody here"})
    rig.set({"requests.enabled": True, "discord.webhook": discord.webhook})
    bench.restart()
    (rig.demos / "a.mvd2").write_bytes(duel([3, 15], 18).demo(mod="baseq2"))
    assert bench.settle() == ["done"]
    [job] = rig.jobs()
    story, recap = (one.clip for one in rig.store.clips.of(job))
    assert (recap.kind, recap.title.startswith("Ana wins, 2 to 0"), story.star) == ("recap", True, "Ana")
    assert ({"Ana", "Bo"} <= {*recap.players, *recap.named}, set(story.moments) <= set(recap.moments)) == (True, True)

    other = next(index for index, frag in enumerate(rig.store.records.of(job).frags) if frag.time != story.time)
    rig.store.requests.ask(job.id, other, "someone", RequestLimits(1, 1, 1))
    bench.settle()
    requested = rig.store.catalogue.clip(rig.store.requests.of_match(job.id)[0].clip)
    assert (requested.clip.title, requested.clip.time != story.time) == ("Ana frags Bo", True)
    assert probe(rig.data.films(requested.folder) / requested.clip.video).size == (64, 36)

    # As an earlier release stored it, a clip does not say which moments it tells.
    content = json.dumps(story.model_dump(exclude={"moments"}))
    rig.store.database.change("UPDATE clips SET content = ? WHERE key = ?", (content, f"{job.key}-1"))
    rig.run("clips", "remove", f"{job.key}-1")
    rig.run("jobs", "refilm", job.id)
    bench.settle()
    [new] = (one.clip for one in rig.store.clips.of(job) if not one.withheld)
    assert (new.moments, new.take, discord.count("post")) == (requested.clip.moments, "take-2", 1)
