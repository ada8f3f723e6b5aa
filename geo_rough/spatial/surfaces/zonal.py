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
from ..grid import TILE, Grid, Window
from ..rows import Features
from .footprints import Footprints

Statistic: TypeAlias = Literal["mean", "min", "max", "majority"]
Reader: TypeAlias = Callable[[Window], Column]
Part = TypeVar("Part")


@dataclass(frozen=True)
class Surface:
    """A value at every cell of a grid."""

    read: Reader
    endless: bool = False
    """Whether it has values beyond the grid's edge too."""


def by_tile(rows: Array, cols: Array) -> list[Array]:
    """The positions of the cells in each tile that has any."""
    if not len(rows):
        return []
    across = cols // TILE[1]
    tile = (rows // TILE[0]) * (across.max() - across.min() + 1) + across
    tile -= tile.min()
    return split_by(tile.astype(np.min_scalar_type(tile.max())))


def at_cells(read: Reader, rows: Array, cols: Array) -> Column:
    """The values at cells that lie close together."""
    window = Window.around(rows, cols)
    return read(window).ravel().take(window.positions(rows, cols))


def in_order(parts: Sequence[Column], groups: Sequence[Array], size: int) -> Column:
    """Parts that hold the values of groups of rows, as one column. Other rows are missing."""
    position = np.full(size, -1)
    position[np.concatenate(groups)] = np.arange(sum(map(len, groups)))
    return Column.join(parts).lookup(position)


def map_members(
    features: Features,
    grid: Grid,
    work: Callable[[Array, Array, Array], Part],
    progress: Progress = SILENT,
) -> Iterator[Part]:
    """`work(features, rows, cols)` for each tile's share of the features' cells.

    A polygon too small to hold a cell's centre gets the cell underneath it.
    """
    copies = [Footprints(shapes) for shapes in features.in_cells(grid)]
    dimensions = copies[0].shapes.dimensions()
    spread = np.flatnonzero(dimensions > 0)
    without_cells = dimensions >= 0

    def burned(tile: tuple[Footprints, Window, Array]) -> list[Part]:
        footprints, window, near = tile
        owners, rows, cols = footprints.members(window, near)
        without_cells[owners] = False
        return [work(owners, rows, cols)] if len(owners) else []

    tiles = []
    for footprints in copies:
        for strip in grid.window.tiles(TILE[0], grid.width):
            if len(near := footprints.near(strip, spread)):
                tiles += [(footprints, tile, near) for tile in strip.tiles(*TILE)]
    for parts in progress.track("Reading cells", map_threads(burned, tiles), len(tiles)):
        yield from parts
    small = np.flatnonzero(without_cells)
    owners, rows, cols = np.hstack([each.underneath(small, grid.window) for each in copies])
    groups = by_tile(rows, cols)
    done = map_threads(lambda group: work(owners[group], rows[group], cols[group]), groups)
    yield from progress.track("Reading cells", done, len(groups))


def zonal(
    features: Features,
    grid: Grid,
    wanted: Sequence[tuple[Surface, Statistic]],
    progress: Progress = SILENT,
) -> list[Column]:
    """One statistic of each surface for every feature. Missing cells do not count."""

    def summarize(owners: Array, rows: Array, cols: Array) -> list[_Summary]:
        present, local = dense_codes(owners)
        return [
            _summarize(present, local, at_cells(surface.read, rows, cols), statistic)
            for surface, statistic in wanted
        ]

    tiles = list(map_members(features, grid, summarize, progress))
    if not tiles:
        corner = np.zeros(len(features), np.intp)
        return [at_cells(s.read, corner, corner).blank(corner == 0) for s, _ in wanted]
    return [
        _combine([tile[index] for tile in tiles], statistic, len(features))
        for index, (_, statistic) in enumerate(wanted)
    ]


@dataclass(frozen=True)
class _Summary:
    """Partial results: a feature's sum, extreme or one of its values, and the cells behind it."""

    owners: Array
    values: Column
    cells: Array
    single: bool


def _summarize(present: Array, local: Array, column: Column, statistic: Statistic) -> _Summary:
    if (missing := column.missing).any():
        local, column = local[~missing], column.take(~missing)
    single = column.values.dtype == np.float32
    if statistic == "majority":
        owners, example, cells = tally(local, column)
        return _Summary(present[owners], column.take(example), cells, single)
    cells = np.bincount(local, minlength=len(present))
    values = _reduce(local, column.values, statistic, len(present))
    return _Summary(present, Column(values), cells, single)


def _reduce(owners: Array, values: Array, statistic: Statistic, size: int) -> Array:
    if statistic == "mean":
        return np.bincount(owners, values, size).astype(np.float64)
    extremes = np.full(size, np.inf if statistic == "min" else -np.inf)
    (np.minimum if statistic == "min" else np.maximum).at(
        extremes, owners, values.astype(np.float64)
    )
    return extremes


def _combine(parts: Sequence[_Summary], statistic: Statistic, size: int) -> Column:
    owners = np.concatenate([part.owners for part in parts])
    cells = np.concatenate([part.cells for part in parts])
    column = Column.join([part.values for part in parts])
    if statistic == "majority":
        return commonest(owners, column, size, cells)
    values, total = (
        _reduce(owners, column.values, statistic, size),
        np.bincount(owners, cells, size),
    )
    if statistic == "mean":
        values /= np.maximum(total, 1)
    return Column(values.astype(np.float32 if parts[0].single else np.float64)).blank(total == 0)
