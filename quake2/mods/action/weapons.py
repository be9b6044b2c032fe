"""Action Quake's weapons, every line that tells of a death, and how a frame shows who fired what."""

from collections.abc import Iterator

from fragreel.quake2.mods.action import looks
from fragreel.quake2.mods.rows import LOCATIONS, Means, Weapon
from fragreel.quake2.state.constants import Flash
from fragreel.quake2.state.frames import Frame


def _by_location(name: str, *texts: str) -> dict[str, Means]:
    """The lines for the head, chest, stomach and legs, and the one for anywhere."""
    return {text: Means(name, location=where) for text, where in zip(texts, (*LOCATIONS, None), strict=True)}


def _any_of(name: str, *texts: str) -> dict[str, str]:
    return dict.fromkeys(texts, name)


# fmt: off
MK23 = Weapon("MK23 Pistol", "w_mk23.md2", "blast", _by_location(
    "mk23",
    " has a hole in {his} head from {killer}'s Mark 23 pistol",
    " loses a vital chest organ thanks to {killer}'s Mark 23 pistol",
    " loses {his} lunch to {killer}'s .45 caliber pistol round",
    " is legless because of {killer}'s .45 caliber pistol round",
    " was shot by {killer}'s Mark 23 Pistol",
), {Flash.BLASTER: looks.MK23}, "bullet", spread=3, precision=0.75)

MP5 = Weapon("MP5", "w_mp5.md2", "machn", _by_location(
    "mp5",
    "'s brains are on the wall thanks to {killer}'s 10mm MP5/10 round",
    " feels some chest pain via {killer}'s MP5/10 Submachinegun",
    " needs some Pepto Bismol after {killer}'s 10mm MP5 round",
    " had {his} legs blown off thanks to {killer}'s MP5/10 Submachinegun",
    " was shot by {killer}'s MP5/10 Submachinegun",
), {Flash.MACHINEGUN: looks.MP5}, "bullet", spread=4)

M4 = Weapon("M4", "w_m4.md2", "m4", _by_location(
    "m4",
    " had a makeover by {killer}'s M4 Assault Rifle",
    " feels some heart burn thanks to {killer}'s M4 Assault Rifle",
    " has an upset stomach thanks to {killer}'s M4 Assault Rifle",
    " is now shorter thanks to {killer}'s M4 Assault Rifle",
    " was shot by {killer}'s M4 Assault Rifle",
), {Flash.ROCKET: looks.M4}, "bullet", climbs=True, spread=5)

M3 = Weapon("M3", "w_super90.md2", "shotg", _any_of(
    "m3",
    " accepts {killer}'s M3 Super 90 Assault Shotgun in hole-y matrimony",
    " is full of buckshot from {killer}'s M3 Super 90 Assault Shotgun",
), {Flash.SHOTGUN: looks.M3}, "bullet", spread=8, tracers=4)

HANDCANNON = Weapon("Handcannon", "w_cannon.md2", "cannon", _any_of(
    "handcannon",
    " ate {killer}'s sawed-off 12 gauge",
    " is full of buckshot from {killer}'s sawed off shotgun",
    " underestimated {killer}'s single barreled handcannon shot",
    " won't be able to pass a metal detector anymore thanks to {killer}'s single barreled handcannon shot",
    " was minched by {killer}",
), {Flash.SUPER_SHOTGUN: looks.HANDCANNON}, "bullet", spread=25, tracers=8, precision=0.3)

SNIPER = Weapon("Sniper Rifle", "w_sniper.md2", "sniper", _by_location(
    "sniper",
    " caught a sniper bullet between the eyes from {killer}",
    " was picked off by {killer}",
    " was sniped in the stomach by {killer}",
    " was shot in the legs by {killer}",
    " was sniped by {killer}",
) | {
    " saw the sniper bullet go through {his} scope thanks to {killer}": Means("sniper", location="head"),
}, {Flash.HYPERBLASTER: looks.SNIPER}, "bullet", spread=4, precision=1)

AKIMBO = Weapon("Akimbo Pistols", "w_akimbo.md2", "dual", _by_location(
    "akimbo",
    " was trepanned by {killer}'s akimbo Mark 23 pistols",
    " was John Woo'd by {killer}",
    " needs some new kidneys thanks to {killer}'s akimbo Mark 23 pistols",
    " was shot in the legs by {killer}'s akimbo Mark 23 pistols",
    " was shot by {killer}'s pair of Mark 23 Pistols",
), {Flash.BLASTER: looks.MK23}, "bullet", spread=5, precision=0.6)

