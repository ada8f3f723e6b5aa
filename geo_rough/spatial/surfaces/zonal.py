"""Raster values for features and for scattered cells, read tile by tile."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from ...core.arrays import Array, dense_codes, split_by
from ...core.column import Column, commonest, tally
from ...progress import SILENT, Progress
from ...threads import map_threads
from ..backend import NO_SHAPE, POINT
from ..grid import TILE, Grid, Window
from ..rows import Features
from .footprints import Footprints

Statistic: TypeAlias = Literal["mean", "min", "max", "majority"]
Reader: TypeAlias = Callable[[Window], Column]
Part = TypeVar("Part")


@dataclass(frozen=True)
class Surface:
    """A surface has a value at every cell of a grid."""

    read: Reader
    endless: bool = False
    """Whether it has values beyond the grid's edge too."""


def by_tile(rows: Array, cols: Array) -> list[Array]:
    """Return the positions of the cells in each tile that has any."""
    if not len(rows):
        return []
    across = cols // TILE[1]
    tile = (rows // TILE[0]) * (across.max() - across.min() + 1) + across
    tile -= tile.min()
    return split_by(tile.astype(np.min_scalar_type(tile.max())))


def at_cells(read: Reader, rows: Array, cols: Array) -> Column:
    """Return the values at cells that lie close together."""
    window = Window.around(rows, cols)
    return read(window).ravel().take(window.positions(rows, cols))


def in_order(parts: Sequence[Column], groups: Sequence[Array], size: int) -> Column:
    """Return one column from parts that hold the values of groups of rows.

    The column has `size` rows, and those in no group are missing.
    """
    position = np.full(size, -1)
    position[np.concatenate(groups)] = np.arange(sum(map(len, groups)))
    return Column.join(parts).lookup(position)


def map_members(
    features: Features,
    grid: Grid,
    work: Callable[[Array, Array, Array], Part],
    progress: Progress = SILENT,
) -> Iterator[Part]:
    """Yield `work(features, rows, cols)` for each tile's share of the features' cells.

    A polygon too small to hold a cell's centre gets the cell underneath it.
    """
    copies = [Footprints(shapes) for shapes in features.in_cells(grid)]
    dimensions = copies[0].shapes.dimensions()
    spread = np.flatnonzero(dimensions > POINT)
    without_cells = dimensions != NO_SHAPE

    def burned(tile: tuple[Footprints, Window, Array]) -> list[Part]:
        footprints, window, near = tile
        owners, rows, cols = footprints.members(window, near)
        without_cells[owners] = False
        return [work(owners, rows, cols)] if len(owners) else []

    tiles = []
    for footprints in copies:
        for strip in grid.window.tiles(TILE[0], grid.width):
            near = footprints.near(strip, spread)
            if len(near):
                tiles += [(footprints, tile, near) for tile in strip.tiles(*TILE)]
    for parts in progress.track("Reading cells", map_threads(burned, tiles), len(tiles)):
        yield from parts
    small = np.flatnonzero(without_cells)
    underneath = [footprints.underneath(small, grid.window) for footprints in copies]
    owners, rows, cols = np.hstack(underneath)
    groups = by_tile(rows, cols)
    results = map_threads(lambda group: work(owners[group], rows[group], cols[group]), groups)
    yield from progress.track("Reading cells", results, len(groups))


def zonal(
    features: Features,
    grid: Grid,
    requests: Sequence[tuple[Surface, Statistic]],
    progress: Progress = SILENT,
) -> list[Column]:
    """Return one statistic of each surface for every feature. Missing cells do not count."""

    def summarize(owners: Array, rows: Array, cols: Array) -> list[_Summary]:
        present, local = dense_codes(owners)
        return [
            _summarize(present, local, at_cells(surface.read, rows, cols), statistic)
            for surface, statistic in requests
        ]

    tiles = list(map_members(features, grid, summarize, progress))
    if not tiles:
        corner = np.zeros(len(features), np.intp)
        every_row = np.ones(len(features), bool)
        # One cell is read, so that the missing values have the surface's own type.
        return [at_cells(surface.read, corner, corner).blank(every_row) for surface, _ in requests]
    columns = []
    for index, (_, statistic) in enumerate(requests):
        summaries = [tile[index] for tile in tiles]
        columns.append(_combine(summaries, statistic, len(features)))
    return columns


@dataclass(frozen=True)
class _Summary:
    """One tile gives each feature's sum, extreme or values, and the cells behind each."""

    owners: Array
    values: Column
    cells: Array
    is_float32: bool


def _summarize(present: Array, local: Array, column: Column, statistic: Statistic) -> _Summary:
    """Summarize one tile. `local` gives each cell's feature, as a position in `present`."""
    missing = column.missing
    if missing.any():
        local = local[~missing]
        column = column.take(~missing)
    is_float32 = column.values.dtype == np.float32
    if statistic == "majority":
        owners, example, cells = tally(local, column)
        return _Summary(present[owners], column.take(example), cells, is_float32)
    cells = np.bincount(local, minlength=len(present))
    values = _reduce(local, column.values, statistic, len(present))
    return _Summary(present, Column(values), cells, is_float32)


def _reduce(owners: Array, values: Array, statistic: Statistic, size: int) -> Array:
    """Return the extreme of each owner's values, or for a mean their sum."""
    if statistic == "mean":
        return np.bincount(owners, values, size).astype(np.float64)
    if statistic == "min":
        extremes = np.full(size, np.inf)
        np.minimum.at(extremes, owners, values.astype(np.float64))
    else:
        extremes = np.full(size, -np.inf)
        np.maximum.at(extremes, owners, values.astype(np.float64))
    return extremes


def _combine(parts: Sequence[_Summary], statistic: Statistic, size: int) -> Column:
    owners = np.concatenate([part.owners for part in parts])
    cells = np.concatenate([part.cells for part in parts])
    column = Column.join([part.values for part in parts])
    if statistic == "majority":
        return commonest(owners, column, size, cells)
    values = _reduce(owners, column.values, statistic, size)
    total = np.bincount(owners, cells, size)
    if statistic == "mean":
        values /= np.maximum(total, 1)
    dtype = np.float32 if parts[0].is_float32 else np.float64
    return Column(values.astype(dtype)).blank(total == 0)
