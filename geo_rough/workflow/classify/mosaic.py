"""The `mosaic` job: many rasters as one scene, written in blocks that survive an interruption."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...errors import InputError, note, silenced
from ...names import listing
from ...paths import FileReference, Tiles, absolute
from ...present.legends import marks_xml
from ...present.vrt import virtual_raster
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ...spatial.grid import TILE, Window
from ...spatial.raster.tiled import TiledRaster
from ...spelling import option_name
from ...threads import map_threads
from ..model.model import Model
from ..output.checks import check_output, is_among, sidecars
from ..output.holders import check_free
from ..output.marks import content_of
from ..output.rasters import check_ours, map_paths, mark_of, stale_companions, write_checked_maps
from ..output.staging import DRAFTS, staged, write_text
from ..output.style_files import write_style
from ..spreading import Spread
from ..table.globs import matching_files
from .fingerprints import fingerprint
from .request import Classification
from .result import Result
from .tally import Tally
from .tiler import Tiler, portable

BLOCK = 4096
"""The side of a block, in cells. Each block has its own files, and a record that it is finished."""

_MOSAIC = "mosaic.vrt"
_RECORD_START = b'{"job": "'


def _block_path(folder: Path, block: Window) -> Path:
    return folder / "tiles" / f"{block.row}-{block.col}.tif"


class _BlockWriter:
    """Classifies and writes a block. Its record is written last, and says which job made it."""

    def __init__(
        self, backend: Backend, model: Model, request: Classification, folder: Path, digest: str
    ) -> None:
        self._backend = backend
        # The job has built the same function, and has shown its warnings.
        with silenced():
            self._tiler = Tiler(backend, model, request)
        self._folder = folder
        self._digest = digest
        self._cog = request.cog
        self._tile_shape = (request.tile_size, request.tile_size) if request.tile_size else TILE

    def __call__(self, block: Window) -> Tally:
        tiler = self._tiler
        tally = Tally()
        target = _block_path(self._folder, block)
        record = target.with_suffix(".json")
        windows = list(block.tiles(*self._tile_shape))

        def arrays(window: Window) -> list[Array]:
            tile = tiler(window)
            tally.add(tile.tally)
            return [tile.arrays[content] for content in tiler.contents]

        record.unlink(missing_ok=True)
        write_checked_maps(
            self._backend,
            tiler.cells.grid.part(block),
            target,
            tiler.written_styles,
            [window.moved(-block.row, -block.col) for window in windows],
            map(arrays, windows),
            SILENT,
            cog=self._cog,
        )
        write_text(record, _record_text(self._digest, tally))
        return tally


def _record_text(digest: str, tally: Tally) -> str:
    """Return a block's record. It lists only the counts that are not zero, as most are."""
    sparse_counts = {}
    for key, counts in tally.counts.items():
        places = np.flatnonzero(counts)
        sparse_counts[key] = [places.tolist(), counts[places].tolist(), len(counts)]
    return json.dumps({"job": digest, "counts": sparse_counts})


