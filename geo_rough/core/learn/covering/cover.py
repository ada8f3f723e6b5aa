"""The search for terms: grown on a sample, and counted on the whole table."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ....progress import Progress
from ....threads import map_large
from ...arrays import Array
from ...rules.rule import Rule
from .. import tuning
from ..binned import usual_support
from ..settings import Settings
from ..terms import Term, conditions_of, rows_meeting
from .grow import Coverer, Goal
from .sample import BinnedTable, Sample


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

    term: Term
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
    for_small_table = usual_support(rows)
    for_medium_table = rows ** (1 / 3) / tuning.CUBE_ROOTS_PER_SUPPORT
    for_large_table = rows / tuning.ROWS_PER_LIST_SUPPORT - tuning.USUAL_SUPPORT
    usual = max(for_small_table, for_medium_table, for_large_table) * scale
    return max(min(round(usual), members // 4), 1)


class Search:
    """The search for rules on some attributes of one sample.

    Parameters
    ----------
    binned : BinnedTable
        The whole table.
    sample : Sample
        The rows to grow rules on.
    settings : Settings
    directions : mapping of str to int, optional
        1 for each criterion that may accept only high bins, and -1 for only low ones.
    """

    def __init__(
        self,
        binned: BinnedTable,
        sample: Sample,
        settings: Settings,
        directions: Mapping[str, int] | None = None,
    ) -> None:
        self._binned = binned
        self._sample = sample
        self._settings = settings
        self._classes = binned.table.outcomes()[sample.rows]
        self._coverer = Coverer(sample.bins, binned.scales, directions or {})

    def cover(
        self, concludes: tuple[int, ...], support: float, progress: Progress
    ) -> list[GrownRule]:
        """Return rules that cover some classes as one. `support` counts the table's objects."""
        sample = self._sample
        uncovered = np.isin(self._classes, concludes)
        outside = ~uncovered
        goal = self._goal(concludes, int(uncovered.sum()), support)
        covered_in_table = np.zeros(len(self._binned.table), bool)
        terms = []
        for term, rows in self._coverer.cover(uncovered, outside, goal):
            progress.check()
            # A row's copies are covered with it.
            covered_in_table[sample.rows[rows[rows < sample.true_count]]] = True
            uncovered &= ~covered_in_table[sample.rows]
            uncovered[rows] = False
            terms.append(term)
        count = functools.partial(self._counted, concludes)
        return list(map_large(count, terms, len(self._binned.table)))

    def _goal(self, concludes: tuple[int, ...], members: int, support: float) -> Goal:
        """Return the goal for classes that have this many members in the sample."""
        objects = max(self._binned.totals[list(concludes)].sum(), 1)
        return Goal(self._settings.admissible_error, max(round(support * members / objects), 1))

    def _counted(self, concludes: tuple[int, ...], term: Term) -> GrownRule:
        table = self._binned.table
        rows = rows_meeting(term, self._binned.bins).astype(np.int32)
        counts = np.bincount(table.outcomes()[rows], table.counts[rows], len(table.classes))
        return GrownRule(term, concludes, rows, counts.astype(np.int64))


def as_rule(grown: GrownRule, binned: BinnedTable) -> Rule:
    """Return a grown rule with conditions on values in place of its masks of bins."""
    counts = tuple(grown.counts.tolist())
    totals = tuple(binned.totals.tolist())
    return Rule(0, conditions_of(grown.term, binned.scales), grown.concludes, counts, totals)
