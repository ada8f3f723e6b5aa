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
from geo_rough.spatial.backend import PointMap, Predicate
from geo_rough.spatial.grid import Window

from .boxes import BoxTree
from .burning import burn
from .wkb import Layout, objects

_QUARTER_CIRCLE = 16
_QUERIES_AT_ONCE = 10_000
_COLLECTION = 7

Test = Callable[[Any, Any], float]
"""Of a prepared geometry engine, and another geometry."""


def geometry_of(wkb: bytes) -> Any:
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def wkb_of(geometry: Any) -> bytes | None:
    return None if geometry.isNull() else bytes(geometry.asWkb().data())


def _repaired(wkb: bytes) -> bytes | None:
    """A valid geometry, of one dimension."""
    geometry = geometry_of(wkb)
    valid = geometry.isGeosValid()
    if not valid:
        geometry = geometry.makeValid(Qgis.MakeValidMethod.Structure, True)
    fixed = wkb if valid else wkb_of(geometry)
    if fixed and fixed[1] == _COLLECTION:
        parts = Layout(objects([fixed])).main_parts()[0]
        return wkb_of(QgsGeometry.unaryUnion(map(geometry_of, parts)))
    return fixed


def _distance(engine: Any, geometry: Any) -> float:
    distance = engine.distance(geometry)
    return distance if distance >= 0 else np.inf


def _distance_unless_inside(engine: Any, geometry: Any) -> float:
    """Before GEOS 3.12, a prepared line inside a polygon is measured to the polygon's edge."""
    return 0.0 if engine.intersects(geometry) else _distance(engine, geometry)


def _covers(engine: Any, geometry: Any) -> bool:
    # Only `contains` is prepared. It differs for what lies wholly on the boundary.
    return bool(
        engine.contains(geometry)
        or (geometry.dimension() < 2 and engine.relatePattern(geometry, "******FF*"))
    )


