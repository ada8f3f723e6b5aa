"""Rules, their measures, and the scales that say how far a value is from a condition."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from ...errors import InputError
from ..arrays import Array, look_up
from ..binning.cuts import bin_numbers
from ..classes import Classes
from ..column import Category, Column, number_in, spell
from ..rough.approximations import lower
from ..values import find_value, typed
from .deciding import DECIDING, Deciding
from .deciding import Decider as Decider

MAX_RULES = 250_000
MAX_ORDERED_CLASSES = 20

COVERING_BETA = 0.05
"""The admissible error of the default learner, and of written rules."""

# Where no rule matches, nearby rules vote. A rule's weight falls by a factor of e over each
# `reach` of distance. A model stores its own reach, so these values touch only new models.
COVERING_REACH = 0.04
"""The reach of the default learner's rules, its ensembles and its ordered rules."""
TEXTBOOK_REACH = 0.02
"""The reach of textbook and written rules, which keep to their closest rules more narrowly."""
FORMAT_1_REACH = 0.02
"""The reach of a model file of format 1, which stores none. It must never change."""


@dataclass(frozen=True)
class Interval:
    """above < value <= at_most. None leaves that side open."""

    attribute: str
    above: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class OneOf:
    attribute: str
    values: tuple[Category, ...]


Condition: TypeAlias = Interval | OneOf


@dataclass(frozen=True)
class Rule:
    """IF all conditions C THEN one of the classes D. Measures are counts on the training table."""

    id: int
    conditions: tuple[Condition, ...]
    concludes: tuple[int, ...]
    """Positions of the classes in D."""
    counts: tuple[int, ...]
    """For each class, the objects that meet the conditions."""
    totals: tuple[int, ...]
    """For each class, all its objects."""
    stated: float | None = None
    """The CF that a person gave it, where there was no table to count on."""
    votes: int = 1
    """In an ensemble, the rule sets that found it."""

    @property
    def named(self) -> int:
        """The class in its THEN part. For "at least" and "at most", that is the bound."""
        return self.concludes[0] or self.concludes[-1]

    @property
    def support(self) -> int:
        """|C ∩ D|"""
        return sum(self.counts[code] for code in self.concludes)

    @property
    def certainty(self) -> float:
        """The certainty factor, |C ∩ D| / |C|. NaN where nothing meets the conditions."""
        return _share(self.support, sum(self.counts)) if self.stated is None else self.stated

    cf = certainty

    @property
    def coverage(self) -> float:
        """|C ∩ D| / |D|"""
        return _share(self.support, sum(self.totals[code] for code in self.concludes))

    @property
    def strength(self) -> float:
        """|C ∩ D| / |U|"""
        return _share(self.support, sum(self.totals))

    @property
    def inverse(self) -> Inverse:
        return Inverse(self, certainty=self.coverage, coverage=self.certainty)


@dataclass(frozen=True)
class Inverse:
    """IF D THEN C, which explains a decision by its reasons."""

    of: Rule
    certainty: float
    coverage: float


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class NumericScale:
    """A quantity's bins. Gaps are measured in shares of the training rows."""

    cuts: tuple[float, ...]
    shares: tuple[float, ...]
    """The share of training values at or below each cut."""
    low: float
    high: float
    unit: str = ""
    labels: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """The number of bins. The last one holds missing values."""
        return len(self.cuts) + 2

    @property
    def missing_bin(self) -> int:
        """The bin of missing values."""
        return len(self.cuts) + 1

    @property
    def known_bins(self) -> int:
        """The number of bins that hold values. They come first."""
        return len(self.cuts) + 1

    def bins(self, column: Column) -> Array:
        return bin_numbers(column, self.cuts)

    def span(self, interval: Interval) -> tuple[int, int]:
        """The first and last bin of an interval."""
        first = 0 if interval.above is None else self.cuts.index(interval.above) + 1
        last = len(self.cuts) if interval.at_most is None else self.cuts.index(interval.at_most)
        return first, last


