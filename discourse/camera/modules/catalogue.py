"""The modules by name, and the way that a camera file calls for one: `external(A, B, full)`."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from fragreel.core.errors import InputError, Place, did_you_mean
from fragreel.discourse.camera.modules import facing, moving, still
from fragreel.discourse.camera.modules.setups import HEIGHTS, Setup
from fragreel.discourse.files.entries import Entry
from fragreel.discourse.model.shots import CameraPath


@dataclass(frozen=True)
class Module:
    """`actors` and `numbers` are how many of each it may be given. It shows the first `framed` of its actors."""

    path: Callable[[Setup], CameraPath]
    actors: tuple[int, ...]
    framed: int = 1
    numbers: tuple[int, ...] = (0,)
    sided: bool = True


MODULES = {
    "apex": Module(facing.apex, (2,), framed=2),
    "close_apex": Module(facing.close_apex, (2,), framed=2),
    "external": Module(facing.external, (2,), framed=2),
    "internal": Module(facing.internal, (1, 2)),
    "ext1to2": Module(facing.ext1to2, (3,), framed=3),
    "track": Module(moving.track, (1, 2), numbers=(0, 1, 2)),
    "pan": Module(moving.pan, (1, 2), numbers=(0, 1, 2)),
    "follow": Module(moving.follow, (1, 2), numbers=(0, 1, 2)),
    "behind": Module(moving.behind, (1,), numbers=(0, 1), sided=False),
    "fixed": Module(still.fixed, (0, 1, 2, 3), framed=3, numbers=(6,), sided=False),
    "null": Module(still.null, (0, 1, 2, 3), framed=3, sided=False),
}


@dataclass(frozen=True)
class ModuleCall:
    """`actors` are the names that the calling file uses for them."""

    name: str
    actors: tuple[str, ...]
    height: str | None = None
    numbers: tuple[float, ...] = ()

    def __str__(self) -> str:
        arguments = (*self.actors, *filter(None, [self.height]), *(f"{number:g}" for number in self.numbers))
        return f"{self.name}({', '.join(arguments)})"


def split_call(text: str, place: Place) -> tuple[str, list[str] | None]:
    """The name and the arguments of `name(a, b)`. A bare name has None."""
    found = re.fullmatch(r"\s*([\w.-]+)\s*(?:\((.*)\))?\s*", text, re.DOTALL)
    if not found or len(text) > 500:
        raise InputError(f"{text[:60]!r} should be a name and its actors, such as apex(A, B).", place)
    if found[2] is None:
        return found[1], None
    return found[1], [part.strip() for part in re.split(r",(?![^()]*\))", found[2]) if part.strip()]


def module_call(text: str, actors: Collection[str], place: Place) -> ModuleCall:
    """A bare name takes as many of `actors` as the module can use."""
    name, arguments = split_call(text, place)
    if (module := MODULES.get(name.casefold())) is None:
        raise InputError(f'there is no camera module "{name}".{did_you_mean(name, MODULES, or_list=True)}', place)
    cast, height, numbers = [], None, []
    spelled = {actor.casefold(): actor for actor in actors}
    for word in list(actors)[: max(module.actors)] if arguments is None else arguments:
        if word.casefold() in spelled:
            cast.append(spelled[word.casefold()])
        elif word.casefold() in HEIGHTS:
            height = word.casefold()
        elif re.match(r"[-+.\d]", word):
            numbers.append(Entry(f"each number of {name}", word, place).number(-1e5 if name == "fixed" else 32, 1e5))
        else:
            known = f"an actor ({', '.join(actors)}), a cutting height ({', '.join(HEIGHTS)}) or a number"
            raise InputError(f'"{word}" is not {known}.', place)
    for what, given, allowed in (("actors", cast, module.actors), ("numbers", numbers, module.numbers)):
        if len(given) not in allowed:
            raise InputError(f"{name} takes {' or '.join(map(str, allowed))} {what}, not {len(given)}.", place)
    return ModuleCall(name.casefold(), tuple(cast), height, tuple(numbers))
