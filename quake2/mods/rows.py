"""The rows of a mod's tables, and the answers that a mod gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal, NamedTuple

from fragreel.quake2.state.frames import Vec3

Ending = Literal["timelimit", "scorelimit", "ended", "forfeit", "stopped", "cut", "warmup"]
Scoring = Literal["frags", "captures", "rounds", "points"]
Look = Literal["nothing", "blood", "laser dot"]

LOCATIONS = ("head", "chest", "stomach", "legs")


class Phase(Enum):
    WARM_UP = auto()
    PLAYING = auto()
    OVER = auto()


class Muzzle(NamedTuple):
    """How a flash looks and sounds. Each of its `rounds` plays one of `sounds`, which are WAV files in `weapons/`.

    `radius` is the flame's, in units. `recoil` is how hard the first-person weapon kicks.
    """

    colour: Vec3
    radius: float
    sounds: tuple[str, ...] = ()
    recoil: float = 0.18
    reload_sound: str = ""
    rounds: int = 1


@dataclass(frozen=True, eq=False)
class Weapon:
    """`name` is the item's. `carried` is a file in a player's folder; `folder` follows `models/weapons/v_` or `g_`.

    `obituaries` gives the `damagetype` of each text that follows a victim's name, or its `Means` where it tells the
    location; `{killer}`, `{he}`, `{his}` and `{him}` are filled in. `hits` says what evidence a hit leaves, and such
    a hit takes the first obituary's `damagetype`. `flashes` are keyed by the protocol's muzzle-flash number.
    """

    name: str
    carried: str
    folder: str
    obituaries: Mapping[str, "str | Means"]
    flashes: Mapping[int, Muzzle] = field(default_factory=dict)
    hits: Literal["bullet", "bolt", "blast", "rail"] | None = None
    spread: float = 0  # degrees to each side
    missile: str = ""  # its model
    missile_name: str = "Missile"  # in a plan, before its number
    throw_sound: str = ""  # marks a shot that has no flash
    climbs: bool = False  # its bullets follow the view's kick upwards
    thrown_as: str = ""  # the `damagetype` of its missile, where it also strikes in the hand
    tracers: int = 1  # drawn for a hit: several for pellets
    winds_up: bool = False  # flashes long before its missile leaves
    precision: float = 0.45  # the aim that a direct hit asks for: this for a spray, 1 for a rail, more for a throw
    is_feeble: bool = False  # whoever holds it counts as unarmed

    @cached_property
    def means(self) -> "Means":
        return self.means_of(next(iter(self.obituaries)))._replace(location=None)

    @property
    def thrown(self) -> "Means":
        return Means(self.thrown_as, self) if self.thrown_as else self.means

    def means_of(self, obituary: str) -> "Means":
        means = self.obituaries[obituary]
        return Means(means, self) if isinstance(means, str) else means._replace(weapon=self)

    @property
    def hits_instantly(self) -> bool:
        """Whether a shot lands as it is fired, so that the shooter's aim is on the victim then."""
        return self.hits in ("bullet", "rail")

    @property
    def view_model(self) -> str:
        return f"models/weapons/v_{self.folder}/tris.md2"

    @property
    def item_model(self) -> str:
        return f"models/weapons/g_{self.folder}/tris.md2"


class Means(NamedTuple):
    """A way to be hurt; `name` is an event's `damagetype`, and `location` one of `LOCATIONS`."""

    name: str
    weapon: Weapon | None = None
    location: str | None = None

    @property
    def is_thrown(self) -> bool:
        return self.weapon is not None and self.name == self.weapon.thrown_as


class Notice(NamedTuple):
    """A hit, as the game tells of it. `slot` is the attacker's, if the notice went to them.

    `is_stopped` says that armour took it. With a `blow`, it knocked a weapon from the victim's hands.
    """

    attacker: str
    victim: str
    slot: int | None
    location: str | None = None
    is_stopped: bool = False
    blow: Means | None = None
    dropped: Weapon | None = None


class Award(NamedTuple):
    player: str
    name: str
    times: int


class PowerUp(NamedTuple):
    """`icon` is its timer's on the status bar, and `glow` its holder's effect bit."""

    name: str
    icon: str
    glow: int
    sounds: tuple[str, ...]


class Team(NamedTuple):
    """`name` is its `TeamColor` in events, `colour` is RGB from 0 to 1, and `flag` is its flag's effect bit."""

    name: str
    colour: Vec3
    skin: str | None = None
    flag: int = 0


def flag_name(team: str) -> str:
    return f"{team}Flag"


class Obituary(NamedTuple):
    victim: str
    killer: str | None
    means: Means
    team_kill: bool = False


class FlagLine(NamedTuple):
    """`action` is got, lost, returned or captured; a flag that goes home by itself is returned by no `player`."""

    action: str
    colour: str
    player: str | None


class Winner(NamedTuple):
    """A team or player as the server names them; empty for a tie. `scores` are theirs and the runner-up's.

    A mod that knows them gives the winner's `side` and every team's score, by `Team.name`.
    """

    name: str
    scores: tuple[int, int] | None = None
    side: str | None = None
    standings: Mapping[str, int] = {}


class Hosting(NamedTuple):
    """What `doctor` and `init` tell a server's admin. The defaults are for Q2PRO with the stock game.

    `folder_word` is in the usual names of the mod's folder. `options` go on Q2PRO's command line, and `recording` says
    how to start a demo for each match. With `needs_messages`, events come from prints that go to one player. `art` has
    one file that stands for each part of the art, and where an admin's own game has that part.
    """

    folder_word: str = ""
    # With a dummy spectator, a game that has a password records nothing, and CTF with forced joining gains a player.
    options: str = "+set sv_mvd_spawn_dummy 0"
    caution: str = ""
    recording: str = (
        "and put these in its configuration, before the `map` command (sv_mvd_autorecord alone records nothing):\n"
        '  set com_time_format "%H%M%S"\n'
        '  set sv_changemapcmd "mvdrecord ${com_date}_${com_time}_${mapname}"'
    )
    needs_messages: bool = False
    art: Mapping[str, str] = {
        "pics/colormap.pcx": "baseq2/pak0.pak (textures, weapons, sounds)",
        "players/male/tris.md2": "baseq2/players/ (the players' models and skins)",
    }
