"""Where the coordinates lie in an array of WKB, so that NumPy can read and move them.

PyQGIS hands out one vertex a call, which is a hundred times slower. The WKB is QGIS's own: 2D,
with no curves, and little-endian.
"""

from itertools import pairwise
from struct import Struct

import numpy as np

from geo_rough.core.arrays import Array, ranges
from geo_rough.spatial.backend import NO_SHAPE

_POINT = 1
_LINE = 2
_POLYGON = 3
_COLLECTION = 7

_HEAD_BYTES = 5
"""A geometry starts with a byte for its byte order, and four for its type."""
_COUNT_BYTES = 4
VERTEX_BYTES = 16
_VERTEX = np.dtype(f"V{VERTEX_BYTES}")
_read_type_and_count = Struct("<xII").unpack_from
_read_count = Struct("<I").unpack_from


def objects(items: list[object]) -> Array:
    """Return an array with one Python object for each item, even where those are sequences."""
    return np.fromiter(items, object, len(items))


def point_wkb(x: Array, y: Array) -> Array:
    """Return the WKB of a point at each pair of coordinates."""
    fields = [("little_endian", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")]
    records = np.empty(len(x), fields)
    records["little_endian"] = 1
    records["type"] = _POINT
    records["x"] = x
    records["y"] = y
    return objects(records.view(f"V{records.itemsize}").tolist())


def is_collection(wkb: bytes) -> bool:
    """Return whether flat WKB is a collection, whose members may differ in type."""
    return wkb[1] == _COLLECTION


def is_flat(wkb: bytes) -> bool:
    """Return whether WKB is of one of the six basic types, with no Z or M."""
    return int.from_bytes(wkb[1:_HEAD_BYTES], "little") < _COLLECTION


class Layout:
    """The parts and paths in an array of WKB, with None for a null geometry.

    Each part is a point, a line or a polygon. Each path is a point, a line or a ring.
    """

    def __init__(self, wkb: Array) -> None:
        blobs = [blob or b"" for blob in wkb.tolist()]
        self._ends = np.cumsum(np.fromiter(map(len, blobs), np.int64, len(blobs)))
        self._bytes = b"".join(blobs)
        parts, paths = _walk(self._bytes)
        self._part_starts, self._part_ends, kinds = np.array(parts, np.int64).reshape(-1, 3).T
        self._path_starts, self._path_sizes = np.array(paths, np.int64).reshape(-1, 2).T
        self._part_dimensions = kinds - _POINT
        self._part_owners = np.searchsorted(self._ends, self._part_starts, "right")
        self.dimensions = np.full(len(blobs), NO_SHAPE)
        np.maximum.at(self.dimensions, self._part_owners, self._part_dimensions)

    def _vertex_offsets(self) -> Array:
        places_in_path = ranges(np.zeros_like(self._path_sizes), self._path_sizes)
        path_starts = np.repeat(self._path_starts, self._path_sizes)
        return np.asarray(path_starts + VERTEX_BYTES * places_in_path)

    def vertices(self) -> tuple[Array, Array, Array]:
        """Return every vertex's (x, y), its path, and its geometry."""
        points = _vertex_at_each_byte(self._bytes)[self._vertex_offsets()]
        owners = np.searchsorted(self._ends, self._path_starts, "right")
        path = np.repeat(np.arange(len(owners)), self._path_sizes)
        return points.view("<f8").reshape(-1, 2), path, owners[path]

    def with_points(self, points: Array) -> Array:
        """Return the WKB with another (x, y) for every vertex."""
        data = bytearray(self._bytes)
        vertices = np.ascontiguousarray(points).view(_VERTEX).ravel()
        _vertex_at_each_byte(data)[self._vertex_offsets()] = vertices
        moved = bytes(data)
        spans = pairwise([0, *self._ends.tolist()])
        return objects([moved[start:end] or None for start, end in spans])

    def main_parts(self) -> tuple[list[bytes], Array]:
        """Return parts and their owners, without the points and lines that lie beside polygons."""
        main = self._part_dimensions == self.dimensions[self._part_owners]
        spans = zip(self._part_starts[main].tolist(), self._part_ends[main].tolist(), strict=True)
        return [self._bytes[start:end] for start, end in spans], self._part_owners[main]


def _vertex_at_each_byte(data: bytes | bytearray) -> Array:
    """Return a view of the 16 bytes that start at each byte, as coordinates are not aligned."""
    count = max(len(data) - VERTEX_BYTES + 1, 0)
    return np.ndarray((count,), _VERTEX, data, strides=(1,))


def _walk(data: bytes) -> tuple[list[int], list[int]]:
    """Return the start, end and type of each part, and the start and size of each path.

    Both lists are flat.
    """
    parts: list[int] = []
    paths: list[int] = []
    end = len(data)
    # A count is read with every head, so the last head needs room for one.
    data += bytes(_COUNT_BYTES)
    place = 0
    while place < end:
        start = place
        kind, count = _read_type_and_count(data, place)
        place += _HEAD_BYTES + _COUNT_BYTES
        if kind == _POINT:
            paths += (start + _HEAD_BYTES, 1)
            place = start + _HEAD_BYTES + VERTEX_BYTES
        elif kind == _LINE and count:
            paths += (place, count)
            place += VERTEX_BYTES * count
        elif kind == _POLYGON and count:
            for _ in range(count):
                (size,) = _read_count(data, place)
                paths += (place + _COUNT_BYTES, size)
                place += _COUNT_BYTES + VERTEX_BYTES * size
        else:
            # A collection's members follow its head directly.
            continue
        parts += (start, place, kind)
    return parts, paths
