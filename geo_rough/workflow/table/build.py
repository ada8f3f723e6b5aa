"""The `table` job: layers to a knowledge table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Array
from ...core.binning.methods import Bins
from ...core.classes import Classes
from ...core.column import Category, Column
from ...core.learn.binned import Task
from ...core.learn.settings import Settings
from ...core.rough.dominance import in_order
from ...core.rough.table import KnowledgeTable, combined
from ...core.values import whole_number_in
from ...errors import InputError, note, warn
from ...names import listing
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.evaluate import CellColumns, Tile, feature_columns
from ...spatial.filters import field_of
from ...spatial.kinds import Attribute, Band, Field
from ...spatial.kinds.base import RasterAttribute
from ...spatial.masks import Mask
from ...spatial.rows import Cells, Features, box_centres, misses
from ...spatial.sources import as_layer
from .cells import LabelledCells, LabelRaster, under_features
from .field_checks import as_quantities, check_stray_text, warn_about_columns
from .globs import one_raster
from .grid import chosen_cells
from .labels import class_names, read_labels
from .presence import CLASSES, EVENT, with_background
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
    """The number of rows that were left out, by reason."""
    names: Mapping[Category, str] = field(default_factory=dict)
    """The name of each class, where the labels are codes."""
    inputs: Sequence[object] = ()
    """The files that no output may replace."""
    numbered: bool = False
    """Whether the labels are a map's own numbers for its classes."""

    @property
    def row_name(self) -> str:
        """What a row is called: "cell", "feature", or "row" where there is no geometry."""
        if self.layer is not None and not self.layer.has_geometry:
            return "row"
        return self.plan.per

    @property
    def bins(self) -> dict[str, Bins]:
        """The bins that the user chose, by attribute."""
        return {
            attribute.name: attribute.binning
            for attribute in self.plan.attributes
            if attribute.binning
        }

    @property
    def legend(self) -> Classes:
        """The table's classes with their names."""
        return Classes.named(self.table.classes, self.names, numbered=self.numbered)

    @property
    def weights(self) -> dict[str, float]:
        """The prior weight of each attribute."""
        return {attribute.name: attribute.weight for attribute in self.plan.attributes}

    def task(self, settings: Settings, progress: Progress) -> Task:
        """Return all that learning is to be told of this table."""
        images: dict[str, list[str]] = {}
        for attribute in self.plan.attributes:
            if attribute.is_plain_band:
                images.setdefault(attribute.source, []).append(attribute.name)
        return Task(settings, self.bins, self.weights, list(images.values()), progress)

    def check_ordered(self, criteria: Sequence[object]) -> None:
        """Refuse criteria where the classes have no order. Numbers have one, but text has none."""
        texts = [label for label in self.table.classes if whole_number_in(label) is None]
        if criteria and texts and not (self.training.order or self.training.presence):
            raise InputError(
                f"criteria need the classes from low to high; give the order of {listing(texts)}"
            )


def table_of(
    backend: Backend, training: Training | TrainingTable, progress: Progress = SILENT
) -> TrainingTable:
    """Return the table that a request asks for, or the one that is given."""
    return tabulate(backend, training, progress) if isinstance(training, Training) else training


def tabulate(backend: Backend, training: Training, progress: Progress = SILENT) -> TrainingTable:
    """Measure a request's attributes wherever its layer has labels."""
    training = replace(training, layer=one_raster(backend, training.layer))
    data = backend.open(training.layer, "the training data")
    if isinstance(data, Layer):
        as_layer(data, "the training data")
    tabulation = Tabulation(backend, training, plan(backend, training, data), progress)
    return _with_ordered_classes(_with_bins_for_all(tabulation.of(data)))


def _with_bins_for_all(training_table: TrainingTable) -> TrainingTable:
    """Give the bins of "all" to each quantity that has none of its own."""
    columns = training_table.table.columns
    bins = training_table.training.breaks.get("all")
    if not bins or "all" in columns:
        return training_table
    attributes = []
    for attribute in training_table.plan.attributes:
        if not attribute.binning and columns[attribute.name].categories is None:
            attribute = with_bins(attribute, bins)
        attributes.append(attribute)
    return replace(training_table, plan=replace(training_table.plan, attributes=attributes))


def _with_ordered_classes(training_table: TrainingTable) -> TrainingTable:
    table = training_table.table
    order = training_table.training.order
    if not order or table.decision is None:
        return training_table
    decision = in_order(table.decision, order, "the classes", training_table.names)
    return replace(training_table, table=replace(table, decision=decision))


