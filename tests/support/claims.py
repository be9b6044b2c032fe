"""What each built-in story claims, checked against the match's events without the matcher.

A check asserts its pattern's description, and returns the numbers that its titles may state.
"""

import re
from collections import defaultdict
from functools import cached_property
from math import floor, inf

WORDS = "no one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SPLASH = ("rocket_splash", "grenade_splash", "handgrenade_splash")
GRENADES = ("Grenades", "Grenade Launcher", "M26 Grenade")

# Wherever a title uses these words, one of the story's kills or deaths must be like this.
WEAPON_WORDS = {
    r"\brail": lambda e: e.get("weapon") == "Railgun",
    r"\bsnipe|no-scope": lambda e: e.get("weapon") in ("Railgun", "Sniper Rifle"),
    r"direct rocket|square with|puts a rocket|rockets .* out|id-air rocket": lambda e: e.get("damagetype") == "rocket",
    r"grenade": lambda e: e.get("weapon") in GRENADES or "grenade" in e.get("damagetype"),
    r"direct grenade|catches .* grenade|grenade right on": lambda e: e.get("damagetype") in ("grenade", "handgrenade"),
    r"hand grenade": lambda e: e.get("damagetype") == "handgrenade",
    r"knife": lambda e: e.get("weapon") == "Combat Knife",
    r"thrown knife|throws a knife|flying knife": lambda e: e.get("damagetype") == "thrown_knife",
    r"head": lambda e: e.get("location") == "head",
    r"blaster": lambda e: e.get("damagetype") == "blaster",
    r"shotguns": lambda e: e.get("weapon") in ("Shotgun", "Super Shotgun", "M3", "Handcannon"),
    r"guns down": lambda e: e.get("weapon") in ("Chaingun", "Machinegun", "MP5", "M4"),
    r"blows up": lambda e: e.get("weapon") in ("Rocket Launcher", "BFG10K", *GRENADES),
    r"melts": lambda e: e.get("weapon") == "HyperBlaster",
    r"kick": lambda e: "kick" in (e.get("damagetype"), e.get("shove")),
    r"punch": lambda e: "punch" in (e.get("damagetype"), e.get("shove")),
    r"telefrag": lambda e: e.get("damagetype") == "telefrag",
    r"spins round": lambda e: e.get("killerTurn") >= 120,
    r"\bQuad\b": lambda e: any(e.get(f"{role}HasQuad") for role in e.roles),
    r"(with|had) the flag": lambda e: any(e.get(f"{role}HasFlag") for role in e.roles),
}


def whole(seconds):
    return max(1, floor(seconds + 0.5))


class Game:
    """One match's events, by type, and a pattern for the names in them."""

    def __init__(self, events):
        self.events, self.by_type = events, defaultdict(list)
        for event in events:
            self.by_type[event.type].append(event)
        named = (e for kind in ("spawn", "kill", "suicide", "flagpickup", "endgame") for e in self.by_type[kind])
        names = {str(value) for e in named for name, value in e.fields.items() if name.endswith(("Name", "Weapon"))}
        self.name = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)")


def games_in(events):
    starts, ends = ([event.id for event in events if event.type == kind] for kind in ("startgame", "endgame"))
    return [Game(events[start : end + 1]) for start, end in zip(starts, ends, strict=True)]


