"""Rules, their measures, and the scales that say how far a value is from a condition."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias, overload

import numpy as np

from ...errors import InputError
from ..arrays import Array, look_up
from ..binning.cuts import bin_numbers
from ..classes import Classes
from ..column import Category, Column, number_in, spell
from ..rough.approximations import lower
from ..values import find_value, typed
from .deciding import DECIDING, Decider, Deciding
from .words import cf_text, comparisons, interval_text, one_of_text

MAX_RULES = 250_000
MAX_ORDERED_CLASSES = 20
LEAST_WEIGHT = 0.01
MAX_WEIGHT = 1000

COVERING_BETA = 0.05
"""The admissible error of the default learner, and of written rules."""

# Where no rule matches, nearby rules vote. A rule's weight falls by a factor of e over each
# `reach` of distance. A model stores its own reach, so these values touch only new models.
COVERING_REACH = 0.04
"""The reach of the default learner, which leaves weak rules out for their neighbours to vote."""
TEXTBOOK_REACH = 0.02
"""The reach of textbook and written rules. None is left out, so the closest should count most."""

_ROUNDING = 1e-12
"""How far a stated CF may fall below 1 - β, as floats are rounded, and still be certain."""


@dataclass(frozen=True, repr=False)
class Interval:
    """A condition on a quantity: ``above < value <= at_most``.

    Attributes
    ----------
    attribute : str
        The name of the attribute that is tested.
    above : float or None
        The value must be greater than this. None sets no lower limit.
    at_most : float or None
        The value must not be greater than this. None sets no upper limit.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rule = gr.Rules.parse("IF 2 < slope <= 15 THEN vineyard")[0]
    >>> interval = rule.conditions[0]
    >>> interval
    Interval(2 < slope <= 15)
    >>> interval.above, interval.at_most
    (2.0, 15.0)
    """

    attribute: str
    above: float | None = None
    at_most: float | None = None

    def __repr__(self) -> str:
        return f"Interval({_plain_text(self)})"

    @property
    def comparisons(self) -> list[tuple[str, float]]:
        """Each limit as a sign and a number, such as ``("<=", 15.0)``, the lower one first."""
        return comparisons(self.above, self.at_most)


@dataclass(frozen=True, repr=False)
class OneOf:
    """A condition on categories: the value is one of `values`.

    Attributes
    ----------
    attribute : str
        The name of the attribute that is tested.
    values : tuple
        The categories that meet the condition: text, whole numbers or booleans.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rule = gr.Rules.parse("IF soil in {clay, loam} THEN crop")[0]
    >>> rule.conditions[0]
    OneOf(soil in {clay, loam})
    >>> rule.conditions[0].values
    ('clay', 'loam')
    """

    attribute: str
    values: tuple[Category, ...]

    def __repr__(self) -> str:
        return f"OneOf({_plain_text(self)})"


Condition: TypeAlias = Interval | OneOf


def _plain_text(condition: Condition) -> str:
    """Return a condition without the units and names that only its scale has."""
    if isinstance(condition, OneOf):
        return one_of_text(condition.attribute, condition.values)
    return interval_text(condition.attribute, condition.comparisons, plain=True)


@dataclass(frozen=True, repr=False)
class Rule:
    """One rule: IF all the conditions C hold, THEN the class is among D.

    Its measures are counts on the training table U. It holds its classes by their positions in the
    `classes` of its rule set.

    Attributes
    ----------
    id : int
        The rule's number, from 1. Maps of rules hold these.
    conditions : tuple of Interval or OneOf
        The conditions C, at most one for each attribute.
    concludes : tuple of int
        The positions of the classes in D. There are several only where classes are ordered.
    counts : tuple of int
        For each class, the training objects that meet the conditions.
    totals : tuple of int
        For each class, all its training objects.
    stated : float or None
        The CF that a person gave the rule, where there was no table to count on.
    votes : int
        Where votes are counted and not weighed, the number that the rule has. Otherwise 1.
    weight : float or None
        What the rule adds to its class's sum, where rules vote with weights.
    overrides : bool
        Whether the rule decides wherever it matches, whatever the vote.
    class_names : tuple of str
        The name of each class, for printing.

    Examples
    --------
    >>> import pandas
    >>> import geo_rough as gr
    >>> slopes = [1.5, 2.5, 3.5, 8.5] * 10
    >>> plots = pandas.DataFrame({"slope": slopes, "use": ["crop", "crop", "crop", "wood"] * 10})
    >>> rules = gr.fit(plots, "use").rules
    >>> rule = rules[0]
    >>> rule
    Rule(1. IF slope <= 5 THEN crop, CF 1.00, support 30, weight 3.1)
    >>> rules.classes[rule.named]
    'crop'
    >>> rule.cf, rule.coverage, rule.strength
    (1.0, 1.0, 0.75)
    """

    id: int
    conditions: tuple[Condition, ...]
    concludes: tuple[int, ...]
    counts: tuple[int, ...]
    totals: tuple[int, ...]
    stated: float | None = None
    votes: int = 1
    weight: float | None = None
    overrides: bool = False
    class_names: tuple[str, ...] = field(default=(), compare=False)

    def __repr__(self) -> str:
        premise = " AND ".join(map(_plain_text, self.conditions))
        names = dict(enumerate(self.class_names))
        decision = " or ".join(names.get(code, f"class {code}") for code in self.concludes)
        parts = [f"{self.id}. IF {premise} THEN {decision}", f"CF {cf_text(self.cf)}"]
        if self.stated is None:
            parts.append(f"support {self.support}")
        return f"Rule({', '.join([*parts, *self.say])})"

    @property
    def say(self) -> list[str]:
        """The words for the rule's part in a vote, if it has any that is worth printing."""
        if self.overrides:
            return ["overrides"]
        if self.weight is not None:
            return [f"weight {self.weight}"]
        return [f"{self.votes} votes"] if self.votes > 1 else []

    @property
    def hundredths(self) -> int:
        """What the rule adds to its class's sum, in whole hundredths, so that sums are exact."""
        if self.overrides:
            return 0
        return round(100 * (self.votes if self.weight is None else self.weight))

    @property
    def named(self) -> int:
        """The position of the class in the THEN part. For "at least" or "at most", the bound."""
        return self.concludes[0] or self.concludes[-1]

    @property
    def support(self) -> int:
        """The number of objects on which the rule is right, ``|C ∩ D|``."""
        return sum(self.counts[code] for code in self.concludes)

    @property
    def certainty(self) -> float:
        """The certainty factor (CF), ``|C ∩ D| / |C|``. It is NaN where nothing meets C."""
        if self.stated is not None:
            return self.stated
        return _share(self.support, sum(self.counts))

    cf = certainty

    @property
    def coverage(self) -> float:
        """The share of its classes' objects that the rule covers, ``|C ∩ D| / |D|``."""
        return _share(self.support, sum(self.totals[code] for code in self.concludes))

    @property
    def strength(self) -> float:
        """The share of all objects on which the rule is right, ``|C ∩ D| / |U|``."""
        return _share(self.support, sum(self.totals))

    @property
    def inverse(self) -> Inverse:
        """The rule IF D THEN C, whose certainty and coverage are this rule's, swapped."""
        return Inverse(self, certainty=self.coverage, coverage=self.certainty)


