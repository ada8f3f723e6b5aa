"""Rules learned apart for each value of one attribute, as for each land use before a change."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...errors import NoRuleError, silenced
from ..binning.methods import Bins
from ..rough.table import KnowledgeTable
from ..rules.rule import CategoryScale, OneOf, Rule, RuleSet
from ..rules.scales import scale_of, used_scales, with_cuts_of
from .allocation import at_observed_rates


def rules_given(
    table: KnowledgeTable,
    name: str,
    learn: Callable[[KnowledgeTable], tuple[list[str], RuleSet]],
    like: RuleSet,
    fixed: Mapping[str, Bins],
) -> tuple[list[str], RuleSet]:
    """Every rule starts with a value of `name`. Where nothing else tells, that is all of it."""
    column, others = table.columns[name], table.select(n for n in table.columns if n != name)
    earlier = column.categories or ()
    new = tuple(label for label in table.classes if label not in earlier)
    scales = {name: CategoryScale((*earlier, *new), strict=True)}
    names = {name}
    rules = []

    def class_counts(part: KnowledgeTable) -> tuple[int, ...]:
        return tuple(
            np.bincount(part.outcomes(), part.counts, len(table.classes)).astype(np.int64).tolist()
        )

    for code, value in enumerate(earlier):
        if not len(part := others.take(np.flatnonzero(column.values == code))):
            continue
        counts = class_counts(part)
        found = [Rule(0, (), (int(np.argmax(counts)),), counts, ())]
        if np.count_nonzero(counts) > 1:
            # That nothing tells one value's rows apart says little of the whole.
            with suppress(NoRuleError), silenced():
                reduct, learned = learn(part)
                found, names = list(learned), names | set(reduct)
        if value in table.classes:
            found = at_observed_rates(found, part, table.classes.index(value))
            names |= {each.attribute for rule in found for each in rule.conditions}
        first = OneOf(name, (value,))
        rules += [replace(rule, conditions=(first, *rule.conditions)) for rule in found]
    for label in new:
        # No row has had this class before, so nothing speaks for a change from it.
        stay = table.classes.index(label)
        rules.append(Rule(0, (OneOf(name, (label,)),), (stay,), (0,) * len(table.classes), ()))
    totals = class_counts(table)
    joined = replace(like, rules=tuple(replace(rule, totals=totals) for rule in rules)).renumbered()
    every = {n: scale_of(table, n, fixed.get(n)) for n in sorted(names - {name})} | scales
    used = used_scales(joined, table, with_cuts_of(joined, every), fixed)
    return [each for each in table.columns if each in names], replace(joined, scales=used)
