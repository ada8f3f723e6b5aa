"""What a job says when it is done."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any


def summary_text(lines: Mapping[str, str]) -> str:
    """Titles and their texts in two columns, without the lines that have nothing to say."""
    width = max(12, *(len(title) + 2 for title, text in lines.items() if text), 0)
    return "\n".join(f"{title + ':':<{width}}{text}" for title, text in lines.items() if text)


def cell_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "n/a"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def table_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Records under a header, with numbers to the right."""
    columns = []
    for key in rows[0] if rows else ():
        cells = [key.replace("_", " "), *(cell_text(row[key]) for row in rows)]
        align = str.ljust if any(isinstance(row[key], str) for row in rows) else str.rjust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def without_nan(value: Any) -> Any:
    """JSON has no NaN, so what is undefined becomes null."""
    if isinstance(value, Mapping):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def json_text(value: Any) -> str:
    return json.dumps(without_nan(value), indent=2, ensure_ascii=False)
