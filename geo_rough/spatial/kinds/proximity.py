"""Attributes of the nearest feature: its distance, its direction, a field of it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ..backend import POLYGON
from ..grid import Window
from ..proximity.nearest import nearest_distances, nearest_segments
from ..proximity.quadtree import Block, by_blocks
from ..proximity.segments import Segments
from ..rows import Cells, Features
from ..surfaces.focal import compass
from ..surfaces.footprints import Footprints
from ..surfaces.zonal import Reader
from .base import METRE_DIGITS, VectorAttribute

_TOUCHING = 0.0005
"""Shapes meet where they are fewer metres apart than this, which rounds to 0 mm."""


def _segments(cells: Cells, source: Features) -> Segments:
    cells.ground.check_size()
    return Segments(source.on_ground(cells.ground))


def polygon_under(cells: Cells, source: Features) -> Callable[[Window], Array]:
    """Return a function that gives the first polygon at the centre of each cell, or -1."""
    polygons = np.flatnonzero(source.shapes.dimensions() == POLYGON)
    if not len(polygons):
        return lambda window: np.broadcast_to(np.int32(-1), window.shape)
    copies = [Footprints(shapes.take(polygons)) for shapes in source.in_cells(cells.grid)]

    def under(window: Window) -> Array:
        first = copies[0].first(window)
        for footprints in copies[1:]:
            first = np.where(first < 0, footprints.first(window), first)
        if len(polygons) == len(source):
            return first
        return np.append(polygons, -1)[first]

    return under


@dataclass(frozen=True)
class Distance(VectorAttribute):
    """Measure the distance to the nearest feature of a layer, in metres on the ground.

    The distance is between whole geometries, and is rounded to 1 mm. It is 0 where they meet, so
    also inside a polygon. A cell is measured from its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer to measure to, or the name of one of the job's `sources`.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> road = gr.Distance("road", "sample_layers/roads.gpkg", where="highway = 'primary'")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [road])
    >>> table.to_frame().head(3)
           road rating
    0   638.129   poor
    1  1599.139   good
    2   452.176   poor
    """

    kind = "distance"
    unit = "m"

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the metres from each feature to the nearest of the source."""
        _, distances = features.on_ground().nearest(source.on_ground(features.ground))
        return Column(distances.round(METRE_DIGITS))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the metres from each cell to the nearest feature."""
        segments = _segments(cells, source)
        under = polygon_under(cells, source)

        def measure(block: Block, _: Window) -> Array:
            return nearest_distances(block, segments).round(METRE_DIGITS)

        def read(window: Window) -> Column:
            distances = by_blocks(cells, window, measure, np.float64)
            distances[under(window) >= 0] = 0
            return Column(distances)

        return read


@dataclass(frozen=True)
class Direction(VectorAttribute):
    """Find the compass sector in which the nearest feature of a layer lies.

    The value is N, NE, E, SE, S, SW, W or NW, by the shortest line to that feature, or `here` where
    the two meet. North is that of the plane that the region is measured in. A cell is taken at its
    centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer to look towards, or the name of one of the job's `sources`.
    where : str, optional
        A filter that the source's features must pass, such as ``"kind = 'river'"``.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> river = gr.Direction("river", "sample_layers/rivers.gpkg")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [river])
    >>> table.to_frame().head(3)
      river rating
    0     N   poor
    1    NW   good
    2     N   poor
    """

    kind = "direction"

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the sector from each feature to the nearest of the source."""
        shapes = features.on_ground()
        others = source.on_ground(features.ground)
        nearest, distances = shapes.nearest(others)
        apart = distances >= _TOUCHING
        # A product, unlike a choice, keeps the NaN of a feature that has no shape.
        steps = shapes.offsets(others.take(nearest)) * apart[:, None]
        return compass(steps[:, 0], steps[:, 1], "here")

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the sector from each cell to the nearest feature."""
        segments = _segments(cells, source)
        under = polygon_under(cells, source)
        here = compass(np.zeros(1), np.zeros(1), "here")

        def sectors(block: Block, _: Window) -> Array:
            east, north = segments.offsets(nearest_segments(block, segments), block.x, block.y)
            touching = east * east + north * north < _TOUCHING**2
            east[touching] = 0
            north[touching] = 0
            return compass(east, north, "here").values

        def read(window: Window) -> Column:
            codes = by_blocks(cells, window, sectors, np.int8)
            codes[under(window) >= 0] = here.values[0]
            return Column(codes, here.categories)

        return read


@dataclass(frozen=True)
class Nearest(VectorAttribute):
    """Take a field of the nearest feature of a layer.

    Among equally near features, the first in the source is taken. A cell is taken at its centre.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame or str
        The layer that has the field, or the name of one of the job's `sources`.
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
    >>> road = gr.Nearest("road_type", "sample_layers/roads.gpkg", field="highway")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [road])
    >>> table.to_frame().head(3)
      road_type rating
    0     minor   poor
    1     minor   good
    2   primary   poor
    """

    kind = "nearest"
    _: KW_ONLY
    field: str | None = None
    text: bool = False

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the field of the source's nearest feature to each feature."""
        values = source.column(self.field or self.name, text=self.text)
        nearest, _ = features.on_ground().nearest(source.on_ground(features.ground))
        return values.lookup(nearest)

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a reader of the field of the nearest feature to each cell."""
        values = source.column(self.field or self.name, text=self.text)
        segments = _segments(cells, source)
        under = polygon_under(cells, source)

        def owners(block: Block, _: Window) -> Array:
            return segments.owners.take(nearest_segments(block, segments))

        def read(window: Window) -> Column:
            inside = under(window)
            nearest = by_blocks(cells, window, owners, np.int32)
            return values.take(np.where(inside >= 0, inside, nearest))

        return read
