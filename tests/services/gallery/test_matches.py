"""What the pages say of matches, players and the community."""

import io
from dataclasses import replace

import pytest
from daemon_rig import plain_clip
from match_records import add_match, free_for_all, story_of
from PIL import Image

from fragreel.logger.derive.deriver import derive_events
from fragreel.quake2.replay.replay import read_replay
from fragreel.services.gallery.graph import lead_graph
from fragreel.services.pipeline.summaries import summarise_match
from fragreel.services.store.clips import ClipKind

COMEBACK = "Bo>Ana Ana>Bo Ana>Bo Ana>Bo"
SCOREBOARD, RANKING = '//table[@aria-label="Scoreboard"]/tbody/tr', '//table[@class="ranking"]/tr'


def tags(club, path):
    return {one.get("property") or one.get("name"): one.get("content") for one in club.page(path).xpath("//meta")}


def test_a_matchs_page_card_and_preview_give_the_result(club):
    club.play(COMEBACK)
    assert club.texts("/matches/1", "//h1") == club.texts("/", '//*[@class="match"]//h2') == ["Ana wins, 3 to 1"]
    assert tags(club, "/matches/1")["og:title"].startswith("Ana wins, 3 to 1 · q2dm1")
    assert club.texts("/matches/1", SCOREBOARD) == ["Ana 3 3 1", "Bo 1 1 3"]


def test_the_sample_match_has_its_teams_and_who_led(club, sample):
    replay = read_replay(sample.demo)
    add_match(club.store, "a", summarise_match(derive_events(replay), replay))
    rows = club.texts("/matches/1", SCOREBOARD)
    assert (rows[0], rows[4], len(rows)) == ("Red 2", "Blue 1", 8)
    assert club.page("/matches/1").xpath("//svg//path/@class") == ["red", "blue"]
    assert [row.split()[3] for row in club.texts("/leaderboard", RANKING)] == [*"111000"]  # wins


def test_the_graph_has_each_lead_for_as_long_as_it_lasted_and_the_clips_at_their_times(club):
    club.play(COMEBACK, lambda frags: [story_of(frags[3]), story_of(frags[0]), plain_clip()])
    match = club.store.catalogue.match(1)
    graph = lead_graph(match.record, match.entries)
    assert [(one.name, one.path) for one in graph.areas] == [
        ("Ana", "M60 66.67V33.33H80V66.67M80 66.67V0H100V66.67"),
        ("Bo", "M20 66.67V100H40V66.67"),
    ]
    assert (graph.ahead, graph.behind, graph.changes) == (2, 1, 1)
    marks = club.page("/matches/1").xpath('//a[@class="mark"]')
    assert [(one.get("href"), one.find("circle").get("cx")) for one in marks] == [
        ("../clips/m1-2", "20.0%"),
        ("../clips/m1-1", "80.0%"),
    ]
    assert club.cards("/matches/1") == ["m1-2", "m1-1", "m1-3"]


def test_a_match_that_was_not_played_out_says_so_and_is_nobodys_win(club):
    add_match(club.store, "a", free_for_all([("Ana", "Bo")], finished=False))
    assert club.texts("/matches/1", "//h1") == ["Unfinished; Ana leads, 1 to 0"]
    assert club.texts("/leaderboard", RANKING) == ["1 Ana 1 0 1 0 1", "2 Bo 1 0 0 1 0"]


def test_a_recap_leads_its_matchs_page_and_a_weekly_reel_the_front(club):
    club.play(COMEBACK, lambda frags: [story_of(frags[0]), plain_clip(kind=ClipKind.RECAP, score=99)])
    assert club.page("/matches/1").xpath("//video/@src") == ["../media/m1-2.mp4"]
    assert club.page("/").xpath('//a[@class="feature"]/@href') == ["./clips/m1-1"]
    club.add_filmed("week", clips=[plain_clip(kind=ClipKind.WEEKLY, score=99)], played=club.jobs()[0].played, map="")
    club.store.clips.show("week-1")
    assert club.page("/").xpath('//a[@class="feature"]/@href') == ["./clips/week-1"]
    assert (club.cards("/"), club.cards("/leaderboard")) == (["m1-2", "m1-1"], ["m1-1"])
    assert club.texts("/clips/week-1", "//h1 | //h2") == ["A frag"]
    assert club.visitor().get("/matches/2").status_code == 404


