"""Features with more fields, for a file or for any of Processing's sinks."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsVectorFileWriter,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QMetaType

from geo_rough.core.arrays import Array
from geo_rough.core.column import Column, spell
from geo_rough.core.spreadsheet import as_text, unguarded
from geo_rough.progress import Progress
from geo_rough.workflow.output.formats import DRIVERS, NOT_IN_XML, driver_options
from geo_rough.workflow.table.field_checks import unused_name

from .layers import QgisLayer
from .shapes import QgisShapes, geometry_of

_BATCH = 5_000


def _field(name: str, column: Column) -> tuple[Any, list[Any]]:
    """Python's own values, as a sink drops a row that holds NumPy's."""
    column = column.as_categories() if column.values.dtype == np.float32 else column
    if column.categories is None:
        values, types = column.values.astype(object), {type(column.values.dtype.type().item())}
        values[column.missing] = None
    else:
        types = set(map(type, column.categories)) or {str}
        known = map(spell if str in types else lambda value: value, column.categories)
        values = np.array([*known, None], object)[column.values]
    kinds = QMetaType.Type
    by_width = {str: kinds.QString, float: kinds.Double, int: kinds.LongLong, bool: kinds.Bool}
    return QgsField(name, next(v for k, v in by_width.items() if k in types)), values.tolist()


def _own_ids(base: object) -> Array | None:
    """Return the ids of GeoJSON features, unless GDAL has merely counted them."""
    if not isinstance(base, QgisLayer) or not base.source.has_own_ids:
        return None
    ids = np.array([feature.id() for feature in base.features], np.int64)
    return None if np.array_equal(ids, np.arange(len(ids))) else ids


def _for_csv(value: object, *, as_read: bool) -> object:
    """Text `as_read` from a table may be guarded already."""
    if not isinstance(value, str):
        return value
    return as_text(unguarded(value) if as_read else value)


def _for_sheet(value: object) -> object:
    return re.sub(NOT_IN_XML, " ", value) if isinstance(value, str) else value


class Extended:
    """A layer, bare shapes or nothing, with more fields."""

    def __init__(
        self, base: object, columns: Mapping[str, Column], crs: str | None, progress: Progress
    ) -> None:
        self._base = base
        self._progress = progress
        self._values: list[list[Any]] = []
        self.fields, self.wkb_type = QgsFields(), Qgis.WkbType.NoGeometry
        if isinstance(base, QgisLayer):
            self.wkb_type, crs = base.source.wkb_type, base.crs
            for place in base.places.values():
                self.fields.append(base.source.fields[place])
        elif isinstance(base, QgisShapes):
            points = (base.dimensions() <= 0).all() and len(base.vertices()[0]) <= len(base)
            self.wkb_type = Qgis.WkbType.Point if points else Qgis.WkbType.Unknown
        self.crs = QgsCoordinateReferenceSystem.fromWkt(crs or "")
        self._crs_text = crs
        self._ids = _own_ids(base)
        if self._ids is not None and "id" not in (*self.fields.names(), *columns):
            self._add("id", Column(self._ids))
        for name, column in columns.items():
            self._add(name, column)

    def _add(self, name: str, column: Column) -> None:
        field, values = _field(name, column)
        self.fields.append(field)
        self._values.append(values)

    def __len__(self) -> int:
        return len(self._values[0])

    def _mixes_types(self) -> bool:
        """QGIS gives a layer of any geometry the type of its first feature."""
        features = self._base.features if isinstance(self._base, QgisLayer) else ()
        types = {feature.geometry().wkbType() for feature in self._progress.watch(features)}
        return bool(types - {self.wkb_type, Qgis.WkbType.Unknown})

    def _key(self) -> str | None:
        base = self._base
        if not isinstance(base, QgisLayer):
            return None
        return next(
            (name for name in base.fields if name.casefold() == base.source.key.casefold()), None
        )

    def key_options(self) -> list[str]:
        """A GeoPackage takes a field called fid as its key, and then drops rows that repeat it."""
        names = self.fields.names()
        if isinstance(self._base, QgisLayer) and (key := self._key()):
            ids = self._base.column(key)
            whole = ids.categories is None and ids.values.dtype.kind == "i" and not ids.has_missing
            # Rows are kept in the order of their keys.
            if whole and ids.values[0] >= 0 and (np.diff(ids.values) > 0).all():
                return [f"FID={key}"]
        return [f"FID={unused_name('fid', names)}"]

    def _features(self, convert: Callable[[object], object] | None) -> Iterator[Any]:
        base = self._base
        places = list(base.places.values()) if isinstance(base, QgisLayer) else []
        for row, added in enumerate(zip(*self._values, strict=True)):
            if isinstance(base, QgisLayer):
                feature = QgsFeature(base.features[row])
                own = feature.attributes()
                values = own if len(own) == len(places) else [own[place] for place in places]
            else:
                feature, values = QgsFeature(), []
                if isinstance(base, QgisShapes) and base.wkb[row]:
                    feature.setGeometry(geometry_of(base.wkb[row]))
            values.extend(added)
            if convert:
                values = list(map(convert, values))
            feature.setAttributes(values)
            yield feature

    def fill(self, sink: Any, convert: Callable[[object], object] | None = None) -> None:
        """`convert` makes a value fit the sink's format."""
        features = self._progress.watch(self._features(convert), "Writing", len(self))
        while batch := list(islice(features, _BATCH)):
            if not sink.addFeatures(batch, sink.Flag.FastInsert):
                raise OSError(sink.lastError() or "a feature was refused")
        if not sink.flushBuffer():
            raise OSError(sink.lastError())

    def write(self, path: Path, layer_name: str) -> None:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = driver = DRIVERS[path.suffix.lower()]
        options.layerName, options.fileEncoding = layer_name, "UTF-8"
        chosen = [f"{key}={value}" for key, value in driver_options(driver, self._crs_text).items()]
        convert: Callable[[object], object] | None = None
        base = self._base if isinstance(self._base, QgisLayer) else None
        fields, wkb_type = QgsFields(self.fields), self.wkb_type
        if driver in ("GPKG", "FlatGeobuf") and self._mixes_types():
            wkb_type = Qgis.WkbType.Unknown
        if driver == "GPKG":
            chosen += [*self.key_options(), f"GEOMETRY_NAME={unused_name('geom', fields.names())}"]
        elif driver == "GeoJSON" and self._ids is not None:
            chosen.append("ID_FIELD=id")
        elif driver == "CSV":
            chosen.append("STRING_QUOTING=IF_NEEDED")
            if base and base.placing:
                wkb_type = Qgis.WkbType.NoGeometry
            else:
                chosen.append("GEOMETRY=AS_WKT")
            convert = partial(_for_csv, as_read=bool(base and not base.typed))
            for place, name in enumerate(fields.names()):
                fields.rename(place, as_text(name))
        elif driver == "XLSX":
            wkb_type = Qgis.WkbType.NoGeometry
            convert = _for_sheet
        options.layerOptions = chosen
        context = QgsCoordinateTransformContext()
        writer = QgsVectorFileWriter.create(str(path), fields, wkb_type, self.crs, context, options)
        try:
            if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
                raise OSError(writer.errorMessage())
            self.fill(writer, convert)
        finally:
            # Only this closes the file, and a traceback would keep the writer alive.
            sip.delete(writer)
        # SQLite rolls back when the disk is full, which leaves a sound file with too few rows.
        if driver == "GPKG":
            package = gdal.OpenEx(str(path), gdal.OF_VECTOR)
            written = package.GetLayerByName(layer_name)
            if written is None or written.GetFeatureCount() != len(self):
                raise OSError("the file came out incomplete; is the disk full?")
