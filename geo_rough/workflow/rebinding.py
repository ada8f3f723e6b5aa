"""A model's attributes, bound to the data of another date or place."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..errors import InputError, find_name, listing
from ..references import FileReference
from ..spatial.backend import Backend
from ..spatial.kinds import Attribute
from ..spatial.sources import Sources
from .binding import raster_files
from .model import Model


@dataclass(frozen=True)
class Rebinding:
    sources: Mapping[str, object] = field(default_factory=dict)
    rasters: Sequence[object] = ()
    """Rasters with no name, which go by their files' stems."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """For an attribute, the field to read in place of the one it was trained on."""
    keep: Sequence[str] = ()
    """Sources that stay as they were, although others are rebound."""


@dataclass(frozen=True)
class Bound:
    attributes: list[Attribute]
    sources: Sources
    needed: list[str]
    rebound: set[str]

    def available(self, name: str) -> bool:
        reference = self.sources.references[name]
        file = FileReference.of(reference)
        return reference is not None if file is None else file.path.exists()


def rebind(
    backend: Backend, model: Model, rebinding: Rebinding, wanted: Sequence[Attribute] | None = None
) -> Bound:
    """Of the attributes that are `wanted`, by default those that the rules use."""
    wanted = wanted or model.used
    new = _new_references(model, rebinding)
    kept = {_source_name(model, name) for name in rebinding.keep}
    needed = list(dict.fromkeys(name for each in wanted for name in each.sources.values()))
    if lost := [
        name for name in needed if name not in new and model.sources[name].reference is None
    ]:
        raise InputError(
            f"the model's source {listing(map(repr, lost))} was in memory when it was saved; "
            "give it again, as --source NAME=PATH or in `sources`"
        )
    if new and (stale := [name for name in needed if name not in new and name not in kept]):
        raise InputError(
            f"the rules also use {listing(map(repr, stale))}; "
            "rebind that too, or name it in --keep, "
            "so that dates and places do not mix"
        )
    references = {name: source.reference for name, source in model.sources.items()} | new
    bands = {name: source.bands for name, source in model.sources.items()}
    with_field = [each.name for each in model.attributes if hasattr(each, "field")]
    fields = {
        find_name(name, with_field, "field", "the model"): f for name, f in rebinding.fields.items()
    }
    attributes = [
        replace(each, field=fields[each.name]) if each.name in fields else each  # type: ignore[call-arg]
        for each in wanted
    ]
    return Bound(attributes, Sources(backend, references, bands), needed, set(new))


def _source_name(model: Model, name: str) -> str:
    """A source by its own name, or by that of an attribute that reads only it."""
    owners = {a.name: a.source for a in model.attributes if len(a.sources) == 1}
    if name not in model.sources and name in owners:
        return str(owners[name])
    return find_name(name, model.sources, "source", "the model")


def _new_references(model: Model, rebinding: Rebinding) -> dict[str, object]:
    pairs = [pair for raster in rebinding.rasters for pair in raster_files(raster)]
    if len(pairs) == 1 and model.only_raster:
        pairs = [(name, pairs[0][1]) for name in model.only_raster]
    for name, reference in rebinding.sources.items():
        pairs += raster_files(reference, name)
    new: dict[str, object] = {}
    for name, reference in pairs:
        if (source := _source_name(model, name)) in new:
            raise InputError(f"the source {source!r} is rebound twice; give it once")
        new[source] = reference
    return new
