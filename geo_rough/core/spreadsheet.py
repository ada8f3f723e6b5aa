"""Text that stays text when a spreadsheet opens a CSV file."""

import re

FORMULA = r"'*[=+\-@\t\r]"
"""What a guarding apostrophe goes before. Guarded text matches too, so guards can be undone."""
SIGNED_NUMBER = r"[+-]?[\d.,]*(?:\d[eE][+-]?\d+)?"


def as_text(text: str) -> str:
    """Return the text, after a guarding apostrophe if a spreadsheet would run it as a formula."""
    risky = re.match(FORMULA, text) and not re.fullmatch(SIGNED_NUMBER, text)
    return f"'{text}" if risky else text


def unguarded(text: str) -> str:
    """Return the text without the apostrophe that `as_text` may have put before it."""
    return text[1:] if re.match(f"'{FORMULA}", text) else text
