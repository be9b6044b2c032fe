"""How hard each kill was: points for its aim and its danger, weighed against the match's other kills.

The thresholds are those of matches between people: half of their kills are from under 300 units, on a victim who runs.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from fragreel.core.difficulty import Difficulty
from fragreel.core.events import Event, Value, number_in
from fragreel.quake2.mods.registry import MODS

_WEAPONS = {weapon.name: weapon for mod in MODS for weapon in mod.weapons}
_BLOW, _SPLASH = 0.9, 0.35  # as `Weapon.precision`
_LONGEST_THROW = 2.0  # seconds; an older grenade has been stepped on
_NEAR, _RUNNING, _JUMP = 200, 300, 45  # units; units a second; units
_JUST_SPAWNED, _STILL, _IN_A_FIGHT = 2.5, 40, 1.5  # seconds; units a second; seconds since the victim fired
_SURVIVAL = 1.0  # seconds
_WORTH_SAYING = 0.55  # points
_BY_WEAPON, _BY_MATCH = 0.2, 0.25  # of its lead over the median of each, once there are many to compare with
_MANY = 4

Factor = tuple[float, str]


def _number(kill: Event, name: str, default: float = 0.0) -> float:
    return default if (value := number_in(kill, name)) is None else value


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def _precision(kill: Event) -> float:
    means, weapon = str(kill.get("damagetype")), _WEAPONS.get(str(kill.get("weapon")))
    if means in ("kick", "punch") or kill.get("shove") in ("kick", "punch"):
        return _BLOW
    if weapon is None or kill.get("shove") or means == "held_grenade":
        return 0.0
    is_indirect = means.endswith("_splash") or _number(kill, "flightTime") > _LONGEST_THROW
    return min(weapon.precision, _SPLASH) if is_indirect else weapon.precision


def _aim(kill: Event, precision: float) -> Iterator[Factor]:
    weapon = _WEAPONS.get(str(kill.get("weapon")))
    is_instant, distance = bool(weapon and weapon.hits_instantly), _number(kill, "distance")
    yield 2.0 * precision, "a direct hit" if weapon and weapon.hits == "blast" and precision > _SPLASH else ""
    # Each halving of the victim's size on the screen. A scope enlarges the shake of the hand too.
    small = min(math.log2(max(distance / math.sqrt(_number(kill, "killerZoom", 1)), _NEAR) / _NEAR), 3.0)
    yield 1.1 * precision * small, f"from {distance:,.0f} units"
    crossing = _number(kill, "victimCrossing")
    points = precision * (0.9 + 0.3 * small) * min(crossing / _RUNNING, 1.6)
    yield points, f"a target crossing at {crossing:,.0f} units a second"
    if is_instant or _number(kill, "flightTime", math.inf) <= 0.2:  # otherwise the turn came after the shot
        turn, speed = _number(kill, "killerTurn"), _number(kill, "killerTurnSpeed")
        points = 4.5 * math.sqrt(precision) * _ramp(turn, 30, 160) * (0.7 + 0.3 * _ramp(speed, 200, 800))
        yield points, f"a turn of {turn:.0f} degrees, at up to {speed:,.0f} a second"
    for role, weight, words in (("victim", 2.5, "a target"), ("killer", 2.0 * is_instant, "the shooter")):
        seconds, height = _number(kill, f"{role}AirTime"), _number(kill, f"{role}Height")
        aloft = 0.3 * _ramp(seconds, 0.1, 0.8) + 0.7 * _ramp(height, _JUMP / 2, 4 * _JUMP)
        yield weight * precision * aloft, f"{words} in the air for {seconds:.1f} s"
    if kill.get("location") == "head":
        yield 1.0, "a hit to the head"


def _danger(kill: Event) -> Iterator[Factor]:
    health = _number(kill, "killerHealth")
    if health > 0 and _number(kill, "killerSurvives", math.inf) >= _SURVIVAL:
        yield 2.0 * _ramp(health, 45, 5), f"on {health:.0f} health"
    if _is_fighting(kill):
        yield 0.7, "the victim was firing back"


def _is_fighting(kill: Event) -> bool:
    return _number(kill, "victimLastShot", math.inf) <= _IN_A_FIGHT and _number(kill, "victimFacing") <= 60


def _ease(kill: Event) -> Iterator[Factor]:
    """Shares of the points that are left."""
    if _number(kill, "victimAge", math.inf) < _JUST_SPAWNED:
        yield 0.45, "the victim had just spawned"
    elif (held := _WEAPONS.get(str(kill.get("victimWeapon")))) and held.is_feeble:
        yield 0.85, f"the victim had only a {held.name.lower()}"
    if _number(kill, "victimSpeed", math.inf) < _STILL and not _number(kill, "victimAirTime"):
        yield 0.85 if _is_fighting(kill) else 0.6, "the victim stood still"


def estimate(kill: Event) -> Difficulty:
    """From the kill alone."""
    if kill.get("teamkill"):
        return Difficulty(0.0, ("a team-mate",))
    hard = sorted([*_aim(kill, _precision(kill)), *_danger(kill)], reverse=True)
    easy = list(_ease(kill))
    value = sum(points for points, _ in hard) * math.prod(share for share, _ in easy)
    reasons = [words for points, words in hard if words and points >= _WORTH_SAYING]
    return Difficulty(value, (*reasons, *(words for _, words in easy)))


def weighed(kills: Sequence[Event]) -> dict[int, Difficulty]:
    """One match's kills, by ID. Each gains or loses by how it stands among them all, and among those of its weapon."""
    own = {kill.id: estimate(kill) for kill in kills}
    groups: dict[Value | None, list[float]] = defaultdict(list)
    for kill in (kill for kill in kills if not kill.get("teamkill")):
        for group in (None, kill.get("weapon") or "other"):
            groups[group].append(own[kill.id].value)
    middles, tops = ({group: of(values) for group, values in groups.items()} for of in (median, max))
    for kill in (kill for kill in kills if not kill.get("teamkill")):
        (value, reasons), weapon = own[kill.id], kill.get("weapon") or "other"
        shares = ((None, _BY_MATCH), (weapon, _BY_WEAPON))
        lead = sum(share * (value - middles[key]) * (1 - _MANY / (len(groups[key]) + _MANY)) for key, share in shares)
        for group, kind in ((None, ""), (kill.get("weapon"), f"{weapon} ")):
            if len(groups.get(group, ())) >= _MANY and value == tops[group] > middles[group]:
                reasons = (*reasons, f"the hardest of the match's {len(groups[group])} {kind}kills")
                break
        own[kill.id] = Difficulty(round(_within_ten(value + lead), 1), reasons)
    return own


def _within_ten(points: float) -> float:
    """As it is up to 7, and then ever nearer to 10, so that the best kills keep their order."""
    return max(points, 0.0) if points <= 7 else 10 - 3 * math.exp((7 - points) / 3)
