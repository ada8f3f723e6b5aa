"""A column of quantities or of categories, with missing values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array, best_of, dense_codes

Category: TypeAlias = str | int | float | bool

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")


def plain(value: Category) -> Category:
    """3.0 as 3, so that a code is the same in a float field and an integer one."""
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return int(value) if whole else value


def spell(value: Category) -> str:
    """A value as text. Categories with one spelling are one category."""
    return str(value).lower() if isinstance(value, bool) else str(plain(value))


def number_in(value: Category) -> float | None:
    """The finite number that a value is or spells, if any."""
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value.strip()) else None
    return float(value)


def sort_key(value: Category) -> tuple[float, str]:
    return (np.inf, value) if isinstance(value, str) else (value, "")


def commonest(owners: Array, values: Column, size: int, weights: Array | None = None) -> Column:
    """For each owner below `size`, its most frequent value. Ties go to the first in order."""
    owners, example, counts = tally(owners, values, weights)
    return values.lookup(best_of(owners, counts, example, size))


@dataclass(frozen=True, eq=False)
class Column:
    """Quantities (NaN is missing), or positions in `categories` (-1 is missing).

    `gaps` marks the missing values of whole-number quantities, which cannot hold NaN.
    """

    values: Array
    categories: tuple[Category, ...] | None = None
    gaps: Array | None = None

    @staticmethod
    def of(values: Iterable[Category | None]) -> Column:
        """Categories from Python values, where None is missing."""
        positions: dict[Category | None, int] = {}
        codes = [positions.setdefault(value, len(positions)) for value in values]
        return Column.coded(np.array(codes, np.intp), list(positions))

    @staticmethod
    def inferred(values: Sequence[Category | None]) -> Column:
        """Quantities where every known value is a number, and otherwise categories."""
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {int}:
            gaps = np.array([value is None for value in values])
            return Column(np.array([value or 0 for value in values], np.int64)).blank(gaps)
        if kinds <= {int, float}:
            return Column(np.array(values, np.float64))
        return Column.of(values)

    @staticmethod
    def coded(codes: Array, values: Sequence[Category | None]) -> Column:
        """Categories from positions in `values`, which may repeat, be None or be unsorted."""
        by_spelling = {spell(value): plain(value) for value in values if value is not None}
        categories = tuple(sorted(by_spelling.values(), key=sort_key))
        position = {spell(value): index for index, value in enumerate(categories)}
        recode = [-1 if value is None else position[spell(value)] for value in values]
        return Column(np.array([*recode, -1], np.int32)[codes], categories)

    @staticmethod
    def join(parts: Sequence[Column]) -> Column:
        """Parts of one attribute, which share their categories."""
        gaps = None
        if any(part.gaps is not None for part in parts):
            gaps = np.concatenate([part.missing for part in parts])
        return Column(np.concatenate([part.values for part in parts]), parts[0].categories, gaps)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def missing(self) -> Array:
        if self.categories is not None:
            return self.values < 0
        if self.values.dtype.kind == "f":
            return np.asarray(np.isnan(self.values))
        return np.zeros(self.values.shape, bool) if self.gaps is None else self.gaps

    @property
    def has_missing(self) -> bool:
        whole = self.categories is None and self.values.dtype.kind != "f" and self.gaps is None
        return not whole and bool(self.missing.any())

    def take(self, rows: Array | slice | tuple[Any, ...]) -> Column:
        gaps = None if self.gaps is None else self.gaps[rows]
        return Column(self.values[rows], self.categories, gaps)

    def ravel(self) -> Column:
        gaps = None if self.gaps is None else self.gaps.ravel()
        return Column(self.values.ravel(), self.categories, gaps)

    def blank(self, where: Array) -> Column:
        """The column with more values missing."""
        if not where.any():
            return self
        if self.categories is not None:
            return replace(self, values=np.where(where, -1, self.values))
        if self.values.dtype.kind == "f":
            return Column(np.where(where, self.values.dtype.type(np.nan), self.values))
        return replace(self, gaps=self.missing | where)

    def lookup(self, rows: Array) -> Column:
        """Like `take`, where row -1 gives a missing value."""
        if not len(self):
            return Column(np.zeros(rows.shape, np.int32), self.categories).blank(rows < 0)
        return self.take(rows).blank(rows < 0)

    def floats(self) -> Array:
        """Quantities with NaN for missing, in the narrowest float type that holds them."""
        numbers = self.values.astype(np.promote_types(self.values.dtype, np.float32), copy=False)
        return Column(numbers).blank(self.gaps).values if self.gaps is not None else numbers

    def as_categories(self) -> Column:
        """Each distinct value that occurs, as a category."""
        missing = self.missing
        if missing.any():
            codes = np.full(self.values.shape, -1, np.intp)
            distinct, codes[~missing] = dense_codes(self.values[~missing])
        else:
            distinct, codes = dense_codes(self.values)
        if self.categories is not None:
            return Column(codes, tuple(self.categories[code] for code in distinct))
        # Through text, float32 0.1 stays 0.1.
        numbers = (
            [float(str(v)) for v in distinct] if distinct.dtype == np.float32 else distinct.tolist()
        )
        return Column(codes, tuple(map(plain, numbers)))

    def recoded(self, values: Sequence[Category | None]) -> Column:
        """The column with each category replaced by the value at its position."""
        return Column.coded(self.values, values)

    def codes(self) -> Array:
        """Equal values get equal codes, from 0. A missing value is a value of its own."""
        if self.categories is not None:
            return np.where(self.missing, len(self.categories), self.values)
        if self.values.dtype.kind != "f" and self.gaps is None:
            return dense_codes(self.values)[1]
        known = ~self.missing
        distinct, positions = dense_codes(self.values[known])
        codes = np.full(len(self), len(distinct))
        codes[known] = positions
        return codes

    def to_list(self) -> list[Category | None]:
        column = self if self.categories is not None else self.as_categories()
        values = [*(column.categories or ()), None]
        return [values[code] for code in column.values.tolist()]


def tally(
    owners: Array, values: Column, weights: Array | None = None
) -> tuple[Array, Array, Array]:
    """Each distinct pair of owner and known value, in order: its owner, a row of it, its count."""
    known = np.flatnonzero(~values.missing)
    codes = values.take(known).codes()
    span = int(codes.max(initial=0)) + 1
    pairs, pair = dense_codes(np.multiply(owners[known], span, dtype=np.int64) + codes)
    example = np.empty(len(pairs), np.intp)
    example[pair] = known
    return pairs // span, example, np.bincount(pair, None if weights is None else weights[known])
