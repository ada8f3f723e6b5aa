"""The rules as one expression. It gives NULL where no rule matches in full."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from ..core.column import Category, spell
from ..core.predict.ordered import bounds_of_rules, speaking_of
from ..core.rules.rule import Condition, OneOf, Rule, RuleSet

Dialect = Literal["sql", "qgis"]

_TERMS_IN_A_SUM = 50
"""Longer sums are put in brackets by parts, as SQLite refuses expressions that nest 1,000 deep."""


def case_expression(rules: RuleSet, dialect: Dialect) -> str:
    """Return an expression that gives a row's class, from fields named as the attributes."""
    if rules.deciding.ordered:
        return _of_ordered_classes(rules, dialect)
    labels = [constant(label, dialect) for label in rules.classes]
    in_turn = [rule for rule in rules if rule.overrides or not rules.deciding.votes]
    branches = [(rule, labels[rule.named]) for rule in in_turn]
    return _case(branches, rules, dialect, otherwise=_by_vote(rules, labels, dialect))


def deciding_rule_expression(rules: RuleSet) -> str:
    """Return a QGIS expression that gives the number of the rule that decides a vote."""
    by_class = []
    for code in range(len(rules.classes)):
        own = [rule for rule in rules if rule.named == code and not rule.overrides]
        own.sort(key=lambda rule: -(rule.weight or 0))
        by_class.append(_case([(rule, str(rule.id)) for rule in own], rules, "qgis"))
    overriding = [(rule, str(rule.id)) for rule in rules if rule.overrides]
    return _case(overriding, rules, "qgis", otherwise=_by_vote(rules, by_class, "qgis"))


def premise_expression(conditions: Iterable[Condition], rules: RuleSet, dialect: Dialect) -> str:
    """Return an expression that is true where all the conditions hold."""
    return " AND ".join(_test(condition, rules, dialect) for condition in conditions)


def constant(value: Category, dialect: Dialect) -> str:
    """Return a value as a literal. In QGIS, unlike SQL, a backslash is an escape."""
    if not isinstance(value, str):
        return spell(value).upper()
    escaped = value.replace("\\", "\\\\") if dialect == "qgis" else value
    return "'" + escaped.replace("'", "''") + "'"


def _field(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _test(condition: Condition, rules: RuleSet, dialect: Dialect) -> str:
    name = _field(condition.attribute)
    if isinstance(condition, OneOf):
        values = ", ".join(constant(value, dialect) for value in condition.values)
        return f"{name} IN ({values})"
    if pair := rules.scales[condition.attribute].pair:
        first, second = map(_field, pair)
        # The factor keeps whole numbers from overflowing, and from being divided as such.
        name = f"(1.0 * {first} - {second}) / NULLIF(1.0 * {first} + {second}, 0)"
    return " AND ".join(f"{name} {sign} {spell(number)}" for sign, number in condition.comparisons)


def _case(
    branches: Iterable[tuple[Rule, str]], rules: RuleSet, dialect: Dialect, otherwise: str = ""
) -> str:
    """Return an expression that gives the value beside the first rule that matches."""
    lines = [
        f"  WHEN {premise_expression(rule.conditions, rules, dialect)} THEN {value}"
        for rule, value in branches
    ]
    if not lines:
        return otherwise or "NULL"
    if otherwise:
        lines.append(f"  ELSE {otherwise}")
    return "\n".join(["CASE", *lines, "END"])


def _by_vote(rules: RuleSet, values: Sequence[str], dialect: Dialect) -> str:
    """Return an expression that gives the value of the class with the greatest sum, if rules vote.

    The sums are in hundredths, so that they are exact and tie as they do in the engine.
    """
    terms: dict[int, list[str]] = {code: [] for code in range(len(values))}
    for rule in rules if rules.deciding.votes else ():
        premise = premise_expression(rule.conditions, rules, dialect)
        if not rule.overrides:
            terms[rule.named].append(f"CASE WHEN {premise} THEN {rule.hundredths} ELSE 0 END")
    sums = {code: _sum(own) for code, own in terms.items() if own}
    if not sums:
        return ""
    if dialect == "qgis":
        listed = ",\n".join(f"  {total}" for total in sums.values())
        choices = "".join(
            f"  WHEN @sums[{place}] = array_max(@sums) THEN {values[code]}\n"
            for place, code in enumerate(sums)
        )
        winner = f"CASE\n  WHEN array_max(@sums) = 0 THEN NULL\n{choices}END"
        return f"with_variable('sums', array(\n{listed}\n), {winner})"
    selects = "\n  UNION ALL\n".join(
        f"  SELECT {values[code]} AS gr_label, {code} AS gr_place,\n    {total} AS gr_sum"
        for code, total in sums.items()
    )
    best = "WHERE gr_sum > 0 ORDER BY gr_sum DESC, gr_place LIMIT 1"
    # Every name and value in it has been quoted by `_field` or `constant`.
    return f"(SELECT gr_label FROM (\n{selects}\n) AS gr_vote {best})"  # nosec B608


def _sum(terms: Sequence[str]) -> str:
    if len(terms) <= _TERMS_IN_A_SUM:
        return "\n    + ".join(terms)
    starts = range(0, len(terms), _TERMS_IN_A_SUM)
    return _sum([f"({_sum(terms[start : start + _TERMS_IN_A_SUM])})" for start in starts])


def _of_ordered_classes(rules: RuleSet, dialect: Dialect) -> str:
    """Return an expression that finds the class by counting the steps that a row lies above."""
    upward, named = bounds_of_rules(rules)
    steps = []
    for step in range(1, len(rules.classes)):
        speakers = np.flatnonzero(speaking_of(step, upward, named)).tolist()
        branches = [(rules[place], "1" if upward[place] else "0") for place in speakers]
        steps.append(_case(branches, rules, dialect))
    position = " + ".join(steps)
    labels = [constant(label, dialect) for label in rules.classes]
    if dialect == "qgis":
        return f"array_get(array({', '.join(labels)}), {position})"
    lines = [f"  WHEN {code} THEN {label}" for code, label in enumerate(labels)]
    return "\n".join([f"CASE {position}", *lines, "END"])