class Story:
    """A narrative, and its game's events."""

    def __init__(self, narrative, game):
        self.told, self.first, self.last = narrative, narrative.events[0], narrative.events[-1]
        self.game, self.by_type = game.events, game.by_type
        self.kills = [e for e in narrative.events if e.type == "kill"]
        self.kill = self.kills[-1] if self.kills else None
        self.seconds = round(narrative.end - narrative.start, 3)

    def all(self, kind, after=-1, upto=inf, **fields):
        found = (e for e in self.by_type[kind] if after < e.id <= upto)
        return [e for e in found if all(e.get(name) == value for name, value in fields.items())]

    def death(self, pawn):
        return min(
            (e.timestamp for e in self.all("kill", victimPawn=pawn) + self.all("suicide", playerPawn=pawn)), default=inf
        )

    @cached_property
    def killer(self):
        return self.kill.get("killerPawn")

    def run(self, pawn):
        """A pawn's kills of opponents while it lived."""
        return [e for e in self.all("kill", killerPawn=pawn, teamkill=0) if e.timestamp < self.death(pawn)]

    def streak(self, holds):
        """The killer's unbroken kills of a kind, up to the story's last."""
        kills, found = self.all("kill", upto=self.kill.id, killerPawn=self.killer), []
        while kills and holds(kills[-1]):
            found.insert(0, kills.pop())
        return found

    def has(self, **fields):
        """The last kill is of an opponent. Each field has this value, one of these, or passes this test."""
        for name, wanted in {"teamkill": 0, **fields}.items():
            value = self.kill.get(name)
            assert (
                wanted(value) if callable(wanted) else value in wanted if isinstance(wanted, tuple) else value == wanted
            ), name
        return {self.kill.get("distance")}

    def survives(self):
        assert self.death(self.killer) - self.kill.timestamp >= 1.99

    def carry(self):
        """The pickup from which the story's scorer held the flag, and their kills with it."""
        assert self.last.type == "flagscore"
        pawn = self.last.get("playerPawn")
        pickup = self.all("flagpickup", upto=self.last.id, playerPawn=pawn)[-1]
        assert not self.all("flagdrop", pickup.id, self.last.id, playerPawn=pawn)
        return pickup, self.all("kill", pickup.id, self.last.id, killerPawn=pawn, teamkill=0)

    def round(self):
        start = max((e.id for e in self.all("endround", upto=self.first.id)), default=-1)
        return start, self.all("endround", self.first.id)[0]


def least(number):
    return lambda value: value >= number


def several(s, seconds, fewest, *, each_once):
    assert s.seconds <= seconds
    assert {(e.get("killerPawn"), e.get("teamkill")) for e in s.kills} == {(s.killer, 0)}
    count = len({e.get("victimID" if each_once else "victimPawn") for e in s.kills})
    assert count >= fewest
    return {count, whole(s.seconds)}


def one_shot(s, key, weapons):
    alike = s.all("kill", killerPawn=s.killer, teamkill=0, upto=s.kill.id)
    assert s.kills == [e for e in alike if e.get(key) == s.kill.get(key) and e.get("weapon") == s.kill.get("weapon")]
    assert len(s.kills) > 1
    return {len(s.kills), 1} | s.has(weapon=weapons)


def ace(s):
    start, end = s.round()
    side = s.kill.get("victimSide")
    assert len(s.kills) == len({e.get("playerID") for e in s.all("spawn", start, end.id, playerSide=side)}) >= 3
    assert {(e.get("killerPawn"), e.get("victimSide")) for e in s.kills} == {(s.killer, side)}
    return {len(s.kills)}


def ambush(s):
    victim = s.kill.get("victimPawn")
    spotted = s.all("seesplayer", upto=s.kill.id, playerPawn=s.killer, targetPawn=victim)
    spotted = [e for e in spotted if s.kill.timestamp - e.timestamp <= 5.01 and e.get("playerSpeed") <= 150]
    assert not s.all("seesplayer", spotted[-1].id, s.kill.id, playerPawn=victim, targetPawn=s.killer)
    return s.has(victimFacing=least(100))


def atthedoor(s):
    own = s.kill.get("victimTeamColor") + "Flag"
    moves = [e for e in s.game if e.id < s.kill.id and own == (e.get("capturedFlagName") or e.get("flagName"))]
    assert not moves or moves[-1].type not in ("flagpickup", "flagdrop")
    return s.has(victimHasFlag=1, victimBaseDistance=lambda units: units <= 400)


def blaster(s):
    s.survives()
    return s.has(damagetype="blaster", victimWeapon=lambda held: held != "Blaster" and held in s.told.title)


def bleedingout(s):
    s.has(killerBleeding=1, killerHealth=lambda health: 0 < health <= 25)
    if "wins the round" in s.told.title:
        assert s.round()[1].get("winnerSide") == s.kill.get("killerSide")
    else:
        assert s.death(s.killer) >= s.all("stopbleeding", s.kill.id, playerPawn=s.killer)[0].timestamp + 1.99
    return {s.kill.get("killerHealth")}


def blooper(s):
    assert (s.last.type, s.last.get("damagetype") in ("killed_self", "other")) == ("suicide", False)
    return set()


