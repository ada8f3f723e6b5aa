"""Values of one grid on the cells of another.

GDAL's warper reads the file for itself, so it would miss fill values, tiles, arrays and a chosen
datum transformation, and its values depend on the window. These are tested against it.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.column import Column, commonest
from ..backend import Backend
from ..grid import MAX_CELLS, Grid, Window
from ..ground import point_map
from ..longitudes import near, turns_onto, unbroken_map
from ..rows import Cells

Kind: TypeAlias = Literal["category", "quantity", "derived"]
"""A derived quantity, such as a slope, is averaged but never interpolated."""
Read: TypeAlias = Callable[[Window], list[Column]]

_ALIGNED_CELLS = 1e-3
_ON_AN_EDGE = 1e-7
_COARSE_AREA = 3.99
"""A cell is much coarser than those under it where it covers about four of them, or more."""
_PART_ROWS = 256
_PART_COLUMNS = 1024
_UNSPLIT = 1, 1
_MAX_SIDE = 2048
_FARTHEST_CELLS = 1 << 20


def alignment(backend: Backend, grid: Grid, other: Grid) -> tuple[int, int] | None:
    """Return the rows and columns to add to reach the same cell of `other`, if cells coincide."""
    x, y = grid.outline()
    project = point_map(backend, grid.crs, other.crs)
    with np.errstate(invalid="ignore"):
        other_x, other_y = project(x, y) if project else (x, y)
        there = other.to_cells(other_x, other_y)
        shift = np.array(there) - np.array(grid.to_cells(x, y))
        whole = np.round(shift[:, :1])
        if not (np.abs(shift - whole) < _ALIGNED_CELLS).all():
            return None
    return int(whole[1, 0]), int(whole[0, 0])


class Resampler:
    """This reads a source grid on a target grid. No value depends on the window.

    Categories take the nearest cell and quantities are bilinear. On a much coarser grid they
    take the majority and the mean. Nothing is resampled where the cells coincide.

    Parameters
    ----------
    source : Grid
    target : Cells
    endless : bool
        Whether the source has values beyond its edges too.
    """

    def __init__(self, source: Grid, target: Cells, *, endless: bool = False) -> None:
        backend = target.backend
        self._source = source
        self._target = target
        self._reach = source.window.grown(_FARTHEST_CELLS if endless else 0)
        self._project = unbroken_map(backend, target.crs, source.crs, target.bounds)
        x, _ = self._in_source_crs(*target.grid.outline())
        wraps = turns_onto(backend, source.crs, x, source.bounds) != [0]
        self._turn = backend.full_turn(source.crs) if wraps and source.crs else None
        # No lattice can be interpolated where longitudes go all the way round.
        self._around_pole = self._project is not None and _goes_round(backend, source.crs, x)
        self.shift = None if wraps else alignment(backend, target.grid, source)
        """This is what `alignment` gives, so it is None unless the cells coincide."""
        self._parts = _UNSPLIT if self.shift or endless else self._source_cells_in_a_cell()
        self._fine = None if self._parts == _UNSPLIT else self._finer()

    def _in_source_crs(self, x: Array, y: Array) -> tuple[Array, Array]:
        return self._project(x, y) if self._project else (x, y)

    def _source_cells_in_a_cell(self) -> tuple[int, int]:
        """Return into how many rows and columns to split a cell, to miss no source cell."""
        grid = self._target.grid
        cols, rows = grid.to_cells(*grid.outline())

        def place(down: int, across: int) -> Array:
            x, y = self._in_source_crs(*grid.to_map(cols + across, rows + down))
            return np.array(self._source.to_cells(x, y))

        with np.errstate(invalid="ignore"):
            start = place(0, 0)
            step_down = place(1, 0) - start
            step_across = place(0, 1) - start
            steps = np.array([np.hypot(*step_down), np.hypot(*step_across)])
        steps = steps[:, np.isfinite(steps).all(axis=0)]
        if not steps.size:
            return _UNSPLIT
        down, across = np.median(steps, axis=1)
        if down * across < _COARSE_AREA:
            return _UNSPLIT
        max_parts = min(math.isqrt(MAX_CELLS // (grid.width * grid.height)), _MAX_SIDE)

        def parts(source_cells: float) -> int:
            return min(math.ceil(source_cells - _ALIGNED_CELLS), max_parts) or 1

        return parts(down), parts(across)

    def _finer(self) -> "Resampler":
        down, across = self._parts
        grid = self._target.grid
        a, b, c, d, e, f = grid.transform
        transform = (a / across, b / down, c, d / across, e / down, f)
        fine = Grid(grid.width * across, grid.height * down, transform, grid.crs)
        return Resampler(self._source, Cells(self._target.backend, fine, self._target.name))

    def read(self, read: Read, kinds: Sequence[Kind], window: Window) -> list[Column]:
        """Return a window of the target.

        Parameters
        ----------
        read : callable
            Gives columns for a window of the source, which may reach past its edges.
        kinds : sequence
            What each of those columns holds.
        window : Window
        """
        if self.shift is not None:
            return read(window.moved(*self.shift))
        down, across = self._parts
        parts = window.tiles(max(_PART_ROWS // down, 1), max(_PART_COLUMNS // across, 1))
        strips: dict[int, list[list[Column]]] = {}
        for part in parts:
            if self._fine:
                columns = self._summarized(self._fine, read, kinds, part)
            else:
                columns = self._sampled(read, kinds, part)
            strips.setdefault(part.row, []).append(columns)
        joined = []
        for position in range(len(kinds)):
            blocks = [[columns[position] for columns in strip] for strip in strips.values()]
            joined.append(_joined(blocks))
        return joined

    def _positions(self, window: Window) -> tuple[Array, Array]:
        """Return the source's fractional rows and columns, in one line each if that is enough."""
        grid = self._target.grid
        if self._project is None and grid.is_upright and self._source.is_upright:
            x, _ = self._target.centres(window._replace(height=1), None)
            _, y = self._target.centres(window._replace(width=1), None)
        else:
            x, y = self._target.centres(window, self._project, exact=self._around_pole)
        if self._turn:
            west, _, east, _ = self._source.bounds
            x = near(x, (west + east) / 2, self._turn)
        with np.errstate(invalid="ignore"):
            cols, rows = self._source.to_cells(x, y)
        return rows, cols

    def _sampled(self, read: Read, kinds: Sequence[Kind], window: Window) -> list[Column]:
        rows, cols = self._positions(window)
        inside = self._reach.holds(rows + _ON_AN_EDGE, cols + _ON_AN_EDGE)
        if not inside.any():
            nowhere = np.full(window.shape, -1)
            return [column.ravel().lookup(nowhere) for column in read(Window(0, 0, 1, 1))]
        if not inside.all():
            rows = _drawn_in(rows, inside)
            cols = _drawn_in(cols, inside)
        around = Window.around(np.floor(rows), np.floor(cols)).grown(1)
        places = _Places(rows, cols, around)
        columns = []
        for column, kind in zip(read(around), kinds, strict=True):
            sampled = places.bilinear(column) if kind == "quantity" else places.nearest(column)
            columns.append(sampled.blank(~inside))
        return columns

    def _summarized(
        self, fine: "Resampler", read: Read, kinds: Sequence[Kind], window: Window
    ) -> list[Column]:
        down, across = self._parts
        under = Window(
            window.row * down, window.col * across, window.height * down, window.width * across
        )
        columns = fine.read(read, ["category"] * len(kinds), under)
        shape = (window.height, down, window.width, across)
        return [_summary(column, kind, shape) for column, kind in zip(columns, kinds, strict=True)]


