"""The backend of one job."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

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
from .files import ProjectLayers, layer_names, source_in
from .geotiff import write_geotiff
from .layer_writer import RowWriter
from .layers import QgisLayer, VectorSource
from .rasters import GdalDataset, RasterSource
from .shapes import QgisShapes
from .wkb import point_wkb


class QgisBackend(Opener):
    """The plugin's `Backend`. Use it as a context: it keeps what it opens until the job ends.

    Parameters
    ----------
    progress : Progress
        The backend's loops run in Python, so they heed it themselves.
    known : Known, optional
        The job's layers from the project.
    """

    def __init__(self, progress: Progress = SILENT, known: ProjectLayers | None = None) -> None:
        super().__init__()
        self._progress = progress
        self._known = known or ProjectLayers()
        self._transformers: dict[tuple[str, str], PointMap | None] = {}
        self.protect(self._known.files)
        self.callback(self._open.clear)

    def open_file(self, file: FileReference) -> Layer | RasterData:
        """Open a file, as the project's layer shows it if there is one."""
        source = self._known.sources.get(file.key)
        if isinstance(source, RasterSource):
            return self._raster_of(source, file)
        if source is not None:
            return self._layer_of(source, file.options)
        return super().open_file(file)

    def wrap(self, data: object, name: str) -> Layer | RasterData:
        """Read a layer of the project that no path can stand for."""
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
        if layer.has_geometry or layer.typed:
            return layer
        return located(layer, options)

    def open_dataset(self, path: str, name: str) -> Dataset:
        """Open a raster with GDAL."""
        return GdalDataset(path, name)

    def layer_names(self, path: str, name: str) -> list[str]:
        """Return the names of the layers at one of GDAL's paths."""
        return layer_names(path, name)

    def read_layer(self, path: str, file: FileReference, crs: str | None) -> Layer:
        """Read a layer or a table. A table's coordinate columns give it geometry."""
        return self._layer_of(source_in(path, file, crs), file.options)

    def full_crs(self, text: str) -> str:
        """Return the WKT of a CRS that a user has typed."""
        return projections.full_text(projections.parse(text))

    def points(self, x: Array, y: Array) -> Shapes:
        """Return a point at each pair of coordinates."""
        return QgisShapes(point_wkb(x, y), self._progress)

    def transformer(self, source: str, target: str) -> PointMap | None:
        """Return the project's map from one CRS to another, or None where they are the same."""
        if (source, target) not in self._transformers:
            self._transformers[source, target] = self._known.datums.transformer(source, target)
        return self._transformers[source, target]

    def local_unit(self, crs: str) -> float | None:
        """Return the metres per unit of a CRS that is not tied to the earth, or else None."""
        return projections.local_unit(crs)

    def full_turn(self, crs: str) -> float | None:
        """Return the units of longitude around the earth, or None if the CRS has none."""
        return projections.full_turn(crs)

    def height_unit(self, crs: str) -> float | None:
        """Return the metres per unit of height in a CRS, or None if it does not say."""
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
        """Write `fields` after a layer's own, on bare shapes in `crs`, or alone."""
        RowWriter(base, fields, crs, self._progress).write(path, layer_name)

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        """Return a context that gives the function to write a GeoTIFF's windows with."""
        return write_geotiff(path, grid, form)
