"""Writing a knowledge table."""

from ...core.column import Column
from ...core.rough.table import KnowledgeTable
from ...spatial.backend import Backend, Layer, Shapes
from ..output.checks import check_output
from ..output.formats import LAYER_SUFFIXES, TABLE_SUFFIXES
from ..output.layers import write_layer
from .build import TrainingTable


def write_table(
    backend: Backend, table: KnowledgeTable, output: object, origin: TrainingTable | None
) -> None:
    """As a plain table, or as a layer of the rows' features or of the cells' centres."""
    target = check_output(output, LAYER_SUFFIXES, origin.inputs if origin else ())
    base, fields = table_layer(backend, table, origin)
    plain = target.path.suffix.lower() in TABLE_SUFFIXES
    write_layer(backend, target, None if plain else base, fields, table.crs)


def table_layer(
    backend: Backend, table: KnowledgeTable, origin: TrainingTable | None
) -> tuple[Layer | Shapes | None, dict[str, Column]]:
    """Where the rows are, and their fields."""
    fields = {name: _booleans_as_numbers(column) for name, column in table.columns.items()}
    if table.decision is not None:
        fields[table.target] = table.decision
    if origin and origin.plan.per == "feature" and origin.layer and table.ids is not None:
        return origin.layer.outlines(table.ids), fields
    return None if table.locations is None else backend.points(*table.locations.T), fields


def _booleans_as_numbers(column: Column) -> Column:
    values = column.categories or ()
    return (
        column.recoded([int(value) for value in values])
        if values and isinstance(values[0], bool)
        else column
    )
