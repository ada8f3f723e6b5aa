"""From the attributes that a user writes to definitions that name their sources."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from ...core.classes import Classes
from ...errors import InputError, note
from ...names import listing
from ...paths import files_in
from ...spatial.backend import Backend, BandInfo
from ...spatial.kinds import Attribute, Band, Raster
from ...spatial.kinds.base import RasterAttribute
from ...spatial.raster.band_names import unique_names
from ...spatial.rows import Cells
from ...spatial.sources import Sources, TrainedRaster, as_raster
from .globs import one_raster, raster_files, stem_of


def bind(
    backend: Backend,
    wanted: Sequence[Attribute],
    named: Mapping[str, object],
    legends: Mapping[str, Classes] | None = None,
) -> tuple[list[Attribute], Sources]:
    """Return the attributes with each raster as its bands, and their sources.

    Parameters
    ----------
    backend : Backend
    wanted : sequence of Attribute
    named : mapping
        References by source name. Any other source takes its attribute's name.
    legends : mapping, optional
        For a source that is a class map, the classes whose codes it is to be read in.
    """
    trained = {name: TrainedRaster(classes=classes) for name, classes in (legends or {}).items()}
    sources = Sources(backend, {}, trained)
    defined: list[Attribute] = []
    for attribute in wanted:
        if isinstance(attribute, Raster):
            defined += _one_for_each_file(attribute, named, sources)
        else:
            defined.append(_with_source_names(attribute, named, sources))
    taken = [each.name for each in defined if not isinstance(each, Raster)]
    rasters = [each for each in defined if isinstance(each, Raster)]
    taken += [band.name for each in rasters for band in sources.raster(each.source).bands]
    attributes: list[Attribute] = []
    for each in defined:
        attributes += _bands_of(each, sources, taken) if isinstance(each, Raster) else [each]
    return attributes, sources


def _register(sources: Sources, name: str, reference: object) -> None:
    known = sources.references.setdefault(name, reference)
    if known is not reference and not (files_in(known) and files_in(known) == files_in(reference)):
        raise InputError(f"two sources are called {name!r}; name them, as in NAME=PATH")


def _is_named(reference: object, named: Mapping[str, object]) -> bool:
    return isinstance(reference, str) and reference in named


def _with_source_names(
    attribute: Attribute, named: Mapping[str, object], sources: Sources
) -> Attribute:
    names = {}
    for option, reference in attribute.sources.items():
        name = attribute.name + ("" if option == "source" else f"_{option}")
        if _is_named(reference, named):
            name = reference
            reference = named[name]
        _register(sources, name, one_raster(sources.backend, reference))
        names[option] = name
    return replace(attribute, **names)  # type: ignore[arg-type]


def _one_for_each_file(
    raster: Raster, named: Mapping[str, object], sources: Sources
) -> list[Raster]:
    backend = sources.backend
    is_named = _is_named(raster.source, named)
    if is_named:
        files = raster_files(backend, named[raster.source], raster.source)
    else:
        files = raster_files(backend, raster.source, raster.name)
    # The first source gives the map its grid.
    for name, reference in _finest_first(backend, files):
        _register(sources, name, reference)
    keeps_name = is_named and raster.name and len(files) == 1
    return [replace(raster, name=raster.name if keeps_name else n, source=n) for n, _ in files]


def _finest_first(backend: Backend, files: list[tuple[str, object]]) -> list[tuple[str, object]]:
    rasters = [as_raster(backend.open(each, name), f"the source {name!r}") for name, each in files]
    if len({raster.grid.crs for raster in rasters}) == 1:
        sizes = [raster.grid.cell_area**0.5 for raster in rasters]
    else:
        sizes = [Cells.of(backend, raster).cell_metres for raster in rasters]
    # Sizes that differ only by rounding keep their order.
    ranks = [round(size / min(sizes), 2) for size in sizes]
    return [files[place] for place in sorted(range(len(files)), key=ranks.__getitem__)]


def _bands_of(raster: Raster, sources: Sources, taken: Sequence[str]) -> list[Band]:
    """Bands go by their own names, with the raster's name in front where those would clash."""
    infos = list(sources.raster(raster.source).bands)
    own_names = unique_names([info.name for info in infos])
    chosen = [sources.band(raster.source, band) for band in raster.bands] or _usable(raster, infos)
    places = [infos.index(info) for info in chosen]
    clash = any(taken.count(own_names[place]) > 1 for place in places if own_names[place])
    is_renamed = raster.name != stem_of(sources.references[raster.source])
    options = {field.name: getattr(raster, field.name) for field in fields(RasterAttribute)}
    bands = []
    for place in places:
        if len(infos) == 1 or (len(places) == 1 and is_renamed):
            name = raster.name
        elif own_names[place] and not clash:
            name = own_names[place]
        else:
            name = f"{raster.name}_{own_names[place] or place + 1}"
        options.update(name=name, band=place + 1)
        bands.append(Band(**options))
    return bands


def _usable(raster: Raster, infos: list[BandInfo]) -> list[BandInfo]:
    if bad := [info.number for info in infos if info.bad]:
        note(
            f"{raster.name!r} lists band {listing(bad, 10)} as bad, so that is left out; "
            "name the bands to use them"
        )
    return [info for info in infos if not info.bad]


def with_declared_codes(attributes: Sequence[Attribute], sources: Sources) -> list[Attribute]:
    """Return the attributes, with a band as categories where its file says that it holds codes."""
    return [
        replace(each, categorical=True) if _holds_codes(each, sources) else each
        for each in attributes
    ]


def _holds_codes(attribute: Attribute, sources: Sources) -> bool:
    if type(attribute) is not Band or attribute.categorical is not None:
        return False
    if attribute.binning or attribute.zonal not in (None, "majority"):
        return False
    raster = sources.raster(attribute.source)
    if raster.classes(sources.band(attribute.source, attribute.band).number) is None:
        return False
    note(
        f"{attribute.name!r} has a table of colours or classes, so its values are taken as codes; "
        "give it bins if they are quantities"
    )
    return True
