"""A match as a narrative: the events to film, its title, and the parts of its score."""

import math
from collections.abc import Sequence

from fragreel.core.narratives import Narrative
from fragreel.matcher.automata.pattern import Formula, Match
from fragreel.matcher.language.expressions import Variable
from fragreel.matcher.language.functions import Known, as_number, formatted

RARITY = "rarity"
_DEFAULT_RARITY = 5.0  # as a good story of the library's, so that a designer's first pattern gets filmed
_PLAYER_KEYS = ("Pawn", "ID")


def narrative_of(match: Match, number: int) -> Narrative:
    filmed = [link for link in match.links if not link.step.offscreen] or match.links
    title, *other_titles = titles_of(match)
    parts = score_parts(match)
    return Narrative(
        pattern=match.pattern.name,
        id=number,
        events=tuple(link.moment.event for link in filmed),
        bindings=match.bindings,
        focus={link.moment.event.id: link.step.focus for link in filmed if link.step.focus},
        title=title,
        description=match.pattern.description,
        score=round(sum(parts.values()), 2),
        parts=parts,
        other_titles=tuple(other_titles),
        style=str(match.pattern.style.value) if match.pattern.style else "",
        pattern_file=str(match.pattern.place.file),
    )


def titles_of(match: Match) -> list[str]:
    """The pattern's titles that have all their values in this match, or else a plain one."""
    filled = (_filled(title, match) for title in match.pattern.titles)
    return [title for title in filled if title] or [_plain_title(match)]


def _filled(title: Sequence[str | Formula], match: Match) -> str | None:
    words = []
    for piece in title:
        if (value := piece if isinstance(piece, str) else _shown(piece, match)) is None:
            return None
        words.append(formatted(value))
    return "".join(words)


def _shown(formula: Formula, match: Match) -> Known:
    """A variable that holds a pawn or a player's ID is shown as that player's latest name."""
    value = match.value_of(formula)
    field = match.pattern.fields_bound.get(formula.condition, "") if isinstance(formula.condition, Variable) else ""
    for key in (key for key in _PLAYER_KEYS if field.endswith(key) and field != key):
        for link in reversed(match.links):
            for name, variable in link.step.binds:
                if variable == formula.condition and (shown := link.moment.event.get(f"{name.removesuffix(key)}Name")):
                    return str(shown)
    return value


def _plain_title(match: Match) -> str:
    kind = match.pattern.name.replace("-", " ").replace("_", " ")
    names = (event.get(f"{role}Name") for event in match.events for role in event.roles)
    name = next((name for name in names if name is not None), None)
    return kind.capitalize() if name is None else f"{name}: {kind}"


def score_parts(match: Match) -> dict[str, float]:
    """A part whose value is not known counts as 0."""
    if not match.pattern.score:
        return {RARITY: _DEFAULT_RARITY, "length": round(math.log2(len(match.links)), 2)}
    return {name: round(float(as_number(match.value_of(part)) or 0), 2) for name, part in match.pattern.score.items()}
