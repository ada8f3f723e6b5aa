"""Cells of text as numbers: the words for a missing one, and the ways to write one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .arrays import Array
from .column import Column

MISSING_WORDS = (
    *("", "na", "n/a", "nan", "null", "none", "-", "\N{EN DASH}", ".", "?"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
)
NULLS = ("", "NA", "NaN", "NULL")
"""What programs write for a missing number. Unlike the other words, these say nothing more."""
_SPACES = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
WHOLE = "-?(?:0|[1-9][0-9]{0,17})"
"""Patterns here are read by Python and by Arrow. A code such as 02139 is no number."""
FIRST_LOOK = 50
"""This many cells are tried first, which soon rules out most columns of words."""
_NEEDS_FLOAT = r"[.eEn]|[0-9]{19}"
"""A fraction, an exponent, infinity, or more digits than a 64-bit integer is sure to hold."""


def grouping_marks(decimal: str) -> str:
    """Return the characters that may part the thousands, beside a decimal mark."""
    return _SPACES + ("," if decimal == "." else ".")


def number_pattern(decimal: str) -> str:
    """Return the pattern of a number with this decimal mark."""
    whole = f"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{grouping_marks(decimal)}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"[+-]?(?:{digits}(?:[eE][+-]?[0-9]+)?|[iI]nf)"


class Cells:
    """A column of text, held as its distinct values. A backend may do the same faster.

    Parameters
    ----------
    texts : sequence of str
    codes : ndarray
        The position in `texts` of each row's cell.
    """

    def __init__(self, texts: Sequence[str], codes: Array) -> None:
        self._texts = texts
        self._codes = codes

    def distinct(self) -> tuple[Sequence[str], Array]:
        """Return the distinct texts, and each row's position among them."""
        return self._texts, self._codes

    def head(self) -> Sequence[str]:
        """Return the first few cells that are not empty."""
        return [text for text in self._texts[: FIRST_LOOK + 1] if text]

    @cached_property
    def _lines(self) -> str:
        """The texts, one to a line, so that one search can test them all."""
        return "\n".join("" if text in NULLS else text.replace("\n", "\\n") for text in self._texts)

    def all_match(self, pattern: str) -> bool:
        """Return whether every cell has the pattern, or is one of the `NULLS`."""
        return re.search(f"(?m)^(?!(?:{pattern})?$)", self._lines) is None

    def numbers(self, decimal: str) -> Column:
        """Return the numbers of cells that all have the `number_pattern`."""
        unwanted = dict.fromkeys(map(ord, grouping_marks(decimal)))
        bare = self._lines.translate(unwanted).replace(",", ".")
        texts = bare.split("\n")
        if re.search(_NEEDS_FLOAT, bare):
            numbers = np.array([text or "nan" for text in texts], np.float64)
            return Column(numbers[self._codes])
        whole = np.array([int(text or 0) for text in texts], np.int64)
        empty = np.array([not text for text in texts])
        return Column(whole).blank(empty).take(self._codes)

    def tidied(self) -> Cells:
        """Return the cells without outer spaces, and empty where they say that nothing is known."""
        texts, codes = self.distinct()
        return Cells([tidy_cell(text) for text in texts], codes)


def tidy_cell(text: str) -> str:
    """Return a cell without outer spaces, or empty if it is one of the `MISSING_WORDS`."""
    bare = text.strip().replace("\N{MINUS SIGN}", "-")
    return "" if bare.casefold() in MISSING_WORDS else bare
