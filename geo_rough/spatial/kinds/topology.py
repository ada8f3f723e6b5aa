"""How a row lies on another layer: inside it, in which zone, by how much, in what relation."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array, best_of, run_starts
from ...core.column import Column
from ...errors import InputError
from ..backend import Shapes
from ..grid import Window
from ..rows import Cells, Features
from ..surfaces.zonal import Reader
from .base import VectorAttribute
from .proximity import polygon_under

RELATIONS = ("contains", "disjoint", "overlaps", "touches", "within")
_CONTAINS, _DISJOINT, _OVERLAPS, _TOUCHES, _WITHIN = range(5)
_DIGITS = 7  # Shares are rounded, so that an exact half or a tie is not decided by noise.


def _polygons(source: Features) -> Features:
    polygons = source.shapes.dimensions() == 2
    if not polygons.any():
        raise InputError(f"{source.name} has no polygons; use a distance for points and lines")
    return source if polygons.all() else source.take(polygons)


def _sizes(shapes: Shapes, dimensions: Array) -> Array:
    """Areas, lengths or numbers of points, as `dimensions` says."""
    sizes = shapes.areas() if (dimensions == 2).any() else np.zeros(len(shapes))
    lines, points = np.flatnonzero(dimensions == 1), np.flatnonzero(dimensions == 0)
    sizes[lines] = shapes.take(lines).lengths()
    sizes[points] = np.bincount(shapes.take(points).vertices()[2], minlength=len(points))
    return np.nan_to_num(sizes)


class _Overlay:
    """The pairs of a row and a source shape that meet, and the share of the row in each."""

    def __init__(self, shapes: Shapes, others: Shapes, pairs: tuple[Array, Array] | None = None):
        self._count, self._dimensions = len(shapes), shapes.dimensions()
        self._whole = np.maximum(_sizes(shapes, self._dimensions), 1e-300)
        self.rows, self.others = pairs or shapes.pairs(others)
        ours, theirs = self._ours, self._theirs = shapes.take(self.rows), others.take(self.others)
        self._cut = np.flatnonzero(~theirs.relates(ours, "covers"))
        self._pieces = ours.take(self._cut).intersections(theirs.take(self._cut))
        self.shares = np.ones(len(self.rows))
        self.shares[self._cut] = self._shares(self._pieces, self.rows[self._cut])

    @staticmethod
    def on_ground(features: Features, polygons: Features) -> "_Overlay":
        return _Overlay(features.on_ground(), polygons.on_ground(features.ground))

    def _shares(self, pieces: Shapes, rows: Array) -> Array:
        return np.asarray(
            (_sizes(pieces, self._dimensions[rows]) / self._whole[rows]).round(_DIGITS)
        )

    def covered(self, above: float = 0.0, below: float = 1.0) -> Array:
        """Each row's share under any shape, exact where it may lie between `above` and `below`."""
        covered = np.zeros(self._count)
        np.maximum.at(covered, self.rows, self.shares)
        total = np.bincount(self.rows, self.shares, self._count)
        # Source shapes may overlap each other, so several pieces are united rather than added.
        unsure = (total > covered) & (total >= above) & (covered <= below) & (covered < 1)
        pieces = np.flatnonzero(unsure[self.rows[self._cut]] & (self.shares[self._cut] > 0))
        rows = self.rows[self._cut[pieces]]
        lines = self._dimensions[rows] == 1
        for chosen, unite in ((pieces[~lines], self._united), (pieces[lines], self._united_lines)):
            starts = run_starts(self.rows[self._cut[chosen]])
            owners = self.rows[self._cut[chosen[starts]]]
            covered[owners] = self._shares(unite(chosen, starts), owners)
        covered[self._dimensions < 0] = np.nan
        return covered

    def _united(self, pieces: Array, starts: Array) -> Shapes:
        return self._pieces.take(pieces).unions(starts)

    def _united_lines(self, pieces: Array, starts: Array) -> Shapes:
        """Two cuts of one line are not exactly collinear, so the polygons are united first."""
        lines, polygons = self._ours.take(self._cut[pieces]), self._theirs.take(self._cut[pieces])
        around = lines.buffered(1).intersections(polygons).unions(starts)
        return lines.take(starts).intersections(around)


