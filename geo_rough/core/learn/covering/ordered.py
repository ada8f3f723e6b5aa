"""Learning rules of the form "at least" and "at most"."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....errors import InputError
from ...rough.approximations import lower
from ...rules.rule import MAX_ORDERED_CLASSES, Rule
from ..binned import Task
from .cover import GrownRule, Search, as_rule, least_support
from .rank import laplace_certainty, most_useful
from .sample import BinnedTable


def union_rules(binned: BinnedTable, directions: Mapping[str, int], task: Task) -> list[Rule]:
    """Return rules for every upward and downward union of classes, the certain ones first.

    `directions` has 1 for each criterion of which more is better, and -1 where less is.
    """
    settings = task.settings
    progress = task.progress
    weights = binned.weights
    class_count = len(binned.totals)
    if class_count > MAX_ORDERED_CLASSES:
        raise InputError(f"ordered classes are limited to {MAX_ORDERED_CLASSES}; merge some")
    total = int(binned.totals.sum())
    sample = binned.training_sample()
    reversed_directions = {name: -direction for name, direction in directions.items()}
    rules: list[GrownRule] = []
    for upward in (True, False):
        accepting = directions if upward else reversed_directions
        search = Search(binned, sample, settings, accepting)
        for step in progress.track("Learning rules", range(1, class_count), class_count - 1):
            union = tuple(range(step, class_count) if upward else range(step))
            members = int(binned.totals[list(union)].sum())
            support = least_support(settings, members, total)
            for rule in search.cover(union, support, progress):
                if rule.support >= support and laplace_certainty(rule, weights) > 0.5:
                    rules.append(rule)

    supports = np.array([rule.support for rule in rules], np.int64)
    matched = np.array([rule.counts.sum() for rule in rules], np.int64)
    certain = lower(supports, matched, settings.admissible_error)
    order = sorted(
        range(len(rules)),
        key=lambda index: (not certain[index], -laplace_certainty(rules[index], weights)),
    )
    ranked = [rules[index] for index in order]
    usefulness = np.zeros(len(rules))
    usefulness[order] = _newly_placed(ranked, binned)
    steps = np.array([_signed_step(rule) for rule in rules], int)
    kept = most_useful(usefulness, steps, settings.list_limit)
    return [as_rule(rules[index], binned) for index in order if index in kept]


def _signed_step(rule: GrownRule) -> int:
    """Return s for a rule for the classes from s up, and -s for one for the classes below s."""
    lowest = rule.concludes[0]
    return lowest if lowest > 0 else -len(rule.concludes)


def _newly_placed(ranked: Sequence[GrownRule], binned: BinnedTable) -> list[int]:
    """Return the objects that each rule is the first to place at its own step, and rightly."""
    table = binned.table
    placed = np.zeros((len(binned.totals), len(table)), bool)
    objects = []
    for rule in ranked:
        step = _signed_step(rule)
        right = np.isin(table.outcomes()[rule.rows], rule.concludes)
        first = ~placed[abs(step), rule.rows]
        objects.append(int(table.counts[rule.rows[right & first]].sum()))
        # To be above one step is to be above the lower ones too, and likewise below.
        implied_steps = slice(1, step + 1) if step > 0 else slice(-step, None)
        placed[implied_steps, rule.rows] = True
    return objects
