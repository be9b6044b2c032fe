"""Follows players and their lives through a recording, a frame at a time, and gives them the names that events use."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.registry import detect_mod, mod_of
from fragreel.quake2.mods.rows import FlagLine, Means, Obituary, Weapon
from fragreel.quake2.replay.clients import Clients, Player, presence
from fragreel.quake2.replay.matches import NO_CHANGE, MatchChange, MatchTracker
from fragreel.quake2.replay.missiles import Missile, Missiles
from fragreel.quake2.replay.pawns import ALIVE, Condition, Pawn, condition_of
from fragreel.quake2.replay.world import teleported
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.constants import Stat
from fragreel.quake2.state.frames import Frame, Level
from fragreel.quake2.state.limits import MISSILES, PAWNS

_PRINT_LAG = 0.5  # seconds by which an obituary and the fall that it tells of can be apart in a client's demo
_MISSILE_LIFE = 3.5  # seconds for which a missile can outlive the pawn that fired it


class Death(NamedTuple):
    """`points` are the killer's. One who is driven to suicide has a `killer`, who scores, and `is_suicide`."""

    victim: Pawn
    killer: Pawn | None
    means: Means
    team_kill: bool
    points: int = 1
    is_suicide: bool = False


class FlagChange(NamedTuple):
    line: FlagLine
    pawn: Pawn | None


@dataclass(slots=True)
class FrameChanges:
    """What one frame brought. `reports` are in the order printed; `unexplained` are deaths that got no obituary.

    If it `is_quiet`, it had no lines and no new configstrings, and no pawn came, died or went. If it `is_idle` too,
    it had no centre print or sound, and a match goes on. Treat it as read-only.
    """

    match: MatchChange = NO_CHANGE
    is_quiet: bool = False
    is_idle: bool = False
    calls_round: bool = False
    starts_round: bool = False
    lines: list[str] = field(default_factory=list)
    conditions: dict[int, Condition] = field(default_factory=dict)
    fired: dict[int, Weapon] = field(default_factory=dict)
    spawned: list[Pawn] = field(default_factory=list)
    reports: list[Death | FlagChange] = field(default_factory=list)
    unexplained: list[Pawn] = field(default_factory=list)


