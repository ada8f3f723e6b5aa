"""What a glob of rasters stands for: a file for each band, tiles of one scene, or both."""

import glob
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...errors import InputError, MissingFileError, note
from ...names import listing
from ...paths import FileReference, Tiles, files_in
from ...spatial.backend import Backend, RasterData
from ...spatial.files.containers import raster_in_package
from ...spatial.files.sidecars import RASTER_ENDINGS, WORLD_FILES
from ...spatial.ground import point_map
from ...spatial.raster import fills
from ...spatial.raster.stored import RasterFile
from ...spatial.sources import as_raster
from ..output.marks import content_of
from .file_names import BandFile, paired, shared_name

_SIDECAR_ENDINGS = (*RASTER_ENDINGS, *WORLD_FILES, ".prj", ".qml", ".hdr")
_SAME_PLACE = 0.5
"""Two rasters are of one place where they share this much of the smaller one."""


def is_glob(reference: object) -> bool:
    """Return whether a reference is a pattern, and not the name of a file that exists."""
    file = FileReference.of(reference)
    return file is not None and glob.has_magic(str(file.path)) and not file.path.exists()


def matching_files(reference: object) -> list[FileReference]:
    """Return the files of a glob, or of any other reference.

    Letter case counts neither in the match nor in the order, so that every system gives the same.
    """
    file = FileReference.of(reference)
    if file is None or not is_glob(file):
        return files_in(reference)
    fixed = next(parent for parent in file.path.parents if parent.exists())
    pattern = _in_any_case(file.path.relative_to(fixed).as_posix())
    matches = sorted(fixed.glob(pattern), key=lambda path: path.as_posix().casefold())
    matches = [path for path in matches if not path.name.startswith(".")]
    paths = [path for path in matches if not path.name.lower().endswith(_SIDECAR_ENDINGS)]
    if not paths:
        paths = [path for path in matches if path.suffix.lower() == ".hdr"]
    if not paths:
        raise MissingFileError(f"no file matches {file.path}; check the pattern")
    return [replace(file, path=path) for path in _without_results(paths)]


def _in_any_case(pattern: str) -> str:
    """Return a glob that matches each letter outside brackets in either case."""

    def either(match: re.Match[str]) -> str:
        text = match[0]
        return text if text.startswith("[") else f"[{text.lower()}{text.upper()}]"

    return re.sub(r"\[[^\]]*\]|[A-Za-z]", either, pattern)


def _without_results(paths: list[Path]) -> list[Path]:
    """Leave out a map that was written beside its bands, lest the next run take it for one."""
    results = [path for path in paths if content_of(path)]
    if not results or len(results) == len(paths):
        return paths
    note(f"the glob leaves out geo_rough's own {listing(results, 5)}; name a map to use it")
    return [path for path in paths if path not in results]


def raster_files(backend: Backend, reference: object, name: str = "") -> list[tuple[str, object]]:
    """Return the source names and references that a raster, or a glob of them, stands for."""
    if not is_glob(reference):
        raster = raster_in_package(FileReference.of(reference) or reference)
        return [(name or stem_of(raster), raster)]
    parts = _scene_parts(backend, matching_files(reference))
    if not name:
        return [(stem_of(part), part) for part in parts]
    if len(parts) == 1:
        return [(name, parts[0])]
    return [(f"{name}_{number}", part) for number, part in enumerate(parts, 1)]


def one_raster(backend: Backend, reference: object) -> object:
    """Return the tiles of a glob as one reference. Any other reference stays as it is."""
    if not is_glob(reference):
        return FileReference.of(reference) or reference
    parts = _scene_parts(backend, matching_files(reference))
    if len(parts) > 1:
        raise InputError(
            f"{reference} gives {len(parts)} files of one place, where one raster is needed; "
            "name one, or stack them in a VRT"
        )
    return parts[0]


def stem_of(reference: object) -> str:
    """Return what a raster is called where the user gives it no name."""
    stems = [file.stem for file in files_in(reference)]
    return shared_name(stems) if stems else "raster"


