"""An order of a table's rows that depends only on what they hold."""

import numpy as np

from ..arrays import Array
from ..column import Column
from ..rough.table import KnowledgeTable

_OFF_ROUND_NUMBERS = 0.7390851332151607
"""Values are scaled by this before they are rounded, so that no round number lies on an edge."""
_COARSE_SHIFT = np.uint64(44)
"""Shifted by this, a float keeps 8 bits of its fraction, and so two or three digits."""
_MISSING = np.uint64(1)
_HALF_WORD = np.uint64(32)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def content_order(table: KnowledgeTable, seed: int = 0) -> Array:
    """Return the positions of the rows in a shuffled order that their own order does not affect.

    The first key is made of rounded values. So a raster, its exported table, and distances from
    another library, which differ in their last digits, all get the same order.
    """
    coarse = _mixed(table.outcomes().astype(np.uint64) + np.uint64(seed << 32))
    exact = coarse.copy()
    for name in sorted(table.columns):
        column = table.columns[name]
        bits = _bits(column)
        coarse = _mixed(coarse + (bits if column.categories else bits >> _COARSE_SHIFT))
        exact = _mixed(exact + bits)
    places = [] if table.locations is None else list(table.locations.T)
    return np.asarray(np.lexsort([*places, exact, coarse]))


def _bits(column: Column) -> Array:
    """Return a 64-bit word for each value."""
    if column.categories is not None:
        return column.codes().astype(np.uint64)
    # Adding 0 makes -0.0 the same as 0.0.
    numbers = column.values.astype(np.float64) * _OFF_ROUND_NUMBERS + 0.0
    return np.where(column.missing, _MISSING << _COARSE_SHIFT, numbers.view(np.uint64))


def _mixed(words: Array) -> Array:
    """Return words in which each bit depends on every bit of these."""
    for _ in range(2):
        words = (words ^ (words >> _HALF_WORD)) * _ODD
    return np.asarray(words ^ (words >> _HALF_WORD))
