"""Reads an idiom's file, and checks every state, arc, camera and call in it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from fragreel.core.errors import InputError, LimitError, Place, did_you_mean
from fragreel.discourse.camera.briefs import Brief
from fragreel.discourse.camera.modules.catalogue import ModuleCall, module_call, split_call
from fragreel.discourse.directors.idioms.conditions import ConditionCompiler, Expression
from fragreel.discourse.directors.idioms.terms import TERMS
from fragreel.discourse.files.library import Library, is_designers
from fragreel.discourse.files.tomlfile import Table, place_in, read_toml

STAY, RETURN = "stay", "return"
DEEPEST_CALL = 20
_ARC = re.compile(
    r"\s*(?:when\s+(?P<condition>.+?)\s*:\s*)?(?:goto\s+(?P<state>\S+)|(?P<word>stay|return))\s*", re.I | re.S
)

_Lines = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _StateTable(Table):
    camera: _Lines = Field(default_factory=list)
    call: str = ""
    exceptions: dict[str, str] = Field(default_factory=dict)
    actions: _Lines = Field(default_factory=list)


class _IdiomTable(Table):
    description: str = ""
    actors: list[str] = Field(min_length=1, max_length=4)
    enter: _Lines = Field(default_factory=list)
    common: _Lines = Field(default_factory=list)
    states: dict[str, _StateTable] = Field(min_length=1)


@dataclass(frozen=True)
class Arc:
    """When `condition` holds, or always if there is none: go to the state `to`, or else `STAY` or `RETURN`."""

    condition: Expression | None
    to: str


@dataclass(frozen=True)
class IdiomCall:
    idiom: str
    actors: tuple[Expression, ...]
    exceptions: Mapping[str, Expression]
    place: Place


@dataclass(frozen=True)
class IdiomState:
    """A state has `cameras`, best first, or else it has a `call`."""

    name: str
    cameras: tuple[ModuleCall, ...]
    call: IdiomCall | None
    arcs: tuple[Arc, ...]


@dataclass(frozen=True)
class Idiom:
    """`callees` are the idioms that its states call, by lower-case name. A designer's is followed `to_the_letter`."""

    actors: tuple[str, ...]
    entry: tuple[Arc, ...]
    states: Mapping[str, IdiomState]
    to_the_letter: bool
    callees: dict[str, "Idiom"] = field(default_factory=dict)


def idiom_named(name: str, brief: Brief, asked_at: Place | Path | None = None) -> Idiom:
    path = brief.library.find("idioms", name, asked_at)
    return brief.library.remembered(path, lambda: load_idiom(path, brief.library, brief.schema.events))


def load_idiom(path: Path, library: Library, events: Collection[str]) -> Idiom:
    """The idiom at `path`, with all that it calls."""
    loaded: dict[str, Idiom] = {}

    def load(path: Path, callers: tuple[str, ...]) -> Idiom:
        chain = (*callers, path.stem.casefold())
        idiom = loaded[chain[-1]] = _Reader(path, events).idiom()
        for call in (state.call for state in idiom.states.values() if state.call):
            if call.idiom in chain:
                raise InputError(f"idioms may not call in a circle: {' > '.join((*chain, call.idiom))}.", call.place)
            if len(callers) >= DEEPEST_CALL:
                raise LimitError(f"calls are nested past the limit of {DEEPEST_CALL}.", call.place)
            callee = loaded.get(call.idiom) or load(library.find("idioms", call.idiom, call.place), chain)
            if len(callee.actors) != len(call.actors):
                raise InputError(f"{call.idiom} takes the actors ({', '.join(callee.actors)}).", call.place)
            idiom.callees[call.idiom] = callee
        return idiom

    return load(path, ())


class _Reader:
    def __init__(self, path: Path, events: Collection[str]) -> None:
        self._path, self._table = path, read_toml(path, _IdiomTable)
        self._names = [name.casefold() for name in self._table.states]
        self._compiler = ConditionCompiler(self._table.actors, (), events, Place(path))

    def idiom(self) -> Idiom:
        table = self._table
        taken = {term.casefold() for term in TERMS}
        for actor in table.actors:
            if not actor.isidentifier() or actor.casefold() in taken:
                place = place_in(self._path, "actors", actor)
                raise InputError(f'"{actor}" cannot name an actor. Use A, B, ...', place)
            taken.add(actor.casefold())
        for index, name in enumerate(self._names):
            if name in (STAY, RETURN, *self._names[:index]):
                raise InputError(f'"{name}" is taken. Rename this state.', place_in(self._path, f"states.{name}"))
        entry = (*(self._arc(text, "enter") for text in table.enter), Arc(None, self._names[0]))
        if any(arc.to in (STAY, RETURN) for arc in entry):
            raise InputError("enter can only goto a state.", place_in(self._path, "enter"))
        common = tuple(self._arc(text, "common") for text in table.common)
        states = {name.casefold(): self._state(f"states.{name}", one, common) for name, one in table.states.items()}
        self._check_reached(states, entry)
        return Idiom(tuple(table.actors), entry, states, is_designers(self._path))

    def _state(self, heading: str, table: _StateTable, common: tuple[Arc, ...]) -> IdiomState:
        if bool(table.camera) == bool(table.call) or (table.exceptions and not table.call):
            message = "a state has either a camera, or a call with its exceptions."
            raise InputError(message, place_in(self._path, heading))
        arcs = tuple(self._arc(text, heading, [name.casefold() for name in table.exceptions]) for text in table.actions)
        name = heading.removeprefix("states.")
        if table.call:
            return IdiomState(name, (), self._call(heading, table), arcs)
        cameras = (module_call(text, self._table.actors, place_in(self._path, heading, text)) for text in table.camera)
        return IdiomState(name, tuple(cameras), None, common + arcs)

    def _call(self, heading: str, table: _StateTable) -> IdiomCall:
        compiler = self._at(heading, table.call)
        name, arguments = split_call(table.call, compiler.place)
        actors = tuple(compiler.compile(text, "actor") for text in arguments or self._table.actors)
        exceptions = {key.casefold(): self._at(heading, text).compile(text) for key, text in table.exceptions.items()}
        return IdiomCall(name.casefold(), actors, exceptions, compiler.place)

    def _arc(self, text: str, heading: str, exceptions: Collection[str] = ()) -> Arc:
        compiler = replace(self._at(heading, text), exceptions=exceptions)
        if not (found := _ARC.fullmatch(text[:1000])):
            raise InputError('an action is "goto STATE", "stay" or "return", after "when CONDITION:".', compiler.place)
        to = (found["state"] or found["word"]).casefold()
        if found["state"] and to not in self._names:
            raise InputError(f'there is no state "{found["state"]}".{did_you_mean(to, self._names)}', compiler.place)
        return Arc(compiler.compile(found["condition"]) if found["condition"] else None, to)

    def _at(self, heading: str, text: str) -> ConditionCompiler:
        return replace(self._compiler, place=place_in(self._path, heading, text))

    def _check_reached(self, states: Mapping[str, IdiomState], entry: tuple[Arc, ...]) -> None:
        reached = [arc.to for arc in entry]
        for name in reached:
            reached += {arc.to for arc in states[name].arcs} - {STAY, RETURN, *reached}
        for name in self._table.states:
            if name.casefold() not in reached:
                raise InputError(f'nothing goes to the state "{name}".', place_in(self._path, f"states.{name}"))
