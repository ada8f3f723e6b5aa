"""Writing several rasters of one grid, tile by tile on all cores, in bounded memory."""

import glob
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.columns import Array
from ..errors import InputError
from ..present.legends import auxiliary_xml, content_mark
from ..progress import Progress
from ..spatial.backend import Backend, RasterFormat
from ..spatial.evaluate import CellColumns, Tile
from ..spatial.grid import Grid, Window
from ..spatial.zonal import TILE
from .maps import MapStyle
from .outputs import RASTER_SUFFIXES, check_output, sidecars, staged
from .styles import is_our_style, write_style

_STRIPS = 256, 16_384


def map_target(output: object) -> Path:
    if output is None:
        raise InputError("give a layer to classify, or the output of a map, such as 'map.tif'")
    named = output if Path(str(output)).suffix else f"{output}.tif"
    return check_output(named, RASTER_SUFFIXES, []).path


@dataclass(frozen=True)
class MapCells:
    """The attribute values of a window, and which of its cells are nodata on the map."""

    read: CellColumns
    inside: Callable[[Window], Array] | None = None
    fill_gaps: bool = False

    def windows(self, grid: Grid, tile_size: int | None = None) -> list[Window]:
        shape = (tile_size, tile_size) if tile_size else _STRIPS if self.read.striped else TILE
        return list(grid.window.tiles(*shape))

    def __call__(self, window: Window) -> tuple[Tile | None, Array]:
        """No tile is read where the mask leaves nothing."""
        skip = ~self.inside(window).ravel() if self.inside else np.zeros(1, bool)
        if skip.all():
            return None, skip
        tile = self.read(window)
        if (gaps := tile.any_gap()) is not None:
            if self.fill_gaps:
                gaps = gaps & np.logical_and.reduce([c.missing for c in tile.columns.values()])
            skip = skip | gaps
        return tile, skip


def map_paths(target: Path, contents: Iterable[str]) -> dict[str, Path]:
    """The first content is the target itself. The others lie beside it."""
    return {
        content: target.with_stem(f"{target.stem}_{content}") if place else target
        for place, content in enumerate(contents)
    }


def write_maps(
    backend: Backend,
    grid: Grid,
    target: Path,
    styles: Mapping[str, MapStyle],
    windows: Sequence[Window],
    tiles: Iterable[Sequence[Array]],
    progress: Progress,
    *,
    inputs: Iterable[object] = (),
    cog: bool = False,
) -> list[Path]:
    """`tiles` gives, for each window, an array for each style."""
    places, read = map_paths(target, styles), [*inputs, *backend.opened()]
    paths = [check_output(path, (), read).path for path in places.values()]
    with staged(target) as draft, ExitStack() as files:
        writers = []
        for content, path in map_paths(draft, styles).items():
            style = styles[content]
            # A map of its own, called roads_class.tif, must not pass for a stale part of roads.tif.
            mark = content if path != draft else f"main {content}"
            colours = {value: entry.colour for value, entry in style.legend.items()}
            form = RasterFormat(style.values.dtype.name, style.nodata, content, colours, cog)
            # Callbacks run last in, first out: this one once the raster is closed.
            files.callback(
                sidecars(path)[0].write_text,
                auxiliary_xml(mark, style.legend, style.numbered),
                "utf-8",
            )
            write_style(style.qml, path, places[content])
            writers.append(files.enter_context(backend.write_raster(path, grid, form)))
        tracked = progress.track("Classifying", tiles, len(windows))
        for arrays, window in zip(tracked, windows, strict=True):
            for write, values in zip(writers, arrays, strict=True):
                write(window, values)
    for path in target.parent.glob(f"{glob.escape(target.stem)}_*{target.suffix}"):
        if path not in places.values():
            _remove_stale(path, path.stem.removeprefix(f"{target.stem}_"))
    return paths


def _remove_stale(path: Path, content: str) -> None:
    """An earlier run's rule map would not match the new classes. Only our own files are removed."""
    marker = sidecars(path)[0]
    if marker.is_file() and content_mark(content).encode() in marker.read_bytes():
        style = [path.with_suffix(".qml")] if is_our_style(path) else []
        for file in (path, *sidecars(path), *style):
            file.unlink(missing_ok=True)
