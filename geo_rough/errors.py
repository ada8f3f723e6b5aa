"""What geo_rough raises and warns. Each message is one line: the cause, then the cure."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context


class GeoRoughError(Exception):
    """The base of every error that bad input can cause.

    Examples
    --------
    >>> import geo_rough as gr
    >>> try:
    ...     gr.load("lost.json")
    ... except gr.GeoRoughError as error:
    ...     print(error)
    lost.json does not exist, or is not a file; check the path
    """


class InputError(GeoRoughError, ValueError):
    """A layer, field or option cannot be used as given. It is also a ValueError.

    Examples
    --------
    >>> import geo_rough as gr
    >>> try:
    ...     gr.fit("sample_layers/parcels.gpkg", "land_use", max_rules=0)
    ... except gr.InputError as error:
    ...     print(error)
    `max_rules` must be 1 or more, not 0
    """


class MissingFileError(GeoRoughError, FileNotFoundError):
    """An input file does not exist. It is also a FileNotFoundError.

    Examples
    --------
    >>> import geo_rough as gr
    >>> try:
    ...     gr.table("lost.gpkg", "cover")
    ... except gr.MissingFileError as error:
    ...     print(error)
    lost.gpkg does not exist; check the path
    """


class ModelError(InputError):
    """A model file is damaged, or was written by a newer release.

    Examples
    --------
    >>> import geo_rough as gr
    >>> try:
    ...     gr.load("sample_layers/parcels.toml")
    ... except gr.ModelError:
    ...     print("That is no model.")
    That is no model.
    """


class NoRuleError(InputError):
    """The attributes do not tell the classes apart.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"soil": ["clay", "clay"], "use": ["field", "wood"]})
    >>> try:
    ...     gr.fit(plots, "use")
    ... except gr.InputError as error:
    ...     print(type(error).__name__)
    NoRuleError
    """


class LimitError(InputError):
    """A search would pass its stated limit. Nothing of its result is given.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import pandas
    >>> plots = pandas.DataFrame({"soil": [1, 2], "slope": [1, 2], "use": ["field", "wood"]})
    >>> try:
    ...     gr.KnowledgeTable.from_frame(plots, "use").reducts(limit=1)
    ... except gr.LimitError:
    ...     print("There is more than one reduct.")
    There is more than one reduct.
    """


class OutputError(GeoRoughError, OSError):
    """An output cannot be written. It is also an OSError.

    An earlier output of that name is intact.

    Examples
    --------
    >>> import geo_rough as gr
    >>> table = gr.table("sample_layers/parcels.gpkg", "land_use", [gr.Area()])
    >>> try:
    ...     table.save("sample_layers/parcels.toml/table.csv")
    ... except gr.OutputError:
    ...     print("A file is no folder.")
    A file is no folder.
    """


class CancelledError(GeoRoughError):
    """The job was cancelled through its `Progress`. It has left no file.

    Examples
    --------
    >>> import geo_rough as gr
    >>> class Stop(gr.Progress):
    ...     def cancelled(self):
    ...         return True
    >>> try:
    ...     gr.fit("sample_layers/parcels.gpkg", "land_use", [gr.Area()], progress=Stop())
    ... except gr.CancelledError as error:
    ...     print(error)
    cancelled
    """


class DataWarning(UserWarning):
    """The job went on, but something in the data deserves a look.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import warnings
    >>> import pandas
    >>> plots = pandas.DataFrame({"soil": ["clay", "Clay"], "use": ["field", "wood"]})
    >>> with warnings.catch_warnings(record=True, action="always", category=Warning) as caught:
    ...     table = gr.table(plots, "use")
    >>> print(caught[0].message)
    values of 'soil' that differ only in case are kept apart: Clay / clay
    """


class DataNote(DataWarning):
    """The job did something to the data as a matter of course, such as leaving out an id.

    Examples
    --------
    >>> import geo_rough as gr
    >>> import warnings
    >>> import pandas
    >>> plots = pandas.DataFrame({"fid": [1, 2], "slope": [2, 9], "use": ["field", "wood"]})
    >>> with warnings.catch_warnings(record=True, action="always", category=gr.DataNote) as caught:
    ...     table = gr.table(plots, "use")
    >>> print(caught[0].message)
    'fid' is left out, as it is an identifier; name it as a field to use it
    """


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
    """Send one job's warnings to a function, and also where they went before."""
    outer = copy_context()

    def both(warning: DataWarning) -> None:
        listener(warning)
        outer.copy().run(tell, warning)

    return listening(both)


def tell(warning: DataWarning) -> None:
    """Pass a warning to the job's listener, or with none to Python's warnings."""
    if listener := _listener.get():
        listener(warning)
    else:
        warnings.warn(warning, stacklevel=3)


def warn(message: str) -> None:
    """Say that something in the data deserves a look."""
    tell(DataWarning(message))


def note(message: str) -> None:
    """Say what the job did to the data as a matter of course."""
    tell(DataNote(message))
