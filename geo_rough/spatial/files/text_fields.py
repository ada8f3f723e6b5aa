"""The types of a table's text fields, such as all those of a CSV file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.cells import NULLS, WHOLE, Cells, number_pattern, tidy_cell
from ...core.column import Column
from ...core.spreadsheet import unguarded
from ...errors import InputError
from ...spelling import path_option

_MARKS = (".", ",")
_FLOAT_DIGITS = 17
_BOOLEANS = {"true": True, "false": False}


@dataclass(frozen=True)
class _Numbers:
    cells: Cells
    marks: tuple[str, ...]
    """Every cell is a number under these decimal marks. With none, the field is text."""
    whole: bool = False


class TextFields:
    """This reads each field as numbers, booleans or text, when it is first asked for.

    Parameters
    ----------
    name : str
        What messages call the table.
    fields : sequence of str
    cells : callable
        Gives the cells of a field.
    decimal : str, optional
        The decimal mark. By default a number such as 1,234 is settled by the table's others.
    """

    def __init__(
        self,
        name: str,
        fields: Sequence[str],
        cells: Callable[[str], Cells],
        decimal: str | None = None,
    ) -> None:
        if decimal not in (None, *_MARKS):
            raise InputError(f"the decimal mark of {name} must be . or , and not {decimal!r}")
        self.fields = fields
        self.cells = cells
        self._name = name
        self._decimal = decimal
        self._numbers: dict[str, _Numbers] = {}

    def text(self, field: str) -> Column:
        """Return a field as it was typed. Only an empty cell is missing."""
        texts, codes = self.cells(field).distinct()
        return Column.coded(codes, [unguarded(text) or None for text in texts])

    def column(self, field: str) -> Column:
        """Return a field as numbers if all its cells are, or else as booleans, or else as text."""
        numbers = self._numbers_of(field)
        if numbers.marks:
            return numbers.cells.numbers(self._decimal_of(field))
        booleans = self._booleans(field)
        return self.text(field) if booleans is None else booleans

    def without_loss(self, field: str) -> Column | None:
        """Return a field as numbers or booleans, unless that would change a cell.

        The lots 12.10 and 12.1 are two, and "none" among numbers is not the same as "?".
        """
        cells = self.cells(field)
        known = [text for text in cells.head() if text not in NULLS]
        if not known:
            return None
        if cells.all_match("(?i:true|false)"):
            return self._booleans(field)
        for mark in _MARKS:
            shortest = f"{WHOLE}(?:[{mark}](?:0|[0-9]*[1-9]))?(?:e[+-][0-9]+)?"
            places = len(known[0].partition(mark)[2])
            fixed = f"{WHOLE}[{mark}][0-9]{{{min(places, _FLOAT_DIGITS)}}}"
            if cells.all_match(shortest) or cells.all_match(fixed):
                return self.column(field) if self._is_settled(field) else None
        return None

    def _booleans(self, field: str) -> Column | None:
        cells = self.cells(field)
        if any(tidy_cell(text).casefold() not in ("", *_BOOLEANS) for text in cells.head()):
            return None
        texts, codes = cells.tidied().distinct()
        words = [text.casefold() for text in texts]
        if not any(words) or not set(words) <= {"", *_BOOLEANS}:
            return None
        return Column.coded(codes, [_BOOLEANS.get(word) for word in words])

    def _numbers_of(self, field: str) -> _Numbers:
        if field not in self._numbers:
            self._numbers[field] = _numbers_in(self.cells(field))
        return self._numbers[field]

    def _marks_shown(self) -> set[str]:
        if self._decimal:
            return {self._decimal}
        # An earlier result is written with points, whatever the rest of its table has.
        others = (self._numbers_of(field) for field in self.fields if not field.startswith("gr_"))
        return {numbers.marks[0] for numbers in others if len(numbers.marks) == 1}

    def _is_settled(self, field: str) -> bool:
        numbers = self._numbers_of(field)
        if numbers.whole or len(numbers.marks) < 2:
            return True
        return len(self._marks_shown()) == 1 or numbers.cells.all_match(r"[^,\n]*")

    def _decimal_of(self, field: str) -> str:
        numbers = self._numbers_of(field)
        if numbers.whole or len(numbers.marks) == 1:
            return numbers.marks[0]
        if not self._is_settled(field):
            example = next(text for text in numbers.cells.distinct()[0] if "," in text)
            raise InputError(
                f"{field!r} in {self._name} has numbers such as {example!r}, where the comma may "
                f"mark decimals or thousands; if decimals, give {path_option('decimal', ',')}, "
                f"or else {path_option('decimal', '.')}"
            )
        return "," if self._marks_shown() == {","} else "."


def _numbers_in(cells: Cells) -> _Numbers:
    head = [tidy_cell(text) for text in cells.head()]
    either = "|".join(map(number_pattern, _MARKS))
    if not all(re.fullmatch(f"(?:{either})?", text) for text in head):
        return _Numbers(cells, ())
    if any(head):
        numbers = _numbers_as_they_are(cells)
        if numbers.marks:
            return numbers
    tidied = cells.tidied()
    return _numbers_as_they_are(tidied) if any(tidied.distinct()[0]) else _Numbers(cells, ())


def _numbers_as_they_are(cells: Cells) -> _Numbers:
    if cells.all_match(WHOLE):
        return _Numbers(cells, _MARKS, whole=True)
    if cells.all_match("[0-9]+"):
        # Digits alone that are no whole number have a leading zero, or are too long: a code.
        return _Numbers(cells, ())
    return _Numbers(cells, tuple(mark for mark in _MARKS if cells.all_match(number_pattern(mark))))
