"""The rules as one CASE expression. It gives NULL where no rule matches in full."""

from typing import Literal

from ..core.columns import Category, spell
from ..core.rules import Condition, OneOf, RuleSet
from ..core.text import bounds_of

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


def case_expression(rules: RuleSet, dialect: Dialect) -> str:
    lines = ["CASE"]
    for rule in rules:
        premise = " AND ".join(_test(condition, dialect) for condition in rule.conditions)
        lines.append(f"  WHEN {premise} THEN {constant(rules.classes[rule.concludes[0]], dialect)}")
    return "\n".join([*lines, "END"])
