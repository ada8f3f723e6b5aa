"""What a job says when it is done."""

from collections.abc import Mapping


def summary_text(lines: Mapping[str, str]) -> str:
    """Titles and their texts in two columns, without the lines that have nothing to say."""
    return "\n".join(f"{title + ':':<12}{text}" for title, text in lines.items() if text)
