"""The exact Euclidean distance transform, one window at a time.

Down each column comes the distance to the nearest marked cell. Along each row, the answer is
then the lower envelope of one parabola a column (Felzenszwalb and Huttenlocher 2012).
"""

import math
from collections.abc import Callable

import numpy as np

from ...core.arrays import CACHED_ROWS, Array
from ...threads import map_threads
from ..grid import Grid, Window
from ..ground import Ground

_STRIP = 64
_NO_ROW = 1 << 29
"""This is farther than any row. It stands for a column with no marked cell on one side."""
_SCAN_TILE = 256, 16384
_FIRST_REACH = 32
_MANY_HIDDEN = 1 / 8
"""Above this share of hidden parabolas, a pass over all of them beats a linked list."""


class DistanceTransform:
    """This gives the metres from any cell to the nearest marked one.

    It holds one bit a cell, and for each strip of rows the marked rows next above and below it.

    Parameters
    ----------
    grid : Grid
    ground : Ground
        Gives the size of the cells.
    marked : callable
        Tells which cells of a window are marked. It is called from several threads.
    """

    def __init__(self, grid: Grid, ground: Ground, marked: Callable[[Window], Array]) -> None:
        self._grid = grid
        strips = math.ceil(grid.height / _STRIP)
        self._bits = np.zeros((strips * _STRIP, math.ceil(grid.width / 8)), np.uint8)
        self._above = np.full((strips + 1, grid.width), -_NO_ROW, np.int32)
        self._below = np.full((strips + 1, grid.width), _NO_ROW, np.int32)
        tiles = list(grid.window.tiles(*_SCAN_TILE))
        for _ in map_threads(lambda tile: self._record(tile, marked(tile)), tiles):
            pass
        np.maximum.accumulate(self._above, axis=0, out=self._above)
        np.minimum.accumulate(self._below[::-1], axis=0, out=self._below[::-1])
        self._columns = np.flatnonzero(self._below[0] < _NO_ROW)
        self._widths, heights = ground.cell_sizes(grid, np.arange(grid.height))
        self._heights = heights[[0, -1]]
        self._northings = np.cumsum(heights) - heights / 2

    def _record(self, tile: Window, cells: Array) -> None:
        """Keep a tile's bits, and the first and last marked row of each column of its strips."""
        packed = np.packbits(cells, axis=1)
        first_byte = tile.col // 8
        rows = slice(tile.row, tile.row + tile.height)
        self._bits[rows, first_byte : first_byte + packed.shape[1]] = packed
        cols = slice(tile.col, tile.col + tile.width)
        for top in range(0, tile.height, _STRIP):
            part = cells[top : top + _STRIP]
            row = tile.row + top
            places = np.arange(1, len(part) + 1, dtype=np.uint8)[:, None]
            last_from_top = (part * places).max(axis=0)
            first_from_bottom = (part[::-1] * places).max(axis=0)
            any_marked = last_from_top > 0
            last_row = last_from_top.astype(np.int32) + (row - 1)
            first_row = (row + len(part)) - first_from_bottom.astype(np.int32)
            strip = row // _STRIP
            self._above[strip + 1, cols] = np.where(any_marked, last_row, -_NO_ROW)
            self._below[strip, cols] = np.where(any_marked, first_row, _NO_ROW)

    @property
    def empty(self) -> bool:
        """Whether no cell is marked."""
        return not len(self._columns)

    def read(self, window: Window) -> Array:
        """Return the metres from each centre to the nearest marked one.

        The window may lie outside the grid.
        """
        distances = np.empty(window.shape)
        top = window.row // _STRIP * _STRIP
        strips = window._replace(row=top, height=window.height + window.row - top)
        reach = _FIRST_REACH
        for strip in strips.tiles(_STRIP, window.width):
            part = strip.clipped(window) or strip
            rows = np.arange(part.row, part.row + part.height)
            widths = self._widths[rows.clip(0, self._grid.height - 1)]
            while True:
                columns = self._columns_near(part, reach)
                metres = self._strip(part, columns, widths)
                # A column farther to the side than the answers at the window's ends cannot matter.
                needed = int((metres[:, [0, -1]] / widths[:, None]).max()) + 1
                if needed <= reach or len(columns) == len(self._columns):
                    break
                reach = needed
            distances[part.within(window)] = metres
            reach = needed + _STRIP
        return distances

    def _columns_near(self, part: Window, reach: int) -> Array:
        """Return the marked columns within `reach` of a window, and one more on either side."""
        limits = [part.col - reach, part.col + part.width + reach]
        start, stop = np.searchsorted(self._columns, limits)
        return self._columns[max(start - 1, 0) : stop + 1]

    def _northing(self, rows: Array) -> Array:
        inside = rows.clip(0, self._grid.height - 1)
        beyond = rows - inside
        # Rows beyond the grid are as high as its first or its last.
        edge_heights = self._heights.take(beyond > 0)
        return np.asarray(self._northings.take(inside) + beyond * edge_heights)

    def _strip(self, part: Window, columns: Array, widths: Array) -> Array:
        """Return the distances in a part of one strip, to the marked cells of some columns."""
        strip = part.row // _STRIP
        last = len(self._above) - 1
        own = self._northing(np.arange(strip * _STRIP, (strip + 1) * _STRIP))
        up = own[:, None] - self._northing(self._above[np.clip(strip, 0, last), columns])
        down = self._northing(self._below[np.clip(strip + 1, 0, last), columns]) - own[:, None]
        if 0 <= strip < last:
            first = columns[0] // 8
            packed = self._bits[strip * _STRIP : (strip + 1) * _STRIP, first : columns[-1] // 8 + 1]
            cells = np.unpackbits(packed, axis=1).take(columns - first * 8, axis=1)
            _lower_within(cells, own, up, down)
        distances = np.empty(part.shape)
        offsets = (columns - part.col).astype(np.float64)
        step = max(CACHED_ROWS // max(len(columns), part.width), 1)
        for start in range(0, part.height, step):
            out = slice(start, min(start + step, part.height))
            rows = slice(out.start + part.row % _STRIP, out.stop + part.row % _STRIP)
            rises = np.minimum(up[rows], down[rows])
            width = widths[out, None]
            nearest, across = _envelope(offsets, (rises / width) ** 2, part.width)
            rises = rises.take(nearest)
            if self._widths[0] != self._widths[-1]:
                # Cells narrow towards the pole, so the step across is measured halfway there.
                halfway = np.where(up[rows].take(nearest) == rises, -0.5, 0.5) * rises
                width = np.interp(own[rows, None] + halfway, self._northings, self._widths)
            across *= width
            np.sqrt(across * across + rises * rises, out=distances[out])
        return distances


def _lower_within(cells: Array, northings: Array, up: Array, down: Array) -> None:
    """Lower `up` and `down` to the distances to marked cells of the strip itself."""
    places = np.arange(1, _STRIP + 1, dtype=np.uint8)[:, None]
    last = cells * places
    following = cells * places[::-1]
    for row in range(1, _STRIP):
        np.maximum(last[row], last[row - 1], out=last[row])
        np.maximum(following[-row - 1], following[-row], out=following[-row - 1])
    # A place of 0 means that there is no such cell, so it is infinitely far.
    above = np.append(-np.inf, northings).take(last)
    np.minimum(up, northings[:, None] - above, out=up)
    below = np.append(np.inf, northings[::-1]).take(following)
    np.minimum(down, below - northings[:, None], out=down)


def _envelope(columns: Array, heights: Array, width: int) -> tuple[Array, Array]:
    """Return for each row and x below `width` where (x - column)² + height is least.

    The results are the position in the flattened `heights`, and column - x. A parabola that its
    two neighbours hide is dropped, in all rows at once, until none is.
    """
    position = np.tile(columns, len(heights))
    lifted = position * position + heights.ravel()
    index = np.arange(len(position))
    crossings, hidden = _crossings(position, lifted)
    while hidden.any():
        if np.count_nonzero(hidden) > _MANY_HIDDEN * len(hidden):
            kept = (~hidden).nonzero()[0]
        else:
            kept = _drop_the_rest(position, lifted, crossings, hidden)
        position = position.take(kept)
        index = index.take(kept)
        lifted = lifted.take(kept)
        crossings, hidden = _crossings(position, lifted)
    # Each parabola is lowest from the previous crossing to its own; a row's last runs to the end.
    row_ends = np.isnan(crossings[1:])
    stops = np.ceil(np.fmin(crossings[1:], width).clip(0)).astype(np.intp)
    lengths = np.diff(stops, prepend=0)
    lengths[1:][row_ends[:-1]] += width
    across = np.repeat(position, lengths).reshape(-1, width) - np.arange(float(width))
    return np.repeat(index, lengths).reshape(-1, width), across


def _crossings(position: Array, lifted: Array) -> tuple[Array, Array]:
    """Return where each parabola crosses the one before it, and which are hidden.

    The crossing is NaN between rows.
    """
    steps = np.diff(position)
    steps[steps <= 0] = np.nan
    crossings = np.full(len(position) + 1, np.nan)
    np.divide(np.diff(lifted), 2 * steps, out=crossings[1:-1])
    return crossings, crossings[:-1] >= crossings[1:]


def _drop_the_rest(position: Array, lifted: Array, crossings: Array, hidden: Array) -> Array:
    """Return the parabolas that remain, looking only beside the last ones dropped.

    Those that are still alive form a linked list.
    """
    inner = ~np.isnan(crossings[:-1] + crossings[1:])
    before = np.arange(-1, len(position) - 1)
    after = np.arange(1, len(position) + 1)
    alive = np.ones(len(position), bool)
    dropped = hidden.nonzero()[0]
    while len(dropped):
        alive[dropped] = False
        left = before[dropped]
        right = after[dropped]
        left = left[alive[left]]
        right = right[alive[right]]
        after[left] = right
        before[right] = left
        beside = np.column_stack([left, right]).ravel()
        beside = beside[inner[beside] & np.append(True, beside[1:] != beside[:-1])]
        left = before[beside]
        right = after[beside]
        here = position[beside]
        level = lifted[beside]
        rising = (level - lifted[left]) / (here - position[left])
        dropped = beside[rising >= (lifted[right] - level) / (position[right] - here)]
    return alive.nonzero()[0]
