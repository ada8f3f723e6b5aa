"""Ground metres, whatever the units of the layers."""

import numpy as np

from ..core.arrays import Array
from ..errors import InputError, warn
from .backend import Backend, PointMap
from .grid import Grid, Window, points_over

LONLAT = "+proj=longlat +datum=WGS84 +type=crs"
_EQUATOR_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669437999014
_TRUE_ENOUGH = 0.0025  # In length, and so 0.5% in area.
_PROMISED_ERROR, _WORST_ERROR = 0.005, 0.05
_LATTICE_METRES = 500
_STEPS_LATTICE_METRES = 10_000


def point_map(backend: Backend, source: str | None, target: str | None) -> PointMap | None:
    """None where coordinates stay as they are."""
    if source is None or target is None or source == target:
        return None
    return backend.transformer(source, target)


def metres_between(start: tuple[Array, Array], end: tuple[Array, Array]) -> Array:
    """The length on the WGS 84 ellipsoid of short steps in longitude and latitude."""
    return np.asarray(np.hypot(*_east_and_north(start, end)))


def _east_and_north(start: tuple[Array, Array], end: tuple[Array, Array]) -> Array:
    latitude = np.radians((start[1] + end[1]) / 2)
    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    east = np.radians((end[0] - start[0] + 180) % 360 - 180) * np.cos(latitude)
    north = np.radians(end[1] - start[1]) * (1 - _ECCENTRICITY_SQUARED) / squash
    return np.asarray(_EQUATOR_RADIUS / np.sqrt(squash) * np.array([east, north]))


def _unchanged(x: Array, y: Array) -> tuple[Array, Array]:
    return x, y


