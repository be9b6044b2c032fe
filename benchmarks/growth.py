"""Time and memory at the usual size and at ten times it. A ratio near the growth of the job is the target.

usage: python benchmarks/growth.py

The long and crowded demos are made here: players retrace the paths of the reference CTF match, and frag each other.
"""

import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import fragreel.patterns
from fragreel.quake2.replay.replay import read_replay
from fragreel.quake2.state.frames import PlayerState

SHARED = Path(__file__).resolve().parents[2] / "shared"
LIFE = 300  # frames from one death of a player to the next


def packet(slot: int, state: PlayerState, health: int) -> bytes:
    x, y, z = (round(part * 8) for part in state.origin)
    pitch, yaw = (round(part * 65536 / 360) for part in state.view_angles[:2])
    return struct.pack("<BHB3h3b2hIh", slot, 0x401F, 0 if health else 2, x, y, z, 0, 0, 88, pitch, yaw, 2, health)


def made_up_demo(path: Path, minutes: int, players: int) -> Path:
    real = read_replay(SHARED / "demos/scripted/ctf-a.mvd2")
    steps = [frame.players[slot] for slot in range(5) for frame in real.frames(5, 290) if slot in frame.players]
    strings = {30: str(players), 33: "maps/q2rdm2.bsp"} | {1312 + n: f"p{n}\\male/grunt" for n in range(players)}
    start = struct.pack("<BiHi", 4, 37, 2010, 1) + b"\0\xff\xff"
    start += b"".join(struct.pack("<H", index) + text.encode() + b"\0" for index, text in strings.items())
    bodies = b"".join(struct.pack("<4B", 0x80, 0x08, slot + 1, 255) for slot in range(players))
    with path.open("wb") as file:
        file.write(b"MVD2")
        for tick in range(minutes * 600):
            ages = [(tick + 15 + slot * (LIFE - 30) // players) % LIFE for slot in range(players)]
            states = (steps[(tick + slot * 997) % len(steps)] for slot in range(players))
            block = (b"\6" if tick else start + struct.pack("<H", 2080)) + b"\0"
            block += b"".join(packet(n, state, 100 * (ages[n] >= 15)) for n, state in enumerate(states))
            block += b"\xff" + (b"" if tick else bodies) + b"\0\0"
            for victim in (slot for slot, age in enumerate(ages) if age == 0):
                killer = (victim + 1 + tick // LIFE % (players - 1)) % players
                block += f"\x11\x01p{victim} was railed by p{killer}\n\0".encode()
            file.write(struct.pack("<H", len(block)) + block)
        file.write(b"\0\0")
    return path


def pattern_folder(folder: Path, count: int) -> Path:
    """The library's patterns over and over, each copy under its own name."""
    library = Path(fragreel.patterns.__file__).parent
    texts = [path.read_text() for path in sorted(library.glob("*.pattern")) if "(define" not in path.read_text()][:25]
    folder.mkdir()
    shutil.copy(library / "definitions.pattern", folder)
    for number in range(count):
        renamed = re.sub(r"\(pattern (\S+)", rf"(pattern \g<1>{number}", texts[number % len(texts)])
        (folder / f"{number}.pattern").write_text(renamed)
    return folder


def demo_folder(folder: Path, count: int) -> Path:
    folder.mkdir()
    first = made_up_demo(folder / "0.mvd2", 2, 4)
    for number in range(1, count):
        shutil.copy(first, folder / f"{number}.mvd2")
    return folder


def cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of `fragreel match`."""
    command = [str(Path(sys.executable).with_name("fragreel")), "match", "-g", str(SHARED / "game")]
    process = subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"fragreel match {arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual = made_up_demo(folder / "usual.mvd2", 10, 3)
        cost(usual)  # the first run may compile
        jobs = {
            "10 to 100 minutes": ((usual,), (made_up_demo(folder / "long.mvd2", 100, 3),)),
            "3 to 32 players": ((usual,), (made_up_demo(folder / "crowded.mvd2", 10, 32),)),
            "25 to 250 patterns": [(usual, "--patterns", pattern_folder(folder / f"p{n}", n)) for n in (25, 250)],
            "10 to 100 demos": [(demo_folder(folder / f"d{n}", n),) for n in (10, 100)],
        }
        for label, sizes in jobs.items():
            (time, memory), (big_time, big_memory) = (cost(*arguments) for arguments in sizes)
            print(
                f"{label:20} {time:5.1f} to {big_time:5.1f} CPU s ({big_time / time:4.1f}x)"
                f"   {memory:5.0f} to {big_memory:5.0f} MB ({big_memory / memory:4.1f}x)",
                flush=True,
            )


if __name__ == "__main__":
    main()
