"""One match's events, from its start to its end."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from fragreel.core.events import Value
from fragreel.logger.derive.blame import Evidence
from fragreel.logger.derive.bleeding.states import States
from fragreel.logger.derive.bleeding.wounds import BLOWS, Wounds
from fragreel.logger.derive.bodies import Bodies
from fragreel.logger.derive.damage import damage
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.flagplay import FlagPlay
from fragreel.logger.derive.gunfire import Gunfire
from fragreel.logger.derive.hit_time import early_in, hit_time
from fragreel.logger.derive.items import PowerUps, pickups
from fragreel.logger.derive.scores import Scores, side_of
from fragreel.logger.derive.shots import Shots
from fragreel.quake2.mods.baseq2 import QUAD
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Ending, Weapon, Winner
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death, FlagChange, FrameChanges, Roster
from fragreel.quake2.state.frames import Frame, Level, record

if TYPE_CHECKING:
    from fragreel.logger.derive.terrain import Terrain

HITS = ("damage", "kill", "suicide")
_SIGHTS = ("seesplayer", "stopsseeingplayer")
_FINISHED = ("timelimit", "scorelimit", "ended", "forfeit")


class _FieldNames:
    """One role's. They are interned, or each event would hold its own copy of every name, which doubles its size."""

    def __init__(self, role: str) -> None:
        def named(suffixes: str) -> list[str]:
            return [sys.intern(role + suffix) for suffix in suffixes.split()]

        self.name, self.pawn, self.id, self.side, self.score, self.age = named("Name Pawn ID Side Score Age")
        self.team_color, self.team_size, self.team_name = named("TeamColor TeamSize TeamName")
        self.health, self.armor, self.speed, self.height, self.zoom = named("Health Armor Speed Height Zoom")
        self.has_flag, self.has_quad, self.bleeding = named("HasFlag HasQuad Bleeding")
        self.living, self.enemies = named("Living Enemies")


_names = cache(_FieldNames)