class Tabulation:
    """One pass over labelled data, which chooses the rows to train on and measures them.

    Parameters
    ----------
    backend : Backend
    training : Training
    plan : Plan
    progress : Progress
    cells : Cells, optional
        A model's own grid. Without it, a grid is chosen.
    """

    _purpose = "training"
    _nodata_reason = "cells that are nodata in every raster"

    def __init__(
        self,
        backend: Backend,
        training: Training,
        plan: Plan,
        progress: Progress,
        cells: Cells | None = None,
    ) -> None:
        self._backend = backend
        self._training = training
        self._plan = plan
        self._progress = progress
        self._own_cells = cells
        self._mask = None if training.mask is None else Mask(backend, training.mask)
        self._dropped = _Dropped()

    def of(self, data: Layer | RasterData) -> TrainingTable:
        """Return the table of a training layer, or of a label raster."""
        if isinstance(data, Layer):
            training_table = self._from_layer(data)
        else:
            training_table = self._from_raster(data)
        return replace(training_table, inputs=self._backend.inputs())

    def _from_raster(self, raster: RasterData) -> TrainingTable:
        raster_cells = Cells.of(self._backend, raster)
        cells = self._choose_cells(raster_cells) or raster_cells
        labels = LabelRaster(raster, cells, self._mask.cells(cells) if self._mask else None)
        sample = labels.sample(self._training.sample, self._progress)
        classes = sample.labels.categories or ()
        if cells.grid != raster_cells.grid:
            # A small class may vanish on another grid, which deserves a warning.
            classes = tuple(LabelRaster(raster, raster_cells, None).totals(self._progress))
        names = labels.classes.name_of
        table = self._table_of_cells(sample, cells, raster_cells)
        table = self._finish(table, classes, raster_cells.name, names)
        return TrainingTable(
            table,
            self._training,
            self._plan,
            cells,
            dropped=self._dropped.nonzero(),
            names=names,
            numbered=labels.classes.numbered,
        )

    def _from_layer(self, layer: Layer) -> TrainingTable:
        labels, names = _labels_and_names(layer, self._training, self._plan)
        labelled_rows = self._dropped.keep(~labels.missing, "rows with no label")
        features = Features(self._backend, layer, labelled_rows)
        cells = self._choose_cells(features)
        if self._plan.per == "feature":
            table = self._table_of_features(self._inside_mask(features), labels)
        elif cells is None:
            raise InputError(
                "rows can be cells only on a grid; add a raster, a grid or a cell size"
            )
        else:
            sample = self._cells_under(features, labels, cells)
            table = self._table_of_cells(sample, cells, features)
        table = self._finish(table, labels.categories or (), layer.name, names)
        dropped = self._dropped.nonzero()
        return TrainingTable(table, self._training, self._plan, cells, layer, dropped, names)

    def _choose_cells(self, labelled: Features | Cells) -> Cells | None:
        """Return the user's grid, or else the first raster's, or else the label raster's."""
        if self._own_cells:
            return self._own_cells
        of_raster = _first_raster_cells(self._backend, self._plan)
        area = self._mask.area if self._mask else (of_raster or labelled)
        chosen = chosen_cells(self._backend, self._training.grid, self._training.cell_size, area)
        of_labels = labelled if isinstance(labelled, Cells) else None
        return chosen or of_raster or of_labels

    def _inside_mask(self, features: Features) -> Features:
        if not self._mask:
            return features
        inside = self._mask.features(features)
        return features.take(self._dropped.keep(inside, "rows outside the mask"))

    def _cells_under(self, features: Features, labels: Column, cells: Cells) -> LabelledCells:
        """Return the cells of the features that lie in the mask, and any background."""
        sample = under_features(
            features,
            labels.take(features.rows),
            cells,
            self._training.sample,
            self._dropped.counts,
            self._progress,
        )
        if self._mask and len(sample.rows):
            inside = self._mask.at(cells, sample.rows, sample.cols)
            sample = sample.take(self._dropped.keep(inside, "cells outside the mask"))
        draw = self._training.background_draw
        if not draw or not len(sample.rows):
            return sample
        read = CellColumns(self._plan.attributes, cells, self._plan.sources)
        return with_background(sample, features, cells, read, self._mask, draw, self._progress)

    def _table_of_features(self, features: Features, labels: Column) -> KnowledgeTable:
        self._dropped.require_rows(len(features), features.name)
        layer = features.layer
        attributes = self._plan.attributes
        columns = feature_columns(attributes, features, self._plan.sources, self._progress)
        for attribute in attributes:
            if isinstance(attribute, Field) and not (attribute.categorical or layer.typed):
                check_stray_text(attribute.name, columns[attribute.name], layer)
        table = _knowledge_table(self._plan, columns, labels.take(features.rows), features.rows)
        if not layer.has_geometry:
            return table
        centres = box_centres(features.shapes.bounds())
        return replace(table, locations=centres, crs=features.crs)

    def _table_of_cells(
        self, sample: LabelledCells, cells: Cells, labelled: Features | Cells
    ) -> KnowledgeTable:
        self._dropped.require_rows(len(sample.rows), labelled.name)
        read = CellColumns(self._plan.attributes, cells, self._plan.sources)
        tile = read.at(sample.rows, sample.cols, self._progress)
        nodata = self._nodata(tile)
        if nodata is not None:
            if nodata.all():
                raise InputError(f"every labelled cell is nodata: {misses(labelled, cells)}")
            kept = self._dropped.keep(~nodata, self._nodata_reason)
            tile = tile.take(kept)
            sample = sample.take(kept)
        centres = np.column_stack(cells.grid.to_map(sample.cols + 0.5, sample.rows + 0.5))
        table = _knowledge_table(self._plan, tile.columns, sample.labels, sample.features)
        return replace(table, locations=centres, crs=cells.crs)

    def _finish(
        self,
        table: KnowledgeTable,
        classes: tuple[Category, ...],
        where: str,
        names: Mapping[Category, str],
    ) -> KnowledgeTable:
        if self._dropped.nonzero():
            note(f"left out of {self._purpose}: {self._dropped}")
        return self._checked(table, classes, where, names)

    def _nodata(self, tile: Tile) -> Array | None:
        """Return which cells have too little data to be rows, or None if all have enough."""
        return tile.all_gaps()

    def _checked(
        self,
        table: KnowledgeTable,
        classes: tuple[Category, ...],
        where: str,
        names: Mapping[Category, str],
    ) -> KnowledgeTable:
        """Return the table if it can be learned from. The labelled data had these `classes`."""
        if not self._plan.targets:
            return table.without_decision()
        lost = [repr(names.get(label, label)) for label in classes if label not in table.classes]
        if lost:
            warn(
                f"no training rows are left of the class {listing(lost)}, so it cannot be predicted"
            )
        if len(table.classes) < 2:
            raise InputError(
                f"{table.target!r} in {where} has only one class, {table.classes[0]!r}; "
                "at least two are needed"
            )
        warn_about_columns(table)
        return table


