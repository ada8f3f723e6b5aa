"""The `table` job: layers to a knowledge table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Array
from ...core.binning.methods import Bins
from ...core.classes import Classes
from ...core.column import Category, Column
from ...core.rough.dominance import in_order
from ...core.rough.table import KnowledgeTable, combined
from ...core.values import whole_number_in
from ...errors import InputError, note, warn
from ...names import listing
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.evaluate import CellColumns, feature_columns
from ...spatial.filters import field_of
from ...spatial.kinds import Attribute, Band, Field, Focal
from ...spatial.kinds.base import RasterAttribute
from ...spatial.masks import Mask
from ...spatial.rows import Cells, Features, misses
from ...spatial.sources import as_layer
from .cells import LabelledCells, LabelRaster, under_features
from .field_checks import as_quantities, check_stray_text, warn_about_columns
from .globs import one_raster
from .grid import chosen_cells
from .labels import class_names, read_labels
from .presence import CLASSES, with_background
from .request import Plan, Training, plan, with_bins


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """A knowledge table, and how it came about."""

    table: KnowledgeTable
    training: Training
    plan: Plan
    cells: Cells | None = None
    """The grid, where there is one."""
    layer: Layer | None = None
    """The training layer, unless the labels were a raster."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    names: Mapping[Category, str] = field(default_factory=dict)
    inputs: Sequence[object] = ()
    """The files that no output may replace."""
    numbered: bool = False
    """Whether the labels are a map's own numbers for its classes."""

    @property
    def row_name(self) -> str:
        return "row" if self.layer is not None and not self.layer.has_geometry else self.plan.per

    @property
    def bins(self) -> dict[str, Bins]:
        return {each.name: bins for each in self.plan.attributes if (bins := each.binning)}

    def check_ordered(self, criteria: Sequence[object]) -> None:
        """Numbers have an order of their own, but text has none."""
        texts = [label for label in self.table.classes if whole_number_in(label) is None]
        if criteria and texts and not (self.training.order or self.training.presence):
            raise InputError(
                f"criteria need the classes from low to high; give the order of {listing(texts)}"
            )

    @property
    def legend(self) -> Classes:
        """The table's classes with their names."""
        return Classes.named(self.table.classes, self.names, numbered=self.numbered)

    @property
    def weights(self) -> dict[str, float]:
        return {each.name: each.weight for each in self.plan.attributes}


def table_of(
    backend: Backend, training: Training | TrainingTable, progress: Progress = SILENT
) -> TrainingTable:
    """Return the table that a request asks for, or the one that is given."""
    return tabulate(backend, training, progress) if isinstance(training, Training) else training


def tabulate(backend: Backend, training: Training, progress: Progress = SILENT) -> TrainingTable:
    training = replace(training, layer=one_raster(backend, training.layer))
    data = backend.open(training.layer, "the training data")
    if isinstance(data, Layer):
        as_layer(data, "the training data")
    tabulated = Tabulation(backend, training, plan(backend, training, data), progress).of(data)
    columns = tabulated.table.columns
    if (bins := training.breaks.get("all")) and "all" not in columns:
        attributes = [
            each
            if each.binning or columns[each.name].categories is not None
            else with_bins(each, bins)
            for each in tabulated.plan.attributes
        ]
        tabulated = replace(tabulated, plan=replace(tabulated.plan, attributes=attributes))
    if training.order and tabulated.table.decision is not None:
        decision = in_order(
            tabulated.table.decision, training.order, "the classes", tabulated.names
        )
        tabulated = replace(tabulated, table=replace(tabulated.table, decision=decision))
    return tabulated


