"""Columns of text as numbers, booleans or text, with the file's own decimal mark."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..present.spreadsheet import FORMULA, unguarded
from ..references import FileReference
from .layers import ArrowLayer

_NO_NUMBER = pa.array(
    [
        *("", "na", "n/a", "nan", "null", "none", "-", "\N{EN DASH}", ".", "?"),
        *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"),
    ]
)
_SPACES = r"[ '’\x{a0}\x{202f}]"  # noqa: RUF001
_TRUE_FALSE = pa.array(["true", "false"])


def _number_pattern(decimal: str) -> str:
    grouping = "," if decimal == "." else r"\."
    whole = rf"(\d+|[1-9]\d{{0,2}}(({grouping}|{_SPACES})\d{{3}})+)"
    return rf"^-?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?$"


def _all_match(cells: Any, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern)).as_py() is not False


def _cast(cells: Any) -> Any:
    """Whole numbers, or else floats, or else None. Codes such as 02139 are no numbers."""
    for kind in (pa.int64(), pa.float64()):
        try:
            numbers = cells.cast(kind)
        except pa.ArrowInvalid:
            continue
        padded = pc.filter(cells, pc.and_(pc.starts_with(cells, "0"), pc.greater_equal(numbers, 1)))
        too_long = (
            kind == pa.float64()
            and (pc.max(numbers).as_py() or 0) > 2**63
            and _all_match(cells, r"^\d+$")
        )
        return None if too_long or not _all_match(padded, r"^0[.e]") else numbers
    return None


class _Cells:
    """One column, and the decimal marks under which all of it reads as numbers."""

    def __init__(self, text: Any) -> None:
        self.text, self.trimmed, self.numbers = text, text, _cast(text)
        if self.numbers is None:
            lower = pc.utf8_lower(pc.utf8_trim_whitespace(text))
            lower = pc.replace_substring(lower, "\N{MINUS SIGN}", "-")
            self.trimmed = pc.if_else(pc.is_in(lower, _NO_NUMBER), None, lower)
            self.numbers = _cast(self.trimmed) if self.trimmed.null_count < len(text) else None
        if self.numbers is not None and pa.types.is_integer(self.numbers.type):
            self.marks = {".", ","}
        elif self.numbers is not None:
            self.marks = {"."} | self._marks_among(",")
        else:
            self.marks = self._marks_among(".,") if self.trimmed.null_count < len(text) else set()

    def _marks_among(self, marks: str) -> set[str]:
        patterns = {mark: _number_pattern(mark) for mark in marks}
        return {
            m
            for m, p in patterns.items()
            if _all_match(self.trimmed[:50], p) and _all_match(self.trimmed, p)
        }

    def read(self, decimal: str) -> Any:
        if self.numbers is not None and (decimal == "." or pa.types.is_integer(self.numbers.type)):
            return self.numbers
        grouping = "," if decimal == "." else r"\."
        bare = pc.replace_substring_regex(self.trimmed, rf"{grouping}|{_SPACES}", "")
        numbers = _cast(pc.replace_substring(bare, ",", "."))
        return self.as_text() if numbers is None else numbers

    def as_text(self) -> Any:
        if (
            self.trimmed.null_count < len(self.text)
            and pc.all(pc.is_in(self.trimmed.drop_null(), _TRUE_FALSE)).as_py()
        ):
            return pc.equal(self.trimmed, "true")
        text = pc.replace_substring_regex(self.text, f"^'({FORMULA})", r"\1")
        return pc.if_else(pc.equal(text, ""), None, text)


def typed_layer(
    file: FileReference, names: Sequence[str], texts: Sequence[Any], exact: Sequence[bool]
) -> ArrowLayer:
    """A number such as 1,234 is settled by the file's other numbers."""
    columns = [_Cells(text) for text in texts]
    given = file.options.get("decimal")
    if given not in (None, ".", ","):
        raise InputError(f"the decimal mark of {file.name} must be . or , and not {given!r}")
    certain = [
        column.marks
        for column, sure in zip(columns, exact, strict=True)
        if not sure and len(column.marks) == 1
    ]
    shown = {given} if given else set().union(*certain)
    arrays, unreadable, as_typed = [], {}, {}
    for name, column, sure in zip(map(unguarded, names), columns, exact, strict=True):
        marks = column.marks & {"."} if sure else column.marks
        if len(marks) == 2 and len(shown) == 1:
            marks = shown
        elif len(marks) == 2 and column.numbers is None:
            commas = column.trimmed.filter(pc.match_substring(column.trimmed, ","))
            if len(commas):
                marks = set()
                unreadable[name] = (
                    f"{name!r} in {file.name} has numbers such as {commas[0].as_py()!r}, "
                    "where the comma may mark decimals or thousands; name the decimal mark: "
                    f"'{file.path}|decimal=,' or '|decimal=.'"
                )
        arrays.append(column.read(max(marks)) if marks else column.as_text())
        if arrays[-1] is column.numbers and column.trimmed is column.text:
            as_typed[name] = column.text
    table = pa.table(arrays, list(map(unguarded, names)))
    return ArrowLayer(file.name, table, typed=False, unreadable=unreadable, as_typed=as_typed)
