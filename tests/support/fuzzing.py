"""Damages good files at random and feeds them to our parsers. Each may only succeed or raise one of our errors.

tests/test_fuzz.py runs a slice of this, and benchmarks/fuzz.py a long run.
"""

import gzip
import io
import itertools
import random
import re
import struct
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from timelines import events_xml

import fragreel.patterns
from fragreel.core import FragreelError
from fragreel.core.formats.eventlog import read_events
from fragreel.core.formats.trackfile import read_track
from fragreel.core.tracks import track_json
from fragreel.discourse import plans_xml
from fragreel.logger.derive.deriver import Deriver, derive_events, derive_results
from fragreel.logger.derive.volumes import parse_volumes
from fragreel.logger.schema import SCHEMA
from fragreel.matcher import Matcher, compile_patterns
from fragreel.quake2.assets import images
from fragreel.quake2.assets.bsp import parse_bsp
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.quake2.assets.models import parse_model
from fragreel.quake2.assets.sounds import parse_wav
from fragreel.quake2.assets.sprites import parse_sprite
from fragreel.quake2.assets.tracing import Collision
from fragreel.quake2.protocol.gtv import GtvClient
from fragreel.quake2.protocol.mvd import MvdDecoder
from fragreel.quake2.replay.replay import read_replay
from fragreel.quake2.replay.stage import ReplayStage
from fragreel.services.pipeline.moments import moment
from fragreel.services.pipeline.planning import PlanOptions, plan_story, read_tracks, track_of
from fragreel.services.pipeline.sources import open_source

TARGETS = (
    "mvd2",
    "dm2",
    "gtv",
    "bsp",
    "model",
    "image",
    "sound",
    "archive",
    "pattern",
    "log",
    "plan",
    "track",
    "volumes",
)
EDGES = [struct.pack("<i", n) for n in (0, 1, -1, 255, 32767, 65535, 2**31 - 1, -(2**31))] + [b"\0\0\xc0\x7f"]
WORDS = [
    b"(",
    b")",
    b"<",
    b'"',
    b"?A",
    b"-1",
    b"0",
    b"1e999",
    b"nan",
    b"99999999999",
    b"0.0000001",
    b"star",
    b"\xff",
    b"",
]


class Target(NamedTuple):
    seeds: list[bytes]
    read: Callable[[bytes], object]
    is_text: bool = False


def damaged_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4, 16, 64))):
        at = chance.randrange(min(len(data), chance.choice((200, len(data), len(data)))) or 1)
        how = chance.random()
        if how < 0.55:
            data[at : at + 1] = chance.randbytes(1)
        elif how < 0.92:
            at -= at % 4
            data[at : at + 4] = chance.choice(EDGES)
        elif how < 0.96:
            data[at:at] = data[at : at + chance.randrange(200)]
        else:
            del data[at : at + chance.choice((1, 50, len(data)))]
    return bytes(data)


def damaged_text(data, chance):
    tokens = re.findall(rb"\s+|<[^<>]*>|[\w.?:+-]+|.", data, re.DOTALL)
    numbers = [at for at, token in enumerate(tokens) if re.fullmatch(rb"-?[\d.]+", token)]
    for _ in range(chance.choice((1, 1, 2, 5))):
        at = chance.choice(numbers) if numbers and chance.random() < 0.4 else chance.randrange(len(tokens))
        tokens[at] = chance.choice(WORDS if chance.random() < 0.6 else tokens) * chance.choice((1, 1, 1, 2, 300))
    return b"".join(tokens)


def blocks(demo, count):
    at = 4
    for _ in range(count):
        (length,) = struct.unpack_from("<H", demo, at)
        yield demo[at + 2 : at + 2 + length]
        at += 2 + length


def client_demo():
    """Two players who walk, shoot and die, in protocol 34."""
    strings = {30: "4", 33: "maps/sundown.bsp", 34: "*1", 1312: "Al\\male/grunt", 1313: "Bo\\female/athena"}
    start = struct.pack("<BiiB", 12, 34, 1, 1) + b"\0\0\0title\0"
    parts = [start + b"".join(struct.pack("<BH", 13, n) + text.encode() + b"\0" for n, text in strings.items())]
    for tick in range(1, 40):
        view = struct.pack("<H3h3hIh", 1 << 1 | 1 << 8, tick * 80, 0, 200, 0, tick * 99, 0, 1 << 1, 100 - tick)
        bodies = b"".join(struct.pack("<BBBBBh", 0x91, 0x08, n, 255, tick * 5, tick * 80 * n) for n in (1, 2))
        frame = struct.pack("<BiiBB", 20, tick, tick - 1, 0, 0) + b"\x11" + view + b"\x12" + bodies + b"\0\0"
        shot = struct.pack("<BHB", 1, 1, 6) + struct.pack("<BB6h", 3, 3, *range(6)) + struct.pack("<BBBH", 9, 8, 1, 11)
        parts.append(frame + shot + (b"\x0a\x01Bo was railed by Al\n\0" if tick % 12 == 0 else b""))
    return b"".join(struct.pack("<i", len(part)) + part for part in parts) + b"\xff" * 4