class QgisShapes:
    """Flat WKB. As in the library, only areas and overlays use repaired geometries."""

    def __init__(
        self, wkb: Array, progress: Progress, valid: Callable[[], Array] | None = None
    ) -> None:
        self.wkb, self._progress = wkb, progress
        self._valid = functools.cache(valid or (lambda: objects(self._each(_repaired, wkb))))

    def __len__(self) -> int:
        return len(self.wkb)

    def _each(self, work: Callable[..., Any], *arrays: Array, null: object = None) -> list[Any]:
        rows = self._progress.watch(zip(*(array.tolist() for array in arrays), strict=True))
        return [work(*blobs) if all(blobs) else null for blobs in rows]

    def _results(self, work: Callable[..., Any], *arrays: Array) -> QgisShapes:
        def result(*blobs: bytes) -> bytes | None:
            geometry = work(*map(geometry_of, blobs))
            return None if geometry.isEmpty() else wkb_of(geometry)

        wkb = objects(self._each(result, *arrays))
        return QgisShapes(wkb, self._progress, lambda: wkb)

    @functools.cached_property
    def _layout(self) -> Layout:
        return Layout(self.wkb)

    def take(self, rows: Array) -> QgisShapes:
        return QgisShapes(self.wkb[rows], self._progress, lambda: self._valid()[rows])

    def mapped(self, function: PointMap) -> QgisShapes:
        points, _, owners = self.vertices()
        for start in self._progress.watch(range(0, len(points), 50_000), every=1):
            run = points[start : start + 50_000]
            with np.errstate(invalid="ignore"):
                run[:, 0], run[:, 1] = function(run[:, 0], run[:, 1])
        wkb = self._layout.with_points(points)
        wkb[owners[~np.isfinite(points).all(axis=1)]] = None
        return QgisShapes(wkb, self._progress)

    def finite(self) -> QgisShapes:
        """With null for each shape that has a vertex at no place."""
        whole = np.isfinite(self.bounds()).all(axis=1) | (self.dimensions() < 0)
        return self if whole.all() else self.mapped(lambda x, y: (x, y))

    @functools.cached_property
    def _extents(self) -> Array:
        """Each shape's box, and its first vertex."""
        points, _, owners = self.vertices()
        extents, starts = np.full((len(self), 6), np.nan), run_starts(owners)
        if len(starts):
            ends = (each.reduceat(points, starts) for each in (np.minimum, np.maximum))
            extents[owners[starts]] = np.hstack([*ends, points[starts]])
        return extents

    def bounds(self) -> Array:
        return self._extents[:, :4]

    def dimensions(self) -> Array:
        return self._layout.dimensions

    def vertices(self) -> tuple[Array, Array, Array]:
        return self._layout.vertices()

    def parts(self) -> tuple[QgisShapes, Array]:
        parts, owners = self._layout.main_parts()
        return QgisShapes(objects(list(parts)), self._progress), owners

    def interior_points(self) -> Array:
        valid = objects(self._each(_repaired, self.wkb))
        return self._results(QgsGeometry.pointOnSurface, valid).bounds()[:, :2]

    def areas(self) -> Array:
        return np.array(self._each(lambda wkb: geometry_of(wkb).area(), self._valid()), float)

    def lengths(self) -> Array:
        return np.array(self._each(lambda wkb: geometry_of(wkb).length(), self.wkb), float)

    def buffered(self, distance: float) -> QgisShapes:
        return self._results(lambda shape: shape.buffer(distance, _QUARTER_CIRCLE), self._valid())

    def _prepared(self, test: Test, prepared: Array, others: Array) -> Array:
        """`test` pair by pair, with each distinct geometry of `prepared` made ready once."""
        order = np.argsort(np.fromiter(map(id, prepared), np.int64, len(prepared)))
        pairs = zip(prepared[order].tolist(), others[order].tolist(), strict=True)
        found, last, other = [], None, QgsGeometry()
        for ours, theirs in self._progress.watch(pairs):
            if ours is not last:
                # The engine only points to its geometry, so that must outlive it.
                engine, last, held = None, ours, geometry_of(ours)
                engine = QgsGeometry.createGeometryEngine(held.constGet())
                engine.setLogErrors(False)
                engine.prepareGeometry()
            other.fromWkb(theirs)
            found.append(test(engine, other.constGet()))
        results = np.empty(len(order))
        results[order] = found
        return results

    def _either_way(self, test: Test, ours: Array, theirs: Array) -> Array:
        """A symmetric test, with the larger of each pair prepared."""
        sizes = (np.fromiter(map(len, side), np.int64, len(side)) for side in (ours, theirs))
        swap = next(sizes) > 4 * next(sizes)
        return self._prepared(test, np.where(swap, ours, theirs), np.where(swap, theirs, ours))

    def _distances(self, others: QgisShapes, rows: Array, partners: Array, gaps: Array) -> Array:
        distances = np.empty(len(rows))
        inside = (gaps == 0) & (Qgis.geosVersionInt() < 31_201)
        for test, pairs in ((_distance_unless_inside, inside), (_distance, ~inside)):
            ours, theirs = self.wkb[rows[pairs]], others.wkb[partners[pairs]]
            distances[pairs] = self._either_way(test, ours, theirs)
        return distances

    @functools.cached_property
    def _tree(self) -> BoxTree:
        return BoxTree(self.bounds(), self._extents[:, 4:])

    def _runs(self) -> Iterator[tuple[int, Array]]:
        for start in range(0, max(len(self), 1), _QUERIES_AT_ONCE):
            yield start, self._extents[start : start + _QUERIES_AT_ONCE]

    def nearest(self, others: QgisShapes) -> tuple[Array, Array]:
        nearest, least = np.full(len(self), -1), np.full(len(self), np.inf)
        for start, extents in self._runs():
            rows, partners, gaps = others._tree.maybe_nearest(extents[:, :4], extents[:, 4:])
            first = best_of(rows, -gaps, np.arange(len(rows)), len(extents))
            rows, first, distances = rows + start, first[first >= 0], np.full(len(rows), np.inf)
            # The nearest box usually holds the nearest shape, which then rules out the rest.
            distances[first] = self._distances(others, rows[first], partners[first], gaps[first])
            least[rows[first]] = distances[first]
            rest = np.isinf(distances) & (gaps <= least[rows] * (1 + 1e-12))
            distances[rest] = self._distances(others, rows[rest], partners[rest], gaps[rest])
            np.minimum.at(least, rows, distances)
            ties = np.flatnonzero(distances == least[rows])
            nearest[rows[ties]] = len(others)
            np.minimum.at(nearest, rows[ties], partners[ties])
        found = np.isfinite(least)
        return np.where(found, nearest, -1), np.where(found, least, np.nan)

    def pairs(self, others: QgisShapes, *, within: float = 0.0) -> tuple[Array, Array]:
        found = []
        for start, extents in self._runs():
            rows, partners, gaps = others._tree.within(extents[:, :4], within)
            rows = rows + start
            if within:
                # A vertex of each within reach settles most pairs.
                steps = self._extents[rows, 4:] - others._extents[partners, 4:]
                meet = np.hypot(*steps.T) < within * (1 - 1e-9)
                unsure = rows[~meet], partners[~meet], gaps[~meet]
                meet[~meet] = self._distances(others, *unsure) <= within
            else:
                blobs = self.wkb[rows], others.wkb[partners]
                meet = self._either_way(lambda one, other: one.intersects(other), *blobs) > 0
            found.append(np.sort(rows[meet].astype(np.int64) << 32 | partners[meet]))
        keys = np.concatenate(found)
        return keys >> 32, keys & 0xFFFFFFFF

    def relates(self, others: QgisShapes, predicate: Predicate) -> Array:
        ours, theirs = self._valid(), others._valid()
        holds = ours.astype(bool) & theirs.astype(bool)
        test = _covers if predicate == "covers" else lambda one, other: one.touches(other)
        holds[holds] = self._prepared(test, ours[holds], theirs[holds]) > 0
        return np.asarray(holds)

    def offsets(self, others: QgisShapes) -> Array:
        points, _, owners = self._results(QgsGeometry.shortestLine, self.wkb, others.wkb).vertices()
        steps = np.full((len(self), 2), np.nan)
        steps[owners[::2]] = points[1::2] - points[::2]
        return steps

    def intersections(self, others: QgisShapes) -> QgisShapes:
        return self._results(QgsGeometry.intersection, self._valid(), others._valid())

    def unions(self, starts: Array) -> QgisShapes:
        runs = self._progress.watch(pairwise([*starts.tolist(), len(self)]))
        members = (filter(None, self._valid()[start:stop]) for start, stop in runs)
        wkb = objects([wkb_of(QgsGeometry.unaryUnion(map(geometry_of, m))) for m in members])
        return QgisShapes(wkb, self._progress, lambda: wkb)

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        return burn(self.wkb, values, window, add=add)
