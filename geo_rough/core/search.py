"""The search for rules on a reduct: cover each class, rank the terms, keep those that decide."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..progress import Progress
from .approximations import check_beta
from .columns import Array
from .covering import Coverer, Goal
from .rules import NumericScale, Scale
from .table import KnowledgeTable


@dataclass(frozen=True)
class Settings:
    """How rules are learned. benchmarks/defaults.py cross-validates these values."""

    beta: float = 0.05
    min_support: int | None = None
    """By default it grows with the table: see `goal`."""
    coarse_bins: int = 7
    smoothing: float = 12.0
    breadth: float = 1.3
    parsimony: float = 0.01
    shake: float = 0.1
    """Noise, in standard deviations, that rules on separable classes should withstand."""

    def __post_init__(self) -> None:
        check_beta(self.beta)
        if self.min_support is not None and self.min_support < 1:
            raise InputError(f"min_support must be 1 or more, not {self.min_support}")

    def goal(self, members: int, rows: int) -> Goal:
        # A share of the rows bounds the number of rules, and so keeps covering linear.
        usual = min(round(max(min(3, rows / 40), rows**0.5 / 10, rows / 1000)), members // 4)
        support = self.min_support or max(usual, 1)
        # Imagined rows must not outweigh the real ones of a textbook-sized table.
        smoothing = min(self.smoothing, rows / 50)
        return Goal(self.beta, support, members / rows, smoothing, self.breadth, self.parsimony)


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
    error: float
    """The share of training rows that no rule matches, or that the first match gets wrong."""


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
        return Search([], [], 1.0)
    # RandomState's stream is frozen, so every NumPy gives the same model.
    objects = np.random.RandomState(0).permutation(np.repeat(np.arange(len(table)), table.counts))
    decision = table.outcomes()[objects]
    coverer = Coverer(
        [seen[name][objects] for name in names],
        [scale.size for scale in scales.values()],
        [isinstance(scale, NumericScale) for scale in scales.values()],
    )
    totals = np.bincount(decision)
    goals = [settings.goal(int(total), len(decision)) for total in totals]
    found = []
    for code, goal in enumerate(goals):
        for masks, rows in coverer.cover(decision == code, goal):
            progress.report("Learning rules", totals[:code].sum() / len(decision))
            term = {names[index]: mask for index, mask in masks.items()}
            if seen is not true:
                holds = np.logical_and.reduce([mask[true[name]] for name, mask in term.items()])
                rows = np.flatnonzero(holds[objects])
            counts = np.bincount(decision[rows], minlength=len(totals))
            if counts[code] >= max(counts.max(), goal.min_support):
                found.append(Found(term, code, rows.astype(np.int32), counts))
    progress.report("Learning rules", 1.0)
    undecided, kept, right = np.ones(len(decision), bool), [], 0
    for each in sorted(found, key=lambda each: -each.rank):
        decides = np.bincount(decision[each.rows[undecided[each.rows]]], minlength=len(totals))
        if decides[each.code] >= max(decides.max(), (goals[each.code].min_support + 1) // 2):
            kept.append(each)
            undecided[each.rows] = False
            right += int(decides[each.code])
    return Search(names, kept, 1 - right / len(decision))
