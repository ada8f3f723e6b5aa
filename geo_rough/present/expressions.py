"""The rules as one CASE expression. It gives NULL where no rule matches in full."""

from collections.abc import Iterable
from typing import Literal

from ..core.column import Category, spell
from ..core.predict.ordered import bounds_of_rules, speaking_of
from ..core.rules.format import bounds_of
from ..core.rules.rule import Condition, OneOf, Rule, RuleSet
from ..errors import InputError

Dialect = Literal["sql", "qgis"]


def constant(value: Category, dialect: Dialect) -> str:
    if not isinstance(value, str):
        return spell(value).upper()
    escaped = value.replace("\\", "\\\\") if dialect == "qgis" else value
    return "'" + escaped.replace("'", "''") + "'"


def _test(condition: Condition, dialect: Dialect) -> str:
    name = '"' + condition.attribute.replace('"', '""') + '"'
    if isinstance(condition, OneOf):
        return f"{name} IN ({', '.join(constant(value, dialect) for value in condition.values)})"
    return " AND ".join(f"{name} {sign} {spell(cut)}" for sign, cut in bounds_of(condition))


def premise_expression(conditions: Iterable[Condition], dialect: Dialect) -> str:
    return " AND ".join(_test(condition, dialect) for condition in conditions)


def _case(branches: Iterable[tuple[Rule, Category]], dialect: Dialect) -> str:
    lines = [
        f"  WHEN {premise_expression(rule.conditions, dialect)} THEN {constant(value, dialect)}"
        for rule, value in branches
    ]
    return "\n".join(["CASE", *lines, "END"]) if lines else "NULL"


def _of_ordered_classes(rules: RuleSet, dialect: Dialect) -> str:
    """The class's position is the number of steps that a row lies above."""
    upward, named = bounds_of_rules(rules)
    position = " + ".join(
        _case(
            (
                (r, int(up))
                for r, up, speaks in zip(
                    rules, upward, speaking_of(step, upward, named), strict=True
                )
                if speaks
            ),
            dialect,
        )
        for step in range(1, len(rules.classes))
    )
    labels = [constant(label, dialect) for label in rules.classes]
    if dialect == "qgis":
        return f"array_get(array({', '.join(labels)}), {position})"
    return "\n".join(
        [f"CASE {position}", *map("  WHEN {0[0]} THEN {0[1]}".format, enumerate(labels)), "END"]
    )


def case_expression(rules: RuleSet, dialect: Dialect) -> str:
    if not rules.deciding.has_expression:
        raise InputError(
            "an ensemble votes, which no CASE expression does; export a single rule set"
        )
    if rules.deciding.ordered:
        return _of_ordered_classes(rules, dialect)
    return _case(((rule, rules.classes[rule.named]) for rule in rules), dialect)
