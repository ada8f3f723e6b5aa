"""The backend protocol, on geopandas, shapely, rasterio and pandas.

Each library is imported when it is first needed, so that a raster job does not wait for
geopandas, nor a CSV job for GDAL.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.arrays import Array
from ..core.column import Column
from ..errors import InputError
from ..paths import FileReference
from ..spatial.backend import Layer, PointMap, RasterData, RasterFormat, Shapes
from ..spatial.files.opening import PARQUET, TEXT_TABLES, WORKBOOKS, Opener
from ..spatial.grid import Grid, Window
from ..spatial.raster.datasets import Dataset
from ..spatial.raster.facts import Overrides
from . import projections

if TYPE_CHECKING:
    from .vector.layers import ArrowLayer

_BLOCK_CACHE = 96 << 20


class GeoBackend(Opener):
    """Use it as a context: it keeps what it opens until the job ends."""

    def __init__(self, *, lasting: bool = False) -> None:
        """A `lasting` one is never closed, so it sets up nothing that belongs to one thread."""
        super().__init__()
        self._lasting = lasting
        self._gdal_ready = False

    def _limit_gdal_cache(self) -> None:
        """GDAL's own limit is 5% of the machine's memory."""
        import rasterio

        if self._lasting:
            rasterio.env.set_gdal_config("GDAL_CACHEMAX", _BLOCK_CACHE)
        elif not self._gdal_ready:
            self.enter_context(rasterio.Env(GDAL_CACHEMAX=_BLOCK_CACHE))
            self._gdal_ready = True

    def wrap(self, data: Any, name: str) -> Layer | RasterData:
        if hasattr(data, "as_raster"):
            return data.as_raster()  # type: ignore[no-any-return]
        if hasattr(data, "read_masks"):
            from .raster.datasets import RasterioDataset

            self._limit_gdal_cache()
            return self.raster(RasterioDataset(data, name, owned=False), None, name, Overrides())
        if not hasattr(data, "iloc"):
            raise InputError(
                f"{name} must be a path, a DataFrame, a GeoDataFrame or an open raster, "
                f"not {type(data).__name__}"
            )
        from .vector.layers import ArrowLayer

        return ArrowLayer.from_frame(data, name)

    def open_dataset(self, path: str, name: str) -> Dataset:
        from .raster.datasets import RasterioDataset

        self._limit_gdal_cache()
        return RasterioDataset.open(path, name)

    def layer_names(self, path: str, name: str) -> list[str]:
        from .vector.vector_files import layer_names

        return layer_names(path, name)

    def read_layer(self, path: str, file: FileReference, crs: str | None) -> Layer:
        from .vector.coordinates import located

        layer = _read_layer(path, file)
        if not layer.has_geometry:
            layer = located(layer, file)
        return replace(layer, crs=crs) if crs else layer

    def full_crs(self, text: str) -> str:
        return projections.full_text(text)

    def points(self, x: Array, y: Array) -> Shapes:
        import shapely

        from .vector.shapes import GeosShapes

        return GeosShapes(shapely.points(x, y))

    def transformer(self, source: str, target: str) -> PointMap | None:
        return projections.transformer(source, target)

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
        from .vector.layer_writer import write
        from .vector.layers import extended

        write(extended(base, fields, crs), path, layer_name)

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        from .raster.geotiff import write_geotiff

        self._limit_gdal_cache()
        return write_geotiff(path, grid, form)


def _read_layer(path: str, file: FileReference) -> ArrowLayer:
    from .vector.arff import read_arff
    from .vector.table_files import read_csv, read_workbook
    from .vector.vector_files import read_parquet, read_vector

    suffix = file.path.suffix.lower()
    if suffix in TEXT_TABLES:
        return read_csv(file)
    if suffix in WORKBOOKS:
        return read_workbook(file)
    if suffix in PARQUET:
        return read_parquet(file)
    if suffix == ".arff":
        return read_arff(file)
    return read_vector(path, file)
