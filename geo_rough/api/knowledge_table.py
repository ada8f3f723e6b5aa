"""The engine's knowledge table, with DataFrames, files, and a memory of where it came from."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from ..adapters.backend import GeoBackend
from ..core.arrays import Array
from ..core.binning.methods import Bins, discretize, resolve
from ..core.column import Column, spell
from ..core.learn.textbook.wang_bian import SevenSteps, seven_steps
from ..core.rough.dominance import in_order
from ..core.rough.table import KnowledgeTable as EngineTable
from ..errors import InputError
from ..names import find_name, normalize_name
from ..paths import absolute
from ..present.pages import table_html
from ..progress import SILENT, Progress
from ..spatial.kinds import Field
from ..workflow import (
    KeptTable,
    TrainingTable,
    as_bins,
    table_of_fields,
    with_references,
    write_table,
)
from .arguments import Target, targets_in
from .facades import as_facade
from .frames import as_categorical, frame_of, is_frame, ordered_dtypes, words_in_order

_SHOWN_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class KnowledgeTable(EngineTable):
    """Rows that are described by attributes, and a decision: the subject of rough-set theory.

    Get one from `table`, `granule_counts` or `KnowledgeTable.from_frame`. Its methods give
    approximations, dependency and reducts. They take values as they are, so call `discretized`
    first where there are quantities. `fit`, `assess`, `analyze`, `approximate`, `classify` and
    `why` take it in place of a layer, also after `take`, `select`, `merged` or `discretized`.

    Attributes
    ----------
    columns : mapping
        The values of each attribute, by its name. `to_frame` gives them as a DataFrame.
    decision : Column or None
        The class of each row.
    counts : array of int
        How many objects each row stands for.
    target : str
        The name of the decision.
    units : mapping of str to str
        The unit of each attribute.
    ids : array of int or None
        The position of each row's feature in its layer, or -1.
    locations : array or None
        The centre of each cell, or of each feature's bounding box, as x and y.
    crs : str or None
        The CRS of the locations.
    origin : TrainingTable or None
        The table as it was built, with the definitions of its attributes.
    bins : mapping of str to Bins
        The breaks of each attribute that `discretized` has cut.
    quantities : mapping
        The values that those attributes had before.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"soil": ["clay", "clay", "sand"], "use": ["a", "b", "b"]})
    >>> table = gr.KnowledgeTable.from_frame(plots, target="use")
    >>> table.approximate("b").lower
    array([2])
    >>> round(table.dependency(), 2)
    0.33
    """

    origin: TrainingTable | None = None
    bins: Mapping[str, Bins] = field(default_factory=dict)
    quantities: Mapping[str, Column] = field(default_factory=dict)

    @staticmethod
    def from_frame(
        frame: object, target: Target = None, *, counts: str | None = None
    ) -> KnowledgeTable:
        """Make a table in which every other column of a frame is an attribute.

        Unlike `table`, it keeps identifiers and coordinates, and needs no target.

        Parameters
        ----------
        frame : DataFrame, GeoDataFrame or path
            The rows. Those that have no class are left out.
        target : str or sequence of str, optional
            The column of classes. Several make one decision, of their combinations.
        counts : str, optional
            A column that says how many objects each row stands for.

        Returns
        -------
        KnowledgeTable

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas
        >>> plots = pandas.DataFrame({"soil": ["clay", "sand"], "use": ["a", "b"], "n": [7, 3]})
        >>> table = gr.KnowledgeTable.from_frame(plots, "use", counts="n")
        >>> table.attributes, table.counts.tolist()
        (['soil'], [7, 3])
        """
        with GeoBackend() as backend:
            return table_facade(table_of_fields(backend, frame, targets_in(target), counts))

    def take(self, rows: Array) -> Self:
        """Return a table of some of the rows.

        Parameters
        ----------
        rows : array of int or of bool
            Their positions from 0, or a flag for each row.

        Returns
        -------
        KnowledgeTable

        Examples
        --------
        >>> import geo_rough as gr
        >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [gr.Area()])
        >>> len(table.take([0, 5, 9]))
        3
        """
        quantities = {name: column.take(rows) for name, column in self.quantities.items()}
        return replace(super().take(rows), quantities=quantities)

    def to_frame(self) -> Any:
        """Return the rows as a DataFrame.

        Returns
        -------
        DataFrame
            A column for each attribute, and the decision last. Where the rows are those of a
            frame, they keep their index, and ordered Categoricals stay so.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas
        >>> plots = pandas.DataFrame({"soil": ["clay", "sand"], "use": ["a", "b"]}, index=[14, 27])
        >>> gr.table(plots, "use").to_frame()
            soil use
        14  clay   a
        27  sand   b
        """
        columns = self._columns_and_decision()
        frame = frame_of(columns)
        for name, column in columns.items():
            dtype = ordered_dtype_of(self, name)
            if dtype is not None:
                frame[name] = as_categorical(column, dtype)
        if self.origin is None or self.ids is None or self.origin.plan.per != "feature":
            return frame
        layer: Any = self.origin.training.layer
        return frame.set_axis(layer.index[self.ids]) if is_frame(layer) else frame

    def _columns_and_decision(self) -> dict[str, Column]:
        columns = dict(self.columns)
        if self.decision is not None:
            columns[self.target] = self.decision
        return columns

    def _repr_html_(self) -> str:
        head = self.take(np.arange(min(len(self), _SHOWN_ROWS)))
        columns = head._columns_and_decision()
        if (self.counts > 1).any():
            columns["(count)"] = Column(head.counts)
        rows: list[dict[str, object]] = [{} for _ in range(len(head))]
        for name, column in columns.items():
            for row, value in zip(rows, column.to_list(), strict=True):
                row[name] = "" if value is None else value
        return table_html(rows, len(self))

    def discretized(self, bins: Mapping[str, Bins | Sequence[float] | str] | None = None) -> Self:
        """Return the table with each quantity replaced by its bin.

        A model that is fitted on the result uses only these cuts, and still reads plain numbers.

        Parameters
        ----------
        bins : mapping of str to sequence of float, str or Bins, optional
            The cuts or the method for some attributes. Any other has the bins that were given
            with it, or else is cut by entropy.

        Returns
        -------
        KnowledgeTable

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas
        >>> plots = pandas.DataFrame({"height": [3.2, 17.5], "cover": ["scrub", "wood"]})
        >>> gr.table(plots, "cover").discretized({"height": [5]}).to_frame()
              height  cover
        0  (-inf, 5]  scrub
        1   (5, inf)   wood
        """
        own_bins = self.origin.bins if self.origin else {}
        choices = {}
        for name, column in self.columns.items():
            if column.categories is None:
                choices[name] = own_bins.get(name, Bins(method="entropy"))
        for name, choice in (bins or {}).items():
            choices[find_name(name, self.columns, "attribute", "the table")] = as_bins(choice)
        breaks = {name: resolve(choice, name, self) for name, choice in choices.items()}
        return with_breaks(self, breaks)

    def wang_bian(
        self, weights: Mapping[str, float] | None = None, *, progress: Progress = SILENT
    ) -> SevenSteps:
        """Follow the seven steps of Wang and Bian, and keep what each of them gives.

        Parameters
        ----------
        weights : mapping of str to float, optional
            The attributes' prior weights, by default 1. The reduct prefers heavier ones.
        progress : Progress, optional
            It is told how far the work is, and can cancel it.

        Returns
        -------
        SevenSteps
            The consistent and the inconsistent table, the reduct, and each row's value reducts.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pandas
        >>> plots = pandas.DataFrame({"soil": ["clay", "sand"], "wet": True, "use": ["a", "b"]})
        >>> gr.KnowledgeTable.from_frame(plots, "use").wang_bian().reduct
        ['soil']
        """
        return seven_steps(self, weights, progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table to a file.

        Parameters
        ----------
        path : path
            A table (.csv, .xlsx), or a layer (such as .gpkg) of the rows' features or of the
            centres of their cells.

        Examples
        --------
        >>> import geo_rough as gr
        >>> import pathlib, tempfile
        >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [gr.Area()])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "table.csv")
        ...     table.save(path)
        ...     path.read_text("utf-8-sig").splitlines()[0]
        'area,land_use'
        """
        with GeoBackend() as backend:
            write_table(backend, self, path, self.origin)


