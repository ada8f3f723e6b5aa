"""The `classify` job for a grid: tiles on all cores, in bounded memory."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..core.columns import Array, look_up
from ..errors import InputError, warn
from ..present.legends import auxiliary_xml, content_mark
from ..progress import SILENT, Progress, map_threads
from ..spatial.backend import Backend, Layer, RasterFormat
from ..spatial.evaluate import CellColumns
from ..spatial.grid import Window
from ..spatial.masks import Mask
from ..spatial.placed import Cells, misses, overlaps
from ..spatial.zonal import TILE
from .classification import OUTPUTS, Classification
from .grids import chosen_cells
from .maps import map_style
from .model import Model
from .outputs import RASTER_SUFFIXES, check_output, sidecars, staged
from .rebinding import Bound, rebind
from .results import Result, Run
from .styles import is_our_style, write_style

_STRIPS = 256, 16_384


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
    if job.output is None:
        raise InputError("give a layer to classify, or the output of a map, such as 'map.tif'")
    named = job.output if Path(str(job.output)).suffix else f"{job.output}.tif"
    target = check_output(named, RASTER_SUFFIXES, []).path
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
    read, inside = CellColumns(bound.attributes, cells, bound.sources), area and area.cells(cells)
    inputs = [*bound.sources.references.values(), *backend.opened()]
    paths = [check_output(_path_of(target, content), (), inputs).path for content in wanted]
    run = Run(model.rules, partial=job.partial)
    styles = [map_style(content, model.rules, run.outcomes) for content in wanted]

    def classify(window: Window) -> list[Array]:
        skip = ~inside(window).ravel() if inside else np.zeros(1, bool)
        if skip.all():
            return [np.full(window.shape, style.values[-1]) for style in styles]
        tile = read(window)
        if (gaps := tile.any_gap()) is not None:
            if job.fill_gaps:
                gaps = gaps & np.logical_and.reduce(
                    [column.missing for column in tile.columns.values()]
                )
            skip = skip | gaps
        outcome = run(tile.columns, skip)
        return [look_up(style.values, outcome).reshape(window.shape) for style in styles]

    shape = (job.tile_size, job.tile_size) if job.tile_size else _STRIPS if read.striped else TILE
    windows = list(cells.grid.window.tiles(*shape))
    with staged(target) as draft, ExitStack() as files:
        writers = []
        for content, style in zip(wanted, styles, strict=True):
            path = _path_of(draft, content)
            colours = {value: entry.colour for value, entry in style.legend.items()}
            form = RasterFormat(
                style.values.dtype.name, style.values[-1].item(), content, colours, job.cog
            )
            # Callbacks run last in, first out: this one once the raster is closed.
            files.callback(
                sidecars(path)[0].write_text, auxiliary_xml(content, style.legend), "utf-8"
            )
            write_style(style.qml, path, _path_of(target, content))
            writers.append(files.enter_context(backend.write_raster(path, cells.grid, form)))
        tiles = progress.track(
            "Classifying", map_threads(classify, windows, job.threads), len(windows)
        )
        for arrays, window in zip(tiles, windows, strict=True):
            for write, values in zip(writers, arrays, strict=True):
                write(window, values)
    _remove_stale(target, [content for content in OUTPUTS if content not in wanted])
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


def _path_of(classes: Path, content: str) -> Path:
    return classes if content == "class" else classes.with_stem(f"{classes.stem}_{content}")


def _remove_stale(target: Path, contents: Sequence[str]) -> None:
    """An earlier run's rule map would not match the new classes. Only our own files are removed."""
    for content in contents:
        path = _path_of(target, content)
        marker = sidecars(path)[0]
        if marker.is_file() and content_mark(content).encode() in marker.read_bytes():
            style = [path.with_suffix(".qml")] if is_our_style(path) else []
            for file in (path, *sidecars(path), *style):
                file.unlink(missing_ok=True)
