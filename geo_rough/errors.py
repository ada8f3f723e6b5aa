"""What geo_rough raises and warns. Each message is one line: the cause, then the cure."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context


class GeoRoughError(Exception):
    """The base of every error that bad input can cause."""


class InputError(GeoRoughError, ValueError):
    """A layer, field or option cannot be used as given."""


class MissingFileError(GeoRoughError, FileNotFoundError):
    """An input file does not exist."""


class ModelError(InputError):
    """A model file is damaged, or was written by a newer release."""


class NoRuleError(InputError):
    """The attributes do not tell the classes apart."""


class LimitError(InputError):
    """A search would pass its stated limit. Nothing of its result is given."""


class OutputError(GeoRoughError, OSError):
    """An output cannot be written. An earlier output of that name is intact."""


class CancelledError(GeoRoughError):
    """The job was cancelled through its `Progress`."""


class DataWarning(UserWarning):
    """The job went on, but something in the data deserves a look."""


class DataNote(DataWarning):
    """Something that the job did to the data as a matter of course, such as leaving out an id."""


_listener: ContextVar[Callable[[DataWarning], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[DataWarning], None]) -> Iterator[None]:
    """Send one job's warnings to a function. Warning filters would be shared between threads."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def silenced() -> AbstractContextManager[None]:
    """Drop the warnings of a step that repeats what the job has already said."""
    return listening(lambda warning: None)


def also_listening(listener: Callable[[DataWarning], None]) -> AbstractContextManager[None]:
    """Like `listening`, and the warnings still go where they went."""
    outer = copy_context()

    def both(warning: DataWarning) -> None:
        listener(warning)
        outer.copy().run(tell, warning)

    return listening(both)


def tell(warning: DataWarning) -> None:
    if listener := _listener.get():
        listener(warning)
    else:
        warnings.warn(warning, stacklevel=3)


def warn(message: str) -> None:
    tell(DataWarning(message))


def note(message: str) -> None:
    tell(DataNote(message))