def table_facade(built: TrainingTable) -> KnowledgeTable:
    """Return a table that a job has built as users get it.

    It stays right if the working folder changes, or if the rows of its frame do.
    """
    layer: Any = built.training.layer
    snapshot = layer.copy() if is_frame(layer) else absolute(layer)
    origin = with_references(built, lambda data: snapshot if data is layer else absolute(data))
    origin = _with_order_of_target(origin)
    return as_facade(KnowledgeTable, origin.table, origin=origin)


def _with_order_of_target(built: TrainingTable) -> TrainingTable:
    """Return the table with its classes in the order of an ordered Categorical, if it has one."""
    dtype = _target_dtype(built)
    decision = built.table.decision
    if dtype is None or decision is None or built.training.order:
        return built
    order = words_in_order(decision.as_categories(), dtype)
    table = replace(built.table, decision=in_order(decision, order, "the classes", {}))
    return replace(built, table=table, training=replace(built.training, order=order))


def _target_dtype(built: TrainingTable) -> Any:
    if len(built.plan.targets) != 1 or built.training.presence:
        return None
    return ordered_dtypes(built.training.layer).get(normalize_name(built.plan.target))


def ordered_dtype_of(table: KnowledgeTable, name: str) -> Any:
    """Return the dtype of the ordered Categorical that a column or the decision is, or None."""
    if table.origin is None or name in table.bins:
        return None
    if table.decision is not None and name == table.target:
        dtype = _target_dtype(table.origin)
        if dtype is None:
            return None
        # The user may have typed another order.
        classes = table.decision.categories or ()
        return (
            dtype if words_in_order(table.decision, dtype) == tuple(map(spell, classes)) else None
        )
    for attribute in table.origin.plan.attributes:
        if attribute.name == name and isinstance(attribute, Field) and not attribute.binning:
            field_name = normalize_name(attribute.field or name)
            return ordered_dtypes(table.origin.training.layer).get(field_name)
    return None


Table = TypeVar("Table", bound=KnowledgeTable)


def with_breaks(table: Table, breaks: Mapping[str, Bins]) -> Table:
    """Return the table with quantities cut at these breaks. It remembers their values."""
    quantities = {name: table.columns[name] for name in breaks}
    return replace(
        discretize(table, breaks),
        bins={**table.bins, **breaks},
        quantities={**table.quantities, **quantities},
    )


def undiscretized(table: KnowledgeTable) -> KnowledgeTable:
    """Return the table with the values that its quantities had before they were cut into bins."""
    columns = {name: table.quantities.get(name, column) for name, column in table.columns.items()}
    return replace(table, columns=columns, bins={}, quantities={})


def kept_table(table: KnowledgeTable) -> KeptTable:
    """Return a table as another job takes it."""
    if table.origin is None:
        raise InputError(
            "this table does not say where its attributes came from; "
            "make it with gr.table or gr.KnowledgeTable.from_frame"
        )
    return KeptTable(undiscretized(table), table.origin, table.bins)