@pytest.mark.parametrize("path", ["/", "/stories", "/leaderboard"])
def test_lists_are_filtered_by_server_map_and_mod(club, path):
    club.play("Ana>Bo")
    club.play("Cy>Bo", server="duel", mod="opentdm")
    club.play("Di>Bo", server="duel", map="q2dm2")
    queries = ("server=duel", "map=q2dm1", "mod=opentdm", "server=duel&mod=baseq2", "map=q2dm")
    found = [sorted(club.cards(f"{path}?{query}")) for query in queries]
    assert found == [["m2-1", "m3-1"], ["m1-1", "m2-1"], ["m2-1"], ["m3-1"], []]
    offered = club.page(f"{path}?map=q2dm1").xpath('//nav[@class="filters"]//a/@href')
    assert {"?server=duel&map=q2dm1", "?", "?map=q2dm1&mod=opentdm"} <= {*offered}


def test_the_leaderboard_ranks_plays_and_players_for_the_week_the_month_and_all_time(club):
    for kills, days, score in (("Cy>Bo " * 5, 31, 9), ("Cy>Ana", 40, 1), ("Bo>Ana Bo>Ana", 8, 7), ("Ana>Bo", 6.9, 5)):
        club.play(kills, lambda frags, score=score: [story_of(frags[0], score=score)], days)
    boards = {period: club.texts(f"/leaderboard?period={period}", RANKING) for period in ("week", "month", "all")}
    assert boards == {  # place, name, matches, wins, frags, deaths, plays
        "week": ["1 Ana 1 1 1 0 1", "2 Bo 1 0 0 1 0"],
        "month": ["1 Bo 2 1 2 1 1", "2 Ana 2 1 1 2 1"],
        "all": ["1 Cy 2 2 6 0 2", "2 Bo 3 1 2 6 1", "3 Ana 3 1 1 3 1"],
    }
    assert [club.cards(f"/leaderboard?period={period}") for period in boards] == [
        *(["m4-1"], ["m3-1", "m4-1"], ["m1-1", "m3-1", "m4-1", "m2-1"])
    ]
    assert club.texts("/leaderboard?period=all&by=matches", RANKING)[0].startswith("1 Ana 3")
    assert club.texts("/leaderboard", RANKING) == boards["week"]


def test_being_in_a_reel_puts_nobody_on_the_leaderboard_of_a_week_in_which_they_did_not_play(club):
    club.play("Cy>Di", days_ago=9)
    reel = plain_clip(kind=ClipKind.WEEKLY, players=("Cy", "Di"))
    club.add_filmed("week", clips=[reel], played=club.play("Ana>Bo").played)
    club.store.clips.show("week-1")
    assert club.texts("/leaderboard?period=week", RANKING) == ["1 Ana 1 1 1 0 1", "2 Bo 1 0 0 1 0"]


def test_a_quiet_week_opens_the_leaderboard_at_a_period_with_a_match(club):
    club.play("Ana>Bo", days_ago=10)
    assert club.texts("/leaderboard", '//*[@aria-label="Period"]/*[@aria-current]') == ["Month"]


def test_a_players_page_has_their_record_and_own_plays_first_under_all_their_names(club):
    club.play("[A]Ana>Bo", lambda frags: [story_of(frags[0], score=2)], 3)
    club.play("Bo>Rocketeer", lambda frags: [story_of(frags[0], score=9)], 2)
    club.play("ana>Bo Bo>ana", lambda frags: [story_of(frags[0], score=3)], 1)
    assert club.texts("/players/1", "//h1 | //dd")[:3] == ["ana", "2", "1–0–1"]  # noqa: RUF001
    club.store.players.set_aliases({"Ana": ["Rocketeer"]})
    for path in ("/players/1", "/players/3", "/players/4"):
        assert club.texts(path, "//h1 | //dd") == ["Ana", "3", "1–1–1", "2", "2", "2", "1.00"]  # noqa: RUF001
        assert club.cards(path) == ["m3-1", "m1-1", "m2-1"]
    assert club.texts("/players/1", '//table[@class="latest"]//td[1]') == ["Tied", "Lost", "Won"]
    assert club.cards("/players/1?sort=new") == club.cards("/stories?q=rocketeer") == ["m3-1", "m2-1", "m1-1"]
    assert club.texts("/players?q=rocket", "//main//strong") == ["Ana"]
    club.store.players.set_aliases({})
    assert club.texts("/players/3", "//h1") == ["Rocketeer"]


def test_a_match_keeps_its_page_and_stays_in_the_records_when_its_films_expire(club):
    club.store.clips.expire(club.play("Ana>Bo"))
    assert (club.cards("/"), club.texts("/", "//h2/a")) == ([], ["Ana wins, 1 to 0"])
    assert (club.texts("/matches/1", "//h1"), club.page("/matches/1").xpath("//video")) == (["Ana wins, 1 to 0"], [])
    assert club.texts("/leaderboard", RANKING)[0] == "1 Ana 1 1 1 0 0"
    assert club.page("/players/1").xpath("//table//a/@href") == ["../matches/1"]


