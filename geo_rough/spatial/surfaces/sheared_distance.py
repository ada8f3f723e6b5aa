"""The distance to a class on sheared cells, where rows and columns are not at right angles."""

import math
from collections.abc import Callable

import numpy as np

from ...core.arrays import Array
from ...threads import map_threads
from ..grid import TILE, Window
from ..proximity.nearest import nearest_distances
from ..proximity.quadtree import Block, by_blocks
from ..proximity.segments import Segments
from ..rows import Cells
from .focal import box_sums

_MAX_SHEAR = 0.995


class ShearedDistance:
    """This is like `DistanceTransform`, but measures in the ground plane, to the class's rims."""

    def __init__(self, cells: Cells, marked: Callable[[Window], Array]) -> None:
        cells.ground.check_size()
        self._cells = cells
        self._marked = marked
        # The more the rows slide, the farther along them a cell's nearest neighbours lie.
        shear = min(cells.ground.shear(cells.grid), _MAX_SHEAR)
        widths, heights = cells.ground.cell_sizes(cells.grid, np.array([cells.grid.height // 2]))
        stretch = max(widths[0] / heights[0], heights[0] / widths[0])
        self._rim = math.ceil(stretch * shear) + 1
        tiles = list(cells.grid.window.tiles(*TILE))
        x, y = np.hstack(list(map_threads(self._rim_centres, tiles)))
        self._segments = Segments(cells.backend.points(x, y)) if len(x) else None
        self.empty = self._segments is None

    def _rim_centres(self, tile: Window) -> Array:
        outer = tile.grown(self._rim)
        marked = self._marked(outer)
        side = 2 * self._rim + 1
        surrounded = box_sums(marked.astype(np.int32), side) == side**2
        on_rim = marked[tile.within(outer)] & ~surrounded
        x, y = self._cells.on_ground(tile)
        return np.array([x[on_rim], y[on_rim]])

    def read(self, window: Window) -> Array:
        """Return the metres from each centre to the nearest marked one."""
        segments = self._segments
        if segments is None:
            return np.full(window.shape, np.nan)

        def measure(block: Block, _: Window) -> Array:
            return nearest_distances(block, segments)

        distances = by_blocks(self._cells, window, measure, np.float64)
        distances[self._marked(window)] = 0
        return distances
