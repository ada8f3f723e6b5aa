"""Rules learned apart for each value of one attribute, as for each land use before a change."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...errors import NoRuleError, silenced
from ..binning.methods import Bins
from ..rough.table import KnowledgeTable
from ..rules.rule import CategoryScale, OneOf, Rule, RuleSet
from ..rules.scales import scale_of, used_scales, with_cuts_of
from .allocation import at_observed_rates
from .binned import class_totals

Learn: TypeAlias = Callable[[KnowledgeTable], RuleSet]


def rules_given(
    table: KnowledgeTable, name: str, learn: Learn, like: RuleSet, fixed: Mapping[str, Bins]
) -> tuple[list[str], RuleSet]:
    """Return the attributes used, and rules that each start with one value of an attribute.

    Where nothing else tells the classes apart, that value is a rule's only condition.

    Parameters
    ----------
    table : KnowledgeTable
    name : str
        The attribute, which holds categories.
    learn : callable
        It takes the rows of one value, and returns their rules.
    like : RuleSet
        The result takes everything from this but its rules and scales.
    fixed : mapping of str to Bins
        The user's own bins.
    """
    column = table.columns[name]
    others = table.select(other for other in table.columns if other != name)
    values = column.categories or ()
    attributes = {name}
    rules = []
    for code, value in enumerate(values):
        part = others.take(np.flatnonzero(column.values == code))
        if not len(part):
            continue
        part_rules = _rules_of_part(part, learn)
        if value in table.classes:
            part_rules = at_observed_rates(part_rules, part, table.classes.index(value))
        for rule in part_rules:
            attributes.update(condition.attribute for condition in rule.conditions)
            rules.append(replace(rule, conditions=(OneOf(name, (value,)), *rule.conditions)))

    new_classes = tuple(label for label in table.classes if label not in values)
    no_objects = (0,) * len(table.classes)
    for label in new_classes:
        # No row has had this class before, so nothing speaks for a change from it.
        stay = table.classes.index(label)
        rules.append(Rule(0, (OneOf(name, (label,)),), (stay,), no_objects, ()))

    totals = _class_counts(table)
    joined = replace(like, rules=tuple(replace(rule, totals=totals) for rule in rules)).renumbered()
    scales = {
        other: scale_of(table, other, fixed.get(other)) for other in sorted(attributes - {name})
    }
    scales[name] = CategoryScale((*values, *new_classes), strict=True)
    used = used_scales(joined, table, with_cuts_of(joined, scales), fixed)
    in_order = [attribute for attribute in table.columns if attribute in attributes]
    return in_order, replace(joined, scales=used)


def _rules_of_part(part: KnowledgeTable, learn: Learn) -> list[Rule]:
    """Return the rules of some rows, or else one unconditional rule for the commonest class."""
    counts = _class_counts(part)
    if np.count_nonzero(counts) > 1:
        # That nothing tells one value's rows apart says little of the whole.
        with suppress(NoRuleError), silenced():
            return list(learn(part))
    commonest = int(np.argmax(counts))
    return [Rule(0, (), (commonest,), counts, ())]


def _class_counts(table: KnowledgeTable) -> tuple[int, ...]:
    return tuple(class_totals(table).tolist())
