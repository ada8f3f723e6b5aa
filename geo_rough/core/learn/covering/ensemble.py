"""Many rule sets, each on a sample and a reduct of its own. Every matching rule has a vote."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from ....progress import Progress
from ...arrays import Array
from ...rules.rule import Rule
from ..settings import Settings
from .cover import Search, as_rule
from .rank import rank
from .sample import Binned, Sample

_EMPHASIS = 6
_SHUNNED = 0.5
"""The share of attributes that a member does without if it can, so that the reducts differ."""
_LEAST_SUPPORT, _ROWS_PER_SUPPORT = 3, 2_500


def ensemble_rules(
    binned: Binned,
    weights: Array,
    settings: Settings,
    reduct_of: Callable[[Sample, Collection[str]], list[str]],
    progress: Progress,
) -> tuple[set[str], list[Rule]]:
    """The attributes of all the reducts, and the rules, best first.

    Rows on which the vote so far is split or wrong are drawn more often, as in boosting.
    """
    decision, total = binned.table.outcomes(), int(binned.totals.sum())
    member = replace(settings, beta=settings.admissible_error / 2.5, smoothing=2.0, parsimony=0.0)
    for_own, for_any = np.zeros((2, len(decision)))
    names, rules, ranks = set[str](), dict[object, Rule](), dict[object, float]()
    for seed in progress.track("Learning rule sets", range(settings.members), settings.members):
        doubt = 1 - (for_own + 0.01) / (for_any + 0.01 * len(weights)) if seed else 0
        sample = binned.drawn((1 + _EMPHASIS * doubt) * weights[decision], total, seed)
        seeded = np.random.RandomState(seed)
        shunned = [name for name in binned.scales if seeded.random() < _SHUNNED]
        names.update(reduct := reduct_of(sample, shunned))
        drawn = np.bincount(decision[sample.rows], minlength=len(weights))
        least = max(min(_LEAST_SUPPORT, total // 40), len(sample.rows) // _ROWS_PER_SUPPORT, 1)
        search = Search(binned, sample, reduct, member) if reduct else None
        for code in np.flatnonzero(drawn).tolist():
            support = settings.min_support or least * binned.totals[code] / drawn[code]
            for found in search.cover((code,), support, progress) if search else ():
                weighed = found.counts * weights
                fewest = settings.min_support or min(least, 2)
                if found.support >= fewest and weighed[code] >= weighed.max():
                    rule = as_rule(found, binned)
                    key = frozenset(rule.conditions), code
                    rules[key] = replace(rule, votes=rules[key].votes + 1) if key in rules else rule
                    ranks[key] = rank(found, weights)
                    for_any[found.rows] += 1
                    for_own[found.rows] += decision[found.rows] == code
    return names, [rules[key] for key in sorted(rules, key=lambda key: -ranks[key])]
