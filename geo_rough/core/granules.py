"""Granules: the sets of rows that are equal on the chosen attributes."""

from collections.abc import Iterable

import numpy as np

from .columns import Array, dense_codes


def refine(granule: Array, codes: Array) -> Array:
    """Each row's granule, numbered from 0, after one more attribute has split them."""
    size = int(codes.max(initial=0)) + 1
    return dense_codes(np.multiply(granule, size, dtype=np.int64) + codes)[1]


def granules(columns: Iterable[Array], rows: int) -> Array:
    """Each row's granule, numbered from 0. With no column, all rows share one."""
    key = np.zeros(rows, np.int64)
    span = 1
    for codes in columns:
        size = int(codes.max(initial=0)) + 1
        if span * size >= 2**62:
            distinct, key = dense_codes(key)
            span = len(distinct)
        key = key * size + codes
        span *= size
    return dense_codes(key)[1]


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