def _goes_round(backend: Backend, crs: str | None, x: Array) -> bool:
    """Return whether `x` holds longitudes that span more than half of the earth."""
    turn = backend.full_turn(crs) if crs else None
    known = x[np.isfinite(x)]
    return bool(turn and len(known) and np.ptp(known) > turn / 2)


def _drawn_in(positions: Array, inside: Array) -> Array:
    """Return positions where those outside are moved to one inside, so that no more is read."""
    shared = tuple(axis for axis in (0, 1) if positions.shape[axis] == 1)
    used = inside.any(axis=shared, keepdims=True)
    return np.where(used, positions, positions.flat[used.argmax()])


class _Places:
    """These are fractional places of a grid, all in a window and none in its outermost cells."""

    def __init__(self, rows: Array, cols: Array, window: Window) -> None:
        self._rows = rows
        self._cols = cols
        self._window = window
        self._in_lines = rows.shape[1] == 1 and cols.shape[0] == 1
        self._centres: tuple[Array, ...] = ()
        self._corners: tuple[Array, ...] = ()
        self._shares: tuple[Array, ...] = ()

    def _index(self, rows: Array, cols: Array) -> tuple[Array, ...]:
        # Only whole numbers are moved to the window, so that no rounding depends on it.
        rows = np.floor(rows).astype(np.intp) - self._window.row
        cols = np.floor(cols).astype(np.intp) - self._window.col
        if self._in_lines:
            return rows.ravel(), cols.ravel()
        return (rows * self._window.width + cols,)

    def _at(self, values: Array, index: tuple[Array, ...], down: int = 0, across: int = 0) -> Array:
        if self._in_lines:
            return values.take(index[1] + across, axis=1).take(index[0] + down, axis=0)
        return values.ravel()[down * self._window.width + across :].take(index[0])

    def nearest(self, column: Column) -> Column:
        """Return the value of the cell under each place."""
        if not self._centres:
            self._centres = self._index(self._rows + _ON_AN_EDGE, self._cols + _ON_AN_EDGE)
        gaps = None if column.gaps is None else self._at(column.gaps, self._centres)
        return Column(self._at(column.values, self._centres), column.categories, gaps)

    def bilinear(self, column: Column) -> Column:
        """Return the mean of four cells by nearness, missing where the nearest one is."""
        values = column.floats()
        if not self._corners:
            from_centres = self._rows - 0.5, self._cols - 0.5
            self._corners = self._index(*from_centres)
            self._shares = tuple(places - np.floor(places) for places in from_centres)
        down, across = (share.astype(values.dtype) for share in self._shares)
        corners = [self._at(values, self._corners, row, col) for row in (0, 1) for col in (0, 1)]
        top = corners[0] + (corners[1] - corners[0]) * across
        bottom = corners[2] + (corners[3] - corners[2]) * across
        result = top + (bottom - top) * down
        if column.has_missing:
            beside_gap = np.isnan(result) & ~self.nearest(column).missing
            result[beside_gap] = _mean_of_known(
                np.array([corner[beside_gap] for corner in corners], np.float64),
                np.broadcast_to(down, result.shape)[beside_gap],
                np.broadcast_to(across, result.shape)[beside_gap],
            )
        return Column(result)


