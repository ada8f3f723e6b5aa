"""Which cells of a grid belong to which features."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Array, split_by
from ..backend import POINT, Shapes
from ..grid import Window

_ONE_MORE = float(2**32)
"""Each feature burns this plus its position, so that a sum also counts the features."""
_GROUPS_A_PASS = 64
"""A cell has one bit for each group that has taken it."""


class Footprints:
    """These are shapes in cell coordinates. A polygon has the cells whose centres it holds."""

    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self._boxes = np.floor(shapes.bounds()).T.copy()

    def near(self, window: Window, among: Array | None = None) -> Array:
        """Return the features whose boxes meet a window, of all or of those in `among`."""
        left, top, right, bottom = self._boxes if among is None else self._boxes[:, among]
        meets = (bottom >= window.row) & (top < window.row + window.height)
        meets &= (right >= window.col) & (left < window.col + window.width)
        return np.flatnonzero(meets) if among is None else among[meets]

    def first(self, window: Window) -> Array:
        """Return for each cell the first feature that has it, or -1."""
        features = self.near(window)[::-1]
        return self.shapes.take(features).burn((features + 1).astype(np.int32), window) - 1

    def members(self, window: Window, among: Array) -> tuple[Array, Array, Array]:
        """Return each feature, row and column that belong together. Features may overlap."""
        features = self.near(window, among)
        if not len(features):
            return features, features, features
        left, top, right, bottom = self._boxes[:, features]
        around = Window.around(np.append(top, bottom), np.append(left, right))
        around = around.clipped(window) or window
        # One pass counts the features in a cell and, where there is only one, names it.
        values = np.arange(len(features)) + _ONE_MORE
        burned = self.shapes.take(features).burn(values, around, add=True)
        rows, cols = np.nonzero(burned)
        which = (burned[rows, cols] - _ONE_MORE).astype(np.int64)
        shared = which >= _ONE_MORE
        alone = ~shared if shared.any() else slice(None)
        parts = [(features[which[alone]], rows[alone] + around.row, cols[alone] + around.col)]
        if shared.any():
            parts += self._shared(features, burned >= 2 * _ONE_MORE, around)
        owners, rows, cols = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        return owners, rows, cols

    def _shared(
        self, features: Array, shared: Array, window: Window
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield the members among the cells that several features have, burning those apart."""
        corner = np.array([[window.col], [window.row]] * 2)
        limit = np.array([[window.width], [window.height]] * 2)
        boxes = self._boxes[:, features] - corner
        boxes[2:] += 1  # The right and the bottom become exclusive.
        boxes = boxes.clip(0, limit).astype(np.intp)
        left, top, right, bottom = boxes
        # A summed-area table gives the number of shared cells in each box.
        total = np.pad(shared.cumsum(axis=0, dtype=np.int32).cumsum(axis=1), ((1, 0), (1, 0)))
        in_box = total[bottom, right] - total[top, right] - total[bottom, left] + total[top, left]
        involved = in_box > 0
        features = features[involved]
        boxes = boxes[:, involved]
        for group in _groups_apart(boxes, window.shape):
            chosen = features[group]
            left, top, right, bottom = boxes[:, group]
            part = Window.around(np.append(top, bottom - 1), np.append(left, right - 1))
            inside = part.within(Window(0, 0, *window.shape))
            part = part.moved(window.row, window.col)
            burned = self.shapes.take(chosen).burn((chosen + 1).astype(np.int32), part)
            rows, cols = np.nonzero((burned > 0) & shared[inside])
            yield burned[rows, cols] - 1, rows + part.row, cols + part.col

    def underneath(self, features: Array, grid_window: Window) -> tuple[Array, Array, Array]:
        """Return the feature, row and column of the cells under some features.

        Every point of a point feature has a cell, and any other feature has one.
        """
        pointlike = self.shapes.take(features).dimensions() == POINT
        points = features[pointlike]
        others = features[~pointlike]
        vertices, _, which = self.shapes.take(points).vertices()
        owners = np.append(points[which], others)
        interior_points = self.shapes.take(others).interior_points()
        cols, rows = np.floor(np.vstack([vertices, interior_points])).T
        inside = grid_window.holds(rows, cols)
        return owners[inside], rows[inside].astype(np.intp), cols[inside].astype(np.intp)


def _groups_apart(boxes: Array, shape: tuple[int, int]) -> list[Array]:
    """Return the positions of boxes, in groups within which no two share a cell."""
    taken = np.zeros(shape, np.uint64)
    groups = np.empty(boxes.shape[1], np.intp)
    waiting = list(enumerate(boxes.T.tolist()))
    offset = 0
    while waiting:
        crowded = []
        for index, (left, top, right, bottom) in waiting:
            patch = taken[top:bottom, left:right]
            used = int(np.bitwise_or.reduce(patch, axis=None))
            free = ~used & (used + 1)  # This is the lowest bit that is not set.
            if free.bit_length() > _GROUPS_A_PASS:
                crowded.append((index, [left, top, right, bottom]))
            else:
                patch |= np.uint64(free)
                groups[index] = offset + free.bit_length()
        taken[:] = 0
        waiting = crowded
        offset = offset + _GROUPS_A_PASS
    return split_by(groups)
