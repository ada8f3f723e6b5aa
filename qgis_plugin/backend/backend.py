"""The backend of one job."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import numpy as np

from geo_rough.core.columns import Array, Column
from geo_rough.errors import InputError
from geo_rough.progress import SILENT, Progress
from geo_rough.references import FileReference
from geo_rough.spatial.backend import Layer, PointMap, RasterData, RasterFormat, Shapes
from geo_rough.spatial.grid import Grid, Window

from . import projections
from .files import Known, Source, source_in
from .geotiff import write_geotiff
from .layer_writer import Extended
from .layers import QgisLayer, VectorSource
from .rasters import RasterSource, open_raster
from .shapes import QgisShapes
from .wkb import objects


class QgisBackend(ExitStack):
    """Use it as a context. Its loops run in Python, so they heed `progress` themselves."""

    def __init__(self, progress: Progress = SILENT, known: Known | None = None) -> None:
        super().__init__()
        self._progress, self._known = progress, known or Known()
        self._open: dict[object, Layer | RasterData] = {}
        self._files: list[object] = list(self._known.files)
        self._transformers: dict[tuple[str, str], PointMap | None] = {}
        self.callback(self._open.clear)

    def open(self, reference: object, name: str) -> Layer | RasterData:
        file = FileReference.of(reference)
        key = file.key if file else id(reference)
        if key not in self._open:
            if file:
                reference = self._known.sources.get(file.key) or source_in(file)
                self._files.append(file)
            if not isinstance(reference, VectorSource | RasterSource):
                raise InputError(f"{name} must be a layer, not {type(reference).__name__}")
            self._open[key] = self._read(reference)
        return self._open[key]

    def _read(self, source: Source) -> Layer | RasterData:
        if isinstance(source, VectorSource):
            return QgisLayer.read(source, self._progress)
        raster, files = open_raster(source, self)
        self._files += map(Path, files)
        return raster

    def opened(self) -> list[object]:
        return list(self._files)

    def points(self, x: Array, y: Array) -> Shapes:
        wkb = np.ones(len(x), "u1, <u4, <f8, <f8")
        wkb["f2"], wkb["f3"] = x, y
        return QgisShapes(objects(wkb.view("V21").tolist()), self._progress)

    def transformer(self, source: str, target: str) -> PointMap | None:
        if (source, target) not in self._transformers:
            self._transformers[source, target] = projections.transformer(source, target)
        return self._transformers[source, target]

    def local_unit(self, crs: str) -> float | None:
        return projections.local_unit(crs)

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
