"""Burning shapely geometries with GDAL's rasterizer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from ...core.arrays import Array
from ...spatial.grid import Window

_CLIPPED_VERTICES = 256


def single_parts(geometries: Array) -> tuple[Array, Array]:
    """Every point, line and polygon, in order, and the position of the geometry it came from."""
    owners = np.flatnonzero(~shapely.is_missing(geometries))
    parts = geometries[owners]
    while (several := shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        inner, index = shapely.get_parts(parts[several], return_index=True)
        owners, parts = (
            np.append(owners[~several], owners[several][index]),
            np.append(parts[~several], inner),
        )
        order = np.argsort(owners, kind="stable")
        owners, parts = owners[order], parts[order]
    filled = ~shapely.is_empty(parts)
    return parts[filled], owners[filled]


def main_parts(geometries: Array) -> tuple[Array, Array]:
    """Like `single_parts`, without the points and lines that a collection has beside polygons."""
    parts, owners = single_parts(geometries)
    main = shapely.get_dimensions(parts) == shapely.get_dimensions(geometries)[owners]
    return parts[main], owners[main]


def _mappings(parts: Array) -> Iterator[dict[str, Any]]:
    """GeoJSON made from one coordinate array: several times faster than `__geo_interface__`.

    Rows run down, and GDAL settles a centre on an edge by the ring's direction on the map. So y
    is flipped back, to match a north-up raster. Doubling is exact, and avoids a transform that
    rasterio would take for a missing one.
    """
    points = shapely.get_coordinates(parts) * (2, -2)
    ends = np.cumsum(shapely.get_num_coordinates(parts)).tolist()
    kinds = zip(
        shapely.get_dimensions(parts).tolist(),
        shapely.get_num_interior_rings(parts).tolist(),
        strict=True,
    )
    for part, (start, end), (dimension, holes) in zip(
        parts, pairwise([0, *ends]), kinds, strict=True
    ):
        path = points[start:end].tolist()
        if dimension < 2:
            yield (
                {"type": "LineString", "coordinates": path}
                if dimension
                else {"type": "Point", "coordinates": path[0]}
            )
        elif not holes:
            yield {"type": "Polygon", "coordinates": [path]}
        else:
            stops = np.cumsum(shapely.get_num_coordinates(shapely.get_rings(part))).tolist()
            yield {"type": "Polygon", "coordinates": [path[a:b] for a, b in pairwise([0, *stops])]}


def _clipped(polygon: Any, window: Window) -> Any:
    row, col, height, width = window
    # Clipping an invalid polygon can turn it inside out.
    return (
        shapely.clip_by_rect(polygon, col, row, col + width, row + height)
        if polygon.is_valid
        else polygon
    )


def burn(geometries: Array, values: Array, window: Window, *, add: bool) -> Array:
    from rasterio import Affine, features
    from rasterio.enums import MergeAlg

    from ..raster.datasets import WARNING_FILTERS

    parts, owners = main_parts(geometries)
    large = (shapely.get_num_coordinates(parts) > _CLIPPED_VERTICES) & (
        shapely.get_dimensions(parts) == 2
    )
    if large.any():
        # Otherwise a long coastline would be handed over whole for every tile.
        parts[large] = [_clipped(part, window.grown(2)) for part in parts[large]]
        parts, kept = main_parts(parts)
        owners = owners[kept]
    burned = np.zeros(window.shape, values.dtype)
    if len(parts):
        # rasterize changes the warning filters while it runs.
        with WARNING_FILTERS:
            features.rasterize(
                zip(_mappings(parts), values[owners].tolist(), strict=True),
                out=burned,
                transform=Affine(2, 0, 2 * window.col, 0, -2, -2 * window.row),
                merge_alg=MergeAlg.add if add else MergeAlg.replace,
            )
    return burned
