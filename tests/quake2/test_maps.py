"""Finding, reading and tracing maps."""

import struct
import zipfile

import numpy as np
import pytest
from reference import reference

from fragreel.core.errors import InputError
from fragreel.core.geometry import unit
from fragreel.quake2.assets import installs
from fragreel.quake2.assets.bsp import Contents, lump_formats, map_checksum, parse_bsp
from fragreel.quake2.assets.gamefiles import GameFiles
from fragreel.quake2.assets.maps import Maps
from fragreel.quake2.assets.tracing import Collision, Movers, Probe
from fragreel.quake2.state.frames import Level

CHECKSUM = 150481707  # as the demos of q2rdm2 state it


@pytest.fixture(scope="module")
def data(sample):
    return (sample.game / "ctf/maps/sundown.bsp").read_bytes()


@pytest.fixture(scope="module")
def level(sample_source):
    return sample_source.replay.levels[0]


@pytest.fixture(scope="module")
def real_map(shared):
    return (shared / "game/baseq2/maps/q2rdm2.bsp").read_bytes()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def pak(name, content):
    entry = struct.pack("<56sII", name.encode() + b"\0junk", 12, len(content))
    return struct.pack("<4sII", b"PACK", 12 + len(content), 64) + content + entry


def test_the_mod_beats_the_base_and_later_archives_beat_earlier_ones_and_loose_files(tmp_path, caplog):
    put(tmp_path / "BASEQ2/Pics/A.PCX", b"loose")
    for name in ("pak0.pak", "PAK2.PAK", "pak10.pak"):
        put(tmp_path / "BASEQ2" / name, pak("pics\\a.pcx", name.encode()))
    put(tmp_path / "BASEQ2/pak3.pak", b"PACK, cut")
    with zipfile.ZipFile(tmp_path / "BASEQ2/extra.pkz", "w") as archive:
        archive.writestr("PICS/a.pcx", "pkz")
        archive.writestr("nameless", "")
        archive.infolist()[-1].filename = ""
    put(tmp_path / "ctf/pics/a.pcx", b"mod")
    order = [b"mod", b"pkz", b"pak10.pak", b"PAK2.PAK", b"pak0.pak", b"loose"]
    assert list(GameFiles([tmp_path], "CTF").copies("pics/a.pcx")) == order
    assert list(GameFiles([tmp_path / "BASEQ2"], "ctf").copies("Pics\\A.pcx")) == order
    assert "pak3.pak" in caplog.text


