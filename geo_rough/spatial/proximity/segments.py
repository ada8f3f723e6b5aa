"""Shapes as straight segments, for measuring from many cells at once."""

from __future__ import annotations

import numpy as np

from ...core.arrays import Array, ranges, run_starts
from ..backend import Shapes

_BUCKET = 64


class Segments:
    """Every edge of every shape, in the shapes' order. A point is an edge of no length."""

    def __init__(self, shapes: Shapes) -> None:
        points, path, owner = shapes.vertices()
        goes_on = np.append(path[1:] == path[:-1], False)
        alone = np.zeros(len(path), bool)
        alone[run_starts(path)] = True
        first = np.flatnonzero(goes_on | alone)
        start, end = points[first].T, points[first + goes_on[first]].T
        step = end - start
        squared = (step**2).sum(axis=0)
        self.owners: Array = owner[first]
        self.table: Array = np.array([*start, *step, 1 / np.where(squared > 0, squared, np.inf)])
        """One column a segment: x, y, step in x, step in y, and 1 / length²."""
        self.only_points = not squared.any()
        # Buckets of neighbouring segments let a block skip most of a large layer.
        strips = np.argsort(np.argsort(start[0])) // (
            _BUCKET * int((len(first) / _BUCKET) ** 0.5 + 1)
        )
        self._order = np.lexsort((start[1], strips))
        self._starts = np.arange(0, len(first), _BUCKET)
        self._low = np.minimum.reduceat(
            np.minimum(start, end)[:, self._order], self._starts, axis=1
        )
        self._high = np.maximum.reduceat(
            np.maximum(start, end)[:, self._order], self._starts, axis=1
        )
        self._sample = start[:, self._order[self._starts]]

    def __len__(self) -> int:
        return len(self.owners)

    def of_shape(self, shape: int) -> Array:
        """Return the segments of the shape at a position."""
        start, stop = np.searchsorted(self.owners, [shape, shape + 1])
        return np.arange(start, stop)

    def reach(self, x: float, y: float) -> float:
        """A distance from a point within which some segment surely lies."""
        return float(np.hypot(self._sample[0] - x, self._sample[1] - y).min())

    def around(self, x: float, y: float, distance: float) -> Array:
        """In order, all segments within a distance of a point, and some more."""
        point = np.array([[x], [y]])
        gaps = np.maximum(np.maximum(self._low - point, point - self._high), 0)
        starts = self._starts[np.hypot(*gaps) <= distance]
        return np.sort(self._order[ranges(starts, np.minimum(len(self) - starts, _BUCKET))])

    def offsets(self, which: Array, x: Array, y: Array) -> tuple[Array, Array]:
        """The step from each point to its segment. `which` runs along the last axis."""
        if self.only_points:
            return self.table[0].take(which) - x, self.table[1].take(which) - y
        start_x, start_y, step_x, step_y, inverse = self.table.take(which, axis=1)
        east, north = start_x - x, start_y - y
        back = east * (step_x * inverse)
        scratch = north * (step_y * inverse)
        back += scratch
        np.clip(back, -1, 0, out=back)
        east -= np.multiply(back, step_x, out=scratch)
        north -= np.multiply(back, step_y, out=scratch)
        return east, north

    def squared_distances(self, which: Array, x: Array, y: Array) -> Array:
        east, north = self.offsets(which, x, y)
        east *= east
        east += np.multiply(north, north, out=north)
        return east