def capture(s):
    return {len(s.carry()[1])}


def chase(s):
    assert 3 <= s.seconds <= 10
    assert (s.first.get("instigatorPawn"), s.first.get("victimPawn")) == (s.killer, s.kill.get("victimPawn"))
    return s.has(victimFacing=least(110), victimSpeed=least(250))


def closeattempt(s):
    assert (s.first.get("fromBase"), s.last.type) == (1, "flagreturning")
    volume = s.all("playerentersvolume", upto=s.kill.id, playerPawn=s.first.get("playerPawn"))[-1].get("volumeName")
    assert volume.startswith(s.first.get("playerTeamColor"))
    return s.has(victimPawn=s.first.get("playerPawn"), victimHasFlag=1)


def clutch(s):
    (start, end), side = s.round(), s.kill.get("killerSide")
    assert (end.get("winnerSide"), s.death(s.killer) > end.timestamp) == (side, True)
    seen = [(e, role) for e in s.game if start < e.id < s.first.id for role in e.roles if e.get(f"{role}Side") == side]
    losses = [
        (e, role)
        for e, role in seen
        if (e.type, role) in (("kill", "victim"), ("suicide", "player"), ("leave", "player"))
    ]
    left, role = (losses or seen)[-1]
    assert (left.get(f"{role}Living"), left.get(f"{role}Enemies") >= 2) == (1, True)
    return {1, left.get(f"{role}Enemies"), len(s.all("kill", left.id, end.id, killerPawn=s.killer, teamkill=0))}


def coasttocoast(s):
    pickup, _ = s.carry()
    assert (pickup.get("fromBase"), s.last.timestamp - pickup.timestamp <= 15.01) == (1, True)
    return {whole(s.last.timestamp - pickup.timestamp)}


def combo(s):
    assert (s.seconds <= 3, s.first.get("weapon"), s.first.get("instigatorPawn")) == (True, "Rocket Launcher", s.killer)
    return s.has(damagetype="railgun", victimPawn=s.first.get("victimPawn"))


def comeback(s):
    role = s.last.roles[0]
    own = s.all(s.last.type, upto=s.last.id, **{f"{role}Side": s.last.get(f"{role}Side")})
    behind = 1 - min(e.get("lead") for e in own if not e.get("teamkill"))
    assert (s.last.get("lead"), behind >= (2 if role == "player" else 4)) == (1, True)
    return {behind}


def decider(s):
    end, side = s.game[-1], s.last.get(f"{s.last.roles[0]}Side")
    assert (end.get("finished"), end.get("winnerSide")) == (1, side)
    assert end.timestamp - s.last.timestamp <= 1.5 or s.last.get("sideScore") == end.get("runnerUpScore") + 1
    assert ("overtime" in s.told.title) == bool(s.all("overtime", upto=s.last.id))
    return set()


def escort(s):
    pickup, _ = s.carry()
    assert all(e.id > pickup.id and e.get("killerSide") == s.last.get("playerSide") for e in s.kills)
    return s.has(killerPawn=lambda pawn: pawn != s.last.get("playerPawn"))


def flick(s):
    s.has(killerTurn=least(60 if s.kill.get("distance") >= 200 else 100))
    return {s.kill.get("killerTurn")}


def from_the_grave(s):
    assert s.death(s.killer) <= s.kill.timestamp - 0.59
    return s.has()


def hattrick(s):
    kills = s.streak(lambda e: e.get("damagetype") == s.kill.get("damagetype") and not e.get("teamkill"))
    assert len(kills) >= 3
    return {len(kills)} | s.has(damagetype=("rocket", "grenade", "handgrenade"))


def headshots(s):
    kills = s.streak(lambda e: e.get("location") == "head" and not e.get("teamkill"))
    assert len(kills) >= 2
    return {len(kills)}


def helpgettingflag(s):
    pickup, _ = s.carry()
    assert (s.first.type, pickup.get("fromBase"), pickup.timestamp - s.first.timestamp <= 5.01) == (
        "flagreturning",
        1,
        True,
    )
    return set()


def kamikaze(s):
    (own,) = (e for e in s.told.events if e.type == "suicide")
    assert (own.get("playerPawn"), s.seconds <= 0.1) == (s.killer, True)
    return s.has(weapon=("Rocket Launcher", "BFG10K", *GRENADES))