@dataclass(frozen=True)
class Inverse:
    """The inverse of a rule, IF D THEN C, which explains a decision by its reasons.

    Attributes
    ----------
    of : Rule
        The rule that it is the inverse of.
    certainty : float
        The share of the objects in D that meet C.
    coverage : float
        The share of the objects that meet C that are in D.

    Examples
    --------
    >>> import pandas
    >>> import geo_rough as gr
    >>> plots = pandas.DataFrame({"soil": ["peat", "clay", "clay"], "use": ["wet", "wet", "dry"]})
    >>> rule = gr.fit(plots, "use", method="granules").rules[0]
    >>> rule.cf, rule.inverse.certainty
    (1.0, 0.5)
    """

    of: Rule
    certainty: float
    coverage: float


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True)
class NumericScale:
    """A quantity's bins. Gaps between them are measured in shares of the training rows.

    Attributes
    ----------
    cuts : tuple of float
        The ends of the bins, rising. A bin holds its upper end.
    shares : tuple of float
        The share of the training values at or below each cut.
    low, high : float
        The least and the greatest training value.
    unit : str
        The unit of the values, if it is known.
    labels : tuple of str
        A name for each bin, where the user gave them.
    pair : tuple of str
        The two attributes whose normalized difference this is, if it is one.
    """

    cuts: tuple[float, ...]
    shares: tuple[float, ...]
    low: float
    high: float
    unit: str = ""
    labels: tuple[str, ...] = ()
    pair: tuple[str, ...] = ()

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
        """Return each value's bin."""
        return bin_numbers(column, self.cuts)

    def span(self, interval: Interval) -> tuple[int, int]:
        """Return the first and the last bin of an interval."""
        first = 0 if interval.above is None else self.cuts.index(interval.above) + 1
        last = len(self.cuts) if interval.at_most is None else self.cuts.index(interval.at_most)
        return first, last


