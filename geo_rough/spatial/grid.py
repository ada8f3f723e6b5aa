"""Raster grids, and the windows in which they are worked."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ..core.arrays import Array
from ..errors import InputError

Bounds: TypeAlias = tuple[float, ...]
"""Bounds are west, south, east and north."""

MAX_CELLS = 20_000_000_000
TILE = 512, 2048
"""These are the rows and columns that are worked at a time."""
NO_TRANSFORM = (1, 0, 0, 0, 1, 0)
"""What GDAL gives a file that has no place."""
_PROBE_REACH = 32
_PROBES_A_SIDE = 12
_WHOLE_GRID_CELLS = 4_000_000
_WHOLE_GRID_PROBE = 512, 2048


class Window(NamedTuple):
    """A window is a rectangle of cells. It may reach past the edges of its grid."""

    row: int
    col: int
    height: int
    width: int

    @staticmethod
    def around(rows: Array, cols: Array) -> Window:
        """Return the smallest window that holds some cells."""
        top = int(rows.min())
        left = int(cols.min())
        return Window(top, left, int(rows.max()) - top + 1, int(cols.max()) - left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of an array that holds it."""
        return self.height, self.width

    def grown(self, cells: int) -> Window:
        """Return it with more cells on every side."""
        return Window(
            self.row - cells, self.col - cells, self.height + 2 * cells, self.width + 2 * cells
        )

    def moved(self, rows: int, cols: int) -> Window:
        """Return it shifted down and to the right."""
        return self._replace(row=self.row + rows, col=self.col + cols)

    def clipped(self, to: Window) -> Window | None:
        """Return the part that lies in another window, or None if no part does."""
        top = max(self.row, to.row)
        left = max(self.col, to.col)
        bottom = min(self.row + self.height, to.row + to.height)
        right = min(self.col + self.width, to.col + to.width)
        if bottom <= top or right <= left:
            return None
        return Window(top, left, bottom - top, right - left)

    def holds(self, rows: Array, cols: Array) -> Array:
        """Return which of some cells lie in it."""
        across = (cols >= self.col) & (cols < self.col + self.width)
        return across & (rows >= self.row) & (rows < self.row + self.height)

    def positions(self, rows: Array, cols: Array) -> Array:
        """Return where some cells lie in this window's flattened array."""
        return np.asarray((rows - self.row) * self.width + (cols - self.col))

    def within(self, outer: Window) -> tuple[slice, slice]:
        """Return where this window lies in an array that holds `outer`."""
        top = self.row - outer.row
        left = self.col - outer.col
        return slice(top, top + self.height), slice(left, left + self.width)

    def tiles(self, height: int, width: int) -> Iterator[Window]:
        """Yield its parts of at most this size, row by row."""
        bottom = self.row + self.height
        right = self.col + self.width
        for row in range(self.row, bottom, height):
            for col in range(self.col, right, width):
                yield Window(row, col, min(height, bottom - row), min(width, right - col))


@dataclass(frozen=True)
class Grid:
    """A grid places rows and columns of cells on the map.

    For the transform (a, b, c, d, e, f), x = a·col + b·row + c and y = d·col + e·row + f.
    """

    width: int
    height: int
    transform: tuple[float, ...]
    crs: str | None = None

    def __post_init__(self) -> None:
        if len(self.transform) != 6 or not self._determinant or min(self.width, self.height) < 1:
            raise InputError("a grid needs cells, and an invertible transform of six numbers")
        if self.width * self.height > MAX_CELLS:
            raise InputError(
                f"a grid of {self.width:,} x {self.height:,} cells is past the limit of "
                f"{MAX_CELLS:,}; use larger cells"
            )

    @staticmethod
    def covering(bounds: Bounds, size: float, crs: str | None) -> Grid:
        """Return a grid over the bounds, of square cells with edges at multiples of `size`."""
        west = math.floor(bounds[0] / size)
        south = math.floor(bounds[1] / size)
        east = math.ceil(bounds[2] / size)
        north = math.ceil(bounds[3] / size)
        transform = (size, 0.0, west * size, 0.0, -size, north * size)
        return Grid(max(east - west, 1), max(north - south, 1), transform, crs)

    @property
    def _determinant(self) -> float:
        a, b, _, d, e, _ = self.transform
        return a * e - b * d

    @property
    def cell_area(self) -> float:
        """The area of a cell, in the units of its CRS."""
        return abs(self._determinant)

    @property
    def is_upright(self) -> bool:
        """Whether x follows from the column alone, and y from the row."""
        return self.transform[1] == self.transform[3] == 0

    @property
    def window(self) -> Window:
        """The window of all its cells."""
        return Window(0, 0, self.height, self.width)

    @property
    def bounds(self) -> Bounds:
        """The box around it, in its CRS."""
        x, y = self.outline()
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def part(self, window: Window) -> Grid:
        """Return a window as a grid of its own. It may reach past this one."""
        a, b, _, d, e, _ = self.transform
        c, f = map(float, self.to_map(np.array(window.col), np.array(window.row)))
        return Grid(window.width, window.height, (a, b, c, d, e, f), self.crs)

    def probes(self) -> list[Window]:
        """Return windows to judge the grid by: all of a small one, or else an even spread.

        They do not depend on the tiles.
        """
        if self.width * self.height <= _WHOLE_GRID_CELLS:
            return list(self.window.tiles(*_WHOLE_GRID_PROBE))
        middles = np.arange(_PROBES_A_SIDE) + 0.5
        probes = []
        for row in middles * self.height // _PROBES_A_SIDE:
            for col in middles * self.width // _PROBES_A_SIDE:
                probe = Window(int(row), int(col), 1, 1).grown(_PROBE_REACH)
                probes.append(probe.clipped(self.window) or self.window)
        return probes

    def outline(self) -> tuple[Array, Array]:
        """Return the x and y of a 3 x 3 spread of points, from corner to corner."""
        return self.to_map(*points_over((0, 0, self.width, self.height), 3))

    def to_map(self, cols: Array, rows: Array) -> tuple[Array, Array]:
        """Return the x and y of fractional columns and rows."""
        a, b, c, d, e, f = self.transform
        return a * cols + (b * rows + c), d * cols + (e * rows + f)

    def to_cells(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Return the fractional columns and rows of points. A cell's centre is at .5."""
        a, b, c, d, e, f = self.transform
        x = x - c
        y = y - f
        if b == d == 0:
            return x / a, y / e
        return (e * x - b * y) / self._determinant, (a * y - d * x) / self._determinant


def points_over(bounds: Bounds, count: int = 21) -> tuple[Array, Array]:
    """Return `count` x `count` points from corner to corner.

    The corners alone would not do, as a box bends when it is projected.
    """
    west, south, east, north = bounds
    x, y = np.meshgrid(np.linspace(west, east, count), np.linspace(south, north, count))
    return x.ravel(), y.ravel()


def extent_text(bounds: Bounds) -> str:
    """Return bounds as a message gives them."""
    west, south, east, north = (f"{edge:.8g}" for edge in bounds)
    return f"x {west} to {east}, y {south} to {north}"
