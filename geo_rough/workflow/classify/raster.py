"""The `classify` job for a grid: tiles on all cores, in bounded memory."""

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
from ..output.contents import only_pictured
from ..output.rasters import map_target, write_maps
from ..spreading import Spread
from .request import Classification
from .result import Result
from .tally import Tally
from .thumbnails import GridThumbnails
from .tiler import Tiler, TileResult, portable


def classify_raster(
    backend: Backend,
    model: Model,
    request: Classification,
    progress: Progress = SILENT,
    spread: Spread | None = None,
) -> Result:
    """Classify a grid, and write the classes with a raster for each other output beside them."""
    only_survey = request.survey and request.output is None
    target = None if only_survey else map_target(request.output)
    tiler = Tiler(backend, model, request)
    tally = Tally()
    thumbnails = None
    if request.survey:
        thumbnails = GridThumbnails(tiler.cells, only_pictured(tiler.styles))

    def tile_results() -> Iterable[TileResult]:
        if spread is None:
            return map_threads(tiler, tiler.windows, request.threads)
        sent_model, sent_request = portable(model, request, tiler)
        return spread(partial(Tiler, model=sent_model, request=sent_request), tiler.windows)

    def tiles() -> Iterator[list[Array]]:
        results = tile_results()
        with ended(results):
            for tile, window in zip(results, tiler.windows, strict=True):
                tally.add(tile.tally)
                if thumbnails:
                    thumbnails.add(window, tile.arrays)
                yield [tile.arrays[content] for content in tiler.contents]

    paths = []
    if target:
        grid = tiler.cells.grid
        styles = tiler.written_styles
        paths = write_maps(
            backend, grid, target, styles, tiler.windows, tiles(), progress, cog=request.cog
        )
    else:
        # With nothing to write, the tiles are made for the tally and the thumbnails alone.
        for _ in progress.track("Classifying", tiles(), len(tiler.windows)):
            pass
    result = tally.summarize(tiler.basis, "cell")
    if not any(result.regions.values()):
        warn(
            "every cell of the map is nodata; check the mask and the rasters, "
            f"or use {option_name('fill_gaps')}"
        )
    pictures = thumbnails.pictures() if thumbnails else {}
    return replace(result, paths=tuple(paths), pictures=pictures)