def band_file(backend: Backend, reference: object) -> BandFile:
    """Return the names by which a raster is paired with one of another scene."""
    bands = _raster(backend, reference).bands
    return BandFile(files_in(reference)[0].stem, bands[0].name if len(bands) == 1 else "")


def _raster(backend: Backend, reference: object) -> RasterData:
    return as_raster(backend.open(reference, "the raster"), "each file of a glob")


def _scene_parts(backend: Backend, files: list[FileReference]) -> list[object]:
    """Return a reference for each band of a scene: a file, or the tiles that it is cut into."""
    places = [_with_shared_collar(backend, place) for place in _by_place(backend, files)]
    if len(places) == 1:
        return list(places[0])
    if all(len(place) == 1 for place in places):
        return [Tiles(tuple(place[0] for place in places))]
    first = [band_file(backend, file) for file in places[0]]
    bands: list[list[FileReference]] = [[] for _ in first]
    for place in places:
        partners = paired(first, [band_file(backend, file) for file in place])
        if not len(partners) == len(first) == len(place):
            raise InputError(
                f"the files {listing(file.path.name for file in place)} lie beside "
                f"{listing(file.path.name for file in places[0])}, but are not named as the "
                "same bands; give a glob of one place, or one for each band"
            )
        for band, partner in partners.items():
            bands[band].append(place[partner])
    return [Tiles(tuple(tiles)) for tiles in bands]


def _by_place(backend: Backend, files: list[FileReference]) -> list[list[FileReference]]:
    """Group the files that cover the same place."""
    crs = _raster(backend, files[0]).grid.crs
    places: list[list[FileReference]] = []
    boxes = np.zeros((0, 4))
    for file in files:
        box = _box_of(backend, file, crs)
        low = np.maximum(boxes[:, :2], box[:2])
        high = np.minimum(boxes[:, 2:], box[2:])
        smaller = np.minimum(_areas(boxes[:, :2], boxes[:, 2:]), _areas(box[:2], box[2:]))
        same = np.flatnonzero(_areas(low, high) > _SAME_PLACE * smaller)
        if len(same):
            places[same[0]].append(file)
        else:
            places.append([file])
            boxes = np.vstack([boxes, box])
    return places


def _areas(low: Array, high: Array) -> Array:
    return np.asarray(np.prod(np.maximum(high - low, 0), axis=-1))


def _box_of(backend: Backend, file: FileReference, crs: str | None) -> Array:
    raster = _raster(backend, file)
    if isinstance(raster, RasterFile):
        # A glob may match more files than can be open at once.
        raster.handles.rest()
    x, y = raster.grid.outline()
    if project := point_map(backend, raster.grid.crs, crs):
        x, y = project(x, y)
    return np.array([x.min(), y.min(), x.max(), y.max()])


def _with_shared_collar(backend: Backend, files: Sequence[FileReference]) -> list[FileReference]:
    """Return the files of one place, with 0 as nodata if all their bands have a collar of it."""
    opened = (_raster(backend, file) for file in files)
    rasters = [raster for raster in opened if isinstance(raster, RasterFile)]
    undeclared = [raster for raster in rasters if raster.bands[0].nodata is None]
    if len(files) < 2 or len(undeclared) < len(files) or "nodata" in files[0].options:
        return list(files)
    # A quality band has a fill of its own, such as 1.
    edged = [raster for raster in rasters if raster.has_empty_corner()]
    if len(edged) < max(len(files) / 2, 2) or not _share_a_collar(edged):
        return list(files)
    note(fills.fill_note(f"the files beside {files[0].name}", fills.COLLAR))
    return [
        file.with_options(nodata="0") if raster in edged else file
        for file, raster in zip(files, rasters, strict=True)
    ]


def _share_a_collar(rasters: Sequence[RasterFile]) -> bool:
    """Return whether the rasters on the commonest grid have a collar in the same cells."""
    grids = [raster.grid for raster in rasters]
    commonest = max(grids, key=grids.count)
    samples: list[Column] = []
    for raster in rasters:
        if raster.grid == commonest:
            samples += raster.sample()
    shapes = {sample.values.shape for sample in samples}
    return len(shapes) <= 1 and fills.has_collar(samples)
