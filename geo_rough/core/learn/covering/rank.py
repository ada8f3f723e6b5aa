"""From terms to a decision list: which are kept, and in what order they are tried."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from .. import tuning
from .cover import GrownRule
from .sample import BinnedTable

_NO_RULE = -1


def laplace_certainty(rule: GrownRule, weights: Array) -> float:
    """Return the certainty with Laplace's correction, so that 40 of 41 comes before 3 of 3."""
    own = list(rule.concludes)
    prior = len(own) / len(weights)
    return float((rule.counts[own] @ weights[own] + 2 * prior) / (rule.counts @ weights + 2))


def decision_list(
    rules: list[GrownRule], binned: BinnedTable, supports: Sequence[int], max_rules: int
) -> list[GrownRule]:
    """Return the rules that are worth keeping, in the order in which to try them.

    Parameters
    ----------
    rules : list of GrownRule
        Each concludes one class.
    binned : BinnedTable
        The table that they were counted on.
    supports : sequence of int
        The support that a rule of each class needs.
    max_rules : int
    """
    weights = binned.weights
    viable = [rule for rule in rules if _is_viable(rule, weights, supports)]
    ranked = sorted(viable, key=lambda rule: -laplace_certainty(rule, weights))
    ranked = _without_scraps(ranked, weights, supports, binned.totals)
    # The last element is for `_NO_RULE`, and equals no class.
    rule_classes = np.array([*(rule.concludes[0] for rule in ranked), -1])
    order, deciding = _arrange(ranked, rule_classes, binned, weights, supports)

    decision = binned.table.outcomes()
    right = rule_classes[deciding] == decision
    row_weights = binned.table.counts * weights[decision]
    usefulness = np.bincount(deciding[right], row_weights[right], len(ranked))
    kept = most_useful(usefulness, rule_classes, max_rules)
    return [ranked[index] for index in order if index in kept]


def _is_viable(rule: GrownRule, weights: Array, supports: Sequence[int]) -> bool:
    """Return whether a rule has enough support, and no other class outweighs its own."""
    (code,) = rule.concludes
    if rule.support < supports[code]:
        return False
    return bool(rule.support * weights[code] >= max(rule.counts * weights))


def _without_scraps(
    ranked: list[GrownRule], weights: Array, supports: Sequence[int], totals: Array
) -> list[GrownRule]:
    """Drop the small, weak rules, which do worse than the vote of the rules around them.

    A rare class has little else, so less is asked of its rules, and its best one always stays.
    """
    commonness = np.minimum(totals * len(totals) / totals.sum(), 1)
    kept = []
    classes_with_rule = set()
    for rule in ranked:
        (code,) = rule.concludes
        weighted = rule.counts * weights
        weak = weighted[code] < (0.5 + tuning.WEAK_MARGIN * commonness[code]) * weighted.sum()
        small = rule.support < min(tuning.SCRAP_SUPPORTS * supports[code], tuning.SCRAP_ROWS)
        if weak and small and code in classes_with_rule:
            continue
        kept.append(rule)
        classes_with_rule.add(code)
    return kept


def _arrange(
    ranked: list[GrownRule],
    rule_classes: Array,
    binned: BinnedTable,
    weights: Array,
    supports: Sequence[int],
) -> tuple[list[int], Array]:
    """Return the order of the rules, and the rule that decides each row, as positions in `ranked`.

    The best come first, and those that would hardly ever decide are dropped. But a rare class can
    lie wholly within another rule's admissible error, so a rule that wins back a quarter of its
    class goes before that rule.
    """
    decision = binned.table.outcomes()
    totals = binned.totals
    deciding = np.full(len(decision), _NO_RULE)
    order: list[int] = []
    for index, rule in enumerate(ranked):
        code = rule_classes[index]
        truth = decision[rule.rows]
        objects = binned.table.counts[rule.rows]
        earlier = deciding[rule.rows]
        free = earlier == _NO_RULE
        disputed = ~free & (rule_classes[earlier] != code)
        rescued = disputed & (truth == code)
        spoiled = disputed & (truth == rule_classes[earlier])
        loss = (objects * weights[truth])[spoiled].sum() / weights[code]
        if objects[rescued].sum() >= max(supports[code] + 2 * loss, totals[code] / 4):
            overruled = np.unique(earlier[rescued]).tolist()
            place = min(order.index(other) for other in overruled)
            deciding[rule.rows[~np.isin(earlier, order[:place])]] = index
            order.insert(place, index)
            continue
        decided = np.bincount(truth[free], objects[free], len(totals))
        decides_enough = 2 * decided[code] >= supports[code]
        if decides_enough and decided[code] * weights[code] >= max(decided * weights):
            deciding[rule.rows[free]] = index
            order.append(index)
    return order, deciding


def most_useful(usefulness: Array, conclusions: Array, max_rules: int) -> set[int]:
    """Return the rules to keep: the most useful for each conclusion, and then the most useful.

    A rule's `usefulness` is the weight of the rows that it gets right. One with none is never kept.
    """
    leaders = []
    followers = []
    seen = set()
    for index in np.argsort(-usefulness, kind="stable").tolist():
        if not usefulness[index]:
            continue
        if conclusions[index] in seen:
            followers.append(index)
        else:
            leaders.append(index)
            seen.add(conclusions[index])
    return set((leaders + followers)[:max_rules])
