"""A square block of cell centres, split in four again and again down to small leaves."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, run_starts
from ..grid import Window
from ..rows import Cells

BLOCK, LEAF = 256, 4
SLACK = 1e-6
"""Metres added to every bound, so that rounding never discards a segment that counts."""


@functools.cache
def _leaf_order(size: int) -> tuple[Array, Array]:
    """Cell numbers as (cell of leaf, leaf) and the way back. Node n's children are n + k·nodes."""
    leaves = np.zeros(1, np.intp)
    half = size // 2
    while half >= LEAF:
        leaves = (np.array([0, half, half * size, half * size + half])[:, None] + leaves).ravel()
        half //= 2
    within = (np.arange(LEAF)[:, None] * size + np.arange(LEAF)).ravel()
    order = within[:, None] + leaves
    return order, np.argsort(order.ravel())


class Level(NamedTuple):
    """The centres of the nodes of one size, and a radius that holds any node's cells."""

    x: Array
    y: Array
    radius: float

    def centres(self, nodes: Array) -> tuple[Array, Array]:
        return self.x.take(nodes), self.y.take(nodes)


class Block:
    """`x` and `y` are ground coordinates as (cell of leaf, leaf). `levels` start at the root."""

    def __init__(self, x: Array, y: Array) -> None:
        self._size = len(x)
        self.x, self.y = self.as_leaves(x), self.as_leaves(y)
        centre_x, centre_y = (self.x[0] + self.x[-1]) / 2, (self.y[0] + self.y[-1]) / 2
        corners = [0, LEAF - 1, -LEAF, -1]
        radius = 1.001 * float(
            np.sqrt(((self.x[corners] - centre_x) ** 2 + (self.y[corners] - centre_y) ** 2).max())
        )
        self.levels = [Level(centre_x, centre_y, radius + SLACK)]
        while len(centre_x) > 1:
            child_x, child_y = centre_x.reshape(4, -1), centre_y.reshape(4, -1)
            centre_x, centre_y = child_x.sum(axis=0) / 4, child_y.sum(axis=0) / 4
            radius += float(np.sqrt(((child_x - centre_x) ** 2 + (child_y - centre_y) ** 2).max()))
            self.levels.insert(0, Level(centre_x, centre_y, radius + SLACK))

    @property
    def circle(self) -> tuple[float, float, float]:
        x, y, radius = self.levels[0]
        return float(x[0]), float(y[0]), radius

    def descend(
        self, segments: Array, keep: Callable[[Array, Array, Level], Array]
    ) -> tuple[Array, Array]:
        """The pairs of leaf and segment that `keep(nodes, segments, level)` lets down.

        Pairs stay sorted by node and then by segment.
        """
        nodes = np.zeros(len(segments), np.intp)
        for level in self.levels:
            if (size := len(level.x)) > 1:
                nodes = (np.arange(0, size, size // 4)[:, None] + nodes).ravel()
                segments = np.tile(segments, 4)
            if not len(nodes):
                break
            kept = keep(nodes, segments, level).nonzero()[0]
            nodes, segments = nodes.take(kept), segments.take(kept)
        return nodes, segments

    def as_leaves(self, values: Array) -> Array:
        """Values in rows and columns, laid out like `x`."""
        return values.take(_leaf_order(self._size)[0])

    def as_grid(self, values: Array) -> Array:
        """Values laid out like `x`, back in rows and columns."""
        return values.take(_leaf_order(self._size)[1]).reshape(self._size, self._size)


def rounds(leaves: Array) -> tuple[Array, Iterator[Array]]:
    """The leaves, busiest first, and for k = 0, 1, … the positions of their k-th pairs.

    Round k then works on a leading slice of the leaves, with no gathering of cells.
    """
    starts = run_starts(leaves)
    counts = np.diff(starts, append=len(leaves))
    order = np.argsort(
        (counts.max() - counts).astype(np.min_scalar_type(counts.max())), kind="stable"
    )
    starts = starts[order]
    busy = len(starts) - np.cumsum(np.bincount(counts))[:-1]
    return leaves[starts], (starts[:size] + k for k, size in enumerate(busy.tolist()))


def by_blocks(
    cells: Cells, window: Window, work: Callable[[Block, Window], Array], dtype: Any
) -> Array:
    """A window's values, from `work` on square blocks of its cells."""
    values = np.empty(window.shape, dtype)
    # Leaves are fixed to the grid, so that no sum depends on where a window starts.
    top, left = window.row % LEAF, window.col % LEAF
    fixed = Window(window.row - top, window.col - left, window.height + top, window.width + left)
    side = min(max(1 << (min(fixed.shape) - 1).bit_length(), 16 * LEAF), BLOCK)
    for tile in fixed.tiles(side, side):
        size = max(1 << (max(tile.shape) - 1).bit_length(), LEAF)
        square = Window(tile.row, tile.col, size, size)
        block = Block(*cells.on_ground(square))
        part = tile.clipped(window) or tile
        values[part.within(window)] = block.as_grid(work(block, square))[part.within(square)]
    return values
