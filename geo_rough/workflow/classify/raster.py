"""The `classify` job for a grid: tiles on all cores, in bounded memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ...core.arrays import Array
from ...errors import warn
from ...progress import SILENT, Progress, ended
from ...spatial.backend import Backend
from ...spelling import option_name
from ...threads import map_threads
from ..model.model import Model
from ..output.rasters import map_target, write_maps
from ..spreading import Spread
from .request import Classification
from .result import Result, Tally
from .thumbnails import GridThumbnails
from .tiler import Tiler, TileResult, portable


def classify_raster(
    backend: Backend,
    model: Model,
    job: Classification,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """Write the classes, and beside them a raster for each other content."""
    target = None if job.survey and job.output is None else map_target(job.output)
    tiler, tally = Tiler(backend, model, job), Tally()
    thumbnails = GridThumbnails(tiler.cells, tiler.styles) if job.survey else None

    def tiles() -> Iterator[list[Array]]:
        done: Iterable[TileResult] = map_threads(tiler, tiler.windows, job.threads)
        if spread:
            sent, asked = portable(model, job, tiler)
            done = spread(partial(Tiler, model=sent, job=asked), tiler.windows)
        with ended(done):
            for tiled, window in zip(done, tiler.windows, strict=True):
                tally.add(tiled.tally)
                if thumbnails:
                    thumbnails.add(window, tiled.arrays)
                yield [tiled.arrays[content] for content in tiler.contents]

    paths = []
    if target:
        styles = {content: tiler.styles[content] for content in tiler.contents}
        grid = tiler.cells.grid
        paths = write_maps(
            backend, grid, target, styles, tiler.windows, tiles(), progress, cog=job.cog
        )
    else:
        deque(progress.track("Classifying", tiles(), len(tiler.windows)), 0)
    result = tiler.run.result(tally, "cell", tiler.zones)
    if not any(result.regions.values()):
        warn(
            "every cell of the map is nodata; check the mask and the rasters, "
            f"or use {option_name('fill_gaps')}"
        )
    return replace(result, paths=tuple(paths), pictures=thumbnails.pictures() if thumbnails else {})
