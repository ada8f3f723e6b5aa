"""The exact Euclidean distance transform, one window at a time.

Down each column comes the distance to the nearest marked cell. Along each row, the answer is
then the lower envelope of one parabola a column (Felzenszwalb and Huttenlocher 2012).
"""

from collections.abc import Callable

import numpy as np

from ...core.arrays import CACHED_ROWS, Array
from ...threads import map_threads
from ..grid import Grid, Window
from ..ground import Ground

_STRIP = 64
_NONE = 1 << 29


class DistanceTransform:
    """Holds one bit a cell, and for each strip of rows the marked rows next above and below it."""

    def __init__(self, grid: Grid, ground: Ground, marked: Callable[[Window], Array]) -> None:
        self._grid = grid
        self._bits = np.zeros((-(-grid.height // _STRIP) * _STRIP, -(-grid.width // 8)), np.uint8)
        shape = len(self._bits) // _STRIP + 1, grid.width
        self._above, self._below = np.full(shape, -_NONE, np.int32), np.full(shape, _NONE, np.int32)

        def scan(tile: Window) -> None:
            cells = marked(tile)
            packed = np.packbits(cells, axis=1)
            self._bits[tile.row : tile.row + tile.height, tile.col // 8 :][:, : packed.shape[1]] = (
                packed
            )
            for top in range(0, tile.height, _STRIP):
                part, row = cells[top : top + _STRIP], tile.row + top
                places = np.arange(1, len(part) + 1, dtype=np.uint8)[:, None]
                last, first = (part * places).max(axis=0), (part[::-1] * places).max(axis=0)
                cols = slice(tile.col, tile.col + tile.width)
                strip, any_marked = row // _STRIP, last > 0
                self._above[strip + 1, cols] = np.where(
                    any_marked, last.astype(np.int32) + (row - 1), -_NONE
                )
                self._below[strip, cols] = np.where(
                    any_marked, (row + len(part)) - first.astype(np.int32), _NONE
                )

        for _ in map_threads(scan, list(grid.window.tiles(256, 16384))):
            pass
        np.maximum.accumulate(self._above, axis=0, out=self._above)
        np.minimum.accumulate(self._below[::-1], axis=0, out=self._below[::-1])
        self._columns = np.flatnonzero(self._below[0] < _NONE)
        self._widths, heights = ground.cell_sizes(grid, np.arange(grid.height))
        self._heights = heights[[0, -1]]
        self._northings = np.cumsum(heights) - heights / 2

    @property
    def empty(self) -> bool:
        return not len(self._columns)

    def read(self, window: Window) -> Array:
        """Metres from each centre to the nearest marked one. The window may lie outside."""
        distances = np.empty(window.shape)
        top = window.row // _STRIP * _STRIP
        strips = window._replace(row=top, height=window.height + window.row - top)
        reach = 32
        for strip in strips.tiles(_STRIP, window.width):
            part = strip.clipped(window) or strip
            widths = self._widths[
                np.arange(part.row, part.row + part.height).clip(0, self._grid.height - 1)
            ]
            while True:
                ends = np.searchsorted(
                    self._columns, [part.col - reach, part.col + part.width + reach]
                )
                columns = self._columns[max(ends[0] - 1, 0) : ends[1] + 1]
                found = self._strip(part, columns, widths)
                # A column farther to the side than the answers at the window's ends cannot matter.
                needed = int((found[:, [0, -1]] / widths[:, None]).max()) + 1
                if needed <= reach or len(columns) == len(self._columns):
                    break
                reach = needed
            distances[part.within(window)], reach = found, needed + _STRIP
        return distances

    def _northing(self, rows: Array) -> Array:
        inside = rows.clip(0, self._grid.height - 1)
        beyond = rows - inside
        return np.asarray(self._northings.take(inside) + beyond * self._heights.take(beyond > 0))

    def _strip(self, part: Window, columns: Array, widths: Array) -> Array:
        strip, last = part.row // _STRIP, len(self._above) - 1
        own = self._northing(np.arange(strip * _STRIP, (strip + 1) * _STRIP))
        up = own[:, None] - self._northing(self._above[np.clip(strip, 0, last), columns])
        down = self._northing(self._below[np.clip(strip + 1, 0, last), columns]) - own[:, None]
        if 0 <= strip < last:
            first = columns[0] // 8
            packed = self._bits[strip * _STRIP : (strip + 1) * _STRIP, first : columns[-1] // 8 + 1]
            _lower_within(
                np.unpackbits(packed, axis=1).take(columns - first * 8, axis=1), own, up, down
            )
        distances, offsets = np.empty(part.shape), (columns - part.col).astype(np.float64)
        step = max(CACHED_ROWS // max(len(columns), part.width), 1)
        for start in range(0, part.height, step):
            out = slice(start, min(start + step, part.height))
            rows = slice(out.start + part.row % _STRIP, out.stop + part.row % _STRIP)
            rises, width = np.minimum(up[rows], down[rows]), widths[out, None]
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
    last, following = cells * places, cells * places[::-1]
    for row in range(1, _STRIP):
        np.maximum(last[row], last[row - 1], out=last[row])
        np.maximum(following[-row - 1], following[-row], out=following[-row - 1])
    np.minimum(up, northings[:, None] - np.append(-np.inf, northings).take(last), out=up)
    np.minimum(
        down, np.append(np.inf, northings[::-1]).take(following) - northings[:, None], out=down
    )


def _envelope(columns: Array, heights: Array, width: int) -> tuple[Array, Array]:
    """For each row and x below `width`, where (x - column)² + height is least, and column - x.

    A parabola that its two neighbours hide is dropped, in all rows at once, until none is.
    """
    position = np.tile(columns, len(heights))
    lifted, index = position * position + heights.ravel(), np.arange(len(position))
    crossings, hidden = _crossings(position, lifted)
    while hidden.any():
        many = np.count_nonzero(hidden) > len(hidden) / 8
        kept = (
            (~hidden).nonzero()[0] if many else _drop_the_rest(position, lifted, crossings, hidden)
        )
        position, index, lifted = position.take(kept), index.take(kept), lifted.take(kept)
        crossings, hidden = _crossings(position, lifted)
    # Each parabola is lowest from the previous crossing to its own; a row's last runs to the end.
    row_ends = np.isnan(crossings[1:])
    stops = np.ceil(np.fmin(crossings[1:], width).clip(0)).astype(np.intp)
    lengths = np.diff(stops, prepend=0)
    lengths[1:][row_ends[:-1]] += width
    across = np.repeat(position, lengths).reshape(-1, width) - np.arange(float(width))
    return np.repeat(index, lengths).reshape(-1, width), across


def _crossings(position: Array, lifted: Array) -> tuple[Array, Array]:
    """Where each parabola crosses the one before it (NaN between rows), and which are hidden."""
    steps = np.diff(position)
    steps[steps <= 0] = np.nan
    crossings = np.full(len(position) + 1, np.nan)
    np.divide(np.diff(lifted), 2 * steps, out=crossings[1:-1])
    return crossings, crossings[:-1] >= crossings[1:]


def _drop_the_rest(position: Array, lifted: Array, crossings: Array, hidden: Array) -> Array:
    """Go on dropping in a linked list, looking only beside the last ones dropped."""
    inner = ~np.isnan(crossings[:-1] + crossings[1:])
    before, after = np.arange(-1, len(position) - 1), np.arange(1, len(position) + 1)
    alive, dropped = np.ones(len(position), bool), hidden.nonzero()[0]
    while len(dropped):
        alive[dropped] = False
        left, right = before[dropped], after[dropped]
        left, right = left[alive[left]], right[alive[right]]
        after[left], before[right] = right, left
        beside = np.column_stack([left, right]).ravel()
        beside = beside[inner[beside] & np.append(True, beside[1:] != beside[:-1])]
        left, right, here, level = before[beside], after[beside], position[beside], lifted[beside]
        rising = (level - lifted[left]) / (here - position[left])
        dropped = beside[rising >= (lifted[right] - level) / (position[right] - here)]
    return alive.nonzero()[0]
