"""The stock game. It also stands for any mod that is not recognised, since they all derive from it."""

import re
from collections.abc import Mapping

from fragreel.quake2.mods.mod import Mod
from fragreel.quake2.mods.rows import Ending, Muzzle, PowerUp, Team, Weapon
from fragreel.quake2.state.constants import Effect, Flash, Stat, Temp
from fragreel.quake2.state.frames import Frame, MuzzleFlash

RED, BLUE = Team("Red", (0.86, 0.13, 0.10)), Team("Blue", (0.13, 0.38, 0.95))
QUAD = "Quad Damage"

_POWDER, _FIRE, _YELLOW = (1.0, 0.76, 0.38), (1.0, 0.62, 0.28), (1.0, 0.8, 0.25)
_BULLETS = tuple(f"machgf{n}b" for n in range(1, 6))
_BOLT = "models/objects/laser/tris.md2"
_FIRST_MISSION_PACK_FLASH = 16

# fmt: off
WEAPONS = (
    Weapon("Blaster", "w_blaster.md2", "blast", {" was blasted by {killer}": "blaster"},
           {Flash.BLASTER: Muzzle(_YELLOW, 5, ("blastf1a",))}, "bolt", missile=_BOLT, missile_name="Bolt",
           precision=0.9, is_feeble=True),
    Weapon("Shotgun", "w_shotgun.md2", "shotg", {" was gunned down by {killer}": "shotgun"},
           {Flash.SHOTGUN: Muzzle(_POWDER, 9, ("shotgf1b",), 1, "shotgr1b")}, "bullet", spread=8, tracers=4),
    Weapon("Super Shotgun", "w_sshotgun.md2", "shotg2",
           {" was blown away by {killer}'s super shotgun": "super_shotgun"},
           {Flash.SUPER_SHOTGUN: Muzzle(_POWDER, 12, ("sshotf1b",), 1)}, "bullet", spread=16, tracers=6,
           precision=0.55),
    Weapon("Machinegun", "w_machinegun.md2", "machn", {" was machinegunned by {killer}": "machinegun"},
           {Flash.MACHINEGUN: Muzzle(_POWDER, 7, _BULLETS)}, "bullet", spread=7),
    Weapon("Chaingun", "w_chaingun.md2", "chain", {" was cut in half by {killer}'s chaingun": "chaingun"},
           {Flash.CHAINGUN1 + n: Muzzle(_POWDER, 8 + n, _BULLETS, rounds=1 + n) for n in range(3)}, "bullet", spread=7),
    Weapon("Grenades", "a_grenades.md2", "handgr",
           {" didn't see {killer}'s handgrenade": "handgrenade_splash", " caught {killer}'s handgrenade": "handgrenade",
            " feels {killer}'s pain": "held_grenade", " tried to put the pin back in.": "held_grenade"},
           {}, "blast", missile="models/objects/grenade2/tris.md2", missile_name="Grenade",
           throw_sound="weapons/hgrent1a.wav", precision=1.35),
    Weapon("Grenade Launcher", "w_glauncher.md2", "launch",
           {" was shredded by {killer}'s shrapnel": "grenade_splash", " was popped by {killer}'s grenade": "grenade"},
           {Flash.GRENADE: Muzzle(_FIRE, 7, ("grenlf1a",), 1, "grenlr1b")}, "blast",
           missile="models/objects/grenade/tris.md2", missile_name="Grenade", precision=1.15),
    Weapon("Rocket Launcher", "w_rlauncher.md2", "rocket",
           {" almost dodged {killer}'s rocket": "rocket_splash", " ate {killer}'s rocket": "rocket",
            " blew {him}self up.": "rocket_splash"},
           {Flash.ROCKET: Muzzle(_FIRE, 11, ("rocklf1a",), 1, "rocklr1b")}, "blast",
           missile="models/objects/rocket/tris.md2", missile_name="Rocket", precision=1.05),
    Weapon("HyperBlaster", "w_hyperblaster.md2", "hyperb", {" was melted by {killer}'s hyperblaster": "hyperblaster"},
           {Flash.HYPERBLASTER: Muzzle(_YELLOW, 6, ("hyprbf1a",))}, "bolt", missile=_BOLT, missile_name="Bolt"),
    Weapon("Railgun", "w_railgun.md2", "rail", {" was railed by {killer}": "railgun"},
           {Flash.RAILGUN: Muzzle((0.35, 0.55, 1.0), 10, ("railgf1a",), 1)}, "rail", precision=1),
    Weapon("BFG10K", "w_bfg.md2", "bfg",
           {" was disintegrated by {killer}'s BFG blast": "bfg_blast", " should have used a smaller gun.": "bfg_blast",
            " saw the pretty lights from {killer}'s BFG": "bfg_laser",
            " couldn't hide from {killer}'s BFG": "bfg_effect"},
           {Flash.BFG: Muzzle((0.25, 1.0, 0.25), 11, ("bfg__f1y",))}, "blast",
           missile="sprites/s_bfg1.sp2", missile_name="Bfg", winds_up=True, precision=0.2),
    Weapon("Grapple", "w_grapple.md2", "grapple", {" was caught by {killer}'s grapple": "grapple"}),
)
# fmt: on


