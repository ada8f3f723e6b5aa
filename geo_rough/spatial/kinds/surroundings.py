"""What lies around a row: how many features, how much line, which value most often."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array, split_by
from ...core.column import Column, commonest
from ...errors import InputError
from ..backend import Shapes
from ..grid import Window
from ..proximity.quadtree import Block, by_blocks
from ..proximity.segments import Segments
from ..proximity.within_radius import counts_within, lengths_within
from ..rows import Cells, Features
from ..surfaces.footprints import Footprints
from ..surfaces.zonal import Reader
from .base import VectorAttribute, check_radius

_ADJACENT = 0.01
"""Metres. Digitized neighbours seldom share their vertices exactly."""
_PAIRS_AT_ONCE = 2_000_000


def _batches(shapes: Shapes, others: Shapes, radius: float) -> Iterator[tuple[Array, Array, Array]]:
    """A run of rows at a time, with its pairs. Runs are sized to bound the pairs held."""
    start, size = 0, 1000
    while start < len(shapes):
        run = np.arange(start, min(start + size, len(shapes)))
        rows, partners = shapes.take(run).pairs(others, within=radius)
        yield run, rows, partners
        start, size = start + size, min(4 * size, size * _PAIRS_AT_ONCE // (len(rows) + 1) + 1)


def _not_itself(features: Features, source: Features) -> Callable[[Array, Array], Array]:
    """Which pairs are two features. In another layer, the same shape is the feature itself."""
    if source.layer is features.layer:
        return lambda rows, partners: features.rows[rows] != source.rows[partners]
    shapes, others = features.on_ground(), source.on_ground(features.ground)
    boxes, other_boxes = shapes.bounds(), others.bounds()

    def differ(rows: Array, partners: Array) -> Array:
        same = np.flatnonzero(np.abs(boxes[rows, 0] - other_boxes[partners, 0]) < _ADJACENT)
        same = same[
            (np.abs(boxes[rows[same]] - other_boxes[partners[same]]) < _ADJACENT).all(axis=1)
        ]
        apart = (
            shapes.take(rows[same]).interior_points()
            - others.take(partners[same]).interior_points()
        )
        different = np.ones(len(rows), bool)
        different[same[(np.abs(apart) < _ADJACENT).all(axis=1)]] = False
        return different

    return differ


def _cell_counter(cells: Cells, source: Features, radius: float) -> Callable[[Window], Array]:
    cells.ground.check_size()
    shapes = source.on_ground(cells.ground)
    if (shapes.dimensions() < 0).all():
        return lambda window: np.zeros(window.shape, np.int32)
    segments = Segments(shapes)
    boxes = shapes.bounds()
    # Only a polygon wider than the circle can hold a cell that is out of reach of its edges.
    wide = np.flatnonzero(
        (shapes.dimensions() == 2) & ((boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 2 * radius)
    )
    copies = list(map(Footprints, source.take(wide).in_cells(cells.grid)))

    def count(block: Block, square: Window) -> Array:
        counts = counts_within(block, segments, radius)
        for footprints, near in ((each, near) for each in copies for near in each.near(square)):
            inside = block.as_leaves(
                footprints.shapes.take(near[None]).burn(np.ones(1, np.uint8), square)
            )
            edges = np.arange(*np.searchsorted(segments.owners, [wide[near], wide[near] + 1]))
            counts += inside > counts_within(block, segments, radius, edges)
        return counts

    return lambda window: by_blocks(cells, window, count, np.int32)


@dataclass(frozen=True)
class Count(VectorAttribute):
    """The features within `radius` metres. With no source, the layer's other features."""

    kind = "count"
    unit = "features"
    needs_source = False
    _: KW_ONLY
    radius: float

    def check(self) -> None:
        check_radius(self.radius)

    def for_features(self, features: Features, source: Features) -> Column:
        shapes, counts = features.on_ground(), []
        other = _not_itself(features, source) if self.source is None else None
        for run, rows, partners in _batches(shapes, source.on_ground(features.ground), self.radius):
            counts.append(
                np.bincount(rows[other(run[rows], partners)] if other else rows, minlength=len(run))
            )
        return Column(np.concatenate(counts)).blank(shapes.dimensions() < 0)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        count = _cell_counter(cells, source, self.radius)
        return lambda window: Column(count(window))


@dataclass(frozen=True)
class LineLength(VectorAttribute):
    """Metres of the source's lines within `radius` metres."""

    kind = "line_length"
    unit = "m"
    _: KW_ONLY
    radius: float

    def check(self) -> None:
        check_radius(self.radius)

    @staticmethod
    def _lines(rows: Features | Cells, source: Features) -> Shapes:
        shapes = source.on_ground(rows.ground)
        lines = np.flatnonzero(shapes.dimensions() == 1)
        if not len(lines):
            raise InputError(f"{source.name} has no lines; use a count for points and polygons")
        return shapes.take(lines)

    def for_features(self, features: Features, source: Features) -> Column:
        shapes, lines, lengths = features.on_ground(), self._lines(features, source), []
        for run, rows, partners in _batches(shapes, lines, self.radius):
            reach, near = shapes.take(run).buffered(self.radius).take(rows), lines.take(partners)
            inside, cut = near.lengths(), np.flatnonzero(~reach.relates(near, "covers"))
            inside[cut] = np.nan_to_num(reach.take(cut).intersections(near.take(cut)).lengths())
            lengths.append(np.bincount(rows, inside, len(run)).astype(np.float64))
        return Column(np.concatenate(lengths).round(3)).blank(shapes.dimensions() < 0)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        cells.ground.check_size()
        segments = Segments(self._lines(cells, source))

        def measure(block: Block, _: Window) -> Array:
            return lengths_within(block, segments, self.radius).round(3)

        return lambda window: Column(by_blocks(cells, window, measure, np.float64))


@dataclass(frozen=True)
class Neighbours(VectorAttribute):
    """The commonest value of a field among adjacent features, or those within `radius` metres.

    With no source they are the layer's own. A feature never counts itself. Cells need a radius.
    """

    kind = "neighbours"
    needs_source = False
    _: KW_ONLY
    field: str
    text: bool = False
    radius: float | None = None

    def check(self) -> None:
        if self.radius is not None:
            check_radius(self.radius)

    @property
    def features_only(self) -> bool:
        return self.source is None or self.radius is None

    def for_features(self, features: Features, source: Features) -> Column:
        values, other, parts = (
            source.column(self.field, text=self.text),
            _not_itself(features, source),
            [],
        )
        shapes, others = features.on_ground(), source.on_ground(features.ground)
        for run, rows, partners in _batches(shapes, others, self.radius or _ADJACENT):
            kept = other(run[rows], partners)
            parts.append(commonest(rows[kept], values.take(partners[kept]), len(run)))
        return Column.join(parts)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        values = source.column(self.field, text=self.text)
        groups = [rows for rows in split_by(values.codes()) if not values.take(rows[:1]).missing[0]]
        subsets = (source.take(rows) for rows in groups)
        counters = [_cell_counter(cells, subset, self.radius or 0) for subset in subsets]

        def read(window: Window) -> Column:
            most, example = np.zeros(window.shape, np.int32), np.full(window.shape, -1)
            for rows, count in zip(groups, counters, strict=True):
                counts = count(window)
                example[counts > most] = rows[0]
                np.maximum(most, counts, out=most)
            return values.lookup(example)

        return read
