"""Rules that were learned from a table, applied to bands that are called like its fields."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.rules.rule import CategoryScale
from ...errors import InputError
from ...names import listing
from ...spatial.backend import Backend
from ...spatial.kinds import Attribute, Band, Field, Raster
from ...spatial.raster.band_names import name_key
from ...spatial.sources import Sources
from ...spelling import option_name
from ..table.bind import bind
from ..table.file_names import BandFile
from ..table.globs import stem_of
from .model import Model


def fields_as_bands(
    backend: Backend, model: Model, attributes: Sequence[Attribute], rasters: Sequence[Raster]
) -> tuple[list[Attribute], dict[str, object]]:
    """Return the attributes with a band in place of each field of its name, and their sources."""
    bound, sources = bind(backend, rasters, {})
    bands = [each for each in bound if isinstance(each, Band)]
    converted: list[Attribute] = []
    for each in attributes:
        band = _called(each.field or each.name, bands, sources) if isinstance(each, Field) else None
        coded = isinstance(model.rules.scales.get(each.name), CategoryScale)
        converted.append(replace(band, name=each.name, categorical=coded) if band else each)
    used = {each.source for each in converted if isinstance(each, Band)} & set(sources.references)
    if not used:
        fields = [each.name for each in attributes if isinstance(each, Field)]
        raise InputError(
            f"the model has no source {listing(map(repr, sources.references))}, and none of the "
            f"bands ({listing(band.name for band in bands)}) is called like a field that the rules "
            f"use ({listing(fields)}); pair them in {option_name('fields')}"
        )
    return converted, {name: each for name, each in sources.references.items() if name in used}


def _called(name: str, bands: Sequence[Band], sources: Sources) -> Band | None:
    alike = [band for band in bands if name_key(band.name) == name_key(name)]
    alike = alike or [band for band in bands if name_key(name) in _other_names(band, sources)]
    if len(alike) > 1:
        raise InputError(
            f"the field {name!r} could be any of the bands {listing(each.name for each in alike)}; "
            f"pair it with one in {option_name('fields')}"
        )
    return alike[0] if alike else None


def _other_names(band: Band, sources: Sources) -> list[str]:
    """Return a band's own name, and for a file of one band the number in that file's name."""
    names = [name_key(sources.band(band.source, band.band).name)]
    if len(sources.raster(band.source).bands) == 1:
        number = BandFile(stem_of(sources.references[band.source])).band_number
        names += [f"b{number}"] if number else []
    return names
