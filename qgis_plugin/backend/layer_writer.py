"""Features with more fields, for a file or for any of Processing's sinks."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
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
from geo_rough.spatial.backend import POINT
from geo_rough.workflow.output.formats import DRIVERS, NOT_IN_XML, driver_options
from geo_rough.workflow.table.field_checks import unused_name

from .layers import QgisLayer
from .shapes import QgisShapes, geometry_of

_BATCH = 5_000
_FIELD_TYPES = {
    str: QMetaType.Type.QString,
    float: QMetaType.Type.Double,
    int: QMetaType.Type.LongLong,
    bool: QMetaType.Type.Bool,
}
"""A field takes the first of these that any of its values has, so the widest comes first."""

Converter: TypeAlias = Callable[[object], object]


def _field(name: str, column: Column) -> tuple[Any, list[Any]]:
    """Return a column's QgsField, and its values as Python's. A sink drops a row with NumPy's."""
    if column.values.dtype == np.float32:
        column = column.as_categories()
    if column.categories is None:
        types = {type(column.values.dtype.type().item())}
        values = column.values.astype(object)
        values[column.missing] = None
    else:
        types = set(map(type, column.categories)) or {str}
        categories = map(spell, column.categories) if str in types else column.categories
        values = np.array([*categories, None], object)[column.values]
    widest = next(kind for kind in _FIELD_TYPES if kind in types)
    return QgsField(name, _FIELD_TYPES[widest]), values.tolist()


def _own_ids(base: object) -> Array | None:
    """Return the ids of GeoJSON features, unless GDAL has merely counted them."""
    if not isinstance(base, QgisLayer) or not base.source.has_own_ids:
        return None
    ids = np.array([feature.id() for feature in base.features], np.int64)
    return None if np.array_equal(ids, np.arange(len(ids))) else ids


def _for_csv(value: object, *, as_read: bool) -> object:
    """Return a value that no spreadsheet runs. Text `as_read` may be guarded already."""
    if not isinstance(value, str):
        return value
    return as_text(unguarded(value) if as_read else value)


def _for_sheet(value: object) -> object:
    return re.sub(NOT_IN_XML, " ", value) if isinstance(value, str) else value


def _are_points(shapes: QgisShapes) -> bool:
    if (shapes.dimensions() > POINT).any():
        return False
    vertices, _, _ = shapes.vertices()
    return len(vertices) <= len(shapes)


def _can_be_keys(ids: Column) -> bool:
    """Return whether ids are whole and rise, as a GeoPackage keeps rows in their keys' order."""
    if ids.categories is not None or ids.values.dtype.kind != "i" or ids.has_missing:
        return False
    return bool(ids.values[0] >= 0 and (np.diff(ids.values) > 0).all())


class RowWriter:
    """The rows to write: a layer, bare shapes or nothing, with more fields.

    Parameters
    ----------
    base : QgisLayer, QgisShapes or None
    columns : mapping of str to Column
        The fields to add.
    crs : str or None
        That of bare shapes. A layer has its own.
    progress : Progress
    """

    def __init__(
        self, base: object, columns: Mapping[str, Column], crs: str | None, progress: Progress
    ) -> None:
        self._base = base
        self._progress = progress
        self._values: list[list[Any]] = []
        self.fields = QgsFields()
        self.wkb_type = Qgis.WkbType.NoGeometry
        if isinstance(base, QgisLayer):
            self.wkb_type = base.source.wkb_type
            crs = base.crs
            for place in base.places.values():
                self.fields.append(base.source.fields[place])
        elif isinstance(base, QgisShapes):
            self.wkb_type = Qgis.WkbType.Point if _are_points(base) else Qgis.WkbType.Unknown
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
        """Return whether a feature differs from the layer's geometry type.

        QGIS gives a layer of any geometry the type of its first feature.
        """
        features = self._base.features if isinstance(self._base, QgisLayer) else ()
        types = {feature.geometry().wkbType() for feature in self._progress.watch(features)}
        return bool(types - {self.wkb_type, Qgis.WkbType.Unknown})

    def key_options(self) -> list[str]:
        """Return the layer options that choose a GeoPackage's key.

        Left alone, it takes a field called fid as its key, and then drops rows that repeat it.
        """
        base = self._base
        if isinstance(base, QgisLayer):
            keys = [name for name in base.fields if name.casefold() == base.source.key.casefold()]
            if keys and _can_be_keys(base.column(keys[0])):
                return [f"FID={keys[0]}"]
        return [f"FID={unused_name('fid', self.fields.names())}"]

    def _features(self, convert: Converter | None) -> Iterator[Any]:
        base = self._base
        places = list(base.places.values()) if isinstance(base, QgisLayer) else []
        for row, added in enumerate(zip(*self._values, strict=True)):
            if isinstance(base, QgisLayer):
                feature = QgsFeature(base.features[row])
                own = feature.attributes()
                values = own if len(own) == len(places) else [own[place] for place in places]
            else:
                feature = QgsFeature()
                values = []
                if isinstance(base, QgisShapes) and base.wkb[row]:
                    feature.setGeometry(geometry_of(base.wkb[row]))
            values.extend(added)
            if convert:
                values = list(map(convert, values))
            feature.setAttributes(values)
            yield feature

    def fill(self, sink: Any, convert: Converter | None = None) -> None:
        """Add the rows to a sink. `convert` makes a value fit the sink's format."""
        features = self._progress.watch(self._features(convert), "Writing", len(self))
        while batch := list(islice(features, _BATCH)):
            if not sink.addFeatures(batch, sink.Flag.FastInsert):
                raise OSError(sink.lastError() or "a feature was refused")
        if not sink.flushBuffer():
            raise OSError(sink.lastError())

    def write(self, path: Path, layer_name: str) -> None:
        """Write the rows to a file, in the format that its suffix says."""
        driver = DRIVERS[path.suffix.lower()]
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = driver
        options.layerName = layer_name
        options.fileEncoding = "UTF-8"
        layer_options = [
            f"{key}={value}" for key, value in driver_options(driver, self._crs_text).items()
        ]
        convert: Converter | None = None
        base = self._base if isinstance(self._base, QgisLayer) else None
        fields = QgsFields(self.fields)
        wkb_type = self.wkb_type
        if driver in ("GPKG", "FlatGeobuf") and self._mixes_types():
            wkb_type = Qgis.WkbType.Unknown
        if driver == "GPKG":
            layer_options += self.key_options()
            layer_options.append(f"GEOMETRY_NAME={unused_name('geom', fields.names())}")
        elif driver == "GeoJSON" and self._ids is not None:
            layer_options.append("ID_FIELD=id")
        elif driver == "CSV":
            layer_options.append("STRING_QUOTING=IF_NEEDED")
            if base and base.placing:
                wkb_type = Qgis.WkbType.NoGeometry
            else:
                layer_options.append("GEOMETRY=AS_WKT")
            convert = partial(_for_csv, as_read=bool(base and not base.typed))
            for place, name in enumerate(fields.names()):
                fields.rename(place, as_text(name))
        elif driver == "XLSX":
            wkb_type = Qgis.WkbType.NoGeometry
            convert = _for_sheet
        options.layerOptions = layer_options
        context = QgsCoordinateTransformContext()
        writer = QgsVectorFileWriter.create(str(path), fields, wkb_type, self.crs, context, options)
        try:
            if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
                raise OSError(writer.errorMessage())
            self.fill(writer, convert)
        finally:
            # Only this closes the file, and a traceback would keep the writer alive.
            sip.delete(writer)
