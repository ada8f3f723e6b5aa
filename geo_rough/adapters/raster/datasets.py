"""Reading rasters with rasterio."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from ...core.arrays import Array
from ...errors import InputError
from ...spatial.files.containers import without_advice
from ...spatial.grid import Grid, Window
from ...spatial.raster.datasets import Layout, StoredBand

WARNING_FILTERS = Lock()
"""This is held while the process's warning filters are changed, which is not thread-safe."""


def rasterio_window(window: Window) -> Any:
    """Return the engine's window as rasterio's."""
    return rasterio.windows.Window(window.col, window.row, window.width, window.height)


def open_quietly(path: object, *arguments: Any, **options: Any) -> Any:
    """Call `rasterio.open`, with no warning about a raster that has no place."""
    with (
        WARNING_FILTERS,
        warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
    ):
        return rasterio.open(path, *arguments, **options)


def _crs_text(crs: Any) -> str | None:
    return str(crs.to_wkt(version="WKT2_2019")) if crs else None


def _stored_bands(dataset: Any) -> list[StoredBand]:
    mask_flags = dataset.mask_flag_enums
    colours = dataset.colorinterp
    bands = []
    for index, flags in enumerate(mask_flags):
        band = StoredBand(
            number=index + 1,
            name=(dataset.descriptions[index] or "").strip(),
            unit=dataset.units[index] or "",
            dtype=dataset.dtypes[index],
            nodata=dataset.nodatavals[index],
            scale=dataset.scales[index],
            offset=dataset.offsets[index],
            masked=MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags,
            tagged_alpha=colours[index] == ColorInterp.alpha,
        )
        bands.append(band)
    return bands


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (RasterioError, CPLE_BaseError) as error:
        cause = without_advice(error.__cause__ or error)
        raise InputError(f"cannot read {name} as a raster: {cause}") from None


class RasterioDataset:
    """The engine's `Dataset`, on rasterio. One that is not `owned` is the caller's to close."""

    def __init__(self, dataset: Any, name: str, *, owned: bool) -> None:
        if dataset.closed or dataset.mode == "w":
            raise InputError(f"{name} is not open for reading")
        self._dataset = dataset
        self._name = name
        self._owned = owned

    @staticmethod
    def open(path: str, name: str) -> "RasterioDataset":
        """Open a raster by GDAL's path. `name` is for messages."""
        with _reading(name):
            return RasterioDataset(open_quietly(path), name, owned=True)

    def layout(self) -> Layout:
        """Return the grid, the bands and the files, as GDAL reports them."""
        dataset = self._dataset
        bands = _stored_bands(dataset)
        points, points_crs = dataset.gcps
        transform = tuple(dataset.transform)[:6]
        return Layout(
            Grid(dataset.width, dataset.height, transform, _crs_text(dataset.crs)),
            bands,
            block_width=dataset.block_shapes[0][1] if bands else 0,
            files=dataset.files,
            control_points=[(point.col, point.row, point.x, point.y) for point in points],
            control_crs=_crs_text(points_crs),
        )

    def tags(self, domain: str = "", band: int = 0) -> Mapping[str, str]:
        """Return one domain of the metadata of a band, or with band 0 of the whole raster."""
        return dict(self._dataset.tags(band, ns=domain or None))

    def as_vrt(self) -> str:
        """Return GDAL's VRT of the raster, which has its tables of colours and classes."""
        with _reading(self._name), rasterio.MemoryFile(ext=".vrt") as file:
            rasterio.shutil.copy(self._dataset, file.name, driver="VRT")
            return str(file.read().decode("utf-8", "replace"))

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        """Return the stored numbers of a window, for bands that have one data type."""
        with _reading(self._name):
            return list(self._dataset.read(list(bands), window=rasterio_window(window)))

    def read_mask(self, band: int, window: Window) -> Array:
        """Return a window of a band's mask, which is 0 where cells are nodata."""
        with _reading(self._name):
            return np.asarray(self._dataset.read_masks(band, window=rasterio_window(window)))

    def close(self) -> None:
        """Close the raster, unless it is the caller's."""
        if self._owned:
            self._dataset.close()