@dataclass(frozen=True)
class CategoryScale:
    """An attribute's categories, with a bin for each.

    Attributes
    ----------
    categories : tuple
        The values that training saw.
    strict : bool
        Whether a rule for one category says nothing of any other.
    labels : tuple of str
        A name for each category, where they are codes.
    """

    categories: tuple[Category, ...]
    strict: bool = False
    labels: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """The number of bins. The last two hold unseen categories and missing values."""
        return len(self.categories) + 2

    @property
    def pair(self) -> tuple[str, ...]:
        """Categories are never a difference of two attributes."""
        return ()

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
        """Return the category that a user means, by its value or by its name."""
        by_label = dict(zip(self.labels, self.categories, strict=False))
        meant = find_value(word, [*self.categories, *by_label], "value", where)
        return by_label.get(meant, meant) if isinstance(meant, str) else meant

    def bins(self, column: Column) -> Array:
        """Return each value's bin."""
        if column.categories is None:
            column = column.as_categories()
        bins = [self._bin_of(value) for value in column.categories or ()]
        # A missing value has the code -1, which takes the last entry.
        bins.append(self.missing_bin)
        return look_up(np.array(bins, np.min_scalar_type(self.size)), column.values)

    @property
    def holds_text(self) -> bool:
        """Whether any category is text."""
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

    def _bin_of(self, value: Category) -> int:
        """Return a value's bin. Another format may hold 007 as 7, or true as 1 or as TRUE."""
        position = self._by_spelling.get(spell(value))
        if position is not None:
            return position
        meaning = _meaning(value)
        if meaning is None:
            return self.unseen_bin
        alike = [
            index
            for index in self._by_meaning.get(meaning, [])
            if not _are_two_texts(value, self.categories[index])
        ]
        return alike[0] if len(alike) == 1 else self.unseen_bin


def _are_two_texts(one: Category, other: Category) -> bool:
    """Return whether both are texts and differ. Those are two categories, even 7 and 007."""
    return isinstance(one, str) and isinstance(other, str) and one.casefold() != other.casefold()


def _meaning(value: Category) -> float | None:
    """Return the number that a category stands for, if any."""
    if isinstance(value, str) and value:
        return number_in(typed(value))
    return number_in(value)


Scale: TypeAlias = NumericScale | CategoryScale


