"""Options, each declared once as a field of a job's request.

The command's options, a recipe's keys and a dialog's plain parameters are all made from these.
"""

import dataclasses
import functools
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import InputError
from .schema import convert
from .spelling import option_name

Request = TypeVar("Request")


@dataclass(frozen=True)
class Option:
    """What every front end needs to know of an option.

    Attributes
    ----------
    default : object
    title : str
        Its label in a dialog.
    help : str
    metavar : str
        The form of its value on the command line.
    at_least, above, at_most : float, optional
        The limits of a number.
    choices : mapping
        The title of each value. QGIS scripts choose by position, so add new ones at the end.
    parse : callable, optional
        Turns what a user may give, such as text, into the field's type.
    check : callable, optional
        Raises for a value of the right type that makes no sense.
    repeatable : bool
        Whether the command takes it once for each value.
    is_data : bool
        Whether it names a layer or a raster, or a mapping of them.
    key : str
        Its field's name, and so its name in Python and in recipes.
    hint : type
        Its field's annotation.
    """

    default: Any
    title: str
    help: str
    metavar: str = ""
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None
    choices: Mapping[Any, str] = dataclasses.field(default_factory=dict)
    parse: Callable[[Any], Any] | None = None
    check: Callable[[Any], object] | None = None
    repeatable: bool = False
    is_data: bool = False
    key: str = ""
    hint: Any = Any

    @property
    def kind(self) -> type:
        """The type that a front end asks for: bool, int, float, dict, or else str."""
        types = set(typing.get_args(self.hint) or [self.hint]) - {type(None)}
        if typing.get_origin(self.hint) is dict:
            return dict
        return types.pop() if types in ({bool}, {int}, {float}) else str

    def is_given(self, value: object) -> bool:
        """Return whether a value asks for anything other than the default."""
        if self.is_data and self.kind is not dict:
            return value is not None
        return bool(self.checked(value) != self.default)

    def checked(self, value: object) -> Any:
        """Return a value in the field's type, or raise InputError. None means the default."""
        if value is None:
            return {} if self.kind is dict else self.default
        parsed = self.parse(value) if self.parse else value
        converted = convert(self.hint, parsed, option_name(self.key))
        if self.check:
            self.check(converted)
        if problem := self._broken_limit(converted):
            raise InputError(f"{option_name(self.key)} must be {problem}, not {value}")
        return converted

    def _broken_limit(self, number: float) -> str | None:
        if self.at_least is not None and number < self.at_least:
            return f"{self.at_least:g} or more"
        if self.above is not None and number <= self.above:
            return f"above {self.above:g}"
        if self.at_most is not None and number > self.at_most:
            return f"{self.at_most:g} or less"
        return None


def option(default: Any, title: str, help: str, **details: Any) -> Any:
    """Return a dataclass field that is an option. The arguments are those of `Option`."""
    metadata = {"option": Option(default, title, help, **details)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=dict, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


@functools.cache
def options_of(request: type) -> Mapping[str, Option]:
    """Return the options of a kind of request, by their keys."""
    hints = typing.get_type_hints(request)
    return {
        field.name: dataclasses.replace(declared, key=field.name, hint=hints[field.name])
        for field in dataclasses.fields(request)
        if (declared := field.metadata.get("option"))
    }


def check_options(request: object) -> None:
    """Check the options of a frozen request, and put each in its field's type."""
    kind: type = type(request)
    for key, declared in options_of(kind).items():
        object.__setattr__(request, key, declared.checked(getattr(request, key)))


def request_from(kind: type[Request], values: Mapping[str, Any], **inputs: Any) -> Request:
    """Return a request with its own options among `values`, and these other fields."""
    request: type = kind
    own = {key: values[key] for key in options_of(request) if key in values}
    return kind(**own | inputs)


def refuse_given(options: Mapping[str, Option], values: Mapping[str, Any], reason: str) -> None:
    """Raise if any of some options is given, as it would have no effect."""
    for key, declared in options.items():
        if declared.is_given(values.get(key)):
            raise InputError(f"{option_name(key)} {reason}")
