"""Our figures as MD2 files, and the skins that they wear."""

import struct
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fragreel.core.geometry import Floats, Vec3
from fragreel.quake2.figures.catalogue import carried_flag, figure_for, is_flag
from fragreel.quake2.figures.meshes import Mesh
from fragreel.quake2.figures.paints import finishes
from fragreel.quake2.normals import NORMALS
from fragreel.sample.arena.materials import LIVERIES
from fragreel.sample.art.imagefiles import image_of, pcx_bytes, png_bytes
from fragreel.sample.match.players import flag_model
from fragreel.sample.match.snapshots import STANDING_FLAG

SWATCH, SKIN_SIZE = 16, (320, 64)
COMMON_SKIN = "models/sample/skin.pcx"


def model_files(paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The models at these paths, and every skin."""
    skins = {flag_model(team): f"players/male/ctf_{team.name[0]}.pcx" for team in LIVERIES}
    colours = {COMMON_SKIN: (0.5, 0.5, 0.5)} | {skins[flag_model(team)]: team.paint for team in LIVERIES}
    for path, colour in colours.items():
        image = image_of(_skin(colour))
        yield path, pcx_bytes(image)
        yield path.replace(".pcx", ".png"), png_bytes(image)
    for path in paths:
        yield path, md2_bytes(_frames(path), skins.get(path, COMMON_SKIN))


def _frames(path: str) -> list[Mesh]:
    figure = figure_for(path)
    if is_flag(path):
        carried = carried_flag()
        return [carried.pose(frame % 16) for frame in range(STANDING_FLAG.start)] + [
            figure.pose(frame) for frame in range(16)
        ]
    return [figure.pose(frame) for frame in range(figure.frame_count)]


def _skin(team: Vec3) -> Floats:
    row = np.repeat([finish.colour for finish in finishes(team)], SWATCH, axis=0)
    return np.tile(row, (SKIN_SIZE[1], 1, 1))


def md2_bytes(frames: Sequence[Mesh], skin: str) -> bytes:
    mesh = frames[0]
    uv = np.column_stack([mesh.paints * SWATCH + SWATCH // 2, np.full(len(mesh.paints), 32)])
    clockwise = mesh.triangles[:, ::-1]
    packed = [_packed_frame(frame, number) for number, frame in enumerate(frames)]
    lumps = [
        struct.pack("64s", skin.encode()),
        uv.astype("<i2").tobytes(),
        np.hstack([clockwise, clockwise]).astype("<u2").tobytes(),
        b"".join(packed),
        bytes(4),
    ]
    header = struct.Struct("<4s16i")
    offsets = np.cumsum([header.size, *map(len, lumps)])
    counts = 1, len(uv), len(uv), len(clockwise), 1, len(frames)
    return header.pack(b"IDP2", 8, *SKIN_SIZE, len(packed[0]), *counts, *offsets) + b"".join(lumps)


def _packed_frame(mesh: Mesh, number: int) -> bytes:
    low = mesh.positions.min(axis=0)
    step = np.maximum(mesh.positions.max(axis=0) - low, 1e-3) / 255
    normals = np.argmax(mesh.normals() @ np.transpose(NORMALS), axis=1)
    vertices = np.column_stack([np.rint((mesh.positions - low) / step), normals]).astype(np.uint8)
    return struct.pack("<6f16s", *step, *low, f"frame{number}".encode()) + vertices.tobytes()
