"""Numbers, tables and summaries as text: what a job says when it is done."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..core.column import spell

_PERCENT = ".1%"
_AREA = ",.1f"


class _Column(NamedTuple):
    """How a column of a table is shown."""

    float_format: str = ""
    """By default a float has three decimals, or one from 100 up."""
    heading: str = ""
    """By default it is the key, with spaces for underscores."""


_COLUMNS = {
    "accuracy": _Column(_PERCENT),
    "auc": _Column(heading="AUC"),
    "balanced_accuracy": _Column(_PERCENT),
    "beta": _Column("g", "β"),
    "cf": _Column(heading="CF"),
    "f1": _Column(heading="F1"),
    "hectares": _Column(_AREA),
    "hectares_margin": _Column(_AREA, "±"),
    "information": _Column(_PERCENT),
    "mapped_hectares": _Column(_AREA),
    "mean_cf": _Column(_PERCENT, "mean CF"),
    "producers_accuracy": _Column(_PERCENT, "producer's"),
    "producers_accuracy_margin": _Column(_PERCENT, "±"),
    "quality": _Column(_PERCENT),
    "rate": _Column(_PERCENT),
    "share": _Column(_PERCENT),
    "share_of_area": _Column(_PERCENT),
    "share_of_events": _Column(_PERCENT),
    "significance": _Column(_PERCENT),
    "users_accuracy": _Column(_PERCENT, "user's"),
    "users_accuracy_margin": _Column(_PERCENT, "±"),
}
"""Every column that is not shown in the default way, by its key."""
_PLAIN_COLUMN = _Column()

_LEAST_TITLE_WIDTH = 12
_PLAIN_SIGNS = {"≤": "<=", "≥": ">=", "β": "beta", "γ": "gamma", "−": "-", "→": "->"}


def summary_text(lines: Mapping[str, str]) -> str:
    """Return titles and their texts in two columns, without the lines that have no text."""
    shown = {f"{title}: ": text for title, text in lines.items() if text}
    width = max([_LEAST_TITLE_WIDTH, *map(len, shown)])
    return "\n".join(f"{title:<{width}}{text}" for title, text in shown.items())


def percent(share: float | None) -> str:
    """Return a share as a percentage, or "n/a" where it is undefined."""
    return "n/a" if share is None or math.isnan(share) else format(share, _PERCENT)


def heading_of(key: str) -> str:
    """Return the heading of a table's column."""
    return _COLUMNS.get(key, _PLAIN_COLUMN).heading or key.replace("_", " ")


def cell_text(value: object, key: str = "") -> str:
    """Return a value as a table shows it, in the column with this key."""
    if value is None:
        return "n/a"
    if isinstance(value, float):
        return _float_text(value, _COLUMNS.get(key, _PLAIN_COLUMN).float_format)
    if isinstance(value, int) and key == "class":
        # A class is a label, even where it is a number or a boolean.
        return spell(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return str(value)


def _float_text(value: float, float_format: str) -> str:
    if math.isnan(value):
        return "n/a"
    if float_format:
        return format(value, float_format)
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"


def filled_keys(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the keys of the columns that are not blank in every row."""
    if not rows:
        return []
    return [key for key in rows[0] if any(row[key] != "" for row in rows)]


def table_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Return records as a table under a header, with numbers to the right."""
    keys = filled_keys(rows)
    header = [heading_of(key) for key in keys]
    lines = [[cell_text(row[key], key) for key in keys] for row in rows]
    holds_text = [any(isinstance(row[key], str) for row in rows) for key in keys]
    return aligned([header, *lines], holds_text)


def aligned(lines: Sequence[Sequence[str]], to_left: Sequence[bool]) -> str:
    """Return lines of cells in columns. `to_left` says for each column which way it is aligned."""
    columns = []
    for cells, left in zip(zip(*lines, strict=True), to_left, strict=True):
        width = max(map(len, cells))
        columns.append([cell.ljust(width) if left else cell.rjust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def paragraphs(*parts: str) -> str:
    """Return the parts that are not empty, with a blank line between them."""
    return "\n\n".join(part for part in parts if part)


def first_lines(lines: Sequence[str], limit: int | None) -> list[str]:
    """Return at most `limit` of the lines, and then one that counts the rest."""
    shown = list(lines[:limit])
    if limit and len(lines) > limit:
        shown.append(f"and {len(lines) - limit:,} more")
    return shown


def without_nan(value: Any) -> Any:
    """Return nested data with None for each NaN, as JSON has no NaN."""
    if isinstance(value, Mapping):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def json_text(value: Any) -> str:
    """Return JSON in ASCII, which no code page or shell can garble."""
    return json.dumps(without_nan(value), indent=2)


def printable(text: str) -> str:
    """Return text in plain signs where standard output, such as a Windows pipe, needs them."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        "".join(_PLAIN_SIGNS).encode(encoding)
    except UnicodeEncodeError:
        return text.translate(str.maketrans(_PLAIN_SIGNS))
    return text
