"""Where the coordinates lie in an array of WKB, so that NumPy can read and move them.

PyQGIS hands out one vertex a call, which is a hundred times slower. The WKB is QGIS's own: 2D,
with no curves, and little-endian.
"""

from struct import Struct

import numpy as np

from geo_rough.core.arrays import Array, ranges

_HEAD, _COUNT = Struct("<xII").unpack_from, Struct("<I").unpack_from
_POINT, _LINE, _POLYGON = 1, 2, 3
_PAIR = np.dtype("V16")


def objects(items: list[object]) -> Array:
    return np.fromiter(items, object, len(items))


class Layout:
    """Each part is a point, a line or a polygon. Each path is a point, a line or a ring."""

    def __init__(self, wkb: Array) -> None:
        blobs = [blob or b"" for blob in wkb.tolist()]
        self._ends = np.cumsum(np.fromiter(map(len, blobs), np.int64, len(blobs)))
        self._bytes = b"".join(blobs)
        parts, paths = _walk(self._bytes + bytes(4))
        self._part_starts, self._part_ends, kinds = np.array(parts, np.int64).reshape(-1, 3).T
        self._path_starts, self._path_sizes = np.array(paths, np.int64).reshape(-1, 2).T
        self._part_dimensions = kinds - 1
        self._part_owners = np.searchsorted(self._ends, self._part_starts, "right")
        self.dimensions = np.full(len(blobs), -1)
        np.maximum.at(self.dimensions, self._part_owners, self._part_dimensions)

    def _places(self) -> Array:
        within = ranges(0 * self._path_sizes, self._path_sizes)
        return np.asarray(np.repeat(self._path_starts, self._path_sizes) + 16 * within)

    @staticmethod
    def _pairs_in(data: bytes | bytearray) -> Array:
        """The 16 bytes that start at each byte, as coordinates are not aligned."""
        return np.ndarray((max(len(data) - 15, 0),), _PAIR, data, strides=(1,))

    def vertices(self) -> tuple[Array, Array, Array]:
        points = self._pairs_in(self._bytes)[self._places()].view("<f8").reshape(-1, 2)
        owners = np.searchsorted(self._ends, self._path_starts, "right")
        path = np.repeat(np.arange(len(owners)), self._path_sizes)
        return points, path, owners[path]

    def with_points(self, points: Array) -> Array:
        data = bytearray(self._bytes)
        self._pairs_in(data)[self._places()] = np.ascontiguousarray(points).view(_PAIR).ravel()
        ends, moved = self._ends.tolist(), bytes(data)
        return objects([moved[a:b] or None for a, b in zip([0, *ends], ends, strict=False)])

    def main_parts(self) -> tuple[list[bytes], Array]:
        """Parts and their owners, without the points and lines that lie beside polygons."""
        main = self._part_dimensions == self.dimensions[self._part_owners]
        spans = zip(self._part_starts[main].tolist(), self._part_ends[main].tolist(), strict=True)
        return [self._bytes[start:end] for start, end in spans], self._part_owners[main]


def _walk(data: bytes) -> tuple[list[int], list[int]]:
    """The start, end and type of each part, and the start and size of each path, flattened."""
    parts: list[int] = []
    paths: list[int] = []
    place, end = 0, len(data) - 4
    while place < end:
        start, (kind, count) = place, _HEAD(data, place)
        place += 9
        if kind == _POINT:
            paths += (start + 5, 1)
            place = start + 21
        elif kind == _LINE and count:
            paths += (place, count)
            place += 16 * count
        elif kind == _POLYGON and count:
            for _ in range(count):
                (size,) = _COUNT(data, place)
                paths += (place + 4, size)
                place += 4 + 16 * size
        else:
            # A collection's members follow its head directly.
            continue
        parts += (start, place, kind)
    return parts, paths
