"""The fields that identify or place a row, by the names that programs give them."""

import re
from collections.abc import Collection

import numpy as np

from ...core.arrays import dense_codes
from ...core.column import Column

_ALWAYS_ID = re.compile(
    r"(.*_)?(fid|objectid|oid|gid|(global|uu|gu)_?id|object_id)(_\d+)?"
    # ArcGIS joins and overlays, GRASS overlays, Earth Engine and pandas
    r"|fid_.+|[ab]_cat|system_index|unnamed_\d+"
    # GBIF, with the names as a Shapefile cuts them too
    r"|gbif_?id|occurrence_?id|catalog_?n(umber|um)|record_?num(ber)?"
)
_LIKE_ID = re.compile(
    r"(.*_)?(id|no|nr|index|key|pin|apn|cat)(_\d+)?|(parcel|plot|row|osm|point)_?(id|num\w*)"
)
_ALWAYS_COORDINATE = re.compile(
    r"(lon|lng|lat|longitude|latitude|easting|northing|decimal_?l(at|on)\w*|[xy]_?coord\w*"
    r"|coords_x[12]"
    r"|(coords?|point|utm|centroid|inside|near|nearest|feature)_?[xy])(_\d+)?"
)
_PARTNERS = (
    *(("x", "y"), ("east", "north"), ("easting", "northing"), ("longitude", "latitude")),
    *(("lon", "lat"), ("lng", "lat"), ("long", "lat")),
)
_OF_A_PLACE = re.compile(
    r"\d*|dd|deg|m|wgs\d*|utm\d*[ns]?|etrs\d*|nad\d*|gps|map|proj|geo|cen(tre|ter|troid|t)?|pos|loc"
)
"""Beside x and y, these words mean a place. Others, as in accel_x, mean a measurement."""


def _words(name: str) -> list[str]:
    """Return a name's words, less the table that a join puts in front."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", parted.casefold())


def _spellings(name: str) -> list[str]:
    """Return a name as words joined by _, also without the table that a join puts in front."""
    return ["_".join(_words(each)) for each in (name, name.rpartition(".")[2])]


def is_coordinate(name: str, fields: Collection[str]) -> bool:
    """Return whether a field of numbers is called like a coordinate, alone or with a partner."""
    if any(map(_ALWAYS_COORDINATE.fullmatch, _spellings(name))):
        return True
    words = _words(name.rpartition(".")[2]) or _words(name)
    others = [_words(field.rpartition(".")[2]) for field in fields]
    for pair in _PARTNERS:
        for own, partner in (pair, pair[::-1]):
            swapped = [partner if word == own else word for word in words]
            if own in words and swapped in others:
                rest = [word for word in words if word != own]
                if pair[0] not in ("x", "east") or all(map(_OF_A_PLACE.fullmatch, rest)):
                    return not re.fullmatch(r"[xy]\W\d+", name, re.IGNORECASE)
    return False


def is_identifier(name: str, column: Column) -> bool:
    """Return whether a field numbers or names its rows. A measurement never does."""
    values = column.values[~column.missing]
    is_named_so = any(map(_ALWAYS_ID.fullmatch, _spellings(name)))
    if column.categories is not None:
        most = 0.5 if len(values) >= 50 else 0.9
        return is_named_so or (len(values) >= 6 and len(column.categories) > most * len(values))
    if values.dtype.kind == "f" and not (values == np.rint(values)).all():
        return False
    if is_named_so or (len(values) >= 5 and (np.diff(values) == 1).all()):
        return True
    is_distinct = len(dense_codes(values)[0]) > 0.9 * len(values)
    return is_distinct and any(map(_LIKE_ID.fullmatch, _spellings(name)))
