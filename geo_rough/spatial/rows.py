"""Where the rows are: the features of a layer, or the cells of a grid."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..errors import InputError
from ..spelling import path_option
from .backend import Backend, Layer, PointMap, RasterData, Shapes
from .filters import field_of, select
from .grid import Bounds, Grid, Window, extent_text, points_over
from .ground import Ground, cell_centres, lattice_step
from .longitudes import turns_onto, unbroken_map

_TILES = ", or give tiles of one scene as one glob or virtual raster"
_ROUNDING = 1e-9


class Features:
    """Some or all features of a layer, with their shapes in whichever space is asked for."""

    def __init__(self, backend: Backend, layer: Layer, rows: Array | None = None) -> None:
        self.backend, self.layer, self.name, self.crs = backend, layer, layer.name, layer.crs
        self.rows = np.arange(len(layer)) if rows is None else rows
        self._measured: dict[str | None, Shapes] = {}

    @staticmethod
    def source(backend: Backend, layer: Layer, where: str | None) -> Features:
        """The features that pass a filter and have a shape."""
        usable = select(layer, where) & (Features(backend, layer).shapes.dimensions() >= 0)
        if not usable.any():
            raise InputError(f"{layer.name} has no features with a geometry")
        return Features(backend, layer, np.flatnonzero(usable))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: Array) -> Features:
        return Features(self.backend, self.layer, self.rows[chosen])

    def column(self, field: str, *, text: bool = False) -> Column:
        column = field_of(self.layer, field, text=text)
        return column if len(self) == len(self.layer) else column.take(self.rows)

    @cached_property
    def shapes(self) -> Shapes:
        shapes = self.layer.shapes()
        if shapes is None:
            raise InputError(
                f"{self.name} has no geometry; use a vector layer, or name a table's coordinate "
                "columns as in 'points.csv|x=east|y=north|crs=EPSG:32633'"
            )
        return shapes if len(self) == len(shapes) else shapes.take(self.rows)

    @cached_property
    def bounds(self) -> Bounds:
        boxes = self.shapes.bounds()
        if np.isnan(boxes).all():
            raise InputError(f"{self.name} has no features with a geometry")
        return (
            *np.nanmin(boxes[:, :2], axis=0).tolist(),
            *np.nanmax(boxes[:, 2:], axis=0).tolist(),
        )

    @cached_property
    def ground(self) -> Ground:
        corners = self.shapes.bounds().reshape(-1, 2)
        corners = corners[~np.isnan(corners[:, 0])]
        if len(corners):
            extremes = corners[[*corners.argmin(axis=0), *corners.argmax(axis=0)]]
            corners = np.vstack([extremes, corners[:: len(corners) // 100 + 1]])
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
        x, _ = _turned(project, 0)(*points_over(self.bounds))
        return turns_onto(self.backend, crs, x, bounds)

    def on_ground(self, ground: Ground | None = None) -> Shapes:
        ground = ground or self.ground
        if ground.crs not in self._measured:
            project = ground.projection(self.crs)
            self._measured[ground.crs] = self.shapes if project is None else self._moved(project)
        return self._measured[ground.crs]

    def in_cells(self, grid: Grid) -> list[Shapes]:
        """Return the shapes in fractional columns and rows, null where the CRS cannot hold them.

        There is one copy, or two where the features lie across the seam of a global raster.
        """
        if (self.shapes.dimensions() < 0).all():
            return [self.shapes]
        project = unbroken_map(self.backend, self.crs, grid.crs, self.bounds)

        def copy(turn: float) -> Shapes:
            return self.shapes.mapped(lambda x, y: grid.to_cells(*_turned(project, turn)(x, y)))

        return list(map(copy, self._turns_onto(project, grid.crs, grid.bounds)))

    def _moved(self, project: PointMap) -> Shapes:
        moved = self.shapes.mapped(project)
        if (moved.dimensions() < 0).all() and (self.shapes.dimensions() >= 0).any():
            raise InputError(
                f"{self.name} ({extent_text(self.bounds)}) cannot be reprojected; correct its CRS"
            )
        return moved


class Cells:
    """The cells of a grid, each taken at its centre."""

    def __init__(self, backend: Backend, grid: Grid, name: str) -> None:
        self.backend, self.grid, self.name, self.crs = backend, grid, name, grid.crs

    @staticmethod
    def of(backend: Backend, raster: RasterData) -> Cells:
        return Cells(backend, raster.grid, raster.name)

    @property
    def bounds(self) -> Bounds:
        return self.grid.bounds

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.backend, self.crs, *self.grid.outline(), self.name)

    @cached_property
    def cell_metres(self) -> float:
        return self.ground.cell_size(self.grid)

    def hectares(self) -> Array:
        """The area of a cell in each row, or just one where they are all the same."""
        areas = self.ground.cell_areas(self.grid, np.arange(self.grid.height)) / 1e4
        return areas if np.ptp(areas) else areas[:1]

    def centres(
        self, window: Window, project: PointMap | None, *, exact: bool = False
    ) -> tuple[Array, Array]:
        step = lattice_step(self.cell_metres) if project and not exact else 1
        return cell_centres(self.grid, window, project, step)

    def on_ground(self, window: Window) -> tuple[Array, Array]:
        return self.centres(window, self.ground.projection(self.crs))


def _turned(project: PointMap | None, turn: float) -> PointMap:
    def turned(x: Array, y: Array) -> tuple[Array, Array]:
        if project:
            x, y = project(x, y)
        return x + turn if turn else x, y

    return turned


def check_crs(rows: Features | Cells, source: Features | Cells) -> None:
    """A CRS is never guessed."""
    if (rows.crs is None) != (source.crs is None):
        bare, other = (rows, source) if rows.crs is None else (source, rows)
        raise InputError(
            f"{bare.name} ({extent_text(bare.bounds)}) has no CRS, but {other.name} "
            f"({extent_text(other.bounds)}) has one; "
            f"give its CRS, as {path_option('crs', 'EPSG:32633')}"
        )


def check_meets(rows: Features | Cells, source: Features | Cells) -> None:
    check_crs(rows, source)
    if not overlaps(rows, source):
        raise InputError(misses(rows, source))


def misses(rows: Features | Cells, source: Features | Cells) -> str:
    return (
        f"{rows.name} ({extent_text(rows.bounds)}) does not overlap {source.name} "
        f"({extent_text(source.bounds)}); check that both cover one place and have the right CRS"
        + (_TILES if isinstance(rows, Cells) and isinstance(source, Cells) else "")
    )


def overlaps(rows: Features | Cells, source: Features | Cells) -> bool:
    """Whether the extents may meet, seen from either CRS. Two grids must do more than touch."""
    of_grids = isinstance(rows, Cells) and isinstance(source, Cells)
    for one, other in ((rows, source), (source, rows)):
        project = unbroken_map(one.backend, one.crs, other.crs, one.bounds)
        x, y = _turned(project, 0)(*points_over(one.bounds))
        x, y = x[np.isfinite(x)], y[np.isfinite(x)]
        if not len(x):
            continue
        west, south, east, north = other.bounds
        x = x + turns_onto(one.backend, other.crs, x, other.bounds)[0]
        shared = min(east - x.min(), x.max() - west, north - y.min(), y.max() - south)
        if shared >= (_ROUNDING * (east - west) if of_grids else 0):
            return True
    return False
