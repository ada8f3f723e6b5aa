"""The fields that place a table's rows: two of coordinates, or one of WKT or GeoJSON."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...names import find_name
from ..backend import Layer
from .text_fields import TextFields

_IN_DEGREES = (
    ("longitude", "latitude"),
    ("decimallongitude", "decimallatitude"),
    ("lon", "lat"),
    ("lng", "lat"),
    ("long", "lat"),
)
_PROJECTED = (
    ("x", "y"),
    ("easting", "northing"),
    ("point_x", "point_y"),
    ("xcoord", "ycoord"),
    ("x_coord", "y_coord"),
)
_WKT_FIELDS = ("wkt", "wkt_geom", "geometry", "geom", "the_geom")
_WKT = re.compile(r"(?i)\s*(SRID=(?P<code>\d+);)?(multi)?(point|linestring|polygon|geometrycoll)")
_GEOJSON = re.compile(r'(?s)\s*\{(?=.*"type")(?=.*"coordinates"\s*:(?P<coordinates>[^"]*))')
_NAMED_CRS = re.compile(r'"name"\s*:\s*"[^"]*EPSG:+(\d+)"')
_SECOND_COORDINATE = re.compile(r"\[\s*[-\d.eE+]+\s*,\s*([-\d.eE+]+)")
_DEGREES = "EPSG:4326"
_POLE = 90


@dataclass(frozen=True, eq=False)
class Placing:
    """A table is placed by points in `x` and `y`, or else by a text for each row in `texts`."""

    fields: Sequence[str]
    crs: str | None
    x: Array | None = None
    y: Array | None = None
    texts: Sequence[str | None] = ()
    is_geojson: bool = False


def placing_of(
    layer: Layer, texts: TextFields | None, options: Mapping[str, str]
) -> Placing | None:
    """Return how a table is placed, if it is.

    Longitude and latitude, and GeoJSON, are in WGS 84. Other coordinates get their CRS from the
    path.
    """
    if "x" in options or "y" in options:
        names = [
            find_name(options.get(key, key), layer.fields, "field", layer.name) for key in "xy"
        ]
        placing = _by_coordinates(layer, names)
        if placing:
            return placing
        raise InputError(f"{names[0]!r} and {names[1]!r} in {layer.name} must hold only numbers")
    fields = {name.casefold(): name for name in layer.fields}
    for pair in (*_IN_DEGREES, *_PROJECTED):
        if set(pair) <= set(fields):
            placing = _by_coordinates(layer, [fields[name] for name in pair])
            if placing:
                return placing
    if not texts:
        return None
    for field in texts.fields:
        head = texts.cells(field).head()
        placing = _by_text(layer, field, head[0]) if head else None
        if placing:
            return placing
    return None


def _by_coordinates(layer: Layer, names: Sequence[str]) -> Placing | None:
    columns = [layer.column(name) for name in names]
    if any(column.categories is not None for column in columns):
        return None
    x, y = (column.floats().astype(np.float64) for column in columns)
    named_as_degrees = tuple(map(str.casefold, names)) in _IN_DEGREES
    in_degrees = named_as_degrees and not (np.abs(y) > _POLE).any()
    return Placing(names, _DEGREES if in_degrees else None, x, y)


def _by_text(layer: Layer, field: str, first: str) -> Placing | None:
    geojson = _GEOJSON.match(first)
    wkt = _WKT.match(first) if field.casefold() in _WKT_FIELDS else None
    if not geojson and not wkt:
        return None
    texts = [str(text) if text else None for text in layer.text(field).to_list()]
    if geojson:
        crs = _geojson_crs(first, geojson["coordinates"])
        return Placing([field], crs, texts=texts, is_geojson=True)
    code = wkt and wkt["code"]
    without_srid = [text and text.rpartition(";")[2] for text in texts]
    return Placing([field], f"EPSG:{code}" if code else None, texts=without_srid)


def _geojson_crs(geometry: str, coordinates: str) -> str | None:
    """Return the CRS that a geometry names, or else WGS 84 if its numbers can be degrees."""
    named = _NAMED_CRS.search(geometry)
    latitudes = _SECOND_COORDINATE.findall(coordinates)
    in_degrees = all(abs(float(latitude)) <= _POLE for latitude in latitudes)
    if named:
        return f"EPSG:{named[1]}"
    return _DEGREES if in_degrees else None