def test_a_record_that_is_stored_again_counts_once(club):
    job = club.play("Ana>Bo")
    club.store.records.put(job, replace(free_for_all([("Ana", "Cy")] * 2), mod="ctf"), ())
    assert club.texts("/leaderboard?mod=ctf", RANKING)[0] == "1 Ana 1 1 2 0 1"


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("rail", ["m2-1"]),
        ("[QX]RAIL", ["m2-1"]),
        ("rails", ["m3-1", "m2-1", "m1-1"]),
        ("he was lag", ["m3-1"]),
        ("#1", ["m3-1"]),
        ("#revenge", ["m1-1"]),
        ("q2dm1", ["m4-1", "m3-1", "m2-1", "m1-1"]),
        ("bo  rail", ["m2-1"]),
    ],
)
def test_a_name_finds_its_players_clips_and_other_words_any_text(club, search, found):
    club.play("Ana>Bo", lambda frags: [story_of(frags[0], pattern="revenge", description="A rail: he was lag #1")])
    club.play("[QX]Rail>Bo")
    club.play([("he was lag", "#1")])
    club.play("q2dm1>Cy", lambda frags: [story_of(frags[0], title="A frag")], map="q2dm8")
    assert [one.key for one in club.store.catalogue.stories(1, club.store.catalogue.search(search)).items] == found


@pytest.mark.parametrize(
    ("path", "thumbnail"), [("/clips/m1-1", "0.jpg"), ("/matches/1", "0.jpg"), ("/clips/m1-1", "")]
)
def test_a_preview_has_what_discord_needs_to_play_the_video(club, path, thumbnail):
    """See "Video" in Discord's page on link previews."""
    club.change({"gallery.address": "https://clips.test", "community.colour": "#08f"})
    club.play("Ana>Bo", lambda frags: [story_of(frags[0], thumbnail=thumbnail, size=(640, 360))])
    found, poster = tags(club, path), "media/m1-1.jpg" if thumbnail else "poster.png"
    assert found.items() >= {
        *(("og:type", "video.other"), ("twitter:card", "player"), ("theme-color", "#0088ff")),
        *(("og:video", "https://clips.test/media/m1-1.mp4"), ("og:video:type", "video/mp4")),
        *(("og:video:width", "640"), ("og:video:height", "360"), ("og:image", f"https://clips.test/{poster}")),
        *(("og:image:width", "640"), ("og:image:height", "360")),
    }
    assert Image.open(io.BytesIO(club.visitor().get("/poster.png").content)).size == (640, 360)


@pytest.mark.parametrize("path", ["/players/", "/clips/m1-1/", "/stories/?q=%23frag&sort=best"])
def test_a_trailing_slash_leads_to_the_page_under_any_prefix(club, path):
    club.play("Ana>Bo")
    answer = club.visitor().get(f"http://clips.test{path}", follow_redirects=False)
    target = answer.url.copy_with(raw_path=f"/q2{path}".encode()).join(answer.headers["Location"])
    assert target.raw_path.decode() == "/q2" + path.replace("/?", "?").rstrip("/")


def test_the_pages_wear_the_communitys_name_logo_and_colour_as_soon_as_they_are_set(club):
    before = club.page("/").xpath('//link[@rel="stylesheet"]/@href')
    Image.new("RGB", (40, 20), "red").save(club.root / "logo.gif", comment="<script>")
    club.change({"community.name": "<b>Frag Shack", "community.logo": "logo.gif", "community.colour": "#22cc88"})
    assert club.texts("/", '//a[@class="brand"]') == [tags(club, "/")["og:site_name"]] == ["<b>Frag Shack"]
    [stylesheet], [logo] = (club.page("/").xpath(one) for one in ('//*[@rel="stylesheet"]/@href', "//header//@src"))
    assert [stylesheet] != before
    assert "--accent: #22cc88" in club.visitor().get(stylesheet).text
    served = club.visitor().get(logo)
    assert (served.headers["Content-Type"], b"script" in served.content) == ("image/png", False)
    assert Image.open(io.BytesIO(served.content)).getpixel((0, 0)) == (255, 0, 0, 255)


def test_a_logo_that_becomes_a_drawing_with_a_script_is_not_served(club):
    Image.new("RGB", (4, 4)).save(club.root / "logo.png")
    club.change({"community.logo": "logo.png"})
    (club.root / "logo.png").write_text('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>')
    assert club.visitor().get("/logo.png").status_code == 404
    assert club.page("/").xpath("//header//@src")[0].startswith("./icon.svg")


def test_a_dark_colour_is_lightened_until_it_can_be_read(club):
    club.change({"community.colour": "#000080"})
    assert "--accent: #7f7fbf" in club.visitor().get("/gallery.css").text
