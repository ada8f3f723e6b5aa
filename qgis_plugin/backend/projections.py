"""Coordinate systems, on the PROJ that QGIS has loaded. pyproj crashes in worker threads."""

import math
from threading import Lock
from typing import Any

import numpy as np
from osgeo import osr

from geo_rough.core.arrays import Array
from geo_rough.errors import InputError
from geo_rough.spatial.backend import PointMap

from .gdal_calls import quietly


def parse(text: str) -> Any:
    """Return the SpatialReference of a CRS's text, with longitude before latitude."""
    crs = osr.SpatialReference()
    try:
        with quietly():
            crs.SetFromUserInput(text)
    except RuntimeError:
        raise InputError(f"{text[:60]!r} is not a CRS; write one as EPSG:32633") from None
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def full_text(crs: Any) -> str:
    """Return the WKT of a SpatialReference."""
    return str(crs.ExportToWkt(["FORMAT=WKT2_2019"]))


def transformer(source: str, target: str) -> PointMap | None:
    """Return PROJ's usual map from one CRS to another, or None where they are the same."""
    start = parse(source)
    end = parse(target)
    if start.IsSame(end, ["IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES"]):
        return None
    try:
        with quietly():
            transformation = osr.CoordinateTransformation(start, end)
    except RuntimeError:
        raise InputError(
            f"nothing leads from the CRS {start.GetName()!r} to {end.GetName()!r}; "
            "assign the layers their true CRS"
        ) from None
    return _point_map(transformation)


def operation(pipeline: str, reverse: bool) -> PointMap:
    """Return one of QGIS's PROJ pipelines as a function. They take longitude before latitude."""
    options = osr.CoordinateTransformationOptions()
    try:
        with quietly():
            options.SetOperation(pipeline, reverse)
            transformation = osr.CreateCoordinateTransformation(None, None, options)
    except RuntimeError:
        transformation = None
    if transformation is None:
        raise InputError(
            f"the project's datum transformation cannot be used ({pipeline}); install its grid, or "
            "choose another under Project > Properties > Transformations"
        )
    return _point_map(transformation)


def _point_map(transformation: Any) -> PointMap:
    lock = Lock()

    def transform(x: Array, y: Array) -> tuple[Array, Array]:
        points = np.stack(np.broadcast_arrays(x, y), axis=-1)
        with lock, quietly():
            moved = np.array(_moved(transformation, points.reshape(-1, 2).tolist()))
        moved = moved.reshape(*points.shape[:-1], 3)
        return moved[..., 0], moved[..., 1]

    return transform


def _moved(transformation: Any, points: list[list[float]]) -> list[tuple[float, ...]]:
    """Return the points transformed, and infinite where they cannot be.

    One point that PROJ cannot map raises for all, so the others are tried in halves.
    """
    try:
        return list(transformation.TransformPoints(points))
    except RuntimeError:
        if len(points) == 1:
            return [(np.inf,) * 3]
        half = len(points) // 2
        return _moved(transformation, points[:half]) + _moved(transformation, points[half:])


def local_unit(text: str) -> float | None:
    """Return the metres per unit of a CRS that is not tied to the earth, or else None."""
    crs = parse(text)
    return float(crs.GetLinearUnits()) if crs.IsLocal() else None


def full_turn(text: str) -> float | None:
    """Return the units of longitude around the earth, or None if the CRS has none."""
    crs = parse(text)
    if not crs.IsGeographic():
        return None
    return round(math.tau / float(crs.GetAngularUnits()), 6)


def height_unit(text: str) -> float | None:
    """Return the metres per unit of height in a CRS, or None if it does not say."""
    crs = parse(text)
    if crs.IsCompound():
        return float(crs.GetTargetLinearUnits("VERT_CS"))
    return None if crs.IsGeographic() else float(crs.GetLinearUnits())
