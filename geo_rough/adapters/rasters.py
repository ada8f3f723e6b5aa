"""Reading rasters with rasterio."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT

from ..core.columns import Array
from ..errors import InputError
from ..spatial.grid import Grid, Window
from ..spatial.raster_file import (
    WARP_OPTIONS,
    WARP_TOLERANCE,
    RasterFile,
    StoredBand,
    Warp,
    WindowReader,
)


def rasterio_window(window: Window) -> Any:
    return rasterio.windows.Window(window.col, window.row, window.width, window.height)


def open_dataset(path: str) -> Any:
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return rasterio.open(path)


def raster_of(
    dataset: Any, name: str, closer: ExitStack, *, reopen: bool, crs: str | None = None
) -> RasterFile:
    """A caller's own dataset is never opened again."""
    if dataset.closed or dataset.mode == "w":
        raise InputError(f"{name} is not open for reading")
    crs = crs or (dataset.crs.to_wkt(version="WKT2_2019") if dataset.crs else None)
    grid = Grid(dataset.width, dataset.height, tuple(dataset.transform)[:6], crs)
    stored = [
        StoredBand(
            number=index + 1,
            name=(dataset.descriptions[index] or "").strip(),
            unit=dataset.units[index] or "",
            dtype=dataset.dtypes[index],
            nodata=dataset.nodatavals[index],
            scale=dataset.scales[index],
            offset=dataset.offsets[index],
            masked=MaskFlags.per_dataset in dataset.mask_flag_enums[index],
            is_alpha=dataset.colorinterp[index] == ColorInterp.alpha,
        )
        for index in range(dataset.count)
    ]
    first = _Dataset(dataset, name, closer, reopen)
    again = first.again if reopen else None
    block_width = dataset.block_shapes[0][1] if stored else 0
    return RasterFile(name, grid, stored, first, again, block_width=block_width)


class _Dataset:
    def __init__(self, dataset: Any, name: str, closer: ExitStack, reopen: bool) -> None:
        self._dataset, self._name, self._closer, self._reopen = dataset, name, closer, reopen

    def _closed_later(self, dataset: Any) -> Any:
        """A dataset's own context would enter a GDAL environment, which belongs to one thread."""
        self._closer.callback(dataset.close)
        return dataset

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except RasterioError as error:
            raise InputError(f"cannot read {self._name}: {error.__cause__ or error}") from error

    def again(self) -> "_Dataset":
        dataset = self._closed_later(open_dataset(self._dataset.name))
        return _Dataset(dataset, self._name, self._closer, True)

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        with self._reading():
            return list(self._dataset.read(list(bands), window=rasterio_window(window)))

    def read_mask(self, band: int, window: Window) -> Array:
        with self._reading():
            return np.asarray(self._dataset.read_masks(band, window=rasterio_window(window)))

    def warped(self, warp: Warp) -> WindowReader:
        dataset, band, unknown = self._dataset, warp.band, 'LOCAL_CS["unknown"]'
        with self._reading():
            if self._reopen and "?" not in dataset.name and dataset.count > 1:
                # A view of one band keeps that band's own nodata, and warps no other.
                bands = f"{band},{warp.alpha}" if warp.alpha else band
                dataset = self._closed_later(open_dataset(f"vrt://{dataset.name}?bands={bands}"))
                band = 1
            view = WarpedVRT(
                dataset,
                src_crs=warp.source.crs or unknown,
                src_nodata=warp.nodata,
                crs=warp.target.crs or unknown,
                transform=rasterio.Affine(*warp.target.transform),
                width=warp.target.width,
                height=warp.target.height,
                dtype=warp.dtype,
                nodata=np.nan,
                resampling=Resampling.nearest if warp.nearest else Resampling.bilinear,
                tolerance=WARP_TOLERANCE,
                **WARP_OPTIONS,
            )
        self._closed_later(view)

        def read(window: Window) -> Array:
            with self._reading():
                return np.asarray(view.read(band, window=rasterio_window(window)))

        return read
