"""Reading rasters with rasterio."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from queue import SimpleQueue
from threading import Lock
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT

from ..core.columns import Array, Column
from ..errors import InputError
from ..progress import core_count
from ..spatial.backend import BandInfo
from ..spatial.grid import Grid, Window
from ..spatial.zonal import TILE

_MOST_HANDLES = 8


def rasterio_window(window: Window) -> Any:
    return rasterio.windows.Window(window.col, window.row, window.width, window.height)


def open_dataset(path: str) -> Any:
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return rasterio.open(path)


class _Handle:
    """One open dataset and its warped views, for one thread at a time."""

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset
        self.views: dict[tuple[int, Grid, bool], Any] = {}


class GdalRaster:
    """A large file is opened several times, for threads. A caller's dataset is taken in turns."""

    def __init__(
        self, dataset: Any, name: str, closer: ExitStack, *, reopen: bool, crs: str | None = None
    ):
        if dataset.closed or dataset.mode == "w":
            raise InputError(f"{name} is not open for reading")
        self.name, self._closer, self._lock = name, closer, Lock()
        self._path = dataset.name if reopen else None
        self._idle: SimpleQueue[_Handle] = SimpleQueue()
        self._idle.put(_Handle(dataset))
        tiles = dataset.width * dataset.height // (TILE[0] * TILE[1])
        for _ in range(min(core_count() - 1, tiles, _MOST_HANDLES - 1) if reopen else 0):
            self._idle.put(_Handle(self._closed_later(open_dataset(dataset.name))))
        crs = crs or (dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs else None)
        self.grid = Grid(dataset.width, dataset.height, tuple(dataset.transform)[:6], crs)
        self.bands: Sequence[BandInfo] = [
            BandInfo(
                number,
                (dataset.descriptions[number - 1] or "").strip(),
                dataset.units[number - 1] or "",
            )
            for number in dataset.indexes
            if dataset.colorinterp[number - 1] != ColorInterp.alpha
        ]
        if not self.bands or any("complex" in dtype for dtype in dataset.dtypes):
            raise InputError(f"{name} has no band of real numbers; export the bands to a GeoTIFF")
        self.striped: bool = dataset.block_shapes[0][1] >= dataset.width
        self._types, self._nodata = dataset.dtypes, dataset.nodatavals
        self._scales, self._offsets = dataset.scales, dataset.offsets
        self._masked = [MaskFlags.per_dataset in flags for flags in dataset.mask_flag_enums]
        alphas = [n for n in dataset.indexes if dataset.colorinterp[n - 1] == ColorInterp.alpha]
        self._alpha: int | None = alphas[0] if alphas else None

    def _closed_later(self, dataset: Any) -> Any:
        """A dataset's own context would enter a GDAL environment, which belongs to one thread."""
        self._closer.callback(dataset.close)
        return dataset

    @contextmanager
    def _handle(self) -> Iterator[_Handle]:
        handle = self._idle.get()
        try:
            yield handle
        except RasterioError as error:
            raise InputError(f"cannot read {self.name}: {error.__cause__ or error}") from error
        finally:
            self._idle.put(handle)

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        part, gaps = rasterio_window(window), None
        with self._handle() as handle:
            dataset = handle.dataset
            if len({self._types[band - 1] for band in bands}) == 1:
                arrays = list(dataset.read(list(bands), window=part))
            else:
                arrays = [dataset.read(band, window=part) for band in bands]
            # GDAL itself heeds an alpha band only as the second or fourth band.
            if self._alpha:
                gaps = dataset.read(self._alpha, window=part) == 0
            elif self._masked[bands[0] - 1]:
                gaps = dataset.read_masks(bands[0], window=part) == 0
        columns = []
        for band, values in zip(bands, arrays, strict=True):
            column = Column(values) if gaps is None else Column(values).blank(gaps)
            if (nodata := self._nodata[band - 1]) is not None and not np.isnan(nodata):
                column = column.blank(_equals(values, nodata))
            columns.append(self._physical(band, column))
        return columns

    def _physical(self, band: int, column: Column) -> Column:
        scale, offset = self._scales[band - 1], self._offsets[band - 1]
        if (scale, offset) == (1, 0):
            return column
        # Rounding to float32 where that is enough turns 1159 x 0.0001 into 0.1159.
        stored = column.floats()
        return Column((stored.astype(np.float64) * scale + offset).astype(stored.dtype))

    def read_warped(self, band: int, grid: Grid, window: Window, *, nearest: bool) -> Column:
        with self._handle() as handle:
            if (band, grid, nearest) not in handle.views:
                with self._lock:
                    handle.views[band, grid, nearest] = self._view(
                        handle.dataset, band, grid, nearest
                    )
            view = handle.views[band, grid, nearest]
            values = view.read(
                band if view.src_dataset is handle.dataset else 1, window=rasterio_window(window)
            )
        return self._physical(band, Column(values))

    def _view(self, dataset: Any, band: int, grid: Grid, nearest: bool) -> Any:
        dtype, nodata = np.promote_types(self._types[band - 1], np.float32), self._nodata[band - 1]
        if self._path and "?" not in self._path and dataset.count > 1:
            # A view of one band keeps that band's own nodata, and warps no other.
            mask = f",{self._alpha}" if self._alpha else ""
            dataset = self._closed_later(open_dataset(f"vrt://{self._path}?bands={band}{mask}"))
        if (
            nodata is None
            and np.dtype(self._types[band - 1]).kind == "f"
            and not self._masked[band - 1]
        ):
            nodata = np.nan
        unknown = 'LOCAL_CS["unknown"]'
        view = WarpedVRT(
            dataset,
            src_crs=self.grid.crs or unknown,
            src_nodata=nodata,
            crs=grid.crs or unknown,
            transform=rasterio.Affine(*grid.transform),
            width=grid.width,
            height=grid.height,
            dtype=dtype.name,
            nodata=np.nan,
            resampling=Resampling.nearest if nearest else Resampling.bilinear,
            # GDAL's defaults approximate per window, so that values would depend on the tile.
            tolerance=1e-9,
            XSCALE=1,
            YSCALE=1,
            UNIFIED_SRC_NODATA="NO",
        )
        return self._closed_later(view)


def _equals(values: Array, nodata: float) -> Array:
    if values.dtype.kind != "f":
        return np.asarray(values == (int(nodata) if nodata % 1 == 0 else nodata))
    if abs(nodata) > 3.4e38 and values.dtype == np.float32:
        # Files often give float32's limit with too few digits to match it.
        return np.asarray(values < -3.4e38 if nodata < 0 else values > 3.4e38)
    return np.asarray(values == values.dtype.type(nodata))
