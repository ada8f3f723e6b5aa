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
    """Return a rule as a flat record, with its conditions as text."""
    row: dict[str, Any] = {"id": rule.id, "conditions": premise_text(rule, rules)}
    if rules.deciding.ordered:
        row["side"] = side_of(rule)
    row["decision"] = rules.classes[rule.named]
    if rules.names:
        row["name"] = rules.names[rule.named]
    row["cf"] = rule.cf
    row["support"] = rule.support
    row["coverage"] = rule.coverage
    row["strength"] = rule.strength
    if rules.deciding.weighted:
        row["weight"] = rule.weight
        row["overrides"] = rule.overrides
    elif rules.deciding.votes:
        row["votes"] = rule.votes
    return row


def rule_row_with_text(rule: Rule, rules: RuleSet) -> dict[str, Any]:
    """Return a rule's record, with its whole sentence as `text`."""
    return rule_row(rule, rules) | {"text": rule_text(rule, rules)}


def rule_rows(rules: RuleSet) -> list[dict[str, Any]]:
    """Return a record for each rule, with None for a measure that is undefined."""
    return [without_nan(rule_row(rule, rules)) for rule in rules]


def columns_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, Column]:
    """Return flat records as the fields of a table."""
    return {key: Column.inferred([row[key] for row in rows]) for key in rows[0]}


def format_rules(rules: RuleSet, form: str = "text", geometry: str = "polygon") -> str:
    """Return the rules in one `RuleFormat`. Only a QML style needs the layer's `geometry`."""
    match find_name(form, get_args(RuleFormat), "format", "a rule listing"):
        case "text":
            return rules_text(rules)
        case "inverse":
            return rules_text(rules, inverse_text)
        case "csv":
            return _csv(rules)
        case "json":
            return _json(rules)
        case "sql":
            return case_expression(rules, "sql")
        case "qgis":
            return case_expression(rules, "qgis")
        case _:
            return rule_style(rules, find_name(geometry, GEOMETRIES, "geometry", "a style"))


def _json(rules: RuleSet) -> str:
    return json_text(
        [
            rule_row_with_text(rule, rules) | {"conditions": to_data(rule.conditions)}
            for rule in rules
        ]
    )


def _csv(rules: RuleSet) -> str:
    rows = rule_rows(rules)
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    if rows:
        writer.writerow(rows[0])
    for row in rows:
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row.values())
    return buffer.getvalue().removesuffix("\n")
