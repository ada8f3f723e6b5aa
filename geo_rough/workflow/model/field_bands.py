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
    bands = [band for band in bound if isinstance(band, Band)]
    converted: list[Attribute] = []
    for attribute in attributes:
        band = None
        if isinstance(attribute, Field):
            band = _band_called(attribute.field or attribute.name, bands, sources)
        if band:
            holds_codes = isinstance(model.rules.scales.get(attribute.name), CategoryScale)
            attribute = replace(band, name=attribute.name, categorical=holds_codes)
        converted.append(attribute)
    read = {attribute.source for attribute in converted if isinstance(attribute, Band)}
    used = {name: reference for name, reference in sources.references.items() if name in read}
    if not used:
        fields = [attribute.name for attribute in attributes if isinstance(attribute, Field)]
        raise InputError(
            f"the model has no source {listing(map(repr, sources.references))}, and none of the "
            f"bands ({listing(band.name for band in bands)}) is called like a field that the rules "
            f"use ({listing(fields)}); pair them in {option_name('fields')}"
        )
    return converted, used


def _band_called(name: str, bands: Sequence[Band], sources: Sources) -> Band | None:
    key = name_key(name)
    alike = [band for band in bands if name_key(band.name) == key]
    if not alike:
        alike = [band for band in bands if key in _other_names(band, sources)]
    if len(alike) > 1:
        raise InputError(
            f"the field {name!r} could be any of the bands {listing(band.name for band in alike)}; "
            f"pair it with one in {option_name('fields')}"
        )
    return alike[0] if alike else None


def _other_names(band: Band, sources: Sources) -> list[str]:
    """Return a band's own name, and for a file of one band the number in that file's name."""
    names = [name_key(sources.band(band.source, band.band).name)]
    if len(sources.raster(band.source).bands) == 1:
        number = BandFile(stem_of(sources.references[band.source])).band_number
        if number:
            names.append(f"b{number}")
    return names