def _by_cover(cells: Cells, source: Features, value: Callable[[Array], Column]) -> Reader:
    under = polygon_under(cells, _polygons(source))
    return lambda window: value(under(window) >= 0)


@dataclass(frozen=True)
class Inside(VectorAttribute):
    """Whether more than half of the area or length lies in the source's polygons."""

    kind = "inside"
    expects_overlap = True

    def for_features(self, features: Features, source: Features) -> Column:
        covered = _Overlay.on_ground(features, _polygons(source)).covered(0.5, 0.5)
        return _flags(covered > 0.5).blank(np.isnan(covered))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        return _by_cover(cells, source, _flags)


def _flags(values: Array) -> Column:
    return Column(values.view(np.int8), (False, True))


@dataclass(frozen=True)
class Share(VectorAttribute):
    """The percentage of the area or length in the source's polygons. A cell has 0 or 100."""

    kind = "share"
    expects_overlap = True
    unit = "%"

    def for_features(self, features: Features, source: Features) -> Column:
        return Column((100 * _Overlay.on_ground(features, _polygons(source)).covered()).round(4))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        return _by_cover(cells, source, lambda inside: Column(inside * np.uint8(100)))


@dataclass(frozen=True)
class Zone(VectorAttribute):
    """A field of the polygon with the largest overlap: `field`, or else the one called `name`."""

    kind = "zone"
    expects_overlap = True
    _: KW_ONLY
    field: str | None = None
    text: bool = False

    def for_features(self, features: Features, source: Features) -> Column:
        zones = _polygons(source)
        values, overlay = (
            zones.column(self.field or self.name, text=self.text),
            _Overlay.on_ground(features, zones),
        )
        real = overlay.shares > 0
        largest = best_of(
            overlay.rows[real], overlay.shares[real], overlay.others[real], len(features)
        )
        return values.lookup(largest)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        zones = _polygons(source)
        values, under = (
            zones.column(self.field or self.name, text=self.text),
            polygon_under(cells, zones),
        )

        def read(window: Window) -> Column:
            return values.lookup(under(window))

        return read


@dataclass(frozen=True)
class Relation(VectorAttribute):
    """The first that holds of: within the layer, contains a feature, overlaps, touches, disjoint.

    Crossing counts as overlapping. A cell is within a polygon, or disjoint.
    """

    kind = "relation"
    expects_overlap = True

    def for_features(self, features: Features, source: Features) -> Column:
        # In the rows' own CRS, as reprojecting both would part edges that touch.
        shapes, others = features.shapes, source.beside(features)
        rows, partners = shapes.pairs(others)
        codes = np.full(len(shapes), _DISJOINT, np.int8)
        codes[rows] = _TOUCHES
        within = others.take(partners).relates(shapes.take(rows), "covers")
        # A point or line on a polygon's edge is covered by it, yet only touches it.
        doubtful = ~within | (shapes.dimensions()[rows] < 2)
        inner = ~doubtful
        inner[doubtful] = ~shapes.take(rows[doubtful]).relates(
            others.take(partners[doubtful]), "touches"
        )
        codes[rows[inner]] = _OVERLAPS
        partly = inner & ~within
        holding = shapes.take(rows[partly]).relates(others.take(partners[partly]), "covers")
        codes[rows[partly][holding]] = _CONTAINS
        codes[rows[inner & within]] = _WITHIN
        spanning = (
            partly
            & (codes != _WITHIN)[rows]
            & (np.bincount(rows[partly], minlength=len(shapes)) > 1)[rows]
        )
        covered = _Overlay(shapes, others, (rows[spanning], partners[spanning])).covered(1 - 1e-6)
        codes[covered >= 1] = _WITHIN
        return Column(codes, RELATIONS).blank(shapes.dimensions() < 0)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        codes = np.array([_DISJOINT, _WITHIN], np.int8)
        return _by_cover(cells, source, lambda inside: Column(codes.take(inside), RELATIONS))
