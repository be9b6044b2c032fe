"""A worker's first task: learn which matches an arrival holds, and how fully. It needs no game files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fragreel.core.errors import InputError
from fragreel.core.events import Event
from fragreel.logger.deriver import derive_events
from fragreel.quake2.demofile import EmptyDemoError
from fragreel.quake2.replay import Replay, read_replay
from fragreel.services.daemon.identity import TOLERANCE, Identity, Views, marks_of
from fragreel.services.daemon.jobs import Way
from fragreel.services.daemon.logged import read_journal, read_narratives
from fragreel.services.daemon.orders import Found, Order, Result
from fragreel.services.publishers.base import one_line

LONGEST_MAP_NAME = 64


def games_in(events: Iterable[Event]) -> list[list[Event]]:
    games: list[list[Event]] = []
    for event in events:
        if event.type == "startgame":
            games.append([])
        games[-1].append(event)
    return games


def read_arrival(order: Order, folder: Path) -> Result:
    return _read_demo(folder / order.demo) if order.way == Way.FOLDER else _read_log(order, folder)


def _identity(game: Sequence[Event], whole: bool, views: Views, stories: Iterable[Event] = ()) -> Identity:
    start, end = game[0].timestamp, game[-1].timestamp
    name = _map_name(str(game[0].fields.get("map", "")))
    return Identity(
        map=name, marks=marks_of(game, stories), start=start, duration=end - start, whole=whole, views=views
    )


def _map_name(given: str) -> str:
    return one_line(given).lower()[:LONGEST_MAP_NAME]


def _views(replay: Replay, time: float) -> Views:
    return Views.EVERYONE if replay.level_at(time).viewpoint is None else Views.ONE_CLIENT


def _read_demo(path: Path) -> Result:
    try:
        replay = read_replay(path)
    except EmptyDemoError:
        return Result()
    matches = []
    for game in games_in(derive_events(replay)):
        before_end = replay.duration - game[-1].timestamp
        whole = replay.complete or game[-1].get("reason") != "cut" or before_end > 0
        identity = _identity(game, whole, _views(replay, game[0].timestamp))
        matches += [Found(identity=identity, before_end=before_end)] if identity.marks else []
    return Result(matches=tuple(matches))


def _read_log(order: Order, folder: Path) -> Result:
    game = read_journal(folder)
    stories = (event for narrative in read_narratives(folder, game) for event in narrative.events)
    views = Views.EVERYONE if order.demo and order.way == Way.LIVE else Views.NONE
    identity, shortfall = _identity(game, game[-1].type == "endgame", views, stories), ""
    if order.demo and order.way == Way.SOCKET:
        try:
            identity = _with_demo(identity, read_replay(folder / order.demo))
        except InputError as error:
            shortfall = f"Its demo cannot be used: {error.message}"
    return Result(matches=(Found(identity=identity),), shortfall=shortfall)


def _with_demo(identity: Identity, replay: Replay) -> Identity:
    last = identity.start + identity.marks[-1].time
    if not 0 <= last <= replay.duration + TOLERANCE:
        raise InputError(f"it is {replay.duration:.1f} s long, and the log has an event at {last:.1f} s.")
    name = _map_name(replay.level_at(last).map_name)
    if identity.map not in ("", name):
        raise InputError(f"it is on {name}, and the log is on {identity.map}.")
    return identity.model_copy(update={"map": name, "views": _views(replay, last)})
