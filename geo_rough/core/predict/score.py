"""A continuous score for one class, from any rule set."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..rules.rule import RuleSet
from .first_match import FARTHEST, BestRule, nearness
from .match import Matcher
from .vote import Vote

STEPS = 10_000
"""A score is a whole number from 0 up to this."""
NO_SCORE = STEPS + 1
"""The score of a row that has none."""
REACH = 0.12
_CACHED_COSTS = 1 << 17


def class_shares(rules: RuleSet) -> Array:
    """For each rule, its classes' shares, drawn a little towards those of the whole table."""
    counts, totals = np.array([rule.counts for rule in rules], float), np.array(rules[0].totals)
    shares = (counts + 2 * totals / max(totals.sum(), 1)) / (counts.sum(axis=1, keepdims=True) + 2)
    for row, rule in zip(shares, rules, strict=True):
        if rule.stated is not None:
            row[:] = (1 - rule.stated) / max(len(row) - 1, 1)
            row[list(rule.concludes)] = rule.stated
    return np.asarray(shares)


class Scorer:
    """The class's share among the rules nearby, or in an ensemble among the votes.

    The deciding rule alone would give a few steps, and would rank no two of its rows.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, decider: BestRule, code: int) -> None:
        self._matcher, self._decider, self._code = matcher, decider, code
        rows = np.array([max(sum(rule.counts), 1) for rule in rules]) ** 0.5
        self._sums = np.array([class_shares(rules)[:, code] * rows, rows], np.float32)
        self._prior = rules[0].totals[code] / max(sum(rules[0].totals), 1)

    def __call__(self, bins: Sequence[Array]) -> Array:
        scores = np.full(len(bins[0]), np.nan)
        wanted = self._decider.informed(bins)
        if isinstance(self._decider, Vote):
            votes = self._decider.votes(bins)
            voted = votes.any(axis=1)
            scores[voted] = (votes[voted, self._code] + self._prior) / (
                votes[voted].sum(axis=1) + 1
            )
            wanted &= ~voted
        rows, step = np.flatnonzero(wanted), max(_CACHED_COSTS // self._sums.shape[1], 1)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            weights, least = nearness(
                self._matcher.distances([codes[part] for codes in bins]), REACH
            )
            own, total = np.einsum("ij,kj->ki", weights, self._sums)
            scores[part] = np.where(least <= FARTHEST, own / total, np.nan)
        return np.asarray(np.nan_to_num(np.rint(scores * STEPS), nan=NO_SCORE), np.uint16)
