"""The protocol's geometry primitives, on shapely."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np
import shapely

from ..core.columns import Array, run_starts
from ..progress import core_count, map_threads
from ..spatial.backend import PointMap, Predicate
from ..spatial.footprints import split_by
from ..spatial.grid import Window
from .burning import burn, single_parts

Part = TypeVar("Part")

_QUARTER_CIRCLE = 16


def _in_runs(work: Callable[[slice], Part], size: int, least: int = 500) -> list[Part]:
    """GEOS releases the interpreter lock, so runs of geometries go on all cores."""
    step = max(-(-size // (4 * core_count())), least)
    return list(
        map_threads(work, [slice(start, start + step) for start in range(0, max(size, 1), step)])
    )


def _repair(geometries: Array) -> Array:
    """Valid geometries of one dimension each, and None for empty ones."""
    geometries = geometries.copy()
    geometries[shapely.is_empty(geometries) | np.isinf(shapely.bounds(geometries)).any(axis=1)] = (
        None
    )
    valid = np.concatenate(_in_runs(lambda run: shapely.is_valid(geometries[run]), len(geometries)))
    broken = np.flatnonzero(~valid & ~shapely.is_missing(geometries))
    for index in broken:
        if np.isfinite(shapely.get_coordinates(geometries[index])).all():
            geometries[index] = shapely.make_valid(geometries[index], method="structure")
        else:
            geometries[index] = None
    for index in np.flatnonzero(
        shapely.get_type_id(geometries) == shapely.GeometryType.GEOMETRYCOLLECTION
    ):
        parts = single_parts(geometries[index : index + 1])[0]
        dimensions = shapely.get_dimensions(parts)
        geometries[index] = shapely.union_all(parts[dimensions == dimensions.max(initial=0)])
    geometries[broken[shapely.is_empty(geometries[broken])]] = None
    return geometries


def _pairwise(operation: Callable[[Array, Array], Array], ours: Array, theirs: Array) -> Array:
    def work(run: slice) -> Array:
        try:
            return operation(ours[run], theirs[run])
        except shapely.errors.GEOSException:
            # Reprojection can make a valid polygon cross itself by a hair.
            return operation(_repair(ours[run]), _repair(theirs[run]))

    return np.concatenate(_in_runs(work, len(ours)))


class GeosShapes:
    def __init__(self, geometries: Array) -> None:
        self.geometries = geometries

    @staticmethod
    def for_measuring(geometries: Array) -> GeosShapes:
        raised = shapely.has_z(geometries).any() or shapely.has_m(geometries).any()
        return GeosShapes(_repair(shapely.force_2d(geometries) if raised else geometries))

    def __len__(self) -> int:
        return len(self.geometries)

    def take(self, rows: Array) -> GeosShapes:
        return GeosShapes(self.geometries[rows])

    def mapped(self, function: PointMap) -> GeosShapes:
        points = shapely.get_coordinates(self.geometries)

        def move(run: slice) -> None:
            with np.errstate(invalid="ignore"):
                points[run, 0], points[run, 1] = function(points[run, 0], points[run, 1])

        _in_runs(move, len(points), 100_000)
        lost = np.flatnonzero(~np.isfinite(points[:, 0] + points[:, 1]))
        if len(lost):
            kept = self.geometries.copy()
            kept[np.searchsorted(np.cumsum(shapely.get_num_coordinates(kept)), lost, "right")] = (
                None
            )
            return GeosShapes(kept).mapped(function)
        return GeosShapes(shapely.set_coordinates(self.geometries.copy(), points))

    @cached_property
    def _bounds(self) -> Array:
        return np.asarray(shapely.bounds(self.geometries))

    def bounds(self) -> Array:
        return self._bounds

    def dimensions(self) -> Array:
        return np.asarray(shapely.get_dimensions(self.geometries))

    def vertices(self) -> tuple[Array, Array, Array]:
        paths, owners = single_parts(self.geometries)
        polygons = shapely.get_dimensions(paths) == 2
        if polygons.any():
            rings, ring_parts = shapely.get_rings(paths[polygons], return_index=True)
            paths = np.append(paths[~polygons], rings)
            owners = np.append(owners[~polygons], owners[polygons][ring_parts])
        order = np.argsort(owners, kind="stable")
        points, path = shapely.get_coordinates(paths[order], return_index=True)
        return points, path, owners[order][path]

    def interior_points(self) -> Array:
        return np.asarray(shapely.bounds(shapely.point_on_surface(self.geometries))[:, :2])

    def areas(self) -> Array:
        return np.asarray(shapely.area(self.geometries))

    def lengths(self) -> Array:
        return np.asarray(shapely.length(self.geometries))

    def buffered(self, distance: float) -> GeosShapes:
        def work(run: slice) -> Array:
            return np.asarray(
                shapely.buffer(self.geometries[run], distance, quad_segs=_QUARTER_CIRCLE)
            )

        return GeosShapes(np.concatenate(_in_runs(work, len(self))))

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.geometries)

    def nearest(self, others: GeosShapes) -> tuple[Array, Array]:
        tree = others._tree
        nearest, distances = np.full(len(self), -1), np.full(len(self), np.nan)

        def work(run: slice) -> None:
            (rows, partners), apart = tree.query_nearest(self.geometries[run], return_distance=True)
            if len(starts := run_starts(rows)):
                nearest[run][rows[starts]] = np.minimum.reduceat(partners, starts)
                distances[run][rows[starts]] = apart[starts]

        _in_runs(work, len(self))
        return nearest, distances

    def pairs(self, others: GeosShapes, *, within: float = 0.0) -> tuple[Array, Array]:
        # The side with more vertices to a shape is the one that GEOS prepares and queries with.
        sizes = [
            shapely.get_num_coordinates(side.geometries).mean() if len(side) else 0
            for side in (self, others)
        ]
        swap = not within and sizes[1] > 2 * sizes[0]
        asking, tree = (others, self._tree) if swap else (self, others._tree)

        def work(run: slice) -> Array:
            found = tree.query(
                asking.geometries[run], "dwithin" if within else "intersects", within or None
            )
            found[0] += run.start
            return np.asarray(found)

        found = np.hstack(_in_runs(work, len(asking), 1 if swap else 250))
        rows, partners = found[::-1] if swap else found
        keys = np.sort(rows.astype(np.int64) << 32 | partners)
        return keys >> 32, keys & 0xFFFFFFFF

    def relates(self, others: GeosShapes, predicate: Predicate) -> Array:
        large = self.geometries[shapely.get_num_coordinates(self.geometries) > 16]
        if predicate != "covers" or not len(large):
            return _pairwise(getattr(shapely, predicate), self.geometries, others.geometries)
        # A prepared geometry builds its index on first use, so it must stay on one thread.
        shapely.prepare(large)
        try:
            return np.asarray(shapely.covers(self.geometries, others.geometries))
        except shapely.errors.GEOSException:
            return np.asarray(shapely.covers(_repair(self.geometries), _repair(others.geometries)))
        finally:
            shapely.destroy_prepared(large)

    def offsets(self, others: GeosShapes) -> Array:
        lines = _pairwise(shapely.shortest_line, self.geometries, others.geometries)
        steps, ends = np.full((len(self), 2), np.nan), shapely.get_coordinates(lines)
        steps[~shapely.is_missing(lines)] = ends[1::2] - ends[::2]
        return steps

    def intersections(self, others: GeosShapes) -> GeosShapes:
        return GeosShapes(_pairwise(shapely.intersection, self.geometries, others.geometries))

    def unions(self, starts: Array) -> GeosShapes:
        sizes, united = np.diff(starts, append=len(self)), np.empty(len(starts), object)
        for runs in split_by(sizes):
            members = starts[runs, None] + np.arange(sizes[runs[0]])
            united[runs] = shapely.union_all(self.geometries[members], axis=1)
        return GeosShapes(united)

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        return burn(self.geometries, values, window, add=add)