class Baseq2(Mod):
    weapons: tuple[Weapon, ...] = WEAPONS
    obituaries = {
        " tried to invade {killer}'s personal space": "telefrag",
        " sank like a rock.": "water",
        " melted.": "slime",
        " does a back flip into the lava.": "lava",
        " was squished.": "crush",
        " cratered.": "falling",
        " suicides.": "killed_self",
        " killed {him}self.": "killed_self",
        " blew up.": "explosive",
        " found a way out.": "exit",
        " saw the light.": "map_laser",
        " got blasted.": "map_blaster",
        " was in the wrong place.": "hazard",
        " tripped on {his} own grenade.": "grenade_splash",
        " died.": "other",
    }
    self_inflicted = ("grenade_splash", "killed_self")
    blast_reach = {
        **dict.fromkeys((Temp.ROCKET_EXPLOSION, Temp.ROCKET_EXPLOSION_WATER), 150),
        **dict.fromkeys((Temp.GRENADE_EXPLOSION, Temp.GRENADE_EXPLOSION_WATER, Temp.BFG_BIG_EXPLOSION), 195),
    }
    effect_damage = {Temp.BFG_LASER: "bfg_laser", Temp.BFG_EXPLOSION: "bfg_effect"}
    hazard_sounds = {
        "*fall": "falling",
        **dict.fromkeys(("player/burn", "player/lava"), "lava"),
        **dict.fromkeys(("*gurp", "player/drown"), "water"),
    }

    pickup_sounds = {
        "misc/w_pkup.wav": ("weapon", None),
        "misc/am_pkup.wav": ("ammo", None),
        "misc/ar1_pkup.wav": ("armor", None),
        "misc/ar2_pkup.wav": ("armor", "Armor Shard"),
        "misc/ar3_pkup.wav": ("armor", None),
        "items/pkup.wav": ("powerup", None),
        "items/s_health.wav": ("health", "Stimpack"),
        "items/n_health.wav": ("health", "Health"),
        "items/l_health.wav": ("health", "Large Health"),
        "items/m_health.wav": ("health", "Mega Health"),
    }
    item_models = {
        "models/items/armor/body/tris.md2": "Body Armor",
        "models/items/armor/combat/tris.md2": "Combat Armor",
        "models/items/armor/jacket/tris.md2": "Jacket Armor",
        "models/items/quaddama/tris.md2": QUAD,
        "models/items/invulner/tris.md2": "Invulnerability",
    }
    item_kinds: Mapping[str, str | None] = {
        **dict.fromkeys(("Shells", "Bullets", "Cells", "Rockets", "Slugs", "Grenades"), "ammo"),
        **dict.fromkeys(("Body Armor", "Combat Armor", "Jacket Armor", "Power Screen", "Power Shield"), "armor"),
        **dict.fromkeys(("Health", "Armor Shard", "Red Flag", "Blue Flag"), None),
    }
    power_ups = (
        PowerUp(QUAD, "p_quad", int(Effect.QUAD), ("items/damage.wav", "items/damage3.wav", "ctf/tech2x.wav")),
        PowerUp(
            "Invulnerability",
            "p_invulnerability",
            int(Effect.INVULNERABLE),
            ("items/protect.wav", "items/protect4.wav"),
        ),
    )
    timer_stats: tuple[int, ...] = (Stat.TIMER_ICON,)

    endings: Mapping[str, Ending] = {"Timelimit hit.": "timelimit", "Fraglimit hit.": "scorelimit"}
    # The stock game has no countdown, but these are common to many mods.
    countdown_line = re.compile(r"All players ready! (Starting countdown \(|Countdown starts).*")
    start_line = re.compile("Fight!|Match has started!")

    def muzzle(self, frame: Frame, flash: MuzzleFlash) -> Muzzle | None:
        return super().muzzle(frame, flash) or (Muzzle(_POWDER, 7) if flash.kind >= _FIRST_MISSION_PACK_FLASH else None)
