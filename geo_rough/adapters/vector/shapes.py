"""The protocol's geometry primitives, on shapely."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import shapely

from ...core.arrays import Array, ranges, run_starts, split_by
from ...spatial.backend import POLYGON, QUARTER_CIRCLE, PointMap, Predicate
from ...spatial.grid import Window
from ...threads import core_count, map_threads
from .burning import burn, main_parts, single_parts

Part = TypeVar("Part")

_PIECE_EDGES = 6
_RUNS_PER_CORE = 4
_MIN_RUN = 500
_MIN_RUN_OF_QUERIES = 250
_MIN_RUN_OF_VERTICES = 100_000
_MAX_UNPREPARED_VERTICES = 16
_NO_SHAPE = -1


def _in_runs(work: Callable[[slice], Part], size: int, min_run: int = _MIN_RUN) -> list[Part]:
    """Work on runs of geometries on all cores, since GEOS releases the interpreter lock."""
    step = max(math.ceil(size / (_RUNS_PER_CORE * core_count())), min_run)
    runs = [slice(start, start + step) for start in range(0, max(size, 1), step)]
    return list(map_threads(work, runs))


def _repair(geometries: Array) -> Array:
    """Return valid geometries, of one dimension each."""
    geometries = geometries.copy()
    valid = _in_runs(lambda run: shapely.is_valid(geometries[run]), len(geometries))
    broken = ~np.concatenate(valid)
    geometries[broken] = shapely.make_valid(geometries[broken], method="structure")
    mixed = shapely.get_type_id(geometries) == shapely.GeometryType.GEOMETRYCOLLECTION
    for index in np.flatnonzero(mixed):
        parts, _ = main_parts(geometries[index : index + 1])
        geometries[index] = shapely.union_all(parts)
    return geometries


def _pairwise(operation: Callable[[Array, Array], Array], ours: Array, theirs: Array) -> Array:
    return np.concatenate(_in_runs(lambda run: operation(ours[run], theirs[run]), len(ours)))


def _without_lost(geometries: Array, points: Array) -> Array | None:
    """Return the geometries with None for each that has a vertex that is not finite.

    If no geometry has one, return None.
    """
    lost = np.flatnonzero(~(np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])))
    if not len(lost):
        return None
    kept = geometries.copy()
    ends = np.cumsum(shapely.get_num_coordinates(kept))
    kept[np.searchsorted(ends, lost, "right")] = None
    return kept


class GeosShapes:
    """The engine's `Shapes`, on an array of shapely geometries.

    Distances and cells use geometries as they are. Areas and overlays use them repaired. A repair
    would drop a spike, which still counts for distance, and many jobs need none.
    """

    def __init__(self, geometries: Array, repaired: Callable[[], Array] | None = None) -> None:
        self.geometries = geometries
        self._repaired = functools.cache(repaired or (lambda: _repair(geometries)))

    @staticmethod
    def for_measuring(geometries: Array) -> GeosShapes:
        """Return geometries in 2D, with null for those that are empty or not finite."""
        has_z_or_m = (shapely.get_coordinate_dimension(geometries) > 2).any()
        flat = shapely.force_2d(geometries) if has_z_or_m else geometries.copy()
        flat[shapely.is_empty(flat)] = None
        kept = _without_lost(flat, shapely.get_coordinates(flat))
        return GeosShapes(flat if kept is None else kept)

    @staticmethod
    def _valid(geometries: Array) -> GeosShapes:
        return GeosShapes(geometries, lambda: geometries)

    def __len__(self) -> int:
        return len(self.geometries)

    def take(self, rows: Array) -> GeosShapes:
        """Return the shapes at some positions."""
        return GeosShapes(self.geometries[rows], lambda: self._repaired()[rows])

    def mapped(self, function: PointMap) -> GeosShapes:
        """Return the shapes with every vertex moved. One with an infinite vertex becomes null."""
        points = shapely.get_coordinates(self.geometries)

        def move(run: slice) -> None:
            with np.errstate(invalid="ignore"):
                points[run, 0], points[run, 1] = function(points[run, 0], points[run, 1])

        _in_runs(move, len(points), _MIN_RUN_OF_VERTICES)
        kept = _without_lost(self.geometries, points)
        if kept is not None:
            return GeosShapes(kept).mapped(function)
        return GeosShapes(shapely.set_coordinates(self.geometries.copy(), points))

    @functools.cached_property
    def _bounds(self) -> Array:
        return np.asarray(shapely.bounds(self.geometries))

    def bounds(self) -> Array:
        """Return the west, south, east and north of each shape, or NaN where it is null."""
        return self._bounds

    def dimensions(self) -> Array:
        """Return 0 for each point, 1 for a line, 2 for a polygon and -1 for null."""
        return np.asarray(shapely.get_dimensions(self.geometries))

    def vertices(self) -> tuple[Array, Array, Array]:
        """Return every vertex's (x, y), its path (a point, line or ring), and its shape."""
        paths, owners = single_parts(self.geometries)
        polygons = shapely.get_dimensions(paths) == POLYGON
        if polygons.any():
            rings, ring_parts = shapely.get_rings(paths[polygons], return_index=True)
            paths = np.append(paths[~polygons], rings)
            owners = np.append(owners[~polygons], owners[polygons][ring_parts])
        order = np.argsort(owners, kind="stable")
        points, path = shapely.get_coordinates(paths[order], return_index=True)
        return points, path, owners[order][path]

    def parts(self) -> tuple[GeosShapes, Array]:
        """Return each single point, line or polygon, and the position of its shape."""
        parts, owners = main_parts(self.geometries)
        return GeosShapes(parts), owners

    def interior_points(self) -> Array:
        """Return one (x, y) on each shape, or NaN where it is null."""
        points = shapely.point_on_surface(_repair(self.geometries))
        return np.asarray(shapely.bounds(points)[:, :2])

    def areas(self) -> Array:
        """Return the area of each repaired shape."""
        return np.asarray(shapely.area(self._repaired()))

    def lengths(self) -> Array:
        """Return the length of each line, and the perimeter of each polygon."""
        return np.asarray(shapely.length(self.geometries))

    def buffered(self, distance: float) -> GeosShapes:
        """Return the shapes grown by a distance."""
        valid = self._repaired()

        def work(run: slice) -> Array:
            return np.asarray(shapely.buffer(valid[run], distance, quad_segs=QUARTER_CIRCLE))

        return GeosShapes._valid(np.concatenate(_in_runs(work, len(self))))

    @functools.cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.geometries)

    @functools.cached_property
    def _short_pieces(self) -> tuple[shapely.STRtree, Array]:
        """A tree of the outlines cut short, and each piece's shape.

        GEOS visits every vertex of a candidate, so short ones are much faster.
        """
        long = shapely.get_num_coordinates(self.geometries) > 2 * _PIECE_EDGES
        points, path, owner = self.take(np.flatnonzero(long)).vertices()
        starts = run_starts(path)
        sizes = np.diff(starts, append=len(path))
        # Each piece starts on the last vertex of the one before. A lone point is doubled.
        counts = np.maximum(np.ceil((sizes - 1) / _PIECE_EDGES).astype(sizes.dtype), 1)
        places_in_path = ranges(np.zeros_like(counts), counts)
        firsts = np.repeat(starts, counts) + places_in_path * _PIECE_EDGES
        lasts = np.repeat(starts + sizes - 1, counts)
        vertices = np.minimum(firsts[:, None] + np.arange(_PIECE_EDGES + 1), lasts[:, None])
        pieces = np.append(self.geometries[~long], shapely.linestrings(points[vertices]))
        owners = np.append(np.flatnonzero(~long), np.flatnonzero(long)[owner[firsts]])
        return shapely.STRtree(pieces, node_capacity=4), owners

    def nearest(self, others: GeosShapes) -> tuple[Array, Array]:
        """Return the first of each shape's nearest `others` and its distance, or -1 and NaN."""
        tree, owners = others._short_pieces
        nearest = np.full(len(self), _NO_SHAPE)
        distances = np.full(len(self), np.nan)

        def work(run: slice) -> None:
            (rows, pieces), apart = tree.query_nearest(self.geometries[run], return_distance=True)
            starts = run_starts(rows)
            if len(starts):
                nearest[run][rows[starts]] = np.minimum.reduceat(owners[pieces], starts)
                distances[run][rows[starts]] = apart[starts]

        _in_runs(work, len(self))
        # A shape inside a polygon that was cut up meets none of its pieces.
        is_cut = np.bincount(owners, minlength=len(others)) > 1
        cut = np.flatnonzero(is_cut & (others.dimensions() == POLYGON))
        if len(cut):
            rows, polygons = self.pairs(others.take(cut))
            # A position past the last loses to any polygon in the minimum.
            nearest[rows[distances[rows] > 0]] = len(others)
            np.minimum.at(nearest, rows, cut[polygons])
            distances[rows] = 0
        return nearest, distances

    def _mean_vertices(self) -> float:
        return float(shapely.get_num_coordinates(self.geometries).mean()) if len(self) else 0.0

    def pairs(self, others: GeosShapes, *, within: float = 0.0) -> tuple[Array, Array]:
        """Return the positions of the pairs at most `within` apart, sorted by ours, then theirs."""
        # The side with more vertices to a shape is the one that GEOS prepares and queries with.
        if not within and others._mean_vertices() > 2 * self._mean_vertices():
            partners, rows = others._query(self._tree, within, min_run=1)
        else:
            rows, partners = self._query(others._tree, within, _MIN_RUN_OF_QUERIES)
        # Both positions in one number sort much faster than two keys do.
        keys = np.sort(rows.astype(np.int64) << 32 | partners)
        return keys >> 32, keys & 0xFFFFFFFF

    def _query(self, tree: shapely.STRtree, within: float, min_run: int) -> Array:
        """Return the pairs that meet, as a row of positions here and a row of those in a tree."""
        predicate = "dwithin" if within else "intersects"

        def work(run: slice) -> Array:
            pairs = tree.query(self.geometries[run], predicate, within or None)
            pairs[0] += run.start
            return np.asarray(pairs)

        return np.hstack(_in_runs(work, len(self), min_run))

    def relates(self, others: GeosShapes, predicate: Predicate) -> Array:
        """Return whether each shape touches, or covers, the other at its position."""
        ours = self._repaired()
        theirs = others._repaired()
        large = ours[shapely.get_num_coordinates(ours) > _MAX_UNPREPARED_VERTICES]
        if predicate != "covers" or not len(large):
            return _pairwise(getattr(shapely, predicate), ours, theirs)
        # A prepared geometry builds its index on first use, so it must stay on one thread.
        shapely.prepare(large)
        try:
            return np.asarray(shapely.covers(ours, theirs))
        finally:
            shapely.destroy_prepared(large)

    def offsets(self, others: GeosShapes) -> Array:
        """Return the (x, y) step of the shortest line from each shape to the other at its place."""
        lines = _pairwise(shapely.shortest_line, self.geometries, others.geometries)
        ends = shapely.get_coordinates(lines)
        steps = np.full((len(self), 2), np.nan)
        steps[~shapely.is_missing(lines)] = ends[1::2] - ends[::2]
        return steps

    def intersections(self, others: GeosShapes) -> GeosShapes:
        """Return what each shape shares with the other at its position."""
        shared = _pairwise(shapely.intersection, self._repaired(), others._repaired())
        return GeosShapes._valid(shared)

    def unions(self, starts: Array) -> GeosShapes:
        """Return the union of each run of shapes, given where the runs start."""
        sizes = np.diff(starts, append=len(self))
        united = np.empty(len(starts), object)
        for runs in split_by(sizes):
            members = starts[runs, None] + np.arange(sizes[runs[0]])
            united[runs] = shapely.union_all(self._repaired()[members], axis=1)
        return GeosShapes._valid(united)

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        """Return a window with the values of shapes that are in cell coordinates, on 0."""
        return burn(self.geometries, values, window, add=add)
