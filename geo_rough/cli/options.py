"""The options that name attributes, and their parsing."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_args

import click

from ..core.discretize import METHODS, Bins
from ..core.settings import USER_SETTINGS, Kinds, Method, Settings
from ..errors import InputError, listing, note
from ..spatial.kinds import Attribute, Distance, Field, Inside, Raster, Zone
from ..workflow.rebinding import Rebinding
from ..workflow.training import Training
from ..workflow.training_cells import SAMPLE
from ..workflow.typed_options import bins_from, number_from

Command = TypeVar("Command", bound=Callable[..., Any])

_SETTLED = ("exclude", "categorical", "breaks", "bins", "labels", "weight")
_VECTOR_KINDS = {"distance": Distance, "inside": Inside, "zone": Zone}


def _many(flag: str, metavar: str, text: str) -> Any:
    return click.option(flag, metavar=metavar, multiple=True, help=text)


def one_of(
    flag: str, choices: Iterable[str], default: str | None, text: str
) -> Callable[[Command], Command]:
    kind = click.Choice(list(choices), case_sensitive=False)
    return click.option(flag, type=kind, default=default, show_default=True, help=text)


def _all_of(*options: Any) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


source_options = _all_of(
    _many("--field", "NAME", "A field of the layer. To classify, NAME=OTHER reads another field."),
    _many("--raster", "[NAME=]PATH", "Every band of a raster, or of a quoted glob."),
    _many("--distance", "NAME=PATH", "Metres to the nearest feature."),
    _many("--inside", "NAME=PATH", "Inside any polygon, or not."),
    _many("--zone", "FIELD=PATH", "That field of the polygon underneath."),
    click.option("--mask", metavar="PATH", help="The area of interest: polygons, or a raster."),
    click.option("--grid", metavar="PATH", help="A raster whose grid to use, or a layer to cover."),
    click.option(
        "--cell-size", type=float, metavar="METRES", help="Square cells over the grid or mask."
    ),
)
# So that a script can pass the same attribute options to fit and to classify.
settled_options = _all_of(
    *(click.option(f"--{name}", multiple=True, hidden=True) for name in _SETTLED)
)
training_options = _all_of(
    click.argument("training"),
    _many("--target", "FIELD", "The field of classes, or several. A label raster needs none."),
    click.option("--names", metavar="FIELD", help="The field that names the target's codes."),
    source_options,
    _many("--exclude", "NAME", "Leave an attribute out."),
    _many("--categorical", "NAME", "Codes, not quantities ('all' for every attribute)."),
    _many("--breaks", "NAME=C1,C2", "Your own cuts. Rules then use no others."),
    _many("--bins", "NAME=METHOD[:N]", f"Cuts by one of: {', '.join(METHODS)}. NAME may be 'all'."),
    _many("--labels", "NAME=A,B,C", "Names for the bins of --breaks or --bins."),
    _many("--weight", "NAME=W", "Prior weight (default 1). The reduct prefers heavier ones."),
    click.option(
        "--per", type=click.Choice(["cell", "feature"], case_sensitive=False), help="What a row is."
    ),
    click.option("--sample", default=SAMPLE, show_default=True, help="The most cells to train on."),
)


learning_options = _all_of(
    click.option(
        "--beta", type=float, help="A certain rule's admissible error: 0.05, or 0 with --method."
    ),
    click.option(
        "--min-support", type=int, help="The fewest rows for a rule. It grows with the table."
    ),
    one_of("--method", get_args(Method), "covering", "How rules are found."),
    one_of("--rules", get_args(Kinds), "both", "From lower or upper approximations."),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _split(text: str) -> tuple[str, str]:
    """NAME=PATH, or a PATH alone, which may have `=` in its folders or options."""
    name, equals, rest = text.partition("=")
    unnamed = not equals or "|" in name or os.path.exists(text.partition("|")[0])
    return ("", text) if unnamed else (name.strip(), rest)


def _pairs(flag: str, texts: Iterable[str]) -> list[tuple[str, str]]:
    pairs = [_split(text) for text in texts]
    for name, value in pairs:
        if not name or not value:
            raise InputError(f"--{flag} takes NAME=VALUE, not {name or value!r}")
    return pairs


def _bins(options: Mapping[str, Any]) -> dict[str, Bins]:
    breaks, methods, labels = (
        dict(_pairs(flag, options[flag])) for flag in ("breaks", "bins", "labels")
    )
    if both := breaks.keys() & methods.keys():
        raise InputError(f"give {min(both)!r} either breaks or a method, not both")
    for text in breaks.values():
        number_from(text.partition(",")[0], "--breaks")
    cuts = breaks | methods
    return {name: bins_from(cuts.get(name, ""), labels.get(name, "")) for name in cuts | labels}


def numbers_from(flag: str, options: Mapping[str, Any]) -> dict[str, float]:
    return {name: number_from(text, f"--{flag}") for name, text in _pairs(flag, options[flag])}


def settings_from(options: Mapping[str, Any]) -> Settings:
    return Settings(**{name: options[name] for name in USER_SETTINGS})


def training_from(options: Mapping[str, Any], *, needs_target: bool = True) -> Training:
    attributes: list[Attribute] = [Field(name) for name in options["field"]]
    attributes += [Raster(path, name) for name, path in map(_split, options["raster"])]
    for flag, kind in _VECTOR_KINDS.items():
        attributes += [kind(name, path) for name, path in _pairs(flag, options[flag])]
    same = (
        "target",
        "names",
        "exclude",
        "categorical",
        "per",
        "mask",
        "grid",
        "cell_size",
        "sample",
    )
    return Training(
        options["training"],
        attributes=attributes,
        bins=_bins(options),
        weights=numbers_from("weight", options),
        needs_target=needs_target,
        **{key: options[key] for key in same},
    )


def rebinding_from(options: Mapping[str, Any]) -> Rebinding:
    if given := [f"--{name}" for name in _SETTLED if options[name]]:
        note(f"{listing(given)} has no effect here: the model keeps what it was fitted with")
    rasters = [_split(text) for text in options["raster"]]
    named = [pair for flag in (*_VECTOR_KINDS, "source") for pair in _pairs(flag, options[flag])]
    named += [(name, path) for name, path in rasters if name]
    if len(dict(named)) < len(named):
        raise InputError("a source is rebound twice; give each once")
    return Rebinding(
        sources=dict(named),
        rasters=[path for name, path in rasters if not name],
        fields=dict(_pairs("field", (text for text in options["field"] if "=" in text))),
        keep=options["keep"],
    )