KNIFE = Weapon("Combat Knife", "w_knife.md2", "knife", _by_location(
    "knife",
    " had {his} throat slit by {killer}",
    " had open heart surgery, compliments of {killer}",
    " was gutted by {killer}",
    " was stabbed repeatedly in the legs by {killer}",
    " was slashed apart by {killer}'s Combat Knife",
) | _by_location(
    "thrown_knife",
    " caught {killer}'s flying knife with {his} forehead",
    "'s ribs don't help against {killer}'s flying knife",
    " sees the contents of {his} own stomach thanks to {killer}'s flying knife",
    " had {his} legs cut off thanks to {killer}'s flying knife",
    " was hit by {killer}'s flying Combat Knife",
), {}, "bolt", spread=30, missile="models/objects/knife/tris.md2", missile_name="Knife",
    throw_sound="weapons/throw.wav", thrown_as="thrown_knife", precision=1.35)

GRENADE = Weapon("M26 Grenade", "a_m61frag.md2", "handgr", {
    " didn't see {killer}'s handgrenade": "handgrenade_splash",
    " caught {killer}'s handgrenade": "handgrenade",
    " feels {killer}'s pain": "held_grenade",
    " was deeply impacted by {killer}'s grenade": "grenade_impact",
    " didn't throw {his} grenade far enough": "handgrenade_splash",
    " tripped on {his} own grenade": "handgrenade_splash",
    " tried to put the pin back in": "held_grenade",
}, {}, "blast", missile="models/objects/grenade2/tris.md2", missile_name="Grenade", throw_sound="weapons/hgrent1a.wav")

THROWN_KNIFE = KNIFE.thrown
WEAPONS = (MK23, MP5, M4, M3, HANDCANNON, SNIPER, AKIMBO, KNIFE, GRENADE)

UNARMED = {
    **_any_of("kick", " got {his} ass kicked by {killer}", " couldn't remove {killer}'s boot from {his} ass",
              " had a Bruce Lee put on {him} by {killer}, with a quickness"),
    **_any_of("punch", " got a free facelift by {killer}", " was knocked out by {killer}",
              " caught {killer}'s iron fist"),
    " tried to invade {killer}'s personal space": "telefrag",
    " was caught by {killer}'s grapple": "grapple",
    **_any_of("falling", " was taught how to fly by {killer}", " plummets to {his} death"),
    **_any_of("glass", " was thrown through a window by {killer}", " ate too much glass"),
    **_any_of("slime", " melted thanks to {killer}", " melted"),
    **_any_of("lava", " was drop-kicked into the lava by {killer}", " does a back flip into the lava"),
    **_any_of("hazard", " was shoved off the edge by {killer}", " was in the wrong place"),
    **_any_of("killed_self", " killed {him}self", " is done with the world",
              " ph34rs {killer} so much {he} committed suicide! :)"),
    " was flattened": "crush",
    " sank like a rock": "water",
    " blew up": "explosive",
    " found a way out": "exit",
    " saw the light": "map_laser",
    " got blasted": "map_blaster",
    " died": "other",
}
# fmt: on

_GUNS = [weapon for weapon in WEAPONS if weapon.flashes]
_BY_FLASH = {kind: [gun for gun in _GUNS if kind in gun.flashes] for gun in _GUNS for kind in gun.flashes}
_BY_SOUND = {
    "weapons/mk23fire.wav": [MK23, AKIMBO],
    "weapons/mp5fire.wav": [MP5],
    "weapons/m4a1fire.wav": [M4],
    "weapons/shotgf1b.wav": [M3],
    "weapons/cannon_fire.wav": [HANDCANNON],
    "weapons/ssgfire.wav": [SNIPER],
    "misc/silencer.wav": [MK23, MP5, SNIPER],
    **{sound: [KNIFE] for sound in (KNIFE.throw_sound, "weapons/swish.wav", "weapons/stab.wav")},
    GRENADE.throw_sound: [GRENADE],
}


def is_heard_firing(frame: Frame, entity: int) -> bool:
    """Whether the server sent the sound of a shot, which a client must then not add."""
    return any(sound.entity == entity and sound.name in _BY_SOUND for sound in frame.happenings.sounds)


def signs_of_fire(frame: Frame) -> Iterator[tuple[int, list[Weapon]]]:
    """Each slot that fired, with the weapons that could have left that sign. A later sign is the surer.

    A server with `llsound 0` sends the sound itself, and the MP5's flash for most guns.
    """
    for flash in frame.happenings.flashes:
        if flash.kind in _BY_FLASH:
            yield flash.entity - 1, [MP5, *_GUNS] if flash.kind == Flash.MACHINEGUN else _BY_FLASH[flash.kind]
    for sound in frame.happenings.sounds:
        if sound.name in _BY_SOUND:
            yield sound.entity - 1, _BY_SOUND[sound.name]
