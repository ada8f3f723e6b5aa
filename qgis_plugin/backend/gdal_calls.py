"""Small bridges to osgeo.gdal. Arrays go as bytes, as gdal_array breaks with another NumPy."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from geo_rough.core.arrays import Array
from geo_rough.spatial.grid import Window

# Processing itself turns these on for the whole of QGIS.
for module in (gdal, ogr, osr):
    module.UseExceptions()


@contextmanager
def quietly() -> Iterator[None]:
    """Keep GDAL's warnings out of QGIS's log. Its errors still raise RuntimeError."""
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    try:
        yield
    finally:
        gdal.PopErrorHandler()


def gdal_type(dtype: str) -> int:
    """Return GDAL's code for one of NumPy's data types."""
    return int(gdal.GetDataTypeByName("Byte" if dtype == "uint8" else dtype))


def dtype_of(band: Any) -> str:
    """Return NumPy's name for a band's data type, or "complex" for any complex one."""
    name = gdal.GetDataTypeName(band.DataType).lower()
    if name.startswith("c"):
        return "complex"
    return "uint8" if name == "byte" else name


def read_window(dataset: Any, bands: Sequence[int], window: Window) -> list[Array]:
    """Return the stored numbers of a window, for bands that have one data type."""
    row, col, height, width = window
    first = dataset.GetRasterBand(bands[0])
    values = np.empty((len(bands), height, width), dtype_of(first))
    dataset.ReadRaster(
        col, row, width, height, buf_type=first.DataType, band_list=list(bands), buf_obj=values
    )
    return list(values)
