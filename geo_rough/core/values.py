"""Categories as people type them."""

from collections.abc import Sequence

from ..errors import find_name
from .columns import Category, number_in, plain, spell


def typed(word: str) -> Category:
    """As a layer would hold it. A code such as 02139 stays text."""
    if word.casefold() in ("true", "false"):
        return word.casefold() == "true"
    number = number_in(word)
    return word if number is None or (word[0] == "0" and word[1:2].isdigit()) else plain(number)


def find_value(word: str, values: Sequence[Category], what: str, where: str) -> Category:
    by_spelling = {spell(value): value for value in values}
    exact = word if word in by_spelling else spell(typed(word))
    return by_spelling[find_name(exact, by_spelling, what, where)]
