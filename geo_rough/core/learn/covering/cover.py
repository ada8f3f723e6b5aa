"""The search for terms: grown on a sample, and counted on the whole table."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....progress import Progress
from ....threads import map_large
from ...arrays import Array
from ...rules.rule import NumericScale, Rule
from ...rules.scales import condition_on
from ..settings import Settings
from .grow import Coverer, Goal, Term, unmet
from .sample import Binned, Sample

_WELL_SUPPORTED = 20
"""A term with this many times the least support is tuned again, on the true rows alone."""


@dataclass(frozen=True, eq=False)
class GrownRule:
    """A term with its conclusion, counted on the whole table.

    Attributes
    ----------
    term : dict of str to ndarray
        For each attribute tested, a mask of the bins accepted.
    concludes : tuple of int
        The positions of its classes.
    rows : ndarray
        The table's rows that it matches.
    counts : ndarray
        The objects of each class in those rows.
    """

    term: dict[str, Array]
    concludes: tuple[int, ...]
    rows: Array
    counts: Array

    @property
    def support(self) -> int:
        """The number of objects that it matches and is right about."""
        return int(self.counts[list(self.concludes)].sum())


def least_support(settings: Settings, members: int, rows: int, scale: float = 1.0) -> int:
    """Return the support that a rule needs, for a class of `members` among `rows` objects.

    Unless the user sets it, it grows with the table, and `scale` multiplies it. Asking for a share
    of the rows bounds the number of rules, and so keeps their cost linear.
    """
    if settings.min_support:
        return settings.min_support
    for_small_table = min(3, rows / 40)
    for_medium_table = rows ** (1 / 3) / 2.8
    for_large_table = (rows - 4000) / 1000
    usual = max(for_small_table, for_medium_table, for_large_table) * scale
    return max(min(round(usual), members // 4), 1)


class Search:
    """The search for rules on some attributes of one sample.

    Parameters
    ----------
    binned : Binned
        The whole table.
    sample : Sample
        The rows to grow rules on.
    names : sequence of str
        The attributes to use.
    settings : Settings
    directions : mapping of str to int, optional
        1 for each criterion that may accept only high bins, and -1 for only low ones.
    """

    def __init__(
        self,
        binned: Binned,
        sample: Sample,
        names: Sequence[str],
        settings: Settings,
        directions: Mapping[str, int] | None = None,
    ) -> None:
        self._binned = binned
        self._sample = sample
        self._names = names
        self._settings = settings
        self._directions = directions or {}
        self._classes = binned.table.outcomes()[sample.rows]
        self._coverer = self._coverer_on(slice(None))

    def _coverer_on(self, rows: slice) -> Coverer:
        return Coverer(
            bins=[self._sample.bins[name][rows] for name in self._names],
            scales=[self._binned.scales[name] for name in self._names],
            ordered=[self._is_ordered(name) for name in self._names],
            directions=[self._directions.get(name, 0) for name in self._names],
        )

    def _is_ordered(self, name: str) -> bool:
        return isinstance(self._binned.scales[name], NumericScale) or name in self._directions

    @functools.cached_property
    def _true_rows_coverer(self) -> Coverer:
        return self._coverer_on(slice(self._sample.true_count))

    def cover(
        self, concludes: tuple[int, ...], support: float, progress: Progress
    ) -> list[GrownRule]:
        """Return rules that cover some classes as one. `support` counts the table's objects."""
        sample = self._sample
        uncovered = np.isin(self._classes, concludes)
        outside = ~uncovered
        goal = self._goal(concludes, int(uncovered.sum()), support)
        has_copies = 0 < sample.true_count < len(sample.rows)
        covered_in_table = np.zeros(len(self._binned.table), bool)
        terms = []
        for term, rows in self._coverer.cover(uncovered, outside, goal):
            progress.check()
            if has_copies:
                if uncovered[rows].sum() >= _WELL_SUPPORTED * goal.min_support:
                    # Noise would blur a sharp threshold, which this many rows can place alone.
                    true_rows = self._tune_on_true_rows(term, uncovered, outside, goal)
                else:
                    true_rows = rows[rows < sample.true_count]
                # A row's copies are covered with it.
                covered_in_table[sample.rows[true_rows]] = True
                uncovered &= ~covered_in_table[sample.rows]
            uncovered[rows] = False
            terms.append(term)
        count = functools.partial(self._counted, concludes)
        return list(map_large(count, terms, len(self._binned.table)))

    def _goal(self, concludes: tuple[int, ...], members: int, support: float) -> Goal:
        """Return the goal for classes that have this many members in the sample."""
        settings = self._settings
        totals = self._binned.totals
        rows_per_object = members / max(totals[list(concludes)].sum(), 1)
        return Goal(
            beta=settings.admissible_error,
            min_support=max(round(support * rows_per_object), 1),
            prior=members / len(self._sample.rows),
            # Imagined rows must not outweigh the real ones of a textbook-sized table.
            smoothing=min(settings.smoothing, totals.sum() / 50),
            breadth=settings.breadth,
            parsimony=settings.parsimony,
        )

    def _tune_on_true_rows(self, term: Term, uncovered: Array, outside: Array, goal: Goal) -> Array:
        true = slice(self._sample.true_count)
        any_support = replace(goal, min_support=1)
        return self._true_rows_coverer.tune(term, uncovered[true], outside[true], any_support)

    def _counted(self, concludes: tuple[int, ...], masks: Term) -> GrownRule:
        table = self._binned.table
        term = {self._names[index]: mask for index, mask in masks.items()}
        failing = (unmet(self._binned.bins[name], mask) for name, mask in term.items())
        failures = functools.reduce(np.bitwise_or, failing)
        rows = np.flatnonzero(failures == 0).astype(np.int32)
        counts = np.bincount(table.outcomes()[rows], table.counts[rows], len(table.classes))
        return GrownRule(term, concludes, rows, counts.astype(np.int64))


def as_rule(grown: GrownRule, binned: Binned) -> Rule:
    """Return a grown rule with conditions on values in place of its masks of bins."""
    conditions = []
    for name, mask in grown.term.items():
        scale = binned.scales[name]
        accepted = np.flatnonzero(mask[: scale.known_bins]).tolist()
        conditions.append(condition_on(name, scale, accepted))
    counts = tuple(grown.counts.tolist())
    totals = tuple(binned.totals.tolist())
    return Rule(0, tuple(conditions), grown.concludes, counts, totals)
