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
"""The distance over which a rule's weight in a score falls by a factor of e."""
_PRIOR_ROWS = 2
"""Each rule is counted with this many more rows, in the class shares of the whole table."""


def class_shares(rules: RuleSet) -> Array:
    """Return each rule's class shares, drawn a little towards those of the whole table."""
    counts = np.array([rule.counts for rule in rules], float)
    totals = np.array(rules[0].totals)
    prior_counts = _PRIOR_ROWS * totals / max(totals.sum(), 1)
    shares = (counts + prior_counts) / (counts.sum(axis=1, keepdims=True) + _PRIOR_ROWS)
    for row, rule in zip(shares, rules, strict=True):
        if rule.stated is not None:
            row[:] = (1 - rule.stated) / max(len(row) - 1, 1)
            row[list(rule.concludes)] = rule.stated
    return np.asarray(shares)


class Scorer:
    """Gives a class's share of the vote, or where there is none, its share among the rules nearby.

    The deciding rule alone would give a few steps, and would rank no two of its rows.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, decider: BestRule, code: int) -> None:
        self._matcher = matcher
        self._decider = decider
        self._code = code
        self._is_weighted = rules.deciding.weighted
        sizes = np.array([max(sum(rule.counts), 1) for rule in rules]) ** 0.5
        self._rule_weights = np.array([class_shares(rules)[:, code] * sizes, sizes], np.float32)
        """What each rule weighs for the class, and what it weighs in all."""
        totals = rules[0].totals
        self._prior = totals[code] / max(sum(totals), 1)

    def __call__(self, bins: Sequence[Array]) -> Array:
        """Return each row's score, from 0 to `STEPS`, or `NO_SCORE`."""
        scores = np.full(len(bins[0]), np.nan)
        unscored = self._decider.informed(bins)
        if isinstance(self._decider, Vote):
            sums, overriding = self._decider.sums(bins)
            voted = sums.any(axis=0) | (overriding >= 0)
            shares = np.where(overriding < 0, self._share_of(sums), overriding == self._code)
            scores[voted] = shares[voted]
            unscored &= ~voted
        for rows, distances in self._matcher.distance_runs(bins, unscored):
            weights, least = nearness(distances, REACH)
            own, total = np.einsum("ij,kj->ki", weights, self._rule_weights)
            scores[rows] = np.where(least <= FARTHEST, own / total, np.nan)
        return np.asarray(np.nan_to_num(np.rint(scores * STEPS), nan=NO_SCORE), np.uint16)

    def _share_of(self, sums: Array) -> Array:
        if self._is_weighted:
            odds = np.exp(sums - sums.max(axis=0))
            return np.asarray(odds[self._code] / odds.sum(axis=0))
        # The whole table has one vote, which it shares among the classes.
        return np.asarray((sums[self._code] + self._prior) / (sums.sum(axis=0) + 1))
