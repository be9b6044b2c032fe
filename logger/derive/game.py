"""One match's events, from its start to its end."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fragreel.core.events import Value
from fragreel.logger.derive.blame import Evidence
from fragreel.logger.derive.bleeding.states import States
from fragreel.logger.derive.bleeding.wounds import BLOWS, Shot, Wounds
from fragreel.logger.derive.bodies import Bodies, Body, crossing_speed, degrees_off, turn_of
from fragreel.logger.derive.damage import damage, distance_between
from fragreel.logger.derive.drafts import Draft
from fragreel.logger.derive.flagplay import FlagPlay
from fragreel.logger.derive.gunfire import Gunfire
from fragreel.logger.derive.hit_time import early_in, hit_time
from fragreel.logger.derive.items import PowerUps, pickups
from fragreel.logger.derive.scores import Scores, side_of
from fragreel.quake2.mods.baseq2 import QUAD
from fragreel.quake2.mods.registry import mod_of
from fragreel.quake2.mods.rows import Ending, Weapon
from fragreel.quake2.replay.pawns import Pawn
from fragreel.quake2.replay.roster import Death, FlagChange, FrameChanges, Roster
from fragreel.quake2.state.frames import Frame, Level

if TYPE_CHECKING:
    from fragreel.logger.derive.terrain import Terrain

_HITS = ("damage", "kill", "suicide")
_STANCE = ("Speed", "Height", "Zoom")
_FINISHED = ("timelimit", "scorelimit", "ended", "forfeit")


class Game:
    """`drafts` is lazy on purpose: `fields` describes each draft with the score and flags as they then stand."""

    def __init__(self, frame: Frame, changes: FrameChanges, roster: Roster, terrain: "Terrain | None") -> None:
        self._roster, self._terrain, self._mod = roster, terrain, mod_of(frame.level)
        self._scores = Scores(self._mod, frame, changes, list(roster.clients.by_slot.values()))
        self._bodies, self._gunfire, self._flags = Bodies(), Gunfire(), FlagPlay()
        self._power_ups = PowerUps(self._mod)
        self._states, self._wounds = States(self._mod), Wounds(self._mod, self._hit)
        self._living: list[Pawn] = []
        self._members: dict[int, str | None] = {}  # each player's team, by their ID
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
        pawns, bodies, terrain = self._roster.current, self._bodies, self._terrain
        self._advance(frame, changes)
        if changes.starts_round:
            self._round += 1
            yield Draft("startround", {}, {"round": self._round})
        if self._mod.switches_sides(frame):
            yield from self._flags.send_home()
            yield from self._scores.switch_sides()
        if self._scores.follows_the_game:
            yield from self._scores.update(frame, changes.spawned)
        if self._mod.has_one_life and self.level.viewpoint is None:
            yield from self._departures(changes)
        yield from (Draft("spawn", {"player": pawn}, {}) for pawn in changes.spawned)
        yield from self._gunfire.switches(frame, pawns)
        yield from pickups(self._mod, frame, self._before, pawns)
        if terrain:
            yield from terrain.crossings(bodies)
            yield from terrain.sightings(frame.time, bodies)
        yield from self._gunfire.bursts(frame.time, pawns, changes.fired)
        yield from self._hurts(Evidence(frame, changes, bodies, self._roster.in_flight.landed))
        for report in changes.reports:
            if isinstance(report, FlagChange):
                yield from self._flag(report)
            elif not self._between_rounds:
                yield from self._death(report)
        if frame.happenings.centre_prints:
            yield from self._states.awards(frame, self._roster.latest.values())
        yield from self._power_ups.endings(frame)
        if terrain:
            yield from terrain.losses_of_sight(frame.time, bodies)
        yield from self._round_end(frame, changes)
        for sudden_death in self._mod.overtime(frame, changes.lines, self._before is None):
            yield Draft("overtime", {}, {"suddenDeath": int(sudden_death)})
        for player in self._roster.clients.left:
            self._scores.withdraw(player)
        if self._has_flags:
            self._flags.update(frame, pawns)
        self._before = frame

    def fields(self, draft: Draft) -> dict[str, Value]:
        fields: dict[str, Value | None] = {}
        for role, pawn in draft.roles.items():
            if pawn:
                # Interned, or each event would hold its own copy of every name, which doubles its size.
                fields.update((sys.intern(role + suffix), value) for suffix, value in self._describe(pawn).items())
        fields.update(draft.fields)
        if draft.type in _HITS:
            fields.setdefault("hitTime", self._hit_time)
        fields["timeLeft"] = float(self._clock) if self._clock_runs_down and self._clock is not None else None
        return {name: value for name, value in fields.items() if value is not None}

    def _advance(self, frame: Frame, changes: FrameChanges) -> None:
        if frame.strings is not self._frame.strings or self._before is None:
            old, self._clock = self._clock, self._mod.clock(frame.strings)
            self._clock_runs_down |= old is not None and self._clock is not None and self._clock < old
        self._frame, self._changes, self._heights = frame, changes, {}
        self._gather_modes(frame, changes)
        self._count_members(changes)
        self._between_rounds |= changes.calls_round or self._mod.stops_play(frame)
        self._between_rounds &= not changes.starts_round
        self._scores.unknown_deaths += 0 if self._between_rounds else len(changes.unexplained)
        self._bodies.update(frame, self._roster.current, changes.conditions)
        self._power_ups.update(frame, self._roster.current)
        if self._terrain:
            self._terrain.update(frame, self._flags.stands)

    def _count_members(self, changes: FrameChanges) -> None:
        """Those who are out of a round still belong to it. A client's demo does not tell who is playing."""
        if self._has_teams and self._roster.current and self.level.viewpoint is None:
            earlier = self._members if self._mod.has_one_life and not changes.starts_round else {}
            self._members = earlier | {pawn.player.id: pawn.team for pawn in self._roster.current.values()}

    def _departures(self, changes: FrameChanges) -> Iterator[Draft]:
        """Count the living. Those who die with this frame stay among them until their event."""
        dying = [report.victim for report in changes.reports if isinstance(report, Death) and not self._between_rounds]
        living = [pawn for pawn in self._roster.current.values() if pawn.death is None]
        before, self._living = self._living, [*living, *dying]
        for pawn in before if not (self._between_rounds or changes.match.ending or changes.calls_round) else ():
            if pawn.death is None and pawn not in living:
                yield Draft("leave", {"player": pawn}, {})

    def _hurts(self, evidence: Evidence) -> Iterator[Draft]:
        frame, changes, pawns = evidence.frame, evidence.changes, self._roster.current
        if not self._mod.bleeds:
            hurts = [*damage(evidence)]
            self._hit_time = hit_time(self._before, frame, changes, hurts, evidence.landed)
            yield from hurts
            return
        self._hit_time = early_in(frame)
        yield from self._states.postures(frame, pawns)
        hurts = self._wounds.update(self._before, evidence, pawns)
        bleedings = [*self._states.bleedings(frame.time, pawns, self._wounds.bleeding)]
        yield from () if self._between_rounds else (*hurts, *bleedings)

    def _round_end(self, frame: Frame, changes: FrameChanges) -> Iterator[Draft]:
        if winner := self._mod.round_winner(frame, changes.lines):
            self._round, self._between_rounds, scores = self._round or 1, True, self._scores
            side = scores.count_round(winner)
            won = {"winnerSide": side, "winnerName": scores.shown_name(side), **scores.standing(side)} if side else {}
            yield Draft("endround", {}, {"round": self._round, **won})
            yield from scores.lead_change(None)

    def _gather_modes(self, frame: Frame, changes: FrameChanges) -> None:
        self._most_players = max(self._most_players, len(self._roster.current))
        self._weapons.update(changes.fired.values())
        for pawn in changes.spawned:
            self._scores.enter(pawn)
            self._has_teams |= pawn.team is not None
            self._weapons.update(filter(None, [self._mod.weapon_held(frame, pawn.slot)]))

    def _modes(self) -> str:
        mode = "duel" if self._most_players == 2 else "team" if self._has_teams else "ffa"
        only_rails = {weapon.hits for weapon in self._weapons} - {None} == {"rail"}
        return self._mod.mode_words(mode) + (" instagib" if only_rails else "")

    def _describe(self, pawn: Pawn) -> dict[str, Value | None]:
        body = self._bodies.latest(pawn)
        vital = self._bodies.before.get(pawn, body) if pawn.death == self.time else body
        if body and self._terrain and pawn not in self._heights:
            self._heights[pawn] = self._terrain.height(vital or body)
        has_quad = self._power_ups.has(pawn, QUAD)
        fields: dict[str, Value | None] = {
            "Name": pawn.player.shown_name,
            "Pawn": pawn.name,
            "ID": pawn.player.id,
            "TeamColor": pawn.team,
            "TeamSize": (pawn.team and [*self._members.values()].count(pawn.team)) or None,
            "Side": side_of(pawn),
            "Score": self._scores.of(pawn.player),
            "Age": round(self.time - pawn.spawn, 1) if pawn.seen_to_spawn else None,
            "Health": vital.health if vital else None,
            "Armor": vital.armour if vital else None,
            "Speed": round(vital.speed) if vital and vital.speed is not None else None,
            "Height": self._heights.get(pawn),
            "HasFlag": int(self._flags.carries(pawn)),
            "HasQuad": int(has_quad) if body or has_quad else None,
        }
        return fields | self._describe_more(pawn, body) if self._mod.bleeds or self._mod.has_one_life else fields

    def _describe_more(self, pawn: Pawn, body: Body | None) -> dict[str, Value | None]:
        is_counted = self._mod.has_one_life and self.level.viewpoint is None
        friends = sum(side_of(one) == side_of(pawn) for one in self._living)
        shows_health = self._mod.bleeds and body and body.health is not None
        return {
            "TeamName": self._scores.team_name(pawn),
            "Living": friends if is_counted else None,
            "Enemies": len(self._living) - friends if is_counted else None,
            "Bleeding": int(self._states.is_bleeding(pawn)) if shows_health else None,
            "Zoom": self._states.zoom(pawn),
        }

    def _shot(self, killer: Pawn | None, victim: Pawn) -> Shot:
        """The fields of a kill that describe its shot, as they stand now."""
        fallen, shooter = self._bodies.latest(victim), self._bodies.latest(killer)
        shooting, fleeing = self._bodies.past(killer), self._bodies.past(victim)
        (turn, turn_speed), held, terrain = turn_of(shooting), self._gunfire.weapon_of(victim), self._terrain
        return {
            "distance": distance_between(killer, victim, self._bodies),
            "killerTurn": turn,
            "killerTurnSpeed": turn_speed,
            "killerAirTime": terrain.air_time(shooting) if terrain and shooting else None,
            "victimAirTime": terrain.air_time(fleeing[:-1]) if terrain and fleeing[:-1] else None,
            "victimCrossing": crossing_speed(fleeing, shooter.eye) if shooter else None,
            "victimWeapon": held.name if held else None,
            "victimLastShot": self._gunfire.since_shot(victim, self.time),
            "victimFacing": round(degrees_off(fallen, shooter.eye)) if fallen and shooter else None,
        }

    def _hit(self, killer: Pawn | None, victim: Pawn) -> Shot:
        """The same, with how the two stood, for a kill that may come later."""
        roles = {"killer": self._describe(killer) if killer else {}, "victim": self._describe(victim)}
        stances = {role + suffix: fields.get(suffix) for role, fields in roles.items() for suffix in _STANCE}
        return {**self._shot(killer, victim), **stances}

    def _death(self, death: Death) -> Iterator[Draft]:
        victim, killer, means, team_kill, *_ = death
        hit = self._wounds.fatal_hit(death, self.time)
        self._scores.count_death(death)
        self._living = [pawn for pawn in self._living if pawn is not victim]
        weapon = means.weapon.name if means.weapon else None
        fields: dict[str, Value | None] = {"damagetype": means.name, "weapon": weapon, "location": means.location}
        fields |= {"hitTime": hit.time} if hit else {}
        if killer is None or death.is_suicide:
            standing = self._scores.standing(side_of(victim))
            yield Draft("suicide", {"player": victim, "instigator": killer}, fields | standing)
        else:
            fields |= {"teamkill": int(team_kill), **((hit and hit.shot) or self._shot(killer, victim))}
            burst = (one for one in self._roster.in_flight.landed if (one.owner, one.weapon) == (killer, means.weapon))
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