@pytest.mark.parametrize("name", ["maps.pk3", "MAPS.ZIP"])
@pytest.mark.parametrize("given", ["", "ctf"])
def test_a_zip_is_searched_under_any_of_its_names(tmp_path, name, given):
    (tmp_path / "ctf").mkdir()
    with zipfile.ZipFile(tmp_path / "ctf" / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Maps/a.bsp", "map")
    put(tmp_path / "backup.zip", b"beside the mods, and no reason to overlook them")
    assert GameFiles([tmp_path / given], "ctf").read("maps/a.bsp") == b"map"


@pytest.mark.parametrize(
    ("gamedir", "path"), [("baseq2", "../../secret"), ("baseq2", "..\\..\\secret"), ("..", "secret"), ("", "secret")]
)
def test_a_path_from_a_demo_cannot_leave_the_game_folder(tmp_path, gamedir, path):
    put(tmp_path / "secret", b"x")
    put(tmp_path / "game/baseq2/maps/a.bsp", b"x")
    files = GameFiles([tmp_path / "game"], gamedir)
    assert files.read("maps/a.bsp") == b"x"
    assert files.read(path) is files.read(str(tmp_path / "secret")) is None


def test_a_mod_name_from_a_demo_cannot_pick_a_folder_beside_ones_own(tmp_path):
    put(tmp_path / "mine/maps/a.bsp", b"map")
    put(tmp_path / "Pictures/private.png", b"private")
    files = GameFiles([tmp_path / "mine"], "pictures")
    assert (files.read("maps/a.bsp"), files.read("private.png")) == (b"map", None)


@pytest.mark.parametrize("given", ["", "BASEQ2", "CTF", "CTF/MAPS"])
def test_any_folder_on_the_way_to_the_map_will_do_as_the_game(tmp_path, given):
    put(tmp_path / "BASEQ2/config.cfg", b"")
    put(tmp_path / "CTF/MAPS/A.BSP", b"map")
    assert GameFiles([tmp_path / given], "ctf").read("maps/a.bsp") == b"map"


def test_the_map_is_chosen_by_checksum_past_other_builds_and_damaged_copies(tmp_path, data, level):
    put(tmp_path / "ctf/maps/sundown.bsp", data[:5000])
    put(tmp_path / "baseq2/pak0.pak", pak("maps/sundown.bsp", data.replace(b"worldspawn", b"worldspaWn")))
    put(tmp_path / "baseq2/maps/sundown.bsp", data)
    assert Maps([tmp_path]).load(level).entities[0]["classname"] == "worldspawn"


@pytest.mark.parametrize(
    ("folder", "ending", "message"),
    [("q2", b"x", "another build"), ("rerelease", b"x", "2023 re-release.*classic"), ("q2", None, "is not in .* -g")],
)
def test_a_missing_or_different_map_says_which(tmp_path, data, level, folder, ending, message):
    put(tmp_path / folder / "baseq2/maps" / ("sundown.bsp" if ending else "other.bsp"), data + (ending or b""))
    with pytest.raises(InputError, match=message):
        Maps([tmp_path / folder]).load(level)


def test_the_game_is_found_above_the_demo_and_in_another_steam_library(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    put(tmp_path / "q2/BaseQ2/pak0.pak", b"")
    put(tmp_path / "disk/steamapps/common/Quake 2/baseq2/pak0.pak", b"")
    put(tmp_path / ".steam/steam/steamapps/libraryfolders.vdf", f'"1" {{ "path"\t"{tmp_path}/disk" }}'.encode())
    found = [path for path in installs.find_games(tmp_path / "q2/ctf/demos/a.mvd2") if tmp_path in path.parents]
    assert found == [tmp_path / "q2", tmp_path / "disk/steamapps/common/Quake 2"]


def test_a_qbsp_reads_as_the_same_map(data):
    narrow, lumps = parse_bsp(data), [b""] * 19
    for name, (number, record) in lump_formats(wide=True).items():
        lumps[number] = getattr(narrow, name).astype(record.base).tobytes()
    starts = np.cumsum([160, *map(len, lumps)])
    directory = b"".join(struct.pack("<II", start, len(lump)) for start, lump in zip(starts, lumps, strict=False))
    wide = parse_bsp(b"QBSP" + struct.pack("<i", 38) + directory + b"".join(lumps))
    assert (wide.nodes.itemsize, wide.faces.itemsize, wide.leafs.itemsize) == (44, 28, 52)
    assert wide.leaf_at((400, 100, 60)) == narrow.leaf_at((400, 100, 60)) > 0


def test_a_tree_that_loops_is_refused(data):
    nodes = struct.unpack_from("<I", data, 8 + 4 * 8)[0]
    with pytest.raises(InputError, match="nodes are damaged"):
        parse_bsp(data[: nodes + 4] + bytes(4) + data[nodes + 8 :])


def test_a_real_maps_checksum_is_the_one_that_its_demos_state(real_map):
    assert map_checksum(real_map) == CHECKSUM


def test_a_cluster_sees_itself_but_not_everything(real_map):
    bsp = parse_bsp(real_map)
    cluster = int(bsp.leafs["cluster"][bsp.leaf_at((1103, 1127, -200))])
    assert bsp.visible_clusters(cluster)[cluster]
    assert not bsp.visible_clusters(cluster).all()
    assert bsp.visible_clusters(-1).all()


def test_a_trace_stops_where_marching_along_the_line_first_meets_a_wall(data):
    collision, random = Collision(parse_bsp(data)), np.random.default_rng(3)
    starts = np.array([400, 100, 60]) + random.uniform(-10, 10, (300, 3))
    ends = starts + random.normal(0, 300, (300, 3))
    shares, steps = collision.trace(starts, ends), np.linspace(0, 1, 4001)
    solid = collision.contents(starts + (ends - starts) * steps[:, None, None]) & Contents.BLOCKING != 0
    marched = np.where(solid.any(axis=0), steps[solid.argmax(axis=0)], 1)
    assert 0.05 < np.mean(shares == 1) < 0.95
    assert np.mean(np.abs(shares - marched) < 0.005) > 0.99
    assert np.all(collision.trace(starts, ends, radius=6) <= shares + 1e-3)


def test_living_players_are_never_in_a_wall_and_the_void_is_solid(shared):
    stage = reference(shared, "duel-q2rdm2.dm2").stage(0)
    times = np.arange(15, 35, 0.1).round(1)
    positions = stage.poses(stage.recorder(20), times).positions
    assert not stage.solid(positions, times, radius=3).any()
    assert stage.solid(positions + np.array([0, 0, 9000]), times).all()
    assert np.median(stage.trace(positions, positions - np.array([0, 0, 100]), times)) < 0.5


def test_a_door_blocks_where_it_is_at_that_instant(shared):
    bsp = parse_bsp((shared / "game/action/maps/city.bsp").read_bytes())
    collision = Collision(bsp)
    centres = (bsp.models["mins"] + bsp.models["maxs"]).astype(float) / 2
    spot = np.array([-3000.0, -3000.0, 3000.0])
    free = np.array(next(e["origin"] for e in bsp.entities if e["classname"] == "info_player_start").split(), float)

    def blocked(model, poses, tick):
        movers = Movers(np.array([model], np.int32), np.array(poses, float)[:, None, :])
        return bool(collision.trace(free, free, movers=movers, ticks=tick) == 0)

    model = next(n for n in range(1, len(centres)) if blocked(n, [[*(free - centres[n]), 0, 0, 0, 1]], 0))
    here = free - centres[model]
    sliding = [[*(here - spot), 0, 0, 0, 1], [*(here + spot), 0, 0, 0, 1]]
    assert [blocked(model, sliding, tick) for tick in (0, 0.5, 1)] == [False, True, False]
    x, y, z = centres[model]
    assert blocked(model, [[*(free - (-y, x, z)), 0, 90, 0, 1]], 0)
    assert not blocked(model, [[*here, 0, 0, 0, 0]], 0)


@pytest.mark.parametrize(("name", "message"), [("other.bsp", "is not in"), ("arena.bsp", "arena.bsp in")])
def test_a_missing_or_broken_map_is_looked_for_once(tmp_path, monkeypatch, name, message):
    put(tmp_path / "baseq2/maps" / name, b"not a map")
    searches, copies = [], GameFiles.copies
    monkeypatch.setattr(GameFiles, "copies", lambda files, path: searches.append(path) or copies(files, path))
    maps, wanted = Maps([tmp_path]), Level("arena", "", "baseq2", None, 37, 8, None, None, 0, 0)
    for _ in range(3):
        with pytest.raises(InputError, match=message):
            maps.load(wanted)
    assert searches == ["maps/arena.bsp"]


def test_sightings_that_try_the_last_wall_first_agree_with_plain_traces(sample_source):
    bsp, random = sample_source.map(sample_source.replay.levels[0]), np.random.default_rng(5)
    collision, (low, high) = Collision(bsp), (bsp.models[0][corner] for corner in ("mins", "maxs"))
    probe, origins, seen = Probe(collision), random.uniform(low, high, (70, 3)), 0
    for _ in range(10):
        origins += random.uniform(-30, 30, origins.shape)
        eyes, sights = np.add(origins, (0, 0, 22)), random.uniform((22, -60, -180), (22, 60, 180), origins.shape)
        pitch, yaw = np.radians(sights[:, 1:].T)
        aims = np.column_stack([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), -np.sin(pitch)])
        free = [collision.trace(eyes[:, None], points, mask=Contents.SOLID) == 1 for points in (origins, eyes)]
        ahead = np.sum(unit(origins - eyes[:, None]) * aims[:, None], axis=-1) > 0.2
        expected = np.flatnonzero((free[0] | free[1]) & ahead & ~np.eye(len(eyes), dtype=bool)).tolist()
        assert list(probe.sightings(np.hstack([origins, sights]).ravel().tolist(), 0.2, 1, {})) == expected
        seen += len(expected)
    assert seen > 200