class Ground:
    """The plane in which one region is measured.

    It is the region's own CRS where that is in true metres. Otherwise it is a stereographic
    projection about the nearest whole degree, so that layers of one place share it.
    """

    def __init__(self, backend: Backend, crs: str | None, x: Array, y: Array, name: str) -> None:
        self._backend, self._own, self._name = backend, crs, name
        self._plane, self._unit, self._error = crs, 1.0, 0.0
        if crs is None:
            warn(f"{name} has no CRS, so its units are taken to be metres")
        elif (unit := backend.local_unit(crs)) is not None:
            self._unit = unit
        elif len(x):
            self._choose_plane(crs, x, y)

    def _choose_plane(self, crs: str, x: Array, y: Array) -> None:
        lon, lat = (point_map(self._backend, crs, LONLAT) or _unchanged)(x, y)
        if not (np.isfinite(lon).all() and (np.abs(lat) <= 90).all()):
            raise InputError(
                f"{self._name} has coordinates that its CRS cannot hold; correct its CRS"
            )
        self._error = self._distortion(crs, lon, lat)
        if self._error > _TRUE_ENOUGH:
            # Longitudes are unwrapped first, for regions across the antimeridian.
            east = (lon - lon[0] + 180) % 360 - 180 + lon[0]
            middle = [round((degrees.min() + degrees.max()) / 2) for degrees in (lat, east)]
            local = "+proj=sterea +lat_0={} +lon_0={} +datum=WGS84 +type=crs".format(*middle)
            if (error := self._distortion(local, lon, lat)) < self._error:
                self._plane, self._error = local, error

    def _distortion(self, crs: str, lon: Array, lat: Array) -> float:
        """The worst relative error of short steps east, north and between."""
        project = point_map(self._backend, LONLAT, crs) or _unchanged
        lat = lat.clip(-89.9, 89.9)
        x, y = project(lon, lat)
        errors = []
        inward = np.copysign(1e-3, -((lon + 180) % 360 - 180))
        # A slight shear shows only on a diagonal.
        diagonal = inward / np.cos(np.radians(lat))
        for across, up in ((inward, 0), (0, 1e-3), (diagonal, 1e-3), (diagonal, -1e-3)):
            end = lon + across, lat + up
            end_x, end_y = project(*end)
            with np.errstate(invalid="ignore"):
                scale = np.hypot(end_x - x, end_y - y) / metres_between((lon, lat), end)
            errors.append(np.nan_to_num(np.abs(scale - 1), nan=np.inf).max())
        return float(max(errors))

    def check_size(self) -> None:
        """Before measuring in the plane: no plane is true over a continent."""
        if self._error > _WORST_ERROR:
            raise InputError(
                f"{self._name} spans too much of the earth to measure in one plane; "
                "split it into regions of up to 5,000 km across"
            )
        if self._error > _PROMISED_ERROR:
            warn(f"{self._name} is so wide that distances at its edge may be {self._error:.1%} off")

    def projection(self, crs: str | None) -> PointMap | None:
        """From a CRS to the plane. None where it is the plane."""
        step = point_map(self._backend, crs, self._plane)
        if self._unit == 1:
            return step
        return lambda x, y: (x * self._unit, y * self._unit)

    @property
    def crs(self) -> str | None:
        return self._plane

    def steps(self, grid: Grid, cols: Array, rows: Array) -> Array:
        """Return the metres east and north of a step along a row, and of one down a column.

        The result's first axis is the step, and its second is east and north.
        """
        cols, rows = np.broadcast_arrays(cols, rows)
        if self._plane == self._own and self._error <= _TRUE_ENOUGH:
            a, b, _, d, e, _ = grid.transform
            units = np.full(cols.shape, self._unit)
            return np.asarray(np.multiply.outer([[a, d], [b, e]], units))
        lonlat = point_map(self._backend, self._own, LONLAT) or _unchanged
        steps = []
        for across, down in ((0.5, 0.0), (0.0, 0.5)):
            start = lonlat(*grid.to_map(cols - across, rows - down))
            end = lonlat(*grid.to_map(cols + across, rows + down))
            with np.errstate(invalid="ignore"):
                steps.append(_east_and_north(start, end))
        return np.array(steps)

    def _steps_of_rows(self, grid: Grid, rows: Array) -> Array:
        return self.steps(grid, np.array(grid.width / 2), rows + 0.5)

    def cell_sizes(self, grid: Grid, rows: Array) -> tuple[Array, Array]:
        """The width and height in metres of the cells in the middle of each row."""
        along, down = self._steps_of_rows(grid, rows)
        return np.hypot(*along), np.hypot(*down)

    def cell_areas(self, grid: Grid, rows: Array) -> Array:
        """Return the square metres of the cells in the middle of each row."""
        along, down = self._steps_of_rows(grid, rows)
        return np.asarray(np.abs(along[0] * down[1] - along[1] * down[0]))

    def _spread_steps(self, grid: Grid) -> Array:
        return self.steps(grid, *points_over((0.5, 0.5, grid.width - 0.5, grid.height - 0.5), 3))

    def shear(self, grid: Grid) -> float:
        """Return the largest cosine of the angle on the ground between rows and columns."""
        along, down = self._spread_steps(grid)
        return float(
            np.max(np.abs((along * down).sum(axis=0)) / np.hypot(*along) / np.hypot(*down))
        )

    def has_even_rows(self, grid: Grid) -> bool:
        """Return whether the cells of each row are rectangles of one size on the ground."""
        sizes = np.hypot(*self._spread_steps(grid).swapaxes(0, 1)).reshape(2, 3, 3)
        uneven = np.ptp(sizes, axis=2) / sizes.max(axis=2)
        return bool(uneven.max() <= _PROMISED_ERROR) and self.shear(grid) <= _PROMISED_ERROR

    def rises(self, grid: Grid, window: Window, along: Array, down: Array) -> tuple[Array, Array]:
        """Return the rise per metre east and north, from that per cell along and down the grid."""

        def weights(axis: int) -> PointMap:
            def at(x: Array, y: Array) -> tuple[Array, Array]:
                (a, b), (c, d) = self.steps(grid, *grid.to_cells(x, y))
                first, second = ((d, -b), (-c, a))[axis]
                return first / (a * d - b * c), second / (a * d - b * c)

            return at

        step = int(np.clip(_STEPS_LATTICE_METRES // self.cell_size(grid), 1, 32))
        east, north = (cell_centres(grid, window, weights(axis), step) for axis in (0, 1))
        return east[0] * along + east[1] * down, north[0] * along + north[1] * down

    def cell_size(self, grid: Grid) -> float:
        """The longer side of the grid's middle cell, in metres."""
        return float(np.max(self.cell_sizes(grid, np.array([grid.height // 2]))))


def lattice_step(cell_metres: float) -> int:
    """Cells between exactly projected points. Between them the error is about 5 mm."""
    return int(np.clip(_LATTICE_METRES // cell_metres, 1, 32))


def cell_centres(
    grid: Grid, window: Window, project: PointMap | None, step: int
) -> tuple[Array, Array]:
    """The centres of a window's cells, projected at every `step`-th cell and interpolated between.

    The lattice is fixed to the grid, so a cell's place does not depend on the window.
    """
    rows = np.arange(window.row, window.row + window.height)
    cols = np.arange(window.col, window.col + window.width)
    if project is None:
        return grid.to_map(cols[None, :] + 0.5, rows[:, None] + 0.5)
    knot_rows, knot_cols = (np.arange(n[0] // step, n[-1] // step + 2) * step for n in (rows, cols))
    knots = project(*grid.to_map(knot_cols[None, :] + 0.5, knot_rows[:, None] + 0.5))
    down, across = (rows - knot_rows[0]) // step, (cols - knot_cols[0]) // step

    def interpolate(values: Array) -> Array:
        lines = values[:, across] + np.diff(values, axis=1)[:, across] * (cols % step / step)
        return np.asarray(
            lines[down] + np.diff(lines, axis=0)[down] * (rows % step / step)[:, None]
        )

    with np.errstate(invalid="ignore"):
        return interpolate(knots[0]), interpolate(knots[1])
