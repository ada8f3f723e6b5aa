"""Geometry for a table that has coordinate columns, or a column of WKT or GeoJSON."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from osgeo import ogr
from qgis.core import Qgis, QgsGeometry, QgsPointXY

from geo_rough.errors import InputError
from geo_rough.spatial.files.coordinates import Placing, placing_of

from . import projections
from .gdal_calls import quietly
from .layers import QgisLayer
from .shapes import geometry_of


def located(layer: QgisLayer, options: Mapping[str, str]) -> QgisLayer:
    """Return the table with the geometry that its own fields give it, if they give any."""
    placing = placing_of(layer, layer.texts, options)
    if placing is None:
        return layer
    geometries = _geometries(placing, layer)
    for feature, geometry in zip(layer.features, geometries, strict=True):
        feature.setGeometry(geometry)
    kinds = {geometry.wkbType() for geometry in geometries if not geometry.isNull()}
    crs = layer.crs
    if not crs and placing.crs:
        crs = projections.full_text(projections.parse(placing.crs))
    wkb_type = kinds.pop() if len(kinds) == 1 else Qgis.WkbType.Unknown
    source = replace(layer.source, wkb_type=wkb_type, crs=crs)
    return replace(layer, source=source, placing=placing.fields)


def _geometries(placing: Placing, layer: QgisLayer) -> list[Any]:
    if placing.x is not None and placing.y is not None:
        pairs = layer.progress.watch(zip(placing.x.tolist(), placing.y.tolist(), strict=True))
        return [
            QgsGeometry.fromPointXY(QgsPointXY(x, y)) if math.isfinite(x + y) else QgsGeometry()
            for x, y in pairs
        ]
    parse = ogr.CreateGeometryFromJson if placing.is_geojson else ogr.CreateGeometryFromWkt
    try:
        with quietly():
            return [
                geometry_of(bytes(parse(text).ExportToIsoWkb())) if text else QgsGeometry()
                for text in layer.progress.watch(placing.texts)
            ]
    except (RuntimeError, AttributeError) as error:
        raise InputError(
            f"the geometry in {placing.fields[0]!r} of {layer.name} cannot be read: {error}"
        ) from None
