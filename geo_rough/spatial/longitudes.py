"""Longitudes that are written a whole turn apart: 350° is 10° west."""

import numpy as np

from ..core.arrays import Array
from .backend import Backend, PointMap
from .grid import Bounds
from .ground import point_map

_FARTHEST_LONGITUDE = 800


def near(x: Array, middle: float, turn: float) -> Array:
    """Return each longitude as the one within half a turn of `middle`."""
    with np.errstate(invalid="ignore"):
        turns = np.floor((x - middle) / turn + 0.5)
        return np.asarray(x - turn * np.nan_to_num(turns, posinf=0, neginf=0))


def unbroken_map(
    backend: Backend, source: str | None, target: str | None, bounds: Bounds
) -> PointMap | None:
    """Return `point_map`, with no jump at 180° for a region that has these bounds in `source`."""
    project = point_map(backend, source, target)
    turn = backend.full_turn(target) if project and target else None
    if project is None or turn is None:
        return project
    west, south, east, north = bounds
    middle_x, _ = project(np.array([(west + east) / 2]), np.array([(south + north) / 2]))
    middle = middle_x[0]
    if not np.isfinite(middle):
        return project

    def unbroken(x: Array, y: Array) -> tuple[Array, Array]:
        longitudes, latitudes = project(x, y)
        return near(longitudes, middle, turn), latitudes

    return unbroken


def turns_onto(backend: Backend, crs: str | None, x: Array, bounds: Bounds) -> list[float]:
    """Return what to add to `x` so that it meets `bounds`: just 0, unless `x` is a longitude.

    A region across the seam of a global raster meets it twice, once at either edge.
    """
    x = x[np.isfinite(x)]
    west, _, east, _ = bounds
    if crs is None or not len(x) or (west <= x.min() and x.max() < east):
        return [0.0]
    turn = backend.full_turn(crs) if np.abs(x).max() < _FARTHEST_LONGITUDE else None
    if turn is None:
        return [0.0]
    meeting = [
        step for step in (0.0, turn, -turn) if x.max() + step >= west and x.min() + step < east
    ]
    if meeting:
        return meeting
    between_middles = (west + east - x.min() - x.max()) / 2
    return [turn * round(between_middles / turn)]
