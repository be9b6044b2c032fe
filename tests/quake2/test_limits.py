"""Small files that expand without end. Each limit is lowered to where a quick test can pass it."""

import bz2
import gzip
import io
import os
import subprocess
import sys
import tracemalloc
import zipfile
from importlib import import_module
from struct import pack

import pytest
from command import fragreel
from room import Set, room

from fragreel.core.errors import InputError
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.quake2.assets.tracing import Collision
from fragreel.quake2.replay import frame_store, replay
from fragreel.quake2.replay.replay import read_replay
from fragreel.quake2.state.limits import DECODED

PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def block(*messages):
    return pack("<H", sum(map(len, messages))) + b"".join(messages)


def frame(players=b"", entities=b""):
    return b"\6\0" + players + b"\xff" + entities + b"\0\0"


def start(entities=b""):
    strings = {30: b"8", 33: b"maps/a.bsp", 34: b"models/objects/rocket/tris.md2", 1312: b"Al\\male/grunt"}
    table = b"".join(pack("<H", index) + text + b"\0" for index, text in strings.items()) + pack("<H", 2080)
    return block(pack("<BiHi", 4, 37, 2010, 1), b"\0\xff\xff", table, frame(b"", entities)[1:])


def zipped(name, content, packing, stated_size=None):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", packing) as archive:
        archive.writestr(name, content)
        if stated_size:
            archive.infolist()[0].file_size = stated_size
    return stream.getvalue()


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packing", PACKINGS)
def test_every_packing_of_a_zip_is_read(tmp_path, packing):
    (tmp_path / "a.zip").write_bytes(zipped("a.mvd2", b"MVD2" + start() + block(frame()) * 99 + b"\0\0", packing))
    assert len(read_replay(tmp_path / "a.zip").times) == 100


@pytest.mark.parametrize("packing", PACKINGS[1:])
@pytest.mark.parametrize(("stated_size", "reason"), [(1 << 30, "more than the limit of"), (5000, "CRC|checksum")])
def test_a_zip_is_unpacked_no_further_than_its_limit_or_its_stated_size(tmp_path, packing, stated_size, reason):
    (path := tmp_path / "pak9.pkz").write_bytes(zipped("maps/a.bsp", bytes(8 << 20), packing, stated_size))

    def read():
        with pytest.raises(InputError, match=f"pak9.pkz: .*({reason})"):
            read_replay(path)
        assert GameFiles([tmp_path]).read("maps/a.bsp") is None

    assert peak_of(read) < 1 << 20


def test_a_map_that_is_past_the_limit_is_not_called_missing(tmp_path):
    (tmp_path / "a.mvd2").write_bytes(b"MVD2" + start() + block(frame()) * 99 + b"\0\0")
    (tmp_path / "maps.pkz").write_bytes(zipped("maps/a.bsp", b"IBSP", zipfile.ZIP_BZIP2, 1 << 30))
    said = fragreel("events", tmp_path / "a.mvd2", "-g", tmp_path).err
    assert "maps.pkz cannot be read: it unpacks to more than the limit of 256 MB" in said


def test_a_zip_of_countless_files_is_not_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for number in range(10_001):
            archive.writestr(str(number), "")
    assert "limit of 10,000 files" in fragreel("info", tmp_path / "a.zip").err


