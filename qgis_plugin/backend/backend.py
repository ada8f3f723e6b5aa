"""The backend of one job."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import numpy as np

from geo_rough.core.arrays import Array
from geo_rough.core.column import Column
from geo_rough.errors import InputError
from geo_rough.paths import FileReference
from geo_rough.progress import SILENT, Progress
from geo_rough.spatial.backend import Layer, PointMap, RasterData, RasterFormat, Shapes
from geo_rough.spatial.files.opening import Opener
from geo_rough.spatial.grid import Grid, Window
from geo_rough.spatial.raster.datasets import Dataset

from . import projections
from .coordinates import located
from .files import Known, layer_names, source_in
from .geotiff import write_geotiff
from .layer_writer import Extended
from .layers import QgisLayer, VectorSource
from .rasters import GdalDataset, RasterSource
from .shapes import QgisShapes
from .wkb import objects


class QgisBackend(Opener):
    """Use it as a context. Its loops run in Python, so they heed `progress` themselves."""

    def __init__(self, progress: Progress = SILENT, known: Known | None = None) -> None:
        super().__init__()
        self._progress = progress
        self._known = known or Known()
        self._transformers: dict[tuple[str, str], PointMap | None] = {}
        self.protect(self._known.files)
        self.callback(self._open.clear)

    def open_file(self, file: FileReference) -> Layer | RasterData:
        source = self._known.sources.get(file.key)
        if isinstance(source, RasterSource):
            return self._raster_of(source, file)
        return self._layer_of(source, file.options) if source else super().open_file(file)

    def wrap(self, data: object, name: str) -> Layer | RasterData:
        if isinstance(data, RasterSource):
            return self._raster_of(data, None)
        if isinstance(data, VectorSource):
            return self._layer_of(data, {})
        raise InputError(f"{name} must be a layer, not {type(data).__name__}")

    def _raster_of(self, source: RasterSource, file: FileReference | None) -> RasterData:
        opener = partial(GdalDataset, source.source, source.name)
        return self.raster(opener(), opener, source.name, source.overrides, file)

    def _layer_of(self, source: VectorSource, options: Mapping[str, str]) -> Layer:
        layer = QgisLayer.read(source, self._progress, options.get("decimal"))
        return layer if layer.has_geometry or layer.typed else located(layer, options)

    def open_dataset(self, path: str, name: str) -> Dataset:
        return GdalDataset(path, name)

    def layer_names(self, path: str, name: str) -> list[str]:
        return layer_names(path, name)

    def read_layer(self, path: str, file: FileReference, crs: str | None) -> Layer:
        return self._layer_of(source_in(path, file, crs), file.options)

    def full_crs(self, text: str) -> str:
        return projections.full_text(projections.parse(text))

    def points(self, x: Array, y: Array) -> Shapes:
        wkb = np.ones(len(x), "u1, <u4, <f8, <f8")
        wkb["f2"], wkb["f3"] = x, y
        return QgisShapes(objects(wkb.view("V21").tolist()), self._progress)

    def transformer(self, source: str, target: str) -> PointMap | None:
        if (source, target) not in self._transformers:
            self._transformers[source, target] = self._known.datums.transformer(source, target)
        return self._transformers[source, target]

    def local_unit(self, crs: str) -> float | None:
        return projections.local_unit(crs)

    def full_turn(self, crs: str) -> float | None:
        return projections.full_turn(crs)

    def height_unit(self, crs: str) -> float | None:
        return projections.height_unit(crs)

    def write_layer(
        self,
        base: Layer | Shapes | None,
        fields: Mapping[str, Column],
        path: Path,
        *,
        layer_name: str,
        crs: str | None = None,
    ) -> None:
        Extended(base, fields, crs, self._progress).write(path, layer_name)

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        return write_geotiff(path, grid, form)
