"""What programs and scripts rely on. A release may add to `promises.txt`, and never take a line away.

`python tests/test_promises.py` adds the lines for whatever is new.
"""

import inspect
from enum import EnumType
from importlib import import_module
from pathlib import Path
from typing import Protocol, get_args

from typer.main import get_command

from fragreel.logger import SCHEMA
from fragreel.services.cli.main import app

PINNED = Path(__file__).with_name("promises.txt")
PACKAGES = ("core", "quake2", "logger", "matcher", "discourse", "renderer", "sample", "services")


def calls(name, function):
    """Each parameter at its place, and how many a call must give."""
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    required = [one.name for one in parameters if one.default is one.empty and one.kind < one.VAR_KEYWORD]
    yield f"python {name} needs ({', '.join(required)})"
    for place, one in enumerate(parameters):
        yield f"python {name} takes {one.name}" + (f" at {place}" if one.kind <= one.POSITIONAL_OR_KEYWORD else "")


def members(name, kind):
    for key, member in vars(kind).items():
        if key.startswith("_") and (key != "__init__" or Protocol in kind.__bases__):
            continue
        if inspect.isfunction(member):
            yield from calls(name if key == "__init__" else f"{name}.{key}", member)
        elif isinstance(member, property):
            yield f"python {name}.{key}"


def python_api():
    for package in PACKAGES:
        module = import_module(f"fragreel.{package}")
        for key in getattr(module, "__all__", ()):
            name, value = f"{package}.{key}", getattr(module, key)
            yield f"python {name}"
            if inspect.isclass(value):
                yield from members(name, value)
            elif inspect.isfunction(value):
                yield from calls(name, value)


def choices(annotation):
    if isinstance(annotation, EnumType):
        return [member.value for member in annotation]
    return [choice for inner in get_args(annotation) for choice in choices(inner)]


def commands(name, command):
    yield f"command {name}"
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    yield f"command {name} needs {sum(one.required for one in command.params)}"
    yield from (f"command {name} argument {place}{'...' * (one.nargs < 0)}" for place, one in enumerate(arguments))
    for option in (one for one in command.params if one not in arguments):
        shape = "" if option.is_flag else " VALUE..." if option.multiple else " VALUE"
        yield from (f"command {name} {flag}{shape}" for flag in (*option.opts, *option.secondary_opts))
        if declared := inspect.signature(command.callback).parameters.get(option.name):
            yield from (f"command {name} {option.opts[0]} {choice}" for choice in choices(declared.annotation))
    for key, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {key}", inner)


def events():
    """Patterns rely on these."""
    for name, kind in SCHEMA.events.items():
        yield from (f"event {name} {field}" for field in kind.fields)
    yield from (f"fact {name}" for name in SCHEMA.facts)


def offered():
    return {*python_api(), *commands("fragreel", get_command(app)), *events()}


def pinned():
    return set(PINNED.read_text().splitlines())


def test_all_that_was_promised_is_still_offered():
    assert sorted(pinned() - offered()) == []


def test_all_that_is_offered_is_pinned():
    assert sorted(offered() - pinned()) == [], "run python tests/test_promises.py"


if __name__ == "__main__":
    PINNED.write_text("\n".join(sorted(pinned() | offered())) + "\n")
