"""The compiled reader of players' deltas, against a writer of them, in every dialect."""

import random
from struct import pack

import pytest

from fragreel.core.errors import InputError
from fragreel.quake2.protocol.mvd import MvdDecoder
from fragreel.quake2.state.frames import PlayerState

DIALECTS = {"classic": (2010, 0), "extended": (2011, 4), "wide": (2012, 12), "fog": (2013, 12)}
BODY = b"\x80\x08\x01\xff"  # slot 0's entity


def started(dialect, motion=True):
    minor, flags = DIALECTS[dialect]
    head = pack("<BiHH", 4, 37, minor, flags) if minor >= 2012 else pack("<BiH", 4 | flags << 5, 37, minor)
    decoder = MvdDecoder(motion)
    decoder.decode(head + pack("<iBhH", 1, 0, -1, 13630 if flags else 2080) + b"\0\xff" + BODY + b"\0\0")
    return decoder


def frame(players, entities=b""):
    return b"\6\0" + players + b"\xff" + entities + b"\0\0"


def delta(chance, dialect, old):
    """Some of a player's fields at random: their bytes, and the state that they give."""
    is_wide, new, parts = dialect in ("wide", "fog"), old._asdict(), {}

    def coords(axes):
        data, origin = b"", list(new["origin"])
        for axis in axes:
            value = chance.randrange(-16000, 16000)
            if is_wide and chance.random() < 0.5:
                origin[axis], data = value * 25.0, data + ((value * 400 | 1) & 0xFFFFFF).to_bytes(3, "little")
            else:
                origin[axis] = value / 8 + origin[axis] * is_wide
                data += pack("<h", value << is_wide)
        new["origin"] = tuple(origin)
        return data

    def angles(axes):
        values = {axis: chance.randrange(-32768, 32768) for axis in axes}
        old = new["view_angles"]
        new["view_angles"] = tuple(values[n] * 360 / 65536 if n in values else old[n] for n in range(3))
        return pack(f"<{len(values)}h", *values.values())

    def quarters(name):
        values = [chance.randrange(-128, 128) for _ in range(3)]
        new[name] = tuple(value / 4 for value in values)
        return pack("3b", *values)

    def number(name, size=1):
        new[name] = chance.randrange(256 if size == 1 else 8192)
        return new[name].to_bytes(size, "little")

    def blend():
        mask = chance.randrange(256) if is_wide else 15
        values = {part: chance.randrange(256) for part in range(8) if mask >> part & 1}
        new["blend"] = tuple(values[n] / 255 if n in values else old.blend[n] for n in range(4))
        return bytes([mask] * is_wide + [*values.values()])

    def stats():
        values = {index: chance.randrange(-999, 999) for index in range(64 if is_wide else 32) if chance.random() < 0.1}
        new["stats"], mask = tuple(values.get(n, was) for n, was in enumerate(old.stats)), sum(1 << n for n in values)
        sevens = bytes(mask >> shift & 127 | 128 * bool(mask >> shift + 7) for shift in range(0, mask.bit_length(), 7))
        return (sevens or b"\0" if is_wide else pack("<I", mask)) + pack(f"<{len(values)}h", *values.values())

    writers = {  # by their bits, in the order sent
        0: lambda: number("move_type"),
        1: lambda: coords((0, 1)),
        2: lambda: coords((2,)),
        3: lambda: quarters("view_offset"),
        4: lambda: angles((0, 1)),
        5: lambda: angles((2,)),
        6: lambda: quarters("kick_angles"),
        9: lambda: number("gun_model", 1 + (dialect != "classic")),
        10: lambda: number("gun_frame"),
        11: lambda: quarters("gun_offset"),
        12: lambda: quarters("gun_angles"),
        7: blend,
        **({17: lambda: b"\xc3" + bytes(7) + b"\2\0" + b"\1\0\0"} if dialect == "fog" else {}),
        8: lambda: number("fov"),
        13: lambda: number("view_flags"),
        14: stats,
    }
    parts = {bit: write() for bit, write in writers.items() if chance.random() < 0.4}
    flags = sum(1 << bit for bit in parts)
    head = (flags | 1 << 15).to_bytes(3, "little") if flags >> 16 else pack("<H", flags)
    return head + b"".join(parts.values()), PlayerState(**new)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_field_is_read_as_written_and_a_fork_goes_on_by_itself(dialect):
    chance, decoder, states = random.Random(1), started(dialect), {}
    for _ in range(150):
        data = b""
        for slot in (0, 7, 254):
            written, states[slot] = delta(chance, dialect, states.get(slot, PlayerState()))
            data += bytes([slot]) + written
        decoder.fork().decode(frame(b"\7" + delta(chance, dialect, states[7])[0]))
        decoder = decoder.fork() if chance.random() < 0.2 else decoder
        assert decoder.decode(frame(data)).players == states


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_block_that_is_cut_anywhere_is_refused(dialect):
    chance, decoder = random.Random(2), started(dialect)
    for _ in range(10):
        block = frame(b"\0" + delta(chance, dialect, PlayerState())[0], b"\x30\1\5\2")
        assert decoder.fork().decode(block)
        for length in range(1, len(block)):
            with pytest.raises(InputError, match="cut short"):
                decoder.fork().decode(block[:length])


@pytest.mark.parametrize(
    ("mask", "reason"), [(b"\x80" * 9 + b"\2", "too many stats"), (b"\x80" * 40, "not terminated")]
)
def test_stats_beyond_the_table_are_refused(mask, reason):
    with pytest.raises(InputError, match=reason):
        started("wide").decode(frame(b"\xfe\0\x40" + mask + bytes(200)))


@pytest.mark.parametrize("motion", [True, False])
def test_a_step_brings_back_a_body_that_was_removed(motion):
    decoder = started("classic", motion)
    assert decoder.decode(frame(b"\0" + pack("<Hh", 4, 80), b"\x40\1")).entities == {}
    read = decoder.decode(frame(b"", b"\x10\1\5"))
    assert (read.entities[1].frame, read.entities[1].origin, read.same_lives) == (5, (0, 0, 10), False)


def test_a_walking_players_body_stands_where_they_do_and_is_heard_there():
    read = started("classic").decode(frame(b"\0" + pack("<H3h", 20, 80, 8192, 16384), b"\x30\1\5\2"))
    body = read.entities[1]
    assert (body.frame, body.origin, body.angles) == (5, (0, 0, 10), (15, 90, 0))
    assert read.happenings.entity_events == [(1, 2, (0, 0, 10))]