@dataclass(frozen=True)
class CategoryScale:
    categories: tuple[Category, ...]
    strict: bool = False
    """Whether a rule for one category says nothing of any other."""
    labels: tuple[str, ...] = ()
    """A name for each category, where they are codes."""

    @property
    def size(self) -> int:
        """The number of bins. The last two hold unseen categories and missing values."""
        return len(self.categories) + 2

    @property
    def unseen_bin(self) -> int:
        """The bin of any category that is not among `categories`."""
        return len(self.categories)

    @property
    def missing_bin(self) -> int:
        """The bin of missing values."""
        return len(self.categories) + 1

    @property
    def known_bins(self) -> int:
        """The number of bins that hold known categories. They come first."""
        return len(self.categories)

    def category(self, word: str, where: str) -> Category:
        """The one that a user means, by its value or by its name."""
        meanings = dict(zip(self.labels, self.categories, strict=False))
        found = find_value(word, [*self.categories, *meanings], "value", where)
        return meanings.get(found, found) if isinstance(found, str) else found

    def bins(self, column: Column) -> Array:
        if column.categories is None:
            column = column.as_categories()
        unseen = self.size - 2
        recode = [self._position(value, unseen) for value in column.categories or ()]
        return look_up(
            np.array([*recode, self.size - 1], np.min_scalar_type(self.size)), column.values
        )

    @property
    def holds_text(self) -> bool:
        return any(isinstance(value, str) for value in self.categories)

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {spell(value): index for index, value in enumerate(self.categories)}

    @cached_property
    def _by_meaning(self) -> dict[float | None, list[int]]:
        positions: dict[float | None, list[int]] = {}
        for index, value in enumerate(self.categories):
            positions.setdefault(_meaning(value), []).append(index)
        return positions

    def _position(self, value: Category, unseen: int) -> int:
        """Another format may hold the category 007 as 7, or true as 1 or as TRUE."""
        if (position := self._by_spelling.get(spell(value))) is not None:
            return position
        meaning = _meaning(value)
        alike = [] if meaning is None else self._by_meaning.get(meaning, [])
        alike = [index for index in alike if not _are_two_texts(value, self.categories[index])]
        return alike[0] if len(alike) == 1 else unseen


def _are_two_texts(one: Category, other: Category) -> bool:
    """Two texts are two categories, even where they spell one number."""
    return isinstance(one, str) and isinstance(other, str) and one.casefold() != other.casefold()


def _meaning(value: Category) -> float | None:
    return number_in(typed(value) if isinstance(value, str) and value else value)


Scale: TypeAlias = NumericScale | CategoryScale


@dataclass(frozen=True, repr=False)
class RuleSet:
    """Rules, best first, with all that is needed to apply and to print them."""

    rules: tuple[Rule, ...]
    classes: tuple[Category, ...]
    scales: Mapping[str, Scale] = field(hash=False)
    """One for each attribute that the rules use."""
    beta: float
    row_name: str = "row"
    names: tuple[str, ...] = ()
    """A name for each class, where the classes are codes."""
    decider: Decider = "first"
    reach: float = TEXTBOOK_REACH
    """The distance over which a nearby rule's voice falls by a factor of e."""

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    @property
    def deciding(self) -> Deciding:
        """What follows from the way in which these rules decide."""
        return DECIDING[self.decider]

    @cached_property
    def legend(self) -> Classes:
        """The classes with their names."""
        return Classes(self.classes, self.names)

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.legend.names

    @cached_property
    def certain_flags(self) -> Array:
        """Which rules have a CF of at least 1 - β."""
        support, matched = np.array([(r.support, sum(r.counts)) for r in self]).reshape(-1, 2).T
        stated = np.array([rule.stated for rule in self], float)
        counted = lower(support, matched, self.beta) & (matched > 0)
        return np.where(np.isnan(stated), counted, stated >= 1 - self.beta - 1e-12)

    def certain(self) -> Self:
        return self.picked(np.flatnonzero(self.certain_flags).tolist())

    def uncertain(self) -> Self:
        return self.picked(np.flatnonzero(~self.certain_flags).tolist())

    def picked(self, positions: Iterable[int]) -> Self:
        return replace(self, rules=tuple(self.rules[position] for position in positions))

    def renumbered(self) -> Self:
        if all(rule.id == number for number, rule in enumerate(self, 1)):
            return self
        return replace(self, rules=tuple(replace(r, id=n) for n, r in enumerate(self, 1)))

    def concluded_by(self, words: str) -> tuple[int, ...]:
        """The classes that a rule's THEN part names, by name or by code."""
        if not self.deciding.ordered:
            return (self.legend.position(words, "the model"),)
        if not (side := re.fullmatch(r"(?i)at (?:(least)|most) (.+)", words)):
            raise InputError(
                f"with ordered classes, write THEN at least {words} or at most {words}"
            )
        code = self.legend.position(side[2], "the model")
        union = tuple(range(code, len(self.classes)) if side[1] else range(code + 1))
        if len(union) == len(self.classes):
            raise InputError(f"every class is {words}, so the rule says nothing")
        return union
