"""What a raster's stored numbers mean: nodata, masks, scale and offset. Backends only fetch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Lock
from typing import Protocol, TypeAlias

import numpy as np

from ..core.columns import Array, Column
from ..errors import InputError
from ..progress import core_count
from .backend import BandInfo
from .grid import Grid, Window
from .zonal import TILE

_MOST_HANDLES = 8

# GDAL's defaults approximate per window, so that values would depend on the tile.
WARP_TOLERANCE = 1e-9
WARP_OPTIONS = {"XSCALE": "1", "YSCALE": "1", "UNIFIED_SRC_NODATA": "NO"}

WindowReader: TypeAlias = Callable[[Window], Array]


@dataclass(frozen=True)
class StoredBand(BandInfo):
    dtype: str = "float32"
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    masked: bool = False
    """Whether the file has a mask band."""
    is_alpha: bool = False
    blank_ranges: tuple[tuple[float, float], ...] = ()
    """More nodata, as QGIS lets a user declare it."""


@dataclass(frozen=True)
class Warp:
    """One band on another grid, with NaN for nodata."""

    band: int
    alpha: int | None
    nodata: float | None
    dtype: str
    source: Grid
    target: Grid
    nearest: bool


class Dataset(Protocol):
    """An open raster, used by one thread at a time."""

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        """Bands of one data type."""

    def read_mask(self, band: int, window: Window) -> Array: ...

    def warped(self, warp: Warp) -> WindowReader: ...


class RasterFile:
    """A large file is opened again for each thread. Without `reopen`, threads take turns."""

    def __init__(
        self,
        name: str,
        grid: Grid,
        stored: Sequence[StoredBand],
        dataset: Dataset,
        reopen: Callable[[], Dataset] | None,
        *,
        block_width: int,
    ) -> None:
        self.name, self.grid, self.striped = name, grid, block_width >= grid.width
        self.bands: Sequence[BandInfo] = [band for band in stored if not band.is_alpha]
        if not self.bands or any("complex" in band.dtype for band in stored):
            raise InputError(f"{name} has no band of real numbers; export the bands to a GeoTIFF")
        self._stored = {band.number: band for band in stored}
        self._alpha = next((band.number for band in stored if band.is_alpha), None)
        self._views: dict[tuple[int, int, Grid, bool], WindowReader] = {}
        self._lock = Lock()
        self._idle: SimpleQueue[Dataset] = SimpleQueue()
        self._idle.put(dataset)
        tiles = grid.width * grid.height // (TILE[0] * TILE[1])
        for _ in range(min(core_count() - 1, tiles, _MOST_HANDLES - 1)):
            if reopen:
                self._idle.put(reopen())

    @contextmanager
    def _dataset(self) -> Iterator[Dataset]:
        dataset = self._idle.get()
        try:
            yield dataset
        finally:
            self._idle.put(dataset)

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        wanted, gaps = [self._stored[number] for number in bands], None
        with self._dataset() as dataset:
            if len({band.dtype for band in wanted}) == 1:
                arrays = list(dataset.read(bands, window))
            else:
                arrays = [dataset.read([number], window)[0] for number in bands]
            # GDAL itself heeds an alpha band only as the second or fourth band.
            if self._alpha:
                gaps = dataset.read([self._alpha], window)[0] == 0
            elif wanted[0].masked:
                gaps = dataset.read_mask(bands[0], window) == 0
        columns = []
        for band, values in zip(wanted, arrays, strict=True):
            column = Column(values) if gaps is None else Column(values).blank(gaps)
            if band.nodata is not None and not np.isnan(band.nodata):
                column = column.blank(_equals(values, band.nodata))
            columns.append(_physical(band, column))
        return columns

    def read_warped(self, band: int, grid: Grid, window: Window, *, nearest: bool) -> Column:
        with self._dataset() as dataset:
            key = id(dataset), band, grid, nearest
            with self._lock:
                if key not in self._views:
                    self._views[key] = dataset.warped(self._warp(self._stored[band], grid, nearest))
            values = self._views[key](window)
        return _physical(self._stored[band], Column(values))

    def _warp(self, band: StoredBand, grid: Grid, nearest: bool) -> Warp:
        if band.blank_ranges and not nearest:
            raise InputError(
                f"{self.name} has several nodata values, so it cannot be resampled to another "
                "grid; export it to a GeoTIFF first"
            )
        nodata = band.nodata
        if nodata is None and np.dtype(band.dtype).kind == "f" and not band.masked:
            nodata = np.nan
        dtype = np.promote_types(band.dtype, np.float32).name
        return Warp(band.number, self._alpha, nodata, dtype, self.grid, grid, nearest)


def _physical(band: StoredBand, column: Column) -> Column:
    for low, high in band.blank_ranges:
        column = column.blank((column.values >= low) & (column.values <= high))
    if (band.scale, band.offset) == (1, 0):
        return column
    # Rounding to float32 where that is enough turns 1159 x 0.0001 into 0.1159.
    stored = column.floats()
    return Column((stored.astype(np.float64) * band.scale + band.offset).astype(stored.dtype))


def _equals(values: Array, nodata: float) -> Array:
    if values.dtype.kind != "f":
        return np.asarray(values == (int(nodata) if nodata % 1 == 0 else nodata))
    if abs(nodata) > 3.4e38 and values.dtype == np.float32:
        # Files often give float32's limit with too few digits to match it.
        return np.asarray(values < -3.4e38 if nodata < 0 else values > 3.4e38)
    return np.asarray(values == values.dtype.type(nodata))
