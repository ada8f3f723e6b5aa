"""Writing a knowledge table."""

from ..core.columns import Column
from ..core.table import KnowledgeTable
from ..spatial.backend import Backend, Layer, Shapes
from .outputs import LAYER_SUFFIXES, TABLE_SUFFIXES, check_output, write_layer
from .tabulate import Tabulated


def write_table(
    backend: Backend, table: KnowledgeTable, output: object, origin: Tabulated | None
) -> None:
    """As a plain table, or as a layer of the rows' features or of the cells' centres."""
    target = check_output(output, LAYER_SUFFIXES, origin.inputs if origin else ())
    fields = {name: _booleans_as_numbers(column) for name, column in table.columns.items()}
    if table.decision is not None:
        fields[table.target] = table.decision
    base: Layer | Shapes | None = None
    if target.path.suffix.lower() not in TABLE_SUFFIXES:
        if origin and origin.plan.per == "feature" and origin.layer and table.ids is not None:
            base = origin.layer.outlines(table.ids)
        elif table.locations is not None:
            base = backend.points(*table.locations.T)
    write_layer(backend, target, base, fields, table.crs)


def _booleans_as_numbers(column: Column) -> Column:
    values = column.categories or ()
    return (
        column.recoded([int(value) for value in values])
        if values and isinstance(values[0], bool)
        else column
    )
