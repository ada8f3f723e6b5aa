"""Granule counts of a whole label raster, by merging those of its tiles."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.binning.cuts import bin_numbers
from ...core.binning.methods import Bins, for_exact_methods
from ...core.column import Column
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

_WAITING_ROWS = 2_000_000


class _Counter:
    def __init__(
        self,
        backend: Backend,
        grid: Grid,
        attributes: Sequence[Attribute],
        references: Mapping[str, object],
        cut: Collection[str],
        labels: object,
        mask: object,
    ) -> None:
        cells, self._attributes = Cells(backend, grid, "the grid"), attributes
        self._cut = cut
        inside = None if mask is None else Mask(backend, mask).cells(cells)
        self._labels = LabelRaster(
            as_raster(backend.open(labels, "the labels"), "the labels"), cells, inside
        )
        self._read = CellColumns(attributes, cells, Sources(backend, references))

    def __call__(self, window: Window) -> KnowledgeTable | None:
        labels = self._labels.read(window)
        if labels.missing.all():
            return None
        tile = self._read(window)
        blank = tile.all_gaps()
        if not len(rows := np.flatnonzero(~labels.missing & (True if blank is None else ~blank))):
            return None
        columns = {}
        for each in self._attributes:
            column = tile.columns[each.name].take(rows)
            if each.name in self._cut:
                column = Column(bin_numbers(column, each.breaks))
            columns[each.name] = column if each.name in self._cut else column.as_categories()
        return KnowledgeTable(
            columns, labels.take(rows).as_categories(), np.ones(len(rows), np.int64)
        ).merged()


def _joined(parts: Sequence[Column]) -> Column:
    if parts[0].categories is None:
        return Column.join(parts)
    starts = np.cumsum([0, *(len(part.categories or ()) for part in parts)])
    codes = [
        np.where(p.missing, -1, p.values + start) for p, start in zip(parts, starts, strict=False)
    ]
    return Column.coded(np.concatenate(codes), [v for part in parts for v in part.categories or ()])


def _merged(parts: Sequence[KnowledgeTable]) -> KnowledgeTable:
    columns = {name: _joined([part.columns[name] for part in parts]) for name in parts[0].columns}
    decision = _joined([part.decision for part in parts if part.decision is not None])
    return KnowledgeTable(
        columns, decision, np.concatenate([part.counts for part in parts])
    ).merged()


def census(
    backend: Backend,
    sample: TrainingTable,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> TrainingTable:
    """Bins are chosen on the sample. A quantity's values are then one for each bin."""
    if sample.layer is not None or sample.cells is None:
        raise InputError("only a label raster has all its cells counted; a layer's rows always are")
    bins: Mapping[str, Bins] = for_exact_methods(sample.table, sample.bins)[1]
    plan, training = sample.plan, sample.training
    attributes = [
        with_bins(each, bins[each.name]) if each.name in bins else each for each in plan.attributes
    ]
    build = partial(
        _Counter,
        grid=sample.cells.grid,
        attributes=attributes,
        references={name: absolute(each) for name, each in plan.sources.references.items()},
        cut=list(bins),
        labels=absolute(training.layer),
        mask=absolute(training.mask),
    )
    windows, parts = list(sample.cells.grid.window.tiles(*TILE)), list[KnowledgeTable]()
    tiles = spread(build, windows) if spread else map_threads(build(backend), windows)
    for part in progress.track("Counting granules", tiles, len(windows)):
        parts += [] if part is None else [part]
        if sum(map(len, parts[1:])) > _WAITING_ROWS:
            parts = [_merged(parts)]
    table = replace(_merged(parts), target=sample.table.target, units=sample.table.units)
    columns = dict(table.columns)
    for each in attributes:
        if each.name in bins:
            typical = np.array(
                [*each.breaks, np.nextafter(max(each.breaks, default=0), np.inf), np.nan]
            )
            columns[each.name] = Column(typical[columns[each.name].values])
    return replace(
        sample, table=replace(table, columns=columns), plan=replace(plan, attributes=attributes)
    )
