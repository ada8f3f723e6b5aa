"""Reading any window of a raster on any grid."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.column import Column
from ..backend import BandInfo, RasterData
from ..grid import Window
from ..rows import Cells
from .resampling import Kind, Resampler


def missing_column(shape: tuple[int, ...]) -> Column:
    """Return a column of this shape in which every value is missing."""
    return Column(np.full(shape, np.nan, np.float32))


def read_padded(raster: RasterData, bands: Sequence[int], window: Window) -> list[Column]:
    """Return a window of the raster's own grid. What lies outside the raster is missing."""
    inside = window.clipped(raster.grid.window)
    if inside == window:
        return raster.read(bands, window)
    if inside is None:
        return [missing_column(window.shape) for _ in bands]
    columns = []
    for part in raster.read(bands, inside):
        values = np.zeros(window.shape, part.values.dtype)
        gaps = np.ones(window.shape, bool)
        values[inside.within(window)] = part.values
        gaps[inside.within(window)] = part.missing
        columns.append(Column(values).blank(gaps))
    return columns


class AlignedRaster:
    """This is a raster seen on a grid. It is resampled only if its cells are not the grid's."""

    def __init__(self, raster: RasterData, cells: Cells) -> None:
        self._raster = raster
        self._resampler = Resampler(raster.grid, cells)
        self._recent = threading.local()

    def read(self, bands: Sequence[tuple[int, bool]], window: Window) -> list[Column]:
        """Return some bands in a window of the grid.

        Each of `bands` is a pair of its number, and whether it holds categories.
        """
        # An index such as NDVI reads the bands that were just read for the same tile.
        recent = getattr(self._recent, "columns", {})
        if not all((band, window) in recent for band in bands):
            numbers = [number for number, _ in bands]
            kinds: list[Kind] = ["category" if coded else "quantity" for _, coded in bands]
            columns = self._resampler.read(
                lambda part: read_padded(self._raster, numbers, part), kinds, window
            )
            recent = {(band, window): column for band, column in zip(bands, columns, strict=True)}
            self._recent.columns = recent
        return [recent[band, window] for band in bands]


@dataclass(frozen=True)
class BandReader:
    """This reads one band of an aligned raster as quantities."""

    raster: AlignedRaster
    info: BandInfo

    def read(self, window: Window) -> Column:
        """Return the band in a window of the grid."""
        return self.raster.read([(self.info.number, False)], window)[0]
