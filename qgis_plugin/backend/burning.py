"""Burning geometries with GDAL's rasterizer."""

from typing import Any

import numpy as np
from osgeo import gdal, ogr

from geo_rough.core.arrays import Array
from geo_rough.spatial.grid import Window

from .gdal_calls import gdal_type, quietly, read_window
from .wkb import Layout

_CLIPPED_BYTES = 256 * 16


def _memory_layer() -> tuple[Any, Any]:
    # GDAL 3.11 merged its two drivers for data in memory.
    merged = gdal.GetDriverByName("MEM").GetMetadataItem(gdal.DCAP_VECTOR)
    holder = gdal.GetDriverByName("MEM" if merged else "Memory").Create("", 0, 0, 0, 0)
    layer = holder.CreateLayer("shapes")
    layer.CreateField(ogr.FieldDefn("value", ogr.OFTReal))
    return holder, layer


def _frame(window: Window) -> Any:
    top, left, bottom, right = -window.row, window.col, -window.row - window.height, window.col
    right += window.width
    corners = f"{left} {top},{right} {top},{right} {bottom},{left} {bottom},{left} {top}"
    return ogr.CreateGeometryFromWkt(f"POLYGON(({corners}))")


def burn(wkb: Array, values: Array, window: Window, *, add: bool) -> Array:
    # GDAL settles a centre on an edge by the ring's direction, so y must point up, as on a map.
    layout = Layout(wkb)
    parts, owners = Layout(layout.with_points(layout.vertices()[0] * (1, -1))).main_parts()
    if not parts:
        return np.zeros(window.shape, values.dtype)
    with quietly():
        _holder, layer = _memory_layer()
        definition, frame = layer.GetLayerDefn(), _frame(window.grown(2))
        for part, value in zip(parts, values[owners].tolist(), strict=True):
            geometry = ogr.CreateGeometryFromWkb(part)
            if len(part) > _CLIPPED_BYTES and geometry.GetDimension() == 2 and geometry.IsValid():
                # Otherwise a long coastline is walked whole for every row of every tile.
                geometry = geometry.Intersection(frame)
            feature = ogr.Feature(definition)
            feature.SetGeometryDirectly(geometry)
            feature.SetField(0, float(value))
            layer.CreateFeature(feature)
        size = window.width, window.height
        raster = gdal.GetDriverByName("MEM").Create("", *size, 1, gdal_type(values.dtype.name))
        raster.SetGeoTransform((window.col, 1, 0, -window.row, 0, -1))
        options = ["ATTRIBUTE=value", f"MERGE_ALG={'ADD' if add else 'REPLACE'}"]
        gdal.RasterizeLayer(raster, [1], layer, options=options)
        return read_window(raster, [1], Window(0, 0, *window.shape))[0]
