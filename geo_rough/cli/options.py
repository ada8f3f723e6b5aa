"""The commands' options, made from those that the requests declare."""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import click

from ..core.binning.methods import METHODS
from ..options import Option, options_of
from ..spelling import Spelling
from ..workflow import Classification, Rebinding, Training

Decorator: TypeAlias = Callable[[Any], Any]

_OTHER_FLAGS = {
    "class_names": "--class-name",
    "costs": "--attribute-cost",
    "fields": "--field",
    "label": "--class",
    "output": "-o",
    "sources": "--source",
    "weights": "--weight",
}
"""The options whose flag is not simply their key."""


def flag_of(key: str) -> str:
    """Return the flag of the option that has this key."""
    return _OTHER_FLAGS.get(key, "--" + key.replace("_", "-"))


class Flags(Spelling):
    """Spells options as the command line has them."""

    def option(self, key: str) -> str:
        """Return an option's flag, or the name of its argument."""
        return "LAYER" if key == "layer" else flag_of(key)


def all_of(*decorators: Decorator) -> Decorator:
    """Return several decorators as one."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def declared(
    request: type, *, only: Collection[str] = (), without: Collection[str] = ()
) -> Decorator:
    """Return a decorator that adds a request's options to a command."""
    options = options_of(request)
    keys = [key for key in only or options if key not in without]
    return all_of(*(_click_option(options[key]) for key in keys))


def _click_option(option: Option) -> Decorator:
    flag = flag_of(option.key)
    if option.kind is bool:
        if option.default:
            flag = f"{flag}/--no-{flag.removeprefix('--')}"
        return click.option(
            flag, option.key, is_flag=True, default=option.default, help=option.help
        )
    if option.kind is dict or option.repeatable:
        return _repeatable(flag, option.metavar, option.help, key=option.key)
    kind: Any = option.kind
    if option.choices:
        kind = click.Choice(list(option.choices), case_sensitive=False)
    return click.option(
        flag,
        option.key,
        type=kind,
        default=None if option.default == () else option.default,
        show_default=True,
        metavar=option.metavar or None,
        help=option.help,
    )


def _repeatable(flag: str, metavar: str, help: str, key: str | None = None) -> Decorator:
    return click.option(flag, key or flag[2:], metavar=metavar, multiple=True, help=help)


def output(metavar: str, help: str | None = None, *, required: bool = True) -> Decorator:
    """Return the option -o."""
    return click.option("-o", "--output", metavar=metavar, required=required, help=help)


# These define attributes in training, and give a model's attributes new data in classifying.
data = all_of(
    _repeatable("--field", "NAME", "A field of the layer. To classify, NAME=OTHER reads another."),
    _repeatable("--raster", "[NAME=]PATH", "Every band of a raster, or of a quoted glob."),
    _repeatable("--distance", "NAME=PATH", "Metres to the nearest feature."),
    _repeatable("--inside", "NAME=PATH", "Inside any polygon, or not."),
    _repeatable("--zone", "FIELD=PATH", "That field of the polygon underneath."),
)
_binning = all_of(
    _repeatable(
        "--bins", "NAME=METHOD[:N]", f"Cuts by one of: {', '.join(METHODS)}. NAME may be 'all'."
    ),
    _repeatable("--labels", "NAME=A,B,C", "Names for the bins of --breaks or --bins."),
)


def attributes(*, without: Collection[str] = ()) -> Decorator:
    """Return the options that say what to learn from."""
    return all_of(data, declared(Training, without=["sources", *without]), _binning)


training = all_of(
    click.argument("training"),
    _repeatable(
        "--target", "FIELD", "The field of classes, or several. A label raster needs none."
    ),
    attributes(),
)
keeping = declared(Rebinding, without=["fields"])
rebinding = all_of(data, keeping)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Share the tiles out on Dask.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def mapping(*, without: Collection[str] = ()) -> Decorator:
    """Return the options that say how to classify."""
    return all_of(rebinding, declared(Classification, without=without), scheduler)
