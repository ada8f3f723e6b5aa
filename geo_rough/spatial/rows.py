"""Where the rows are: the features of a layer, or the cells of a grid."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..errors import InputError
from ..spelling import path_option
from .backend import NO_SHAPE, Backend, Layer, PointMap, RasterData, Shapes
from .filters import field_of, select
from .grid import Bounds, Grid, Window, extent_text, points_over
from .ground import Ground, cell_centres, lattice_step
from .longitudes import turns_onto, unbroken_map

_TILES = ", or give tiles of one scene as one glob or virtual raster"
_ROUNDING = 1e-9
_SAMPLED_CORNERS = 100
SQUARE_METRES_PER_HECTARE = 1e4


class Features:
    """These are some or all features of a layer, with their shapes in any space."""

    def __init__(self, backend: Backend, layer: Layer, rows: Array | None = None) -> None:
        self.backend = backend
        self.layer = layer
        self.name = layer.name
        self.crs = layer.crs
        self.rows = np.arange(len(layer)) if rows is None else rows
        self._measured: dict[str | None, Shapes] = {}

    @staticmethod
    def source(backend: Backend, layer: Layer, where: str | None) -> Features:
        """Return the features that pass a filter and have a shape."""
        passed = select(layer, where)
        usable = passed & (Features(backend, layer).shapes.dimensions() != NO_SHAPE)
        if not usable.any():
            raise InputError(f"{layer.name} has no features with a geometry")
        return Features(backend, layer, np.flatnonzero(usable))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Array) -> Features:
        """Return some of these features, by their positions or by a mask."""
        return Features(self.backend, self.layer, self.rows[chosen])

    def column(self, field: str, *, text: bool = False) -> Column:
        """Return their values of a field, as `field_of` reads it."""
        column = field_of(self.layer, field, text=text)
        return column if len(self) == len(self.layer) else column.take(self.rows)

    @cached_property
    def shapes(self) -> Shapes:
        """Their geometries, in the layer's own CRS."""
        shapes = self.layer.shapes()
        if shapes is None:
            raise InputError(
                f"{self.name} has no geometry; use a vector layer, or name a table's coordinate "
                "columns as in 'points.csv|x=east|y=north|crs=EPSG:32633'"
            )
        return shapes if len(self) == len(shapes) else shapes.take(self.rows)

    @cached_property
    def bounds(self) -> Bounds:
        """The box around them all, in the layer's own CRS."""
        boxes = self.shapes.bounds()
        if np.isnan(boxes).all():
            raise InputError(f"{self.name} has no features with a geometry")
        west, south = np.nanmin(boxes[:, :2], axis=0).tolist()
        east, north = np.nanmax(boxes[:, 2:], axis=0).tolist()
        return west, south, east, north

    @cached_property
    def ground(self) -> Ground:
        """The plane in which they are measured."""
        corners = self.shapes.bounds().reshape(-1, 2)
        corners = corners[~np.isnan(corners[:, 0])]
        if len(corners):
            extremes = corners[[*corners.argmin(axis=0), *corners.argmax(axis=0)]]
            step = len(corners) // _SAMPLED_CORNERS + 1
            corners = np.vstack([extremes, corners[::step]])
        ground = Ground(self.backend, self.crs, corners[:, 0], corners[:, 1], self.name)
        ground.check_size()
        return ground

    def beside(self, others: Features) -> Shapes:
        """Return the shapes in another layer's CRS, with longitudes written as that one's are."""
        project = unbroken_map(self.backend, self.crs, others.crs, self.bounds)
        turn = self._turns_onto(project, others.crs, others.bounds)[0]
        if project is None and not turn:
            return self.shapes
        return self._moved(_turned(project, turn))

    def _turns_onto(self, project: PointMap | None, crs: str | None, bounds: Bounds) -> list[float]:
        x, _ = _spread_over(self.bounds, project)
        return turns_onto(self.backend, crs, x, bounds)

    def on_ground(self, ground: Ground | None = None) -> Shapes:
        """Return the shapes in metres, in their own ground plane or in another."""
        ground = ground or self.ground
        if ground.crs not in self._measured:
            project = ground.projection(self.crs)
            self._measured[ground.crs] = self.shapes if project is None else self._moved(project)
        return self._measured[ground.crs]

    def in_cells(self, grid: Grid) -> list[Shapes]:
        """Return the shapes in fractional columns and rows, null where the CRS cannot hold them.

        There is one copy, or two where the features lie across the seam of a global raster.
        """
        if _all_null(self.shapes):
            return [self.shapes]
        project = unbroken_map(self.backend, self.crs, grid.crs, self.bounds)

        def copy(turn: float) -> Shapes:
            to_grid_crs = _turned(project, turn)
            return self.shapes.mapped(lambda x, y: grid.to_cells(*to_grid_crs(x, y)))

        return [copy(turn) for turn in self._turns_onto(project, grid.crs, grid.bounds)]

    def _moved(self, project: PointMap) -> Shapes:
        moved = self.shapes.mapped(project)
        if _all_null(moved) and not _all_null(self.shapes):
            raise InputError(
                f"{self.name} ({extent_text(self.bounds)}) cannot be reprojected; correct its CRS"
            )
        return moved


