"""Granule counts of a whole label raster, by merging those of its tiles."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.binning.cuts import bin_numbers
from ...core.binning.methods import for_exact_methods
from ...core.column import Category, Column
from ...core.rough.table import KnowledgeTable
from ...errors import InputError
from ...paths import absolute
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.evaluate import CellColumns
from ...spatial.grid import TILE, Grid, Window
from ...spatial.kinds import Attribute
from ...spatial.masks import Mask
from ...spatial.rows import Cells
from ...spatial.sources import Sources, as_raster
from ...threads import map_threads
from ..spreading import Spread
from .build import TrainingTable
from .cells import LabelRaster
from .request import with_bins

_MAX_UNMERGED_ROWS = 2_000_000


def census(
    backend: Backend,
    sample: TrainingTable,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> TrainingTable:
    """Return the table of all the cells of a label raster, with a counted row for each granule.

    Bins are chosen on the sample. A quantity then has one value for each bin.
    """
    if sample.layer is not None or sample.cells is None:
        raise InputError("only a label raster has all its cells counted; a layer's rows always are")
    _, bins = for_exact_methods(sample.table, sample.bins)
    attributes = [
        with_bins(attribute, bins[attribute.name]) if attribute.name in bins else attribute
        for attribute in sample.plan.attributes
    ]
    references = sample.plan.sources.references
    make_counter = partial(
        _TileCounter,
        grid=sample.cells.grid,
        attributes=attributes,
        references={name: absolute(reference) for name, reference in references.items()},
        quantities=list(bins),
        labels=absolute(sample.training.layer),
        mask=absolute(sample.training.mask),
    )
    windows = list(sample.cells.grid.window.tiles(*TILE))
    tiles = spread(make_counter, windows) if spread else map_threads(make_counter(backend), windows)
    table = _merged_as_they_come(progress.track("Counting granules", tiles, len(windows)))

    columns = dict(table.columns)
    for attribute in attributes:
        if attribute.name in bins:
            columns[attribute.name] = _value_in_bin(columns[attribute.name], attribute.breaks)
    table = replace(table, columns=columns, target=sample.table.target, units=sample.table.units)
    return replace(sample, table=table, plan=replace(sample.plan, attributes=attributes))


class _TileCounter:
    """Counts the granules of one tile. Each worker of a scheduler builds its own."""

    def __init__(
        self,
        backend: Backend,
        grid: Grid,
        attributes: Sequence[Attribute],
        references: Mapping[str, object],
        quantities: Collection[str],
        labels: object,
        mask: object,
    ) -> None:
        self._attributes = attributes
        self._quantities = quantities
        cells = Cells(backend, grid, "the grid")
        inside = None if mask is None else Mask(backend, mask).cells(cells)
        raster = as_raster(backend.open(labels, "the labels"), "the labels")
        self._labels = LabelRaster(raster, cells, inside)
        self._read = CellColumns(attributes, cells, Sources(backend, references))

    def __call__(self, window: Window) -> KnowledgeTable | None:
        labels = self._labels.read(window)
        if labels.missing.all():
            return None
        tile = self._read(window)
        usable = ~labels.missing
        nodata = tile.all_gaps()
        if nodata is not None:
            usable &= ~nodata
        rows = np.flatnonzero(usable)
        if not len(rows):
            return None
        columns = {}
        for attribute in self._attributes:
            column = tile.columns[attribute.name].take(rows)
            if attribute.name in self._quantities:
                columns[attribute.name] = Column(bin_numbers(column, attribute.breaks))
            else:
                columns[attribute.name] = column.as_categories()
        decision = labels.take(rows).as_categories()
        return KnowledgeTable(columns, decision, np.ones(len(rows), np.int64)).merged()


def _merged_as_they_come(tiles: Iterable[KnowledgeTable | None]) -> KnowledgeTable:
    """Merge the tiles' tables, with only so many rows waiting in memory."""
    parts = []
    for tile in tiles:
        if tile is not None:
            parts.append(tile)
        if sum(map(len, parts[1:])) > _MAX_UNMERGED_ROWS:
            parts = [_merged(parts)]
    return _merged(parts)


def _merged(parts: Sequence[KnowledgeTable]) -> KnowledgeTable:
    columns = {name: _joined([part.columns[name] for part in parts]) for name in parts[0].columns}
    decision = _joined([part.decision for part in parts if part.decision is not None])
    counts = np.concatenate([part.counts for part in parts])
    return KnowledgeTable(columns, decision, counts).merged()


def _joined(parts: Sequence[Column]) -> Column:
    """Return the columns end to end. Each may have categories of its own."""
    if parts[0].categories is None:
        return Column.join(parts)
    codes = []
    categories: list[Category] = []
    for part in parts:
        shifted = part.values.astype(np.int64) + len(categories)
        codes.append(np.where(part.missing, -1, shifted))
        categories += part.categories or ()
    return Column.coded(np.concatenate(codes), categories)


def _value_in_bin(bins: Column, cuts: Sequence[float]) -> Column:
    """Return for each bin number a value that falls in that bin."""
    above_last_cut = np.nextafter(max(cuts, default=0), np.inf)
    values = np.array([*cuts, above_last_cut, np.nan])
    return Column(values[bins.values])
