"""Ground metres, whatever the units of the layers."""

import numpy as np

from ..core.arrays import Array
from ..errors import InputError, warn
from .backend import Backend, PointMap
from .grid import Grid, Window, points_over

LONLAT = "+proj=longlat +datum=WGS84 +type=crs"
_EQUATOR_RADIUS = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
_TRUE_ENOUGH = 0.0025  # In length, and so 0.5% in area.
_PROMISED_ERROR = 0.005
_WORST_ERROR = 0.05
_LATTICE_METRES = 500
_STEPS_LATTICE_METRES = 10_000
_MAX_LATTICE_STEP = 32
_SHORT_STEP = 1e-3  # In degrees.
_NEAR_THE_POLE = 89.9


def point_map(backend: Backend, source: str | None, target: str | None) -> PointMap | None:
    """Return the map from one CRS to another, or None where coordinates stay as they are."""
    if source is None or target is None or source == target:
        return None
    return backend.transformer(source, target)


def metres_between(start: tuple[Array, Array], end: tuple[Array, Array]) -> Array:
    """Return the length on the WGS 84 ellipsoid of short steps in longitude and latitude."""
    return np.asarray(np.hypot(*_east_and_north(start, end)))


def _east_and_north(start: tuple[Array, Array], end: tuple[Array, Array]) -> Array:
    latitude = np.radians((start[1] + end[1]) / 2)
    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    east = np.radians(_wrapped(end[0] - start[0])) * np.cos(latitude)
    north = np.radians(end[1] - start[1]) * (1 - _ECCENTRICITY_SQUARED) / squash
    return np.asarray(_EQUATOR_RADIUS / np.sqrt(squash) * np.array([east, north]))


def _wrapped(degrees: Array) -> Array:
    """Return longitudes, or differences between them, from -180 to 180."""
    return np.asarray((degrees + 180) % 360 - 180)


def _middle_degree(degrees: Array) -> int:
    return round(float(degrees.min() + degrees.max()) / 2)


def _unchanged(x: Array, y: Array) -> tuple[Array, Array]:
    return x, y