def bzip2_of_a_gigabyte():
    """Packing it would take seconds, so this repeats the bits of one packed block, with no end to the stream."""
    packed = bz2.compress(bytes(1 << 22))
    bits = f"{int.from_bytes(packed[4:]):0{8 * len(packed[4:])}b}"
    blocks = bits[: bits.rindex(f"{0x177245385090:048b}")] * 256
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("a.mvd2", packed[:4] + int(blocks, 2).to_bytes(len(blocks) // 8))
        entry = archive.infolist()[0]
        entry.compress_type, entry.file_size = zipfile.ZIP_BZIP2, 1 << 30
    return stream.getvalue()


def gzip_of_idle_players():
    some = block(frame(b"".join(pack("<BH", slot, 0) for slot in range(250)))) * 1000
    return gzip.compress(b"MVD2" + start()) + gzip.compress(some) * 170


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize(("make", "limit"), [(bzip2_of_a_gigabyte, "128 MB"), (gzip_of_idle_players, "MB of decoded")])
def test_a_bomb_exits_2_within_a_gigabyte_of_memory(tmp_path, make, limit):
    (tmp_path / "bomb").write_bytes(make())
    capped = "import resource as r; r.setrlimit(r.RLIMIT_AS, (1 << 30,) * 2); import runpy"
    capped += "; runpy.run_module('fragreel', run_name='__main__')"
    command = [sys.executable, "-P", "-c", capped, "info", os.fspath(tmp_path / "bomb")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, limit in done.stderr) == (2, True), done.stderr


@pytest.fixture
def lower(monkeypatch):
    def lower(module, name, most):
        user = import_module(f"fragreel.{module}")
        monkeypatch.setattr(user, name, getattr(user, name)._replace(most=most))

    return lower


def refusal(tmp_path, data, command="info"):
    (tmp_path / "a.demo").write_bytes(data)
    outcome = fragreel(command, tmp_path / "a.demo")
    assert outcome.status == 2
    return next(line for line in outcome.err.splitlines() if "a.demo: this demo is past the limit of" in line)


STANDING = b"".join(pack("<HHB", 0x980, number, 2) for number in range(300, 1000))


@pytest.mark.parametrize(
    ("entities", "messages", "count"),
    [
        (b"", frame(entities=b"".join(pack("<BBh", 1, number, 999) for number in range(1, 250))), 60),
        (b"", frame(b"".join(pack("<BHIh", slot, 0x4000, 2, 999) for slot in range(250))), 25),
        (STANDING, frame(), 2500),
        (b"", frame() + b"\x11\1" + b"x" * 30_000 + b"\0", 200),
        (b"", frame() + b"\x10\0\1\x09\x09" * 1000, 40),
        (b"", frame() + (b"\x0a\xfc" + (b"\3\3" + b"\1" * 12) * 18) * 20, 40),
        (b"", frame() + b"\5" + pack("<H", 1568) + b"x" * 9000 + b"\0", 8),
    ],
    ids=["entities", "players", "key frames", "prints", "sounds", "temp entities", "configstrings"],
)
def test_whatever_fills_the_memory_is_counted(tmp_path, monkeypatch, lower, entities, messages, count):
    data = b"MVD2" + start(entities) + block(messages) * count + b"\0\0"
    (tmp_path / "a.demo").write_bytes(data)
    taken = peak_of(lambda: read_replay(tmp_path / "a.demo")) - len(data)
    monkeypatch.setattr("fragreel.quake2.replay.footprint._MIN_TO_EXTRAPOLATE", 0)
    lower("quake2.replay.footprint", "DECODED", 0.7 * taken / 2**20)
    assert "MB of decoded frames" in refusal(tmp_path, data, "events")


def test_what_cannot_be_decoded_again_has_a_limit_of_its_own(tmp_path, lower):
    data = b"MVD2" + start() + block(frame(), b"\5" + pack("<H", 1568) + b"x" * 9000 + b"\0") * 8 + b"\0\0"
    (tmp_path / "a.demo").write_bytes(data)
    lower("quake2.replay.footprint", "MEMORY", 0.7 * peak_of(lambda: read_replay(tmp_path / "a.demo")) / 2**20)
    assert "MB in memory" in refusal(tmp_path, data)


def test_the_sample_match_would_fit_with_32_players_for_two_hours(sample, monkeypatch):
    counts, real = [], frame_store.Footprint
    monkeypatch.setattr(frame_store, "Footprint", lambda *given: counts.append(real(*given)) or counts[0])
    player_minutes = sum(len(frame.players) for frame in read_replay(sample.demo).frames()) / 600
    assert counts[0].decoded / player_minutes * 32 * 120 < DECODED.most << 20


def obituaries(count):
    return block(frame(), b"\x11\1" + b"Al died.\n" * count + b"\0")


CLIENT_START = pack("<iBiiB", 14, 12, 34, 1, 1) + b"\0\0\0\0"


def client_blocks(message, times, count):
    return CLIENT_START + (pack("<i", len(message) * times) + message * times) * count


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (b"MVD2" + start() * 1001, "1,000 levels"),
        (b"MVD2" + start() + block(b"\x11\1" + b"x" * 30_000 + b"\0") * 40, "bytes of messages in one frame"),
        (client_blocks(b"\x0a\1" + b"x" * 30_000 + b"\0", 1, 40), "bytes of messages in one frame"),
        (client_blocks(pack("<Bii", 20, 1, -1) + b"\0\0\x11" + bytes(6) + b"\x12\0\0", 33, 1), "frames in one block"),
    ],
    ids=["levels", "multi-view backlog", "client backlog", "frames in a block"],
)
def test_what_piles_up_between_frames_is_refused(tmp_path, data, limit):
    assert limit in refusal(tmp_path, data)


def test_a_download_between_levels_is_no_backlog(tmp_path):
    download = client_blocks(pack("<BhB", 16, 30_000, 0) + bytes(30_000), 1, 40)
    one_frame = pack("<Bii", 20, 1, -1) + b"\0\0\x11" + bytes(6) + b"\x12\0\0"
    (tmp_path / "a.dm2").write_bytes(download + pack("<i", len(one_frame)) + one_frame)
    assert len(read_replay(tmp_path / "a.dm2").times) == 1


@pytest.mark.parametrize(
    ("module", "name", "most", "words"),
    [
        ("quake2.replay.roster", "PAWNS", 500, "500 lives"),
        ("quake2.replay.roster", "MISSILES", 500, "500 missiles"),
        ("quake2.replay.missiles", "MISSILE_FRAMES", 5000, "5,000 frames of missiles' flight"),
        ("logger.derive.deriver", "EVENTS", 500, "500 events"),
        ("logger.derive.deriver", "EVENTS_A_FRAME", 5, "5 events a frame"),
    ],
)
def test_what_is_derived_from_a_demo_is_limited_too(tmp_path, lower, module, name, most, words):
    lower(module, name, most)
    assert words in refusal(tmp_path, b"MVD2" + start(STANDING) + obituaries(100) * 10 + b"\0\0")


def test_running_out_of_memory_is_a_limit_too(tmp_path, monkeypatch):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr(replay, "demo_bytes", exhausted)
    outcome = fragreel("events", tmp_path / "a.mvd2")
    assert (outcome.status, "a.mvd2: this demo needs more memory" in outcome.err) == (2, True)


def test_the_poses_of_doors_over_a_long_level_are_limited(lower):
    server = Set()
    server.put(20, "*1", (0, 0, 0))
    server.tick(11)
    lower("quake2.assets.tracing", "MOVER_FRAMES", 10)
    with pytest.raises(InputError, match="10 frames of doors and lifts"):
        Collision(room()).movers(server.frames)
