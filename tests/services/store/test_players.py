from itertools import combinations

import pytest
from daemon_rig import plain_clip
from hypothesis import given
from hypothesis import strategies as st
from match_records import add_match, free_for_all

from fragreel.services.base.names import one_players_names
from fragreel.services.store.clips import ClipKind


def grouped(names, met=(), aliases=None):
    def have_met(players):
        return any({*pair} & one and {*pair} & other for pair in met for one, other in combinations(players, 2))

    return sorted(sorted(one & {*names}) for one in one_players_names(names, aliases or {}, {}, have_met))


def test_case_colours_and_clan_tags_make_no_new_player():
    names = ["Ana", "ANA", "^1A^7na", "\xc1\xee\xe1", "[QX]Ana", "Ana <b>", "-=x=-ana", "qx|Ana", "Ana_QX"]
    assert grouped(names) == [sorted(names)]


@pytest.mark.parametrize(
    "names",
    [("Ana", "Anakin", "Ana2"), ("[QX]Ana", "[QX]Bo"), ("mr.pink", "dr.pink"), ("bob", "bob.john", "john"), ("!", "?")],
)
def test_names_that_are_only_alike_stay_apart(names):
    assert grouped(names) == sorted([name] for name in names)


def test_a_name_that_could_be_either_of_two_who_met_is_neithers():
    names = ["[A]Ana", "[a]ana", "Ana", "[B]Ana"]
    assert grouped(names, [("[A]Ana", "[B]Ana")]) == [["Ana"], ["[A]Ana", "[a]ana"], ["[B]Ana"]]


NAMES = ["Ana", "ana", "[A]Ana", "[B]ana", "a|Ana", "Ana_QX", "Bo", "[A]Bo", "Bo.Ana"]


@given(st.permutations(NAMES), st.lists(st.sampled_from(list(combinations(NAMES, 2))), max_size=3))
def test_no_chain_of_names_joins_two_who_met(names, met):
    assert not [pair for pair in met for player in grouped(names, met) if {*pair} <= {*player}]


def test_aliases_join_any_names_and_keep_apart_those_that_they_list_apart():
    names = ["Ana", "[x]Rocketeer", "xXan4Xx", "[A]Bo", "[B]Bo"]
    aliases = {"Ana": ["rocketeer", "*an4*"], "[A]Bo": [], "[B]Bo": []}
    assert grouped(names, [("Ana", "xXan4Xx")], aliases) == [["Ana", "[x]Rocketeer", "xXan4Xx"], ["[A]Bo"], ["[B]Bo"]]


def people(store):
    return store.database.value("SELECT count(DISTINCT person) FROM players")


def test_two_who_were_taken_for_one_part_when_they_meet_even_in_no_clip(rig):
    add_match(rig.store, "a", free_for_all([("[A]Ana", "Bo")]))
    add_match(rig.store, "b", free_for_all([("[B]Ana", "Bo")]))
    assert people(rig.store) == 2
    add_match(rig.store, "c", free_for_all([("[A]Ana", "Bo"), ("Bo", "[B]Ana")]), clips=[])
    assert people(rig.store) == 3
    catalogue = rig.store.catalogue
    assert [one.key for one in catalogue.stories(1, catalogue.search("[b]ana")).items] == ["b-1"]


def test_neither_a_change_of_name_nor_a_weekly_reel_is_a_meeting(rig):
    add_match(rig.store, "a", free_for_all([("[A]Ana", "Bo")], renamed={"[A]Ana": "Ana"}))
    rig.add_filmed("week", clips=[plain_clip(players=("Ana", "[A]Ana"), kind=ClipKind.WEEKLY)])
    assert people(rig.store) == 2


@pytest.mark.parametrize(("kills", "renamed"), [([("Guest", "Cy")], {}), ([("Cy", "Bo")], {"Cy": "Guest"})])
def test_a_name_that_was_given_up_in_a_match_is_that_players_until_someone_else_has_it(rig, kills, renamed):
    record = free_for_all([("Ana", "Bo")], renamed={"Ana": "Guest"})
    add_match(rig.store, "a", record, [plain_clip(players=("Guest", "Bo"))])
    assert rig.texts("/leaderboard", '//table[@class="ranking"]/tr') == ["1 Ana 1 1 1 0 1", "2 Bo 1 0 0 1 0"]
    assert rig.cards("/stories?q=ana") == ["a-1"]
    add_match(rig.store, "b", free_for_all(kills, renamed=renamed))
    assert (people(rig.store), rig.cards("/stories?q=ana")) == (4, [])


def test_a_typed_name_reaches_every_other_name_of_its_player_and_nobody_else(rig):
    for key, name in enumerate(("qx|Ana", "Ana", "[x]Rocketeer")):
        add_match(rig.store, f"m{key}", free_for_all([(name, "Bo")]))
    rig.store.players.set_aliases({"Ana": ["Rocketeer", "an4*"], "Bo": ["Bob"]})
    assert {*rig.store.players.with_aliases(["qx|ana"])} == {"qx|ana", "Ana", "[x]Rocketeer", "Rocketeer", "an4*"}
    assert "Ana" in rig.store.players.with_aliases(["an4bel"])
