"""A match as a narrative: the events to film, its title, and the parts of its score."""

import math
import re
from dataclasses import replace

from fragreel.core.events import Event
from fragreel.core.narratives import Narrative, with_caption
from fragreel.matcher.automata.pattern import Match
from fragreel.matcher.language.expressions import Expression, FactValue, FieldValue, Tally, Variable
from fragreel.matcher.language.functions import Known, as_number, formatted
from fragreel.matcher.language.tree import Formula, Template
from fragreel.matcher.runtime.score_reasons import reasons_for

RARITY = "rarity"
_DEFAULT_RARITY = 5.0  # as a good story of the library's, so that a designer's first pattern gets filmed
_PLAYER_KEYS = ("Pawn", "ID", "Side")
_OWN_SIDE = re.compile(r"P\d+")  # that of a player with no team
_FLAG = re.compile(r"(Red|Blue)Flag")


def narrative_of(match: Match, number: int) -> Narrative:
    links = dict(enumerate(match.links))
    filmed = {index: link for index, link in links.items() if not link.step.offscreen} or links
    kills = [index for index, link in filmed.items() if link.moment.event.type == "kill"]
    events = {index: _captioned(match, index) for index in filmed}
    parts = score_parts(match)
    reasons = reasons_for(parts, list(events.values()))  # a run's score is for all of it
    if (most := match.pattern.best_kills) and len(kills) > most:
        hardest = sorted(kills, key=lambda index: (as_number(events[index].get("difficulty")) or 0, index))[-most:]
        for place, index in enumerate(kills, 1):
            kill = events.pop(index)
            events |= {index: replace(kill, fields={**kill.fields, "runIndex": place})} if index in hardest else {}
        filmed = {index: link for index, link in filmed.items() if index in events}
    title, *other_titles = titles_of(match)
    return Narrative(
        pattern=match.pattern.name,
        id=number,
        events=tuple(events[index] for index in filmed),
        bindings=match.bindings,
        focus={link.moment.event.id: link.step.focus for link in filmed.values() if link.step.focus},
        title=title,
        description=match.pattern.description,
        score=round(sum(parts.values()), 2),
        parts=parts,
        other_titles=tuple(other_titles),
        style=str(match.pattern.style.value) if match.pattern.style else "",
        pattern_file=str(match.pattern.place.file),
        reasons=reasons,
        mention=next(filter(None, (_filled(text, match) for text in match.pattern.mentions)), "")
        if match.pattern.mentions
        else None,
        run_start=match.links[0].moment.event.id if match.pattern.best_kills else None,
    )


def titles_of(match: Match) -> list[str]:
    """The pattern's titles that have all their values in this match, or else a plain one."""
    filled = (_filled(title, match) for title in match.pattern.titles)
    return [title for title in filled if title] or [_plain_title(match)]


def is_same_title(one: str, other: str) -> bool:
    """A flag may be written as a title shows it, or as the events name it."""
    first, second = (
        _FLAG.sub(lambda flag: f"{flag[1].lower() if flag.start() else flag[1]} flag", text) for text in (one, other)
    )
    return first == second


def _captioned(match: Match, index: int) -> Event:
    link = match.links[index]
    caption = next(filter(None, (_filled(text, match, index) for text in link.step.captions)), None)
    return with_caption(link.moment.event, caption) if caption else link.moment.event


def _filled(text: Template, match: Match, index: int = -1) -> str | None:
    words: list[str] = []
    for piece in text:
        if (value := piece if isinstance(piece, str) else _shown(piece, match, index)) is None:
            return None
        is_flag = not isinstance(piece, str) and _field_of(piece.condition, match).lower().endswith("flagname")
        flag = _FLAG.fullmatch(str(value)) if is_flag else None
        words.append(f"{flag[1].lower() if words else flag[1]} flag" if flag else formatted(value))
    return "".join(words)


def _shown(formula: Formula, match: Match, index: int) -> Known:
    """A pawn, an ID or a side is shown by its latest name. A player's side that no event names is not known."""
    value, field = match.value_of(formula, index), _field_of(formula.condition, match)
    keys = [key for key in _PLAYER_KEYS if field.endswith(key) and field != key]
    keys = ["Side"] if field in ("side", "leader") else keys
    if isinstance(formula.condition, FactValue) and isinstance(value, str):
        keys = ["Pawn", "Side"]
    is_a_player = bool(_OWN_SIDE.fullmatch(str(value)))
    for key in keys:
        ending = "TeamName" if key == "Side" and not is_a_player else "Name"
        for back in range(len(match.links)):
            event = match.links[(index - back) % len(match.links)].moment.event
            roles = (
                name.removesuffix(key) for name, held in event.fields.items() if held == value and name.endswith(key)
            )
            if shown := next(filter(None, (event.get(role + ending) for role in roles)), None):
                return str(shown)
    return None if is_a_player and "Side" in keys else value


def _field_of(term: Expression, match: Match) -> str:
    """The field whose value a term is, if it is just that."""
    if isinstance(term, Variable):
        return match.pattern.fields_bound.get(term, "")
    if isinstance(term, Tally):
        return (term.field or "") if term.kind in ("first", "last") else ""
    return term.name if isinstance(term, FieldValue) else ""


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
