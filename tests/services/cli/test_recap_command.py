import json

from command import fragreel
from filming import probed

SMALL = ("--size", "96x54", "--style", "pov", "--quality", "draft")


def entries(folder):
    return json.loads((folder / "highlights.json").read_text(encoding="utf-8"))["highlights"]


def test_a_recap_is_one_entry_whose_track_renders_to_the_same_film(sample, tmp_path):
    common, first, second = (sample.demo, "-g", sample.game), tmp_path / "first", tmp_path / "second"
    outcome = fragreel("recap", *common, "-o", first, *SMALL, "--fps", 2)
    (entry,) = entries(first)
    assert (outcome.status, entry["pattern"], entry["title"] in outcome.out) == (0, "recap", True)
    assert entry["title"].startswith("Red wins, 2 to 1")
    times = [event["timestamp"] for event in entry["events"]]
    assert (times == sorted(times), [event["type"] for event in entry["events"]].count("flagscore")) == (True, 3)
    assert 40 <= float(probed(first / entry["video"]).video["duration"]) <= 100

    again = fragreel("render", first / entry["track"], *common, "-o", second, *SMALL[:2], *SMALL[4:])
    assert again.status == 0
    assert (second / entries(second)[0]["video"]).read_bytes() == (first / entry["video"]).read_bytes()

    hidden = entry["players"][0]
    fragreel("recap", *common, "-o", first, *SMALL, "--fps", 2, "--dry-run", "--without", hidden)
    (entry,) = entries(first)
    assert hidden not in json.dumps(entry) + (first / entry["track"]).read_text(encoding="utf-8")


def test_a_match_or_a_player_that_is_not_there_is_refused_before_anything_is_written(sample, tmp_path):
    for flags, words in ((("--match", 2), "holds 1 match"), (("--without", "Nobody"), 'nobody called "Nobody"')):
        outcome = fragreel("recap", sample.demo, "-g", sample.game, "-o", tmp_path / "out", *flags)
        assert (outcome.status, words in outcome.err, (tmp_path / "out").exists()) == (2, True, False)
