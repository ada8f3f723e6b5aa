"""The backend protocol, on geopandas, shapely, rasterio and pandas.

Each library is imported when it is first needed, so that a raster job does not wait for
geopandas, nor a CSV job for GDAL.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.columns import Array, Column
from ..errors import InputError
from ..references import FileReference, files_behind
from ..spatial.backend import Layer, PointMap, RasterData, RasterFormat, Shapes
from ..spatial.grid import Grid, Window
from . import projections

if TYPE_CHECKING:
    from .layers import ArrowLayer

_TEXT = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".geoparquet")
_VECTORS = (".shp", ".geojson", ".json", ".fgb", ".dbf", ".kml", ".gml")
_BLOCK_CACHE = 96 << 20


class GeoBackend(ExitStack):
    """Use it as a context: it keeps what it opens until the job ends."""

    def __init__(self, *, lasting: bool = False) -> None:
        """A `lasting` one is never closed, so it sets up nothing that belongs to one thread."""
        super().__init__()
        self._lasting = lasting
        self._open: dict[object, tuple[object, Layer | RasterData]] = {}
        self._files: list[object] = []
        self._gdal_ready = False

    def open(self, reference: object, name: str) -> Layer | RasterData:
        file = FileReference.of(reference)
        key = file.key if file else id(reference)
        if key not in self._open:
            self._open[key] = reference, self._read(file) if file else self._wrap(reference, name)
            self._files += [file] if file else []
        return self._open[key][1]

    def opened(self) -> list[object]:
        return list(self._files)

    def _limit_gdal_cache(self) -> None:
        """GDAL's own limit is 5% of the machine's memory."""
        import rasterio

        if self._lasting:
            rasterio.env.set_gdal_config("GDAL_CACHEMAX", _BLOCK_CACHE)
        elif not self._gdal_ready:
            self.enter_context(rasterio.Env(GDAL_CACHEMAX=_BLOCK_CACHE))
            self._gdal_ready = True

    def _wrap(self, data: Any, name: str) -> Layer | RasterData:
        if hasattr(data, "as_raster"):
            return data.as_raster()  # type: ignore[no-any-return]
        if hasattr(data, "read_masks"):
            from .rasters import raster_of

            self._limit_gdal_cache()
            return raster_of(data, name, self, reopen=False)
        if not hasattr(data, "iloc"):
            raise InputError(
                f"{name} must be a path, a DataFrame, a GeoDataFrame or an open raster, "
                f"not {type(data).__name__}"
            )
        from .layers import ArrowLayer

        return ArrowLayer.from_frame(data, name)

    def _read(self, file: FileReference) -> Layer | RasterData:
        suffix = file.path.suffix.lower()
        crs = projections.full_text(file.options["crs"]) if "crs" in file.options else None
        maybe_raster = suffix not in (*_TEXT, *_WORKBOOKS, *_PARQUET, *_VECTORS, ".gpkg")
        if maybe_raster and (raster := self._read_raster(file, crs)):
            return raster
        layer = _read_layer(file)
        self._files += files_behind(file.path)
        return replace(layer, crs=crs) if crs else layer

    def _read_raster(self, file: FileReference, crs: str | None) -> RasterData | None:
        from rasterio.errors import RasterioIOError

        from .rasters import open_dataset, raster_of

        self._limit_gdal_cache()
        try:
            dataset = open_dataset(str(file.path.absolute()))
        except RasterioIOError as error:
            if file.path.suffix.lower() in (".tif", ".tiff"):
                raise InputError(f"cannot read {file.name} as a raster: {error}") from None
            return None
        self.callback(dataset.close)
        self._files += map(Path, dataset.files)
        return raster_of(dataset, file.name, self, reopen=True, crs=crs)

    def points(self, x: Array, y: Array) -> Shapes:
        import shapely

        from .shapes import GeosShapes

        return GeosShapes(shapely.points(x, y))

    def transformer(self, source: str, target: str) -> PointMap | None:
        return projections.transformer(source, target)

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
        from .layer_writer import write
        from .layers import extended

        write(extended(base, fields, crs), path, layer_name)

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        from .geotiff import write_geotiff

        self._limit_gdal_cache()
        return write_geotiff(path, grid, form)


def _read_layer(file: FileReference) -> ArrowLayer:
    from .coordinates import located
    from .table_files import read_csv, read_workbook
    from .vector_files import read_parquet, read_vector

    readers = {_TEXT: read_csv, _WORKBOOKS: read_workbook, _PARQUET: read_parquet}
    read = next(
        (r for suffixes, r in readers.items() if file.path.suffix.lower() in suffixes), read_vector
    )
    layer = read(file)
    return layer if layer.has_geometry else located(layer, file)
