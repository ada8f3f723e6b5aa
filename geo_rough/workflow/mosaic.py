"""The `mosaic` job: many rasters as one scene, written in blocks that survive an interruption."""

import hashlib
import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..core.columns import Array
from ..errors import listening, note
from ..present.legends import auxiliary_xml
from ..present.virtual import VirtualBand, virtual_raster
from ..progress import SILENT, Progress, map_threads
from ..references import FileReference
from ..spatial.backend import Backend
from ..spatial.grid import Window
from ..spatial.zonal import TILE
from .classification import Classification
from .map_writer import map_paths, write_maps
from .model import Model
from .outputs import check_output, staged, write_text
from .results import Result, Tally
from .spreading import Spread
from .styles import write_style
from .tiling import Tiler, portable

BLOCK = 4096


def _block_path(folder: Path, block: Window) -> Path:
    return folder / "tiles" / f"{block.row}-{block.col}.tif"


class _BlockWriter:
    """A block's record is written last, and says which job made it."""

    def __init__(
        self, backend: Backend, model: Model, job: Classification, folder: Path, mark: str
    ) -> None:
        self._backend, self._tiler, self._folder, self._mark = (
            backend,
            Tiler(backend, model, job),
            folder,
            mark,
        )
        self._cog = job.cog

    def __call__(self, block: Window) -> Tally:
        tiler, tally, target = self._tiler, Tally(), _block_path(self._folder, block)
        windows, styles = list(block.tiles(*TILE)), {c: tiler.styles[c] for c in tiler.contents}

        def arrays(window: Window) -> list[Array]:
            tiled = tiler(window)
            tally.add(tiled.tally)
            return [tiled.arrays[content] for content in styles]

        target.with_suffix(".json").unlink(missing_ok=True)
        own = [window.moved(-block.row, -block.col) for window in windows]
        grid = tiler.cells.grid.part(block)
        write_maps(
            self._backend, grid, target, styles, own, map(arrays, windows), SILENT, cog=self._cog
        )
        counts = {
            key: [np.flatnonzero(v).tolist(), v[v > 0].tolist(), len(v)]
            for key, v in tally.counts.items()
        }
        write_text(target.with_suffix(".json"), json.dumps({"job": self._mark, "counts": counts}))
        return tally


def _finished(target: Path, mark: str, contents: list[str]) -> Tally | None:
    if not all(
        path.is_file()
        for path in (target.with_suffix(".json"), *map_paths(target, contents).values())
    ):
        return None
    record = json.loads(target.with_suffix(".json").read_text("utf-8"))
    counts = {
        key: np.bincount(np.array(places, int), values, size)
        for key, (places, values, size) in record["counts"].items()
    }
    return Tally(counts) if record["job"] == mark else None


def _fingerprint(backend: Backend, model: Model, job: Classification, folder: Path) -> str:
    """Changes with the rules, the options and any input file."""
    files = sorted(
        {file.path.resolve() for each in backend.opened() if (file := FileReference.of(each))}
    )
    stamps = [
        (str(p), p.stat().st_size, p.stat().st_mtime_ns)
        for p in files
        if p.is_file() and p.parent != folder
    ]
    rules = model.rules
    described = (
        rules.rules,
        rules.scales,
        rules.classes,
        rules.beta,
        rules.decider,
        rules.reach,
        model.attributes,
    )
    return hashlib.sha256(
        repr((described, replace(job, threads=None), stamps)).encode()
    ).hexdigest()


def classify_mosaic(
    backend: Backend,
    model: Model,
    job: Classification,
    folder: Path,
    covered: list[Window],
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """`covered` is where the rasters lie on the grid. Run again, it does only what is left."""
    tiler, tally = Tiler(backend, model, job), Tally()
    model, job = portable(model, job, tiler)
    mark, grid = _fingerprint(backend, model, job, folder), tiler.cells.grid
    paths = [
        check_output(p, (), backend.opened()).path
        for p in map_paths(folder / "mosaic.vrt", tiler.contents).values()
    ]
    blocks = [
        b for b in grid.window.tiles(BLOCK, BLOCK) if any(b.clipped(each) for each in covered)
    ]
    left = []
    for block in blocks:
        if done := _finished(_block_path(folder, block), mark, tiler.contents):
            tally.add(done)
        else:
            left.append(block)
    if left:
        # An earlier mosaic must not show a mixture of two jobs.
        for path in folder.glob("mosaic*.vrt"):
            path.unlink()
    if len(left) < len(blocks):
        note(
            f"{len(blocks) - len(left):,} of {len(blocks):,} tiles were finished by an earlier run"
        )
    build = partial(_BlockWriter, model=model, job=job, folder=folder, mark=mark)
    with listening(lambda warning: None):
        tallies = spread(build, left) if spread else map_threads(build(backend), left, job.threads)
        for each in progress.track("Classifying", tallies, len(left)):
            tally.add(each)
    for unfinished in folder.glob("tiles/.geo_rough-*"):
        shutil.rmtree(unfinished, ignore_errors=True)
    for place, (content, path) in enumerate(zip(tiler.contents, paths, strict=True)):
        style = tiler.styles[content]
        parts = {
            map_paths(_block_path(Path(), block), tiler.contents)[content].as_posix(): block
            for block in blocks
        }
        band = VirtualBand(style.values.dtype.name, style.nodata, content)
        with staged(path) as draft:
            draft.write_text(virtual_raster(grid, [band], parts), "utf-8")
            kind = content if place else f"main {content}"
            draft.with_name(f"{draft.name}.aux.xml").write_text(
                auxiliary_xml(kind, style.legend, style.numbered), "utf-8"
            )
            write_style(style.qml, draft, path)
    return replace(tiler.run.result(tally, "cell", tiler.zones), paths=tuple(paths))