def _is_record(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(_RECORD_START)


def _finished_tally(target: Path, digest: str, contents: Sequence[str]) -> Tally | None:
    """Return a block's tally if the same job has finished it, and all its rasters are there."""
    record_path = target.with_suffix(".json")
    if not _is_record(record_path):
        return None
    if not all(content_of(path) for path in map_paths(target, contents).values()):
        return None
    record = json.loads(record_path.read_text("utf-8"))
    if record["job"] != digest:
        return None
    tally = Tally()
    for key, (places, counts, size) in record["counts"].items():
        tally.counts[key] = np.bincount(np.array(places, np.intp), counts, size)
    return tally


def _tiles_of(rasters: Sequence[object]) -> Tiles:
    matches = [matching_files(absolute(raster)) for raster in rasters]
    if not matches or not all(matches):
        raise InputError("a mosaic is made of raster files; give their paths, or a glob")
    by_key = {file.key: file for files in matches for file in files}
    return Tiles(tuple(by_key[key] for key in sorted(by_key)))


def _source_names(model: Model, source: str | None) -> Sequence[str]:
    """Return the names of the model's sources that the mosaic stands for."""
    if source:
        return [source]
    if not model.rasters:
        return ["mosaic"]
    if not model.only_raster:
        raise InputError(
            f"say which of the model's rasters the mosaic stands for: {listing(model.rasters)}"
        )
    return model.only_raster


def _covered_blocks(scene: object, whole: Window, cell_size: float | None) -> list[Window]:
    """Return the blocks of the map's grid that some raster of the scene reaches."""
    blocks = list(whole.tiles(BLOCK, BLOCK))
    # The rasters' places are in their own cells, which a cell size replaces.
    if cell_size or not isinstance(scene, TiledRaster):
        return blocks
    return [block for block in blocks if any(block.clipped(place) for place in scene.places)]


def _check_places(backend: Backend, folder: Path, blocks: Sequence[Window], tiler: Tiler) -> None:
    """Refuse to write over anything but the files of an earlier mosaic."""
    inputs_in_folder = [file for file in backend.inputs() if folder in file.path.resolve().parents]
    block_paths = [_block_path(folder, block) for block in blocks]
    for target in (folder / _MOSAIC, *block_paths):
        for content, path in map_paths(target, tiler.contents).items():
            check_output(path, (), inputs_in_folder)
            check_ours(path, mark_of(content, is_main=path == target))
        record = target.with_suffix(".json")
        if target.suffix == ".tif" and record.exists() and not _is_record(record):
            raise InputError(f"{record} is not geo_rough's; move it, or choose another folder")


def _remove_earlier(backend: Backend, folder: Path) -> None:
    """Remove an earlier mosaic's virtual rasters, which would show a mixture of two jobs."""
    main = folder / _MOSAIC
    files = stale_companions(main, [], backend.inputs())
    if content_of(main) and not is_among(main, backend.inputs()):
        files += [main, *sidecars(main)]
    check_free(files)
    for path in files:
        path.unlink(missing_ok=True)


def mosaic_job(
    backend: Backend,
    model: Model,
    rasters: Sequence[object],
    request: Classification,
    source: str | None = None,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """Classify rasters as one scene, into the request's output folder.

    Run again, it does only what is left.

    Parameters
    ----------
    rasters : sequence
        Paths or globs.
    source : str, optional
        Which of the model's rasters they stand for, if it has several.
    """
    if request.grid is not None:
        raise InputError(f"a mosaic has the grid of its rasters; leave out {option_name('grid')}")
    source_names = _source_names(model, source)
    folder = FileReference.parse(str(request.output)).path.resolve()
    tiles = _tiles_of(rasters)
    sources = {**request.rebinding.sources, **dict.fromkeys(source_names, tiles)}
    rebinding = replace(request.rebinding, sources=sources)
    request = replace(request, rebinding=rebinding, grid=tiles, output=None)

    progress.report("Placing rasters", 0.0)
    tiler = Tiler(backend, model, request)
    model, request = portable(model, request, tiler)
    scene = backend.open(tiles, "the mosaic")
    blocks = _covered_blocks(scene, tiler.cells.grid.window, request.cell_size)
    _check_places(backend, folder, blocks, tiler)

    digest = fingerprint(backend, model, request, tiler.binding)
    tally = Tally()
    unfinished = []
    for block in blocks:
        block_tally = _finished_tally(_block_path(folder, block), digest, tiler.contents)
        if block_tally is None:
            unfinished.append(block)
        else:
            tally.add(block_tally)
    if unfinished:
        _remove_earlier(backend, folder)
    if finished := len(blocks) - len(unfinished):
        note(f"{finished:,} of {len(blocks):,} tiles were finished by an earlier run")

    build = partial(_BlockWriter, model=model, request=request, folder=folder, digest=digest)
    if spread:
        tallies = spread(build, unfinished)
    else:
        tallies = map_threads(build(backend), unfinished, request.threads)
    for block_tally in progress.track("Classifying", tallies, len(unfinished)):
        tally.add(block_tally)
    # A run that was killed has left its drafts.
    for drafts in folder.glob(f"tiles/{DRAFTS}*"):
        shutil.rmtree(drafts, ignore_errors=True)
    paths = _write_virtual(folder, blocks, tiler)
    return replace(tally.summarize(tiler.basis, "cell"), paths=paths)


def _write_virtual(folder: Path, blocks: Sequence[Window], tiler: Tiler) -> tuple[Path, ...]:
    """Write a virtual raster of the blocks for each output, and return their paths."""
    places = map_paths(folder / _MOSAIC, tiler.contents)
    with staged(folder / _MOSAIC) as main:
        for content, draft in map_paths(main, tiler.contents).items():
            style = tiler.styles[content]
            parts = {}
            for block in blocks:
                relative_paths = map_paths(_block_path(Path(), block), tiler.contents)
                parts[relative_paths[content].as_posix()] = block
            text = virtual_raster(
                tiler.cells.grid,
                parts,
                dtype=style.values.dtype.name,
                nodata=style.nodata,
                description=content,
                metadata=marks_xml(mark_of(content, is_main=draft == main), style.numbered),
                legend=style.legend,
            )
            draft.write_text(text, "utf-8")
            write_style(style.qml, draft, places[content])
    return tuple(places.values())
