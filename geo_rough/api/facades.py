"""The engine's tables, rules and models, with DataFrames, files and display added."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

import numpy as np

from ..adapters.backend import GeoBackend
from ..core.binning.methods import Bins, discretize
from ..core.column import Column
from ..core.learn.textbook.wang_bian import SevenSteps, seven_steps
from ..core.rough import table
from ..core.rules import rule as rules
from ..core.rules.compile import rule_base
from ..core.rules.format import rules_text
from ..core.rules.parse import read_sentences
from ..errors import InputError, note
from ..names import find_name
from ..present.listings import format_rules, rule_rows
from ..present.pages import rules_html, table_html
from ..present.summaries import printable
from ..progress import SILENT, Progress
from ..spatial.backend import Layer
from ..spatial.filters import field_of
from ..spatial.sources import as_layer
from ..workflow.model import model
from ..workflow.model.file import save_model
from ..workflow.option_text import as_bins
from ..workflow.table.build import TrainingTable
from ..workflow.table.field_checks import RESULT_FIELDS
from ..workflow.table.labels import read_labels
from ..workflow.table.write import write_table
from .arguments import Target, targets_in

Facade = TypeVar("Facade")
_SHOWN_ROWS, _SHOWN_RULES = 10, 200


def dressed(cls: type[Facade], value: Any, **changes: Any) -> Facade:
    """An engine value as its facade class."""
    return cls(**{each.name: getattr(value, each.name) for each in fields(value)} | changes)


def to_frame(columns: Mapping[str, Column]) -> Any:
    """Whole numbers and booleans stay so where some are missing."""
    import pandas
    import pyarrow

    from ..adapters.vector.arrow import to_array

    nullable = {pyarrow.bool_(): pandas.BooleanDtype()}
    series = {}
    for name, column in columns.items():
        array = to_array(column)
        types = nullable | (
            {array.type: pandas.Int64Dtype()} if pyarrow.types.is_integer(array.type) else {}
        )
        series[name] = array.to_pandas(types_mapper=types.get if array.null_count else None)
    return pandas.DataFrame(series)


def with_fields(given: Any, layer: Layer | None, fields: Mapping[str, Column]) -> Any:
    """The user's own frame, or else the layer as one, with these fields for any earlier result."""
    base = given if hasattr(given, "columns") else layer.to_frame()  # type: ignore[union-attr]
    results = to_frame(fields)
    kept = base.drop(columns=[name for name in base if str(name).casefold() in RESULT_FIELDS])
    return kept.assign(**{name: results[name].array for name in results})


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeTable(table.KnowledgeTable):
    """Rows described by attributes, and a decision. Its methods take values as they are.

    >>> import pandas
    >>> frame = pandas.DataFrame({"soil": ["clay", "clay", "sand"], "use": ["a", "b", "b"]})
    >>> KnowledgeTable.from_frame(frame, target="use").approximate("b").lower
    array([2])
    """

    origin: TrainingTable | None = field(default=None)

    @classmethod
    def from_frame(cls, frame: object, target: Target = None, *, counts: str | None = None) -> Self:
        """Every other column is an attribute. `counts` names one of row counts."""
        with GeoBackend() as backend:
            layer = as_layer(backend.open(frame, "the frame"), "a knowledge table")
        targets = [find_name(n, layer.fields, "field", layer.name) for n in targets_in(target)]
        counts = counts and find_name(counts, layer.fields, "field", layer.name)
        columns = {
            name: field_of(layer, name) for name in layer.fields if name not in (*targets, counts)
        }
        repeats = np.ones(len(layer), np.int64)
        if counts:
            given = field_of(layer, counts)
            if (
                given.categories is not None
                or not ((given.floats() >= 1) & (given.values % 1 == 0)).all()
            ):
                raise InputError(f"the counts in {counts!r} must be whole numbers from 1")
            repeats = given.values.astype(np.int64)
        decision = table.combined([read_labels(layer, n) for n in targets]) if targets else None
        whole = cls(
            columns, decision, repeats, " & ".join(targets) or "class", ids=np.arange(len(layer))
        )
        if decision is None or not decision.missing.any():
            return whole
        note(f"left out of the table: rows with no label: {decision.missing.sum():,}")
        return whole.take(np.flatnonzero(~decision.missing))

    def to_frame(self) -> Any:
        """A DataFrame with a column for each attribute, and the decision last."""
        return to_frame(
            {**self.columns, **({} if self.decision is None else {self.target: self.decision})}
        )

    def _repr_html_(self) -> str:
        first = self.take(np.arange(min(len(self), _SHOWN_ROWS)))
        columns = {
            **first.columns,
            **({} if first.decision is None else {self.target: first.decision}),
        }
        if (self.counts > 1).any():
            columns["(count)"] = Column(first.counts)
        rows = zip(*(column.to_list() for column in columns.values()), strict=True)
        texts = [
            dict(zip(columns, ("" if v is None else v for v in row), strict=True)) for row in rows
        ]
        return table_html(texts, len(self))

    def discretized(self, bins: Mapping[str, Bins | Sequence[float]] | None = None) -> Self:
        """Quantities as bins: those given here or with the attribute, or else by entropy."""
        chosen = {self._name(name): as_bins(choice) for name, choice in (bins or {}).items()}
        usual = self.origin.bins if self.origin else {}
        unbinned = {
            name: each for name, each in usual.items() if self.columns[name].categories is None
        }
        return discretize(self, unbinned | chosen)

    def wang_bian(
        self, weights: Mapping[str, float] | None = None, *, progress: Progress = SILENT
    ) -> SevenSteps:
        """The consistent and inconsistent tables, the reduct, and each row's value reducts."""
        return seven_steps(self, weights, progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a table (.csv, .xlsx), or a layer of the rows' features or cell centres."""
        with GeoBackend() as backend:
            write_table(backend, self, path, self.origin)


@dataclass(frozen=True, repr=False)
class Rules(rules.RuleSet):
    """A sequence of rules, best first. Printing it gives one sentence a rule."""

    @staticmethod
    def parse(text: str) -> Rules:
        """Rules written by hand, one to a line. Each has the CF that it states, or else 1."""
        return dressed(Rules, rule_base(read_sentences(text)))

    def __repr__(self) -> str:
        return printable(rules_text(self))

    def _repr_html_(self) -> str:
        return rules_html(self, _SHOWN_RULES)

    def to_frame(self) -> Any:
        import pandas

        return pandas.DataFrame(rule_rows(self))

    def format(self, form: str = "text", geometry: str = "polygon") -> str:
        """As text, inverse, csv, json, sql, qgis, or qml for a layer of that geometry."""
        return format_rules(self, form, geometry)


@dataclass(frozen=True, repr=False)
class Model(model.Model):
    rules: Rules

    @staticmethod
    def of(fitted: model.Model) -> Model:
        return dressed(Model, fitted, rules=dressed(Rules, fitted.rules))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self, path)
