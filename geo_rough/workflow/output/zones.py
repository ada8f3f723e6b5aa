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
"""What each whole-number score stands for. The last, at `NO_SCORE`, is NaN."""
_NAMES = {
    1: ("all",),
    2: ("low", "high"),
    3: ("low", "moderate", "high"),
    4: ("very low", "low", "high", "very high"),
    5: ("very low", "low", "moderate", "high", "very high"),
}


@dataclass(frozen=True)
class Zones:
    """The zones of a score, as bins whose breaks and labels are settled."""

    bins: Bins

    @staticmethod
    def of(choice: Bins | None, scores: Array) -> "Zones":
        """Return the chosen zones of some whole-number scores. The default is natural breaks."""
        values = SCORES[scores]
        table = KnowledgeTable({"score": Column(values)}, None, np.ones(len(values), np.int64))
        bins = resolve(choice or Bins(method="natural_breaks"), "score", table)
        if choice is None or not choice.breaks:
            bins = replace(bins, breaks=_rounded(bins.breaks))
        if not all(0 <= cut < 1 for cut in bins.breaks):
            raise InputError(
                f"a score runs from 0 to 1, so it cannot be cut at {bins.breaks[-1]:g}"
            )
        numbered = tuple(f"zone {number}" for number in range(1, bins.size + 1))
        return Zones(replace(bins, labels=bins.labels or _NAMES.get(bins.size, numbered)))

    @property
    def of_score(self) -> Array:
        """The zone of each whole-number score, from 0. `NO_SCORE` gets the number of zones."""
        return np.minimum(bin_numbers(Column(SCORES), self.bins.breaks), self.bins.size)

    @property
    def ranges(self) -> list[str]:
        """The scores of each zone in words, as in "0.2 to 0.5"."""
        edges = (0, *self.bins.breaks, 1)
        return [f"{low:g} to {high:g}" for low, high in pairwise(edges)]


def _rounded(breaks: tuple[float, ...]) -> tuple[float, ...]:
    """Return the breaks with two or three decimals, if that keeps every zone's edges apart."""
    for digits in (2, 3):
        cuts = tuple(round(cut, digits) for cut in breaks)
        edges = (0, *cuts, 1)
        if len(set(edges)) == len(edges):
            return cuts
    return breaks
