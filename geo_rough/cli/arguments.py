"""From the text of options to the workflow's values."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..core.binning.methods import Bins
from ..core.learn.settings import USER_SETTINGS, Settings
from ..errors import InputError, note
from ..names import listing
from ..spatial.kinds import Attribute, Distance, Field, Inside, Raster, Zone
from ..workflow.classify.request import Classification
from ..workflow.model.rebind import Rebinding
from ..workflow.table.presence import presence_from
from ..workflow.table.request import Training
from ..workflow.typed_options import bins_from, number_from, words_in
from .options import SETTLED

_VECTOR_KINDS = {"distance": Distance, "inside": Inside, "zone": Zone}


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
    return {
        name: number_from(text, f"--{flag}")
        for name, text in _pairs(flag, options[flag.replace("-", "_")])
    }


def settings_from(options: Mapping[str, Any]) -> Settings:
    return Settings(**{name: options[name] for name in USER_SETTINGS if name in options})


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
        order=words_in(options.get("order")),
        presence=presence_from(options),
        **{key: options[key] for key in same if key in options},
    )


def rebinding_from(options: Mapping[str, Any]) -> Rebinding:
    if given := [f"--{name}" for name in SETTLED if options[name]]:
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


def classification_from(options: Mapping[str, Any]) -> Classification:
    same = ("layer", "output", "mask", "grid", "cell_size", "fill_gaps", "partial", "cog")
    more = ("threads", "tile_size", "majority", "score")
    return Classification(
        rebinding=rebinding_from(options),
        outputs=words_in(options["outputs"]),
        zones=bins_from(options["zones"]) if options["zones"] else None,
        **{key: options[key] for key in (*same, *more) if key in options},
    )
