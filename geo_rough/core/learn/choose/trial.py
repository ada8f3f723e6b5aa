"""Learning from some rows, with fewer and fewer attributes, and judging that on others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...rough.table import KnowledgeTable
from .. import tuning
from ..binned import Binned, Task, bins_on, class_totals, sampled
from ..terms import rows_meeting
from ..weighted.booster import Booster
from ..weighted.loss import Voter
from .differences import useful_pairs
from .screen import informative_attributes


class Trial:
    """The search for attributes on one set of training rows.

    Attributes
    ----------
    table : KnowledgeTable
    objects : ndarray
        A row of the table for each training object, shuffled.
    binned : Binned
    informative : list of str
        The attributes that tell something about the class.
    """

    def __init__(self, table: KnowledgeTable, objects: Array, task: Task) -> None:
        self.table = table
        self.objects = objects
        self._task = task
        self.binned = Binned(table, objects, task)
        self.informative = informative_attributes(self.binned, task.bins)

    @cached_property
    def differences(self) -> list[str]:
        """The normalized differences that may help. They are added to `binned`."""
        pairs = useful_pairs(self.binned.table, self._task.images, self._task.bins)
        return [self.binned.add_difference(*pair) for pair in pairs]

    def probe(self, *, with_differences: bool) -> Booster:
        """Return a few rules on all the attributes, which show what is worth keeping."""
        names = self.informative + self.differences if with_differences else self.informative
        booster = Booster(self.binned, names, self._task)
        booster.grow_to(self._probe_rules, spare=0)
        return booster

    def shrink(self, booster: Booster, size: int) -> None:
        """Leave a booster the `size` attributes that it leans on most, and let it recover."""
        reliance = booster.reliance()
        kept: set[str] = set()
        for name in sorted(reliance, key=lambda name: (-round(reliance[name], 6), name)):
            widened = kept.union(self.binned.inputs(name))
            if len(widened) <= size:
                kept = widened
        # Rules on differences alone cannot be cut down to one band.
        kept = kept or set(self.informative[:1])
        names = [name for name in booster.names if kept.issuperset(self.binned.inputs(name))]
        if names and names != booster.names:
            booster.keep_to(names)
            booster.grow_to(self._probe_rules, spare=0)

    def inputs(self, voters: Sequence[Voter]) -> set[str]:
        """Return the table's attributes that some rules read."""
        return {
            band for voter in voters for name in voter.term for band in self.binned.inputs(name)
        }

    @property
    def _probe_rules(self) -> int:
        classes = int(np.count_nonzero(self.binned.totals))
        usual = tuning.PROBE_RULES + tuning.PROBE_RULES_PER_CLASS * classes
        for_rows = min(len(self.binned) // tuning.ROWS_PER_PROBE_RULE, tuning.MAX_PROBE_RULES)
        return min(max(usual, for_rows), self._task.settings.rule_limit)


@dataclass(frozen=True)
class Score:
    """How well some rules do on rows that they did not learn from, as shares of all such rows."""

    accuracy: float = 0.0
    quality: float = 0.0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.accuracy + other.accuracy, self.quality + other.quality)


class Judge:
    """Scores a trial's rules on other rows. The scores of all the folds add up to the whole.

    Parameters
    ----------
    trial : Trial
    table : KnowledgeTable
    objects : ndarray
        The rows to judge on, shuffled.
    shares : ndarray
        For each class, the share of its score that falls to these rows.
    balance : bool
        Whether all classes count the same.
    """

    def __init__(
        self, trial: Trial, table: KnowledgeTable, objects: Array, shares: Array, *, balance: bool
    ) -> None:
        sample, _ = sampled(table, objects)
        self._sample = sample
        self._scales = trial.binned.scales
        self._bins: dict[str, Array] = {}
        self._outcomes = sample.outcomes()
        totals = class_totals(table)
        self._class_count = len(totals)
        importance = (totals > 0) * totals ** (0.0 if balance else tuning.QUALITY_POWER)
        per_row = shares / np.maximum(class_totals(sample), 1)
        self._accuracy_weights = (per_row * totals / totals.sum())[self._outcomes]
        self._quality_weights = (per_row * importance / importance.sum())[self._outcomes]

    def __call__(self, voters: Sequence[Voter]) -> Score:
        """Return the score of some rules. A row that none matches is a tie of all the classes."""
        new_names = {name for voter in voters for name in voter.term} - set(self._bins)
        self._bins |= bins_on(self._sample, {name: self._scales[name] for name in new_names})
        rows = np.arange(len(self._outcomes))
        sums = np.zeros((self._class_count, len(rows)))
        for voter in voters:
            sums[voter.code, rows_meeting(voter.term, self._bins)] += voter.weight
        behind = sums - sums.max(axis=0)
        is_leading = behind == 0
        right = is_leading[self._outcomes, rows] / is_leading.sum(axis=0)
        odds = np.exp(behind / tuning.QUALITY_SOFTNESS)
        softly_right = odds[self._outcomes, rows] / odds.sum(axis=0)
        accuracy = float(right @ self._accuracy_weights)
        return Score(accuracy, float(softly_right @ self._quality_weights))
