"""The protocol's geometry primitives, on shapely."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import shapely

from ...core.arrays import Array, ranges, run_starts, split_by
from ...spatial.backend import PointMap, Predicate
from ...spatial.grid import Window
from ...threads import core_count, map_threads
from .burning import burn, main_parts, single_parts

Part = TypeVar("Part")

_QUARTER_CIRCLE = 16
_PIECE_EDGES = 6


def _in_runs(work: Callable[[slice], Part], size: int, least: int = 500) -> list[Part]:
    """GEOS releases the interpreter lock, so runs of geometries go on all cores."""
    step = max(-(-size // (4 * core_count())), least)
    return list(
        map_threads(work, [slice(start, start + step) for start in range(0, max(size, 1), step)])
    )


def _repair(geometries: Array) -> Array:
    """Valid geometries, of one dimension each."""
    geometries = geometries.copy()
    broken = ~np.concatenate(
        _in_runs(lambda run: shapely.is_valid(geometries[run]), len(geometries))
    )
    geometries[broken] = shapely.make_valid(geometries[broken], method="structure")
    mixed = shapely.get_type_id(geometries) == shapely.GeometryType.GEOMETRYCOLLECTION
    for index in np.flatnonzero(mixed):
        geometries[index] = shapely.union_all(main_parts(geometries[index : index + 1])[0])
    return geometries


def _pairwise(operation: Callable[[Array, Array], Array], ours: Array, theirs: Array) -> Array:
    return np.concatenate(_in_runs(lambda run: operation(ours[run], theirs[run]), len(ours)))


def _without_lost(geometries: Array, points: Array) -> Array | None:
    """The geometries, with None for each that has a vertex that is not finite; None if none has."""
    lost = np.flatnonzero(~(np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])))
    if not len(lost):
        return None
    kept = geometries.copy()
    kept[np.searchsorted(np.cumsum(shapely.get_num_coordinates(kept)), lost, "right")] = None
    return kept


class GeosShapes:
    """Distances and cells use geometries as they are. Areas and overlays use them repaired.

    A repair would drop a spike, which still counts for distance, and many jobs need none.
    """

    def __init__(self, geometries: Array, repaired: Callable[[], Array] | None = None) -> None:
        self.geometries = geometries
        self._repaired = functools.cache(repaired or (lambda: _repair(geometries)))

    @staticmethod
    def for_measuring(geometries: Array) -> GeosShapes:
        raised = (shapely.get_coordinate_dimension(geometries) > 2).any()
        flat = shapely.force_2d(geometries) if raised else geometries.copy()
        flat[shapely.is_empty(flat)] = None
        kept = _without_lost(flat, shapely.get_coordinates(flat))
        return GeosShapes(flat if kept is None else kept)

    @staticmethod
    def _valid(geometries: Array) -> GeosShapes:
        return GeosShapes(geometries, lambda: geometries)

    def __len__(self) -> int:
        return len(self.geometries)

    def take(self, rows: Array) -> GeosShapes:
        return GeosShapes(self.geometries[rows], lambda: self._repaired()[rows])

    def mapped(self, function: PointMap) -> GeosShapes:
        points = shapely.get_coordinates(self.geometries)

        def move(run: slice) -> None:
            with np.errstate(invalid="ignore"):
                points[run, 0], points[run, 1] = function(points[run, 0], points[run, 1])

        _in_runs(move, len(points), 100_000)
        if (kept := _without_lost(self.geometries, points)) is not None:
            return GeosShapes(kept).mapped(function)
        return GeosShapes(shapely.set_coordinates(self.geometries.copy(), points))

    @functools.cached_property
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

    def parts(self) -> tuple[GeosShapes, Array]:
        parts, owners = main_parts(self.geometries)
        return GeosShapes(parts), owners

    def interior_points(self) -> Array:
        return np.asarray(shapely.bounds(shapely.point_on_surface(_repair(self.geometries)))[:, :2])

    def areas(self) -> Array:
        return np.asarray(shapely.area(self._repaired()))

    def lengths(self) -> Array:
        return np.asarray(shapely.length(self.geometries))

    def buffered(self, distance: float) -> GeosShapes:
        valid = self._repaired()

        def work(run: slice) -> Array:
            return np.asarray(shapely.buffer(valid[run], distance, quad_segs=_QUARTER_CIRCLE))

        return GeosShapes._valid(np.concatenate(_in_runs(work, len(self))))

    @functools.cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.geometries)

    @functools.cached_property
    def _short_pieces(self) -> tuple[shapely.STRtree, Array]:
        """Outlines cut short, and their owners, as GEOS visits every vertex of a candidate."""
        long = shapely.get_num_coordinates(self.geometries) > 2 * _PIECE_EDGES
        points, path, owner = self.take(np.flatnonzero(long)).vertices()
        starts = run_starts(path)
        sizes = np.diff(starts, append=len(path))
        # Each piece starts on the last vertex of the one before. A lone point is doubled.
        counts = np.maximum(-((1 - sizes) // _PIECE_EDGES), 1)
        firsts = np.repeat(starts, counts) + ranges(0 * counts, counts) * _PIECE_EDGES
        lasts = np.repeat(starts + sizes - 1, counts)
        pieces = shapely.linestrings(
            points[np.minimum(firsts[:, None] + np.arange(_PIECE_EDGES + 1), lasts[:, None])]
        )
        owners = np.append(np.flatnonzero(~long), np.flatnonzero(long)[owner[firsts]])
        return shapely.STRtree(np.append(self.geometries[~long], pieces), node_capacity=4), owners

    def nearest(self, others: GeosShapes) -> tuple[Array, Array]:
        tree, owners = others._short_pieces
        nearest, distances = np.full(len(self), -1), np.full(len(self), np.nan)

        def work(run: slice) -> None:
            (rows, pieces), apart = tree.query_nearest(self.geometries[run], return_distance=True)
            if len(starts := run_starts(rows)):
                nearest[run][rows[starts]] = np.minimum.reduceat(owners[pieces], starts)
                distances[run][rows[starts]] = apart[starts]

        _in_runs(work, len(self))
        # A shape inside a polygon that was cut up meets none of its pieces.
        cut = np.flatnonzero(
            (np.bincount(owners, minlength=len(others)) > 1) & (others.dimensions() == 2)
        )
        if len(cut):
            rows, polygons = self.pairs(others.take(cut))
            nearest[rows[distances[rows] > 0]] = len(others)
            np.minimum.at(nearest, rows, cut[polygons])
            distances[rows] = 0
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
        ours, theirs = self._repaired(), others._repaired()
        large = ours[shapely.get_num_coordinates(ours) > 16]
        if predicate != "covers" or not len(large):
            return _pairwise(getattr(shapely, predicate), ours, theirs)
        # A prepared geometry builds its index on first use, so it must stay on one thread.
        shapely.prepare(large)
        try:
            return np.asarray(shapely.covers(ours, theirs))
        finally:
            shapely.destroy_prepared(large)

    def offsets(self, others: GeosShapes) -> Array:
        lines = _pairwise(shapely.shortest_line, self.geometries, others.geometries)
        steps, ends = np.full((len(self), 2), np.nan), shapely.get_coordinates(lines)
        steps[~shapely.is_missing(lines)] = ends[1::2] - ends[::2]
        return steps

    def intersections(self, others: GeosShapes) -> GeosShapes:
        return GeosShapes._valid(
            _pairwise(shapely.intersection, self._repaired(), others._repaired())
        )

    def unions(self, starts: Array) -> GeosShapes:
        sizes, united = np.diff(starts, append=len(self)), np.empty(len(starts), object)
        for runs in split_by(sizes):
            members = starts[runs, None] + np.arange(sizes[runs[0]])
            united[runs] = shapely.union_all(self._repaired()[members], axis=1)
        return GeosShapes._valid(united)

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        return burn(self.geometries, values, window, add=add)
