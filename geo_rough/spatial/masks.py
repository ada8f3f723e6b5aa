"""An area of interest: polygons, or the cells of a raster that are neither 0 nor nodata."""

from collections.abc import Callable, Mapping

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from .backend import Backend, Layer
from .evaluate import CellColumns, feature_columns
from .grid import Window
from .kinds import Attribute, Band, Inside
from .rows import Cells, Features, check_meets
from .sources import Sources


class Mask:
    """A mask tells which features or cells lie in an area of interest."""

    def __init__(self, backend: Backend, reference: object) -> None:
        self._sources = Sources(backend, {"mask": reference})
        data = self._sources.open("mask")
        self.area: Features | Cells
        self._attribute: Attribute
        if isinstance(data, Layer):
            self.area = self._sources.features("mask", None)
            self._attribute = Inside("mask", "mask", categorical=True)
        else:
            self.area = Cells.of(backend, data)
            self._attribute = Band("mask", "mask", categorical=True)

    def features(self, features: Features) -> Array:
        """Return which features lie mostly inside."""
        check_meets(features, self.area)
        return _inside(feature_columns([self._attribute], features, self._sources))

    def cells(self, cells: Cells) -> Callable[[Window], Array]:
        """Return a function that tells which cells of a window have their centre inside."""
        read = self._reader(cells)
        return lambda window: _inside(read(window).columns).reshape(window.shape)

    def at(self, cells: Cells, rows: Array, cols: Array) -> Array:
        """Return which of some scattered cells have their centre inside."""
        return _inside(self._reader(cells).at(rows, cols).columns)

    def _reader(self, cells: Cells) -> CellColumns:
        check_meets(cells, self.area)
        return CellColumns([self._attribute], cells, self._sources)


def _inside(columns: Mapping[str, Column]) -> Array:
    return np.asarray((columns["mask"].values != 0) & ~columns["mask"].missing)
