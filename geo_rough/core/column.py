"""A column of quantities or of categories, with missing values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array, best_of, dense_codes

Category: TypeAlias = str | int | float | bool

NO_CATEGORY = -1
"""The code of a missing value among categories. As an index, it picks a list's last element."""
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")


def plain(value: Category) -> Category:
    """Return 3.0 as 3, so that a code is the same in a float field and an integer one."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return int(value)
    return value


def spell(value: Category) -> str:
    """Return a value as text. Categories with one spelling are one category."""
    return str(value).lower() if isinstance(value, bool) else str(plain(value))


def number_in(value: Category) -> float | None:
    """Return the finite number that a value is or spells, if any."""
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value.strip()) else None
    return float(value)


def sort_key(value: Category) -> tuple[float, str]:
    """Return a key that sorts numbers by size, and after them text."""
    return (np.inf, value) if isinstance(value, str) else (value, "")


def commonest(owners: Array, values: Column, size: int, weights: Array | None = None) -> Column:
    """Return the most frequent value of each owner below `size`. Ties go to the first in order."""
    owners, examples, counts = tally(owners, values, weights)
    return values.lookup(best_of(owners, counts, examples, size))


@dataclass(frozen=True, eq=False)
class Column:
    """The values of one attribute, which are quantities or categories.

    Attributes
    ----------
    values : ndarray
        Quantities, where NaN is missing, or positions in `categories`, where -1 is missing.
    categories : tuple or None
        The categories, or None for quantities.
    gaps : ndarray of bool or None
        The missing values of whole-number quantities, which cannot hold NaN.
    """

    values: Array
    categories: tuple[Category, ...] | None = None
    gaps: Array | None = None

    @staticmethod
    def of(values: Iterable[Category | None]) -> Column:
        """Return categories from Python values, where None is missing."""
        positions: dict[Category | None, int] = {}
        codes = [positions.setdefault(value, len(positions)) for value in values]
        return Column.coded(np.array(codes, np.intp), list(positions))

    @staticmethod
    def inferred(values: Sequence[Category | None]) -> Column:
        """Return quantities if every known value is a number, and otherwise categories."""
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {int}:
            gaps = np.array([value is None for value in values])
            return Column(np.array([value or 0 for value in values], np.int64)).blank(gaps)
        if kinds <= {int, float}:
            return Column(np.array(values, np.float64))
        return Column.of(values)

    @staticmethod
    def coded(codes: Array, values: Sequence[Category | None]) -> Column:
        """Return categories from positions in `values`, which may be repeated, None or unsorted."""
        by_spelling = {spell(value): plain(value) for value in values if value is not None}
        categories = tuple(sorted(by_spelling.values(), key=sort_key))
        position = {spell(value): index for index, value in enumerate(categories)}
        new_codes = [NO_CATEGORY if value is None else position[spell(value)] for value in values]
        return Column(np.array([*new_codes, NO_CATEGORY], np.int32)[codes], categories)

    @staticmethod
    def join(parts: Sequence[Column]) -> Column:
        """Return the parts of one attribute end to end. They must share their categories."""
        gaps = None
        if any(part.gaps is not None for part in parts):
            gaps = np.concatenate([part.missing for part in parts])
        return Column(np.concatenate([part.values for part in parts]), parts[0].categories, gaps)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def missing(self) -> Array:
        """A flag for each value, which is set where it is missing."""
        if self.categories is not None:
            return self.values < 0
        if self.values.dtype.kind == "f":
            return np.asarray(np.isnan(self.values))
        return np.zeros(self.values.shape, bool) if self.gaps is None else self.gaps

    @property
    def has_missing(self) -> bool:
        """Whether any value is missing."""
        return not self._is_whole_without_gaps and bool(self.missing.any())

    @property
    def _is_whole_without_gaps(self) -> bool:
        return self.categories is None and self.values.dtype.kind != "f" and self.gaps is None

    def take(self, rows: Array | slice | tuple[Any, ...]) -> Column:
        """Return the values at a NumPy index."""
        gaps = None if self.gaps is None else self.gaps[rows]
        return Column(self.values[rows], self.categories, gaps)

    def ravel(self) -> Column:
        """Return a grid of values as one line."""
        gaps = None if self.gaps is None else self.gaps.ravel()
        return Column(self.values.ravel(), self.categories, gaps)

    def blank(self, where: Array) -> Column:
        """Return the column with the flagged values missing as well."""
        if not where.any():
            return self
        if self.categories is not None:
            return replace(self, values=np.where(where, NO_CATEGORY, self.values))
        if self.values.dtype.kind == "f":
            return Column(np.where(where, self.values.dtype.type(np.nan), self.values))
        return replace(self, gaps=self.missing | where)

    def lookup(self, rows: Array) -> Column:
        """Return the values of some rows, where row -1 gives a missing value."""
        if not len(self):
            return Column(np.zeros(rows.shape, np.int32), self.categories).blank(rows < 0)
        return self.take(rows).blank(rows < 0)

    def floats(self) -> Array:
        """Return quantities with NaN for missing, in the narrowest float type that holds them."""
        numbers = self.values.astype(np.promote_types(self.values.dtype, np.float32), copy=False)
        if self.gaps is None:
            return numbers
        return Column(numbers).blank(self.gaps).values

    def as_categories(self) -> Column:
        """Return a column with a category for each distinct value that occurs."""
        missing = self.missing
        if missing.any():
            distinct, known_codes = dense_codes(self.values[~missing])
            codes = np.full(self.values.shape, NO_CATEGORY, np.intp)
            codes[~missing] = known_codes
        else:
            distinct, codes = dense_codes(self.values)
        if self.categories is not None:
            return Column(codes, tuple(self.categories[code] for code in distinct))
        if distinct.dtype == np.float32:
            # Through text, float32 0.1 stays 0.1.
            numbers = [float(str(value)) for value in distinct]
        else:
            numbers = distinct.tolist()
        return Column(codes, tuple(map(plain, numbers)))

    def recoded(self, values: Sequence[Category | None]) -> Column:
        """Return the column with each category replaced by the value at its position."""
        return Column.coded(self.values, values)

    def codes(self) -> Array:
        """Return equal codes for equal values, from 0. A missing value is a value of its own."""
        if self.categories is not None:
            return np.where(self.missing, len(self.categories), self.values)
        if self._is_whole_without_gaps:
            _, codes = dense_codes(self.values)
            return codes
        known = ~self.missing
        distinct, known_codes = dense_codes(self.values[known])
        codes = np.full(len(self), len(distinct))
        codes[known] = known_codes
        return codes

    def to_list(self) -> list[Category | None]:
        """Return Python values, with None for missing."""
        column = self if self.categories is not None else self.as_categories()
        values = [*(column.categories or ()), None]
        return [values[code] for code in column.values.tolist()]


def tally(
    owners: Array, values: Column, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """Count each distinct pair of an owner and a known value.

    Returns
    -------
    owners, examples, counts : ndarray
        For each pair, in order: its owner, one row that has it, and its number or weight of rows.
    """
    known = np.flatnonzero(~values.missing)
    codes = values.take(known).codes()
    span = int(codes.max(initial=0)) + 1
    pairs, pair_of_row = dense_codes(np.multiply(owners[known], span, dtype=np.int64) + codes)
    examples = np.empty(len(pairs), np.intp)
    examples[pair_of_row] = known
    counts = np.bincount(pair_of_row, None if weights is None else weights[known])
    return pairs // span, examples, counts
