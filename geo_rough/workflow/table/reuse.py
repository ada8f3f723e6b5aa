"""Knowledge tables that outlive the job that built them, and go into another job.

Its user may have taken rows of such a table, merged them, or cut its quantities into bins.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.arrays import Array
from ...core.binning.methods import Bins
from ...core.column import Column
from ...core.rough.table import KnowledgeTable, combined
from ...errors import InputError, LimitError, note
from ...names import find_name, listing
from ...spatial.backend import Backend, Layer
from ...spatial.filters import field_of
from ...spatial.kinds import Attribute, Field
from ...spatial.rows import Cells, Features, box_centres
from ...spatial.sources import Sources, as_layer
from .build import TrainingTable
from .labels import read_labels
from .request import Plan, Training, with_bins

MAX_VALIDATED_ROWS = 20_000_000
"""The most rows that counted rows may stand for in a cross-validation, which lists them all."""

_ONE_BIN_VALUE = 0.5
"""It stands for every value of a quantity that has one bin. A whole number would be a code."""


@dataclass(frozen=True, eq=False)
class KeptTable:
    """A table as its user has it now.

    Attributes
    ----------
    rows : KnowledgeTable
        Its rows, with the quantities as they were measured.
    origin : TrainingTable
        The table as it was built. Its backend has been closed.
    bins : mapping
        The breaks of each quantity that the user has cut into bins since.
    """

    rows: KnowledgeTable
    origin: TrainingTable
    bins: Mapping[str, Bins] = field(default_factory=dict)


def table_of_fields(
    backend: Backend, frame: object, targets: Sequence[str], counts: str | None
) -> TrainingTable:
    """Return a table of all of a layer's fields as they are. `counts` names one of row counts."""
    layer = as_layer(backend.open(frame, "the frame"), "a knowledge table")
    targets = [find_name(name, layer.fields, "field", layer.name) for name in targets]
    counts_field = find_name(counts, layer.fields, "field", layer.name) if counts else None
    names = [name for name in layer.fields if name not in (*targets, counts_field)]
    plan = Plan(targets, [Field(name) for name in names], Sources(backend, {}), {}, "feature")

    columns = {name: field_of(layer, name) for name in names}
    row_counts = _row_counts(layer, counts_field)
    decision = combined([read_labels(layer, name) for name in targets]) if targets else None
    table = KnowledgeTable(columns, decision, row_counts, plan.target, ids=np.arange(len(layer)))
    if layer.has_geometry:
        boxes = Features(backend, layer).shapes.bounds()
        table = replace(table, locations=box_centres(boxes), crs=layer.crs)

    dropped = {}
    if decision is not None and decision.missing.any():
        unlabelled = int(decision.missing.sum())
        dropped["rows with no label"] = unlabelled
        note(f"left out of the table: rows with no label: {unlabelled:,}")
        table = table.take(np.flatnonzero(~decision.missing))
    training = Training(frame, targets)
    return TrainingTable(
        table, training, plan, layer=layer, dropped=dropped, inputs=backend.inputs()
    )


def _row_counts(layer: Layer, name: str | None) -> Array:
    if name is None:
        return np.ones(len(layer), np.int64)
    counts = field_of(layer, name)
    is_numeric = counts.categories is None
    if not is_numeric or not ((counts.floats() >= 1) & (counts.values % 1 == 0)).all():
        raise InputError(f"the counts in {name!r} must be whole numbers from 1")
    return counts.values.astype(np.int64)


def with_references(table: TrainingTable, changed: Callable[[object], object]) -> TrainingTable:
    """Return the table with each reference to its data replaced by `changed` of it."""
    training = table.training
    sources = table.plan.sources
    references = {name: changed(reference) for name, reference in sources.references.items()}
    return replace(
        table,
        training=replace(training, layer=changed(training.layer), mask=changed(training.mask)),
        plan=replace(table.plan, sources=Sources(sources.backend, references, sources.trained)),
    )


