"""Many rule sets, each on a sample and a reduct of its own. Every matching rule has a vote."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from ....progress import Progress
from ...arrays import Array
from ...rules.rule import Rule
from ..settings import Settings
from .cover import GrownRule, Search, as_rule
from .rank import laplace_certainty
from .sample import Binned, Sample

_EMPHASIS = 6
"""A row on which the vote is all wrong is drawn this much more often, on top of once."""
_PRIOR_VOTES = 0.01
"""Each class starts with this vote on each row, so that a row without votes is in doubt."""
_AVOIDED_SHARE = 0.5
"""The share of attributes that a member does without if it can, so that the reducts differ."""
_MIN_SUPPORT = 3
_ROWS_PER_SUPPORT = 2_500


def ensemble_rules(
    binned: Binned,
    weights: Array,
    settings: Settings,
    reduct_of: Callable[[Sample, Collection[str]], list[str]],
    progress: Progress,
) -> tuple[set[str], list[Rule]]:
    """Return the attributes of all the members' reducts, and their rules, best first.

    Rows on which the vote so far is split or wrong are drawn more often, as in boosting.
    `reduct_of` takes a member's sample and the attributes that it should avoid.
    """
    decision = binned.table.outcomes()
    total = int(binned.totals.sum())
    member_settings = replace(
        settings, beta=settings.admissible_error / 2.5, smoothing=2.0, parsimony=0.0
    )
    right_votes = np.zeros(len(decision))
    all_votes = np.zeros(len(decision))
    names: set[str] = set()
    rules: dict[object, Rule] = {}
    certainties: dict[object, float] = {}
    for member in progress.track("Learning rule sets", range(settings.members), settings.members):
        row_weights = weights[decision]
        if member > 0:
            doubt = 1 - (right_votes + _PRIOR_VOTES) / (all_votes + _PRIOR_VOTES * len(weights))
            row_weights = (1 + _EMPHASIS * doubt) * row_weights
        sample = binned.bootstrap_sample(row_weights, total, seed=member)
        generator = np.random.RandomState(member)
        avoided = [name for name in binned.scales if generator.random() < _AVOIDED_SHARE]
        reduct = reduct_of(sample, avoided)
        if not reduct:
            continue
        names.update(reduct)
        for grown in _member_rules(binned, sample, reduct, weights, member_settings, progress):
            (code,) = grown.concludes
            rule = as_rule(grown, binned)
            key = (frozenset(rule.conditions), code)
            if key in rules:
                rule = replace(rule, votes=rules[key].votes + 1)
            rules[key] = rule
            certainties[key] = laplace_certainty(grown, weights)
            all_votes[grown.rows] += 1
            right_votes[grown.rows[decision[grown.rows] == code]] += 1
    best_first = sorted(rules, key=lambda key: -certainties[key])
    return names, [rules[key] for key in best_first]


def _member_rules(
    binned: Binned,
    sample: Sample,
    reduct: list[str],
    weights: Array,
    settings: Settings,
    progress: Progress,
) -> Iterator[GrownRule]:
    """Yield one member's rules, if they hold on the whole table."""
    total = int(binned.totals.sum())
    class_draws = np.bincount(binned.table.outcomes()[sample.rows], minlength=len(weights))
    sample_support = max(min(_MIN_SUPPORT, total // 40), len(sample.rows) // _ROWS_PER_SUPPORT, 1)
    table_support = settings.min_support or min(sample_support, 2)
    search = Search(binned, sample, reduct, settings)
    for code in np.flatnonzero(class_draws).tolist():
        support = settings.min_support or sample_support * binned.totals[code] / class_draws[code]
        for grown in search.cover((code,), support, progress):
            weighted = grown.counts * weights
            if grown.support >= table_support and weighted[code] >= weighted.max():
                yield grown
