"""Reading rasters with osgeo.gdal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from osgeo import gdal

from geo_rough.core.arrays import Array
from geo_rough.errors import InputError
from geo_rough.spatial.files.containers import without_advice
from geo_rough.spatial.grid import Grid, Window
from geo_rough.spatial.raster.datasets import Layout, StoredBand
from geo_rough.spatial.raster.facts import Overrides

from . import projections
from .gdal_calls import dtype_of, quietly, read_window

_CACHED_BYTES = 32 << 20


@dataclass(frozen=True)
class RasterSource:
    """What GDAL opens, and what the user has changed in the layer's properties."""

    source: str
    name: str
    overrides: Overrides


def geotransform(grid: Grid) -> tuple[float, ...]:
    """Return a grid's transform in GDAL's order."""
    a, b, c, d, e, f = map(float, grid.transform)
    return c, a, b, f, d, e


def flusher(flush: Callable[[], object]) -> Callable[[int], None]:
    """Return a function that counts bytes, and calls `flush` whenever enough have passed.

    GDAL's block cache is all of QGIS's, so we empty our share rather than cap it.
    """
    held = 0

    def count(size: int) -> None:
        nonlocal held
        held += size
        if held > _CACHED_BYTES:
            held = 0
            flush()

    return count


def _stored(band: Any) -> StoredBand:
    flags = band.GetMaskFlags()
    return StoredBand(
        number=band.GetBand(),
        name=band.GetDescription().strip(),
        unit=band.GetUnitType(),
        dtype=dtype_of(band),
        nodata=band.GetNoDataValue(),
        scale=band.GetScale() or 1.0,
        offset=band.GetOffset() or 0.0,
        masked=bool(flags & gdal.GMF_PER_DATASET) and not flags & gdal.GMF_ALPHA,
        tagged_alpha=band.GetColorInterpretation() == gdal.GCI_AlphaBand,
    )


def _crs_text(crs: Any) -> str | None:
    return projections.full_text(crs) if crs else None


class GdalDataset:
    """The engine's `Dataset`, on osgeo.gdal."""

    def __init__(self, path: str, name: str) -> None:
        self._name = name
        with self._reading():
            self._dataset = gdal.OpenEx(path, gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR)
        self._count_bytes = flusher(lambda: self._dataset.FlushCache())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with quietly():
                yield
        except RuntimeError as error:
            raise InputError(
                f"cannot read {self._name} as a raster: {without_advice(error)}"
            ) from None

    def layout(self) -> Layout:
        """Return the grid, the bands and the files, as GDAL reports them."""
        dataset = self._dataset
        c, a, b, f, d, e = dataset.GetGeoTransform()
        crs = _crs_text(dataset.GetSpatialRef())
        bands = [dataset.GetRasterBand(index + 1) for index in range(dataset.RasterCount)]
        points = dataset.GetGCPs()
        return Layout(
            Grid(dataset.RasterXSize, dataset.RasterYSize, (a, b, c, d, e, f), crs),
            list(map(_stored, bands)),
            block_width=bands[0].GetBlockSize()[0] if bands else 0,
            files=dataset.GetFileList() or [],
            control_points=[(gcp.GCPPixel, gcp.GCPLine, gcp.GCPX, gcp.GCPY) for gcp in points],
            control_crs=_crs_text(dataset.GetGCPSpatialRef()),
        )

    def tags(self, domain: str = "", band: int = 0) -> Mapping[str, str]:
        """Return one domain of the metadata of a band, or with band 0 of the whole raster."""
        owner = self._dataset.GetRasterBand(band) if band else self._dataset
        return dict(owner.GetMetadata(domain) or {})

    def as_vrt(self) -> str:
        """Return GDAL's VRT of the raster, which has its tables of colours and classes."""
        with self._reading():
            virtual = self._dataset
            # A nameless copy of a VRT would create its raw files in the working folder.
            if virtual.GetDriver().ShortName != "VRT":
                virtual = gdal.GetDriverByName("VRT").CreateCopy("", virtual)
            return str(virtual.GetMetadata("xml:VRT")[0])

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        """Return the stored numbers of a window, for bands that have one data type."""
        with self._reading():
            arrays = read_window(self._dataset, bands, window)
            self._count_bytes(arrays[0].nbytes * self._dataset.RasterCount)
        return arrays

    def read_mask(self, band: int, window: Window) -> Array:
        """Return a window of a band's mask, which is 0 where cells are nodata."""
        row, col, height, width = window
        with self._reading():
            mask = self._dataset.GetRasterBand(band).GetMaskBand()
            data = mask.ReadRaster(col, row, width, height, buf_type=gdal.GDT_Byte)
        return np.frombuffer(data, np.uint8).reshape(window.shape)

    def close(self) -> None:
        """Close the raster."""
        # Old GDALs close a file only by dropping it.
        self._dataset = None
