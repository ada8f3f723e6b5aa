"""From terms to a decision list: which are kept, and in what order they are tried."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array
from .cover import GrownRule
from .sample import Binned

_WEAK, _SCRAP, _SOUND_ROWS = 0.25, 12, 100


def rank(found: GrownRule, weights: Array) -> float:
    """Certainty with Laplace's correction, so that 40 of 41 comes before 3 of 3."""
    own = list(found.concludes)
    prior = len(own) / len(weights)
    return float((found.counts[own] @ weights[own] + 2 * prior) / (found.counts @ weights + 2))


def _without_scraps(
    ranked: list[GrownRule], weights: Array, supports: Sequence[int], totals: Array
) -> list[GrownRule]:
    """A small, weak rule does worse than the vote of the rules around it.

    A rare class has little else, so less is asked of its rules, and its best one always stays.
    """
    commonness = np.minimum(totals * len(totals) / totals.sum(), 1)
    kept, seen = [], set()
    for each in ranked:
        (code,), weighed = each.concludes, each.counts * weights
        weak = weighed[code] < (0.5 + _WEAK * commonness[code]) * weighed.sum()
        if (
            code not in seen
            or not weak
            or each.support >= min(_SCRAP * supports[code], _SOUND_ROWS)
        ):
            kept.append(each)
            seen.add(code)
    return kept


def decision_list(
    found: list[GrownRule], binned: Binned, weights: Array, supports: Sequence[int], most: int
) -> list[GrownRule]:
    """The best come first, and those that would hardly ever decide are dropped.

    But a rare class can lie wholly within another rule's admissible error, so a term that wins
    back a quarter of its class goes before that rule.
    """
    decision, counts, totals = binned.table.outcomes(), binned.table.counts, binned.totals
    viable = [
        each
        for each in found
        for (code,) in [each.concludes]
        if each.support >= supports[code]
        and each.support * weights[code] >= max(each.counts * weights)
    ]
    ranked = sorted(viable, key=lambda each: -rank(each, weights))
    ranked = _without_scraps(ranked, weights, supports, totals)
    codes = np.array([*(each.concludes[0] for each in ranked), -1])
    decider, order = np.full(len(decision), -1), list[int]()
    for index, each in enumerate(ranked):
        code, earlier, truth = codes[index], decider[each.rows], decision[each.rows]
        objects, free = counts[each.rows], earlier < 0
        disputed = ~free & (codes[earlier] != code)
        rescued, spoiled = disputed & (truth == code), disputed & (truth == codes[earlier])
        loss = (objects * weights[truth])[spoiled].sum() / weights[code]
        decides = np.bincount(truth[free], objects[free], len(totals))
        if objects[rescued].sum() >= max(supports[code] + 2 * loss, totals[code] / 4):
            place = min(map(order.index, np.unique(earlier[rescued]).tolist()))
            decider[each.rows[~np.isin(earlier, order[:place])]] = index
            order.insert(place, index)
        elif 2 * decides[code] >= supports[code] and decides[code] * weights[code] >= max(
            decides * weights
        ):
            decider[each.rows[free]] = index
            order.append(index)
    right = codes[decider] == decision
    worth = np.bincount(decider[right], (counts * weights[decision])[right], len(ranked))
    useful = most_useful(worth, codes, most)
    return [ranked[index] for index in order if index in useful]


def most_useful(worth: Array, codes: Array, most: int) -> set[int]:
    """Each class's most useful rule, and then the rest by the rows that they get right."""
    by_worth = [index for index in np.argsort(-worth, kind="stable").tolist() if worth[index]]
    firsts = {codes[index]: index for index in reversed(by_worth)}
    return set(sorted(by_worth, key=lambda index: index not in firsts.values())[:most])
