"""The events that Fragreel derives from Quake II: the thesis's Table 3.1 (Dominguez 2010), and what stories add."""

from collections.abc import Iterable
from typing import get_args

from fragreel.core.schema import EventType, Fact, Field, Schema, Update
from fragreel.logger.item_names import ITEMS, NICKNAMES
from fragreel.quake2.mods.registry import MODS
from fragreel.quake2.mods.rows import LOCATIONS, Ending, flag_name

_MODS = [mod() for mod in reversed(MODS)]
_NICKNAMES = tuple((word, name) for name, words in NICKNAMES.items() for word in words)
_TEAMS = [team for mod in _MODS for team in mod.teams]
_DEATHS = [(means.name, after is not None) for mod in _MODS for (_, after), means in mod.deaths.items()]


def _one_of(doc: str, choices: Iterable[str]) -> Field:
    return Field(str, doc, tuple(dict.fromkeys(choices)), nicknames=_NICKNAMES)


ROLE_FIELDS = {
    "Name": Field(str, "The player's name at that moment. Names change and need not be unique."),
    "Pawn": Field(str, "This life of the player."),
    "ID": Field(int, "The player, through renames and respawns."),
    "TeamColor": _one_of("Their team, in a team game.", (team.name for team in _TEAMS)),
    "TeamName": Field(str, "What the server calls that team, in Action Quake."),
    "TeamSize": Field(int, "How many play in that team, alive or dead; in rounds, in this one. Not in a `.dm2`."),
    "Side": Field(str, "Whom they score for: their team's colour, or else `P` and their ID."),
    "Score": Field(int, "Their kills and streak points, less suicides and team kills, with this event counted."),
    "Age": Field(float, "Seconds since this pawn spawned."),
    "Health": Field(int, "Their health; for one who dies at this instant, just before."),
    "Armor": Field(int, "Their armour, likewise."),
    "Speed": Field(int, "Units a second along the ground. Running is 300."),
    "Height": Field(int, "Units from their feet down to the ground; 0 in water. A jump is 45. Needs the map."),
    "HasFlag": Field(int, "1 while they carry a flag."),
    "HasQuad": Field(int, "1 while they have Quad Damage."),
    "Living": Field(int, "How many of their side are alive after this event, in a round with one life each."),
    "Enemies": Field(int, "How many of the other sides are, likewise."),
    "Bleeding": Field(int, "1 while a wound takes their health, in a mod where wounds bleed."),
    "Zoom": Field(int, "The power of the scope that they look through, or 1, in a mod that has one."),
}
"""What an event says of each player in it, after the role: `killerName`, `victimHealth`."""

COMMON_FIELDS = {
    "timeLeft": Field(float, "Seconds on the match's clock, or until the time limit where the mod shows no clock."),
}

_WEAPON = _one_of("The weapon.", (weapon.name for mod in _MODS for weapon in mod.weapons))
_DISTANCE = Field(int, "Units between the two players. A player is 56 tall.")
_FLAG = _one_of("The flag.", (flag_name(team.name) for team in _TEAMS if team.flag))
_HIT_TIME = Field(float, "When the aim met the victim, or the missile burst. `timestamp` is the frame that reports it.")
_LOCATION = _one_of("Where it hit, if the mod tells.", LOCATIONS)
_LEAD = Field(int, "The scorer's side minus the best other side, afterwards, in frags, captures or rounds.")
_SIDE_SCORE = Field(int, "That side's score afterwards.")
_DECISIVE = Field(
    int,
    "1 if it wins the match: it reaches the score limit, or else is the first capture that the losers never "
    "match, or the frag that breaks the last tie of a game won by one. Not live.",
)
_VOLUME = Field(str, "`RedFlagVolume`, `BlueFlagVolume`, or a name from the map's volume file.")
_MODES = Field(str, "The game's modes, separated by spaces.")
_POWER_UP = _one_of("The power-up.", (one.name for mod in _MODS for one in mod.power_ups))
_ROUND = Field(int, "Its number in the recording of this match, from 1.")
_SIGHT = {"distance": _DISTANCE, "enemy": Field(int, "1 unless they are team-mates.")}


