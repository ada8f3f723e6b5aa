"""What a job says when it is done."""

import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from ..core.column import spell

_IN_PERCENT = re.compile("accuracy|share|^rate$|^mean_cf$|^significance$|^information$|^quality$")
_PLAIN_SIGNS = {"≤": "<=", "≥": ">=", "β": "beta", "γ": "gamma", "−": "-", "→": "->"}
_HEADINGS = {"users_accuracy": "user's", "producers_accuracy": "producer's", "beta": "β"}
_HEADINGS |= {"f1": "F1", "auc": "AUC", "cf": "CF", "mean_cf": "mean CF"}


def summary_text(lines: Mapping[str, str]) -> str:
    """Titles and their texts in two columns, without the lines that have nothing to say."""
    width = max(12, *(len(title) + 2 for title, text in lines.items() if text), 0)
    return "\n".join(f"{title + ':':<{width}}{text}" for title, text in lines.items() if text)


def percent(share: float | None) -> str:
    return "n/a" if share is None or math.isnan(share) else f"{share:.1%}"


def heading_of(key: str) -> str:
    return "±" if key.endswith("_margin") else _HEADINGS.get(key, key.replace("_", " "))


def cell_text(value: object, key: str = "") -> str:
    if isinstance(value, float) and _IN_PERCENT.search(key):
        return percent(value)
    if isinstance(value, float) and "hectares" in key:
        return f"{value:,.1f}"
    if isinstance(value, int) and key == "class":
        return spell(value)
    if isinstance(value, float) and key == "beta":
        return f"{value:g}"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "n/a"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def table_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Records under a header, with numbers to the right."""
    keys = [key for key in (rows[0] if rows else ()) if any(row[key] != "" for row in rows)]
    lines = [[cell_text(row[key], key) for key in keys] for row in rows]
    texts = [any(isinstance(row[key], str) for row in rows) for key in keys]
    return aligned([list(map(heading_of, keys)), *lines], texts)


def aligned(lines: Sequence[Sequence[str]], texts: Sequence[bool]) -> str:
    """Columns of `texts` go to the left, and the others to the right."""
    columns = [
        [cell.ljust(width) if text else cell.rjust(width) for cell in cells]
        for cells, text in zip(zip(*lines, strict=True), texts, strict=True)
        for width in [max(map(len, cells))]
    ]
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def without_nan(value: Any) -> Any:
    """JSON has no NaN, so what is undefined becomes null."""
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
    try:
        "".join(_PLAIN_SIGNS).encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return text.translate(str.maketrans(_PLAIN_SIGNS))
    return text
