"""Rules compiled to tables: which rules hold for a row, and how far it is from each."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Array
from ..bits import pack_bits
from ..rules.rule import CategoryScale, Condition, Interval, NumericScale, OneOf, RuleSet, Scale

# A gap on a quantity is a share of the training rows. These are the other gaps, on that scale.
WRONG_CATEGORY = 0.3
UNKNOWN_VALUE = 0.15
_LEAST_GAP = 1e-4
_OUT_OF_REACH = 100

NEVER_HOLDS = -1
"""In an arrangement of rules, a place that no rule takes."""
_CACHED_DISTANCES = 1 << 17
"""About as many as stay in the processor's cache."""


def gaps_of(condition: Condition, scale: Scale) -> Array:
    """Return what each bin of the attribute costs the condition: 0 where it holds."""
    gaps = np.full(scale.size, WRONG_CATEGORY, np.float32)
    gaps[scale.missing_bin] = UNKNOWN_VALUE
    if isinstance(condition, OneOf) and isinstance(scale, CategoryScale):
        accepted = set(condition.values)
        if scale.strict:
            gaps[:] = _OUT_OF_REACH
        gaps[: scale.known_bins][[value in accepted for value in scale.categories]] = 0
    elif isinstance(condition, Interval) and isinstance(scale, NumericScale):
        edges = np.array([0, *scale.shares, 1])
        middles = (edges[:-1] + edges[1:]) / 2
        first, last = scale.span(condition)
        outside = np.maximum(edges[first] - middles, middles - edges[last + 1])
        gaps[: scale.known_bins] = outside.clip(_LEAST_GAP)
        gaps[first : last + 1] = 0
    return gaps


class Matcher:
    """Tells which rules hold for rows, and how far the rows are from the others.

    Rows come as one array of bins for each of the rule set's scales, in their order.
    """

    def __init__(self, rules: RuleSet) -> None:
        costs = {
            name: np.zeros((scale.size, len(rules)), np.float32)
            for name, scale in rules.scales.items()
        }
        rules_with: dict[Condition, list[int]] = {}
        for position, rule in enumerate(rules):
            for condition in rule.conditions:
                rules_with.setdefault(condition, []).append(position)
        for condition, positions in rules_with.items():
            name = condition.attribute
            costs[name][:, positions] += gaps_of(condition, rules.scales[name])[:, None]
        self._costs = list(costs.values())
        self._holds = [pack_bits(cost == 0) for cost in self._costs]

    def arranged(self, positions: Array) -> "Matcher":
        """Return a matcher whose bits are those of the rules at these positions."""
        taken = positions != NEVER_HOLDS
        other = copy.copy(self)
        other._holds = [pack_bits((cost == 0)[:, positions] & taken) for cost in self._costs]
        return other

    def among(self, positions: Array) -> "Matcher":
        """Return a matcher that measures distances to the rules at these positions alone."""
        other = copy.copy(self)
        other._costs = [cost.take(positions, axis=1) for cost in self._costs]
        return other

    def holding(self, bins: Sequence[Array]) -> Array:
        """Return words for each row, with a bit set for each rule that matches in full."""
        words: Array = self._holds[0].take(bins[0], axis=0)
        for table, codes in zip(self._holds[1:], bins[1:], strict=True):
            words &= table.take(codes, axis=0)
        return words

    def gaps(self, bins: Sequence[int]) -> Array:
        """Return what each attribute (down) costs each rule (across), for one row."""
        return np.array([table[place] for table, place in zip(self._costs, bins, strict=True)])

    def distances(self, bins: Sequence[Array]) -> Array:
        """Return the summed cost of the unmet conditions, for each row and rule."""
        total: Array = self._costs[0].take(bins[0], axis=0)
        for table, codes in zip(self._costs[1:], bins[1:], strict=True):
            total += table.take(codes, axis=0)
        return total

    def distance_runs(self, bins: Sequence[Array], chosen: Array) -> Iterator[tuple[Array, Array]]:
        """Yield the positions of the flagged rows with their `distances`, a few at a time."""
        rows = np.flatnonzero(chosen)
        rule_count = self._costs[0].shape[1]
        step = max(_CACHED_DISTANCES // rule_count, 1)
        for start in range(0, len(rows), step):
            run = rows[start : start + step]
            yield run, self.distances([codes[run] for codes in bins])
