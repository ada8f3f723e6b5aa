"""HTML: the report, and the tables that notebooks show. Jinja2 escapes every value."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.rules.format import decision_text
from ..core.rules.rule import RuleSet
from ..core.rules.words import cf_text
from ..errors import DataNote, DataWarning
from .assessment_text import headlines
from .legends import class_entries
from .listings import rule_row
from .qml import hex_colour
from .summaries import cell_text, filled_keys, heading_of, percent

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
        "filled_keys": filled_keys,
    }
    environment.globals["headlines"] = headlines
    return environment


def report_html(*, rules: RuleSet | None, told: Sequence[DataWarning], **context: Any) -> str:
    """Return the report as one page that needs no other file.

    Parameters
    ----------
    rules : RuleSet or None
        The rules to list. A finished map has none.
    told : sequence of DataWarning
        The warnings and notes that the job gave.
    **context
        The other values that `templates/report.html` shows.
    """
    messages = {
        str(message): "Note" if isinstance(message, DataNote) else "Warning" for message in told
    }
    listed = _listed_rules(rules, MAX_LISTED_RULES) if rules else []
    template = _environment().get_template("report.html")
    return str(template.render(context, rules=rules, listed=listed, messages=messages))


def table_html(rows: Sequence[Mapping[str, Any]], total: int) -> str:
    """Return the first rows of a table that has `total` in all."""
    return _fragment("first_rows", rows, total)


def rules_html(rules: RuleSet, max_rules: int) -> str:
    """Return a table of the main rules."""
    return _fragment("rule_table", _listed_rules(rules, max_rules), len(rules))


def assessment_html(assessment: Mapping[str, Any]) -> str:
    """Return an assessment's tables."""
    return _fragment("assessment_tables", assessment)


def _fragment(macro: str, *arguments: Any) -> str:
    """Return what one macro of `templates/parts.html` makes."""
    macros = _environment().get_template("parts.html").module
    return str(getattr(macros, macro)(*arguments))


def _listed_rules(rules: RuleSet, max_rules: int) -> list[dict[str, Any]]:
    entries = class_entries(rules)
    rows = []
    for rule in rules.leading(max_rules):
        row = rule_row(rule, rules)
        row["then"] = decision_text(rule, rules)
        row["colour"] = entries[rule.named].colour
        row["cf_text"] = cf_text(rule.cf)
        rows.append(row)
    return rows