class Game:
    """`drafts` is lazy on purpose: `fields` describes each draft with the score and flags as they then stand.

    Without `fighting` it leaves out all that needs to know where anyone is or what they do: see `derive_results`.
    """

    def __init__(
        self, frame: Frame, changes: FrameChanges, roster: Roster, terrain: "Terrain | None", fighting: bool = True
    ) -> None:
        self._fighting = fighting
        self._roster, self._terrain, self._mod = roster, terrain, mod_of(frame.level)
        self._scores = Scores(self._mod, frame, changes, list(roster.clients.by_slot.values()))
        self._bodies, self._gunfire, self._flags = Bodies(), Gunfire(), FlagPlay()
        self._power_ups = PowerUps(self._mod)
        self._states, self._wounds = States(self._mod), Wounds(self._mod)
        self._living: list[Pawn] = []
        self._living_sides = Counter[str]()
        self._members: dict[int, str | None] = {}  # each player's team, by their ID
        self._team_sizes: dict[str | None, int] = {}
        self._labels: dict[Pawn, tuple[str, str | None]] = {}
        self._watchers: dict[tuple[str, Pawn | None], dict[str, Value]] = {}  # by role, during one run of sight events
        self._frame, self._changes = frame, changes
        self._before: Frame | None = None
        self._heights: dict[Pawn, int] = {}
        self._hit_time: float | None = None
        self._clock: int | None = None
        self._clock_runs_down = False
        self._most_players, self._has_teams = 0, False
        self._weapons = set[Weapon]()
        self._round, self._between_rounds, self._has_flags = 0, False, any(team.flag for team in self._mod.teams)
        self._gather_modes(frame, changes)

    @property
    def time(self) -> float:
        return self._frame.time

    @property
    def level(self) -> Level:
        return self._frame.level

    def start(self) -> Draft:
        level = self.level
        return Draft("startgame", {}, {"map": level.map_name, "mod": level.gamedir, "modes": self._modes()})

    def end(self, ending: Ending) -> Draft:
        scores, finished = self._scores, ending in _FINISHED
        scores.unknown_deaths += 0 if self._between_rounds else len(self._roster.awaiting_obituary)
        how: dict[str, Value | None] = {"reason": ending, "finished": int(finished)}
        certainty = {"scoreKnown": int(scores.are_known), "unknownDeaths": scores.unknown_deaths}
        return Draft(
            "endgame", {}, how | scores.result(self._changes.lines, finished) | certainty | {"modes": self._modes()}
        )

    def drafts(self, frame: Frame, changes: FrameChanges) -> Iterator[Draft]:
        """A frame's events, causes before effects."""
        self._advance(frame, changes)
        pawns, bodies, terrain, fighting = self._roster.current, self._bodies, self._terrain, self._fighting
        is_idle = changes.is_idle
        if changes.starts_round:
            self._round += 1
            yield Draft("startround", {}, {"round": self._round})
        if not is_idle and self._mod.switches_sides(frame):
            yield from self._flags.send_home()
            yield from self._scores.switch_sides()
        if self._scores.follows_the_game and (not is_idle or self._mod.scored_by == "points"):
            yield from self._scores.update(frame, changes.spawned)
        if not changes.is_quiet and self._mod.has_one_life and self.level.viewpoint is None:
            yield from self._departures(changes)
        for pawn in changes.spawned:
            yield Draft("spawn", {"player": pawn}, {})
        if fighting:
            yield from self._gunfire.switches(frame, pawns, bodies.changed)
            if frame.happenings.sounds:
                yield from pickups(self._mod, frame, self._before, pawns)
            if terrain:
                yield from terrain.crossings(bodies)
                self._watchers = {}
                yield from terrain.sightings(frame.time, bodies)
            yield from self._gunfire.bursts(frame.time, pawns, changes.fired)
            yield from self._hurts(record(Evidence, (frame, changes, bodies, self._roster.in_flight.landed)))
        elif not changes.is_quiet:
            yield from self._relabellings()
        for report in changes.reports:
            if isinstance(report, FlagChange):
                yield from self._flag(report)
            elif not self._between_rounds:
                yield from self._death(report)
        if fighting:
            if frame.happenings.centre_prints:
                yield from self._states.awards(frame, self._roster.latest.values())
            yield from self._power_ups.endings(frame)
            if terrain:
                self._watchers = {}
                yield from terrain.losses_of_sight(frame.time, bodies)
        if not is_idle:
            if winner := self._mod.round_winner(frame, changes.lines):
                yield from self._round_end(winner)
            for sudden_death in self._mod.overtime(frame, changes.lines, self._before is None):
                yield Draft("overtime", {}, {"suddenDeath": int(sudden_death)})
            for player in self._roster.clients.left:
                self._scores.withdraw(player)
        if self._has_flags and fighting:
            self._flags.update(frame, pawns)
        self._before = frame

    def fields(self, draft: Draft) -> dict[str, Value]:
        fields: dict[str, Value] = {}
        described = self._watchers if draft.type in _SIGHTS else {}  # those are many, and change nothing
        for key in draft.roles.items():
            role, pawn = key
            if pawn:
                fields |= described.get(key) or described.setdefault(key, self._describe(role, pawn))
        for name, value in draft.fields.items():
            if value is None:
                fields.pop(name, None)
            else:
                fields[name] = value
        if draft.type in HITS and self._hit_time is not None and "hitTime" not in draft.fields:
            fields["hitTime"] = self._hit_time
        if self._clock_runs_down and self._clock is not None:
            fields["timeLeft"] = float(self._clock)
        return fields

    def _advance(self, frame: Frame, changes: FrameChanges) -> None:
        if frame.strings is not self._frame.strings or self._before is None:
            old, self._clock = self._clock, self._mod.clock(frame.strings)
            self._clock_runs_down |= old is not None and self._clock is not None and self._clock < old
        self._frame, self._changes, self._heights = frame, changes, {}
        if changes.fired or not changes.is_idle:
            self._gather_modes(frame, changes)
        if changes.starts_round or not changes.is_quiet:
            self._count_members(changes)
        if not changes.is_idle:
            self._between_rounds |= changes.calls_round or self._mod.stops_play(frame)
            self._between_rounds &= not changes.starts_round
            self._scores.unknown_deaths += 0 if self._between_rounds else len(changes.unexplained)
        if self._fighting:
            self._bodies = self._bodies.after(frame, self._roster.current, changes)
            self._power_ups.update(frame, self._roster.current)
        if self._terrain:
            self._terrain.update(frame, self._flags.stands)

    def _count_members(self, changes: FrameChanges) -> None:
        """Those who are out of a round still belong to it. A client's demo does not tell who is playing."""
        if self._has_teams and self._roster.current and self.level.viewpoint is None:
            earlier = self._members if self._mod.has_one_life and not changes.starts_round else {}
            self._members = earlier | {pawn.player.id: pawn.team for pawn in self._roster.current.values()}
            self._team_sizes = Counter(filter(None, self._members.values()))

    def _relabellings(self) -> Iterator[Draft]:
        """New names and teams, which the events of a fight would have shown."""
        known = self._labels
        self._labels = {pawn: (pawn.player.name, pawn.team) for pawn in self._roster.current.values()}
        return (Draft("rename", {"player": one}, {}) for one, new in self._labels.items() if known.get(one, new) != new)

    def _departures(self, changes: FrameChanges) -> list[Draft]:
        """Count the living. Those who die with this frame stay among them until their event."""
        before, living = self._living, [pawn for pawn in self._roster.current.values() if pawn.death is None]
        dying = [report.victim for report in changes.reports if isinstance(report, Death) and not self._between_rounds]
        self._count_living([*living, *dying])
        if self._between_rounds or changes.match.ending or changes.calls_round:
            return []
        return [Draft("leave", {"player": pawn}, {}) for pawn in before if pawn.death is None and pawn not in living]

    def _count_living(self, living: list[Pawn]) -> None:
        self._living, self._living_sides = living, Counter(map(side_of, living))

    def _hurts(self, evidence: Evidence) -> Iterator[Draft]:
        frame, changes, pawns = evidence.frame, evidence.changes, self._roster.current
        if not self._mod.bleeds:
            hurts = [*damage(evidence)]
            is_hit = hurts or changes.reports
            self._hit_time = hit_time(self._before, frame, changes, hurts, evidence.landed) if is_hit else None
            yield from hurts
            return
        attacks = [*self._mod.attacks(frame)] if frame.happenings.flashes or frame.happenings.sounds else []
        yield from self._states.postures(frame, pawns, evidence.bodies.changed, attacks)
        hurts = self._wounds.update(self._before, evidence, pawns, attacks, self._shots)
        self._hit_time = early_in(frame) if hurts or changes.reports else None
        hurts += self._states.bleedings(frame.time, pawns, self._wounds.bleeding)
        yield from () if self._between_rounds else hurts

    def _round_end(self, winner: Winner) -> Iterator[Draft]:
        self._round, self._between_rounds, scores = self._round or 1, True, self._scores
        side = scores.count_round(winner)
        won = {"winnerSide": side, "winnerName": scores.shown_name(side), **scores.standing(side)} if side else {}
        yield Draft("endround", {}, {"round": self._round, **won})
        yield from scores.lead_change(None)

    def _gather_modes(self, frame: Frame, changes: FrameChanges) -> None:
        if len(self._roster.current) > self._most_players:
            self._most_players = len(self._roster.current)
        if changes.fired:
            self._weapons.update(changes.fired.values())
        for pawn in changes.spawned:
            self._scores.enter(pawn)
            self._has_teams |= pawn.team is not None
            self._weapons.update(filter(None, [self._mod.weapon_held(frame, pawn.slot)]))

    def _modes(self) -> str:
        mode = "duel" if self._most_players == 2 else "team" if self._has_teams else "ffa"
        only_rails = {weapon.hits for weapon in self._weapons} - {None} == {"rail"}
        return self._mod.mode_words(mode) + (" instagib" if only_rails else "")

    def _describe(self, role: str, pawn: Pawn) -> dict[str, Value]:
        """The fields that are known of one who has a role."""
        key, player, time, mod, team = _names(role), pawn.player, self._frame.time, self._mod, pawn.team
        fields: dict[str, Value] = {key.name: player.shown_name, key.pawn: pawn.name, key.id: player.id}
        if team is not None:
            fields[key.team_color] = team
            if size := self._team_sizes.get(team):
                fields[key.team_size] = size
        fields[key.side] = side = side_of(pawn)
        if (score := self._scores.of(player)) is not None:
            fields[key.score] = score
        if pawn.seen_to_spawn:
            fields[key.age] = round(time - pawn.spawn, 1)
        if body := self._bodies.vital(pawn, time):
            if body.health is not None and body.armour is not None:
                fields[key.health], fields[key.armor] = body.health, body.armour
            if body.speed is not None:
                fields[key.speed] = round(body.speed)
            if self._terrain:
                if (height := self._heights.get(pawn)) is None:
                    height = self._heights[pawn] = self._terrain.ground.height(body)
                fields[key.height] = height
        fields[key.has_flag] = int(self._flags.carries(pawn))
        if (has_quad := self._power_ups.has(pawn, QUAD)) or body:
            fields[key.has_quad] = int(has_quad)
        if mod.bleeds or mod.has_one_life:
            if (team_name := self._scores.team_name(pawn)) is not None:
                fields[key.team_name] = team_name
            if mod.has_one_life and self._frame.level.viewpoint is None:
                fields[key.living] = friends = self._living_sides.get(side, 0)
                fields[key.enemies] = len(self._living) - friends
            if mod.bleeds and (latest := self._bodies.latest(pawn)) and latest.health is not None:
                fields[key.bleeding] = int(self._states.is_bleeding(pawn))
            if zoom := self._states.zooms.of(pawn):
                fields[key.zoom] = zoom
        return fields

    def _shots(self) -> Shots:
        ground = self._terrain.ground if self._terrain else None
        return Shots(self.time, self._bodies, ground, self._gunfire.arms(), self._states.zooms)

    def _death(self, death: Death) -> Iterator[Draft]:
        victim, killer, means, team_kill, *_ = death
        hit = self._wounds.fatal_hit(death, self.time)
        self._scores.count_death(death)
        self._count_living([pawn for pawn in self._living if pawn is not victim])
        weapon = means.weapon.name if means.weapon else None
        fields: dict[str, Value | None] = {"damagetype": means.name, "weapon": weapon, "location": means.location}
        fields |= {"hitTime": hit.time} if hit else {}
        if killer is None or death.is_suicide:
            standing = self._scores.standing(side_of(victim))
            yield Draft("suicide", {"player": victim, "instigator": killer}, fields | standing)
        else:
            fields["teamkill"] = int(team_kill)
            fields |= hit.shot() if hit and hit.shot else self._shots().shot(killer, victim)
            landed = self._roster.in_flight.landed if self._fighting else ()
            burst = (one for one in landed if (one.owner, one.weapon) == (killer, means.weapon))
            fields["flightTime"] = min((round(self.time - one.spawn, 1) for one in burst), default=None)
            fields["victimBaseDistance"] = self._flags.base_distance(victim, self._bodies.latest(victim))
            if hit and means.name not in BLOWS and not means.weapon:
                fields |= {"shove": hit.means.name, "weapon": hit.means.weapon.name if hit.means.weapon else None}
            roles = {"killer": (hit and hit.attacker) or killer, "victim": victim}
            yield Draft("kill", roles, fields | self._scores.standing(side_of(killer)))
        yield from self._scores.lead_change(killer or victim)

    def _flag(self, change: FlagChange) -> Iterator[Draft]:
        draft = self._flags.announce(self._frame, change, self._bodies.latest(change.pawn))
        if draft.type != "flagscore" or change.pawn is None:
            yield draft
            return
        self._scores.count_capture(change.pawn)
        yield draft._replace(fields={**draft.fields, **self._scores.standing(side_of(change.pawn))})
        yield from self._scores.lead_change(change.pawn)