def _mean_of_known(corners: Array, down: Array, across: Array) -> Array:
    """Return the bilinear mean of those of the four corners that are not NaN."""
    up = 1 - down
    back = 1 - across
    weights = np.array([up * back, up * across, down * back, down * across], np.float64)
    weights[np.isnan(corners)] = 0
    return np.asarray(np.nansum(corners * weights, axis=0) / weights.sum(axis=0))


def _summary(column: Column, kind: Kind, shape: tuple[int, int, int, int]) -> Column:
    """Return the majority or the mean of the known cells under each coarse cell."""
    height, down, width, across = shape

    def by_cell(values: Array) -> Array:
        return values.reshape(shape).transpose(0, 2, 1, 3).reshape(height * width, -1)

    missing = by_cell(column.missing)
    known = down * across - missing.sum(axis=1)
    if kind == "category":
        owners = np.repeat(np.arange(height * width), down * across)
        under = Column(by_cell(column.values), column.categories).blank(missing).ravel()
        summary = commonest(owners, under, height * width)
    else:
        sums = np.where(missing, 0, by_cell(column.values)).sum(axis=1, dtype=np.float64)
        dtype = np.promote_types(column.values.dtype, np.float32)
        summary = Column((sums / np.maximum(known, 1)).astype(dtype))
    # A sliver of data at its edge must not give a cell a value.
    middle = down // 2 * across + across // 2
    empty = (2 * known < down * across) & missing[:, middle]
    return summary.blank(empty).take(np.arange(height * width).reshape(height, width))


def _joined(blocks: Sequence[Sequence[Column]]) -> Column:
    """Return one column from blocks that lie in rows and columns."""
    first = blocks[0][0]
    if len(blocks) == len(blocks[0]) == 1:
        return first
    values = np.block([[part.values for part in strip] for strip in blocks])
    column = Column(values, first.categories)
    if all(part.gaps is None for strip in blocks for part in strip):
        return column
    return column.blank(np.block([[part.missing for part in strip] for strip in blocks]))
