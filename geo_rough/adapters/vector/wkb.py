"""The geometry types in an Arrow array of WKB, read from each geometry's first bytes."""

from typing import Any, NamedTuple

import pyarrow.compute as pc

from ...errors import InputError

_HEAD_BYTES = 5
_OLD_Z_FLAG = 2**31
"""Before ISO's codes, the highest bit marked a geometry with Z."""
_ISO_STEP = 1000
_XY = 0
_XYZ = 1
_NAMES = {
    1: "Point",
    2: "LineString",
    3: "Polygon",
    4: "MultiPoint",
    5: "MultiLineString",
    6: "MultiPolygon",
}
_COLLECTION = 7


class _Type(NamedTuple):
    axes: int
    """The thousands of ISO's code: 0 for XY, 1 with Z, 2 with M and 3 with both."""
    shape: int


def _types_in(wkb: Any) -> set[_Type]:
    types = set()
    for head in pc.binary_slice(wkb, 0, _HEAD_BYTES).unique().drop_null().to_pylist():
        code = int.from_bytes(head[1:], "little" if head[0] else "big")
        if code >= _OLD_Z_FLAG:
            code = code - _OLD_Z_FLAG + _ISO_STEP
        types.add(_Type(axes=code // _ISO_STEP, shape=code % _ISO_STEP))
    return types


def has_curves(wkb: Any) -> bool:
    """Return whether any geometry is of a type that shapely lacks, such as a curve."""
    return any(wkb_type.shape > _COLLECTION for wkb_type in _types_in(wkb))


def declared_type(wkb: Any, driver: str) -> str:
    """Return the geometry type for a new layer of one of GDAL's drivers, as pyogrio names it."""
    types = _types_in(wkb)
    if driver == "ESRI Shapefile":
        types = _in_a_shapefile(types)
    if len(types) != 1:
        return "Unknown"
    axes, shape = types.pop()
    if shape not in _NAMES or axes not in (_XY, _XYZ):
        return "Unknown"
    return f"{_NAMES[shape]} Z" if axes == _XYZ else _NAMES[shape]


def _in_a_shapefile(types: set[_Type]) -> set[_Type]:
    """Return the types as a Shapefile sees them. It has one for single and multiple shapes."""
    shapes = {wkb_type.shape for wkb_type in types}
    families = {_NAMES[shape].removeprefix("Multi") for shape in shapes if shape in _NAMES}
    if len(families) > 1:
        raise InputError("a Shapefile cannot mix points, lines and polygons; write .gpkg")
    if not shapes or not shapes <= _NAMES.keys():
        return types
    return {_Type(max(wkb_type.axes for wkb_type in types), max(shapes))}