def packed(name, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def picture(kind):
    stream = io.BytesIO()
    Image.radial_gradient("L").resize((24, 24)).convert("RGB").save(stream, kind)
    return stream.getvalue()


def targets(sample, folder):
    source = open_source(sample.demo, [sample.game])
    (level,) = source.replay.levels
    files, bsp, opening = source.files(level), source.map(level), list(blocks(sample.demo.read_bytes(), 150))
    demo = b"MVD2" + b"".join(struct.pack("<H", len(block)) + block for block in opening)
    stream = b"MVD2\5\0\0\0\0\0\0\1\0\2" + b"".join(struct.pack("<HB", len(b) + 1, 4) + b for b in opening)
    kill = next(event for event in source.events if event.type == "kill")
    story = moment(source, kill.timestamp, None, 2, 1)
    plans = [plan_story(source, story, PlanOptions(style=style)) for style in ("thesis", "chase")]

    def saved(data, name="input"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
        return folder / name

    def read_demo(data):
        derive_results(read_replay(saved(data), motion=False))
        replay = read_replay(saved(data))
        events_xml(derive_events(replay, source.maps))
        stage, times = ReplayStage(replay, replay.levels[0], bsp), np.linspace(0, replay.duration, 5)
        for actor in stage.actors(0, replay.duration):
            stage.solid(stage.poses(actor.name, times).eyes, times)
        return [(replay.world_at(time), stage.recorder(time)) for time in times]

    def read_stream(data):
        decoder, deriver = MvdDecoder(), Deriver()
        return [deriver.feed(frame) for block in GtvClient().receive(data) if (frame := decoder.decode(block))]

    def read_map(data):
        damaged, points = parse_bsp(data), np.random.default_rng(0).uniform(-900, 900, (2, 50, 3))
        damaged.visible_clusters(int(damaged.leafs["cluster"][damaged.leaf_at((0, 0, 50))]))
        return Collision(damaged).trace(*points, radius=4), damaged.entities, damaged.texture_names

    def read_image(data):
        for parse in (images.parse_wal, images.parse_pcx, images.pcx_palette):
            with suppress(FragreelError):
                return parse(data, "image")
        return images.parse_true_colour(data, "image")

    def read_archive(data):
        for name in ("baseq2/pak0.pak", "baseq2/a.pkz"):
            saved(data, name)
        return list(GameFiles([folder]).copies("a/b.txt"))

    def read_pattern(data):
        matcher = Matcher(compile_patterns(definitions + data.decode("latin-1"), SCHEMA), SCHEMA)
        return [matcher.feed(event) for event in source.events]

    models = [files.read(f"players/male/{name}.md2") for name in ("flag1", "w_blaster")]
    sprite = struct.pack("<4s6i64s", b"IDS2", 2, 1, 8, 8, 4, 4, b"sprites/a.pcx")
    wal = files.read(f"textures/{bsp.texture_names[0]}.wal")
    pak = struct.pack("<4sII5s56sII", b"PACK", 17, 64, b"hello", b"a/b.txt", 12, 5)
    library = sorted(Path(fragreel.patterns.__file__).parent.glob("*.pattern"))
    texts = {path.stem: re.sub(rb"(?m)^\s*#.*", b"", path.read_bytes()) for path in library}
    definitions = texts.pop("definitions").decode()
    return {
        "mvd2": Target([demo, demo, demo, gzip.compress(demo, mtime=0), packed("a.mvd2", demo)], read_demo),
        "dm2": Target([client_demo()], read_demo),
        "gtv": Target([stream], read_stream),
        "bsp": Target([files.read(f"maps/{level.map_name}.bsp")], read_map),
        "model": Target([*models, sprite], lambda d: (parse_sprite if d[:4] == b"IDS2" else parse_model)(d, "model")),
        "image": Target([wal, files.read("pics/colormap.pcx"), *map(picture, ("PNG", "TGA", "JPEG"))], read_image),
        "sound": Target([files.read("players/male/jump1.wav")], lambda data: parse_wav(data, "sound")),
        "archive": Target([pak, packed("a/b.txt", "hello" * 50)], read_archive),
        "pattern": Target(list(texts.values()), read_pattern, True),
        "log": Target([events_xml(source.events[:9]).encode()], lambda data: read_events(saved(data), SCHEMA), True),
        "plan": Target(
            [plans_xml([plan]).encode() for plan in plans], lambda d: read_tracks(saved(d), source, 10, None), True
        ),
        "track": Target([track_json(track_of(source, plans[0], 2)).encode()], lambda d: read_track(saved(d)), True),
        "volumes": Target(
            [b"version = 1\n[A]\nfrom = [1, 2, 3]\nto = [4, 5, 6]\n[B]\ncentre = [0, 0, 0]\nradius = 9\n"],
            lambda data: parse_volumes(data, "volumes"),
            True,
        ),
    }


def outcomes(target, first=0):
    """For each seed number from `first` on, whether its damaged file was accepted."""
    for number in itertools.count(first):
        chance = random.Random(number)
        data = (damaged_text if target.is_text else damaged_bytes)(chance.choice(target.seeds), chance)
        try:
            target.read(data)
        except FragreelError:
            yield False
        except Exception as error:
            error.add_note(f"fuzz seed {number}")
            raise
        else:
            yield True