def _event(doc: str, roles: str, **fields: Field) -> EventType:
    """The first role is the default focus."""
    of_players = {role + suffix: field for role in roles.split() for suffix, field in ROLE_FIELDS.items()}
    return EventType(doc, of_players | fields | COMMON_FIELDS, f"{roles.split()[0]}Name" if roles else None)


_EVENTS = {
    "startgame": _event(
        "A match starts: after its countdown or, with none, at the level's first frame.",
        "",
        map=Field(str, "The map's file name, such as q2dm1."),
        mod=Field(str, "The mod's folder."),
        modes=_MODES,
    ),
    "endgame": _event(
        "The match is over, or its recording is.",
        "",
        reason=Field(
            str,
            "`cut` means that the recording stops first, and `warmup` (live only) that it was no match after all.",
            get_args(Ending),
        ),
        finished=Field(int, "1 if it was played to its end, or forfeited."),
        winnerSide=Field(str, "The side that wins or is ahead; absent on a tie, or when not known."),
        winnerName=Field(str, "That team's or player's name."),
        winnerScore=Field(int, "Their score; on a tie, the best."),
        runnerUpScore=Field(int, "The best of the rest."),
        margin=Field(int, "The difference."),
        scoreKnown=Field(
            int, "0 if the score could not be counted. Then only a result that the server states is given."
        ),
        unknownDeaths=Field(int, "Deaths with no obituary that Fragreel knows. They have no `kill` or `suicide`."),
        modes=_MODES,
    ),
    "startround": _event("A round starts, in a mod that has them. Everyone has just spawned anew.", "", round=_ROUND),
    "endround": _event(
        "A round is over. Until the next, deaths have no events and do not score.",
        "",
        round=_ROUND,
        winnerSide=Field(str, "The side that won it; absent on a tie."),
        winnerName=Field(str, "That team's or player's name."),
        lead=_LEAD,
        sideScore=_SIDE_SCORE,
    ),
    "switchsides": _event(
        "At half-time two teams swap colours, and their scores go with them. There is one event for each colour.",
        "",
        side=Field(str, "The colour."),
        leader=Field(str, "The new colour of the team that led last."),
        lead=_LEAD,
        sideScore=_SIDE_SCORE,
    ),
    "overtime": _event(
        "The scores are level and play goes on.", "", suddenDeath=Field(int, "1 if the next frag wins.")
    ),
    "spawn": _event("A life begins. For a player whom the recorder cannot see, when we first hear of it.", "player"),
    "beginfire": _event("A shot, or the first of a burst from an automatic weapon.", "player", weapon=_WEAPON),
    "endfire": _event(
        "The shot or burst is over.", "player", weapon=_WEAPON, duration=Field(float, "Seconds that it lasted.")
    ),
    "damage": _event(
        "A player is hurt. The instigator is inferred, and left out when unsure; the victim's state is after the hit.",
        "victim instigator",
        amount=Field(int, "Health and armour lost. Left out for a wound that bleeds."),
        damagetype=_one_of("What hurt, where known.", (name for name, _ in _DEATHS)),
        weapon=_WEAPON,
        location=_LOCATION,
        stopped=Field(int, "1 if a vest or helmet took it, where the mod tells."),
        distance=_DISTANCE,
        victimSurvives=Field(float, "Seconds until the victim dies, if that is within five. Not live."),
        fatal=Field(int, "1 if they die with it, and not of bleeding later."),
        hitTime=_HIT_TIME,
    ),
    "disarm": _event(
        "A blow knocks a weapon from a player's hands.",
        "instigator victim",
        damagetype=_one_of("The blow.", ("kick", "punch")),
        weapon=_WEAPON,
    ),
    "startbleeding": _event("A wound starts to take a player's health.", "player"),
    "stopbleeding": _event("They have lost none for a second and a half.", "player"),
    "bandage": _event("A player starts to bandage, and cannot fire until they are done.", "player"),
    "zoom": _event("A player raises, changes or lowers a scope; see `playerZoom`.", "player"),
    "throw": _event("A player throws a weapon that can also be used in the hand.", "player", weapon=_WEAPON),
    "award": _event(
        "The game praises a player.",
        "player",
        award=_one_of("Which award.", (name for mod in _MODS for name in mod.award_names)),
        times=Field(int, "How many times over."),
    ),
    "leave": _event("A living player quits a round in which each has one life.", "player"),
    "kill": _event(
        "A player kills another, team-mates included.",
        "killer victim",
        damagetype=_one_of(
            "How. `rocket`, `grenade` and `handgrenade` are direct hits.", (name for name, kills in _DEATHS if kills)
        ),
        weapon=_WEAPON,
        location=_LOCATION,
        shove=Field(str, "For a fall or the like that is another's kill, the `damagetype` of their hit."),
        teamkill=Field(int, "1 if they are team-mates."),
        distance=_DISTANCE,
        killerTurn=Field(int, "Degrees that the killer's aim turned in the last 0.3 s."),
        killerTurnSpeed=Field(int, "The most degrees a second in that time."),
        killerAirTime=Field(float, "Seconds, up to 2, since the killer left the ground. Needs the map."),
        victimAirTime=Field(float, "The same for the victim."),
        victimCrossing=Field(int, "The victim's units a second across the killer's line of sight."),
        victimWeapon=_one_of("What the victim held.", _WEAPON.choices),
        victimLastShot=Field(float, "Seconds since the victim last fired, if they have in this life."),
        flightTime=Field(float, "Seconds since the missile was fired or thrown."),
        killerStreak=Field(int, "The killer's kills of opponents in this life, with this one. Not live."),
        runIndex=Field(int, "Only in a story that shows the best kills of a run: its number in that run."),
        killerSurvives=Field(float, "Seconds until the killer dies, if they do; negative if they are dead. Not live."),
        difficulty=Field(float, "[How hard it was](patterns.md#difficulty), from 0 to 10. Not live."),
        difficultyReasons=Field(str, "What made it so, in words. Not live."),
        decisive=_DECISIVE,
        victimFacing=Field(int, "Degrees between the victim's aim and the killer: 180 is from behind."),
        victimBaseDistance=Field(int, "Units from the victim to their own flag's stand."),
        hitTime=_HIT_TIME,
        lead=_LEAD,
        sideScore=_SIDE_SCORE,
    ),
    "suicide": _event(
        "A player dies with no other player as killer. One who gives up when wounded has an instigator, who scores.",
        "player instigator",
        damagetype=_one_of("How.", (name for name, kills in _DEATHS if not kills)),
        weapon=_WEAPON,
        hitTime=_HIT_TIME,
        lead=_LEAD,
        sideScore=_SIDE_SCORE,
    ),
    "switchweapon": _event("A player raises another weapon.", "player", weapon=_WEAPON),
    "pickupitem": _event(
        "A player takes an item.",
        "player",
        item=Field(
            str,
            "Its name, where known: `Quad Damage`, `Mega Health`, `Body Armor`, `Railgun` and so on.",
            usual=(*ITEMS, *_WEAPON.choices),
            nicknames=_NICKNAMES,
        ),
        kind=_one_of("Its kind.", (kind for mod in _MODS for kind, _ in mod.pickup_sounds.values())),
    ),
    "powerupend": _event(
        "A power-up runs out, or its holder dies.", "player", item=_POWER_UP, died=Field(int, "1 if the holder died.")
    ),
    "flagpickup": _event(
        "A player takes the enemy's flag.", "player", flagName=_FLAG, fromBase=Field(int, "1 if it was on its stand.")
    ),
    "flagdrop": _event(
        "A carrier loses the flag.",
        "player",
        flagName=_FLAG,
        baseDistance=Field(int, "Units that they had left to go to their own stand."),
    ),
    "flagreturning": _event("A player returns their own flag.", "player", flagName=_FLAG),
    "flagautoreturning": EventType(
        "A dropped flag goes home by itself.", {"flagName": _FLAG} | COMMON_FIELDS, "flagName"
    ),
    "flagscore": _event(
        "A capture. As in the thesis, `flagName` is the scorer's own flag, which they touch.",
        "player",
        flagName=_FLAG,
        capturedFlagName=Field(str, "The flag that they brought.", _FLAG.choices),
        decisive=_DECISIVE,
        lead=_LEAD,
        sideScore=_SIDE_SCORE,
    ),
    "leadchange": _event(
        "Another side is now alone in front. The player is the one whose frag, capture or death did it, if any.",
        "player",
        side=Field(str, "The new leader."),
        previousSide=Field(str, "The side that led last; absent for a match's first lead."),
        lead=Field(int, "By how much."),
        sideScore=_SIDE_SCORE,
    ),
    "seesplayer": _event("Another player comes into a player's view. Needs the map.", "player target", **_SIGHT),
    "stopsseeingplayer": _event(
        "They have been out of view for 0.3 s, or one of the two is dead. Needs the map.", "player target", **_SIGHT
    ),
    "playerentersvolume": _event(
        "A player enters a volume, or spawns in it. Needs the map.", "player", volumeName=_VOLUME
    ),
    "playerleavesvolume": _event("A living player leaves a volume. Needs the map.", "player", volumeName=_VOLUME),
}


