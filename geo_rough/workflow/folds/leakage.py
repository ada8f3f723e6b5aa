"""Attributes that are built from the labels, measured again with a fold's labels hidden."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Column
from ...core.learn.choose.folds import Holdout
from ...core.rough.table import KnowledgeTable
from ...errors import warn
from ...names import normalize_name
from ...spatial.backend import Backend, Layer, RasterData
from ...spatial.evaluate import CellColumns, feature_columns
from ...spatial.filters import parse_filter
from ...spatial.grid import Grid, Window
from ...spatial.ground import point_map
from ...spatial.kinds import Attribute
from ...spatial.kinds.base import VectorAttribute
from ...spatial.rows import Features
from ..table.build import TrainingTable
from .groups import Folds


def holdout_of(backend: Backend, training_table: TrainingTable, folds: Folds) -> Holdout:
    """Return the folds with the table that each of them may learn from."""
    if training_table.training.layer is None:
        # The rows of a table that was changed after it was built cannot be measured again.
        return Holdout(folds.fold, lambda _: training_table.table, folds.polygons)
    return Holdout(folds.fold, Hiding(backend, training_table, folds).table, folds.polygons)


class Hiding:
    """A training table, as it would be if the labels of one fold were not known.

    Attributes
    ----------
    attributes : list of Attribute
        Those that read the labels, and so differ from fold to fold.
    """

    def __init__(self, backend: Backend, training_table: TrainingTable, folds: Folds) -> None:
        self._backend = backend
        self._training_table = training_table
        self._folds = folds
        training = training_table.training
        self._labels = backend.open(training.layer, "the training data")
        self._label_fields = set(map(normalize_name, training_table.plan.targets))
        if training.names:
            self._label_fields.add(normalize_name(training.names))
        self._measured: dict[int, dict[str, Column]] = {}
        self.attributes = list(filter(self._reads_labels, training_table.plan.attributes))

    def table(self, fold: int) -> KnowledgeTable:
        """Return the table of all the rows, measured with this fold's labels hidden."""
        table = self._training_table.table
        if not self.attributes or table.ids is None:
            return table
        columns = dict(table.columns)
        if fold not in self._measured:
            self._measured[fold] = self._measure(fold, table.ids)
        for name, column in self._measured[fold].items():
            holds_categories = table.columns[name].categories is not None
            columns[name] = column.as_categories() if holds_categories else column
        return replace(table, columns=columns)

    def _reads_labels(self, attribute: Attribute) -> bool:
        sources = self._training_table.plan.sources
        opened = [sources.open(name) for name in attribute.sources.values()]
        names_training_data = any(data is self._labels for data in opened)
        if not isinstance(attribute, VectorAttribute):
            return names_training_data
        if self._label_fields.isdisjoint(_fields_read_by(attribute)):
            return False
        # With no source, an attribute reads the features of its own layer.
        if names_training_data or not opened:
            return True
        warn(
            f"{attribute.name!r} reads a field named like the target from another layer; "
            "if that is a copy of the training layer, use the layer itself, "
            "or the assessment flatters"
        )
        return False

    def _measure(self, fold: int, ids: Array) -> dict[str, Column]:
        plan = self._training_table.plan
        cells = self._training_table.cells
        places = self._training_table.table.locations
        hidden: Any
        if isinstance(self._labels, Layer):
            hidden = _HiddenLayer(self._labels, self._label_fields, ids[self._folds.fold == fold])
        else:
            hidden = _HiddenRaster(self._labels, partial(self._cells_in_fold, fold))
        sources = plan.sources.replacing(self._labels, hidden)
        if cells and places is not None and plan.per == "cell":
            cols, rows = cells.grid.to_cells(places[:, 0], places[:, 1])
            read = CellColumns(self.attributes, cells, sources)
            return read.at(rows.astype(np.intp), cols.astype(np.intp)).columns
        return feature_columns(self.attributes, Features(self._backend, hidden, ids), sources)

    def _cells_in_fold(self, fold: int, grid: Grid, window: Window) -> Array:
        if self._folds.at is None:
            return np.zeros(window.shape, bool)
        rows, cols = np.indices(window.shape)
        x, y = grid.to_map(cols + window.col + 0.5, rows + window.row + 0.5)
        if project := point_map(self._backend, grid.crs, self._training_table.table.crs):
            x, y = project(x, y)
        return np.asarray(self._folds.at(x, y) == fold)


def _fields_read_by(attribute: VectorAttribute) -> set[str]:
    """Return the normalized names of the fields that an attribute filters on or reports."""
    fields = [clause.field for clause in parse_filter(attribute.where or "")]
    if hasattr(attribute, "field"):
        fields.append(attribute.field or attribute.name)
    return set(map(normalize_name, fields))


class _HiddenLayer:
    """A layer in which some features lack their labels."""

    def __init__(self, layer: Layer, label_fields: Collection[str], rows: Array) -> None:
        self._layer = layer
        self._label_fields = label_fields
        self._hidden = np.isin(np.arange(len(layer)), rows)
        self.name = layer.name
        self.crs = layer.crs
        self.fields = layer.fields
        self.typed = layer.typed
        self.has_geometry = layer.has_geometry
        self.shapes = layer.shapes
        self.for_copy = layer.for_copy
        self.outlines = layer.outlines
        self.placing = layer.placing

    def __len__(self) -> int:
        return len(self._layer)

    def column(self, field: str) -> Column:
        return self._without_labels(field, self._layer.column(field))

    def text(self, field: str) -> Column:
        return self._without_labels(field, self._layer.text(field))

    def _without_labels(self, field: str, column: Column) -> Column:
        return column.blank(self._hidden) if normalize_name(field) in self._label_fields else column


class _HiddenRaster:
    """A label raster in which some cells are nodata."""

    def __init__(self, raster: RasterData, hidden: Callable[[Grid, Window], Array]) -> None:
        self._raster = raster
        self._hidden = hidden
        self.name = raster.name
        self.grid = raster.grid
        self.bands = raster.bands
        self.striped = raster.striped

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        hidden = self._hidden(self.grid, window)
        return [column.blank(hidden) for column in self._raster.read(bands, window)]

    def classes(self, band: int) -> Classes | None:
        return self._raster.classes(band)