class Cells:
    """These are the cells of a grid, each taken at its centre."""

    def __init__(self, backend: Backend, grid: Grid, name: str) -> None:
        self.backend = backend
        self.grid = grid
        self.name = name
        self.crs = grid.crs

    @staticmethod
    def of(backend: Backend, raster: RasterData) -> Cells:
        """Return the cells of a raster's own grid."""
        return Cells(backend, raster.grid, raster.name)

    @property
    def bounds(self) -> Bounds:
        """The box around the grid, in its own CRS."""
        return self.grid.bounds

    @cached_property
    def ground(self) -> Ground:
        """The plane in which they are measured."""
        return Ground(self.backend, self.crs, *self.grid.outline(), self.name)

    @cached_property
    def cell_metres(self) -> float:
        """The longer side of the middle cell, in metres."""
        return self.ground.cell_size(self.grid)

    def hectares(self) -> Array:
        """Return the area of a cell in each row, or just one where they are all the same."""
        areas = (
            self.ground.cell_areas(self.grid, np.arange(self.grid.height))
            / SQUARE_METRES_PER_HECTARE
        )
        return areas if np.ptp(areas) else areas[:1]

    def centres(
        self, window: Window, project: PointMap | None, *, exact: bool = False
    ) -> tuple[Array, Array]:
        """Return the x and y of a window's cells, after `project`.

        Unless `exact` is set, only a lattice is projected, and the rest are interpolated.
        """
        step = lattice_step(self.cell_metres) if project and not exact else 1
        return cell_centres(self.grid, window, project, step)

    def on_ground(self, window: Window) -> tuple[Array, Array]:
        """Return the centres of a window's cells in the ground plane, in metres."""
        return self.centres(window, self.ground.projection(self.crs))


def box_centres(boxes: Array) -> Array:
    """Return the x and y of the middle of each box that `Shapes.bounds` gives."""
    centres: Array = (boxes[:, :2] + boxes[:, 2:]) / 2
    return centres


def _turned(project: PointMap | None, turn: float) -> PointMap:
    """Return a map that projects points, and then adds `turn` to their longitudes."""

    def turned(x: Array, y: Array) -> tuple[Array, Array]:
        if project:
            x, y = project(x, y)
        if turn:
            x = x + turn
        return x, y

    return turned


def _spread_over(bounds: Bounds, project: PointMap | None) -> tuple[Array, Array]:
    x, y = points_over(bounds)
    return project(x, y) if project else (x, y)


def _all_null(shapes: Shapes) -> bool:
    return bool((shapes.dimensions() == NO_SHAPE).all())


def _both_grids(rows: Features | Cells, source: Features | Cells) -> bool:
    return isinstance(rows, Cells) and isinstance(source, Cells)


def check_crs(rows: Features | Cells, source: Features | Cells) -> None:
    """Raise an InputError if only one of the two has a CRS, since a CRS is never guessed."""
    if (rows.crs is None) != (source.crs is None):
        bare, other = (rows, source) if rows.crs is None else (source, rows)
        raise InputError(
            f"{bare.name} ({extent_text(bare.bounds)}) has no CRS, but {other.name} "
            f"({extent_text(other.bounds)}) has one; "
            f"give its CRS, as {path_option('crs', 'EPSG:32633')}"
        )


def check_meets(rows: Features | Cells, source: Features | Cells) -> None:
    """Raise an InputError unless the two can be compared and their extents overlap."""
    check_crs(rows, source)
    if not overlaps(rows, source):
        raise InputError(misses(rows, source))


def misses(rows: Features | Cells, source: Features | Cells) -> str:
    """Return the message that the two do not overlap."""
    message = (
        f"{rows.name} ({extent_text(rows.bounds)}) does not overlap {source.name} "
        f"({extent_text(source.bounds)}); check that both cover one place and have the right CRS"
    )
    return message + _TILES if _both_grids(rows, source) else message


def overlaps(rows: Features | Cells, source: Features | Cells) -> bool:
    """Return whether the extents may meet, seen from either CRS.

    Two grids must do more than touch.
    """
    of_grids = _both_grids(rows, source)
    for one, other in ((rows, source), (source, rows)):
        project = unbroken_map(one.backend, one.crs, other.crs, one.bounds)
        x, y = _spread_over(one.bounds, project)
        mapped = np.isfinite(x)
        x = x[mapped]
        y = y[mapped]
        if not len(x):
            continue
        west, south, east, north = other.bounds
        x = x + turns_onto(one.backend, other.crs, x, other.bounds)[0]
        shared = min(east - x.min(), x.max() - west, north - y.min(), y.max() - south)
        needed = _ROUNDING * (east - west) if of_grids else 0
        if shared >= needed:
            return True
    return False
