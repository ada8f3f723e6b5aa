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
from .result import Result, Tally
from .tiler import Tiler, portable

BLOCK = 4096
_MOSAIC = "mosaic.vrt"


def _block_path(folder: Path, block: Window) -> Path:
    return folder / "tiles" / f"{block.row}-{block.col}.tif"


class _BlockWriter:
    """A block's record is written last, and says which job made it."""

    def __init__(
        self, backend: Backend, model: Model, job: Classification, folder: Path, mark: str
    ) -> None:
        self._backend = backend
        # The job has built the same function, and has shown its warnings.
        with silenced():
            self._tiler = Tiler(backend, model, job)
        self._folder = folder
        self._mark = mark
        self._cog = job.cog
        self._tile = (job.tile_size, job.tile_size) if job.tile_size else TILE

    def __call__(self, block: Window) -> Tally:
        tiler = self._tiler
        tally = Tally()
        target = _block_path(self._folder, block)
        windows = list(block.tiles(*self._tile))
        styles = {content: tiler.styles[content] for content in tiler.contents}

        def arrays(window: Window) -> list[Array]:
            tiled = tiler(window)
            tally.add(tiled.tally)
            return [tiled.arrays[content] for content in styles]

        target.with_suffix(".json").unlink(missing_ok=True)
        own = [window.moved(-block.row, -block.col) for window in windows]
        grid = tiler.cells.grid.part(block)
        tiles = map(arrays, windows)
        write_checked_maps(self._backend, grid, target, styles, own, tiles, SILENT, cog=self._cog)
        counts = {
            key: [np.flatnonzero(v).tolist(), v[v > 0].tolist(), len(v)]
            for key, v in tally.counts.items()
        }
        write_text(target.with_suffix(".json"), json.dumps({"job": self._mark, "counts": counts}))
        return tally


def _is_record(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b'{"job": "')


def _finished(target: Path, mark: str, contents: Sequence[str]) -> Tally | None:
    record_path = target.with_suffix(".json")
    if not _is_record(record_path) or not all(
        map(content_of, map_paths(target, contents).values())
    ):
        return None
    record = json.loads(record_path.read_text("utf-8"))
    counts = {
        key: np.bincount(np.array(places, np.intp), values, size)
        for key, (places, values, size) in record["counts"].items()
    }
    return Tally(counts) if record["job"] == mark else None


def _tiles_of(rasters: Sequence[object]) -> Tiles:
    found = [matching_files(absolute(each)) for each in rasters]
    if not found or not all(found):
        raise InputError("a mosaic is made of raster files; give their paths, or a glob")
    files = {file.key: file for files in found for file in files}
    return Tiles(tuple(files[key] for key in sorted(files)))


def _check_places(backend: Backend, folder: Path, blocks: Sequence[Window], tiler: Tiler) -> None:
    """Refuse to write over anything but the files of an earlier mosaic."""
    inputs = backend.inputs()
    near = [file for file in inputs if folder in file.path.resolve().parents]
    for target in (folder / _MOSAIC, *(_block_path(folder, block) for block in blocks)):
        for content, path in map_paths(target, tiler.contents).items():
            check_output(path, (), near)
            check_ours(path, mark_of(content, is_main=path == target))
        record = target.with_suffix(".json")
        if target.suffix == ".tif" and record.exists() and not _is_record(record):
            raise InputError(f"{record} is not geo_rough's; move it, or choose another folder")


def _remove_earlier(backend: Backend, folder: Path) -> None:
    """An earlier mosaic must not show a mixture of two jobs."""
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
    job: Classification,
    source: str | None = None,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """Classify rasters as one scene, into the job's output folder.

    Run again, it does only what is left.

    Parameters
    ----------
    rasters : sequence
        Paths or globs.
    source : str, optional
        Which of the model's rasters they stand for, if it has several.
    """
    if job.grid is not None:
        raise InputError(f"a mosaic has the grid of its rasters; leave out {option_name('grid')}")
    names = [source] if source else model.only_raster if model.rasters else ["mosaic"]
    if not names:
        raise InputError(
            f"say which of the model's rasters the mosaic stands for: {listing(model.rasters)}"
        )
    folder = FileReference.parse(str(job.output)).path.resolve()
    tiles = _tiles_of(rasters)
    sources = {**job.rebinding.sources, **dict.fromkeys(names, tiles)}
    job = replace(job, rebinding=replace(job.rebinding, sources=sources), grid=tiles, output=None)
    progress.report("Placing rasters", 0.0)
    tiler = Tiler(backend, model, job)
    model, job = portable(model, job, tiler)
    scene = backend.open(tiles, "the mosaic")
    whole = tiler.cells.grid.window
    # The tiles' places are in their own cells, which a cell size replaces.
    covered = scene.places if isinstance(scene, TiledRaster) and not job.cell_size else [whole]
    everywhere = whole.tiles(BLOCK, BLOCK)
    blocks = [block for block in everywhere if any(block.clipped(each) for each in covered)]
    _check_places(backend, folder, blocks, tiler)
    mark = fingerprint(backend, model, job, tiler.bound)
    tally = Tally()
    left = []
    for block in blocks:
        if done := _finished(_block_path(folder, block), mark, tiler.contents):
            tally.add(done)
        else:
            left.append(block)
    if left:
        _remove_earlier(backend, folder)
    if len(left) < len(blocks):
        note(
            f"{len(blocks) - len(left):,} of {len(blocks):,} tiles were finished by an earlier run"
        )
    build = partial(_BlockWriter, model=model, job=job, folder=folder, mark=mark)
    tallies = spread(build, left) if spread else map_threads(build(backend), left, job.threads)
    for each in progress.track("Classifying", tallies, len(left)):
        tally.add(each)
    for unfinished in folder.glob(f"tiles/{DRAFTS}*"):
        shutil.rmtree(unfinished, ignore_errors=True)
    paths = _write_virtual(folder, blocks, tiler)
    return replace(tiler.run.result(tally, "cell", tiler.zones), paths=paths)


def _write_virtual(folder: Path, blocks: Sequence[Window], tiler: Tiler) -> tuple[Path, ...]:
    places = map_paths(folder / _MOSAIC, tiler.contents)
    with staged(folder / _MOSAIC) as main:
        for content, draft in map_paths(main, tiler.contents).items():
            style = tiler.styles[content]
            parts = {
                map_paths(_block_path(Path(), block), tiler.contents)[content].as_posix(): block
                for block in blocks
            }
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
