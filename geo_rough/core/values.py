"""Categories as people type them."""

import re
from collections.abc import Sequence

from ..names import find_name
from .column import Category, number_in, plain, spell


class Quoted(str):
    """A word that was written in quotes, and so is text whatever it looks like."""

    __slots__ = ()


def typed(word: str) -> Category:
    """Return a word as a layer would hold it. A code such as 02139 stays text."""
    if word.casefold() in ("true", "false"):
        return word.casefold() == "true"
    number = number_in(word)
    if number is None:
        return word
    has_leading_zero = word[0] == "0" and word[1:2].isdigit()
    return word if has_leading_zero else plain(number)


def typed_together(words: Sequence[str]) -> list[Category]:
    """Return the values of one attribute: all numbers, all booleans, or else all text.

    >>> tuple(map(typed_together, (["1.5", "2"], ["1.1", "1.10"], ["true", "no"])))
    ([1.5, 2], ['1.1', '1.10'], ['true', 'no'])
    """
    values = [word if isinstance(word, Quoted) else typed(word) for word in words]
    kinds = {float if type(value) is int else type(value) for value in values}
    fractions = {word for word, value in zip(words, values, strict=True) if type(value) is float}
    would_merge = len(set(map(float, fractions))) < len(fractions)
    if kinds in ({float}, {bool}) and not would_merge:
        return values
    return [str(word) for word in words]


def whole_number_in(value: Category) -> int | None:
    """Return the whole number that a value is, or that it spells with nothing to lose.

    >>> [whole_number_in(value) for value in (True, "311", "3.0", "007", "clay")]
    [1, 311, 3, None, None]
    """
    if isinstance(value, str):
        text = value.removesuffix(".0")
        return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else None
    return int(value) if value % 1 == 0 else None


def find_value(word: str, values: Sequence[Category], what: str, where: str) -> Category:
    """Return the value that a user means by a word, or raise an InputError.

    The message says `what` was looked for, such as "class", and `where`, such as "the model".
    """
    by_spelling = {spell(value): value for value in values}
    exact = word if word in by_spelling else spell(typed(word))
    return by_spelling[find_name(exact, by_spelling, what, where)]
