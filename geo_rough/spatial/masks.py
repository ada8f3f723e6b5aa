"""An area of interest: polygons, or the cells of a raster that are neither 0 nor nodata."""

from collections.abc import Callable, Mapping

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from .backend import Backend, Layer
from .evaluate import CellColumns, feature_columns
from .grid import Window
from .kinds import Band, Inside
from .rows import Cells, Features, check_meets
from .sources import Sources


class Mask:
    def __init__(self, backend: Backend, reference: object) -> None:
        self._sources = Sources(backend, {"mask": reference})
        data = self._sources.open("mask")
        self.area: Features | Cells
        if isinstance(data, Layer):
            self.area = self._sources.features("mask", None)
        else:
            self.area = Cells.of(backend, data)
        self._attribute = (Inside if isinstance(data, Layer) else Band)(
            "mask", "mask", categorical=True
        )

    def features(self, features: Features) -> Array:
        """Which features lie mostly inside."""
        check_meets(features, self.area)
        return _inside(feature_columns([self._attribute], features, self._sources))

    def cells(self, cells: Cells) -> Callable[[Window], Array]:
        """Which cells of a window have their centre inside."""
        read = self._reader(cells)
        return lambda window: _inside(read(window).columns).reshape(window.shape)

    def at(self, cells: Cells, rows: Array, cols: Array) -> Array:
        return _inside(self._reader(cells).at(rows, cols).columns)

    def _reader(self, cells: Cells) -> CellColumns:
        check_meets(cells, self.area)
        return CellColumns([self._attribute], cells, self._sources)


def _inside(columns: Mapping[str, Column]) -> Array:
    return np.asarray((columns["mask"].values != 0) & ~columns["mask"].missing)
