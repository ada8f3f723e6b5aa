"""Normalized differences that rules test, as in `nd(nir, red) > 0.4`. They need no column."""

import re
from collections.abc import Mapping

import numpy as np

from ..arrays import CACHED_ROWS
from ..column import Column

MEANING = "nd(a, b) is (a − b) / (a + b)"
_NAME = re.compile(r"(?i)nd\(([^,]+),([^,]+)\)")


def difference_name(first: str, second: str) -> str:
    """Return what rules call the normalized difference of two attributes."""
    return f"nd({first}, {second})"


def pair_in(name: str) -> tuple[str, ...]:
    """Return the two attributes that the name of a difference holds, or none for another name.

    >>> pair_in("nd(nir, red)"), pair_in("nir")
    (('nir', 'red'), ())
    """
    match = _NAME.fullmatch(name)
    return (match[1].strip(), match[2].strip()) if match else ()


def difference(first: Column, second: Column) -> Column:
    """Return (first − second) / (first + second). It is missing where the sum is 0."""
    # SQL and QGIS compute in 64 bits too, so whole numbers fall on the same side of a cut.
    values = np.empty(len(first), np.float64)
    with np.errstate(invalid="ignore"):
        for start in range(0, len(values), CACHED_ROWS):
            run = slice(start, start + CACHED_ROWS)
            high = first.take(run).floats().astype(np.float64)
            low = second.take(run).floats()
            total = high + low
            total[total == 0] = np.nan
            high -= low
            np.divide(high, total, out=values[run])
    return Column(values)


def column_of(name: str, pair: tuple[str, ...], columns: Mapping[str, Column]) -> Column:
    """Return a column by its name. A `pair`'s difference is computed, unless it is there."""
    if not pair or name in columns:
        return columns[name]
    first, second = pair
    return difference(columns[first], columns[second])
