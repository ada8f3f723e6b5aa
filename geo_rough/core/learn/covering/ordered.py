"""Learning rules of the form "at least" and "at most"."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....errors import InputError
from ....progress import Progress
from ...arrays import Array
from ...rough.approximations import lower
from ...rules.rule import MAX_ORDERED_CLASSES, Rule
from ..settings import Settings
from .cover import GrownRule, Search, as_rule, least_support
from .rank import most_useful, rank
from .sample import Binned


def union_rules(
    binned: Binned,
    weights: Array,
    names: Sequence[str],
    sides: Mapping[str, int],
    settings: Settings,
    progress: Progress,
) -> list[Rule]:
    """The certain ones first."""
    size, total, found = len(binned.totals), int(binned.totals.sum()), list[GrownRule]()
    if size > MAX_ORDERED_CLASSES:
        raise InputError(f"ordered classes are limited to {MAX_ORDERED_CLASSES}; merge some")
    if not settings.admissible_error:
        settings = replace(settings, smoothing=0.0, parsimony=0.0)
    sample = binned.studied(weights)
    for sign in (1, -1):
        search = Search(binned, sample, names, settings, {n: sign * s for n, s in sides.items()})
        for step in progress.track("Learning rules", range(1, size), size - 1):
            union = tuple(range(step, size) if sign > 0 else range(step))
            support = least_support(settings, int(binned.totals[list(union)].sum()), total)
            terms = search.cover(union, support, progress)
            found += [f for f in terms if f.support >= support and rank(f, weights) > 0.5]
    counts = np.array([(each.support, each.counts.sum()) for each in found]).reshape(-1, 2)
    certain = lower(counts[:, 0], counts[:, 1], settings.admissible_error)
    order = sorted(range(len(found)), key=lambda n: (not certain[n], -rank(found[n], weights)))
    # A rule is kept for the rows that it is the first to place at its own step.
    placed, worth = np.zeros((size, len(binned.table)), bool), np.zeros(len(found))
    steps = np.array([each.concludes[0] or -len(each.concludes) for each in found], int)
    for index in order:
        each, step = found[index], steps[index]
        right = np.isin(binned.table.outcomes()[each.rows], each.concludes)
        worth[index] = binned.table.counts[each.rows[right & ~placed[abs(step), each.rows]]].sum()
        placed[slice(1, step + 1) if step > 0 else slice(-step, None), each.rows] = True
    kept = most_useful(worth, steps, settings.rule_limit)
    return [as_rule(found[index], binned) for index in order if index in kept]
