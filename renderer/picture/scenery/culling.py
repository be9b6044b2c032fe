"""Which faces and places a camera may see, by the map's potentially visible sets and the edges of the picture."""

from functools import lru_cache

import numpy as np

from fragreel.core.compiling import compiled, floats
from fragreel.core.geometry import Bools, Vec3
from fragreel.quake2.assets.bsp import Bsp
from fragreel.renderer.picture.base.arrays import Singles
from fragreel.renderer.picture.base.lens import Lens
from fragreel.renderer.picture.scenery.faces import Faces, Indexes, spans

_SURFACE_REACH = 16.0
"""An eye this near a water surface sees both sides of it, though the map may keep them apart."""


class Culler:
    def __init__(self, bsp: Bsp, faces: Faces) -> None:
        self._bsp, self._faces = bsp, faces
        self._clusters = bsp.leafs["cluster"].astype(np.int64)
        self._rooms = np.flatnonzero(self._clusters >= 0)
        self._boxes = np.hstack([bsp.leafs[end][self._rooms] for end in ("mins", "maxs")]).T.astype(np.float32, "C")
        self._in_world = np.zeros(len(faces.drawn), np.bool_)
        self._in_world[self.model_faces(0)] = True
        self._faces_from = lru_cache(64)(self._faces_from_clusters)
        self._rooms_from = lru_cache(64)(lambda clusters: self._leafs_from_clusters(clusters)[self._rooms])

    def model_faces(self, model: int) -> Indexes:
        first = int(self._bsp.models["first_face"][model])
        return first + np.flatnonzero(self._faces.drawn[first : first + int(self._bsp.models["face_count"][model])])

    def clusters_at(self, eye: Vec3) -> frozenset[int]:
        """Where the eye is. Cluster -1, which sees everything, is within a wall or outside the map."""
        x, y, z = eye
        rises = (0, _SURFACE_REACH, -_SURFACE_REACH)
        here, *near = (int(self._clusters[self._bsp.leaf_at((x, y, z + rise))]) for rise in rises)
        return frozenset([here, *(cluster for cluster in near if cluster >= 0)])

    def world_faces(self, lens: Lens, clusters: frozenset[int]) -> Indexes:
        """The world's faces that may be in the picture, nearest first."""
        candidates = self._faces_from(clusters)
        framed = lens.sees(self._faces.centres.take(candidates, axis=0), self._faces.radii[candidates])
        return self.facing(candidates[framed], lens.eye)

    def facing(self, faces: Indexes, eye: Vec3) -> Indexes:
        """Those of `faces` whose front is towards the eye, nearest first."""
        every = self._faces
        faces, gaps = _turned_to(floats(eye), faces, every.normals, every.distances, every.mins, every.maxs)
        return faces[gaps.argsort(kind="stable")]

    def may_see(self, clusters: frozenset[int], centre: Vec3, radius: float) -> bool:
        """Whether any of a sphere is in a part of the map that can be seen from these clusters."""
        return _may_see(self._boxes, self._rooms_from(clusters), floats(centre), float(radius))

    def _leafs_from_clusters(self, clusters: frozenset[int]) -> Bools:
        seen = np.logical_or.reduce([self._bsp.visible_clusters(cluster) for cluster in clusters])
        return np.asarray(np.append(seen, False)[self._clusters])

    def _faces_from_clusters(self, clusters: frozenset[int]) -> Indexes:
        if -1 in clusters:
            return np.flatnonzero(self._in_world)
        leafs = self._bsp.leafs[self._leafs_from_clusters(clusters)]
        seen = np.zeros_like(self._in_world)
        seen[self._bsp.leaf_faces[spans(leafs["first_face"], leafs["face_count"])]] = True
        return np.flatnonzero(seen & self._in_world)


@compiled
def _turned_to(
    eye: Vec3, faces: Indexes, normals: Singles, distances: Singles, mins: Singles, maxs: Singles
) -> tuple[Indexes, Singles]:
    """The faces whose front is towards the eye, and the square of its distance from the box round each."""
    found, gaps, count = np.empty(len(faces), np.int64), np.empty(len(faces), np.float32), 0
    for face in faces:
        height, gap = 0.0, 0.0
        for axis in range(3):
            height += normals[face, axis] * eye[axis]
            gap += max(mins[face, axis] - eye[axis], eye[axis] - maxs[face, axis], 0.0) ** 2
        found[count], gaps[count] = face, gap
        count += int(height > distances[face])
    return found[:count], gaps[:count]


@compiled
def _may_see(boxes: Singles, seen: Bools, centre: Vec3, radius: float) -> bool:
    """Whether the cube round a sphere touches a box that is `seen`, or else none. Each box is a column."""
    x, y, z = centre
    left, near, low = np.float32(x - radius), np.float32(y - radius), np.float32(z - radius)
    right, far, high = np.float32(x + radius), np.float32(y + radius), np.float32(z + radius)
    touches_any = touches_seen = False
    for box in range(len(seen)):
        touches = (boxes[0, box] <= right) & (boxes[1, box] <= far) & (boxes[2, box] <= high)
        touches &= (boxes[3, box] >= left) & (boxes[4, box] >= near) & (boxes[5, box] >= low)
        touches_any, touches_seen = touches_any | touches, touches_seen | touches & seen[box]
    return touches_seen or not touches_any
