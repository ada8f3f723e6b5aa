"""How a row lies on another layer: inside it, in which zone, by how much, in what relation."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array, best_of, run_starts
from ...core.column import Column
from ...errors import InputError
from ..backend import LINE, NO_SHAPE, POINT, POLYGON, Predicate, Shapes
from ..grid import Window
from ..rows import Cells, Features
from ..surfaces.zonal import Reader
from .base import VectorAttribute
from .proximity import polygon_under

RELATIONS = ("contains", "disjoint", "overlaps", "touches", "within")
_CONTAINS, _DISJOINT, _OVERLAPS, _TOUCHES, _WITHIN = range(5)
_DIGITS = 7  # Shares are rounded, so that an exact half or a tie is not decided by noise.
_TINY = 1e-300  # This stands for a size of 0, which cannot be divided by.
_HALF = 0.5
_NEARLY_ALL = 1 - 1e-6


def _polygons(source: Features) -> Features:
    polygons = source.shapes.dimensions() == POLYGON
    if not polygons.any():
        raise InputError(f"{source.name} has no polygons; use a distance for points and lines")
    return source if polygons.all() else source.take(polygons)


def _sizes(shapes: Shapes, dimensions: Array) -> Array:
    """Return areas, lengths or numbers of points, as `dimensions` says."""
    sizes = shapes.areas() if (dimensions == POLYGON).any() else np.zeros(len(shapes))
    lines = np.flatnonzero(dimensions == LINE)
    points = np.flatnonzero(dimensions == POINT)
    sizes[lines] = shapes.take(lines).lengths()
    _, _, owners = shapes.take(points).vertices()
    sizes[points] = np.bincount(owners, minlength=len(points))
    return np.nan_to_num(sizes)


class _Overlay:
    """This holds the pairs of a row and a source shape that meet, and the row's share in each."""

    def __init__(self, shapes: Shapes, others: Shapes, pairs: tuple[Array, Array] | None = None):
        self._count = len(shapes)
        self._dimensions = shapes.dimensions()
        self._whole = np.maximum(_sizes(shapes, self._dimensions), _TINY)
        self.rows, self.others = pairs or shapes.pairs(others)
        self._ours = shapes.take(self.rows)
        self._theirs = others.take(self.others)
        # Only the pairs in which the row is not wholly covered need an intersection.
        self._cut = np.flatnonzero(~self._theirs.relates(self._ours, "covers"))
        self._pieces = self._ours.take(self._cut).intersections(self._theirs.take(self._cut))
        self.shares = np.ones(len(self.rows))
        self.shares[self._cut] = self._shares(self._pieces, self.rows[self._cut])

    @staticmethod
    def on_ground(features: Features, polygons: Features) -> "_Overlay":
        """Return the overlay in the plane that the features are measured in."""
        return _Overlay(features.on_ground(), polygons.on_ground(features.ground))

    def _shares(self, pieces: Shapes, rows: Array) -> Array:
        shares = _sizes(pieces, self._dimensions[rows]) / self._whole[rows]
        return np.asarray(shares.round(_DIGITS))

    def covered(self, above: float = 0.0, below: float = 1.0) -> Array:
        """Return each row's share under any shape.

        It is exact only where it may lie between `above` and `below`.
        """
        covered = np.zeros(self._count)
        np.maximum.at(covered, self.rows, self.shares)
        total = np.bincount(self.rows, self.shares, self._count)
        # Source shapes may overlap each other, so several pieces are united rather than added.
        unsure = (total > covered) & (total >= above) & (covered <= below) & (covered < 1)
        row_of_piece = self.rows[self._cut]
        pieces = np.flatnonzero(unsure[row_of_piece] & (self.shares[self._cut] > 0))
        lines = self._dimensions[row_of_piece[pieces]] == LINE
        for chosen, unite in ((pieces[~lines], self._united), (pieces[lines], self._united_lines)):
            starts = run_starts(row_of_piece[chosen])
            owners = row_of_piece[chosen[starts]]
            covered[owners] = self._shares(unite(chosen, starts), owners)
        covered[self._dimensions == NO_SHAPE] = np.nan
        return covered

    def _united(self, pieces: Array, starts: Array) -> Shapes:
        return self._pieces.take(pieces).unions(starts)

    def _united_lines(self, pieces: Array, starts: Array) -> Shapes:
        """Two cuts of one line are not exactly collinear, so the polygons are united first."""
        lines = self._ours.take(self._cut[pieces])
        polygons = self._theirs.take(self._cut[pieces])
        around = lines.buffered(1).intersections(polygons).unions(starts)
        return lines.take(starts).intersections(around)


def _by_cover(cells: Cells, source: Features, value: Callable[[Array], Column]) -> Reader:
    """Return a reader of the `value` of whether each cell's centre lies in a polygon."""
    under = polygon_under(cells, _polygons(source))
    return lambda window: value(under(window) >= 0)


@dataclass(frozen=True)
class Inside(VectorAttribute):
    """Tell whether a feature lies mostly inside the polygons of a layer.

    The value is true where more than half of the area, the length or the points lie inside. For a
    cell it is true where the centre does.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer of polygons, or the name of one of the job's `sources`.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> on_sand = gr.Inside("on_sand", "sample_layers/soils.gpkg", where="soil = 'sand'")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [on_sand])
    >>> table.to_frame().head(5)
       on_sand rating
    0    False   poor
    1     True   good
    2    False   poor
    3    False   fair
    4    False   poor
    """

    kind = "inside"
    expects_overlap = True

    def for_features(self, features: Features, source: Features) -> Column:
        """Return whether more than half of each feature is inside."""
        covered = _Overlay.on_ground(features, _polygons(source)).covered(_HALF, _HALF)
        return _flags(covered > _HALF).blank(np.isnan(covered))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of whether each cell's centre is inside."""
        return _by_cover(cells, source, _flags)


