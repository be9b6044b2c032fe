"""The points of walls, models and particles, and what each brings to its pixels: twins of the `.vert.glsl` files."""

import math

import numpy as np

from fragreel.core.compiling import compiled, compiled_with
from fragreel.core.geometry import Vec3
from fragreel.renderer.picture.base.arrays import Integers, Singles
from fragreel.renderer.picture.effects import particles
from fragreel.renderer.picture.effects.particles import ParticleShape
from fragreel.renderer.picture.scenery.faces import Indexes
from fragreel.renderer.picture.software import layout
from fragreel.renderer.picture.software.layout import (
    CELL,
    COLOUR,
    OPACITY,
    PAINT_COLUMNS,
    RIPPLE,
    SPREAD,
    SURFACE_ID,
)

_FIRST_WALL_ID, _LAST_WALL_ID = 0.01, 0.91
_KEY, _GLOW = (0.42, 0.28, 0.86), 1.7
_BEAM, _SHAPES = int(ParticleShape.BEAM), len(ParticleShape)


@compiled
def _dot(one: Vec3, other: Vec3) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@compiled
def _added(start: Vec3, step: Vec3, times: float) -> Vec3:
    return start[0] + step[0] * times, start[1] + step[1] * times, start[2] + step[2] * times


@compiled
def _unit(vector: Vec3) -> Vec3:
    x, y, z = vector[0] + 1e-7, vector[1] + 1e-7, vector[2] + 1e-7
    scale = 1 / math.sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@compiled
def _cross(one: Vec3, other: Vec3) -> Vec3:
    return (
        one[1] * other[2] - one[2] * other[1],
        one[2] * other[0] - one[0] * other[2],
        one[0] * other[1] - one[1] * other[0],
    )


@compiled
def _vector(rows: Singles, row: int, column: int) -> Vec3:
    return np.float64(rows[row, column]), np.float64(rows[row, column + 1]), np.float64(rows[row, column + 2])