class ReferenceTabulation(Tabulation):
    """A pass over a reference. One class will do, but every row must be on the map."""

    _purpose = "the assessment"
    _nodata_reason = "cells that are nodata on the map"

    def _nodata(self, tile: Tile) -> Array | None:
        return tile.any_gap()

    def _checked(
        self,
        table: KnowledgeTable,
        classes: tuple[Category, ...],
        where: str,
        names: Mapping[Category, str],
    ) -> KnowledgeTable:
        return table


class _Dropped:
    """The number of rows that were left out, by reason."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __str__(self) -> str:
        return "; ".join(f"{reason}: {count:,}" for reason, count in self.nonzero().items())

    def nonzero(self) -> dict[str, int]:
        return {reason: count for reason, count in self.counts.items() if count}

    def keep(self, kept: Array, reason: str) -> Array:
        """Count the rows that are not `kept`, and return the positions of those that are."""
        self.counts[reason] += int((~kept).sum())
        return np.flatnonzero(kept)

    def require_rows(self, remaining: int, where: str) -> None:
        if not remaining:
            raise InputError(f"no training rows are left of {where}: {self}")


def _labels_and_names(
    layer: Layer, training: Training, plan: Plan
) -> tuple[Column, dict[Category, str]]:
    """Return each feature's class, and the classes' names. With no target, all are events."""
    if plan.targets and not training.presence:
        labels = combined([read_labels(layer, target) for target in plan.targets])
    else:
        labels = Column(np.full(len(layer), EVENT, np.int8), CLASSES)
    names = {}
    if training.names:
        names = class_names(labels, field_of(layer, training.names), training.names)
    if labels.missing.all():
        raise InputError(f"{plan.target!r} in {layer.name} is empty; label some rows")
    return labels, names


def _first_raster_cells(backend: Backend, plan: Plan) -> Cells | None:
    used = [
        attribute.source for attribute in plan.attributes if isinstance(attribute, RasterAttribute)
    ]
    rasters = plan.sources.in_order(used)
    return Cells.of(backend, plan.sources.raster(rasters[0])) if rasters else None


def _knowledge_table(
    plan: Plan, columns: Mapping[str, Column], labels: Column, ids: Array
) -> KnowledgeTable:
    typed = dict(columns)
    for attribute in plan.attributes:
        typed[attribute.name] = _typed(attribute, columns[attribute.name])
    units = {attribute.name: _unit(attribute, plan) for attribute in plan.attributes}
    counts = np.ones(len(labels), np.int64)
    return KnowledgeTable(typed, labels.as_categories(), counts, plan.target, units, ids)


def _typed(attribute: Attribute, column: Column) -> Column:
    """Return a column as the quantities or the categories that its attribute asks for."""
    if attribute.binning:
        return as_quantities(attribute.name, column)
    holds_categories = attribute.categorical or getattr(attribute, "holds_categories", False)
    if holds_categories or column.categories is not None:
        return column.as_categories()
    return column


def _unit(attribute: Attribute, plan: Plan) -> str:
    if isinstance(attribute, Band) and attribute.has_band_unit:
        return plan.sources.band(attribute.source, attribute.band).unit
    return attribute.unit
