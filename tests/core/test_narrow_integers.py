"""NumPy 1 on Windows makes 32-bit integers wherever no type is named. This imitates that."""

import functools

import numpy as np
import pytest

from geo_rough.core.arrays import dense_codes
from geo_rough.core.column import Column
from geo_rough.core.rough.table import KnowledgeTable


def narrowed(function):
    @functools.wraps(function)
    def call(*arguments, **options):
        result = function(*arguments, **options)
        passed = (*arguments, *options.values())
        named = any(isinstance(value, type | np.dtype) for value in passed)
        wide = any(getattr(value, "dtype", None) == np.int64 for value in passed)
        if result.dtype == np.int64 and not named and not wide:
            return result.astype(np.int32)
        return result

    return call


def imitate_windows(monkeypatch):
    for name in ("arange", "cumsum", "full"):
        monkeypatch.setattr(np, name, narrowed(getattr(np, name)))


@pytest.mark.parametrize("seed", range(8))
def test_all_reducts_are_the_same(seed, monkeypatch):
    values = np.random.default_rng(seed).integers(0, 3, (8, 40))

    def reducts():
        columns = {f"a{n}": Column(row) for n, row in enumerate(values[1:])}
        decision = Column(values[0], (0, 1, 2))
        return KnowledgeTable(columns, decision, np.ones(40, np.int64)).reducts()

    expected = reducts()
    imitate_windows(monkeypatch)
    assert reducts() == expected


def test_codes_can_be_shifted(monkeypatch):
    imitate_windows(monkeypatch)
    assert (dense_codes(np.uint8([7, 3]))[1] << 32).tolist() == [2**32, 0]