def _from_every_role(suffix: str, key: str = "Pawn") -> tuple[Update, ...]:
    """Updates that keep a fact about a pawn, or its side, from each event that states it."""
    return tuple(
        Update(name, role + key, role + suffix)
        for name, kind in _EVENTS.items()
        for role in (field.removesuffix("Pawn") for field in kind.fields if field.endswith("Pawn"))
    )


def _at_death(value: int) -> tuple[Update, ...]:
    roles = {"kill": "victimPawn", "suicide": "playerPawn", "leave": "playerPawn"}
    return tuple(Update(name, role, value=value) for name, role in roles.items())


_FACTS = {
    "alive": Fact(
        "For a pawn: 1 from its spawn to its death.", (Update("spawn", "playerPawn", value=1), *_at_death(0)), 0
    ),
    "health": Fact("For a pawn: its health when last reported.", _from_every_role("Health")),
    "armor": Fact("For a pawn: its armour when last reported.", _from_every_role("Armor")),
    "quad": Fact("For a pawn: 1 while it has Quad Damage.", _from_every_role("HasQuad"), 0),
    "weapon": Fact(
        "For a pawn: the weapon that it last raised or fired.",
        (Update("switchweapon", "playerPawn", "weapon"), Update("beginfire", "playerPawn", "weapon")),
    ),
    "volume": Fact(
        "For a pawn: the volume that it entered last, or `none` once it has left one.",
        (
            Update("playerentersvolume", "playerPawn", "volumeName"),
            Update("playerleavesvolume", "playerPawn", value="none"),
        ),
        "none",
    ),
    "living": Fact(
        "For a side: how many of its players are alive, in a round with one life each. A `.dm2` does not tell.",
        _from_every_role("Living", "Side"),
    ),
    "teamsize": Fact(
        "For a side: how many play in that team, alive or dead. A `.dm2` does not tell.",
        _from_every_role("TeamSize", "Side"),
    ),
    "score": Fact(
        "For a side: its frags, captures or rounds won.",
        (
            Update("kill", "killerSide", "sideScore"),
            Update("suicide", "playerSide", "sideScore"),
            Update("flagscore", "playerSide", "sideScore"),
            Update("endround", "winnerSide", "sideScore"),
            Update("switchsides", "side", "sideScore"),
        ),
        0,
    ),
    "flag": Fact(
        "For a flag: `home`, `carried` or `dropped`.",
        (
            Update("flagpickup", "flagName", value="carried"),
            Update("flagdrop", "flagName", value="dropped"),
            Update("flagreturning", "flagName", value="home"),
            Update("flagautoreturning", "flagName", value="home"),
            Update("flagscore", "capturedFlagName", value="home"),
        ),
        "home",
    ),
    "carrier": Fact(
        "For a flag: the pawn that carries it, or `none`.",
        (
            Update("flagpickup", "flagName", "playerPawn"),
            Update("flagdrop", "flagName", value="none"),
            Update("flagscore", "capturedFlagName", value="none"),
        ),
        "none",
    ),
    "leader": Fact(
        "The side that was last alone in front, or `none`.",
        (Update("leadchange", None, "side"), Update("switchsides", None, "leader")),
        "none",
    ),
    "overtime": Fact("1 once the match has gone into overtime.", (Update("overtime", None, value=1),), 0),
}

SCHEMA = Schema(
    _EVENTS,
    _FACTS,
    {
        "duel": "Two players.",
        "ffa": "Three or more players, each for themselves.",
        "team": "Team deathmatch.",
        **{mode: meaning for mod in _MODS for mode, meaning in mod.modes.items()},
        "instagib": "Everyone spawns with a railgun and fires nothing else. It comes with one of the others.",
    },
)