def kungfu(s):
    disarmed = s.all("disarm", upto=s.kill.id, instigatorPawn=s.killer, victimPawn=s.kill.get("victimPawn"))
    assert disarmed or "disarms" not in s.told.title
    return s.has(damagetype=("kick", "punch"))


def lastsecond(s):
    end = s.game[-1]
    assert (s.last.get("lead"), end.get("winnerSide")) == (1, s.last.get(f"{s.last.roles[0]}Side"))
    assert abs(end.timestamp - s.last.timestamp - s.last.get("timeLeft")) <= 1.5
    assert s.last.get("timeLeft") <= 20
    return {whole(s.last.get("timeLeft"))}


def limphome(s):
    s.carry()
    assert s.last.get("playerHealth") <= 20
    return {s.last.get("playerHealth")}


def lowhealth(s):
    s.survives()
    s.has(killerHealth=lambda health: 0 < health <= 20)
    return {s.kill.get("killerHealth")}


def matchround(s):
    end = s.game[-1]
    assert not s.all("startround", s.first.id)
    s.has(killerSide=end.get("winnerSide"))
    return {end.get("winnerScore"), end.get("runnerUpScore")}


def quaddenied(s):
    victim = s.kill.get("victimPawn")
    assert (s.first.get("item"), s.first.get("playerPawn"), s.seconds <= 12) == ("Quad Damage", victim, True)
    assert not s.all("kill", s.first.id, s.kill.id, killerPawn=victim, teamkill=0)
    return {whole(s.seconds)}


def quadrun(s):
    kills = s.all("kill", s.first.id, s.kill.id, killerPawn=s.killer, teamkill=0, killerHasQuad=1)
    assert (s.first.get("item"), len(kills) >= 3) == ("Quad Damage", True)
    return {len(kills)}


def railstreak(s):
    def times(kind, **fields):
        return {e.timestamp for e in s.all(kind, **fields) if s.told.start <= e.timestamp <= s.told.end}

    hits = times("damage", instigatorPawn=s.killer, damagetype="railgun")
    assert (len(hits) >= 3, s.seconds <= 15) == (True, True)
    assert len(times("beginfire", playerPawn=s.killer, weapon="Railgun")) <= len(hits)
    return {len(hits)} | s.has(damagetype="railgun")


def relay(s):
    pickup, _ = s.carry()
    assert (s.first.type, s.first.get("playerSide"), pickup.get("fromBase")) == (
        "flagdrop",
        s.last.get("playerSide"),
        0,
    )
    assert s.first.get("playerID") != s.last.get("playerID")
    return set()


def rescue(s):
    assert (s.first.get("victimHealth") <= 40, s.seconds <= 2) == (True, True)
    assert s.death(s.first.get("victimPawn")) >= s.kill.timestamp + 1.99
    return s.has(victimPawn=s.first.get("instigatorPawn"), killerSide=s.first.get("victimSide"))


def revenge(s):
    assert (1 <= s.seconds <= 15, s.killer != s.first.get("victimPawn")) == (True, True)
    s.has(killerID=s.first.get("victimID"), victimPawn=s.first.get("killerPawn"))
    return {whole(s.seconds)}


def rocketjump(s):
    assert (s.first.get("instigatorPawn"), s.first.get("victimPawn")) == (s.killer, s.killer)
    return s.has(killerHeight=least(60), killerAirTime=least(s.seconds - 0.25))


def shutdown(s):
    run = s.run(s.kill.get("victimPawn"))
    assert len(run) >= 5
    return {len(run)}


def slugfest(s):
    s.survives()
    hits = s.all("damage", s.first.id - 1, s.kill.id, victimPawn=s.killer, instigatorPawn=s.kill.get("victimPawn"))
    total = sum(e.get("amount") for e in hits)
    assert (total >= 100, s.seconds <= 8) == (True, True)
    return {total}


def spree(s):
    run = s.run(s.killer)
    assert 5 == len(s.kills) <= len(run)
    assert {e.id for e in s.kills} <= {e.id for e in run}
    return set(range(5, len(run) + 1))  # each as it stood then; the one that is filmed is tested for the whole


