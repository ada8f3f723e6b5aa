"""From the attributes that a user writes to definitions that name their sources."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path

from ..errors import InputError, MissingFileError
from ..references import FileReference
from ..spatial.backend import Backend
from ..spatial.kinds import Attribute, Band, Raster
from ..spatial.kinds.base import RasterAttribute
from ..spatial.sources import Sources, all_named

_SIDECAR_ENDINGS = (".aux.xml", ".ovr", ".msk", ".tfw", ".prj", ".qml", ".hdr")


def raster_files(reference: object, name: str = "") -> list[tuple[str, object]]:
    """The source names and files that a raster stands for. A glob gives each file by its stem."""
    file = FileReference.of(reference)
    if file is None:
        return [(name or "raster", reference)]
    if file.path.exists() or not glob.has_magic(file.path.name + file.path.parent.name):
        return [(name or file.path.stem, file)]
    fixed = next(parent for parent in file.path.parents if parent.exists())
    matches = sorted(fixed.glob(str(file.path.relative_to(fixed))))
    paths = [path for path in matches if not path.name.lower().endswith(_SIDECAR_ENDINGS)]
    if not paths:
        raise MissingFileError(f"no file matches {file.path}; check the pattern")
    if name and len(paths) == 1:
        return [(name, replace(file, path=paths[0]))]
    # Numbers, unlike stems, stay the same for another date.
    names = [f"{name}_{number}" if name else path.stem for number, path in enumerate(paths, 1)]
    return [(each, replace(file, path=path)) for each, path in zip(names, paths, strict=True)]


def bind(
    backend: Backend, wanted: Sequence[Attribute], named: Mapping[str, object]
) -> tuple[list[Attribute], Sources]:
    """A source that is not one of the `named` ones takes its attribute's name."""
    sources = Sources(backend, {})

    def register(name: str, reference: object) -> str:
        reference = FileReference.of(reference) or reference
        known = sources.references.setdefault(name, reference)
        if known is not reference and not (isinstance(known, FileReference) and known == reference):
            raise InputError(f"two sources are called {name!r}; name them, as in NAME=PATH")
        return name

    def is_named(reference: object) -> bool:
        return isinstance(reference, str) and reference in named

    rasters: list[tuple[int, Raster, str]] = []
    bound: list[list[Attribute]] = []
    for attribute in wanted:
        if isinstance(attribute, Raster):
            source = attribute.source
            files = (
                [(source, named[source])]
                if is_named(source)
                else raster_files(source, attribute.name)
            )
            for name, reference in files:
                stem = attribute.name if is_named(source) and attribute.name else name
                rasters.append(
                    (len(bound), replace(attribute, name=stem), register(name, reference))
                )
                bound.append([])
        else:
            names = {
                option: register(reference, named[reference])
                if is_named(reference)
                else register(
                    attribute.name + ("" if option == "source" else f"_{option}"), reference
                )
                for option, reference in attribute.sources.items()
            }
            bound.append([replace(attribute, **names)])  # type: ignore[arg-type]
    _expand(rasters, bound, sources)
    attributes = [attribute for group in bound for attribute in group]
    return attributes, sources


def _expand(
    rasters: list[tuple[int, Raster, str]], bound: list[list[Attribute]], sources: Sources
) -> None:
    """Bands go by their own names, with the raster's name in front where those would clash."""
    taken = [attribute.name for group in bound for attribute in group]
    taken += [info.name for _, _, source in rasters for info in sources.raster(source).bands]
    for position, raster, source in rasters:
        infos = sources.raster(source).bands
        chosen = [sources.band(source, band) for band in raster.bands] or infos
        described = all_named([info.name for info in infos])
        clash = any(taken.count(info.name) > 1 for info in chosen)
        options = {field.name: getattr(raster, field.name) for field in fields(RasterAttribute)}
        for info in chosen:
            if len(infos) == 1 or (len(chosen) == 1 and raster.name != _stem(sources, source)):
                name = raster.name
            elif described and not clash:
                name = info.name
            else:
                name = f"{raster.name}_{info.name if described else info.number}"
            options.update(name=name, source=source, band=info.number)
            bound[position].append(Band(**options))


def _stem(sources: Sources, source: str) -> str:
    file = FileReference.of(sources.references[source])
    return file.path.stem if file else "raster"


def absolute(reference: object) -> object:
    """So that a model still finds its sources after the working folder changes."""
    file = FileReference.of(reference)
    return reference if file is None else replace(file, path=Path.cwd() / file.path)
