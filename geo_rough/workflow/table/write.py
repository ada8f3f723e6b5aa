"""Writing a knowledge table."""

from ...core.binning.methods import discretize
from ...core.column import Column
from ...core.rough.table import KnowledgeTable
from ...progress import SILENT, Progress
from ...spatial.backend import Backend, Layer, Shapes
from ..output.checks import check_output
from ..output.formats import LAYER_SUFFIXES, TABLE_SUFFIXES
from ..output.layers import write_layer
from .build import TrainingTable, tabulate
from .request import Training


def table_job(
    backend: Backend,
    training: Training,
    output: object = None,
    *,
    discretized: bool = False,
    progress: Progress = SILENT,
) -> TrainingTable:
    """Build a knowledge table, and write it if there is an `output`."""
    if output is not None:
        check_output(output, LAYER_SUFFIXES, ())
    table = tabulate(backend, training, progress)
    if output is not None:
        write_table(backend, rows_to_write(table, discretized=discretized), output, table)
    return table


def rows_to_write(table: TrainingTable, *, discretized: bool) -> KnowledgeTable:
    """Return a table's rows, with their values or with their bins."""
    return discretize(table.table, table.bins) if discretized else table.table


def write_table(
    backend: Backend, table: KnowledgeTable, output: object, origin: TrainingTable | None
) -> None:
    """Write a plain table, or a layer of the rows' features or of the cells' centres."""
    target = check_output(output, LAYER_SUFFIXES, origin.inputs if origin else ())
    places, fields = table_layer(backend, table, origin)
    if target.path.suffix.lower() in TABLE_SUFFIXES:
        places = None
    write_layer(backend, target, places, fields, table.crs)


def table_layer(
    backend: Backend, table: KnowledgeTable, origin: TrainingTable | None
) -> tuple[Layer | Shapes | None, dict[str, Column]]:
    """Return where a table's rows are, if anywhere, and their fields."""
    fields = {name: _booleans_as_numbers(column) for name, column in table.columns.items()}
    if table.decision is not None:
        fields[table.target] = table.decision
    if origin and origin.plan.per == "feature" and origin.layer and table.ids is not None:
        return origin.layer.outlines(table.ids), fields
    if table.locations is None:
        return None, fields
    x, y = table.locations.T
    return backend.points(x, y), fields


def _booleans_as_numbers(column: Column) -> Column:
    values = column.categories
    if values and isinstance(values[0], bool):
        return column.recoded([int(value) for value in values])
    return column
