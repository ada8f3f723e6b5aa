"""HTML: the report, and the tables that notebooks show. Jinja2 escapes every value."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.rules.format import cf_text, decision_text
from ..core.rules.rule import RuleSet
from ..errors import DataNote, DataWarning
from .assessment_text import headlines
from .legends import class_entries
from .listings import rule_row
from .qml import hex_colour
from .summaries import cell_text, heading_of, percent

MAX_LISTED_RULES = 3_000


@functools.cache
def _environment() -> Any:
    # Importing it takes longer than many jobs that write no page.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": cell_text,
        "heading": heading_of,
        "percent": percent,
        "hex": hex_colour,
        "filled_keys": lambda rows: [key for key in rows[0] if any(r[key] != "" for r in rows)],
    }
    environment.globals["headlines"] = headlines
    return environment


def _rule_rows(rules: RuleSet, most: int) -> list[dict[str, Any]]:
    entries = class_entries(rules)
    return [
        rule_row(rule, rules)
        | {
            "then": decision_text(rule, rules),
            "colour": entries[rule.named].colour,
            "cf_text": cf_text(rule.cf),
        }
        for rule in rules.rules[:most]
    ]


def report_html(*, rules: RuleSet | None, told: Sequence[DataWarning], **context: Any) -> str:
    messages = {str(each): "Note" if isinstance(each, DataNote) else "Warning" for each in told}
    listed = _rule_rows(rules, MAX_LISTED_RULES) if rules else []
    template = _environment().get_template("report.html")
    return str(template.render(context, rules=rules, listed=listed, messages=messages))


def _fragment(macro: str, *arguments: Any) -> str:
    return str(getattr(_environment().get_template("parts.html").module, macro)(*arguments))


def table_html(rows: Sequence[Mapping[str, Any]], total: int) -> str:
    return _fragment("first_rows", rows, total)


def rules_html(rules: RuleSet, most: int) -> str:
    return _fragment("rule_table", _rule_rows(rules, most), len(rules))


def assessment_html(found: Mapping[str, Any]) -> str:
    return _fragment("assessment_tables", found)