class Ground:
    """This is the plane in which one region is measured.

    It is the region's own CRS where that is in true metres. Otherwise it is a stereographic
    projection about the nearest whole degree, so that layers of one place share it.

    Parameters
    ----------
    backend : Backend
    crs : str or None
        The region's own CRS.
    x, y : ndarray
        Points that are spread over the region, in that CRS.
    name : str
        What messages call the region.
    """

    def __init__(self, backend: Backend, crs: str | None, x: Array, y: Array, name: str) -> None:
        self._backend = backend
        self._own = crs
        self._name = name
        self._plane = crs
        self._unit = 1.0
        self._error = 0.0
        if crs is None:
            warn(f"{name} has no CRS, so its units are taken to be metres")
            return
        unit = backend.local_unit(crs)
        if unit is not None:
            self._unit = unit
        elif len(x):
            self._choose_plane(crs, x, y)

    def _choose_plane(self, crs: str, x: Array, y: Array) -> None:
        to_lonlat = point_map(self._backend, crs, LONLAT) or _unchanged
        lon, lat = to_lonlat(x, y)
        if not (np.isfinite(lon).all() and (np.abs(lat) <= 90).all()):
            raise InputError(
                f"{self._name} has coordinates that its CRS cannot hold; correct its CRS"
            )
        self._error = self._distortion(crs, lon, lat)
        if self._error <= _TRUE_ENOUGH:
            return
        # Longitudes are unwrapped first, for regions across the antimeridian.
        unwrapped = _wrapped(lon - lon[0]) + lon[0]
        origin = f"+lat_0={_middle_degree(lat)} +lon_0={_middle_degree(unwrapped)}"
        local = f"+proj=sterea {origin} +datum=WGS84 +type=crs"
        error = self._distortion(local, lon, lat)
        if error < self._error:
            self._plane = local
            self._error = error

    def _distortion(self, crs: str, lon: Array, lat: Array) -> float:
        """Return the worst relative error of short steps east, north and between."""
        project = point_map(self._backend, LONLAT, crs) or _unchanged
        lat = lat.clip(-_NEAR_THE_POLE, _NEAR_THE_POLE)
        x, y = project(lon, lat)
        errors = []
        inward = np.copysign(_SHORT_STEP, -_wrapped(lon))
        # A slight shear shows only on a diagonal.
        diagonal = inward / np.cos(np.radians(lat))
        steps = (inward, 0), (0, _SHORT_STEP), (diagonal, _SHORT_STEP), (diagonal, -_SHORT_STEP)
        for across, up in steps:
            end = lon + across, lat + up
            end_x, end_y = project(*end)
            with np.errstate(invalid="ignore"):
                scale = np.hypot(end_x - x, end_y - y) / metres_between((lon, lat), end)
            errors.append(np.nan_to_num(np.abs(scale - 1), nan=np.inf).max())
        return float(max(errors))

    def check_size(self) -> None:
        """Warn or raise if the region is too wide, as no plane is true over a continent.

        Call it before measuring in the plane.
        """
        if self._error > _WORST_ERROR:
            raise InputError(
                f"{self._name} spans too much of the earth to measure in one plane; "
                "split it into regions of up to 5,000 km across"
            )
        if self._error > _PROMISED_ERROR:
            warn(f"{self._name} is so wide that distances at its edge may be {self._error:.1%} off")

    def projection(self, crs: str | None) -> PointMap | None:
        """Return the map from a CRS to the plane, or None where that CRS is the plane."""
        step = point_map(self._backend, crs, self._plane)
        if self._unit == 1:
            return step
        return lambda x, y: (x * self._unit, y * self._unit)

    @property
    def crs(self) -> str | None:
        """The CRS of the plane."""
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
        """Return the width and height in metres of the cells in the middle of each row."""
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
        products = (along * down).sum(axis=0)
        cosines = np.abs(products) / np.hypot(*along) / np.hypot(*down)
        return float(np.max(cosines))

    def has_even_rows(self, grid: Grid) -> bool:
        """Return whether the cells of each row are rectangles of one size on the ground."""
        east, north = self._spread_steps(grid).swapaxes(0, 1)
        # The axes are the step's direction, and the row and the column of its point.
        sizes = np.hypot(east, north).reshape(2, 3, 3)
        uneven = np.ptp(sizes, axis=2) / sizes.max(axis=2)
        return bool(uneven.max() <= _PROMISED_ERROR) and self.shear(grid) <= _PROMISED_ERROR

    def rises(self, grid: Grid, window: Window, along: Array, down: Array) -> tuple[Array, Array]:
        """Return the rise per metre east and north, from that per cell along and down the grid."""

        def weights(axis: int) -> PointMap:
            """Return one row of the inverse of the steps, as a function of the place."""

            def at(x: Array, y: Array) -> tuple[Array, Array]:
                (a, b), (c, d) = self.steps(grid, *grid.to_cells(x, y))
                determinant = a * d - b * c
                first, second = ((d, -b), (-c, a))[axis]
                return first / determinant, second / determinant

            return at

        step = int(np.clip(_STEPS_LATTICE_METRES // self.cell_size(grid), 1, _MAX_LATTICE_STEP))
        east = cell_centres(grid, window, weights(0), step)
        north = cell_centres(grid, window, weights(1), step)
        return east[0] * along + east[1] * down, north[0] * along + north[1] * down

    def cell_size(self, grid: Grid) -> float:
        """Return the longer side of the grid's middle cell, in metres."""
        return float(np.max(self.cell_sizes(grid, np.array([grid.height // 2]))))


def lattice_step(cell_metres: float) -> int:
    """Return the cells between exactly projected points, for an error of about 5 mm."""
    return int(np.clip(_LATTICE_METRES // cell_metres, 1, _MAX_LATTICE_STEP))


def cell_centres(
    grid: Grid, window: Window, project: PointMap | None, step: int
) -> tuple[Array, Array]:
    """Return the centres of a window's cells, after `project`.

    Every `step`-th cell is projected, and the rest are interpolated. The lattice is fixed to the
    grid, so a cell's place does not depend on the window.
    """
    rows = np.arange(window.row, window.row + window.height)
    cols = np.arange(window.col, window.col + window.width)
    if project is None:
        return grid.to_map(cols[None, :] + 0.5, rows[:, None] + 0.5)
    knot_rows = _knots_around(rows, step)
    knot_cols = _knots_around(cols, step)
    knot_x, knot_y = project(*grid.to_map(knot_cols[None, :] + 0.5, knot_rows[:, None] + 0.5))
    down = (rows - knot_rows[0]) // step
    across = (cols - knot_cols[0]) // step

    def interpolate(values: Array) -> Array:
        lines = values[:, across] + np.diff(values, axis=1)[:, across] * (cols % step / step)
        shares_down = (rows % step / step)[:, None]
        return np.asarray(lines[down] + np.diff(lines, axis=0)[down] * shares_down)

    with np.errstate(invalid="ignore"):
        return interpolate(knot_x), interpolate(knot_y)


def _knots_around(positions: Array, step: int) -> Array:
    """Return the multiples of `step` that enclose some rising rows or columns."""
    return np.asarray(np.arange(positions[0] // step, positions[-1] // step + 2) * step)
