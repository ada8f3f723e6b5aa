"""Operations on plain arrays that NumPy lacks, or does slowly."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
CACHED_ROWS = 1 << 16
"""Work on this many values at a time stays in the processor's cache."""
_EXACT_IN_FLOAT = 2**53


def dense_codes(values: Array) -> tuple[Array, Array]:
    """Return the distinct values in order, and each value's position among them.

    Positions have 64 bits, as callers multiply and shift them. NumPy 1's default integer has
    only 32 on Windows.
    """
    if values.size:
        low = values.min().item()
        high = values.max().item()
        is_narrow = high - low <= 4 * values.size + 1024
        if is_narrow and max(-low, high) < _EXACT_IN_FLOAT:
            whole = values.astype(np.intp, copy=False)
            if values.dtype.kind != "f" or (whole == values).all():
                # Counting is several times faster than the sort in np.unique.
                offsets = whole - int(low) if low else whole
                present = np.zeros(int(high - low) + 1, bool)
                present[offsets] = True
                distinct = (np.flatnonzero(present) + int(low)).astype(values.dtype)
                positions = np.cumsum(present, dtype=np.intp) - 1
                return distinct, positions[offsets]
    distinct, codes = np.unique(values, return_inverse=True)
    return distinct, codes.reshape(values.shape)


def look_up(table: Array, positions: Array) -> Array:
    """Return `table[positions]` for a table of one axis.

    It works in runs, because NumPy first widens the positions to eight bytes.
    """
    flat = positions.ravel()
    values = np.empty(len(flat), table.dtype)
    for start in range(0, len(flat), CACHED_ROWS):
        run = slice(start, start + CACHED_ROWS)
        table.take(flat[run], out=values[run], mode="wrap")
    return values.reshape(positions.shape)


def count_pairs(
    first: Array, second: Array, shape: tuple[int, int], weights: Array | None = None
) -> Array:
    """Return the contingency table of two arrays of codes, with the first one's codes down."""
    cells = np.multiply(first, shape[1], dtype=np.intp) + second
    counts = np.bincount(cells, weights, shape[0] * shape[1])
    return counts.astype(np.int64, copy=False).reshape(shape)


def best_of(owners: Array, scores: Array, choices: Array, size: int) -> Array:
    """Return each owner's first choice with the top score, or -1 where it has no choice.

    Parameters
    ----------
    owners, scores, choices : ndarray
        One element for each choice, sorted by owner.
    size : int
        The number of owners.
    """
    best = np.full(size, -1)
    if len(owners):
        starts = run_starts(owners)
        lengths = np.diff(starts, append=len(owners))
        top_scores = np.repeat(np.maximum.reduceat(scores, starts), lengths)
        winners = np.flatnonzero(scores == top_scores)
        winners = winners[run_starts(owners[winners])]
        best[owners[winners]] = choices[winners]
    return best


def run_starts(ordered: Array) -> Array:
    """Return where each run of equal values begins."""
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return np.flatnonzero(first)


def split_by(keys: Array) -> list[Array]:
    """Return the positions of each distinct key, in the order of the keys."""
    if not len(keys):
        return []
    order = np.argsort(keys, kind="stable")
    return np.split(order, run_starts(keys[order])[1:])


def ranges(starts: Array, lengths: Array) -> Array:
    """Return `arange(start, start + length)` for each start and length, end to end.

    >>> ranges(np.array([10, 4]), np.array([3, 2])).tolist()
    [10, 11, 12, 4, 5]
    """
    places = np.cumsum(lengths, dtype=np.intp) - lengths
    offsets: Array = np.repeat(starts - places, lengths)
    return offsets + np.arange(len(offsets))
