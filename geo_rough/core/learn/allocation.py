"""Rules of change that change as many rows as did.

Change is rare, so its rules are learned with balanced classes, and they then conclude it far too
often. Here only the likeliest rules keep a change, up to the amount that was observed.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, count_pairs
from ..rough.table import KnowledgeTable
from ..rules.compile import both
from ..rules.count import Objects
from ..rules.rule import Interval, NumericScale, Rule
from ..rules.scales import scale_of

_NEAR_ENOUGH = 0.1
"""The share of a transition's rows by which its rules may miss their number."""
_PRIOR_ROWS = 20
"""A rule's rate of change is drawn towards that of all rows, with the weight of this many."""


def at_observed_rates(rules: Sequence[Rule], table: KnowledgeTable, stay: int) -> list[Rule]:
    """Return the rules, each concluding `stay` unless it is among the likeliest for a change.

    Parameters
    ----------
    rules : sequence of Rule
        In the order in which they are tried.
    table : KnowledgeTable
        The rows that had the class `stay` before. Each counts once.
    stay : int
        That class's position.
    """
    objects = Objects(table)
    # The last rule has no condition, so no row is left to the closest rule.
    allocated = [replace(rule, concludes=(stay,)) for rule in rules if rule.conditions]
    allocated.append(Rule(0, (), (stay,), objects.totals, ()))
    commonest_first = np.argsort(objects.totals)[::-1].tolist()
    for end in commonest_first:
        if end != stay and objects.totals[end]:
            allocated = _allocated(allocated, table, objects, stay, end)
    return allocated


def _deciding(rules: Sequence[Rule], objects: Objects, rows: int) -> Array:
    """Return the position of the first rule that each row meets."""
    deciding = np.zeros(rows, np.intp)
    byte_count = math.ceil(rows / 8)
    for position in reversed(range(len(rules))):
        bits = objects.meeting(rules[position].conditions).to_bytes(byte_count, "little")
        meets = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows, bitorder="little")
        deciding[meets.view(bool)] = position
    return deciding


def _allocated(
    rules: list[Rule], table: KnowledgeTable, objects: Objects, stay: int, end: int
) -> list[Rule]:
    """Return the rules, with the likeliest concluding `end` for about as many rows as had it."""
    deciding = _deciding(rules, objects, len(table))
    changed = table.outcomes() == end
    counts = count_pairs(deciding, changed, (len(rules), 2))
    sizes = counts.sum(axis=1)
    changes = counts[:, 1]
    overall_rate = changed.mean()
    rates = (changes + _PRIOR_ROWS * overall_rate) / (sizes + _PRIOR_ROWS)
    quota = objects.totals[end]
    margin = _NEAR_ENOUGH * quota
    replacements = [[rule] for rule in rules]
    for position in np.argsort(-rates, kind="stable").tolist():
        rule = rules[position]
        if quota <= margin or rates[position] < overall_rate:
            break
        if rule.concludes != (stay,) or not changes[position]:
            continue
        if sizes[position] > quota + margin:
            rows = np.flatnonzero(deciding == position)
            if narrowed := _narrowed(rule, table.take(rows), changed[rows], quota):
                narrow, size = narrowed
                met = objects.counts(objects.meeting(narrow.conditions))
                replacements[position] = [replace(narrow, concludes=(end,), counts=met), rule]
                quota -= size
                continue
        # A whole rule is taken if that brings the total nearer.
        if sizes[position] < 2 * quota:
            replacements[position] = [replace(rule, concludes=(end,))]
            quota -= int(sizes[position])
    return [rule for replacement in replacements for rule in replacement]


class _Part(NamedTuple):
    """The rows that meet one more condition, and their rate of change."""

    interval: Interval
    size: int
    rate: float


def _narrowed(
    rule: Rule, decided: KnowledgeTable, changed: Array, quota: int
) -> tuple[Rule, int] | None:
    """Return a rule for the likeliest part of a rule's rows, of about this size, and its size."""
    parts = []
    for name in sorted(decided.columns):
        scale = scale_of(decided, name, None)
        if not isinstance(scale, NumericScale) or not scale.cuts:
            continue
        counts = count_pairs(scale.bins(decided.columns[name]), changed, (scale.size, 2))
        counts = counts[: scale.known_bins]
        below = np.cumsum(counts, axis=0)[:-1]
        above = counts.sum(axis=0) - below
        for side, tallies in (("at_most", below), ("above", above)):
            sizes = tallies.sum(axis=1)
            cut = int(np.abs(sizes - quota).argmin())
            if quota / 2 <= sizes[cut] <= quota * (1 + 2 * _NEAR_ENOUGH):
                interval = Interval(name, **{side: scale.cuts[cut]})
                parts.append(_Part(interval, int(sizes[cut]), tallies[cut, 1] / sizes[cut]))
    if not parts:
        return None
    best = max(parts, key=lambda part: part.rate)
    name = best.interval.attribute
    conditions = {condition.attribute: condition for condition in rule.conditions}
    conditions[name] = both(conditions.get(name, best.interval), best.interval)
    return replace(rule, conditions=tuple(conditions.values())), best.size
