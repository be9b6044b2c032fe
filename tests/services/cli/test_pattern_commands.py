"""`fragreel match` and `fragreel check`."""

import json
import re
import shutil

import pytest
from command import fragreel
from lxml import etree
from timelines import events_xml, kill, log_of

RAIL = (
    '(pattern myrail :title "{?A} \u2013 caf\u00e9"\n  (kill :killerName ?A :damagetype "railgun" :distance (> 500)))\n'
)


@pytest.fixture
def log(tmp_path):
    kills = [kill(10 * n, "[red]Ann", f"v{n}", damagetype="railgun", distance=300 * n, teamkill=0) for n in (1, 2, 4)]
    (tmp_path / "log.xml").write_text(events_xml(log_of(*kills)))
    return tmp_path / "log.xml"


@pytest.fixture
def rail(tmp_path):
    (tmp_path / "myrail.pattern").write_text(RAIL, encoding="utf-8")
    return tmp_path / "myrail.pattern"


def listed(*arguments):
    outcome = fragreel("match", *arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def shape(xml):
    return [(node.tag, dict(node.attrib), (node.text or "").strip()) for node in etree.fromstring(xml).iter()]


def test_the_thesis_example_gives_figure_3_6(shared):
    example = shared / "thesis-example"
    command = ("match", example / "log.xml", "--patterns", example / "patterns", "--format", "xml")
    figure = shape((example / "narratives.xml").read_bytes())
    assert shape(fragreel(*command, "--all").out) == figure
    assert shape(fragreel(*command).out) == figure[:8]


def test_the_table_shows_names_as_text_and_the_parts_of_each_score(log):
    out = fragreel("match", log).out
    assert re.search(r"1 +0:40.0 +longrail +\[red\]Ann rails v4 from 1,200 units +\S+ +rarity 3.0, difficulty", out)
    assert "+3.0 rarity: The only one of its kind here." in out


def test_one_pattern_can_be_added_replaced_or_skipped(log, rail):
    def patterns(*options):
        return {one["pattern"] for one in listed(log, *options)}

    assert patterns() == {"frag", "longrail"}
    assert patterns("--patterns", rail) == {"myrail"}
    assert patterns("--add", rail, "--skip", "FRAG") == {"myrail", "longrail"}
    rail.write_text("(define (frags) (spawn)) (pattern longrail (frags))")
    assert patterns("--add", rail) == {"frag"}
    assert 'Did you mean "frag"?' in fragreel("match", log, "--skip", "frags").err


def test_top_and_at_narrow_the_list(log):
    assert [(one["rank"], one["pattern"]) for one in listed(log, "--top", 2)] == [(1, "longrail"), (2, "frag")]
    assert [one["end"] for one in listed(log, "--at", "0:21")] == [20]


def test_no_story_is_a_success_that_says_so(log):
    outcome = fragreel("match", log, "--at", "5:00")
    assert (outcome.status, outcome.out) == (0, "")
    assert "no story" in outcome.err


@pytest.mark.parametrize(
    ("encoding", "change"),
    [
        ("utf-8-sig", lambda text: text.replace("\n", "\r\n\r\n")),
        ("utf-8", lambda text: text.replace("  ", "\t")),
    ],
)
def test_a_pattern_saved_another_way_gives_the_same_result(log, rail, encoding, change):
    clean = listed(log, "--patterns", rail)
    rail.write_bytes(change(RAIL).encode(encoding))
    assert listed(log, "--patterns", rail) == clean
    assert clean[0]["title"] == "[red]Ann \u2013 caf\u00e9"


def test_another_games_log_is_matched_with_no_declaration(log, rail):
    log.write_text(events_xml(log_of(*((n, "goal", {"scorerName": "Ann", "metres": n}) for n in (9, 30, 100)))))
    rail.write_text("(pattern far (goal :metres (> 25))) (pattern sentoff (redcard :playerName ?A))")
    assert [one["end"] for one in listed(log, "--patterns", rail)] == [30, 100]
    assert 'holds no "redcard"' in fragreel("match", log, "--patterns", rail, "--add", rail).err


def test_a_wrong_pattern_exits_2_and_one_that_only_cannot_match_warns(log, rail):
    rail.write_text("(pattern p (kil))")
    assert fragreel("match", log, "--patterns", rail).status == 2
    rail.write_text("(pattern p (constrain (== ?A 1) (kill)))")
    outcome = fragreel("match", log, "--patterns", rail)
    assert outcome.status == 0
    assert "?A is never bound" in outcome.err


def test_several_sources_are_counted_and_a_bad_one_does_not_stop_the_rest(log, rail, tmp_path):
    (tmp_path / "bad.mvd2").write_bytes(b"not a demo at all")
    outcome = fragreel("match", log, tmp_path / "bad.mvd2", shutil.copy(log, tmp_path / "again.xml"), "--add", rail)
    assert re.search(r"myrail +4 +2 of 2 +log.xml at 0:40.0", outcome.out)
    assert re.search(r"telefrag +0 +0 of 2", outcome.out)
    assert outcome.status == 2
    assert "bad.mvd2" in outcome.err


def test_explain_takes_a_name_or_a_file(log, rail):
    out = fragreel("match", log, "--explain", rail).out
    assert "myrail in log.xml: 2 matches, 1 miss" in out
    assert "myrail.pattern:2: (> :distance 500) is false: :distance is 300" in out
    assert ":distance is 600" in fragreel("match", log, "--explain", "longrail", "--at", 20).out
    assert "no flagscore event here" in fragreel("match", log, "--explain", "relay").out
    assert 'Did you mean "longrail"?' in fragreel("match", log, "--explain", "longrale").err


def test_check_passes_what_is_built_in():
    outcome = fragreel("check")
    assert outcome.status == 0, outcome.err
    assert re.fullmatch(r"No mistakes in \d+ patterns, \d+ examples, \d+ camera files.\n", outcome.out)


def test_check_reports_every_files_mistakes_in_one_run(rail, tmp_path):
    (tmp_path / "a.pattern").write_text("(pattern a (kill)")
    (tmp_path / "b.PATTERN").write_text("(pattern b (kill :killer ?A)) (pattern c (kill) :near-miss (1 (kill)))")
    (tmp_path / "series").mkdir()
    (tmp_path / "series/kill.killerName.xml").write_text("<camera-series>")
    outcome = fragreel("check", tmp_path)
    assert outcome.status == 2
    for said in ("never closed", '"killerName"', "should not match", "kill.killerName.xml", "Found 4 mistakes"):
        assert said in outcome.err


def test_check_refuses_a_folder_with_nothing_to_check(tmp_path):
    assert fragreel("check", tmp_path).status == 2
    assert "no such file" in fragreel("check", tmp_path / "absent.pattern").err


def test_check_draws_the_automaton(rail):
    rail.write_text('(pattern p (concat (spawn) (star (kill :weapon "Railgun"))))')
    assert fragreel("check", rail, "--graph").out.splitlines()[:5] == [
        "pattern p",
        "  (0)",
        "   `--> ((1))  (spawn)",
        "  ((1))",
        '   `--> ((1))  (kill +if (== :weapon "Railgun"))',
    ]
    assert 's0_1 -> s0_1 [label="(kill +if (== :weapon \\"Railgun\\"))\\l"];' in fragreel("check", rail, "--dot").out


@pytest.mark.parametrize(("flag", "status"), [("red flag", 0), ("RedFlag", 0), ("BlueFlag", 2), ("blue flag", 2)])
def test_an_examples_title_may_name_a_flag_either_way(tmp_path, flag, status):
    (tmp_path / "p.pattern").write_text(
        f"""(pattern p :title "Off with the {{?F}}" (flagpickup :flagName ?F)
        :example ("Off with the {flag}" 1 (flagpickup :player Ann :flagName RedFlag)))"""
    )
    assert fragreel("check", tmp_path / "p.pattern").status == status
