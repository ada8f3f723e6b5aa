"""Burning shapely geometries with GDAL's rasterizer."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from ...core.arrays import Array
from ...spatial.backend import LINE, POINT, POLYGON
from ...spatial.grid import Window

_MAX_UNCLIPPED_VERTICES = 256
_CLIP_MARGIN_CELLS = 2


def single_parts(geometries: Array) -> tuple[Array, Array]:
    """Return every point, line and polygon, in order, and the position of its geometry."""
    owners = np.flatnonzero(~shapely.is_missing(geometries))
    parts = geometries[owners]
    while True:
        is_multi = shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT
        if not is_multi.any():
            break
        members, index = shapely.get_parts(parts[is_multi], return_index=True)
        owners = np.append(owners[~is_multi], owners[is_multi][index])
        parts = np.append(parts[~is_multi], members)
        order = np.argsort(owners, kind="stable")
        owners = owners[order]
        parts = parts[order]
    filled = ~shapely.is_empty(parts)
    return parts[filled], owners[filled]


def main_parts(geometries: Array) -> tuple[Array, Array]:
    """Return `single_parts`, less the points and lines that a collection has beside polygons."""
    parts, owners = single_parts(geometries)
    main = shapely.get_dimensions(parts) == shapely.get_dimensions(geometries)[owners]
    return parts[main], owners[main]


def _mappings(parts: Array) -> Iterator[dict[str, Any]]:
    """Yield GeoJSON from one coordinate array, several times faster than `__geo_interface__` does.

    Rows run down, and GDAL settles a centre on an edge by the ring's direction on the map. So y
    is flipped back, to match a north-up raster. Doubling is exact, and avoids a transform that
    rasterio would take for a missing one.
    """
    points = shapely.get_coordinates(parts) * (2, -2)
    ends = np.cumsum(shapely.get_num_coordinates(parts)).tolist()
    spans = pairwise([0, *ends])
    dimensions = shapely.get_dimensions(parts).tolist()
    hole_counts = shapely.get_num_interior_rings(parts).tolist()
    for part, (start, end), dimension, holes in zip(
        parts, spans, dimensions, hole_counts, strict=True
    ):
        path = points[start:end].tolist()
        if dimension == POINT:
            yield {"type": "Point", "coordinates": path[0]}
        elif dimension == LINE:
            yield {"type": "LineString", "coordinates": path}
        elif not holes:
            yield {"type": "Polygon", "coordinates": [path]}
        else:
            stops = np.cumsum(shapely.get_num_coordinates(shapely.get_rings(part))).tolist()
            rings = [path[first:stop] for first, stop in pairwise([0, *stops])]
            yield {"type": "Polygon", "coordinates": rings}


def _clipped(polygon: Any, window: Window) -> Any:
    # Clipping an invalid polygon can turn it inside out.
    if not polygon.is_valid:
        return polygon
    row, col, height, width = window
    return shapely.clip_by_rect(polygon, col, row, col + width, row + height)


def burn(geometries: Array, values: Array, window: Window, *, add: bool) -> Array:
    """Return a window of 0, with each geometry's value in the cells whose centres it covers.

    The geometries are in cell coordinates. Where they overlap, the last one counts, or with `add`
    their sum.
    """
    from rasterio import Affine, features
    from rasterio.enums import MergeAlg

    from ..raster.datasets import WARNING_FILTERS

    parts, owners = main_parts(geometries)
    is_polygon = shapely.get_dimensions(parts) == POLYGON
    large = is_polygon & (shapely.get_num_coordinates(parts) > _MAX_UNCLIPPED_VERTICES)
    if large.any():
        # Otherwise a long coastline would be handed over whole for every tile.
        frame = window.grown(_CLIP_MARGIN_CELLS)
        parts[large] = [_clipped(part, frame) for part in parts[large]]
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
