"""Raster files that lie side by side, read as one scene."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

import numpy as np

from ...core.classes import Classes
from ...core.column import Category, Column
from ...errors import InputError
from ...threads import core_count
from ..backend import Backend, BandInfo
from ..grid import Window
from .band_names import same_band
from .resampling import alignment
from .stored import RasterFile

_OPEN_FILES_A_CORE = 4


class TiledRaster:
    """This reads tiles as one raster, in which a later tile lies on top.

    Each tile keeps its own nodata, scale and band order.

    Attributes
    ----------
    places : list of Window
        Where each tile lies on the grid.
    """

    def __init__(self, backend: Backend, name: str, tiles: Sequence[RasterFile]) -> None:
        self.name = name
        self._tiles = tiles
        self.striped = False
        self.bands: Sequence[BandInfo] = min((tile.bands for tile in tiles), key=len)
        self._numbers = [self._numbers_in(tile) for tile in tiles]
        places = [_place_of(backend, tile, tiles[0]) for tile in tiles]
        rows, cols, heights, widths = np.array(places, np.int64).T
        last_rows = rows + heights - 1
        last_cols = cols + widths - 1
        whole = Window.around(np.append(rows, last_rows), np.append(cols, last_cols))
        self.grid = tiles[0].grid.part(whole)
        self.places = [place.moved(-whole.row, -whole.col) for place in places]
        self._starts = np.array([rows - whole.row, cols - whole.col])
        self._ends = self._starts + np.array([heights, widths])
        self._recent: OrderedDict[int, None] = OrderedDict()
        self._lock = Lock()

    def _numbers_in(self, tile: RasterFile) -> dict[int, int]:
        """Return the tile's own number for each band of the scene."""
        names = [band.name for band in self.bands]
        where = f"another tile of {self.name}"
        return {
            band.number: same_band(tile, names, place, where).number
            for place, band in enumerate(self.bands)
        }

    def classes(self, band: int) -> Classes | None:
        """Return the classes of all the tiles, as each one's table may list only its own."""
        first = self._tiles[0].classes(self._numbers[0][band])
        if not first:
            return first
        names: dict[Category, str] = {}
        for index, tile in enumerate(self._tiles):
            own = tile.classes(self._numbers[index][band]) or Classes()
            self._used(index)
            for code, name in own.name_of.items():
                if names.setdefault(code, name) != name:
                    raise InputError(
                        f"class {code} is {name!r} in {tile.name}, but {names[code]!r} in another "
                        "tile; give tiles that share a legend"
                    )
        return Classes(tuple(names), tuple(names.values()), first.numbered)

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """Return some bands in a window. A cell that no tile covers is missing."""
        start = np.array([[window.row], [window.col]])
        end = start + np.array([[window.height], [window.width]])
        parts = []
        overlaps = ((self._starts < end) & (self._ends > start)).all(axis=0)
        for index in np.flatnonzero(overlaps).tolist():
            place = self.places[index]
            shared = window.clipped(place) or window
            numbers = [self._numbers[index][band] for band in bands]
            columns = self._tiles[index].read(numbers, shared.moved(-place.row, -place.col))
            self._used(index)
            parts.append((shared, columns))
        if len(parts) == 1 and parts[0][0] == window:
            return parts[0][1]
        scene = []
        for position in range(len(bands)):
            parts_of_band = [(shared, columns[position]) for shared, columns in parts]
            scene.append(_laid_out(window, parts_of_band))
        return scene

    def _used(self, index: int) -> None:
        """Keep only the latest files open, as each has its buffers."""
        with self._lock:
            self._recent[index] = None
            self._recent.move_to_end(index)
            if len(self._recent) > _OPEN_FILES_A_CORE * (core_count() + 1):
                oldest, _ = self._recent.popitem(last=False)
                self._tiles[oldest].handles.rest()


def _place_of(backend: Backend, tile: RasterFile, first: RasterFile) -> Window:
    shift = alignment(backend, tile.grid, first.grid)
    if shift is None or (tile.grid.crs is None) != (first.grid.crs is None):
        raise InputError(
            f"the cells of {tile.name} do not line up with those of {first.name}; "
            "warp them to one grid"
        )
    return tile.grid.window.moved(*shift)


def _laid_out(window: Window, parts: Sequence[tuple[Window, Column]]) -> Column:
    dtype = np.result_type(*(column.values for _, column in parts)) if parts else np.float32
    values = np.zeros(window.shape, dtype)
    gaps = np.ones(window.shape, bool)
    for place, column in parts:
        cells = place.within(window)
        if column.has_missing:
            np.copyto(values[cells], column.values, where=~column.missing)
            gaps[cells] &= column.missing
        else:
            values[cells] = column.values
            gaps[cells] = False
    return Column(values).blank(gaps)
