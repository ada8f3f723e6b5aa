"""Zones cut from a score, from very low to very high."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Array
from ...core.binning.cuts import bin_numbers
from ...core.binning.methods import Bins, resolve
from ...core.column import Column
from ...core.predict.score import STEPS
from ...core.rough.table import KnowledgeTable
from ...errors import InputError

SCORES = np.append(np.arange(STEPS + 1) / STEPS, np.nan)
"""What each whole-number score stands for."""
_NAMES = {
    1: ("all",),
    2: ("low", "high"),
    3: ("low", "moderate", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "moderate", "high", "very high"),
}


@dataclass(frozen=True)
class Zones:
    bins: Bins

    @staticmethod
    def of(choice: Bins | None, scores: Array) -> "Zones":
        """By default, five natural breaks of the scores."""
        values = SCORES[scores]
        table = KnowledgeTable({"score": Column(values)}, None, np.ones(len(values), np.int64))
        bins = resolve(choice or Bins(method="natural_breaks"), "score", table)
        if not (choice and choice.breaks):
            shorter = (tuple(round(cut, digits) for cut in bins.breaks) for digits in (2, 3))
            apart = (cuts for cuts in shorter if len({0, *cuts, 1}) == len(cuts) + 2)
            bins = replace(bins, breaks=next(apart, bins.breaks))
        if not all(0 <= cut < 1 for cut in bins.breaks):
            raise InputError(
                f"a score runs from 0 to 1, so it cannot be cut at {bins.breaks[-1]:g}"
            )
        numbered = tuple(f"zone {n + 1}" for n in range(bins.size))
        return Zones(replace(bins, labels=bins.labels or _NAMES.get(bins.size, numbered)))

    @property
    def of_score(self) -> Array:
        """Each whole-number score's zone, from 0. No score gets the number of zones."""
        return np.minimum(bin_numbers(Column(SCORES), self.bins.breaks), self.bins.size)

    @property
    def ranges(self) -> list[str]:
        edges = (0, *self.bins.breaks, 1)
        return [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
