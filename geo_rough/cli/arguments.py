"""From what was typed on the command line to the workflow's requests."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from ..core.binning.methods import Bins
from ..errors import InputError
from ..options import Option, options_of, request_from
from ..spatial.kinds import Attribute, Distance, Field, Inside, Raster, Zone
from ..workflow import Classification, Rebinding, Training, bins_from, number_from
from .options import flag_of

Typed: TypeAlias = Mapping[str, Any]
"""What click has parsed, by the options' keys."""
Request = TypeVar("Request")

_VECTOR_KINDS = {"distance": Distance, "inside": Inside, "zone": Zone}


def _split(text: str) -> tuple[str, str]:
    """Return the parts of NAME=PATH. A PATH alone may have `=` in its folders or options."""
    name, equals, rest = text.partition("=")
    unnamed = not equals or "|" in name or os.path.exists(text.partition("|")[0])
    return ("", text) if unnamed else (name.strip(), rest)


def _pairs(key: str, texts: Iterable[str]) -> list[tuple[str, str]]:
    pairs = [_split(text) for text in texts]
    for name, value in pairs:
        if not name or not value:
            raise InputError(f"{flag_of(key)} takes NAME=VALUE, not {name or value!r}")
    return pairs


def _value_of(option: Option, typed: Any) -> object:
    if option.kind is not dict:
        return typed
    pairs = _pairs(option.key, typed)
    if option.hint == dict[str, float]:
        return {name: number_from(text, flag_of(option.key)) for name, text in pairs}
    return dict(pairs)


def request_in(kind: type[Request], typed: Typed, **inputs: Any) -> Request:
    """Return a request with the options that were typed for it, and these other fields."""
    request: type = kind
    values = {
        key: _value_of(option, typed[key])
        for key, option in options_of(request).items()
        if key in typed and key not in inputs
    }
    return request_from(kind, values, **inputs)


def breaks_in(typed: Typed) -> dict[str, Bins]:
    """Return the bins of --breaks, --bins and --labels together."""
    breaks = dict(_pairs("breaks", typed["breaks"]))
    methods = dict(_pairs("bins", typed["bins"]))
    labels = dict(_pairs("labels", typed["labels"]))
    if both := breaks.keys() & methods.keys():
        raise InputError(f"give {min(both)!r} either breaks or a method, not both")
    for text in breaks.values():
        number_from(text.partition(",")[0], "--breaks")
    cuts = breaks | methods
    return {name: bins_from(cuts.get(name, ""), labels.get(name, "")) for name in cuts | labels}


def training_in(typed: Typed, layer: str, *, needs_target: bool = True) -> Training:
    """Return what to learn from, with an attribute for each of the data options."""
    attributes: list[Attribute] = [Field(name) for name in typed["field"]]
    attributes += [Raster(path, name) for name, path in map(_split, typed["raster"])]
    for key, kind in _VECTOR_KINDS.items():
        attributes += [kind(name, path) for name, path in _pairs(key, typed[key])]
    return request_in(
        Training,
        typed,
        layer=layer,
        target=typed.get("target"),
        attributes=attributes,
        breaks=breaks_in(typed),
        needs_target=needs_target,
    )


def rebinding_in(typed: Typed) -> Rebinding:
    """Return the new data that the data options give a model's sources."""
    rasters = [_split(text) for text in typed["raster"]]
    named = [pair for key in (*_VECTOR_KINDS, "sources") for pair in _pairs(key, typed[key])]
    named += [(name, path) for name, path in rasters if name]
    if len(dict(named)) < len(named):
        raise InputError("a source is rebound twice; give each once")
    renamed = [text for text in typed["field"] if "=" in text]
    return request_in(
        Rebinding,
        typed,
        sources=dict(named),
        rasters=[path for name, path in rasters if not name],
        fields=dict(_pairs("fields", renamed)),
    )


def classification_in(typed: Typed, output: str, layer: str | None = None) -> Classification:
    """Return what to classify, and how."""
    rebinding = rebinding_in(typed)
    return request_in(Classification, typed, layer=layer, output=output, rebinding=rebinding)