@dataclass(frozen=True, repr=False)
class RuleSet:
    """A sequence of rules, with all that is needed to apply and to print them.

    An index gives one `Rule`. A slice gives a rule set, whose rules keep their numbers.

    Attributes
    ----------
    rules : tuple of Rule
        The rules.
    classes : tuple
        The label of each class. Rules refer to classes by their positions here.
    scales : mapping of str to NumericScale or CategoryScale
        The bins of each attribute that the rules use.
    beta : float
        The admissible error. A rule is certain if its CF is at least 1 - β.
    row_name : str
        What a training row is called when rules are printed, such as "cell".
    names : tuple of str
        A name for each class, where the classes are codes.
    decider : {"weighted", "first", "vote", "dominance"}
        How the rules decide: by the sums of their weights, by the first that matches, by a count
        of votes, or on ordered classes. `deciding` says what follows from it.
    reach : float
        Where no rule matches, nearby rules vote. This is the distance over which a rule's weight
        falls by a factor of e: 0.04 for weighted and covering rules, and 0.02 for textbook and
        written ones.

    Examples
    --------
    >>> import geo_rough as gr
    >>> rules = gr.Rules.parse('''
    ...     IF soil = peat THEN marsh
    ...     IF slope > 15 THEN forest (CF 0.8)
    ...     IF soil = loam THEN crop
    ... ''')
    >>> len(rules), rules.classes
    (3, ('crop', 'forest', 'marsh'))
    >>> rules[:2]
    1. IF soil = peat THEN marsh (CF 1.00)
    2. IF slope > 15 THEN forest (CF 0.80)
    >>> rules.uncertain()
    2. IF slope > 15 THEN forest (CF 0.80)
    """

    rules: tuple[Rule, ...]
    classes: tuple[Category, ...]
    scales: Mapping[str, Scale] = field(hash=False)
    beta: float
    row_name: str = "row"
    names: tuple[str, ...] = ()
    decider: Decider = "first"
    reach: float = TEXTBOOK_REACH

    def __repr__(self) -> str:
        # That module imports this one.
        from .format import rules_text

        return rules_text(self)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...

    @overload
    def __getitem__(self, index: slice) -> Self: ...

    def __getitem__(self, index: int | slice) -> Rule | Self:
        if isinstance(index, slice):
            return replace(self, rules=self.rules[index])
        return self.rules[index]

    @property
    def deciding(self) -> Deciding:
        """What follows from the way in which these rules decide."""
        return DECIDING[self.decider]

    @cached_property
    def inputs(self) -> list[str]:
        """The attributes that the rules read. A normalized difference reads two."""
        names = (band for name, scale in self.scales.items() for band in scale.pair or (name,))
        return list(dict.fromkeys(names))

    @cached_property
    def legend(self) -> Classes:
        """The classes with their names."""
        return Classes(self.classes, self.names)

    @property
    def class_names(self) -> tuple[str, ...]:
        """Each class's name, which is its label's text where it was given none."""
        return self.legend.names

    @cached_property
    def certain_flags(self) -> Array:
        """For each rule, whether its CF is at least 1 - β."""
        support = np.array([rule.support for rule in self])
        matched = np.array([sum(rule.counts) for rule in self])
        by_counts = lower(support, matched, self.beta) & (matched > 0)
        stated = np.array([rule.stated for rule in self], float)
        as_stated = stated >= 1 - self.beta - _ROUNDING
        return np.where(np.isnan(stated), by_counts, as_stated)

    def certain(self) -> Self:
        """Return the rules whose CF is at least 1 - β."""
        return self.picked(np.flatnonzero(self.certain_flags).tolist())

    def uncertain(self) -> Self:
        """Return the rules that are not `certain`."""
        return self.picked(np.flatnonzero(~self.certain_flags).tolist())

    def leading(self, count: int) -> Self:
        """Return the main rules: the first of a list, or the first few of each class in a vote."""
        if not self.deciding.weighted:
            return self[:count]
        seen: Counter[int] = Counter()
        ranks = []
        for rule in self:
            ranks.append(seen[rule.named])
            seen[rule.named] += 1
        return self.picked(sorted(np.argsort(ranks, kind="stable")[:count].tolist()))

    def picked(self, positions: Iterable[int]) -> Self:
        """Return the rules at these positions, counted from 0. They keep their numbers."""
        return replace(self, rules=tuple(self.rules[position] for position in positions))

    def renumbered(self) -> Self:
        """Return the same rules, numbered from 1 in their order."""
        if all(rule.id == number for number, rule in enumerate(self, 1)):
            return self
        rules = tuple(replace(rule, id=number) for number, rule in enumerate(self, 1))
        return replace(self, rules=rules)

    def concluded_by(self, words: str) -> tuple[int, ...]:
        """Return the positions of the classes that a THEN part names, by name or by code."""
        if not self.deciding.ordered:
            return (self.legend.position(words, "the model"),)
        bound = re.fullmatch(r"(?i)at (?:(?P<least>least)|most) (?P<name>.+)", words)
        if not bound:
            raise InputError(
                f"with ordered classes, write THEN at least {words} or at most {words}"
            )
        code = self.legend.position(bound["name"], "the model")
        union = range(code, len(self.classes)) if bound["least"] else range(code + 1)
        if len(union) == len(self.classes):
            raise InputError(f"every class is {words}, so the rule says nothing")
        return tuple(union)
