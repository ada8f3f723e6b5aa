"""The values of options, from the forms in which users give them."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.binning.methods import Bins
from ..core.column import spell
from ..core.values import typed
from ..errors import InputError


def number_from(text: str, what: str) -> float:
    """Return the number in a text. `what` names it in a message."""
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{what} needs a number such as 2.5 where it has {text!r}") from None


def bins_from(cuts: str, names: str = "") -> Bins:
    """Return the bins that are written as cuts or as a method, with any names for them.

    >>> bins_from("100, 500").breaks, bins_from("quantile:4").count
    ((100.0, 500.0), 4)
    """
    labels = tuple(name.strip() for name in names.split(",")) if names else ()
    if cuts and not cuts.strip()[:1].isalpha():
        return Bins(tuple(number_from(cut, "a cut") for cut in cuts.split(",")), labels)
    method, _, count = cuts.partition(":")
    size = number_from(count, "the number of bins") if count else None
    return Bins((), labels, method or "quantile", size)  # type: ignore[arg-type]


def as_bins(choice: Any) -> Bins:
    """Return bins that are given as such, as a list of cuts, or as text."""
    if isinstance(choice, Bins):
        return choice
    return bins_from(choice) if isinstance(choice, str) else Bins(choice)


def bins_by_name(choices: Any) -> Any:
    """Return a mapping with `as_bins` of each value."""
    if not isinstance(choices, Mapping):
        return choices
    return {name: as_bins(choice) for name, choice in choices.items()}


def names_by_code(names: Any) -> Any:
    """Return a mapping of classes' names in which a code such as "3" is a number."""
    if not isinstance(names, Mapping):
        return names
    return {typed(code) if isinstance(code, str) else code: name for code, name in names.items()}


def facts_from(texts: Iterable[str]) -> dict[str, str]:
    """Return the facts that are written as NAME=VALUE."""
    facts: dict[str, str] = {}
    for text in texts:
        name, equals, value = map(str.strip, text.partition("="))
        if not name or not equals:
            raise InputError(f"a fact is written as NAME=VALUE, unlike {text!r}")
        if facts.setdefault(name, value) != value:
            raise InputError(f"{name!r} has two values; give one")
    return facts


def words_in(words: Any) -> list[str]:
    """Return the words of a list, or of a text in which commas part them.

    >>> words_in("poor, fair"), words_in([1, 2])
    (['poor', 'fair'], ['1', '2'])
    """
    if isinstance(words, str):
        return [word.strip() for word in words.split(",") if word.strip()]
    return [spell(word) for word in (words if isinstance(words, Iterable) else [words])]


def point_from(point: Any) -> tuple[Any, ...]:
    """Return a coordinate that is given as a pair, or as the text X,Y."""
    if isinstance(point, str):
        x, _, y = point.partition(",")
        return number_from(x, "a coordinate X,Y"), number_from(y, "a coordinate X,Y")
    if not isinstance(point, Iterable) or len(pair := tuple(point)) != 2:
        raise InputError(f"a coordinate is a pair of x and y, unlike {point!r}")
    return pair
