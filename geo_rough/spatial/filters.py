"""Filters on a layer: comparisons of a field with constants, joined by AND."""

import operator
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.column import Category, Column, number_in, plain, spell
from ..errors import InputError, warn
from ..names import find_name, listing
from .backend import Layer

_VALUE = r"""'(?:[^']|'')*'|"[^"]*"|[^\s,()'"]+"""
_CLAUSE = re.compile(
    rf"""\s*(?:"(?P<quoted>(?:[^"]|"")+)"|(?P<bare>[^\s=!<>"'()]+))\s*
    (?: (?P<sign><=|>=|<>|!=|==|=|<|>)\s*(?P<value>{_VALUE})
      | \b(?P<among>(?:not\s+)?in)\s*\(\s*(?P<values>(?:{_VALUE})(?:\s*,\s*(?:{_VALUE}))*)\s*\)
      | \b(?P<null>is\s+(?:not\s+)?null) )
    \s*(?:\band\b(?=\s*\S)|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SAME_AS = {"=": "in", "==": "in", "!=": "not in", "<>": "not in"}


@dataclass(frozen=True)
class Filter:
    """This is one comparison of a field with constants. An `=` is kept as an `in` of one value."""

    field: str
    operator: str
    values: tuple[Category, ...]

    def holds(self, column: Column) -> Array:
        """Return which rows of a column of categories pass.

        As in SQL, a missing value passes no comparison.
        """
        if self.operator.endswith("null"):
            return column.missing if self.operator == "is null" else ~column.missing
        passes = [self._passes(value) for value in column.categories or ()]
        # A missing value has the code -1, so it takes the last entry.
        return np.asarray(np.array([*passes, False])[column.values])

    def _passes(self, value: Category) -> bool:
        if self.operator not in _ORDERINGS:
            listed = any(_same(value, constant) for constant in self.values)
            return listed if self.operator == "in" else not listed
        compare = _ORDERINGS[self.operator]
        limit = self.values[0]
        if isinstance(limit, str) and isinstance(value, str):
            return bool(compare(value, limit))
        number = number_in(value)
        bound = number_in(limit)
        if number is None or bound is None:
            return False
        return bool(compare(number, bound))


def _same(value: Category, constant: Category) -> bool:
    if isinstance(value, str) and isinstance(constant, str):
        return value == constant
    if spell(value) == spell(constant).lower():
        return True
    number = number_in(value)
    return number is not None and number == number_in(constant)


def parse_filter(text: str) -> list[Filter]:
    """Return the comparisons of a filter, all of which must hold.

    >>> parse_filter("highway = 'primary' AND lanes > 1")[1]
    Filter(field='lanes', operator='>', values=(1,))
    """
    filters = []
    position = 0
    while position < len(text):
        match = _CLAUSE.match(text, position)
        if match is None:
            raise InputError(
                f"cannot read the filter {text!r} from {text[position:].strip()!r}; "
                "write comparisons such as highway = 'primary', lanes >= 2 or "
                "kind IN ('a', 'b'), joined by AND"
            )
        filters.append(_filter_of(match))
        position = match.end()
    return filters


def _filter_of(clause: re.Match[str]) -> Filter:
    field = clause["bare"] or clause["quoted"].replace('""', '"')
    written = clause["sign"] or clause["among"] or clause["null"]
    word = " ".join(written.lower().split())
    tokens = re.findall(_VALUE, clause["value"] or clause["values"] or "")
    return Filter(field, _SAME_AS.get(word, word), tuple(map(_constant, tokens)))


def _constant(token: str) -> Category:
    if token[0] in "'\"":
        return tidy(token[1:-1].replace("''", "'"))
    number = number_in(token)
    return token if number is None else plain(number)


def tidy(text: str) -> str:
    """Return text without invisible differences: outer spaces, no-break spaces, split accents."""
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())


def field_of(layer: Layer, name: str, *, text: bool = False) -> Column:
    """Return a field by its name in any case. Text is tidied, and blank text is missing.

    With `text`, a field that has no declared type is not read as numbers.
    """
    name = find_name(name, layer.fields, "field", layer.name)
    column = layer.text(name) if text else layer.column(name)
    values = column.categories or ()
    tidied = tuple(map(_tidy_value, values))
    return column if tidied == values else column.recoded(tidied)


def _tidy_value(value: Category) -> Category | None:
    if isinstance(value, str):
        return tidy(value) or None
    return value


def select(layer: Layer, where: str | None) -> Array:
    """Return which features pass a filter. To pass none is surely a mistake, so it raises."""
    passed = np.ones(len(layer), bool)
    for comparison in parse_filter(where or ""):
        column = field_of(layer, comparison.field).as_categories()
        passed &= comparison.holds(column)
        held = f"{comparison.field!r} holds: {listing(column.categories or (), 20)}"
        if not passed.any():
            raise InputError(f"no feature of {layer.name} passes {where!r}; {held}")
        if comparison.operator not in ("in", "not in"):
            continue
        for value in comparison.values:
            if not any(_same(other, value) for other in column.categories or ()):
                warn(f"no feature of {layer.name} has the value {value!r} in {where!r}; {held}")
    return passed
