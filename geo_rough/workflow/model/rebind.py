"""A model's attributes, bound to the data of another date or place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.rules.rule import CategoryScale
from ...errors import InputError
from ...names import find_name, listing, normalize_name
from ...options import check_options, option
from ...paths import files_in
from ...spatial.backend import Backend, Layer
from ...spatial.kinds import Attribute, Field, Raster
from ...spatial.sources import Sources, TrainedRaster
from ...spelling import option_name
from ..table.file_names import BandFile, paired
from ..table.globs import band_file, is_glob, one_raster, raster_files
from .field_bands import fields_as_bands
from .model import Model


@dataclass(frozen=True)
class Rebinding:
    """The data of another date or place, for a model's sources and fields."""

    rasters: Sequence[object] = ()
    """Rasters with no name, which go by what their files are called."""
    sources: dict[str, Any] = option(
        {},
        "New layers for the model's sources",
        "New data for one of the model's sources, of any kind.",
        metavar="NAME=PATH",
        is_data=True,
    )
    fields: dict[str, str] = option(
        {},
        "Fields with other names",
        "The field, or the band, to read in place of one that the model was trained on.",
        metavar="NAME=OTHER",
    )
    keep: tuple[str, ...] = option(
        (),
        "Keep the model's other sources",
        "Keep a source as it was, although others are rebound.",
        metavar="NAME",
        repeatable=True,
    )

    def __post_init__(self) -> None:
        check_options(self)


@dataclass(frozen=True)
class Binding:
    attributes: list[Attribute]
    sources: Sources
    needed: list[str]
    rebound: set[str]
    rasters: list[str]
    """The sources that are rasters. The first in use gives the map its grid."""

    def available(self, name: str) -> bool:
        reference = self.sources.references[name]
        return reference is not None and all(file.path.exists() for file in files_in(reference))


def rebind(
    backend: Backend, model: Model, rebinding: Rebinding, wanted: Sequence[Attribute] | None = None
) -> Binding:
    """Bind the attributes that are `wanted`, by default those that the rules use."""
    backend.protect(model.references)
    attributes = _with_new_fields(model, wanted or model.used, rebinding.fields)
    rebinding, spare = _split_off_rasters_for_fields(backend, model, rebinding)
    new = _new_references(backend, model, rebinding)
    _check_all_bound(model, _sources_of(attributes), new, rebinding.keep)
    rasters = model.rasters
    if spare:
        attributes, for_fields = fields_as_bands(backend, model, attributes, spare)
        new |= for_fields
        rasters = [*for_fields, *rasters]
    backend.protect(new.values())
    references = {name: source.reference for name, source in model.sources.items()} | new
    trained = {
        name: TrainedRaster(source.bands, source.classes, source.bad_bands if name in new else None)
        for name, source in model.sources.items()
    }
    sources = Sources(backend, references, trained)
    return Binding(attributes, sources, _sources_of(attributes), set(new), rasters)


def _sources_of(attributes: Sequence[Attribute]) -> list[str]:
    return list(dict.fromkeys(name for each in attributes for name in each.sources.values()))


def _check_all_bound(
    model: Model, needed: Sequence[str], new: Mapping[str, object], keep: Sequence[str]
) -> None:
    kept = {_source_name(model, name) for name in keep}
    old = [name for name in needed if name not in new]
    if lost := [name for name in old if model.sources[name].reference is None]:
        raise InputError(
            f"the model's source {listing(map(repr, lost))} was in memory when it was saved; "
            f"give it again in {option_name('sources')}"
        )
    if new and (stale := [name for name in old if name not in kept]):
        raise InputError(
            f"the rules also use {listing(_described(model, name) for name in stale)}; "
            f"rebind that too, or keep it with {option_name('keep')}, "
            "so that dates and places do not mix"
        )


def _described(model: Model, name: str) -> str:
    files = files_in(model.sources[name].reference)
    return f"{name!r} ({files[0].path.name})" if files else repr(name)


def _with_new_fields(
    model: Model, wanted: Sequence[Attribute], fields: Mapping[str, str]
) -> list[Attribute]:
    """Return the attributes under their new fields, each read in the type that the model has."""
    with_field = [each.name for each in model.attributes if hasattr(each, "field")]
    renamed = {find_name(name, with_field, "field", "the model"): f for name, f in fields.items()}
    attributes = []
    for each in wanted:
        changes: dict[str, object] = {"field": renamed[each.name]} if each.name in renamed else {}
        scale = model.rules.scales.get(each.name)
        if each.name in with_field and isinstance(scale, CategoryScale) and scale.holds_text:
            changes["text"] = True
        attributes.append(replace(each, **changes) if changes else each)  # type: ignore[arg-type]
    return attributes


