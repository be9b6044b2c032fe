"""Every page that can be reached is read for a name that must not be there."""

from dataclasses import replace

import pytest
from lxml import html
from match_records import add_match, free_for_all, story_of

from fragreel.core.results import SideSummary
from fragreel.services.daemon.jobs.consent import apply_opt_outs

SHY = ("shy", "wallflower", "mouse")
LISTS = ("/", "/stories", "/players", "/leaderboard", "/players?q=l", "/stories?q=ana")


def names_shown(club):
    paths = [*LISTS, *(f"/{kind}/{number}" for kind in ("matches", "players") for number in range(1, 8))]
    paths += [f"/clips/{stored.key}" for stored in club.store.clips.all()]
    visitor = club.visitor()
    text = "".join(visitor.get(path).text for path in paths)
    for search in (f"/{page}?q={name}" for page in ("players", "stories") for name in SHY):
        found = html.fromstring(visitor.get(search).text).xpath('//main//a[contains(@href, "/")]')
        text += search if found else ""
    return {name for name in SHY if name in text.lower()}


@pytest.fixture
def club(club):
    """Shy wins under a clan tag, after a change of name, under an alias, and with a team named after her."""

    def both(frags):
        return [story_of(frags[0]), story_of(frags[-1])]

    club.change({"aliases.Shy": ["Wallflower"], "requests.enabled": True})
    club.store.players.set_aliases(club.settings.aliases)
    club.play("[QX]Shy>Ana [QX]Shy>Bo Ana>Bo", both)
    club.play("Mouse>Ana Mouse>Bo Ana>Bo", lambda frags: [story_of(frags[-1])], renamed={"Mouse": "Shy"})
    club.play("Wallflower>Ana Wallflower>Bo Ana>Bo", both, server="duel")
    teams = free_for_all([("Ana", "Bo")])
    sides = [SideSummary("P0", "shy's crew", True, 1), SideSummary("P1", "The rest", True, 0)]
    add_match(club.store, "teams", replace(teams, sides=sides, outcome=replace(teams.outcome, name="shy's crew")))
    assert names_shown(club) == {*SHY}
    return club


def test_an_opt_out_reaches_every_page_under_every_name_and_can_be_withdrawn(club):
    club.change({"films.opt_out": ["wallflower"]})
    apply_opt_outs(club.settings, club.store)
    assert names_shown(club) == set()
    assert club.texts("/matches/2", "//h1") == ["Player wins, 2 to 1"]
    assert club.texts("/leaderboard?period=all", '//table[@class="ranking"]/tr') == [
        "1 Ana 4 1 4 3 4",
        "2 Bo 4 0 0 7 0",
    ]
    club.change({"films.opt_out": []})
    apply_opt_outs(club.settings, club.store)
    assert names_shown(club) == {*SHY}


def test_forget_reaches_them_at_once_and_for_good(club):
    assert club.run("forget", "shy").status == 0
    assert names_shown(club) == set()
    assert club.run("forget", "--undo", "shy").status == 0
    apply_opt_outs(club.settings, club.store)
    assert names_shown(club) == set()


@pytest.mark.parametrize("how", ["forget", "opt_out"])
def test_a_film_whose_captions_have_a_team_named_after_a_player_goes_with_them(club, how):
    record = free_for_all([("Ana", "Bo"), ("Cy", "Bo")])
    record = replace(record, sides=[SideSummary("P0", "cy's crew", True), SideSummary("P1", "The rest", True)])
    clips = [story_of(record.frags[0], named=(side.name,)) for side in record.sides]
    add_match(club.store, "crew", record, clips)
    reel = story_of(record.frags[0], named=clips[0].named, kind="weekly", holds=("crew-1",))
    club.add_filmed("week", clips=[reel], way="weekly")
    assert "crew-1" in club.run("clips", "--player", "cy").out
    if how == "forget":
        club.run("forget", "cy")
    club.change({"films.opt_out": ["cy"] * (how == "opt_out")})
    apply_opt_outs(club.settings, club.store)
    assert [club.store.clips.is_wanted(key) for key in ("crew-1", "crew-2", "week-1")] == [False, True, False]


def test_a_match_that_awaits_approval_is_nowhere_nor_is_the_name_that_a_player_used_in_it(club):
    club.play("[secret]Ana>Stranger", shown=False, map="hidden", mod="private")
    text = "".join(club.visitor().get(path).text for path in (*LISTS, "/players/2", "/matches/5", "/players/7")).lower()
    assert [word for word in ("secret", "stranger", "=hidden", "private") if word in text] == []
    assert club.texts("/players/2", "//h1 | //dd")[:2] == ["Ana", "4"]
    assert (club.cards("/stories?q=[secret]ana"), club.visitor().post("/matches/5/frags/0").status_code) == ([], 404)


def test_no_page_may_be_kept_by_a_proxy_or_reused_by_a_browser(club):
    assert club.visitor().get("/leaderboard").headers["Cache-Control"] == "private, no-cache"
