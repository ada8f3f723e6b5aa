"""What both backends do to open a reference, and the files that a job must leave alone."""

import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias, cast

from ...core.classes import Classes
from ...errors import InputError
from ...names import normalize_name
from ...paths import FileReference, Tiles, choose_layer, files_in
from ..backend import Backend, Layer, RasterData
from ..raster.datasets import Dataset, Handles
from ..raster.facts import Overrides
from ..raster.legends import classes_in_table
from ..raster.stored import RasterFile
from ..raster.tiled import TiledRaster
from . import containers
from .sidecars import files_behind

TEXT_TABLES = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".geoparquet")
_KML = (".kml", ".kmz")
_VECTOR_FILES = (".shp", ".geojson", ".json", ".fgb", ".dbf", ".gml", ".gdb")
_NEVER_RASTERS = (*TEXT_TABLES, *WORKBOOKS, *PARQUET, *_KML, ".arff", *_VECTOR_FILES)
_ALWAYS_RASTERS = (".tif", ".tiff", ".img", ".jp2", ".hdr")


FileKey: TypeAlias = tuple[Path, str]


class Opener(ExitStack):
    """This is the base of a backend. As a context, it keeps what it opens until the job ends."""

    def __init__(self) -> None:
        super().__init__()
        self._open: dict[object, tuple[object, Layer | RasterData]] = {}
        self._read: dict[FileKey, FileReference] = {}
        self._protected: dict[FileKey, FileReference] = {}

    @abstractmethod
    def open_dataset(self, path: str, name: str) -> Dataset:
        """Open a raster by GDAL's path, or raise InputError with GDAL's message."""

    @abstractmethod
    def layer_names(self, path: str, name: str) -> list[str]:
        """Return the names of the layers at one of GDAL's paths."""

    @abstractmethod
    def read_layer(self, path: str, file: FileReference, crs: str | None) -> Layer:
        """Read the layer or table of a reference, from GDAL's path of it."""

    @abstractmethod
    def wrap(self, data: object, name: str) -> Layer | RasterData:
        """Take one of the backend's own objects."""

    @abstractmethod
    def full_crs(self, text: str) -> str:
        """Return the full text of a CRS that a user has typed."""

    def open(self, reference: object, name: str) -> Layer | RasterData:
        """Return the layer or raster of a reference, which is opened only once."""
        files = files_in(reference)
        key = tuple(file.key for file in files) or id(reference)
        if key not in self._open:
            # The reference is kept too, so that no other object can take its id.
            self._open[key] = reference, self._opened(reference, name)
        return self._open[key][1]

    def _opened(self, reference: object, name: str) -> Layer | RasterData:
        if isinstance(reference, Tiles):
            return self._tiled(reference)
        file = FileReference.of(reference)
        if file is None:
            return self.wrap(reference, name)
        data = self.open_file(file)
        self._read |= _with_files_behind(file)
        return data

    def opened(self) -> list[FileReference]:
        """Return every file read so far, with its sidecars and the files behind a VRT."""
        return list(self._read.values())

    def protect(self, references: Iterable[object]) -> None:
        """Count these as inputs, although they may never be read."""
        for reference in references:
            for file in files_in(reference):
                if _key(file) not in self._read and file.path.exists():
                    self._protected |= _with_files_behind(containers.first_layer(file))

    def inputs(self) -> list[FileReference]:
        """Return the files that no output may replace: those opened, and those protected."""
        return list((self._protected | self._read).values())

    def open_file(self, file: FileReference) -> Layer | RasterData:
        """Open a file as what it is: a raster, or else a layer."""
        typed_crs = file.options.get("crs")
        crs = self.full_crs(typed_crs) if typed_crs else None
        path, file = containers.gdal_path(file)
        suffix = Path(path).suffix.lower()
        table = _raster_table(file) if suffix == ".gpkg" else None
        if table:
            path = f'GPKG:"{path}":{table}'
        elif suffix in _KML and "layername" not in file.options:
            return self.read_layer(self._all_folders(path, file), file, crs)
        elif suffix in (*_NEVER_RASTERS, ".gpkg"):
            return self.read_layer(path, file, crs)
        try:
            dataset = self.open_dataset(path, file.name)
        except InputError:
            if suffix in (*_ALWAYS_RASTERS, ".gpkg") or file.path.suffix.lower() == ".hdr":
                raise
            return self.read_layer(path, file, crs)
        return self._variable_of(dataset, path, file, Overrides.of(file, crs))

    def _all_folders(self, path: str, file: FileReference) -> str:
        folders = self.layer_names(path, file.name)
        if not folders:
            return path
        virtual = Path(self.enter_context(tempfile.TemporaryDirectory())) / "folders.vrt"
        virtual.write_text(containers.folders_as_one(path, folders), "utf-8")
        return str(virtual)

    def _variable_of(
        self, dataset: Dataset, path: str, file: FileReference, overrides: Overrides
    ) -> RasterFile:
        """Return the raster itself, or the chosen one of its variables."""
        with ExitStack() as closer:
            closer.callback(dataset.close)
            variables = containers.subdatasets(dataset.tags("SUBDATASETS"))
            has_bands = bool(dataset.layout().bands)
            if variables and (not has_bands or "layername" in file.options):
                path = variables[choose_layer(file, list(variables))]
                dataset = self.open_dataset(path, file.name)
            else:
                if has_bands:
                    containers.check_variable(file, dataset.tags(band=1).get("NETCDF_VARNAME"))
                closer.pop_all()
        reopen = partial(self.open_dataset, path, file.name)
        return self.raster(dataset, reopen, file.name, overrides, file)

    def raster(
        self,
        dataset: Dataset,
        reopen: Callable[[], Dataset] | None,
        name: str,
        overrides: Overrides,
        file: FileReference | None = None,
    ) -> RasterFile:
        """Return the raster of an open dataset, which is closed when the job ends."""
        handles = Handles(dataset, reopen)
        self.callback(handles.close)
        if file is None:
            return RasterFile(name, handles, overrides)
        raster = RasterFile(name, handles, overrides, table=lambda: self._table_of(file))
        for path in map(Path, raster.files):
            if path.exists() and not path.samefile(file.path):
                part = FileReference(path.resolve(), {})
                self._read[_key(part)] = part
        return raster

    def _table_of(self, file: FileReference) -> Classes | None:
        """Read ArcGIS's attribute table, which GDAL does for itself only from version 3.11."""
        table = file.path.with_name(f"{file.path.name}.vat.dbf")
        if not table.is_file():
            return None
        return classes_in_table(self.read_layer(str(table), FileReference(table, {}), None))

    def _tiled(self, reference: Tiles) -> TiledRaster:
        tiles = [self._tile(file) for file in reference.files]
        if any(band.tagged_alpha for tile in tiles for band in tile.bands):
            # Near infrared looks like a mask in a tile that is all collar.
            tiles = [
                self._tile(replace(file, options={"alpha": "band", **file.options}))
                for file in reference.files
            ]
        return TiledRaster(cast(Backend, self), str(reference), tiles)

    def _tile(self, file: FileReference) -> RasterFile:
        tile = self.open(file, "")
        if not isinstance(tile, RasterFile):
            raise InputError(f"{file.name} is not a raster, so it cannot be a tile of one")
        tile.handles.rest()
        return tile


def _raster_table(file: FileReference) -> str | None:
    """Return the raster of a GeoPackage that a reference means, or None where it means a layer."""
    layers, rasters = containers.package_contents(file.path)
    if not rasters or (layers and "layername" not in file.options):
        return None
    name = choose_layer(file, [*layers, *rasters])
    return name if name in rasters else None


def _key(file: FileReference) -> FileKey:
    return file.path.absolute(), normalize_name(file.options.get("layername", ""))


def _with_files_behind(file: FileReference) -> dict[FileKey, FileReference]:
    data = containers.data_beside(file.path) if file.path.suffix.lower() == ".hdr" else file.path
    behind = [path for path in files_behind(data) if path != file.path.resolve()]
    parts = [replace(file, path=file.path.absolute())]
    parts += [FileReference(path, {}) for path in behind]
    return {_key(part): part for part in parts}
