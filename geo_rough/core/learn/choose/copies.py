"""Attributes that can add nothing, whatever the class: constants, and copies of others."""

from collections.abc import Collection, Mapping

import numpy as np

from ...arrays import Array
from ...column import Column
from ...rough.granules import first_rows
from ...rough.table import KnowledgeTable

CONSTANT = "constant"
ADDS_NOTHING = "adds nothing"

_FIRST_ROWS = 1_000
"""Only attributes that agree on this many rows are compared on all."""


def needless(
    table: KnowledgeTable, priors: Mapping[str, float], fixed: Collection[str]
) -> dict[str, str]:
    """Return the reason why each needless attribute is so.

    A copy sorts the rows as another attribute does, in any unit and either direction, or groups
    them in the same way. The one with the greater prior weight stays, or else the first by name.
    An attribute whose bins are `fixed` is neither a copy nor copied.
    """
    reasons = {}
    originals: dict[tuple[bool, bytes], list[str]] = {}
    for name in sorted(table.columns, key=lambda name: (-priors.get(name, 1.0), name)):
        column = table.columns[name]
        if _is_constant(column):
            reasons[name] = CONSTANT
        elif name not in fixed:
            start = _pattern(column.take(slice(_FIRST_ROWS)))
            alike = originals.setdefault((column.categories is None, start.tobytes()), [])
            copied = [other for other in alike if _is_copy(column, table.columns[other])]
            if copied:
                reasons[name] = f"a copy of {copied[0]}"
            else:
                alike.append(name)
    return reasons


def _is_constant(column: Column) -> bool:
    missing = column.missing
    if missing.any():
        # A lone category still tells its rows from those that have none. A lone number has no cut.
        known = column.values[~missing]
        return not len(known) or (column.categories is None and known.min() == known.max())
    return bool(column.values.min() == column.values.max())


def _is_copy(column: Column, other: Column) -> bool:
    return bool(np.array_equal(_pattern(column), _pattern(other)))


def _pattern(column: Column) -> Array:
    """Return codes that are the same for a column and for any copy of it. Missing is -1."""
    known = ~column.missing
    if column.categories:
        codes = column.take(known).as_categories().values
        codes = first_rows(codes)[codes] if len(codes) else codes
    else:
        codes = column.take(known).codes()
        mirrored = codes.max(initial=0) - codes
        differing = np.flatnonzero(codes != mirrored)
        if len(differing) and mirrored[differing[0]] < codes[differing[0]]:
            codes = mirrored
    pattern = np.full(len(column), -1)
    pattern[known] = codes
    return pattern
