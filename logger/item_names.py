"""What the status bar calls the items of the games that we know, and what players call them."""

ITEMS = (
    *("Stimpack", "Health", "Large Health", "Mega Health", "Adrenaline", "Ancient Head"),
    *("Armor Shard", "Jacket Armor", "Combat Armor", "Body Armor", "Power Screen", "Power Shield"),
    *("Shells", "Bullets", "Cells", "Rockets", "Slugs", "Bandolier", "Ammo Pack"),
    *("Quad Damage", "Invulnerability", "Silencer", "Rebreather", "Environment Suit"),
    # Capture the flag
    *("Disruptor Shield", "Power Amplifier", "Time Accel", "AutoDoc"),
    # The mission packs
    *("Ionripper", "Phalanx", "Trap", "Mag Slug", "DualFire Damage"),
    *("ETF Rifle", "Prox Launcher", "Plasma Beam", "Chainfist", "Disruptor", "Flechettes", "Prox", "Tesla", "Rounds"),
    *("A-M Bomb", "IR Goggles", "Double Damage", "Vengeance Sphere", "Hunter Sphere", "Defender Sphere"),
    *("Doppleganger", "Tag Token"),
    # Action Quake
    *("Kevlar Vest", "Kevlar Helmet", "Lasersight", "Stealth Slippers", "Medkit"),
    *("Pistol Clip", "Machinegun Magazine", "M4 Clip", "12 Gauge Shells", "AP Sniper Ammo"),
)
"""Weapons are items too, and the mods list those."""

NICKNAMES = {
    "Body Armor": ("Red Armor", "RA"),
    "Combat Armor": ("Yellow Armor", "YA"),
    "Jacket Armor": ("Green Armor", "GA"),
    "Mega Health": ("Mega", "MH"),
    "Quad Damage": ("Quad",),
    "Invulnerability": ("Invul", "Pent"),
    "Ammo Pack": ("Backpack",),
    "Rocket Launcher": ("RL",),
    "Grenade Launcher": ("GL",),
    "Super Shotgun": ("SSG",),
    "Railgun": ("RG",),
    "Grenades": ("Hand Grenade",),
    "Combat Knife": ("Knife",),
}
