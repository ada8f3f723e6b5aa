"""Writing tiled, compressed GeoTIFFs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal

from geo_rough.core.arrays import Array
from geo_rough.spatial.backend import RasterFormat
from geo_rough.spatial.grid import Grid, Window
from geo_rough.spatial.raster.geotiff import COG_OPTIONS, TILED_OPTIONS, check_whole

from . import projections
from .gdal_calls import gdal_type, quietly
from .rasters import flusher, geotransform


def _listed(options: Mapping[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in options.items()]


def _create(path: Path, grid: Grid, form: RasterFormat) -> Any:
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), grid.width, grid.height, 1, gdal_type(form.dtype), _listed(TILED_OPTIONS)
    )
    dataset.SetGeoTransform(geotransform(grid))
    if grid.crs:
        dataset.SetSpatialRef(projections.parse(grid.crs))
    for key, text in form.tags.items():
        dataset.SetMetadataItem(key, text)
    band = dataset.GetRasterBand(1)
    band.SetNoDataValue(form.nodata)
    band.SetDescription(form.description)
    if form.colours and form.dtype in ("uint8", "uint16"):
        table = gdal.ColorTable()
        for value, colour in form.colours.items():
            table.SetColorEntry(value, colour)
        band.SetColorTable(table)
    return dataset


@contextmanager
def write_geotiff(
    path: Path, grid: Grid, form: RasterFormat
) -> Iterator[Callable[[Window, Array], None]]:
    """Yield the function that writes a window, and check afterwards that the file is whole.

    A cloud-optimized file is first written as a plain one beside it, and then copied.
    """
    tiled_path = path.with_name(f"plain-{path.name}") if form.cloud_optimized else path
    # Old GDALs close a file only by dropping it, so nothing else may hold it.
    held: list[Any] = []
    count_bytes = flusher(lambda: held[0].FlushCache())

    def write(window: Window, values: Array) -> None:
        row, col, height, width = window
        held[0].WriteRaster(col, row, width, height, np.ascontiguousarray(values).data.cast("B"))
        count_bytes(values.nbytes)

    try:
        with quietly():
            held.append(_create(tiled_path, grid, form))
            try:
                yield write
                held[0].FlushCache()
            finally:
                held.clear()
            _check_whole(tiled_path, grid)
            if form.cloud_optimized:
                options = _listed(COG_OPTIONS)
                gdal.Translate(str(path), str(tiled_path), format="COG", creationOptions=options)
                gdal.GetDriverByName("GTiff").Delete(str(tiled_path))
                _check_whole(path, grid)
    except RuntimeError as error:
        raise OSError(f"{error}; is the disk full?") from error


def _check_whole(path: Path, grid: Grid) -> None:
    dataset = gdal.Open(str(path))
    band = dataset.GetRasterBand(1)
    block, _ = band.GetBlockSize()
    check_whole(path, grid, lambda key: band.GetMetadataItem(key, "TIFF"), block)
