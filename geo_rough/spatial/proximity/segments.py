"""Shapes as straight segments, for measuring from many cells at once."""

from __future__ import annotations

import numpy as np

from ...core.arrays import Array, ranges, run_starts
from ..backend import Shapes

_BUCKET = 64


class Segments:
    """These are all the edges of some shapes, in order. A point is an edge of no length."""

    def __init__(self, shapes: Shapes) -> None:
        points, path, owner = shapes.vertices()
        goes_on = np.append(path[1:] == path[:-1], False)
        starts_path = np.zeros(len(path), bool)
        starts_path[run_starts(path)] = True
        first = np.flatnonzero(goes_on | starts_path)
        second = np.where(goes_on[first], first + 1, first)
        start = points[first].T
        end = points[second].T
        step = end - start
        squared = (step**2).sum(axis=0)
        self.owners: Array = owner[first]
        inverse = 1 / np.where(squared > 0, squared, np.inf)
        self.table: Array = np.array([*start, *step, inverse])
        """Each segment has a column: x, y, step in x, step in y, and 1 / length²."""
        self.only_points = not squared.any()
        self._fill_buckets(start, end)

    def _fill_buckets(self, start: Array, end: Array) -> None:
        """Put neighbouring segments in buckets, which let a block skip most of a large layer."""
        buckets_a_strip = int((len(self) / _BUCKET) ** 0.5 + 1)
        ranks_in_x = np.argsort(np.argsort(start[0]))
        strips = ranks_in_x // (_BUCKET * buckets_a_strip)
        self._order = np.lexsort((start[1], strips))
        self._starts = np.arange(0, len(self), _BUCKET)
        lows = np.minimum(start, end)[:, self._order]
        highs = np.maximum(start, end)[:, self._order]
        self._low = np.minimum.reduceat(lows, self._starts, axis=1)
        self._high = np.maximum.reduceat(highs, self._starts, axis=1)
        self._sample = start[:, self._order[self._starts]]

    def __len__(self) -> int:
        return len(self.owners)

    def of_shape(self, shape: int) -> Array:
        """Return the segments of the shape at a position."""
        start, stop = np.searchsorted(self.owners, [shape, shape + 1])
        return np.arange(start, stop)

    def reach(self, x: float, y: float) -> float:
        """Return a distance from a point within which some segment surely lies."""
        return float(np.hypot(self._sample[0] - x, self._sample[1] - y).min())

    def around(self, x: float, y: float, distance: float) -> Array:
        """Return in order all the segments within a distance of a point, and some more."""
        point = np.array([[x], [y]])
        gaps = np.maximum(np.maximum(self._low - point, point - self._high), 0)
        starts = self._starts[np.hypot(*gaps) <= distance]
        sizes = np.minimum(len(self) - starts, _BUCKET)
        return np.sort(self._order[ranges(starts, sizes)])

    def offsets(self, which: Array, x: Array, y: Array) -> tuple[Array, Array]:
        """Return the step from each point to its segment. `which` runs along the last axis."""
        if self.only_points:
            return self.table[0].take(which) - x, self.table[1].take(which) - y
        start_x, start_y, step_x, step_y, inverse = self.table.take(which, axis=1)
        east = start_x - x
        north = start_y - y
        back = east * (step_x * inverse)
        scratch = north * (step_y * inverse)
        back += scratch
        np.clip(back, -1, 0, out=back)
        east -= np.multiply(back, step_x, out=scratch)
        north -= np.multiply(back, step_y, out=scratch)
        return east, north

    def squared_distances(self, which: Array, x: Array, y: Array) -> Array:
        """Return the squared length of each of the `offsets`."""
        east, north = self.offsets(which, x, y)
        east *= east
        east += np.multiply(north, north, out=north)
        return east
