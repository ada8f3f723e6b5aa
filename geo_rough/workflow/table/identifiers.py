"""The fields that identify or place a row, by the names that programs give them."""

import re
from collections.abc import Collection

import numpy as np

from ...core.arrays import Array, dense_codes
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
_AMBIGUOUS_PAIRS = (("x", "y"), ("east", "north"))
"""These name coordinates, but also the components of a measurement."""
_PAIRS = (
    *_AMBIGUOUS_PAIRS,
    ("easting", "northing"),
    ("longitude", "latitude"),
    ("lon", "lat"),
    ("lng", "lat"),
    ("long", "lat"),
)
_OF_A_PLACE = re.compile(
    r"\d*|dd|deg|m|wgs\d*|utm\d*[ns]?|etrs\d*|nad\d*|gps|map|proj|geo|cen(tre|ter|troid|t)?|pos|loc"
)
"""Beside x and y, these words mean a place. Others, as in accel_x, mean a measurement."""


def _words(name: str) -> list[str]:
    """Return a name's words, case-folded. A capital letter starts a word too."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", parted.casefold())


def _without_table(name: str) -> str:
    """Return a name less the table that a join puts in front."""
    return name.rpartition(".")[2]


def _is_called(pattern: re.Pattern[str], name: str) -> bool:
    """Return whether a name's words, joined by _, match a pattern with or without its table."""
    spellings = ["_".join(_words(text)) for text in (name, _without_table(name))]
    return any(pattern.fullmatch(spelling) for spelling in spellings)


def is_coordinate(name: str, fields: Collection[str]) -> bool:
    """Return whether a field of numbers is called like a coordinate, alone or with a partner."""
    if _is_called(_ALWAYS_COORDINATE, name):
        return True
    if re.fullmatch(r"[xy]\W\d+", name, re.IGNORECASE):
        return False
    words = _words(_without_table(name)) or _words(name)
    words_of_fields = [_words(_without_table(field)) for field in fields]
    for pair in _PAIRS:
        for own, partner in (pair, pair[::-1]):
            partner_words = [partner if word == own else word for word in words]
            if own not in words or partner_words not in words_of_fields:
                continue
            rest = [word for word in words if word != own]
            if pair not in _AMBIGUOUS_PAIRS or all(map(_OF_A_PLACE.fullmatch, rest)):
                return True
    return False


def is_identifier(name: str, column: Column) -> bool:
    """Return whether a field numbers or names its rows. A measurement never does."""
    values = column.values[~column.missing]
    is_named_so = _is_called(_ALWAYS_ID, name)
    if column.categories is not None:
        max_distinct_share = 0.5 if len(values) >= 50 else 0.9
        is_distinct = len(values) >= 6 and len(column.categories) > max_distinct_share * len(values)
        return is_named_so or is_distinct
    has_fractions = values.dtype.kind == "f" and not (values == np.rint(values)).all()
    if has_fractions:
        return False
    if is_named_so or _counts_up(values):
        return True
    distinct_values, _ = dense_codes(values)
    return len(distinct_values) > 0.9 * len(values) and _is_called(_LIKE_ID, name)


def _counts_up(values: Array) -> bool:
    return len(values) >= 5 and bool((np.diff(values) == 1).all())
