"""The reducts and the core that an analysis reports, for plain and ordered classes alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...errors import LimitError, warn


@dataclass(frozen=True)
class Reducts:
    """Some reducts of a table, and its core if that is known."""

    reducts: list[list[str]]
    core: list[str] | None
    are_all: bool
    """Whether the table has no other reduct."""


def every_reduct(
    search: Callable[[], list[list[str]]], attributes: Iterable[str], *, required: bool
) -> Reducts:
    """Search for all reducts. The core is the attributes that are in each of them.

    A search that passes its limit is an error if it is `required`, and else a warning.
    """
    try:
        reducts = search()
    except LimitError as error:
        if required:
            raise
        warn(f"the core and the reducts are left out: {error}")
        return Reducts([], None, are_all=False)
    core = [name for name in attributes if all(name in reduct for reduct in reducts)]
    return Reducts(reducts, core, are_all=True)
