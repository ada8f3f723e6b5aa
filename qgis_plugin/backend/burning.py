"""Burning geometries with GDAL's rasterizer."""

from typing import Any

import numpy as np
from osgeo import gdal, ogr

from geo_rough.core.arrays import Array
from geo_rough.spatial.backend import POLYGON
from geo_rough.spatial.grid import Window

from .gdal_calls import gdal_type, quietly, read_window
from .wkb import VERTEX_BYTES, Layout

_MAX_UNCLIPPED_BYTES = 256 * VERTEX_BYTES
_CLIP_MARGIN_CELLS = 2


def _memory_layer() -> tuple[Any, Any]:
    """Return a dataset in memory, which must be kept alive, and its one empty layer."""
    # GDAL 3.11 merged its two drivers for data in memory.
    merged = gdal.GetDriverByName("MEM").GetMetadataItem(gdal.DCAP_VECTOR)
    holder = gdal.GetDriverByName("MEM" if merged else "Memory").Create("", 0, 0, 0, 0)
    layer = holder.CreateLayer("shapes")
    layer.CreateField(ogr.FieldDefn("value", ogr.OFTReal))
    return holder, layer


def _frame(window: Window) -> Any:
    left = window.col
    right = left + window.width
    top = -window.row
    bottom = top - window.height
    corners = f"{left} {top},{right} {top},{right} {bottom},{left} {bottom},{left} {top}"
    return ogr.CreateGeometryFromWkt(f"POLYGON(({corners}))")


def burn(wkb: Array, values: Array, window: Window, *, add: bool) -> Array:
    """Return a window of 0, with each geometry's value in the cells whose centres it covers.

    The geometries are in cell coordinates. Where they overlap, the last one counts, or with `add`
    their sum.
    """
    # GDAL settles a centre on an edge by the ring's direction, so y must point up, as on a map.
    layout = Layout(wkb)
    points, _, _ = layout.vertices()
    parts, owners = Layout(layout.with_points(points * (1, -1))).main_parts()
    if not parts:
        return np.zeros(window.shape, values.dtype)
    with quietly():
        _holder, layer = _memory_layer()
        definition = layer.GetLayerDefn()
        frame = _frame(window.grown(_CLIP_MARGIN_CELLS))
        for part, value in zip(parts, values[owners].tolist(), strict=True):
            geometry = ogr.CreateGeometryFromWkb(part)
            is_large = len(part) > _MAX_UNCLIPPED_BYTES
            if is_large and geometry.GetDimension() == POLYGON and geometry.IsValid():
                # Otherwise a long coastline is walked whole for every row of every tile.
                geometry = geometry.Intersection(frame)
            feature = ogr.Feature(definition)
            feature.SetGeometryDirectly(geometry)
            feature.SetField(0, float(value))
            layer.CreateFeature(feature)
        data_type = gdal_type(values.dtype.name)
        raster = gdal.GetDriverByName("MEM").Create("", window.width, window.height, 1, data_type)
        raster.SetGeoTransform((window.col, 1, 0, -window.row, 0, -1))
        options = ["ATTRIBUTE=value", f"MERGE_ALG={'ADD' if add else 'REPLACE'}"]
        gdal.RasterizeLayer(raster, [1], layer, options=options)
        return read_window(raster, [1], Window(0, 0, window.height, window.width))[0]
