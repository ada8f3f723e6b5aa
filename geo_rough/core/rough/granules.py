"""Granules: the sets of rows that are equal on the chosen attributes.

They are the classes of the indiscernibility relation of Pawlak (1982). Here an attribute is an
array of codes from 0, and a partition is an array that holds each row's granule.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dense_codes, run_starts

_FIRST_LOOK = 100_000
"""A conflict between two rows usually shows among this many, which saves sorting them all."""


def refine(granule: Array, codes: Array) -> Array:
    """Return each row's granule, numbered from 0, after one more attribute has split them."""
    size = int(codes.max(initial=0)) + 1
    _, refined = dense_codes(np.multiply(granule, size, dtype=np.int64) + codes)
    return refined


class Keys(NamedTuple):
    """A number below `span` for each row, which is equal within a granule.

    Keys are cheaper to make than granule numbers, as they may leave numbers out.
    """

    values: Array
    span: int = 1

    @staticmethod
    def of(columns: Iterable[Array], rows: int) -> "Keys":
        """Return the keys of some attributes, on a table of this many rows."""
        return Keys(np.zeros(rows, np.int32)).split(columns)

    def split(self, columns: Iterable[Array]) -> "Keys":
        """Return the keys after more attributes have split the granules."""
        values = self.values.copy()
        span = self.span
        for codes in columns:
            size = int(codes.max(initial=0)) + 1
            if span * size >= 2**62:
                distinct, values = dense_codes(values)
                span = len(distinct)
            span *= size
            if span >= 2**31:
                values = values.astype(np.int64, copy=False)
            values *= size
            np.add(values, codes, out=values, casting="unsafe")
        return Keys(values, span)


def granules(columns: Iterable[Array], rows: int) -> Array:
    """Return each row's granule, numbered from 0. With no column, all rows share one."""
    _, granule = dense_codes(Keys.of(columns, rows).values)
    return granule


def first_rows(granule: Array) -> Array:
    """Return the first row of each granule."""
    first = np.full(int(granule.max(initial=-1)) + 1, len(granule))
    np.minimum.at(first, granule, np.arange(len(granule)))
    return first


def impure(granule: Array, decision: Array) -> Array:
    """Return whether each row's granule holds more than one class."""
    some_class = np.empty(int(granule.max(initial=-1)) + 1, decision.dtype)
    some_class[granule] = decision
    mixed = np.zeros(len(some_class), bool)
    mixed[granule[some_class[granule] != decision]] = True
    return np.asarray(mixed[granule])


def majorities(keys: Keys, decision: Array, counts: Array | None) -> tuple[Array, Array]:
    """Return the number of objects in each granule, and in its largest class.

    `counts` is the number of objects that each row stands for, or None where all are 1.
    """
    classes = int(decision.max(initial=0)) + 1
    pairs, tallies = _tally(keys.split([decision]), counts)
    starts = run_starts(pairs // classes)
    if len(starts) == len(pairs):
        return tallies, tallies
    return np.add.reduceat(tallies, starts), np.maximum.reduceat(tallies, starts)


def _tally(keys: Keys, counts: Array | None) -> tuple[Array, Array]:
    """Return the distinct keys in order, and the objects of each. It may sort `keys` in place."""
    values = keys.values
    if keys.span <= len(values):
        tallies = np.bincount(values, counts).astype(np.int64)
        distinct = np.flatnonzero(tallies)
        return distinct, tallies[distinct]
    if counts is None:
        # Sorting values is several times faster than the argsort that numbers granules.
        values.sort()
        starts = run_starts(values)
        return values[starts], np.diff(starts, append=len(values))
    distinct, positions = dense_codes(values)
    return distinct, np.bincount(positions, counts).astype(np.int64)


def determines(keys: Keys, decision: Array) -> bool:
    """Return whether no granule holds more than one class."""
    classes = int(decision.max(initial=0)) + 1
    if len(decision) > _FIRST_LOOK:
        first_keys = Keys(keys.values[:_FIRST_LOOK], keys.span)
        if _has_conflict(first_keys, decision[:_FIRST_LOOK], classes):
            return False
    return not _has_conflict(keys, decision, classes)


def _has_conflict(keys: Keys, decision: Array, classes: int) -> bool:
    pairs = keys.split([decision]).values
    pairs.sort()
    # Two classes of one granule differ by 1 to `classes` - 1. Unsigned numbers wrap, so one
    # comparison tests both ends, and only those few neighbours need the slow division.
    gaps = (pairs[1:] - pairs[:-1] - 1).view(f"u{pairs.itemsize}")
    close = np.flatnonzero(gaps < classes - 1)
    return bool((pairs[close] // classes == pairs[close + 1] // classes).any())