class Roster:
    """`current` holds each slot's pawn, living or fallen. With `remember`, `pawns` and `missiles` hold them all.

    `latest` holds each player's last pawn of this round or match, even if it has left play.
    """

    def __init__(self, remember: bool = True) -> None:
        self.current: dict[int, Pawn] = {}
        self.pawns: dict[str, Pawn] = {}
        self.missiles: dict[str, Missile] = {}
        self.clients = Clients()
        self.in_flight = Missiles()
        self._remember = remember
        self._matches = MatchTracker()
        self._level: Level | None = None
        self._strings: ConfigStrings | None = None
        self._before: Frame | None = None
        self._bodies: frozenset[int] = frozenset()  # the entities that are players'
        self._conditions: dict[int, Condition] = {}
        self.is_quiet = False  # whether the last frame left every pawn as it was
        self._idle: FrameChanges | None = None  # what the next frame brings, if it is idle
        self._is_settled = False  # whether each who is alive has a living pawn, and no death awaits its obituary
        self.awaiting_obituary: list[Pawn] = []
        self._seen_dead: set[int] = set()
        self._replaced: dict[Player, Pawn] = {}
        self.latest: dict[Player, Pawn] = {}

    def pawn_at(self, slot: int, time: float) -> Pawn | None:
        """The pawn that a slot had at that time, or had last."""
        return next((pawn for pawn in reversed(self.pawns.values()) if pawn.slot == slot and pawn.spawn <= time), None)

    def update(self, frame: Frame) -> FrameChanges:
        if frame.level is not self._level:
            self._start_level(frame.level)
        happenings = frame.happenings
        is_silent = not (happenings.prints or happenings.centre_prints or happenings.sounds)
        if is_silent and frame.same_lives and frame.strings is self._strings and self._idle:
            mod, changes = mod_of(frame.level), self._idle
            if happenings.flashes:
                changes = replace(changes, fired=mod.weapons_fired(frame))
            self._follow(mod, frame, changes)
            return changes
        detect_mod(frame, self._strings)  # for a live stream; a replay has looked ahead already
        mod = mod_of(frame.level)
        changes = FrameChanges(lines=mod.announcements(frame), fired=mod.weapons_fired(frame))
        self.clients.update(frame, changes.lines, self.current)
        changes.conditions = self._conditions_in(frame)
        is_quiet = self._is_settled and not changes.lines and frame.strings is self._strings
        if not (is_quiet := is_quiet and changes.conditions == self._conditions):
            self._spawn_new_lives(frame, changes)
        changes.match = self._matches.update(mod, frame, changes.lines, self.clients.by_name, bool(changes.spawned))
        changes.calls_round = mod.calls_round(frame, changes.lines)
        changes.starts_round = mod.starts_round(frame, changes.lines)
        if changes.match.starts or changes.calls_round:
            self._restart_lives(frame, changes)
            is_quiet = False
        for line in changes.lines:
            self._read(line, frame, changes)
        if not is_quiet:
            self._mark_deaths(frame, changes)
        self._follow(mod, frame, changes)
        if not is_quiet:
            self._remove_absent(changes)
        self._strings, self._conditions, self.is_quiet = frame.strings, changes.conditions, is_quiet
        changes.is_quiet, self._idle = is_quiet, None
        if is_quiet and self._matches.is_steady:
            self._idle = FrameChanges(is_quiet=True, is_idle=True, conditions=changes.conditions)
        return changes

    def _follow(self, mod: Mod, frame: Frame, changes: FrameChanges) -> None:
        self.in_flight.update(mod, frame, self.current, changes.fired)
        self._before, time = frame, frame.time
        for pawn in self.current.values():
            pawn.end = time
        if self.in_flight.launched and self._remember:
            self.missiles.update((missile.name, missile) for missile in self.in_flight.launched)
            MISSILES.check(len(self.missiles))

    def _conditions_in(self, frame: Frame) -> dict[int, Condition]:
        if frame.same_lives and self.is_quiet and self._before:
            return self._conditions
        slots = {*self.current, *frame.players, *[number - 1 for number in frame.entities.keys() & self._bodies]}
        return {slot: condition_of(frame, slot) for slot in sorted(slots) if slot != frame.level.dummy}

    def _start_level(self, level: Level) -> None:
        self._level, self._matches, self._before, self._is_settled = level, MatchTracker(), None, False
        self.current, self.latest, self.awaiting_obituary, self._idle = {}, {}, [], None
        self._bodies = frozenset(range(1, level.max_clients + 1))
        self.clients.start_level()
        self.in_flight.start_level()

    def _spawn(self, player: Player, frame: Frame, changes: FrameChanges) -> Pawn:
        player.lives += 1
        slot, time = player.slot, frame.time
        team = mod_of(frame.level).team_of(frame.strings, slot, list(changes.conditions))
        pawn = Pawn(f"Pawn_{player.id}_{player.lives}", player, player.shown_name, slot, team, time, time)
        is_watched = frame.level.viewpoint is None or all(one and slot in one.players for one in (self._before, frame))
        pawn.seen_to_spawn = (is_watched and time > frame.level.start) or slot + 1 in teleported(frame)
        self.current[slot] = self.latest[player] = pawn
        self._seen_dead.discard(slot)
        changes.spawned.append(pawn)
        if self._remember:
            self.pawns[pawn.name] = pawn
            PAWNS.check(len(self.pawns))
        return pawn

    def _spawn_new_lives(self, frame: Frame, changes: FrameChanges) -> None:
        """A change of team kills and respawns within one frame, whose lines are about the pawn that it `_replaced`."""
        self._replaced = {}
        for slot, condition in changes.conditions.items():
            if condition is ALIVE and self._starts_a_life(slot, frame, changes):
                if (old := self.current.get(slot)) and old.death is None:
                    self._replaced[old.player] = old
                self._spawn(self.clients.playing_in(slot), frame, changes)

    def _starts_a_life(self, slot: int, frame: Frame, changes: FrameChanges) -> bool:
        pawn = self.current.get(slot)
        if pawn is None or self.clients.by_slot.get(slot, pawn.player) is not pawn.player:
            return True
        if pawn.death is not None:
            is_certain = slot in self._seen_dead or frame.level.viewpoint is None or slot + 1 in teleported(frame)
            return is_certain or frame.time - pawn.death > _PRINT_LAG
        if frame.strings is self._strings:
            return False
        if (team := mod_of(frame.level).team_of(frame.strings, slot, list(changes.conditions))) is None:
            return False
        pawn.team = pawn.team or team
        return team != pawn.team

    def _restart_lives(self, frame: Frame, changes: FrameChanges) -> None:
        """Lives end with the warm-up or round. Players out of sight get their new ones when we next hear of them."""
        for slot, pawn in list(self.current.items()):
            if pawn not in changes.spawned:
                del self.current[slot]
                if changes.conditions.get(slot) is Condition.ALIVE:
                    self._spawn(pawn.player, frame, changes)
        self.latest, self.awaiting_obituary = {pawn.player: pawn for pawn in self.current.values()}, []

    def _read(self, line: str, frame: Frame, changes: FrameChanges) -> None:
        names, mod = self.clients.by_name, mod_of(frame.level)
        if not presence(line, names) and (readings := list(mod.read_obituary(line, names))):
            best = max(readings, key=lambda one: max(self._signs_of_death(p, changes) for p in names[one.victim]))
            changes.reports.append(self._death(best, frame, changes))
        elif flag := mod.read_flag_line(line, names):
            changes.reports.append(FlagChange(flag, self._flag_pawn(flag, frame, changes)))
        elif bonus := mod.read_points(line, names):
            for index, report in reversed([*enumerate(changes.reports)]):
                if isinstance(report, Death) and report.killer and report.killer.player in names[bonus[0]]:
                    changes.reports[index] = report._replace(points=bonus[1])
                    break

    def _pawn_of(self, player: Player) -> Pawn | None:
        pawn = self.current.get(player.slot)
        return pawn if pawn and pawn.player is player else None

    def _signs_of_death(self, player: Player, changes: FrameChanges) -> tuple[bool, bool, bool]:
        pawn, condition = self._pawn_of(player), changes.conditions.get(player.slot, Condition.UNSEEN)
        unreported = pawn is not None and (pawn.death is None or pawn in self.awaiting_obituary)
        return unreported and condition is Condition.DEAD, condition is not Condition.ALIVE and unreported, unreported

    def _signs_of_killing(self, player: Player, means: Means, frame: Frame, changes: FrameChanges) -> tuple[bool, ...]:
        slot, before = player.slot, self._before.players if self._before else {}
        scored = slot in before and slot in frame.players
        scored = scored and frame.players[slot].stats[Stat.FRAGS] != before[slot].stats[Stat.FRAGS]
        fired = means.weapon is not None and changes.fired.get(slot) is means.weapon
        return scored, fired, self._pawn_of(player) is not None

    def _death(self, obituary: Obituary, frame: Frame, changes: FrameChanges) -> Death:
        """Names need not be unique, so each goes to the player whose state fits best."""
        names, means = self.clients.by_name, obituary.means
        named = max(names[obituary.victim], key=lambda player: self._signs_of_death(player, changes))
        victim = self._replaced.get(named) or self._pawn_of(named)
        if victim in self.awaiting_obituary:
            self.awaiting_obituary.remove(victim)
        elif victim is None or victim.death is not None:
            victim = self._spawn(named, frame, changes)
        victim.death = frame.time if victim.death is None else victim.death
        candidates = [player for player in names.get(obituary.killer or "", ()) if player is not named]
        if obituary.killer is None or not candidates:
            return Death(victim, None, means, False)
        player = max(candidates, key=lambda player: self._signs_of_killing(player, means, frame, changes))
        grace = _MISSILE_LIFE if means.weapon and means.weapon.missile else _PRINT_LAG
        wounder = self.latest.get(player) if mod_of(frame.level).bleeds else None  # who may be long dead
        is_current = self._pawn_of(player) and not mod_of(frame.level).has_one_life
        killer = wounder if wounder and not is_current else self._acting_pawn(player, grace, frame, changes)
        team_kill = obituary.team_kill or (killer.team is not None and killer.team == victim.team)
        return Death(victim, killer, means, team_kill, is_suicide=means.name == "killed_self")

    def _flag_pawn(self, flag: FlagLine, frame: Frame, changes: FrameChanges) -> Pawn | None:
        if flag.player is None:
            return None
        player = max(self.clients.by_name[flag.player], key=lambda player: self._signs_of_flag(player, flag, frame))
        if flag.action == "lost" and player in self._replaced:
            return self._replaced[player]
        return self._acting_pawn(player, _PRINT_LAG, frame, changes)

    def _signs_of_flag(self, player: Player, flag: FlagLine, frame: Frame) -> tuple[bool, bool]:
        pawn = self._pawn_of(player)
        frames: Iterable[Frame] = filter(None, (self._before, frame))
        carries = any((body := one.entities.get(player.slot + 1)) and body.models[2] for one in frames)
        return pawn is not None and (pawn.team == flag.colour) == (flag.action == "returned"), carries

    def _acting_pawn(self, player: Player, grace: float, frame: Frame, changes: FrameChanges) -> Pawn:
        """One who acts out of sight, more than `grace` seconds after dying, must have respawned."""
        pawn = self._pawn_of(player)
        unseen = changes.conditions.get(player.slot) is Condition.UNSEEN
        if pawn is None or (unseen and pawn.death is not None and frame.time - pawn.death > grace):
            return self._spawn(player, frame, changes)
        return pawn

    def _mark_deaths(self, frame: Frame, changes: FrameChanges) -> None:
        for slot, pawn in self.current.items():
            if changes.conditions.get(slot) is Condition.DEAD:
                self._seen_dead.add(slot)
                if pawn.death is None:
                    pawn.death = frame.time
                    self.awaiting_obituary.append(pawn)
        if self.awaiting_obituary:
            changes.unexplained = [one for one in self.awaiting_obituary if frame.time - (one.death or 0) > _PRINT_LAG]
            self.awaiting_obituary = [pawn for pawn in self.awaiting_obituary if pawn not in changes.unexplained]

    def _remove_absent(self, changes: FrameChanges) -> None:
        for slot, pawn in list(self.current.items()):
            condition = changes.conditions.get(slot)
            is_out = condition is Condition.OUT or (condition is Condition.UNSEEN and pawn.player in self.clients.left)
            if is_out or self.clients.by_slot.get(slot) is not pawn.player:
                del self.current[slot]
        living = (self.current.get(slot) for slot, condition in changes.conditions.items() if condition is ALIVE)
        self._is_settled = not self.awaiting_obituary and all(pawn and pawn.death is None for pawn in living)