def _source_name(model: Model, name: str) -> str:
    """A source by its own name, or by that of an attribute that reads only it."""
    owners = {a.name: a.source for a in model.attributes if len(a.sources) == 1}
    if name not in model.sources and name in owners:
        return str(owners[name])
    return find_name(name, model.sources, "source", "the model")


def _is_source(model: Model, name: str) -> bool:
    owners = [each.name for each in model.attributes if len(each.sources) == 1]
    return name in owners or normalize_name(name) in map(normalize_name, model.sources)


def _was_left_out(model: Model, name: str) -> bool:
    return not _is_source(model, name) and normalize_name(name) in map(
        normalize_name, model.record.left_out
    )


def _of_glob(model: Model, name: str) -> list[str]:
    """Return the sources that came from a glob of this name."""
    return [each for each in model.rasters if re.fullmatch(rf"{re.escape(name)}_\d+", each)]


def _new_references(backend: Backend, model: Model, rebinding: Rebinding) -> dict[str, object]:
    pairs = _unnamed(backend, model, rebinding.rasters)
    for name, reference in rebinding.sources.items():
        if is_glob(reference) and not _is_source(model, name) and _of_glob(model, name):
            parts = [part for _, part in raster_files(backend, reference)]
            pairs += _by_identity(backend, model, _of_glob(model, name), parts, required=True)
        elif not _was_left_out(model, name):
            pairs.append((_source_name(model, name), one_raster(backend, reference)))
    new: dict[str, object] = {}
    for source, reference in pairs:
        if source in new:
            raise InputError(f"the source {source!r} is rebound twice; give it once")
        new[source] = reference
    return new


def _unnamed(backend: Backend, model: Model, rasters: Sequence[object]) -> list[tuple[str, object]]:
    named = [pair for raster in rasters for pair in raster_files(backend, raster)]
    if len(named) == 1 and model.only_raster:
        return [(name, named[0][1]) for name in model.only_raster]
    named = [(name, part) for name, part in named if not _was_left_out(model, name)]
    if all(_is_source(model, name) for name, _ in named):
        return [(_source_name(model, name), part) for name, part in named]
    parts = [part for _, part in named]
    pairs = _by_identity(backend, model, model.rasters, parts, required=any(map(is_glob, rasters)))
    for name, part in named:
        is_unpaired = all(part is not other for _, other in pairs)
        # A glob may hold files that training did not use.
        if is_unpaired and (_is_source(model, name) or not any(map(is_glob, rasters))):
            pairs.append((_source_name(model, name), part))
    return pairs


def _by_identity(
    backend: Backend, model: Model, names: Sequence[str], parts: Sequence[object], *, required: bool
) -> list[tuple[str, object]]:
    """Pair sources with the new files that hold the same bands."""
    names = [name for name in names if files_in(model.sources[name].reference)]
    sources = [model.sources[name] for name in names]
    trained = [
        BandFile(files_in(each.reference)[0].stem, each.bands[0] if len(each.bands) == 1 else "")
        for each in sources
    ]
    given = [band_file(backend, part) for part in parts]
    partners = paired(trained, given)
    if required and not partners:
        raise InputError(
            f"the names of the files ({listing(each.stem for each in given)}) do not say which is "
            f"which of {listing(_described(model, name) for name in names)}; "
            f"give each under its source's name in {option_name('sources')}"
        )
    return [(names[place], parts[partner]) for place, partner in partners.items()]


def _split_off_rasters_for_fields(
    backend: Backend, model: Model, rebinding: Rebinding
) -> tuple[Rebinding, list[Raster]]:
    """Return the rebinding of the model's sources, and the rasters whose bands stand for fields."""
    if not any(isinstance(each, Field) for each in model.attributes):
        return rebinding, []
    sources = {
        name: reference
        for name, reference in rebinding.sources.items()
        if _is_source(model, name) or _of_glob(model, name) or not _is_raster(backend, reference)
    }
    spare = [Raster(each, name) for name, each in rebinding.sources.items() if name not in sources]
    if model.rasters:
        return replace(rebinding, sources=sources), spare
    spare += map(Raster, rebinding.rasters)
    return replace(rebinding, sources=sources, rasters=()), spare


def _is_raster(backend: Backend, reference: object) -> bool:
    return is_glob(reference) or not isinstance(backend.open(reference, "the source"), Layer)
