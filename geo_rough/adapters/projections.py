"""Coordinate systems, on pyproj. The import waits until a job has to compare two of them."""

import functools
import math
from typing import Any

from ..errors import InputError
from ..spatial.backend import PointMap


@functools.lru_cache(64)
def _parse(text: str) -> Any:
    import pyproj

    try:
        return pyproj.CRS.from_user_input(text)
    except pyproj.exceptions.CRSError:
        raise InputError(
            f"{text[:60]!r} is not a CRS; write one as EPSG:32633, or as WKT"
        ) from None


def full_text(text: str) -> str:
    """Return the WKT of a CRS that is written in any way that PROJ knows."""
    return str(_parse(text).to_wkt())


@functools.lru_cache(64)
def transformer(source: str, target: str) -> PointMap | None:
    """Return the map from one CRS to another, or None where they are the same."""
    import pyproj

    start = _parse(source)
    end = _parse(target)
    if start.equals(end, ignore_axis_order=True):
        return None
    try:
        return pyproj.Transformer.from_crs(start, end, always_xy=True).transform
    except pyproj.exceptions.ProjError:
        raise InputError(
            f"nothing leads from the CRS {start.name!r} to {end.name!r}; "
            "assign the layers their true CRS"
        ) from None


def local_unit(crs: str) -> float | None:
    """Return the metres per unit of a CRS that is not tied to the earth, or else None."""
    parsed = _parse(crs)
    return float(parsed.axis_info[0].unit_conversion_factor) if parsed.is_engineering else None


def full_turn(crs: str) -> float | None:
    """Return the units of longitude around the earth, such as 360, or None if it has none."""
    parsed = _parse(crs)
    if not parsed.is_geographic:
        return None
    return round(math.tau / float(parsed.axis_info[0].unit_conversion_factor), 6)


def height_unit(crs: str) -> float | None:
    """Return the metres per unit of a CRS's vertical axis, or else of its plane, or else None."""
    parsed = _parse(crs)
    upward = [axis for axis in parsed.axis_info if axis.direction in ("up", "down")]
    if parsed.is_geographic and not upward:
        return None
    axes = upward or parsed.axis_info
    return float(axes[0].unit_conversion_factor)


def unit_name(crs: str) -> str:
    """Return the name of the unit of a CRS's coordinates, such as "metre" or "degree"."""
    return str(_parse(crs).axis_info[0].unit_name)
