"""A model's attributes, bound to the data of another date or place."""

import re
from collections.abc import Iterable, Mapping, Sequence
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
from .model import Model, Source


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
    """Some of a model's attributes, with the data that they are to read."""

    attributes: list[Attribute]
    sources: Sources
    needed: list[str]
    """The sources that these attributes read."""
    rebound: set[str]
    """The sources that are not those of training."""
    rasters: list[str]
    """The sources that are rasters. The first in use gives the map its grid."""

    def available(self, name: str) -> bool:
        """Return whether a source's data is still there."""
        reference = self.sources.references[name]
        return reference is not None and all(file.path.exists() for file in files_in(reference))


def rebind(
    backend: Backend,
    model: Model,
    rebinding: Rebinding,
    attributes: Sequence[Attribute] | None = None,
) -> Binding:
    """Bind some of a model's attributes, by default those that the rules use."""
    backend.protect(model.references)
    bound = _with_new_fields(model, attributes or model.used, rebinding.fields)
    rebinding, rasters_for_fields = _split_off_rasters_for_fields(backend, model, rebinding)
    new = _new_references(backend, model, rebinding)
    _check_all_bound(model, _sources_of(bound), new, rebinding.keep)
    rasters = model.rasters
    if rasters_for_fields:
        bound, for_fields = fields_as_bands(backend, model, bound, rasters_for_fields)
        new |= for_fields
        rasters = [*for_fields, *rasters]
    backend.protect(new.values())
    references = {name: source.reference for name, source in model.sources.items()} | new
    trained = {
        name: TrainedRaster(source.bands, source.classes, source.bad_bands if name in new else None)
        for name, source in model.sources.items()
    }
    sources = Sources(backend, references, trained)
    return Binding(bound, sources, _sources_of(bound), set(new), rasters)


def _sources_of(attributes: Sequence[Attribute]) -> list[str]:
    names = (name for attribute in attributes for name in attribute.sources.values())
    return list(dict.fromkeys(names))


def _check_all_bound(
    model: Model, needed: Sequence[str], new: Mapping[str, object], keep: Sequence[str]
) -> None:
    kept = {_source_name(model, name) for name in keep}
    old = [name for name in needed if name not in new]
    lost = [name for name in old if model.sources[name].reference is None]
    if lost:
        raise InputError(
            f"the model's source {listing(map(repr, lost))} was in memory when it was saved; "
            f"give it again in {option_name('sources')}"
        )
    stale = [name for name in old if name not in kept]
    if new and stale:
        raise InputError(
            f"the rules also use {listing(_described(model, name) for name in stale)}; "
            f"rebind that too, or keep it with {option_name('keep')}, "
            "so that dates and places do not mix"
        )


def _described(model: Model, name: str) -> str:
    files = files_in(model.sources[name].reference)
    return f"{name!r} ({files[0].path.name})" if files else repr(name)


def _with_new_fields(
    model: Model, attributes: Sequence[Attribute], fields: Mapping[str, str]
) -> list[Attribute]:
    """Return the attributes under their new fields, each read in the type that the model has."""
    with_field = [attribute.name for attribute in model.attributes if hasattr(attribute, "field")]
    new_fields = {
        find_name(name, with_field, "field", "the model"): field for name, field in fields.items()
    }
    changed = []
    for attribute in attributes:
        changes: dict[str, Any] = {}
        if attribute.name in new_fields:
            changes["field"] = new_fields[attribute.name]
        scale = model.rules.scales.get(attribute.name)
        if attribute.name in with_field and isinstance(scale, CategoryScale) and scale.holds_text:
            changes["text"] = True
        changed.append(replace(attribute, **changes) if changes else attribute)
    return changed


def _sole_sources(model: Model) -> dict[str, str]:
    """Return the source of each attribute that reads only one."""
    return {
        attribute.name: str(attribute.source)
        for attribute in model.attributes
        if len(attribute.sources) == 1
    }


def _source_name(model: Model, name: str) -> str:
    """Find a source by its own name, or by that of an attribute that reads only it."""
    sole_sources = _sole_sources(model)
    if name not in model.sources and name in sole_sources:
        return sole_sources[name]
    return find_name(name, model.sources, "source", "the model")


def _is_among(name: str, names: Iterable[str]) -> bool:
    return normalize_name(name) in map(normalize_name, names)


