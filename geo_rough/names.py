"""Names as people type them, and lists of them in messages."""

import re
import unicodedata
from collections.abc import Iterable

from .errors import InputError


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in `2 rows`."""
    plural = "" if number == 1 else "s"
    return f"{number:,} {noun}{plural}"


def listing(names: Iterable[object], most: int = 30) -> str:
    """Return names for a message, cut short where there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def normalize_name(name: str) -> str:
    """Return a name as it is compared: in any case, and with space, _ or - between its words."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def find_name(name: str, names: Iterable[str], what: str, where: str) -> str:
    """Return the one of `names` that the user meant, or raise with the choices."""
    known = list(names)
    if name in known:
        return name
    alike = [other for other in known if normalize_name(other) == normalize_name(name)]
    if len(alike) == 1:
        return alike[0]
    choices = f"use one of: {listing(alike or known, 80)}" if known else "it has none"
    raise InputError(f"{where} has no {what} {name!r}; {choices}")
