"""The `classify` job for a grid: tiles on all cores, in bounded memory."""

import numpy as np

from ..core.columns import Array, look_up
from ..errors import InputError, warn
from ..progress import SILENT, Progress, map_threads
from ..spatial.backend import Backend, Layer
from ..spatial.evaluate import CellColumns
from ..spatial.grid import Window
from ..spatial.masks import Mask
from ..spatial.placed import Cells, misses, overlaps
from .classification import Classification
from .grids import chosen_cells
from .map_writer import MapCells, map_target, write_maps
from .maps import map_style
from .model import Model
from .rebinding import Bound, rebind
from .results import Result, Run


def classify_raster(
    backend: Backend, model: Model, job: Classification, progress: Progress = SILENT
) -> Result:
    """Write the classes, and beside them a raster for each other content."""
    wanted, bound = job.contents, rebind(backend, model, job.rebinding)
    for attribute in bound.attributes:
        if attribute.features_only:
            raise InputError(
                f"the rules use {attribute.name!r}, which only features have; "
                "give the LAYER to classify"
            )
    target = map_target(job.output)
    area = None if job.mask is None else Mask(backend, job.mask)
    usual = _usual_cells(backend, model, bound)
    chosen = chosen_cells(backend, job.grid, job.cell_size, area.area if area else usual)
    if usual and not chosen:
        _check_same_place(usual, bound)
    cells = chosen or usual
    if cells is None:
        raise InputError(
            "the model has no raster to take a grid from; give a LAYER to classify, "
            "--grid with a raster, or --cell-size with a --mask"
        )
    read = MapCells(
        CellColumns(bound.attributes, cells, bound.sources),
        area.cells(cells) if area else None,
        job.fill_gaps,
    )
    run = Run(model.rules, partial=job.partial)
    styles = {content: map_style(content, model.rules, run.outcomes) for content in wanted}

    def classify(window: Window) -> list[Array]:
        tile, skip = read(window)
        if tile is None:
            return [np.full(window.shape, style.values[-1]) for style in styles.values()]
        outcome = run(tile.columns, skip)
        return [look_up(style.values, outcome).reshape(window.shape) for style in styles.values()]

    windows = read.windows(cells.grid, job.tile_size)
    tiles, inputs = map_threads(classify, windows, job.threads), bound.sources.references.values()
    paths = write_maps(
        backend, cells.grid, target, styles, windows, tiles, progress, inputs=inputs, cog=job.cog
    )
    result = run.finish("cell", cells.grid.width * cells.grid.height, paths)
    if not any(result.regions.values()):
        warn(
            f"every cell of {target} is nodata; check the mask and the rasters, or use --fill-gaps"
        )
    return result


def _usual_cells(backend: Backend, model: Model, bound: Bound) -> Cells | None:
    """The first raster's grid, or the one chosen in training. Rebound rasters bring their own."""
    rasters = [name for name, source in model.sources.items() if source.bands]
    in_play = [name for name in rasters if name in bound.rebound or name in bound.needed]
    if not bound.rebound.intersection(rasters):
        if model.grid:
            return Cells(backend, model.grid, "the model's grid")
        in_play = [name for name in rasters[:1] if bound.available(name)] or in_play
    return Cells.of(backend, bound.sources.raster(in_play[0])) if in_play else None


def _check_same_place(cells: Cells, bound: Bound) -> None:
    """Another town's roads must not be measured from the old town's grid."""
    opened = (bound.sources.open(name) for name in sorted(bound.rebound & set(bound.needed)))
    layers = [data for data in opened if isinstance(data, Layer)]
    sources = [bound.sources.features(layer, None) for layer in layers]
    if len(layers) == len(bound.needed) > 0 and not any(overlaps(cells, each) for each in sources):
        raise InputError(f"{misses(cells, sources[0])}, or give the new place's --grid")
