"""The protocol's geometry primitives, on QgsGeometry."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsGeometry

from geo_rough.core.arrays import Array, best_of, run_starts
from geo_rough.progress import Progress
from geo_rough.spatial.backend import NO_SHAPE, POLYGON, QUARTER_CIRCLE, PointMap, Predicate
from geo_rough.spatial.grid import Window

from .boxes import ROUNDING_SLACK, BoxTree
from .burning import burn
from .wkb import Layout, is_collection, objects

_QUERIES_AT_ONCE = 10_000
_VERTICES_AT_ONCE = 50_000
_NO_SHAPE = -1
_SURELY_WITHIN = 1 - 1e-9
"""Below this share of a distance, rounding cannot matter."""
_FIXED_GEOS = 31_201
"""From this version, GEOS measures no distance to a prepared line inside a polygon."""
_NOTHING_OUTSIDE = "******FF*"
"""This is the DE-9IM pattern of a second geometry that has no point outside the first."""

# These are the columns of the shapes' extents.
_BOX = slice(0, 4)
_FIRST_VERTEX = slice(4, 6)

Test = Callable[[Any, Any], float]
"""A test takes a prepared geometry engine, and another geometry."""


def geometry_of(wkb: bytes) -> Any:
    """Return the QgsGeometry of some WKB."""
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def wkb_of(geometry: Any) -> bytes | None:
    """Return the WKB of a QgsGeometry, or None if it is null."""
    return None if geometry.isNull() else bytes(geometry.asWkb().data())


def _repaired(wkb: bytes) -> bytes | None:
    """Return a valid geometry, of one dimension."""
    geometry = geometry_of(wkb)
    fixed: bytes | None = wkb
    if not geometry.isGeosValid():
        fixed = wkb_of(geometry.makeValid(Qgis.MakeValidMethod.Structure, True))
    if fixed and is_collection(fixed):
        parts, _ = Layout(objects([fixed])).main_parts()
        return wkb_of(QgsGeometry.unaryUnion(map(geometry_of, parts)))
    return fixed


def _distance(engine: Any, geometry: Any) -> float:
    distance = engine.distance(geometry)
    return distance if distance >= 0 else np.inf


def _distance_unless_inside(engine: Any, geometry: Any) -> float:
    """Return 0 for shapes that meet, and else their distance.

    Before GEOS 3.12, a prepared line inside a polygon is measured to the polygon's edge.
    """
    return 0.0 if engine.intersects(geometry) else _distance(engine, geometry)


def _covers(engine: Any, geometry: Any) -> bool:
    # Only `contains` is prepared. It differs for what lies wholly on the boundary.
    if engine.contains(geometry):
        return True
    has_no_area = geometry.dimension() < POLYGON
    return bool(has_no_area and engine.relatePattern(geometry, _NOTHING_OUTSIDE))


def _touches(engine: Any, geometry: Any) -> bool:
    return bool(engine.touches(geometry))


def _intersects(engine: Any, geometry: Any) -> bool:
    return bool(engine.intersects(geometry))


def _byte_counts(wkb: Array) -> Array:
    return np.fromiter(map(len, wkb), np.int64, len(wkb))


class QgisShapes:
    """The engine's `Shapes`, on an array of flat WKB.

    As in the library, only areas and overlays use repaired geometries.
    """

    def __init__(
        self, wkb: Array, progress: Progress, valid: Callable[[], Array] | None = None
    ) -> None:
        self.wkb = wkb
        self._progress = progress
        self._valid = functools.cache(valid or (lambda: objects(self._each(_repaired, wkb))))

    def __len__(self) -> int:
        return len(self.wkb)

    def _each(self, work: Callable[..., Any], *arrays: Array) -> list[Any]:
        """Return what `work` makes of the WKB at each position, or None where any is null."""
        rows = self._progress.watch(zip(*(array.tolist() for array in arrays), strict=True))
        return [work(*blobs) if all(blobs) else None for blobs in rows]

    def _results(self, work: Callable[..., Any], *arrays: Array) -> QgisShapes:
        """Return the valid shapes that `work` makes of the geometries at each position."""

        def result(*blobs: bytes) -> bytes | None:
            geometry = work(*map(geometry_of, blobs))
            return None if geometry.isEmpty() else wkb_of(geometry)

        wkb = objects(self._each(result, *arrays))
        return QgisShapes(wkb, self._progress, lambda: wkb)

    @functools.cached_property
    def _layout(self) -> Layout:
        return Layout(self.wkb)

    def take(self, rows: Array) -> QgisShapes:
        """Return the shapes at some positions."""
        return QgisShapes(self.wkb[rows], self._progress, lambda: self._valid()[rows])

    def mapped(self, function: PointMap) -> QgisShapes:
        """Return the shapes with every vertex moved. One with an infinite vertex becomes null."""
        points, _, owners = self.vertices()
        for start in self._progress.watch(range(0, len(points), _VERTICES_AT_ONCE), every=1):
            run = points[start : start + _VERTICES_AT_ONCE]
            with np.errstate(invalid="ignore"):
                run[:, 0], run[:, 1] = function(run[:, 0], run[:, 1])
        wkb = self._layout.with_points(points)
        wkb[owners[~np.isfinite(points).all(axis=1)]] = None
        return QgisShapes(wkb, self._progress)

    def finite(self) -> QgisShapes:
        """Return the shapes, with null for each that has a vertex at no place."""
        whole = np.isfinite(self.bounds()).all(axis=1) | (self.dimensions() == NO_SHAPE)
        return self if whole.all() else self.mapped(lambda x, y: (x, y))

    @functools.cached_property
    def _extents(self) -> Array:
        """Each shape's box, and its first vertex."""
        points, _, owners = self.vertices()
        extents = np.full((len(self), _FIRST_VERTEX.stop), np.nan)
        starts = run_starts(owners)
        if len(starts):
            low = np.minimum.reduceat(points, starts)
            high = np.maximum.reduceat(points, starts)
            extents[owners[starts]] = np.hstack([low, high, points[starts]])
        return extents

    def bounds(self) -> Array:
        """Return the west, south, east and north of each shape, or NaN where it is null."""
        return self._extents[:, _BOX]

    def dimensions(self) -> Array:
        """Return 0 for each point, 1 for a line, 2 for a polygon and -1 for null."""
        return self._layout.dimensions

    def vertices(self) -> tuple[Array, Array, Array]:
        """Return every vertex's (x, y), its path (a point, line or ring), and its shape."""
        return self._layout.vertices()

    def parts(self) -> tuple[QgisShapes, Array]:
        """Return each single point, line or polygon, and the position of its shape."""
        parts, owners = self._layout.main_parts()
        return QgisShapes(objects(list(parts)), self._progress), owners

    def interior_points(self) -> Array:
        """Return one (x, y) on each shape, or NaN where it is null."""
        valid = objects(self._each(_repaired, self.wkb))
        return self._results(QgsGeometry.pointOnSurface, valid).bounds()[:, :2]

    def areas(self) -> Array:
        """Return the area of each repaired shape."""
        return np.array(self._each(lambda wkb: geometry_of(wkb).area(), self._valid()), float)

    def lengths(self) -> Array:
        """Return the length of each line, and the perimeter of each polygon."""
        return np.array(self._each(lambda wkb: geometry_of(wkb).length(), self.wkb), float)

    def buffered(self, distance: float) -> QgisShapes:
        """Return the shapes grown by a distance."""
        return self._results(lambda shape: shape.buffer(distance, QUARTER_CIRCLE), self._valid())

    def _prepared(self, test: Test, prepared: Array, others: Array) -> Array:
        """Return a test of each pair. Each distinct geometry of `prepared` is made ready once."""
        order = np.argsort(np.fromiter(map(id, prepared), np.int64, len(prepared)))
        pairs = zip(prepared[order].tolist(), others[order].tolist(), strict=True)
        outcomes = []
        last = None
        other = QgsGeometry()
        for ours, theirs in self._progress.watch(pairs):
            if ours is not last:
                # The engine only points to its geometry, so that must outlive it.
                engine = None
                held = geometry_of(ours)
                engine = QgsGeometry.createGeometryEngine(held.constGet())
                engine.setLogErrors(False)
                engine.prepareGeometry()
                last = ours
            other.fromWkb(theirs)
            outcomes.append(test(engine, other.constGet()))
        results = np.empty(len(order))
        results[order] = outcomes
        return results

    def _either_way(self, test: Test, ours: Array, theirs: Array) -> Array:
        """Return a symmetric test of each pair. Theirs is prepared, unless ours is much larger."""
        prepares_ours = _byte_counts(ours) > 4 * _byte_counts(theirs)
        prepared = np.where(prepares_ours, ours, theirs)
        return self._prepared(test, prepared, np.where(prepares_ours, theirs, ours))

    def _distances(self, others: QgisShapes, rows: Array, partners: Array, gaps: Array) -> Array:
        """Return the distance of each pair, given the gap between their boxes."""
        distances = np.empty(len(rows))
        maybe_inside = (gaps == 0) & (Qgis.geosVersionInt() < _FIXED_GEOS)
        for test, pairs in ((_distance_unless_inside, maybe_inside), (_distance, ~maybe_inside)):
            ours = self.wkb[rows[pairs]]
            theirs = others.wkb[partners[pairs]]
            distances[pairs] = self._either_way(test, ours, theirs)
        return distances

    @functools.cached_property
    def _tree(self) -> BoxTree:
        return BoxTree(self.bounds(), self._extents[:, _FIRST_VERTEX])

    def _runs(self) -> Iterator[tuple[int, Array]]:
        for start in range(0, max(len(self), 1), _QUERIES_AT_ONCE):
            yield start, self._extents[start : start + _QUERIES_AT_ONCE]

    def nearest(self, others: QgisShapes) -> tuple[Array, Array]:
        """Return the first of each shape's nearest `others` and its distance, or -1 and NaN."""
        nearest = np.full(len(self), _NO_SHAPE)
        least = np.full(len(self), np.inf)
        for start, extents in self._runs():
            boxes = extents[:, _BOX]
            rows, partners, gaps = others._tree.maybe_nearest(boxes, extents[:, _FIRST_VERTEX])
            first = best_of(rows, -gaps, np.arange(len(rows)), len(extents))
            first = first[first >= 0]
            rows = rows + start
            distances = np.full(len(rows), np.inf)
            # The nearest box usually holds the nearest shape, which then rules out the rest.
            distances[first] = self._distances(others, rows[first], partners[first], gaps[first])
            least[rows[first]] = distances[first]
            rest = np.isinf(distances) & (gaps <= least[rows] * ROUNDING_SLACK)
            distances[rest] = self._distances(others, rows[rest], partners[rest], gaps[rest])
            np.minimum.at(least, rows, distances)
            ties = np.flatnonzero(distances == least[rows])
            # A position past the last loses to any partner in the minimum.
            nearest[rows[ties]] = len(others)
            np.minimum.at(nearest, rows[ties], partners[ties])
        has_nearest = np.isfinite(least)
        return np.where(has_nearest, nearest, _NO_SHAPE), np.where(has_nearest, least, np.nan)

    def pairs(self, others: QgisShapes, *, within: float = 0.0) -> tuple[Array, Array]:
        """Return the positions of the pairs at most `within` apart, sorted by ours, then theirs."""
        keys_of_runs = []
        for start, extents in self._runs():
            rows, partners, gaps = others._tree.within(extents[:, _BOX], within)
            rows = rows + start
            if within:
                # A vertex of each within reach settles most pairs.
                steps = (
                    self._extents[rows, _FIRST_VERTEX] - others._extents[partners, _FIRST_VERTEX]
                )
                meet = np.hypot(steps[:, 0], steps[:, 1]) < within * _SURELY_WITHIN
                unsure = ~meet
                distances = self._distances(others, rows[unsure], partners[unsure], gaps[unsure])
                meet[unsure] = distances <= within
            else:
                meet = self._either_way(_intersects, self.wkb[rows], others.wkb[partners]) > 0
            # Both positions in one number sort much faster than two keys do.
            keys_of_runs.append(np.sort(rows[meet].astype(np.int64) << 32 | partners[meet]))
        keys = np.concatenate(keys_of_runs)
        return keys >> 32, keys & 0xFFFFFFFF

    def relates(self, others: QgisShapes, predicate: Predicate) -> Array:
        """Return whether each shape touches, or covers, the other at its position."""
        ours = self._valid()
        theirs = others._valid()
        holds = ours.astype(bool) & theirs.astype(bool)
        test = _covers if predicate == "covers" else _touches
        holds[holds] = self._prepared(test, ours[holds], theirs[holds]) > 0
        return np.asarray(holds)

    def offsets(self, others: QgisShapes) -> Array:
        """Return the (x, y) step of the shortest line from each shape to the other at its place."""
        points, _, owners = self._results(QgsGeometry.shortestLine, self.wkb, others.wkb).vertices()
        steps = np.full((len(self), 2), np.nan)
        steps[owners[::2]] = points[1::2] - points[::2]
        return steps

    def intersections(self, others: QgisShapes) -> QgisShapes:
        """Return what each shape shares with the other at its position."""
        return self._results(QgsGeometry.intersection, self._valid(), others._valid())

    def unions(self, starts: Array) -> QgisShapes:
        """Return the union of each run of shapes, given where the runs start."""
        runs = self._progress.watch(pairwise([*starts.tolist(), len(self)]))
        unions: list[object] = []
        for start, stop in runs:
            members = map(geometry_of, filter(None, self._valid()[start:stop]))
            unions.append(wkb_of(QgsGeometry.unaryUnion(members)))
        wkb = objects(unions)
        return QgisShapes(wkb, self._progress, lambda: wkb)

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        """Return a window with the values of shapes that are in cell coordinates, on 0."""
        return burn(self.wkb, values, window, add=add)
