"""Rewrites the tables at the end of docs/events.md from the schema. A test fails when the two differ."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from fragreel.core.schema import Field
from fragreel.logger.schema import COMMON_FIELDS, ROLE_FIELDS, SCHEMA

PAGE = Path(__file__).resolve().parents[1] / "docs" / "events.md"
MARK = "<!-- The rest is written by scripts/event_reference.py. -->\n"


def _described(field: Field) -> str:
    return field.doc + (f" One of {', '.join(f'`{choice}`' for choice in field.choices)}." if field.choices else "")


def _table(heading: str, first: str, rows: Mapping[str, str]) -> Iterator[str]:
    yield f"\n## {heading}\n\n| {first} | Meaning |\n|---|---|"
    yield from (f"| `{name}` | {meaning} |" for name, meaning in rows.items())


def _lines() -> Iterator[str]:
    yield "\n## Types\n\nThe first role is the default focus.\n"
    yield "| Type | Roles | Meaning, and its own fields |\n|---|---|---|"
    shown = set()
    for name, kind in SCHEMA.events.items():
        roles = [field.removesuffix("Pawn") for field in kind.fields if field.endswith("Pawn")]
        general = {role + suffix for role in roles for suffix in ROLE_FIELDS} | COMMON_FIELDS.keys()
        own = {key: field for key, field in kind.fields.items() if key not in general}
        notes = "".join(f"<br>`{k}`: {'as above' if f in shown else _described(f)}" for k, f in own.items())
        shown.update(own.values())
        yield f"| `{name}` | {', '.join(roles)} | {kind.doc}{notes} |"
    yield from _table("Fields of each role", "After the role", {k: _described(f) for k, f in ROLE_FIELDS.items()})
    yield from _table("Fields of every event", "Field", {k: _described(f) for k, f in COMMON_FIELDS.items()})
    yield from _table("The state of the world", "Fact", {name: fact.doc for name, fact in SCHEMA.facts.items()})
    yield from _table("Game modes", "Mode", SCHEMA.modes)


def page() -> str:
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(_lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
