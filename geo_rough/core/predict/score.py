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
_NEARBY_PART = 0.25
"""This much of the share nearby gives a weighted vote its best Brier score, and a higher AUC."""
_NEARBY_RULES = 100
"""Of weighted rules only so many, the main ones, count as nearby. That bounds a score's cost."""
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
    """Gives a class's share of the vote, and its share among the rules nearby.

    The deciding rule alone, or the vote of a few rules, would give a few steps and would rank no
    two rows within one. So a weighted vote is mixed with the share nearby, which also scores the
    rows that have no vote, and all rows of a list.
    """

    def __init__(self, rules: RuleSet, matcher: Matcher, decider: BestRule, code: int) -> None:
        self._decider = decider
        self._code = code
        self._is_weighted = rules.deciding.weighted
        totals = rules[0].totals
        self._prior = totals[code] / max(sum(totals), 1)
        if self._is_weighted:
            rules = rules.renumbered().leading(_NEARBY_RULES)
            matcher = matcher.among(np.array([rule.id - 1 for rule in rules]))
        self._matcher = matcher
        sizes = np.array([max(sum(rule.counts), 1) for rule in rules]) ** 0.5
        self._rule_weights = np.array([class_shares(rules)[:, code] * sizes, sizes], np.float32)
        """What each rule weighs for the class, and what it weighs in all."""

    def __call__(self, bins: Sequence[Array]) -> Array:
        """Return each row's score, from 0 to `STEPS`, or `NO_SCORE`."""
        informed = self._decider.informed(bins)
        if isinstance(self._decider, Vote):
            scores = self._by_vote(bins, informed, *self._decider.sums(bins))
        else:
            scores = self._nearby(bins, informed)
        return np.asarray(np.nan_to_num(np.rint(scores * STEPS), nan=NO_SCORE), np.uint16)

    def _by_vote(
        self, bins: Sequence[Array], informed: Array, sums: Array, overriding: Array
    ) -> Array:
        voted = sums.any(axis=0)
        if self._is_weighted:
            nearby = self._nearby(bins, informed)
            odds = np.exp(sums - sums.max(axis=0))
            shares = odds[self._code] / odds.sum(axis=0)
            shares += _NEARBY_PART * np.nan_to_num(nearby - shares)
        else:
            nearby = self._nearby(bins, informed & ~voted)
            # The whole table has one vote, which it shares among the classes.
            shares = (sums[self._code] + self._prior) / (sums.sum(axis=0) + 1)
        return np.where(overriding >= 0, overriding == self._code, np.where(voted, shares, nearby))

    def _nearby(self, bins: Sequence[Array], chosen: Array) -> Array:
        """Return the class's share among the rules near each chosen row, or else NaN."""
        shares = np.full(len(chosen), np.nan)
        for rows, distances in self._matcher.distance_runs(bins, chosen):
            weights, least = nearness(distances, REACH)
            own, total = np.einsum("ij,kj->ki", weights, self._rule_weights)
            shares[rows] = np.where(least <= FARTHEST, own / total, np.nan)
        return shares