def _flags(values: Array) -> Column:
    return Column(values.view(np.int8), (False, True))


@dataclass(frozen=True)
class Share(VectorAttribute):
    """Measure how much of a feature lies in the polygons of a layer, as a percentage.

    It is the share of the area, the length or the points, from 0 to 100. Ground where the polygons
    overlap counts once. A cell has 0 or 100, by its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer of polygons, or the name of one of the job's `sources`.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> sand = gr.Share("sand", "sample_layers/soils.gpkg", where="soil = 'sand'")
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [sand])
    >>> table.to_frame().query("0 < sand < 100").head(3)
           sand  land_use
    4   97.5772    forest
    24  22.1711  cropland
    66  54.3082    forest
    """

    kind = "share"
    expects_overlap = True
    unit = "%"

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the percentage of each feature that is inside."""
        covered = _Overlay.on_ground(features, _polygons(source)).covered()
        return Column((100 * covered).round(4))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader that gives 100 where a cell's centre is inside, and 0 elsewhere."""
        return _by_cover(cells, source, lambda inside: Column(100 * inside.astype(np.uint8)))


@dataclass(frozen=True)
class Zone(VectorAttribute):
    """Take a field of the polygon that a feature overlaps most.

    Among equal overlaps, the first polygon in the source is taken. The value is missing where none
    overlaps, and a shared edge is no overlap. A cell takes the polygon at its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer of polygons, or the name of one of the job's `sources`.
    field : str, optional
        The field to read, in any case. The default is `name`.
    text : bool, default False
        Whether to take the cells of a CSV file as they were typed, even if they look like numbers.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> soil = gr.Zone("soil", "sample_layers/soils.gpkg")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [soil])
    >>> table.to_frame().head(3)
       soil rating
    0  clay   poor
    1  sand   good
    2  clay   poor
    """

    kind = "zone"
    expects_overlap = True
    _: KW_ONLY
    field: str | None = None
    text: bool = False

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the field of the polygon that each feature overlaps most."""
        zones = _polygons(source)
        values = zones.column(self.field or self.name, text=self.text)
        overlay = _Overlay.on_ground(features, zones)
        real = overlay.shares > 0
        largest = best_of(
            overlay.rows[real], overlay.shares[real], overlay.others[real], len(features)
        )
        return values.lookup(largest)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the field of the polygon at each cell's centre."""
        zones = _polygons(source)
        values = zones.column(self.field or self.name, text=self.text)
        under = polygon_under(cells, zones)

        def read(window: Window) -> Column:
            return values.lookup(under(window))

        return read


@dataclass(frozen=True)
class Relation(VectorAttribute):
    """Name the topological relation of a feature to a layer.

    The value is the first that holds of `within` the layer, `contains` one of its features,
    `overlaps`, `touches` and `disjoint`. Crossing counts as overlapping. A cell is `within` a
    polygon or `disjoint`, by its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer to compare with, or the name of one of the job's `sources`.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> sand = gr.Relation("sand", "sample_layers/soils.gpkg", where="soil = 'sand'")
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [sand])
    >>> table.to_frame().drop_duplicates("sand")
           sand   land_use
    0    within     forest
    3  disjoint  grassland
    4  overlaps     forest
    """

    kind = "relation"
    expects_overlap = True

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the relation of each feature to the source."""
        # In the rows' own CRS, as reprojecting both would part edges that touch.
        shapes = features.shapes
        others = source.beside(features)
        rows, partners = shapes.pairs(others)

        def holds(predicate: Predicate, pairs: Array) -> Array:
            return shapes.take(rows[pairs]).relates(others.take(partners[pairs]), predicate)

        codes = np.full(len(shapes), _DISJOINT, np.int8)
        codes[rows] = _TOUCHES
        within = others.take(partners).relates(shapes.take(rows), "covers")
        # A point or line on a polygon's edge is covered by it, yet only touches it.
        doubtful = ~within | (shapes.dimensions()[rows] < POLYGON)
        inner = ~doubtful
        inner[doubtful] = ~holds("touches", doubtful)
        codes[rows[inner]] = _OVERLAPS
        partly = inner & ~within
        holding = holds("covers", partly)
        codes[rows[partly][holding]] = _CONTAINS
        codes[rows[inner & within]] = _WITHIN
        # A row may lie within several features together, and within none of them alone.
        in_several = np.bincount(rows[partly], minlength=len(shapes)) > 1
        spanning = partly & (codes != _WITHIN)[rows] & in_several[rows]
        overlay = _Overlay(shapes, others, (rows[spanning], partners[spanning]))
        codes[overlay.covered(_NEARLY_ALL) >= 1] = _WITHIN
        return Column(codes, RELATIONS).blank(shapes.dimensions() == NO_SHAPE)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of whether each cell's centre is within a polygon or disjoint."""
        codes = np.array([_DISJOINT, _WITHIN], np.int8)
        return _by_cover(cells, source, lambda inside: Column(codes.take(inside), RELATIONS))
