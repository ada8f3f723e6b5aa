"""The rules as one CASE expression. It gives NULL where no rule matches in full."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..core.column import Category, spell
from ..core.predict.ordered import bounds_of_rules, speaking_of
from ..core.rules.rule import Condition, OneOf, Rule, RuleSet
from ..errors import InputError

Dialect = Literal["sql", "qgis"]


def case_expression(rules: RuleSet, dialect: Dialect) -> str:
    """Return an expression that gives a row's class, from fields named as the attributes."""
    if not rules.deciding.has_expression:
        raise InputError(
            "an ensemble votes, which no CASE expression does; export a single rule set"
        )
    if rules.deciding.ordered:
        return _of_ordered_classes(rules, dialect)
    return _case([(rule, rules.classes[rule.named]) for rule in rules], dialect)


def premise_expression(conditions: Iterable[Condition], dialect: Dialect) -> str:
    """Return an expression that is true where all the conditions hold."""
    return " AND ".join(_test(condition, dialect) for condition in conditions)


def constant(value: Category, dialect: Dialect) -> str:
    """Return a value as a literal. In QGIS, unlike SQL, a backslash is an escape."""
    if not isinstance(value, str):
        return spell(value).upper()
    escaped = value.replace("\\", "\\\\") if dialect == "qgis" else value
    return "'" + escaped.replace("'", "''") + "'"


def _test(condition: Condition, dialect: Dialect) -> str:
    name = '"' + condition.attribute.replace('"', '""') + '"'
    if isinstance(condition, OneOf):
        values = ", ".join(constant(value, dialect) for value in condition.values)
        return f"{name} IN ({values})"
    return " AND ".join(f"{name} {sign} {spell(number)}" for sign, number in condition.comparisons)


def _case(branches: Iterable[tuple[Rule, Category]], dialect: Dialect) -> str:
    """Return an expression that gives the value beside the first rule that matches."""
    lines = [
        f"  WHEN {premise_expression(rule.conditions, dialect)} THEN {constant(value, dialect)}"
        for rule, value in branches
    ]
    return "\n".join(["CASE", *lines, "END"]) if lines else "NULL"


def _of_ordered_classes(rules: RuleSet, dialect: Dialect) -> str:
    """Return an expression that finds the class by counting the steps that a row lies above."""
    upward, named = bounds_of_rules(rules)
    steps = []
    for step in range(1, len(rules.classes)):
        speakers = np.flatnonzero(speaking_of(step, upward, named)).tolist()
        branches = [(rules[place], 1 if upward[place] else 0) for place in speakers]
        steps.append(_case(branches, dialect))
    position = " + ".join(steps)
    labels = [constant(label, dialect) for label in rules.classes]
    if dialect == "qgis":
        return f"array_get(array({', '.join(labels)}), {position})"
    lines = [f"  WHEN {code} THEN {label}" for code, label in enumerate(labels)]
    return "\n".join([f"CASE {position}", *lines, "END"])
