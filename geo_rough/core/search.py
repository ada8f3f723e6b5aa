"""The search for rules on a reduct: cover each class, rank the terms, keep those that decide."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..progress import Progress
from .columns import Array
from .covering import Coverer, Goal, unmet
from .rules import NumericScale, Scale
from .settings import Settings
from .table import KnowledgeTable

_STUDIED_ROWS, _STUDIED_PER_CLASS = 60_000, 100


def _goal(settings: Settings, members: int, rows: int) -> Goal:
    # A share of the rows bounds the number of rules, and so keeps their cost linear.
    usual = min(round(max(min(3, rows / 40), rows**0.5 / 10, rows / 1000)), members // 4)
    # Imagined rows must not outweigh the real ones of a textbook-sized table.
    smoothing = min(settings.smoothing, rows / 50)
    return Goal(
        settings.admissible_error,
        settings.min_support or max(usual, 1),
        members / rows,
        smoothing,
        settings.breadth,
        settings.parsimony,
    )


@dataclass(frozen=True, eq=False)
class Found:
    term: dict[str, Array]
    """For each attribute tested, a mask of the bins accepted."""
    code: int
    rows: Array
    counts: Array

    @property
    def rank(self) -> float:
        """Certainty with Laplace's correction, so that 40 of 41 comes before 3 of 3."""
        return float((self.counts[self.code] + 2 / len(self.counts)) / (len(self.rows) + 2))


@dataclass(frozen=True)
class Search:
    reduct: list[str]
    rules: list[Found]
    errors: Array
    """For each class, the rows that no rule matches, or that the first match gets wrong."""


def find_rules(
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    seen: Mapping[str, Array],
    true: Mapping[str, Array],
    settings: Settings,
    progress: Progress,
) -> Search:
    """Terms are grown on the `seen` bins, and always counted on the `true` ones."""
    names = list(scales)
    if not names:
        return Search([], [], np.bincount(table.outcomes(), table.counts))
    # RandomState's stream is frozen, so every NumPy gives the same model.
    objects = np.random.RandomState(0).permutation(np.repeat(np.arange(len(table)), table.counts))
    decision = table.outcomes()[objects]
    totals = np.bincount(decision)
    goals = [_goal(settings, int(total), len(decision)) for total in totals]
    studied = _studied(decision)
    coverer = Coverer(
        [seen[name][objects[studied]] for name in names],
        [scale.size for scale in scales.values()],
        [isinstance(scale, NumericScale) for scale in scales.values()],
    )
    bins, found = {name: true[name][objects] for name in names}, []
    for code, goal in enumerate(goals):
        members = decision[studied] == code
        support = max(round(goal.min_support * members.sum() / max(totals[code], 1)), 1)
        for masks in coverer.cover(members, replace(goal, min_support=support)):
            progress.report("Learning rules", totals[:code].sum() / len(decision))
            term = {names[index]: mask for index, mask in masks.items()}
            failures = functools.reduce(np.bitwise_or, (unmet(bins[n], m) for n, m in term.items()))
            rows = np.flatnonzero(failures == 0).astype(np.int32)
            counts = np.bincount(decision[rows], minlength=len(totals))
            if counts[code] >= max(counts.max(), goal.min_support):
                found.append(Found(term, code, rows, counts))
    progress.report("Learning rules", 1.0)
    return Search(names, *_decision_list(found, decision, goals))


def _decision_list(
    found: list[Found], decision: Array, goals: list[Goal]
) -> tuple[list[Found], Array]:
    """The terms in the order in which they are tried, and each class's errors.

    The best come first, and those that would hardly ever decide are dropped. But a rare class can
    lie wholly within another rule's admissible error, so a term that wins back a quarter of its
    class goes before that rule.
    """
    ranked = sorted(found, key=lambda each: -each.rank)
    codes, decider = np.array([*(each.code for each in ranked), -1]), np.full(len(decision), -1)
    order: list[int] = []
    totals = np.bincount(decision)
    for index, each in enumerate(ranked):
        support, earlier, truth = (
            goals[each.code].min_support,
            decider[each.rows],
            decision[each.rows],
        )
        disputed = (earlier >= 0) & (codes[earlier] != each.code)
        rescued, spoiled = disputed & (truth == each.code), disputed & (truth == codes[earlier])
        decides = np.bincount(truth[earlier < 0], minlength=len(goals))
        if rescued.sum() >= max(support + 2 * spoiled.sum(), totals[each.code] / 4):
            place = min(map(order.index, np.unique(earlier[rescued]).tolist()))
            decider[each.rows[~np.isin(earlier, order[:place])]] = index
            order.insert(place, index)
        elif decides[each.code] >= max(decides.max(), (support + 1) // 2):
            decider[each.rows[earlier < 0]] = index
            order.append(index)
    deciding = set(np.unique(decider).tolist())
    errors = np.bincount(decision[codes[decider] != decision], minlength=len(goals))
    return [ranked[index] for index in order if index in deciding], errors


def _studied(decision: Array) -> Array:
    """The shuffled rows that terms are grown on: the first ones, and enough of each rare class."""
    studied = np.arange(len(decision)) < _STUDIED_ROWS
    for code in range(int(decision.max()) + 1):
        studied[np.flatnonzero(decision == code)[:_STUDIED_PER_CLASS]] = True
    return np.flatnonzero(studied)
