"""Granules: the sets of rows that are equal on the chosen attributes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, dense_codes, run_starts

_FIRST_LOOK = 100_000


def refine(granule: Array, codes: Array) -> Array:
    """Each row's granule, numbered from 0, after one more attribute has split them."""
    size = int(codes.max(initial=0)) + 1
    return dense_codes(np.multiply(granule, size, dtype=np.int64) + codes)[1]


class Keys(NamedTuple):
    """A number below `span` for each row, equal within a granule. Unlike granules, it has gaps."""

    values: Array
    span: int = 1

    @staticmethod
    def of(columns: Iterable[Array], rows: int) -> "Keys":
        return Keys(np.zeros(rows, np.int32)).split(columns)

    def split(self, columns: Iterable[Array]) -> "Keys":
        """By more attributes."""
        values, span = self.values.copy(), self.span
        for codes in columns:
            size = int(codes.max(initial=0)) + 1
            if span * size >= 2**62:
                distinct, values = dense_codes(values)
                span = len(distinct)
            span *= size
            values = values.astype(np.int64 if span >= 2**31 else values.dtype, copy=False)
            values *= size
            np.add(values, codes, out=values, casting="unsafe")
        return Keys(values, span)


def granules(columns: Iterable[Array], rows: int) -> Array:
    """Each row's granule, numbered from 0. With no column, all rows share one."""
    return dense_codes(Keys.of(columns, rows).values)[1]


def first_rows(granule: Array) -> Array:
    """One row of each granule: its first."""
    first = np.full(int(granule.max(initial=-1)) + 1, len(granule))
    np.minimum.at(first, granule, np.arange(len(granule)))
    return first


def impure(granule: Array, decision: Array) -> Array:
    """Whether each row's granule holds more than one class."""
    some_class = np.empty(int(granule.max(initial=-1)) + 1, decision.dtype)
    some_class[granule] = decision
    mixed = np.zeros(len(some_class), bool)
    mixed[granule[some_class[granule] != decision]] = True
    return np.asarray(mixed[granule])


def majorities(keys: Keys, decision: Array, counts: Array | None) -> tuple[Array, Array]:
    """Each granule's objects, and those of its largest class. `counts` is None where all are 1."""
    classes = int(decision.max(initial=0)) + 1
    pairs, span = keys.split([decision])
    if span <= len(pairs):
        tallies = np.bincount(pairs, counts).astype(np.int64)
        pairs = np.flatnonzero(tallies)
        tallies = tallies[pairs]
    elif counts is None:
        # Sorting values is several times faster than the argsort that numbers granules.
        pairs.sort()
        starts = run_starts(pairs)
        pairs, tallies = pairs[starts], np.diff(starts, append=len(pairs))
    else:
        pairs, pair = dense_codes(pairs)
        tallies = np.bincount(pair, counts).astype(np.int64)
    starts = run_starts(pairs // classes)
    if len(starts) == len(pairs):
        return tallies, tallies
    return np.add.reduceat(tallies, starts), np.maximum.reduceat(tallies, starts)


def determines(keys: Keys, decision: Array) -> bool:
    """Whether no granule holds more than one class."""
    classes = int(decision.max(initial=0)) + 1
    for rows in {min(_FIRST_LOOK, len(decision)): 0, len(decision): 0}:
        pairs = Keys(keys.values[:rows], keys.span).split([decision[:rows]]).values
        pairs.sort()
        close = np.flatnonzero(
            (pairs[1:] - pairs[:-1] - 1).view(f"u{pairs.itemsize}") < classes - 1
        )
        if (pairs[close] // classes == pairs[close + 1] // classes).any():
            return False
    return True


def needed_columns(columns: Sequence[Array], decision: Array) -> list[int]:
    """The columns without which the others do not determine the decision.

    Halving shares the keys between the tests: k log k splits rather than k².
    """

    def among(places: range, others: Keys) -> list[int]:
        if len(places) == 1:
            return [] if determines(others, decision) else list(places)
        early, late = places[: len(places) // 2], places[len(places) // 2 :]
        return [
            place
            for tested, given in ((early, late), (late, early))
            for place in among(tested, others.split(columns[index] for index in given))
        ]

    return among(range(len(columns)), Keys.of([], len(decision))) if columns else []
