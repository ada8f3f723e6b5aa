"""Frozen dataclasses to and from plain data, checked against their annotations."""

import dataclasses
import functools
import math
import numbers
import types
import typing
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from .errors import InputError
from .names import find_name

Record = TypeVar("Record")

_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
_hints = functools.cache(typing.get_type_hints)


def build(cls: type[Record], data: object, where: str) -> Record:
    """Return a dataclass made from a mapping. Keys may come in any case, and with - for _."""
    if not isinstance(data, Mapping):
        raise InputError(f"{where} must be a table of keys and values")
    fields = {field.name: field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    values = {}
    for key, value in data.items():
        name = find_name(str(key), fields, "key", where)
        if name in values:
            raise InputError(f"{where} has {name!r} twice")
        values[name] = convert(_hints(cls)[name], value, f"{name!r} in {where}")  # type: ignore[arg-type]
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"{where} needs {name!r}")
    return cls(**values)


def check_fields(record: Any, where: str) -> None:
    """Check a dataclass built in code, and turn its lists into tuples."""
    for field in dataclasses.fields(record):
        hint = _hints(type(record))[field.name]  # type: ignore[arg-type]
        value = getattr(record, field.name)
        object.__setattr__(record, field.name, convert(hint, value, f"{field.name!r} of {where}"))


def convert(hint: Any, value: Any, where: str) -> Any:
    """Return a value in the type of an annotation, or raise with `where` as its name."""
    origin = typing.get_origin(hint)
    arguments = typing.get_args(hint)
    if hint is Any:
        return value
    if origin in (types.UnionType, typing.Union):
        return _one_of(arguments, value, where)
    if origin is typing.Literal:
        return find_name(convert(str, value, where), arguments, "choice", where)
    if origin is tuple:
        several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
        return tuple(convert(arguments[0], item, where) for item in (value if several else [value]))
    if origin is dict:
        if not isinstance(value, Mapping):
            raise InputError(f"{where} must be a table of keys and values")
        return {
            key: convert(arguments[1], item, f"{key!r} of {where}") for key, item in value.items()
        }
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return value if isinstance(value, hint) else build(hint, value, where)
    if _fits(hint, value):
        return hint(value)
    raise InputError(f"{where} must be {_WORDS[hint]}, not {value!r:.60}")


def _fits(hint: type, value: object) -> bool:
    if hint in (str, bool) or isinstance(value, bool):
        return isinstance(value, hint) and (hint is bool) == isinstance(value, bool)
    if isinstance(value, numbers.Integral):
        return abs(int(value)) < 2**64
    finite = isinstance(value, numbers.Real) and math.isfinite(value)
    return finite and (hint is float or value % 1 == 0)  # type: ignore[operator]


def _one_of(choices: tuple[Any, ...], value: object, where: str) -> Any:
    if value is None and type(None) in choices:
        return None
    problem = None
    for choice in choices:
        try:
            if choice is not type(None):
                return convert(choice, value, where)
        except InputError as error:
            problem = problem or error
    raise problem or InputError(f"{where} is not valid")


def to_data(value: Any) -> Any:
    """Return a value as plain dicts and lists, less fields at their defaults or not compared."""
    if dataclasses.is_dataclass(value):
        compared = [field for field in dataclasses.fields(value) if field.compare]
        pairs = ((field, getattr(value, field.name)) for field in compared)
        return {field.name: to_data(item) for field, item in pairs if item != field.default}
    if isinstance(value, Mapping):
        return {key: to_data(item) for key, item in value.items()}
    return [to_data(item) for item in value] if isinstance(value, tuple | list) else value
