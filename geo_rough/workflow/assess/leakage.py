"""Attributes that are built from the labels, measured again with a fold's labels hidden."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.classes import Classes
from ...core.column import Column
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
from .folds import Folds


class _HiddenLayer:
    def __init__(self, layer: Layer, secrets: Sequence[str], rows: Array) -> None:
        self._layer, self._secrets, self._hidden = (
            layer,
            secrets,
            np.isin(np.arange(len(layer)), rows),
        )
        self.name, self.crs, self.fields, self.typed = (
            layer.name,
            layer.crs,
            layer.fields,
            layer.typed,
        )
        self.has_geometry, self.shapes = layer.has_geometry, layer.shapes
        self.for_copy = layer.for_copy
        self.outlines = layer.outlines
        self.placing = layer.placing

    def __len__(self) -> int:
        return len(self._layer)

    def column(self, field: str) -> Column:
        return self._without_secrets(field, self._layer.column(field))

    def text(self, field: str) -> Column:
        return self._without_secrets(field, self._layer.text(field))

    def _without_secrets(self, field: str, column: Column) -> Column:
        return column.blank(self._hidden) if normalize_name(field) in self._secrets else column


class _HiddenRaster:
    def __init__(self, raster: RasterData, hidden: Callable[[Grid, Window], Array]) -> None:
        self._raster, self._hidden = raster, hidden
        self.name, self.grid, self.bands, self.striped = (
            raster.name,
            raster.grid,
            raster.bands,
            raster.striped,
        )

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        return [
            each.blank(self._hidden(self.grid, window)) for each in self._raster.read(bands, window)
        ]

    def classes(self, band: int) -> Classes | None:
        return self._raster.classes(band)


class Hiding:
    def __init__(self, backend: Backend, tabulated: TrainingTable, folds: Folds) -> None:
        self._backend, self._tabulated, self._folds = backend, tabulated, folds
        self._labels = backend.open(tabulated.training.layer, "the training data")
        fields = [*tabulated.plan.targets, *filter(None, [tabulated.training.names])]
        self._secrets = [normalize_name(field) for field in fields]
        self.attributes = list(filter(self._reads_labels, tabulated.plan.attributes))

    def _reads_labels(self, attribute: Attribute) -> bool:
        opened = [self._tabulated.plan.sources.open(name) for name in attribute.sources.values()]
        own = any(data is self._labels for data in opened)
        if not isinstance(attribute, VectorAttribute):
            return own
        fields = [each.field for each in parse_filter(attribute.where or "")]
        fields += [getattr(attribute, "field", "") or attribute.name] * hasattr(attribute, "field")
        reads = not set(map(normalize_name, fields)).isdisjoint(self._secrets)
        if reads and opened and not own:
            warn(
                f"{attribute.name!r} reads a field named like the target from another layer; "
                "if that is a copy of the training layer, use the layer itself, "
                "or the assessment flatters"
            )
        return reads and (own or not opened)

    def _hidden_cells(self, fold: int, grid: Grid, window: Window) -> Array:
        rows, cols = np.indices(window.shape) + np.array([window.row, window.col])[:, None, None]
        x, y = grid.to_map(cols + 0.5, rows + 0.5)
        project = point_map(self._backend, grid.crs, self._tabulated.table.crs)
        return np.asarray(
            self._folds.at and self._folds.at(*(project(x, y) if project else (x, y))) == fold
        )

    def table(self, fold: int) -> KnowledgeTable:
        tabulated, table = self._tabulated, self._tabulated.table
        if not self.attributes or table.ids is None:
            return table
        hidden: Any
        if isinstance(self._labels, Layer):
            hidden = _HiddenLayer(self._labels, self._secrets, table.ids[self._folds.fold == fold])
        else:
            hidden = _HiddenRaster(self._labels, lambda *place: self._hidden_cells(fold, *place))
        sources = tabulated.plan.sources.replacing(self._labels, hidden)
        if tabulated.cells and table.locations is not None and tabulated.plan.per == "cell":
            cols, rows = (
                v.astype(np.intp) for v in tabulated.cells.grid.to_cells(*table.locations.T)
            )
            columns = CellColumns(self.attributes, tabulated.cells, sources).at(rows, cols).columns
        else:
            columns = feature_columns(
                self.attributes, Features(self._backend, hidden, table.ids), sources
            )
        for name, column in columns.items():
            columns[name] = (
                column if table.columns[name].categories is None else column.as_categories()
            )
        return replace(table, columns={**table.columns, **columns})
