"""How a message names an option. The engine gives its key, and the front end spells it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Spelling:
    """The spelling of Python and of recipes. Another front end overrides the methods."""

    def option(self, key: str) -> str:
        """Return what the user calls one of a job's options."""
        return f"`{key}`"

    def path_option(self, key: str, value: str) -> str:
        """Return how the user says something of one file, such as its CRS."""
        return f"'|{key}={value}' after the path"


_spelling: ContextVar[Spelling | None] = ContextVar("spelling", default=None)


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    """Set the spelling for one job."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def option_name(key: str) -> str:
    """Return an option as the running job's user knows it.

    >>> option_name("fill_gaps")
    '`fill_gaps`'
    """
    return (_spelling.get() or Spelling()).option(key)


def path_option(key: str, value: str) -> str:
    """Return the way to say something of one file, in words that follow "give".

    >>> path_option("crs", "EPSG:32633")
    "'|crs=EPSG:32633' after the path"
    """
    return (_spelling.get() or Spelling()).path_option(key, value)
