"""The rules in each format that `geo-rough rules` prints."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

from ..core.column import Column
from ..core.rules.format import inverse_text, premise_text, rule_text, rules_text, side_of
from ..core.rules.rule import Rule, RuleSet
from ..core.spreadsheet import as_text
from ..names import find_name
from ..schema import to_data
from .expressions import case_expression
from .rule_style import GEOMETRIES, rule_style
from .summaries import json_text, without_nan

RuleFormat = Literal["text", "inverse", "csv", "json", "sql", "qgis", "qml"]


def rule_row(rule: Rule, rules: RuleSet) -> dict[str, Any]:
    """A flat record, with the conditions as text."""
    return {
        "id": rule.id,
        "conditions": premise_text(rule, rules),
        **({"side": side_of(rule)} if rules.deciding.ordered else {}),
        "decision": rules.classes[rule.named],
        **({"name": rules.names[rule.named]} if rules.names else {}),
        "cf": rule.cf,
        "support": rule.support,
        "coverage": rule.coverage,
        "strength": rule.strength,
        **({"votes": rule.votes} if rules.deciding.votes else {}),
    }


def rule_rows(rules: RuleSet) -> list[dict[str, Any]]:
    return without_nan([rule_row(rule, rules) for rule in rules])  # type: ignore[no-any-return]


def columns_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, Column]:
    """Flat records as the fields of a table."""
    return {key: Column.inferred([row[key] for row in rows]) for key in rows[0]}


def _json(rules: RuleSet) -> str:
    records = [
        row | {"conditions": to_data(rule.conditions), "text": rule_text(rule, rules)}
        for row, rule in zip(rule_rows(rules), rules, strict=True)
    ]
    return json_text(records)


def _csv(rules: RuleSet) -> str:
    rows, buffer = rule_rows(rules), io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(
        [as_text(v) if isinstance(v, str) else v for v in row.values()] for row in rows
    )
    return buffer.getvalue().removesuffix("\n")


def format_rules(rules: RuleSet, form: str = "text", geometry: str = "polygon") -> str:
    form = find_name(form, get_args(RuleFormat), "format", "a rule listing")
    if form in ("sql", "qgis"):
        return case_expression(rules, "sql" if form == "sql" else "qgis")
    if form == "qml":
        return rule_style(rules, find_name(geometry, GEOMETRIES, "geometry", "a style"))
    if form == "inverse":
        return rules_text(rules, inverse_text)
    return {"text": rules_text, "csv": _csv, "json": _json}[form](rules)
