"""A square block of cell centres, split in four again and again down to small leaves."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array, run_starts
from ..grid import Window
from ..rows import Cells

BLOCK = 256
"""This is the side of the largest block, in cells."""
LEAF = 4
"""This is the side of a leaf, in cells."""
_MIN_BLOCK = 16 * LEAF
_LEAF_MARGIN = 1.001
SLACK = 1e-6
"""These metres are added to every bound, so that rounding never discards a segment that counts."""


@functools.cache
def _leaf_order(size: int) -> tuple[Array, Array]:
    """Return a block's cell numbers as (cell of leaf, leaf), and the way back.

    On a level of `count` nodes, the children of node n are n + k·count.
    """
    leaves = np.zeros(1, np.intp)
    half = size // 2
    while half >= LEAF:
        quarters = np.array([0, half, half * size, half * size + half])
        leaves = (quarters[:, None] + leaves).ravel()
        half //= 2
    within = (np.arange(LEAF)[:, None] * size + np.arange(LEAF)).ravel()
    order = within[:, None] + leaves
    return order, np.argsort(order.ravel())


def _longest(east: Array, north: Array) -> float:
    return float(np.sqrt((east**2 + north**2).max()))


def _next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


class Level(NamedTuple):
    """A level has the centres of the nodes of one size, and a radius that holds any one's cells."""

    x: Array
    y: Array
    radius: float

    def centres(self, nodes: Array) -> tuple[Array, Array]:
        """Return the x and y of some nodes."""
        return self.x.take(nodes), self.y.take(nodes)


class Block:
    """A block is the quadtree of a square of cell centres.

    Attributes
    ----------
    x, y : ndarray
        The ground coordinates, as (cell of leaf, leaf).
    levels : list of Level
        The levels, from the root down to the leaves.
    """

    def __init__(self, x: Array, y: Array) -> None:
        self._size = len(x)
        self.x = self.as_leaves(x)
        self.y = self.as_leaves(y)
        centre_x = (self.x[0] + self.x[-1]) / 2
        centre_y = (self.y[0] + self.y[-1]) / 2
        corners = [0, LEAF - 1, -LEAF, -1]
        radius = _LEAF_MARGIN * _longest(self.x[corners] - centre_x, self.y[corners] - centre_y)
        self.levels = [Level(centre_x, centre_y, radius + SLACK)]
        while len(centre_x) > 1:
            child_x = centre_x.reshape(4, -1)
            child_y = centre_y.reshape(4, -1)
            centre_x = child_x.sum(axis=0) / 4
            centre_y = child_y.sum(axis=0) / 4
            radius += _longest(child_x - centre_x, child_y - centre_y)
            self.levels.insert(0, Level(centre_x, centre_y, radius + SLACK))

    @property
    def circle(self) -> tuple[float, float, float]:
        """The x, y and radius of a circle that holds all its cells."""
        x, y, radius = self.levels[0]
        return float(x[0]), float(y[0]), radius

    def descend(
        self, segments: Array, keep: Callable[[Array, Array, Level], Array]
    ) -> tuple[Array, Array]:
        """Return the pairs of leaf and segment that `keep(nodes, segments, level)` lets down.

        Pairs stay sorted by node and then by segment.
        """
        nodes = np.zeros(len(segments), np.intp)
        for level in self.levels:
            size = len(level.x)
            if size > 1:
                nodes = (np.arange(0, size, size // 4)[:, None] + nodes).ravel()
                segments = np.tile(segments, 4)
            if not len(nodes):
                break
            kept = keep(nodes, segments, level).nonzero()[0]
            nodes = nodes.take(kept)
            segments = segments.take(kept)
        return nodes, segments

    def as_leaves(self, values: Array) -> Array:
        """Return values that are in rows and columns, laid out like `x`."""
        order, _ = _leaf_order(self._size)
        return values.take(order)

    def as_grid(self, values: Array) -> Array:
        """Return values that are laid out like `x`, back in rows and columns."""
        _, way_back = _leaf_order(self._size)
        return values.take(way_back).reshape(self._size, self._size)


def rounds(leaves: Array) -> tuple[Array, Iterator[Array]]:
    """Return the leaves, busiest first, and for k = 0, 1, … the positions of their k-th pairs.

    Round k then works on a leading slice of the leaves, with no gathering of cells.
    """
    starts = run_starts(leaves)
    counts = np.diff(starts, append=len(leaves))
    max_count = counts.max()
    # NumPy sorts a small type by radix, which is faster.
    idle_rounds = (max_count - counts).astype(np.min_scalar_type(max_count))
    order = np.argsort(idle_rounds, kind="stable")
    starts = starts[order]
    busy = len(starts) - np.cumsum(np.bincount(counts))[:-1]
    return leaves[starts], (starts[:size] + k for k, size in enumerate(busy.tolist()))


def by_blocks(
    cells: Cells, window: Window, work: Callable[[Block, Window], Array], dtype: Any
) -> Array:
    """Return a window's values, from `work` on square blocks of its cells."""
    values = np.empty(window.shape, dtype)
    # Leaves are fixed to the grid, so that no sum depends on where a window starts.
    top = window.row % LEAF
    left = window.col % LEAF
    fixed = Window(window.row - top, window.col - left, window.height + top, window.width + left)
    side = min(max(_next_power_of_two(min(fixed.shape)), _MIN_BLOCK), BLOCK)
    for tile in fixed.tiles(side, side):
        size = max(_next_power_of_two(max(tile.shape)), LEAF)
        square = Window(tile.row, tile.col, size, size)
        block = Block(*cells.on_ground(square))
        part = tile.clipped(window) or tile
        values[part.within(window)] = block.as_grid(work(block, square))[part.within(square)]
    return values
