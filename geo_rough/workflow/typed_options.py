"""Options as a user types them, on the command line or in a dialog."""

from collections.abc import Iterable

from ..core.binning.methods import Bins
from ..errors import InputError


def number_from(text: str, what: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{what} needs a number such as 2.5 where it has {text!r}") from None


def bins_from(cuts: str, names: str = "") -> Bins:
    """
    >>> bins_from("100, 500").breaks, bins_from("quantile:4").count
    ((100.0, 500.0), 4)
    """
    labels = tuple(name.strip() for name in names.split(",")) if names else ()
    if cuts and not cuts.strip()[:1].isalpha():
        return Bins(tuple(number_from(cut, "a cut") for cut in cuts.split(",")), labels)
    method, _, count = cuts.partition(":")
    size = number_from(count, "the number of bins") if count else None
    return Bins((), labels, method or "quantile", size)  # type: ignore[arg-type]


def facts_from(texts: Iterable[str]) -> dict[str, str]:
    facts: dict[str, str] = {}
    for text in texts:
        name, equals, value = map(str.strip, text.partition("="))
        if not name or not equals:
            raise InputError(f"a fact is written as NAME=VALUE, unlike {text!r}")
        if facts.setdefault(name, value) != value:
            raise InputError(f"{name!r} has two values; give one")
    return facts


def words_in(text: str | None) -> list[str]:
    return [word.strip() for word in (text or "").split(",") if word.strip()]


def point_from(text: str) -> tuple[float, float]:
    x, _, y = text.partition(",")
    return number_from(x, "a coordinate X,Y"), number_from(y, "a coordinate X,Y")
