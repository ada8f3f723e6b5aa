"""Reading any window of a raster on any grid."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.columns import Column
from .backend import Backend, BandInfo, RasterData
from .grid import Grid, Window
from .ground import point_map

_ALIGNED_CELLS = 1e-3


def missing_column(shape: tuple[int, ...]) -> Column:
    return Column(np.full(shape, np.nan, np.float32))


def read_padded(raster: RasterData, bands: Sequence[int], window: Window) -> list[Column]:
    """A window of the raster's own grid. What lies outside the raster is missing."""
    inside = window.clipped(raster.grid.window)
    if inside == window:
        return raster.read(bands, window)
    if inside is None:
        return [missing_column(window.shape) for _ in bands]
    columns = []
    for part in raster.read(bands, inside):
        values, gaps = np.zeros(window.shape, part.values.dtype), np.ones(window.shape, bool)
        values[inside.within(window)], gaps[inside.within(window)] = part.values, part.missing
        columns.append(Column(values).blank(gaps))
    return columns


def alignment(backend: Backend, grid: Grid, other: Grid) -> tuple[int, int] | None:
    """The rows and columns to add to reach the same cell of `other`, if the cells coincide."""
    x, y = grid.outline()
    project = point_map(backend, grid.crs, other.crs)
    with np.errstate(invalid="ignore"):
        there = other.to_cells(*(project(x, y) if project else (x, y)))
        shift = np.array(there) - np.array(grid.to_cells(x, y))
        whole = np.round(shift[:, :1])
        if not (np.abs(shift - whole) < _ALIGNED_CELLS).all():
            return None
    return int(whole[1, 0]), int(whole[0, 0])


class AlignedRaster:
    """A raster seen on a grid. It is warped only if its cells are not the grid's."""

    def __init__(self, backend: Backend, raster: RasterData, grid: Grid) -> None:
        self._raster, self._grid = raster, grid
        self._shift = alignment(backend, grid, raster.grid)
        self._recent = threading.local()

    def read(self, bands: Sequence[tuple[int, bool]], window: Window) -> list[Column]:
        """`bands` are pairs of a number, and whether that band holds categories."""
        if self._shift is not None:
            numbers = [number for number, _ in bands]
            # An index such as NDVI reads the bands that were just read for the same tile.
            recent = getattr(self._recent, "columns", {})
            if not all((number, window) in recent for number in numbers):
                columns = read_padded(self._raster, numbers, window.moved(*self._shift))
                recent = {(n, window): column for n, column in zip(numbers, columns, strict=True)}
                self._recent.columns = recent
            return [recent[number, window] for number in numbers]
        return [
            self._raster.read_warped(number, self._grid, window, nearest=nearest)
            for number, nearest in bands
        ]


@dataclass(frozen=True)
class BandReader:
    raster: AlignedRaster
    info: BandInfo

    def read(self, window: Window) -> Column:
        return self.raster.read([(self.info.number, False)], window)[0]
