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
"""West, south, east, north."""

MAX_CELLS = 20_000_000_000
_PROBE_REACH, _PROBES, _WHOLE_GRID_CELLS = 32, 12, 4_000_000


class Window(NamedTuple):
    row: int
    col: int
    height: int
    width: int

    @staticmethod
    def around(rows: Array, cols: Array) -> Window:
        top, left = int(rows.min()), int(cols.min())
        return Window(top, left, int(rows.max()) - top + 1, int(cols.max()) - left + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def grown(self, cells: int) -> Window:
        return Window(
            self.row - cells, self.col - cells, self.height + 2 * cells, self.width + 2 * cells
        )

    def moved(self, rows: int, cols: int) -> Window:
        return self._replace(row=self.row + rows, col=self.col + cols)

    def clipped(self, to: Window) -> Window | None:
        top, left = max(self.row, to.row), max(self.col, to.col)
        bottom = min(self.row + self.height, to.row + to.height)
        right = min(self.col + self.width, to.col + to.width)
        return (
            Window(top, left, bottom - top, right - left) if bottom > top and right > left else None
        )

    def holds(self, rows: Array, cols: Array) -> Array:
        across = (cols >= self.col) & (cols < self.col + self.width)
        return across & (rows >= self.row) & (rows < self.row + self.height)

    def positions(self, rows: Array, cols: Array) -> Array:
        """Where cells lie in this window's flattened array."""
        return np.asarray((rows - self.row) * self.width + (cols - self.col))

    def within(self, outer: Window) -> tuple[slice, slice]:
        """Where this window lies in an array that holds `outer`."""
        top, left = self.row - outer.row, self.col - outer.col
        return slice(top, top + self.height), slice(left, left + self.width)

    def tiles(self, height: int, width: int) -> Iterator[Window]:
        bottom, right = self.row + self.height, self.col + self.width
        for row in range(self.row, bottom, height):
            for col in range(self.col, right, width):
                yield Window(row, col, min(height, bottom - row), min(width, right - col))


@dataclass(frozen=True)
class Grid:
    """x = a·col + b·row + c and y = d·col + e·row + f, for the transform (a, b, c, d, e, f)."""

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
        """Square cells whose edges are at multiples of `size`."""
        west, south = (math.floor(edge / size) for edge in bounds[:2])
        east, north = (math.ceil(edge / size) for edge in bounds[2:])
        transform = (size, 0.0, west * size, 0.0, -size, north * size)
        return Grid(max(east - west, 1), max(north - south, 1), transform, crs)

    @property
    def _determinant(self) -> float:
        a, b, _, d, e, _ = self.transform
        return a * e - b * d

    @property
    def cell_area(self) -> float:
        """In the units of its CRS."""
        return abs(self._determinant)

    @property
    def is_upright(self) -> bool:
        """Whether x follows from the column alone, and y from the row."""
        return self.transform[1] == self.transform[3] == 0

    @property
    def window(self) -> Window:
        return Window(0, 0, self.height, self.width)

    @property
    def bounds(self) -> Bounds:
        x, y = self.outline()
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def part(self, window: Window) -> Grid:
        """A window as a grid of its own. It may reach past this one."""
        a, b, _, d, e, _ = self.transform
        c, f = map(float, self.to_map(np.array(window.col), np.array(window.row)))
        return Grid(window.width, window.height, (a, b, c, d, e, f), self.crs)

    def probes(self) -> list[Window]:
        """A small grid whole, or else evenly spread windows. They do not depend on the tiles."""
        if self.width * self.height <= _WHOLE_GRID_CELLS:
            return list(self.window.tiles(512, 2048))
        rows, cols = ((np.arange(_PROBES) + 0.5) * size // _PROBES for size in self.window.shape)
        spots = (
            Window(int(row), int(col), 1, 1).grown(_PROBE_REACH) for row in rows for col in cols
        )
        return [spot.clipped(self.window) or self.window for spot in spots]

    def outline(self) -> tuple[Array, Array]:
        """A 3 x 3 spread of points, from corner to corner."""
        return self.to_map(*points_over((0, 0, self.width, self.height), 3))

    def to_map(self, cols: Array, rows: Array) -> tuple[Array, Array]:
        a, b, c, d, e, f = self.transform
        return a * cols + (b * rows + c), d * cols + (e * rows + f)

    def to_cells(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Fractional columns and rows. A cell's centre is at .5."""
        a, b, c, d, e, f = self.transform
        x, y = x - c, y - f
        if b == d == 0:
            return x / a, y / e
        return (e * x - b * y) / self._determinant, (a * y - d * x) / self._determinant


def points_over(bounds: Bounds, count: int = 21) -> tuple[Array, Array]:
    """`count` x `count` points from corner to corner, as a box bends when it is projected."""
    west, south, east, north = bounds
    x, y = np.meshgrid(np.linspace(west, east, count), np.linspace(south, north, count))
    return x.ravel(), y.ravel()


def extent_text(bounds: Bounds) -> str:
    west, south, east, north = (f"{edge:.8g}" for edge in bounds)
    return f"x {west} to {east}, y {south} to {north}"


TILE = 512, 2048
