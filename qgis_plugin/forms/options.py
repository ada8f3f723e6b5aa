"""Parameters that are made from the engine's declared options, and the requests read from them."""

import typing
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from geo_rough.options import Option, options_of
from geo_rough.workflow import number_from

from . import parameters
from .form import Form

Request = TypeVar("Request")

_NAMES = {
    "at": "POINT",
    "categorical": "CODES",
    "fields": "RENAMED",
    "label": "CLASS",
    "layer": "INPUT",
    "outputs": "MAPS",
    "rules": "KINDS",
    "sources": "LAYERS",
    "zones": "ZONE_CUTS",
}
"""The released names of parameters that are not their option's key in capitals."""

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons"}


def parameter_name(key: str) -> str:
    """Return what scripts call the parameter for an option."""
    return _NAMES.get(key, key.upper())


def title_of(request: type, key: str) -> str:
    """Return an option's title, for a parameter whose control is made by hand."""
    return options_of(request)[key].title


def parameter(
    request: type,
    key: str,
    *,
    layer_kinds: Sequence[Any] = (parameters.ANY_LAYERS,),
    headers: Sequence[str] = ("Name", "Value"),
) -> Any:
    """Return the parameter for one option.

    Parameters
    ----------
    request : type
        The kind of request that declares the option.
    key : str
    layer_kinds : sequence of Qgis.ProcessingSourceType
        The layers to offer, if the option names data.
    headers : sequence of str
        The titles of the two columns, if the option is a mapping.
    """
    option = options_of(request)[key]
    name = parameter_name(key)
    if option.kind is dict:
        return parameters.table(name, option.title, headers, option.help)
    if option.is_data:
        return parameters.layer(name, option.title, layer_kinds, option.help)
    if option.choices:
        choices = _choices(option)
        default = list(choices).index(option.default)
        return parameters.choice(name, option.title, choices.values(), option.help, default)
    if option.kind is bool:
        return parameters.switch(name, option.title, option.help, on=option.default)
    if option.kind in (int, float):
        return parameters.number(
            name,
            option.title,
            option.help,
            whole=option.kind is int,
            default=option.default,
            minimum=option.at_least if option.above is None else option.above,
            maximum=option.at_most,
        )
    if separator := _separator(option):
        help = f"{option.help} Separate several by {_SEPARATOR_NAMES[separator]}."
        return parameters.text_line(name, option.title, help)
    return parameters.text_line(name, option.title, option.help)


def some(request: type, *keys: str) -> list[Any]:
    """Return the parameters for some options of a request."""
    return [parameter(request, key) for key in keys]


def every(request: type, but: Collection[str] = ()) -> list[Any]:
    """Return the parameters for all the options of a request, so that a new one appears too."""
    return [parameter(request, key) for key in options_of(request) if key not in but]


def read_value(form: Form, option: Option) -> Any:
    """Return a dialog's value for one option. None leaves the option at its default."""
    name = parameter_name(option.key)
    if option.kind is dict:
        return _mapping(form.rows(name), option)
    if option.is_data:
        return form.reference(name)
    if option.choices:
        return form.choice(name, _choices(option))
    if option.kind is bool:
        return form.switch(name)
    if option.kind in (int, float):
        number = form.number(name)
        # A spin box cannot leave out its lower limit, so there 0 means "not set".
        return None if number == 0 and option.above == 0 else number
    text = form.text(name)
    separator = _separator(option)
    if text and separator:
        return [word.strip() for word in text.split(separator) if word.strip()]
    return text


def read(form: Form, request: type[Request], **fields: Any) -> Request:
    """Return a request with these fields, and with every other option that the dialog offers."""
    kind: type = request
    for key, option in options_of(kind).items():
        if key not in fields and form.has(parameter_name(key)):
            fields[key] = read_value(form, option)
    return request(**fields)


def _choices(option: Option) -> dict[Any, str]:
    """Return the label of each value, in the dialog's order."""
    choices: dict[Any, str] = {}
    if option.default is None:
        choices[None] = "Not set"
    return choices | dict(option.choices)


def _separator(option: Option) -> str | None:
    """Return what parts an option's values in a line of text, or None if it takes only one."""
    if typing.get_origin(option.hint) is not tuple:
        return None
    value_has_commas = option.repeatable and "," in option.metavar
    return ";" if value_has_commas else ","


def _mapping(rows: list[list[str]], option: Option) -> dict[str, Any]:
    _, value_type = typing.get_args(option.hint)
    takes_numbers = value_type in (int, float)
    mapping: dict[str, Any] = {}
    for name, text in rows:
        mapping[name] = number_from(text, f"'{option.title}'") if takes_numbers else text
    return mapping
