"""The backend protocol, on geopandas, shapely, rasterio and pandas.

Each library is imported when it is first needed, so that a raster job does not wait for
geopandas, nor a CSV job for GDAL.
"""

from __future__ import annotations

import sys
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

_BLOCK_CACHE_BYTES = 96 << 20


class GeoBackend(Opener):
    """The library's `Backend`. Use it as a context: it keeps what it opens until the job ends.

    Parameters
    ----------
    persistent : bool
        Whether it is never closed, as on a Dask worker. It then sets up nothing that belongs to
        one thread.
    """

    def __init__(self, *, persistent: bool = False) -> None:
        super().__init__()
        self._persistent = persistent
        self._gdal_ready = False

    def _limit_gdal_cache(self) -> None:
        """Make GDAL's block cache small. Its own limit is 5% of the machine's memory."""
        import rasterio

        if self._persistent:
            rasterio.env.set_gdal_config("GDAL_CACHEMAX", _BLOCK_CACHE_BYTES)
        elif not self._gdal_ready:
            self.enter_context(rasterio.Env(GDAL_CACHEMAX=_BLOCK_CACHE_BYTES))
            self._gdal_ready = True

    def wrap(self, data: Any, name: str) -> Layer | RasterData:
        """Return a frame as a layer, and an xarray object or a rasterio dataset as a raster."""
        if _is_xarray(data):
            from .dask.array_datasets import array_raster

            return array_raster(data, name)
        if hasattr(data, "as_raster"):
            return data.as_raster()  # type: ignore[no-any-return]
        if hasattr(data, "read_masks"):
            from .raster.datasets import RasterioDataset

            self._limit_gdal_cache()
            return self.raster(RasterioDataset(data, name, owned=False), None, name, Overrides())
        if not hasattr(data, "iloc"):
            raise InputError(
                f"{name} must be a path, a DataFrame, a GeoDataFrame, an open raster or an "
                f"xarray object, not {type(data).__name__}"
            )
        from .vector.layers import ArrowLayer

        return ArrowLayer.from_frame(data, name)

    def open_dataset(self, path: str, name: str) -> Dataset:
        """Open a raster with rasterio."""
        from .raster.datasets import RasterioDataset

        self._limit_gdal_cache()
        return RasterioDataset.open(path, name)

    def layer_names(self, path: str, name: str) -> list[str]:
        """Return the names of the layers at one of GDAL's paths."""
        from .vector.vector_files import layer_names

        return layer_names(path, name)

    def read_layer(self, path: str, file: FileReference, crs: str | None) -> Layer:
        """Read a layer or a table. A table's coordinate columns give it geometry."""
        from .vector.coordinates import located

        layer = _read_layer(path, file)
        if not layer.has_geometry:
            layer = located(layer, file)
        return replace(layer, crs=crs) if crs else layer

    def full_crs(self, text: str) -> str:
        """Return the WKT of a CRS that a user has typed."""
        return projections.full_text(text)

    def points(self, x: Array, y: Array) -> Shapes:
        """Return a point at each pair of coordinates."""
        import shapely

        from .vector.shapes import GeosShapes

        return GeosShapes(shapely.points(x, y))

    def transformer(self, source: str, target: str) -> PointMap | None:
        """Return the map from one CRS to another, or None where they are the same."""
        return projections.transformer(source, target)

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
        from .vector.layer_writer import write
        from .vector.layers import extended

        write(extended(base, fields, crs), path, layer_name)

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        """Return a context that gives the function to write a GeoTIFF's windows with."""
        from .raster.geotiff import write_geotiff

        self._limit_gdal_cache()
        return write_geotiff(path, grid, form)


def _is_xarray(data: object) -> bool:
    # Whoever holds such an object has imported xarray, and nobody else should wait for it.
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(data, xarray.DataArray | xarray.Dataset)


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