@dataclass
class Tabulation:
    _backend: Backend
    _training: Training
    _plan: Plan
    _progress: Progress
    _grid: Cells | None = None
    """A model's own, where it is not to be chosen."""
    _reference: bool = False
    """Rows that a map is checked against: one class will do, but they must be on the map."""

    def __post_init__(self) -> None:
        mask = self._training.mask
        self._mask = None if mask is None else Mask(self._backend, mask)
        self._dropped: Counter[str] = Counter()

    def of(self, data: Layer | RasterData) -> TrainingTable:
        tabulated = self._from_layer(data) if isinstance(data, Layer) else self._from_raster(data)
        return replace(tabulated, inputs=self._backend.inputs())

    def _cells(self, labelled: Features | Cells) -> Cells | None:
        """The user's grid, or else the first raster's, or else the label raster's."""
        if self._grid:
            return self._grid
        used = [each.source for each in self._plan.attributes if isinstance(each, RasterAttribute)]
        rasters = self._plan.sources.in_order(used)
        first = Cells.of(self._backend, self._plan.sources.raster(rasters[0])) if rasters else None
        area = self._mask.area if self._mask else first or labelled
        chosen = chosen_cells(self._backend, self._training.grid, self._training.cell_size, area)
        return chosen or first or (labelled if isinstance(labelled, Cells) else None)

    def _from_raster(self, raster: RasterData) -> TrainingTable:
        own = Cells.of(self._backend, raster)
        cells = self._cells(own) or own
        labels = LabelRaster(raster, cells, self._mask.cells(cells) if self._mask else None)
        found = labels.sample(self._training.sample, self._progress)
        classes = found.labels.categories or ()
        if cells.grid != own.grid:
            tallies = LabelRaster(raster, own, None).count(self._progress)
            classes = tuple({label: None for tally in tallies for label in tally})
        names = labels.classes.name_of
        table = self._checked(self._of_cells(found, cells, own), classes, own.name, names)
        tabulated = TrainingTable(
            table, self._training, self._plan, cells, None, +self._dropped, names
        )
        return replace(tabulated, numbered=labels.classes.numbered)

    def _from_layer(self, layer: Layer) -> TrainingTable:
        presence, names = self._training.background_draw, {}
        decisions = [read_labels(layer, field) for field in self._plan.targets if not presence]
        labels = combined(decisions) if decisions else Column(np.ones(len(layer), np.int8), CLASSES)
        if self._training.names:
            names = class_names(labels, field_of(layer, self._training.names), self._training.names)
        if labels.missing.all():
            raise InputError(f"{self._plan.target!r} in {layer.name} is empty; label some rows")
        features = Features(self._backend, layer, self._keep(~labels.missing, "rows with no label"))
        cells = self._cells(features)
        if self._plan.per == "feature":
            if self._mask:
                kept = self._keep(self._mask.features(features), "rows outside the mask")
                features = features.take(kept)
            table = self._of_features(features, labels.take(features.rows))
        elif cells is None:
            raise InputError(
                "rows can be cells only on a grid; add a raster, a grid or a cell size"
            )
        else:
            size, own_labels = self._training.sample, labels.take(features.rows)
            found = under_features(features, own_labels, cells, size, self._dropped, self._progress)
            if self._mask and len(found.rows):
                inside = self._mask.at(cells, found.rows, found.cols)
                found = found.take(self._keep(inside, "cells outside the mask"))
            if presence and len(found.rows):
                read = CellColumns(self._plan.attributes, cells, self._plan.sources)
                found = with_background(
                    found, features, cells, read, self._mask, presence, self._progress
                )
            table = self._of_cells(found, cells, features)
        table = self._checked(table, labels.categories or (), layer.name, names)
        return TrainingTable(table, self._training, self._plan, cells, layer, +self._dropped, names)

    def _keep(self, kept: Array, reason: str) -> Array:
        self._dropped[reason] += int((~kept).sum())
        return np.flatnonzero(kept)

    def _of_features(self, features: Features, labels: Column) -> KnowledgeTable:
        self._require_rows(len(features), features.name)
        columns = feature_columns(
            self._plan.attributes, features, self._plan.sources, self._progress
        )
        for each in self._plan.attributes:
            if isinstance(each, Field) and not (each.categorical or features.layer.typed):
                check_stray_text(each.name, columns[each.name], features.layer)
        table = self._table(columns, labels, features.rows)
        if not features.layer.has_geometry:
            return table
        boxes = features.shapes.bounds()
        return replace(table, locations=(boxes[:, :2] + boxes[:, 2:]) / 2, crs=features.crs)

    def _of_cells(
        self, found: LabelledCells, cells: Cells, labelled: Features | Cells
    ) -> KnowledgeTable:
        self._require_rows(len(found.rows), labelled.name)
        read = CellColumns(self._plan.attributes, cells, self._plan.sources)
        tile = read.at(found.rows, found.cols, self._progress)
        if (blank := tile.any_gap() if self._reference else tile.all_gaps()) is not None:
            if blank.all():
                raise InputError(f"every labelled cell is nodata: {misses(labelled, cells)}")
            where = "on the map" if self._reference else "in every raster"
            kept = self._keep(~blank, f"cells that are nodata {where}")
            tile, found = tile.take(kept), found.take(kept)
        locations = np.column_stack(cells.grid.to_map(found.cols + 0.5, found.rows + 0.5))
        table = self._table(tile.columns, found.labels, found.features)
        return replace(table, locations=locations, crs=cells.crs)

    def _require_rows(self, rows: int, name: str) -> None:
        if not rows:
            raise InputError(f"no training rows are left of {name}: {self._dropped_text()}")

    def _dropped_text(self) -> str:
        return "; ".join(f"{reason}: {count:,}" for reason, count in (+self._dropped).items())

    def _table(self, columns: dict[str, Column], labels: Column, ids: Array) -> KnowledgeTable:
        for each in self._plan.attributes:
            column = columns[each.name]
            if each.binning:
                columns[each.name] = as_quantities(each.name, column)
            elif (
                column.categories is not None
                or each.categorical
                or getattr(each, "holds_categories", False)
            ):
                columns[each.name] = column.as_categories()
        units = {each.name: self._unit(each) for each in self._plan.attributes}
        counts = np.ones(len(labels), np.int64)
        return KnowledgeTable(
            columns, labels.as_categories(), counts, self._plan.target, units, ids
        )

    def _unit(self, attribute: Attribute) -> str:
        if type(attribute) in (Band, Focal) and isinstance(attribute, Band) and not attribute.unit:
            return self._plan.sources.band(attribute.source, attribute.band).unit
        return attribute.unit

    def _checked(
        self,
        table: KnowledgeTable,
        classes: tuple[Category, ...],
        name: str,
        names: Mapping[Category, str] | None = None,
    ) -> KnowledgeTable:
        if +self._dropped:
            job = "the assessment" if self._reference else "training"
            note(f"left out of {job}: {self._dropped_text()}")
        if self._reference:
            return table
        if not self._plan.targets:
            return table.without_decision()
        if lost := [
            repr((names or {}).get(label, label)) for label in classes if label not in table.classes
        ]:
            warn(
                f"no training rows are left of the class {listing(lost)}, so it cannot be predicted"
            )
        if len(table.classes) < 2:
            raise InputError(
                f"{table.target!r} in {name} has only one class, {table.classes[0]!r}; "
                "at least two are needed"
            )
        warn_about_columns(table)
        return table
