"""What lies around a row: how many features, how much line, which value most often."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array, split_by
from ...core.column import Column, commonest
from ...errors import InputError
from ..backend import LINE, NO_SHAPE, POLYGON, Shapes
from ..grid import Window
from ..proximity.quadtree import Block, by_blocks
from ..proximity.segments import Segments
from ..proximity.within_radius import counts_within, lengths_within
from ..rows import Cells, Features
from ..surfaces.footprints import Footprints
from ..surfaces.zonal import Reader
from .base import METRE_DIGITS, VectorAttribute, check_radius

_ADJACENT = 0.01
"""Features are adjacent within this many metres, as digitized neighbours seldom share vertices."""
_PAIRS_AT_ONCE = 2_000_000
_FIRST_RUN = 1000
_MAX_GROWTH = 4


def _batches(shapes: Shapes, others: Shapes, radius: float) -> Iterator[tuple[Array, Array, Array]]:
    """Yield runs of rows, each with the pairs of a position in the run and a nearby other.

    Runs are sized to bound the number of pairs that are held.
    """
    start = 0
    size = _FIRST_RUN
    while start < len(shapes):
        run = np.arange(start, min(start + size, len(shapes)))
        rows, partners = shapes.take(run).pairs(others, within=radius)
        yield run, rows, partners
        start += size
        size_that_fits = size * _PAIRS_AT_ONCE // (len(rows) + 1) + 1
        size = min(_MAX_GROWTH * size, size_that_fits)


def _not_itself(features: Features, source: Features) -> Callable[[Array, Array], Array]:
    """Return a test of which pairs are two different features.

    In another layer, a copy of a feature's shape is the feature itself.
    """
    if source.layer is features.layer:
        return lambda rows, partners: features.rows[rows] != source.rows[partners]
    shapes = features.on_ground()
    others = source.on_ground(features.ground)
    boxes = shapes.bounds()
    other_boxes = others.bounds()

    def differ(rows: Array, partners: Array) -> Array:
        # Each test is dearer than the last, and sees only the pairs that are still alike.
        alike = np.flatnonzero(np.abs(boxes[rows, 0] - other_boxes[partners, 0]) < _ADJACENT)
        alike = alike[_coincide(boxes[rows[alike]], other_boxes[partners[alike]])]
        points = shapes.take(rows[alike]).interior_points()
        other_points = others.take(partners[alike]).interior_points()
        alike = alike[_coincide(points, other_points)]
        different = np.ones(len(rows), bool)
        different[alike] = False
        return different

    return differ


def _coincide(coordinates: Array, others: Array) -> Array:
    return np.asarray((np.abs(coordinates - others) < _ADJACENT).all(axis=1))


def _cell_counter(cells: Cells, source: Features, radius: float) -> Callable[[Window], Array]:
    """Return a function that counts the features within `radius` of each cell of a window."""
    cells.ground.check_size()
    shapes = source.on_ground(cells.ground)
    if (shapes.dimensions() == NO_SHAPE).all():
        return lambda window: np.zeros(window.shape, np.int32)
    segments = Segments(shapes)
    boxes = shapes.bounds()
    shorter_sides = (boxes[:, 2:] - boxes[:, :2]).min(axis=1)
    # Only a polygon wider than the circle can hold a cell that is out of reach of its edges.
    wide = np.flatnonzero((shapes.dimensions() == POLYGON) & (shorter_sides > 2 * radius))
    copies = [Footprints(copy) for copy in source.take(wide).in_cells(cells.grid)]

    def count(block: Block, square: Window) -> Array:
        counts = counts_within(block, segments, radius)
        for footprints in copies:
            for polygon in footprints.near(square):
                burned = footprints.shapes.take(polygon[None]).burn(np.ones(1, np.uint8), square)
                edges = segments.of_shape(wide[polygon])
                by_its_edges = counts_within(block, segments, radius, edges)
                # This adds 1 to the cells inside it that have not counted it yet.
                counts += block.as_leaves(burned) > by_its_edges
        return counts

    return lambda window: by_blocks(cells, window, count, np.int32)


@dataclass(frozen=True)
class Count(VectorAttribute):
    """Count the features of a layer that lie within a radius.

    A feature counts if any part of it is within the radius. A cell is measured from its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str, optional
        The features to count, or the name of one of the job's `sources`. By default they
        are the other features of the layer itself. Cells need a source.
    radius : float
        The distance in metres, above 0. It is measured from the whole geometry of a feature.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> slides = gr.Count("slides", "sample_layers/landslides.gpkg", radius=500)
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [slides])
    >>> table.to_frame().head(3)
       slides rating
    0      10   poor
    1       5   good
    2       6   poor
    """

    kind = "count"
    unit = "features"
    needs_source = False
    _: KW_ONLY
    radius: float

    def check(self) -> None:
        """Refuse a radius that is not above 0."""
        check_radius(self.radius)

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the number of the source's features near each feature."""
        shapes = features.on_ground()
        differ = _not_itself(features, source) if self.source is None else None
        counts = []
        for run, rows, partners in _batches(shapes, source.on_ground(features.ground), self.radius):
            if differ:
                rows = rows[differ(run[rows], partners)]
            counts.append(np.bincount(rows, minlength=len(run)))
        return Column(np.concatenate(counts)).blank(shapes.dimensions() == NO_SHAPE)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the number of features near each cell."""
        count = _cell_counter(cells, source, self.radius)
        return lambda window: Column(count(window))


@dataclass(frozen=True)
class LineLength(VectorAttribute):
    """Measure the length of a layer's lines within a radius, in metres on the ground.

    It serves as a density of roads or streams. Points and polygons in the source are left out.
    Around a feature the buffer has 64 sides to the circle, which is up to 0.12% short of the
    radius. Around the centre of a cell the circle is exact.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer of lines, or the name of one of the job's `sources`.
    radius : float
        The distance in metres, above 0. It is measured from the whole geometry of a feature.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> roads = gr.LineLength("roads", "sample_layers/roads.gpkg", radius=500)
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [roads])
    >>> table.to_frame().head(3)
         roads rating
    0    0.000   poor
    1  801.322   good
    2  424.841   poor
    """

    kind = "line_length"
    unit = "m"
    _: KW_ONLY
    radius: float

    def check(self) -> None:
        """Refuse a radius that is not above 0."""
        check_radius(self.radius)

    @staticmethod
    def _lines(rows: Features | Cells, source: Features) -> Shapes:
        shapes = source.on_ground(rows.ground)
        lines = np.flatnonzero(shapes.dimensions() == LINE)
        if not len(lines):
            raise InputError(f"{source.name} has no lines; use a count for points and polygons")
        return shapes.take(lines)

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the metres of line in the buffer of each feature."""
        shapes = features.on_ground()
        lines = self._lines(features, source)
        lengths = []
        for run, rows, partners in _batches(shapes, lines, self.radius):
            buffers = shapes.take(run).buffered(self.radius).take(rows)
            near = lines.take(partners)
            inside = near.lengths()
            cut = np.flatnonzero(~buffers.relates(near, "covers"))
            pieces = buffers.take(cut).intersections(near.take(cut))
            inside[cut] = np.nan_to_num(pieces.lengths())
            lengths.append(np.bincount(rows, inside, len(run)).astype(np.float64))
        totals = np.concatenate(lengths).round(METRE_DIGITS)
        return Column(totals).blank(shapes.dimensions() == NO_SHAPE)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the metres of line in the circle around each cell."""
        cells.ground.check_size()
        segments = Segments(self._lines(cells, source))

        def measure(block: Block, _: Window) -> Array:
            return lengths_within(block, segments, self.radius).round(METRE_DIGITS)

        return lambda window: Column(by_blocks(cells, window, measure, np.float64))


@dataclass(frozen=True)
class Neighbours(VectorAttribute):
    """Find the commonest value of a field among adjacent or nearby features.

    A feature never counts itself, nor a copy of its shape in another layer. Among equally common
    values the first in sorted order is taken. The value is missing where no neighbour has one.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str, optional
        The neighbours, or the name of one of the job's `sources`. By default they
        are the other features of the layer itself. Cells need a source.
    field : str
        The field to read, in any case.
    radius : float, optional
        The distance in metres within which features are neighbours. By default they must be
        adjacent, which is within 1 cm. Cells need a radius.
    text : bool, default False
        Whether to take the cells of a CSV file as they were typed, even if they look like numbers.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> next_door = gr.Neighbours("next_door", field="land_use")
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [next_door])
    >>> table.to_frame().head(3)
      next_door land_use
    0    forest   forest
    1    forest   forest
    2    forest   forest
    """

    kind = "neighbours"
    needs_source = False
    _: KW_ONLY
    field: str
    text: bool = False
    radius: float | None = None

    def check(self) -> None:
        """Refuse a radius that is given and is not above 0."""
        if self.radius is not None:
            check_radius(self.radius)

    @property
    def features_only(self) -> bool:
        """This is true without a source or a radius, since cells need both."""
        return self.source is None or self.radius is None

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the commonest value among the neighbours of each feature."""
        values = source.column(self.field, text=self.text)
        differ = _not_itself(features, source)
        parts = []
        shapes = features.on_ground()
        others = source.on_ground(features.ground)
        for run, rows, partners in _batches(shapes, others, self.radius or _ADJACENT):
            kept = differ(run[rows], partners)
            parts.append(commonest(rows[kept], values.take(partners[kept]), len(run)))
        return Column.join(parts)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the commonest value within the radius of each cell."""
        values = source.column(self.field, text=self.text)
        groups = [rows for rows in split_by(values.codes()) if not values.take(rows[:1]).missing[0]]
        counters = [_cell_counter(cells, source.take(rows), self.radius or 0) for rows in groups]

        def read(window: Window) -> Column:
            max_counts = np.zeros(window.shape, np.int32)
            example = np.full(window.shape, -1)
            for rows, count in zip(groups, counters, strict=True):
                counts = count(window)
                example[counts > max_counts] = rows[0]
                np.maximum(max_counts, counts, out=max_counts)
            return values.lookup(example)

        return read
