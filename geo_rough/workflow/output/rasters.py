"""Writing several rasters of one grid, tile by tile on all cores, in bounded memory."""

import glob
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...present.legends import auxiliary_xml
from ...progress import Progress, ended
from ...spatial.backend import Backend, RasterFormat
from ...spatial.evaluate import CellColumns, Tile
from ...spatial.grid import TILE, Grid, Window
from .checks import RASTER_SUFFIXES, check_output, is_among, sidecars
from .contents import MapStyle
from .marks import content_of
from .staging import staged
from .style_files import is_our_style, write_style

_STRIP = (256, 16_384)
"""The shape of a tile where the inputs are stored in strips, and so are read in whole rows."""


def map_target(output: object) -> Path:
    """Return the path of a map's main raster, or raise if the map cannot be written there."""
    if output is None:
        raise InputError("give a layer to classify, or the output of a map, such as 'map.tif'")
    named = output if Path(str(output)).suffix else f"{output}.tif"
    target = check_output(named, RASTER_SUFFIXES, []).path
    # An earlier map's other rasters are replaced or removed with it.
    for path in stale_companions(target, [], []):
        check_output(path, (), [])
    return target


@dataclass(frozen=True)
class MapCells:
    """A reader of the attributes in a window, which also says which cells are nodata on the map.

    Attributes
    ----------
    read : CellColumns
    inside : callable, optional
        Returns which cells of a window lie inside the mask.
    fill_gaps : bool
        Whether a cell with a gap is classified as long as some attribute has a value there.
    """

    read: CellColumns
    inside: Callable[[Window], Array] | None = None
    fill_gaps: bool = False

    def windows(self, grid: Grid, tile_size: int | None = None) -> list[Window]:
        """Return the tiles that cover a grid. By default their shape suits the inputs."""
        if tile_size:
            return list(grid.window.tiles(tile_size, tile_size))
        shape = _STRIP if self.read.striped else TILE
        return list(grid.window.tiles(*shape))

    def __call__(self, window: Window) -> tuple[Tile | None, Array]:
        """Return a window's tile and the cells to skip. A wholly masked tile is not read."""
        skip = ~self.inside(window).ravel() if self.inside else np.zeros(1, bool)
        if skip.all():
            return None, skip
        tile = self.read(window)
        gaps = tile.any_gap()
        if gaps is None:
            return tile, skip
        if self.fill_gaps:
            missing = [column.missing for column in tile.columns.values()]
            gaps = gaps & np.logical_and.reduce(missing)
        return tile, skip | gaps


def map_paths(target: Path, contents: Iterable[str]) -> dict[str, Path]:
    """Return the path of each output. The first is the target, and the others lie beside it."""
    return {
        content: target.with_stem(f"{target.stem}_{content}") if place else target
        for place, content in enumerate(contents)
    }


def mark_of(content: str, *, is_main: bool) -> str:
    """Return the mark by which a later run knows one of our rasters.

    A main raster's differs, so that a map called roads_class.tif is no part of roads.tif.
    """
    return f"main {content}" if is_main else content


def check_ours(path: Path, mark: str) -> None:
    """Refuse to replace a file that the user did not name, unless an earlier run wrote it."""
    if path.exists() and content_of(path) != mark:
        raise InputError(
            f"{path} would be replaced, but it is no part of an earlier result of that name; "
            "move it, or choose another output name"
        )


def stale_companions(target: Path, kept: Collection[Path], inputs: Sequence[object]) -> list[Path]:
    """Return the files of an earlier run that would not match a new map, such as its rule map."""
    files = []
    for path in sorted(target.parent.glob(f"{glob.escape(target.stem)}_*{target.suffix}")):
        is_ours = content_of(path) == path.stem.removeprefix(f"{target.stem}_")
        if is_ours and path not in kept and not is_among(path, inputs):
            files += [path, *sidecars(path)]
            if is_our_style(path):
                files.append(path.with_suffix(".qml"))
    return files


def write_maps(
    backend: Backend,
    grid: Grid,
    target: Path,
    styles: Mapping[str, MapStyle],
    windows: Sequence[Window],
    tiles: Iterable[Sequence[Array]],
    progress: Progress,
    *,
    cog: bool = False,
) -> list[Path]:
    """Write a raster for each style, all or none, and return their paths.

    Parameters
    ----------
    target : Path
        The raster of the first style. The others go beside it.
    styles : mapping of str to MapStyle
        The style of each output, by its name.
    windows : sequence of Window
        The tiles that cover the grid.
    tiles : iterable
        For each window in turn, an array for each style.
    cog : bool
        Whether to write Cloud Optimized GeoTIFFs.
    """
    paths = []
    for content, path in map_paths(target, styles).items():
        paths.append(check_output(path, (), backend.inputs()).path)
        if path != target:
            check_ours(path, content)
    write_checked_maps(backend, grid, target, styles, windows, tiles, progress, cog=cog)
    return paths


def write_checked_maps(
    backend: Backend,
    grid: Grid,
    target: Path,
    styles: Mapping[str, MapStyle],
    windows: Sequence[Window],
    tiles: Iterable[Sequence[Array]],
    progress: Progress,
    *,
    cog: bool,
) -> None:
    """Do as `write_maps` does, where the caller has made sure that the files may be replaced."""
    places = map_paths(target, styles)
    stale = stale_companions(target, list(places.values()), backend.inputs())
    with staged(target, stale) as draft, ExitStack() as files:
        writers = []
        for content, path in map_paths(draft, styles).items():
            style = styles[content]
            mark = mark_of(content, is_main=path == draft)
            colours = {value: entry.colour for value, entry in style.legend.items()}
            dtype = style.values.dtype.name
            form = RasterFormat(dtype, style.nodata, content, colours, cog, {"GEO_ROUGH": mark})
            # Callbacks run last in, first out: this one once the raster is closed.
            files.callback(_write_auxiliary, path, mark, style)
            write_style(style.qml, path, places[content])
            writers.append(files.enter_context(backend.write_raster(path, grid, form)))
        with ended(tiles):
            tracked = progress.track("Classifying", tiles, len(windows))
            for arrays, window in zip(tracked, windows, strict=True):
                for write, values in zip(writers, arrays, strict=True):
                    write(window, values)


def _write_auxiliary(raster: Path, mark: str, style: MapStyle) -> None:
    path = sidecars(raster)[0]
    written_by_gdal = path.read_text("utf-8") if path.exists() else ""
    path.write_text(auxiliary_xml(mark, style.legend, style.numbered, written_by_gdal), "utf-8")
