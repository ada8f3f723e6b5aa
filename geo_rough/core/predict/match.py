"""Rules compiled to tables: which rules hold for a row, and how far it is from each."""

import copy
from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..bits import pack_bits
from ..rules.rule import CategoryScale, Condition, Interval, NumericScale, OneOf, RuleSet, Scale

WRONG_CATEGORY = 0.3
UNKNOWN_VALUE = 0.15
_LEAST_GAP = 1e-4
_OUT_OF_REACH = 100


def gaps_of(condition: Condition, scale: Scale) -> Array:
    """What each bin of the attribute costs the condition: 0 where it holds."""
    gaps = np.full(scale.size, WRONG_CATEGORY, np.float32)
    gaps[-1] = UNKNOWN_VALUE
    if isinstance(condition, OneOf) and isinstance(scale, CategoryScale):
        accepted = set(condition.values)
        if scale.strict:
            gaps[:] = _OUT_OF_REACH
        gaps[:-2][[value in accepted for value in scale.categories]] = 0
    elif isinstance(condition, Interval) and isinstance(scale, NumericScale):
        edges = np.array([0, *scale.shares, 1])
        middles = (edges[:-1] + edges[1:]) / 2
        first, last = scale.span(condition)
        gaps[:-1] = np.maximum(edges[first] - middles, middles - edges[last + 1]).clip(_LEAST_GAP)
        gaps[first : last + 1] = 0
    return gaps


class Matcher:
    """Rows come as one array of bins for each of the rule set's scales, in their order."""

    def __init__(self, rules: RuleSet) -> None:
        costs = {
            name: np.zeros((scale.size, len(rules)), np.float32)
            for name, scale in rules.scales.items()
        }
        users: dict[Condition, list[int]] = {}
        for index, rule in enumerate(rules):
            for condition in rule.conditions:
                users.setdefault(condition, []).append(index)
        for condition, places in users.items():
            name = condition.attribute
            costs[name][:, places] += gaps_of(condition, rules.scales[name])[:, None]
        self._costs = list(costs.values())
        self._holds = [pack_bits(cost == 0) for cost in self._costs]

    def arranged(self, positions: Array) -> "Matcher":
        """One whose bits are those of the rules at these positions. -1 never holds."""
        other = copy.copy(self)
        other._holds = [
            pack_bits((cost == 0)[:, positions] & (positions >= 0)) for cost in self._costs
        ]
        return other

    def among(self, positions: Array) -> "Matcher":
        """One that measures distances to the rules at these positions alone."""
        other = copy.copy(self)
        other._costs = [cost.take(positions, axis=1) for cost in self._costs]
        return other

    def holding(self, bins: Sequence[Array]) -> Array:
        """For each row, one bit for each rule that matches in full."""
        words: Array = self._holds[0].take(bins[0], axis=0)
        for table, codes in zip(self._holds[1:], bins[1:], strict=True):
            words &= table.take(codes, axis=0)
        return words

    def gaps(self, bins: Sequence[int]) -> Array:
        """For one row, what each attribute (down) costs each rule (across)."""
        return np.array([table[place] for table, place in zip(self._costs, bins, strict=True)])

    def distances(self, bins: Sequence[Array]) -> Array:
        """For each row and rule, the summed cost of the unmet conditions."""
        total: Array = self._costs[0].take(bins[0], axis=0)
        for table, codes in zip(self._costs[1:], bins[1:], strict=True):
            total += table.take(codes, axis=0)
        return total
