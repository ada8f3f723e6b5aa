"""Rules of change that change as many rows as did.

Change is rare, so its rules are learned with balanced classes, and they then conclude it far too
often. Here only the likeliest rules keep a change, up to the amount that was observed.
"""

from collections.abc import Sequence
from dataclasses import replace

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
    listed = [replace(rule, concludes=(stay,)) for rule in rules if rule.conditions]
    listed.append(Rule(0, (), (stay,), objects.totals, ()))
    for end in np.argsort(objects.totals)[::-1].tolist():
        if end != stay and objects.totals[end]:
            listed = _allocated(listed, table, objects, stay, end)
    return listed


def _deciding(rules: Sequence[Rule], objects: Objects, rows: int) -> Array:
    """Return the position of the first rule that each row meets."""
    deciding = np.zeros(rows, np.intp)
    for position in reversed(range(len(rules))):
        bits = objects.meeting(rules[position].conditions).to_bytes(-(-rows // 8), "little")
        meets = np.unpackbits(np.frombuffer(bits, np.uint8), count=rows, bitorder="little")
        deciding[meets.view(bool)] = position
    return deciding


def _allocated(
    rules: list[Rule], table: KnowledgeTable, objects: Objects, stay: int, end: int
) -> list[Rule]:
    deciding = _deciding(rules, objects, len(table))
    changed = table.outcomes() == end
    counts = count_pairs(deciding, changed, (len(rules), 2))
    sizes = counts.sum(axis=1)
    rates = (counts[:, 1] + _PRIOR_ROWS * changed.mean()) / (sizes + _PRIOR_ROWS)
    wanted = objects.totals[end]
    margin = _NEAR_ENOUGH * wanted
    groups = [[rule] for rule in rules]
    for position in np.argsort(-rates, kind="stable").tolist():
        rule = rules[position]
        if wanted <= margin or rates[position] < changed.mean():
            break
        if rule.concludes != (stay,) or not counts[position, 1]:
            continue
        if sizes[position] > wanted + margin:
            rows = np.flatnonzero(deciding == position)
            if narrowed := _narrowed(rule, table.take(rows), changed[rows], wanted):
                narrow, size = narrowed
                met = objects.counts(objects.meeting(narrow.conditions))
                groups[position].insert(0, replace(narrow, concludes=(end,), counts=met))
                wanted -= size
                continue
        # A whole rule is taken if that brings the total nearer.
        if sizes[position] < 2 * wanted:
            groups[position] = [replace(rule, concludes=(end,))]
            wanted -= int(sizes[position])
    return [rule for group in groups for rule in group]


def _narrowed(
    rule: Rule, decided: KnowledgeTable, changed: Array, wanted: int
) -> tuple[Rule, int] | None:
    """Return a rule for the likeliest part of a rule's rows, of about this size, and its size."""
    options = []
    for name in sorted(decided.columns):
        scale = scale_of(decided, name, None)
        if not isinstance(scale, NumericScale) or not scale.cuts:
            continue
        counts = count_pairs(scale.bins(decided.columns[name]), changed, (scale.size, 2))[:-1]
        below = np.cumsum(counts, axis=0)[:-1]
        for side, tallies in (("at_most", below), ("above", counts.sum(axis=0) - below)):
            sizes = tallies.sum(axis=1)
            cut = int(np.abs(sizes - wanted).argmin())
            if wanted / 2 <= sizes[cut] <= wanted * (1 + 2 * _NEAR_ENOUGH):
                interval = Interval(name, **{side: scale.cuts[cut]})
                options.append((tallies[cut, 1] / sizes[cut], int(sizes[cut]), interval))
    if not options:
        return None
    _, size, interval = max(options, key=lambda option: option[0])
    conditions = {each.attribute: each for each in rule.conditions}
    conditions[interval.attribute] = both(conditions.get(interval.attribute, interval), interval)
    return replace(rule, conditions=tuple(conditions.values())), size
