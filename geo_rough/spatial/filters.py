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
    field: str
    operator: str
    values: tuple[Category, ...]

    def holds(self, column: Column) -> Array:
        """For a column of categories. As in SQL, a missing value passes no comparison."""
        if self.operator.endswith("null"):
            return column.missing if self.operator == "is null" else ~column.missing
        passes = [self._passes(value) for value in column.categories or ()]
        return np.asarray(np.array([*passes, False])[column.values])

    def _passes(self, value: Category) -> bool:
        if self.operator not in _ORDERINGS:
            return any(_same(value, other) for other in self.values) == (self.operator == "in")
        limit, number = self.values[0], number_in(value)
        if isinstance(limit, str) and isinstance(value, str):
            return bool(_ORDERINGS[self.operator](value, limit))
        bound = number_in(limit)
        return (
            number is not None
            and bound is not None
            and bool(_ORDERINGS[self.operator](number, bound))
        )


def _same(value: Category, constant: Category) -> bool:
    if isinstance(value, str) and isinstance(constant, str):
        return value == constant
    number = number_in(value)
    return spell(value) == spell(constant).lower() or (
        number is not None and number == number_in(constant)
    )


def parse_filter(text: str) -> list[Filter]:
    """
    >>> parse_filter("highway = 'primary' AND lanes > 1")[1]
    Filter(field='lanes', operator='>', values=(1,))
    """
    filters, position = [], 0
    while position < len(text):
        match = _CLAUSE.match(text, position)
        if match is None:
            raise InputError(
                f"cannot read the filter {text!r} from {text[position:].strip()!r}; "
                "write comparisons such as highway = 'primary', lanes >= 2 or "
                "kind IN ('a', 'b'), joined by AND"
            )
        word = " ".join((match["sign"] or match["among"] or match["null"]).lower().split())
        values = map(_constant, re.findall(_VALUE, match["value"] or match["values"] or ""))
        field = match["bare"] or match["quoted"].replace('""', '"')
        filters.append(Filter(field, _SAME_AS.get(word, word), tuple(values)))
        position = match.end()
    return filters


def _constant(token: str) -> Category:
    if token[0] in "'\"":
        return tidy(token[1:-1].replace("''", "'"))
    number = number_in(token)
    return token if number is None else plain(number)


def tidy(text: str) -> str:
    """Without differences that nobody can see: outer spaces, no-break spaces, split accents."""
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " ").strip())


def field_of(layer: Layer, name: str, *, text: bool = False) -> Column:
    """A field by its name in any case. Text is tidied, and blank is missing.

    With `text`, a field that has no declared type is not read as numbers.
    """
    name = find_name(name, layer.fields, "field", layer.name)
    column = layer.text(name) if text else layer.column(name)
    values = column.categories or ()
    trimmed = tuple(tidy(value) or None if isinstance(value, str) else value for value in values)
    return column if trimmed == values else column.recoded(trimmed)


def select(layer: Layer, where: str | None) -> Array:
    """Which features pass. A filter that passes none is surely a mistake."""
    passed = np.ones(len(layer), bool)
    for each in parse_filter(where or ""):
        column = field_of(layer, each.field).as_categories()
        passed &= each.holds(column)
        held = f"{each.field!r} holds: {listing(column.categories or (), 20)}"
        if not passed.any():
            raise InputError(f"no feature of {layer.name} passes {where!r}; {held}")
        for value in each.values if each.operator.endswith("in") else ():
            if not any(_same(other, value) for other in column.categories or ()):
                warn(f"no feature of {layer.name} has the value {value!r} in {where!r}; {held}")
    return passed
