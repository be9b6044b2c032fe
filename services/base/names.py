"""Whether a player's name is the one that a person typed, and which names are one player's."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from fragreel.quake2.state.text import readable

NAMES_KEPT = 1 << 15

_COLOUR_CODE = re.compile(r"\^[0-9]")
_MARK = r"[^\w\s']"
# A tag between brackets or marks is certain: [tag], <tag>, -=tag=-, .:tag:.
_BRACKETED = "|".join(rf"\{a}(?:[^\{a}\{b}]|\{a}[^\{a}\{b}]*\{b})*\{b}" for a, b in ("[]", "()", "{}", "<>"))
_MARKED = rf"{_MARK}+[\w ]{{1,8}}{_MARK}+"
_ENCLOSED_TAGS = (
    re.compile(rf"^(?:\s*(?:{_BRACKETED}))+\s*(?=.*[^\W_])"),
    re.compile(rf"(?:\s*(?:{_BRACKETED}))+$"),
    re.compile(rf"^{_MARKED}(?=.*[^\W_])"),
    re.compile(rf"(?<=\w)[\s_]*{_MARKED}$"),
)
# One with a mark on one side may be half of the name, so it must be short: tag|name, TAG name, name.tag, name_TAG.
# Four letters that are spelled like a word, as in dark|knight, are no prefix.
_LOOSE_TAGS = (
    re.compile(rf"^(?:(?!\w[a-z]{{3}})\w{{1,4}}?(?:\s*{_MARK}|_)|[A-Z]{{2,4}} )"),
    re.compile(r"(?:\s*[|.:/@#=~*^]+\s*\w{1,4}|[_-][A-Z][A-Z0-9]{1,3})$"),
)
_ORNAMENTS = re.compile(r"^[\W_]+|[\W_]+$")


def _without_enclosed_tags(name: str) -> str:
    for tag in _ENCLOSED_TAGS:
        name = rest if any(map(str.isalnum, rest := tag.sub("", name))) else name
    return _ORNAMENTS.sub("", name)


def _uncoloured(name: str) -> set[str]:
    """Two readings, since an accent that was typed is not the game's colour bit."""
    return {" ".join(_COLOUR_CODE.sub("", text).split()) for text in (name, readable(name))} - {""}


def _folded(names: set[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names if name)


@lru_cache(NAMES_KEPT)
def _whole_forms(name: str) -> frozenset[str]:
    return _folded(_uncoloured(name))


@lru_cache(NAMES_KEPT)
def _untagged_forms(name: str, *, loosely: bool) -> frozenset[str]:
    forms = set(map(_without_enclosed_tags, _uncoloured(name)))
    if loosely:
        forms |= {_ORNAMENTS.sub("", tag.sub("", one)) for one in forms | _uncoloured(name) for tag in _LOOSE_TAGS}
    return _folded(forms)


def has_wildcards(typed: str) -> bool:
    """A name made only of marks is taken literally, so that no typo can mean everyone."""
    return ("*" in typed or "?" in typed) and any(map(str.isalnum, typed))


def is_exactly(known: str, typed: str) -> bool:
    """Whether they are one name but for letter case and colour."""
    return not _whole_forms(known).isdisjoint(_whole_forms(typed))


def is_called(known: str, typed: str) -> bool:
    """Like `is_exactly`, but clan tags do not count either. In `typed`, `*` is any text and `?` any one character."""
    forms = _whole_forms(known) | _untagged_forms(known, loosely=True)
    if not has_wildcards(typed):
        return not forms.isdisjoint(_whole_forms(typed) | _untagged_forms(typed, loosely=False))
    return _fits(forms, typed)


def mentions(text: str, typed: Collection[str]) -> bool:
    """Whether a text, such as a team's name, is one of these names or has one as a word, as "shy's crew" does."""
    return any(is_called(word, name) for word in (text, *re.findall(r"\w+", text)) for name in typed)


def _fits(forms: Collection[str], wildcards: str) -> bool:
    patterns = [one.replace("[", "[[]") for one in _whole_forms(wildcards)]  # a bracket is a tag's, not a set's
    return any(fnmatchcase(form, pattern) for pattern in patterns for form in forms)


def plain_name(name: str) -> str:
    """A name without its colours and letter case."""
    return " ".join(_COLOUR_CODE.sub("", name).split()).casefold() or name


@lru_cache(NAMES_KEPT)
def stem(name: str) -> str:
    """A `plain_name` without the clan tags that are certainly tags."""
    return _without_enclosed_tags(plain_name(name)) or plain_name(name)


def one_players_names(
    names: Sequence[str],
    aliases: Mapping[str, Sequence[str]],
    became: Mapping[str, Collection[str]],
    have_met: Callable[[Collection[set[str]]], bool],
) -> list[set[str]]:
    """Sort names into players: as `aliases` say, and then by case and colour, by certain tags, and by likely ones.

    Last come the names that nobody ever ended a match with. `became` has what each was changed to.

    `have_met` says whether any two of some players were in one match. Then none of them is joined to another at that
    step, since a name that they share could be either's. Nor are two whom `aliases` list apart.
    """
    player_of, listed = {name: {name} for name in names}, set[str]()

    def join(players: Iterable[set[str]]) -> None:
        joined = set[str]().union(*players)
        player_of.update(dict.fromkeys(joined, joined))

    def join_if_safe(players: Collection[set[str]]) -> None:
        if len(players) > 1 and sum(not listed.isdisjoint(one) for one in players) < 2 and not have_met(players):
            join(players)

    def distinct(some: Iterable[str]) -> list[set[str]]:
        return list({id(player_of[name]): player_of[name] for name in some}.values())

    for player, others in aliases.items():
        own = {name for name in names if any(is_listed_as(name, typed) for typed in (player, *others))}
        own |= {typed for typed in (player, *others) if not has_wildcards(typed)}
        join([own - listed])
        listed |= own
    stems = set(map(stem, player_of))

    def likely_stems(name: str) -> set[str]:
        """Either half of `bob.john` may be the tag, so with both a `bob` and a `john` it is neither's."""
        others = (_untagged_forms(name, loosely=True) & stems) - {stem(name)}
        return {stem(name)} | (others if len(others) == 1 else set())

    steps: tuple[Callable[[str], Collection[str]], ...] = (_whole_forms, lambda name: {stem(name)}, likely_stems)
    for forms_of in steps:
        alike: dict[str, list[str]] = defaultdict(list)
        for name in player_of:
            for form in sorted(forms_of(name)):
                alike[form].append(name)
        for players in map(distinct, alike.values()):
            join_if_safe(players)
    for former in (player for player in distinct(became) if player <= became.keys()):
        if len(later := distinct(name for one in former for name in became[one])) == 1:
            join_if_safe([former, *later])
    return distinct(names)


def is_listed_as(known: str, typed: str) -> bool:
    """As `aliases` means a name: clan tags count, and wildcards may stand for them."""
    return _fits(_whole_forms(known), typed) if has_wildcards(typed) else is_exactly(known, typed)