def _is_source(model: Model, name: str) -> bool:
    return name in _sole_sources(model) or _is_among(name, model.sources)


def _was_left_out(model: Model, name: str) -> bool:
    return not _is_source(model, name) and _is_among(name, model.record.left_out)


def _of_glob(model: Model, name: str) -> list[str]:
    """Return the sources that came from a glob of this name."""
    pattern = re.compile(rf"{re.escape(name)}_\d+")
    return [source for source in model.rasters if pattern.fullmatch(source)]


def _new_references(backend: Backend, model: Model, rebinding: Rebinding) -> dict[str, object]:
    """Return the new data of each source that is rebound."""
    pairs = _pair_unnamed(backend, model, rebinding.rasters)
    for name, reference in rebinding.sources.items():
        of_glob = _of_glob(model, name)
        if is_glob(reference) and not _is_source(model, name) and of_glob:
            parts = [part for _, part in raster_files(backend, reference)]
            pairs += _pair_by_band(backend, model, of_glob, parts, required=True)
        elif not _was_left_out(model, name):
            pairs.append((_source_name(model, name), one_raster(backend, reference)))
    new: dict[str, object] = {}
    for source, reference in pairs:
        if source in new:
            raise InputError(f"the source {source!r} is rebound twice; give it once")
        new[source] = reference
    return new


def _pair_unnamed(
    backend: Backend, model: Model, rasters: Sequence[object]
) -> list[tuple[str, object]]:
    """Pair sources with rasters that the user gave no name, by what their files are called."""
    files = [pair for raster in rasters for pair in raster_files(backend, raster)]
    if len(files) == 1 and model.only_raster:
        _, only_file = files[0]
        return [(name, only_file) for name in model.only_raster]
    files = [(stem, part) for stem, part in files if not _was_left_out(model, stem)]
    if all(_is_source(model, stem) for stem, _ in files):
        return [(_source_name(model, stem), part) for stem, part in files]
    has_glob = any(map(is_glob, rasters))
    parts = [part for _, part in files]
    pairs = _pair_by_band(backend, model, model.rasters, parts, required=has_glob)
    for stem, part in files:
        is_unpaired = all(part is not other for _, other in pairs)
        # A glob may hold files that training did not use.
        if is_unpaired and (_is_source(model, stem) or not has_glob):
            pairs.append((_source_name(model, stem), part))
    return pairs


def _pair_by_band(
    backend: Backend, model: Model, names: Sequence[str], parts: Sequence[object], *, required: bool
) -> list[tuple[str, object]]:
    """Pair sources with the new files that hold the same bands."""
    names = [name for name in names if files_in(model.sources[name].reference)]
    old_files = [_trained_file(model.sources[name]) for name in names]
    new_files = [band_file(backend, part) for part in parts]
    partners = paired(old_files, new_files)
    if required and not partners:
        stems = listing(file.stem for file in new_files)
        raise InputError(
            f"the names of the files ({stems}) do not say which is "
            f"which of {listing(_described(model, name) for name in names)}; "
            f"give each under its source's name in {option_name('sources')}"
        )
    return [(names[old], parts[new]) for old, new in partners.items()]


def _trained_file(source: Source) -> BandFile:
    band_name = source.bands[0] if len(source.bands) == 1 else ""
    return BandFile(files_in(source.reference)[0].stem, band_name)


def _split_off_rasters_for_fields(
    backend: Backend, model: Model, rebinding: Rebinding
) -> tuple[Rebinding, list[Raster]]:
    """Return the rebinding of the model's sources, and the rasters whose bands stand for fields."""
    if not any(isinstance(attribute, Field) for attribute in model.attributes):
        return rebinding, []
    sources = {}
    for_fields = []
    for name, reference in rebinding.sources.items():
        if _is_source(model, name) or _of_glob(model, name) or not _is_raster(backend, reference):
            sources[name] = reference
        else:
            for_fields.append(Raster(reference, name=name))
    if model.rasters:
        return replace(rebinding, sources=sources), for_fields
    for_fields += [Raster(reference) for reference in rebinding.rasters]
    return replace(rebinding, sources=sources, rasters=()), for_fields


def _is_raster(backend: Backend, reference: object) -> bool:
    return is_glob(reference) or not isinstance(backend.open(reference, "the source"), Layer)