@compiled
def _smoothstep(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@compiled_with(layout)
def wall_points(
    faces: Indexes,
    mesh: tuple[Indexes, Indexes, Singles, Singles, Singles],
    is_lit: bool,
    frame: int,
    time: float,
    eye: Vec3,
    pixel: float,
    gain: Vec3,
) -> tuple[Singles, Integers, Singles]:
    """The points of these faces in turn, where each face's start, and their paints.

    `mesh` has each face's first corner and number of them, then the `corners`, `surfaces` and `cells` of a `WallMesh`.
    """
    first_corners, corner_counts, corners, surfaces, cells = mesh
    starts, paints = np.empty(len(faces) + 1, np.int32), np.empty((len(faces), PAINT_COLUMNS), np.float32)
    starts[0] = 0
    for index in range(len(faces)):
        starts[index + 1] = starts[index] + corner_counts[faces[index]]
    points = np.empty((starts[len(faces)], 7), np.float32)
    for index in range(len(faces)):
        face = faces[index]
        cell, first = int(surfaces[face, 0]) + frame % int(surfaces[face, 1]), first_corners[face]
        flow, ripple, opacity = _vector(surfaces, face, 4)
        normal, distance = _vector(surfaces, face, 7), surfaces[face, 10]
        fineness = 0.0
        for axis in range(2):
            scale = 1 / np.float64(cells[cell, 4 + axis])
            fineness = max(fineness, surfaces[face, 2 + axis] * scale * cells[cell, 2 + axis])
            paints[index, CELL + axis], paints[index, CELL + 2 + axis] = cells[cell, axis], cells[cell, 2 + axis]
            paints[index, RIPPLE + axis] = ripple * scale
            # Whole widths of the texture are taken off, since single precision has few digits to spare.
            shift = np.floor(corners[first, 3 + axis] * scale) + (0.0 if axis else flow * time * scale % 1)
            for corner in range(corner_counts[face]):
                point, own = starts[index] + corner, first + corner
                points[point, axis], points[point, 2] = corners[own, axis], corners[own, 2]
                points[point, 3 + axis] = corners[own, 3 + axis] * scale - shift
                points[point, 5 + axis] = corners[own, 5 + axis] if is_lit else corners[own, 4 - axis] / 16
        paints[index, SPREAD], paints[index, SPREAD + 1] = pixel * fineness, 1 / max(_dot(normal, eye) - distance, 0.01)
        scattered = (_dot(normal, (3.137, 5.419, 7.793)) + 0.0731 * distance) % 1
        surface_id = _FIRST_WALL_ID + (_LAST_WALL_ID - _FIRST_WALL_ID) * scattered if is_lit else 1.0
        paints[index, SURFACE_ID], paints[index, OPACITY] = 255 * surface_id + 0.5, opacity
        paints[index, RIPPLE + 2] = time % math.tau
        for part in range(3):
            paints[index, COLOUR + part] = gain[part]
    return points, starts, paints


@compiled
def model_points(pose: Singles, paint: Singles, placing: Singles, eye: Vec3, shading: Singles) -> Singles:
    """`shading` has the four rows that `model.vert.glsl` names."""
    points = np.empty((len(pose), 11), np.float32)
    for vertex in range(len(pose)):
        point, facing = _vector(placing, 3, 0), (0.0, 0.0, 0.0)
        for axis in range(3):
            point = _added(point, _vector(placing, axis, 0), np.float64(pose[vertex, axis]))
            facing = _added(facing, _vector(placing, axis, 0), np.float64(pose[vertex, 3 + axis]))
        facing, to_eye = _unit(facing), _unit(_added(eye, point, -1.0))
        head_on, key = min(max(_dot(facing, to_eye), 0.0), 1.0), _dot(facing, _KEY)
        steady = 0.52 + 0.16 * key + 0.42 * max(key, 0.0) + 0.34 * head_on
        flash = max(0.35 + 0.65 * _dot(facing, _vector(shading, 2, 0)), 0.0)
        glow, rim = max(paint[vertex, 2], shading[2, 3]), (1.001 - head_on) ** 4
        shine = max(_dot(facing, _unit(_added(_KEY, to_eye, 1.0))), 1e-3) ** 14 * shading[1, 3]
        points[vertex, 3], points[vertex, 4] = paint[vertex, 0], paint[vertex, 1]
        for part in range(3):
            lit = shading[0, part] * steady + shading[1, part] * flash
            points[vertex, part] = point[part]
            points[vertex, 5 + part] = (lit + (_GLOW - lit) * glow) * shading[0, 3]
            points[vertex, 8 + part] = shading[0, part] * shine + shading[3, part] * rim
    return points


@compiled_with(particles)
def particle_points(rows: Singles, eye: Vec3, time: float, spread: float, pixel: float) -> Singles:
    """Four points for each particle that shows. The columns of `rows` are the inputs of `particle.vert.glsl`."""
    points, count = np.empty((4 * len(rows), 9), np.float32), 0
    for row in range(len(rows)):
        young_radius, old_radius, drag = _vector(rows, row, 20)
        streak, turn, fade = _vector(rows, row, 24)
        age, shape = max(np.float32(time) - rows[row, 3], 0.0), rows[row, 23]
        spent, drag = age / rows[row, 7], max(drag, 0.01)
        slowed, velocity, fall = math.exp(-drag * age), _vector(rows, row, 4), (0.0, 0.0, -rows[row, 11] * age)
        reach = _added(_vector(rows, row, 8), _added(fall, velocity, slowed), min(streak, age))
        middle = _added(_added(_vector(rows, row, 0), velocity, (1 - slowed) / drag), fall, 0.5 * age)
        radius, is_round = young_radius + (old_radius - young_radius) * spent * (2 - spent), _dot(reach, reach) < 1e-6
        cosine, sine = (math.cos(turn), math.sin(turn)) if is_round else (1.0, 0.0)
        shows = False
        for corner in range(4):
            x, y, at = 2.0 * (corner & 1) - 1, 2.0 * (corner >> 1) - 1, count + corner
            point = _added(middle, reach, y)
            to_eye = _added(eye, point, -1.0)
            distance, to_eye = max(math.sqrt(_dot(to_eye, to_eye)), 0.01), _unit(to_eye)
            across = _unit(_cross((0.001, 0.0, 1.0) if is_round else reach, to_eye))
            drawn = max(radius, 1.3 * pixel * distance)
            point = _added(point, across, (cosine * x - sine * y) * drawn)
            point = _added(point, _cross(to_eye, across), 0.0 if shape == _BEAM else (sine * x + cosine * y) * drawn)
            point = _added(point, _added(eye, point, -1.0), min(0.7 * radius / distance, 0.5))
            if fade > 0 and shape != _BEAM:
                clear_of_lens = _smoothstep(2.0, 5.0, distance * spread / max(radius, 16.0))
            else:
                clear_of_lens = _smoothstep(1.2, 3.5, distance / max(radius, 8.0))
            points[at, 0], points[at, 1], points[at, 2] = point
            points[at, 3], points[at, 4] = (shape + 0.5 + 0.49 * x) / _SHAPES, 0.5 + 0.49 * y
            for part in range(4):
                colour = rows[row, 12 + part] + (rows[row, 16 + part] - rows[row, 12 + part]) * spent
                points[at, 5 + part] = colour * (1 - fade * spent * spent) * radius / drawn * clear_of_lens
                shows |= points[at, 5 + part] >= (0.004 if is_round else 0.0)
        count += 4 * shows
    return points[:count]