def standoff(s):
    pickup, _ = s.carry()
    other = s.all("flagpickup", upto=s.kill.id, playerPawn=s.kill.get("victimPawn"))[-1]
    both_out = s.kill.timestamp - max(pickup.timestamp, other.timestamp)
    assert both_out >= 7.99
    s.has(victimHasFlag=1)
    return {whole(both_out)}


def trade(s):
    assert s.seconds <= 0.5
    return s.has(killerPawn=s.first.get("victimPawn"), victimPawn=s.first.get("killerPawn"))


CHECKS = {
    "airrail": lambda s: s.has(damagetype="railgun", victimHeight=least(90)),
    "airsnipe": lambda s: s.has(
        damagetype="sniper", **{"killerHeight": least(30)} if "leap" in s.told.title else {"victimHeight": least(60)}
    ),
    "capturetheflag": capture,
    "directgrenade": lambda s: s.has(damagetype=("grenade", "handgrenade"), flightTime=lambda time: (time or 0) <= 2),
    "doublekill": lambda s: several(s, 4, 2, each_once=True),
    "frag": lambda s: s.has() - ({s.kill.get("distance")} if s.kill.get("damagetype") in SPLASH else set()),
    "friendlyfire": lambda s: s.has(teamkill=1, killerSide=s.kill.get("victimSide")),
    "fromabove": lambda s: s.has(killerHeight=least(91)),
    "fromthegrave": from_the_grave,
    "lastlaugh": from_the_grave,
    "ledgekick": lambda s: s.has(shove=("kick", "punch"), weapon=None),
    "longrail": lambda s: s.has(damagetype="railgun", distance=least(1000)),
    "longrocket": lambda s: s.has(damagetype="rocket", distance=least(440)),
    "longsnipe": lambda s: s.has(damagetype="sniper", distance=least(1200)),
    "midair": lambda s: s.has(damagetype="rocket", victimHeight=least(46)),
    "multikill": lambda s: several(s, 20, 3, each_once=True),
    "noscope": lambda s: s.has(damagetype="sniper", killerZoom=1, distance=least(150)),
    "onaroll": lambda s: several(s, 20, 3, each_once=False),
    "onebullet": lambda s: one_shot(s, "hitTime", ("M4", "Sniper Rifle", "M3", "Handcannon")),
    "onegrenade": lambda s: one_shot(s, "hitTime", "M26 Grenade"),
    "telefrag": lambda s: s.has(damagetype="telefrag"),
    "thrownknife": lambda s: s.has(damagetype="thrown_knife"),
    "twoforone": lambda s: one_shot(s, "timestamp", ("Railgun", "Rocket Launcher", "BFG10K", *GRENADES)),
}
CHECKS |= {
    check.__name__: check
    for check in (
        *(ace, ambush, atthedoor, blaster, bleedingout, blooper, chase, closeattempt, clutch, coasttocoast, combo),
        *(comeback, decider, escort, flick, hattrick, headshots, helpgettingflag, kamikaze, kungfu, lastsecond),
        *(limphome, lowhealth, matchround, quaddenied, quadrun, railstreak, relay, rescue, revenge, rocketjump),
        *(shutdown, slugfest, spree, standoff, trade),
    )
}


def check_claims(narrative, games):
    game = next(game for game in games if game.events[-1].id >= narrative.events[-1].id)
    story = Story(narrative, game)
    allowed = CHECKS[narrative.pattern](story)
    for text in (narrative.title, *narrative.other_titles, narrative.mention or ""):
        words = game.name.sub("X", text)
        assert not re.search(r"\bP\d|Pawn|None", words), text
        stated = {int(digits.replace(",", "")) for digits in re.findall(r"\d+(?:,\d{3})*", words)}
        stated |= {WORDS.index(word) for word in re.findall(r"[\w-]+", words.lower()) if word in WORDS}
        assert stated <= allowed, text
        deaths = [e for e in narrative.events if e.type in ("kill", "suicide")]
        for phrase, holds in WEAPON_WORDS.items():
            assert not re.search(phrase, words) or any(map(holds, deaths)), text
        is_long_shot = narrative.pattern.startswith("long")
        assert not is_long_shot or f"{story.kill.get('distance'):,} units" in text