def reopened(backend: Backend, kept: KeptTable) -> TrainingTable:
    """Return a kept table as if `backend` had just built it, with the rows that it has now."""
    origin = kept.origin
    if not len(kept.rows):
        raise InputError("the table has no rows")
    if not kept.rows.columns:
        raise InputError("the table has no attributes")
    backend.protect(origin.inputs)
    plan = replace(
        origin.plan,
        attributes=_attributes_of(kept),
        sources=Sources(backend, origin.plan.sources.references, origin.plan.sources.trained),
    )
    cells = Cells(backend, origin.cells.grid, origin.cells.name) if origin.cells else None
    return replace(origin, table=_rows_of(kept), plan=plan, cells=cells)


def _attributes_of(kept: KeptTable) -> list[Attribute]:
    """Return the definition of each column that is left, with any bins that it was cut into."""
    defined = {attribute.name: attribute for attribute in kept.origin.plan.attributes}
    attributes = []
    for name in kept.rows.columns:
        attribute = defined.get(name) or Field(name)
        if name in kept.bins:
            bins = kept.bins[name]
            attribute = with_bins(attribute, bins if bins.breaks else Bins())
        attributes.append(attribute)
    return attributes


def _rows_of(kept: KeptTable) -> KnowledgeTable:
    """Return the rows without the classes and the categories that none of them has any more."""
    rows = kept.rows
    columns = {}
    for name, column in rows.columns.items():
        if column.categories is not None:
            column = column.as_categories()
        elif name in kept.bins and not kept.bins[name].breaks:
            # To an attribute, no breaks means any breaks, so its values must offer none.
            column = Column(np.where(column.missing, np.nan, _ONE_BIN_VALUE))
        columns[name] = column
    decision = None if rows.decision is None else rows.decision.as_categories()
    return replace(rows, columns=columns, decision=decision)


def for_learning(backend: Backend, kept: KeptTable) -> TrainingTable:
    """Return a kept table, ready to learn a model from."""
    table = reopened(backend, kept)
    _check_classes(table.table)
    if _has_rows_as_built(kept):
        return table
    # A recount on the model's own training data would count other rows than these.
    return replace(table, training=replace(table.training, layer=None))


def for_validation(backend: Backend, kept: KeptTable) -> TrainingTable:
    """Return a kept table with one row for each object, since folds and their measures need it."""
    table = reopened(backend, kept)
    rows = table.table
    _check_classes(rows)
    is_counted = bool((rows.counts > 1).any())
    was_merged = is_counted and not _has_counts_as_built(kept)
    if (was_merged and rows.locations is not None) or (table.cells and rows.ids is None):
        raise InputError(
            "merged rows have lost their places, so neighbours could not be kept in one fold; "
            "assess the table as it was built"
        )
    if kept.bins:
        note(
            f"{listing(kept.bins)} was cut into bins before any rows were held out; "
            "if the classes chose those cuts, the assessment flatters"
        )
    if not is_counted:
        return table
    if rows.counts.sum() > MAX_VALIDATED_ROWS:
        raise LimitError(f"a table to validate may count at most {MAX_VALIDATED_ROWS:,} rows")
    repeated = rows.take(np.repeat(np.arange(len(rows)), rows.counts))
    return replace(table, table=replace(repeated, counts=np.ones(len(repeated), np.int64)))


def _check_classes(rows: KnowledgeTable) -> None:
    if rows.decision is None:
        raise InputError("the table has no classes to learn; build it with a target")
    if len(rows.classes) < 2:
        raise InputError(
            f"{rows.target!r} in the table has only one class, {rows.classes[0]!r}; "
            "at least two are needed"
        )


def _has_rows_as_built(kept: KeptTable) -> bool:
    """Return whether building the table again from its layer would give just these rows."""
    rows = kept.rows
    built = kept.origin.table
    if rows.ids is None or built.ids is None or (rows.counts > 1).any():
        return False
    if not np.array_equal(rows.ids, built.ids):
        return False
    if rows.locations is None or built.locations is None:
        return True
    return np.array_equal(rows.locations, built.locations, equal_nan=True)


def _has_counts_as_built(kept: KeptTable) -> bool:
    """Return whether each row still counts only the objects of its own feature."""
    rows = kept.rows
    built = kept.origin.table
    if rows.ids is None or built.ids is None or kept.origin.plan.per != "feature":
        return False
    return np.array_equal(rows.counts, built.counts[np.searchsorted(built.ids, rows.ids)])
