"""Attributes of the nearest feature: its distance, its direction, a field of it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ..grid import Window
from ..proximity.nearest import nearest_distances, nearest_segments
from ..proximity.quadtree import Block, by_blocks
from ..proximity.segments import Segments
from ..rows import Cells, Features
from ..surfaces.focal import compass
from ..surfaces.footprints import Footprints
from ..surfaces.zonal import Reader
from .base import VectorAttribute

_TOUCHING = 0.0005


def _segments(cells: Cells, source: Features) -> Segments:
    cells.ground.check_size()
    return Segments(source.on_ground(cells.ground))


def polygon_under(cells: Cells, source: Features) -> Callable[[Window], Array]:
    """For each cell of a window, the first polygon of the source that holds its centre, or -1."""
    polygons = np.flatnonzero(source.shapes.dimensions() == 2)
    if not len(polygons):
        return lambda window: np.broadcast_to(np.int32(-1), window.shape)
    copies = [Footprints(shapes.take(polygons)) for shapes in source.in_cells(cells.grid)]

    def under(window: Window) -> Array:
        first = copies[0].first(window)
        for footprints in copies[1:]:
            first = np.where(first < 0, footprints.first(window), first)
        return first if len(polygons) == len(source) else np.append(polygons, -1)[first]

    return under


@dataclass(frozen=True)
class Distance(VectorAttribute):
    """Metres to the nearest feature, between whole geometries, to 1 mm. 0 where they meet."""

    kind = "distance"
    unit = "m"

    def for_features(self, features: Features, source: Features) -> Column:
        _, distances = features.on_ground().nearest(source.on_ground(features.ground))
        return Column(distances.round(3))

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        segments, under = _segments(cells, source), polygon_under(cells, source)

        def measure(block: Block, _: Window) -> Array:
            return nearest_distances(block, segments).round(3)

        def read(window: Window) -> Column:
            distances = by_blocks(cells, window, measure, np.float64)
            distances[under(window) >= 0] = 0
            return Column(distances)

        return read


@dataclass(frozen=True)
class Direction(VectorAttribute):
    """The compass sector in which the nearest feature lies, or `here` where they meet."""

    kind = "direction"

    def for_features(self, features: Features, source: Features) -> Column:
        shapes, others = features.on_ground(), source.on_ground(features.ground)
        nearest, distances = shapes.nearest(others)
        steps = shapes.offsets(others.take(nearest)) * (distances >= _TOUCHING)[:, None]
        return compass(steps[:, 0], steps[:, 1], "here")

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        segments, under = _segments(cells, source), polygon_under(cells, source)
        here = compass(np.zeros(1), np.zeros(1), "here")

        def sectors(block: Block, _: Window) -> Array:
            east, north = segments.offsets(nearest_segments(block, segments), block.x, block.y)
            apart = east * east + north * north >= _TOUCHING**2
            return compass(east * apart, north * apart, "here").values

        def read(window: Window) -> Column:
            codes = by_blocks(cells, window, sectors, np.int8)
            codes[under(window) >= 0] = here.values[0]
            return Column(codes, here.categories)

        return read


@dataclass(frozen=True)
class Nearest(VectorAttribute):
    """A field of the nearest feature: `field`, or else the one called `name`."""

    kind = "nearest"
    _: KW_ONLY
    field: str | None = None
    text: bool = False

    def for_features(self, features: Features, source: Features) -> Column:
        values = source.column(self.field or self.name, text=self.text)
        return values.lookup(features.on_ground().nearest(source.on_ground(features.ground))[0])

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        values = source.column(self.field or self.name, text=self.text)
        segments, under = _segments(cells, source), polygon_under(cells, source)

        def owners(block: Block, _: Window) -> Array:
            return segments.owners.take(nearest_segments(block, segments))

        def read(window: Window) -> Column:
            inside = under(window)
            return values.take(
                np.where(inside >= 0, inside, by_blocks(cells, window, owners, np.int32))
            )

        return read
