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
    attributes: Sequence[Attribute],
    named: Mapping[str, object],
    legends: Mapping[str, Classes] | None = None,
) -> tuple[list[Attribute], Sources]:
    """Return the attributes with each raster as its bands, and their sources.

    Parameters
    ----------
    backend : Backend
    attributes : sequence of Attribute
        The attributes as the user wrote them.
    named : mapping
        References by source name. Any other source takes its attribute's name.
    legends : mapping, optional
        For a source that is a class map, the classes whose codes it is to be read in.
    """
    trained = {name: TrainedRaster(classes=classes) for name, classes in (legends or {}).items()}
    sources = Sources(backend, {}, trained)
    defined: list[Attribute] = []
    for attribute in attributes:
        if isinstance(attribute, Raster):
            defined += _one_for_each_file(attribute, named, sources)
        else:
            defined.append(_with_source_names(attribute, named, sources))
    return _with_rasters_as_bands(defined, sources), sources


def _with_rasters_as_bands(attributes: Sequence[Attribute], sources: Sources) -> list[Attribute]:
    all_names: list[str] = []
    for attribute in attributes:
        if isinstance(attribute, Raster):
            all_names += [band.name for band in sources.raster(attribute.source).bands]
        else:
            all_names.append(attribute.name)
    expanded: list[Attribute] = []
    for attribute in attributes:
        if isinstance(attribute, Raster):
            expanded += _bands_of(attribute, sources, all_names)
        else:
            expanded.append(attribute)
    return expanded


def _register(sources: Sources, name: str, reference: object) -> None:
    known = sources.references.setdefault(name, reference)
    if known is reference:
        return
    if not files_in(known) or files_in(known) != files_in(reference):
        raise InputError(f"two sources are called {name!r}; name them, as in NAME=PATH")


def _is_named(reference: object, named: Mapping[str, object]) -> bool:
    return isinstance(reference, str) and reference in named


def _with_source_names(
    attribute: Attribute, named: Mapping[str, object], sources: Sources
) -> Attribute:
    """Register an attribute's sources, and return it with their names in their place."""
    names = {}
    for option, reference in attribute.sources.items():
        if _is_named(reference, named):
            name = reference
            reference = named[name]
        elif option == "source":
            name = attribute.name
        else:
            name = f"{attribute.name}_{option}"
        _register(sources, name, one_raster(sources.backend, reference))
        names[option] = name
    return replace(attribute, **names)


def _one_for_each_file(
    raster: Raster, named: Mapping[str, object], sources: Sources
) -> list[Raster]:
    """Register the files that a raster stands for, and return a raster for each."""
    backend = sources.backend
    is_named = _is_named(raster.source, named)
    if is_named:
        files = raster_files(backend, named[raster.source], raster.source)
    else:
        files = raster_files(backend, raster.source, raster.name)
    # The first source gives the map its grid.
    for name, reference in _finest_first(backend, files):
        _register(sources, name, reference)
    if is_named and raster.name and len(files) == 1:
        return [replace(raster, source=name) for name, _ in files]
    return [replace(raster, name=name, source=name) for name, _ in files]


def _finest_first(backend: Backend, files: list[tuple[str, object]]) -> list[tuple[str, object]]:
    rasters = [
        as_raster(backend.open(reference, name), f"the source {name!r}")
        for name, reference in files
    ]
    if len({raster.grid.crs for raster in rasters}) == 1:
        sizes = [raster.grid.cell_area**0.5 for raster in rasters]
    else:
        sizes = [Cells.of(backend, raster).cell_metres for raster in rasters]
    # Sizes that differ only by rounding keep their order.
    ranks = [round(size / min(sizes), 2) for size in sizes]
    order = sorted(range(len(files)), key=lambda position: ranks[position])
    return [files[position] for position in order]


def _bands_of(raster: Raster, sources: Sources, all_names: Sequence[str]) -> list[Band]:
    """Return a raster's bands under their own names, with its name in front where those clash."""
    infos = list(sources.raster(raster.source).bands)
    own_names = unique_names([info.name for info in infos])
    if raster.bands:
        chosen = [sources.band(raster.source, band) for band in raster.bands]
    else:
        chosen = _usable(raster, infos)
    positions = [infos.index(info) for info in chosen]
    chosen_names = [own_names[position] for position in positions]
    names_clash = any(all_names.count(name) > 1 for name in chosen_names if name)
    is_renamed = raster.name != stem_of(sources.references[raster.source])
    options = {field.name: getattr(raster, field.name) for field in fields(RasterAttribute)}
    bands = []
    for position, own_name in zip(positions, chosen_names, strict=True):
        number = position + 1
        if len(infos) == 1 or (len(positions) == 1 and is_renamed):
            name = raster.name
        elif own_name and not names_clash:
            name = own_name
        else:
            name = f"{raster.name}_{own_name or number}"
        options.update(name=name, band=number)
        bands.append(Band(**options))
    return bands


def _usable(raster: Raster, infos: list[BandInfo]) -> list[BandInfo]:
    bad = [info.number for info in infos if info.bad]
    if bad:
        note(
            f"{raster.name!r} lists band {listing(bad, 10)} as bad, so that is left out; "
            "name the bands to use them"
        )
    return [info for info in infos if not info.bad]


def with_declared_codes(attributes: Sequence[Attribute], sources: Sources) -> list[Attribute]:
    """Return the attributes, with a band as categories where its file says that it holds codes."""
    declared = []
    for attribute in attributes:
        if _holds_codes(attribute, sources):
            note(
                f"{attribute.name!r} has a table of colours or classes, so its values are taken "
                "as codes; give it bins if they are quantities"
            )
            attribute = replace(attribute, categorical=True)
        declared.append(attribute)
    return declared


def _holds_codes(attribute: Attribute, sources: Sources) -> bool:
    """Return whether a band's file calls its values codes, and the user has not said otherwise."""
    if not (isinstance(attribute, Band) and attribute.is_plain_band):
        return False
    if attribute.categorical is not None or attribute.binning:
        return False
    if attribute.zonal not in (None, "majority"):
        return False
    raster = sources.raster(attribute.source)
    band = sources.band(attribute.source, attribute.band)
    return raster.classes(band.number) is not None
