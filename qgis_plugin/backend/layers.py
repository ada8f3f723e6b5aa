"""A layer held as QgsFeatures, so that fields and geometry are written back untouched."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cache, cached_property
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsProcessingFeatureSource, QgsWkbTypes
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime, QVariant

from geo_rough.core.arrays import Array
from geo_rough.core.cells import Cells
from geo_rough.core.column import Category, Column
from geo_rough.progress import Progress
from geo_rough.spatial.files.text_fields import TextFields

from .shapes import QgisShapes
from .wkb import is_flat, objects

_PLAIN = (int, float, str, bool)
_UNTYPED = ("csv", "xlsx", "ods", "delimited text file")
_ARC_STEP_DEGREES = 2
"""This is half of GDAL's step, as its arcs start and end with a short one."""


@dataclass(frozen=True)
class VectorSource:
    """A vector layer's features and facts. Made on QGIS's main thread, it serves any other."""

    name: str
    features: Callable[[], Any]
    fields: Any
    wkb_type: Any
    crs: str | None
    count: int
    typed: bool = True
    key: str = "fid"
    """The field that identifies its features, if it has one."""
    has_own_ids: bool = False
    """Whether its features' ids are in no field, as GeoJSON's numbers are not."""

    @staticmethod
    def of(source: Any, name: str, layer: Any) -> VectorSource:
        """Describe a layer. `source` is the layer itself, or Processing's view of it."""
        storage = layer.storageType().casefold()
        keys = [layer.fields()[place].name() for place in layer.primaryKeyAttributes()]
        is_whole = source.featureCount() == layer.featureCount() and not layer.isModified()
        flags = []
        if isinstance(source, QgsProcessingFeatureSource):
            # Invalid geometry is repaired for measuring, so Processing must not refuse it.
            flags.append(Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks)
        return VectorSource(
            name=name,
            features=lambda: source.getFeatures(QgsFeatureRequest(), *flags),
            fields=source.fields(),
            wkb_type=source.wkbType(),
            crs=crs_text(source.sourceCrs()),
            count=source.featureCount(),
            typed=storage not in _UNTYPED,
            key=keys[0] if len(keys) == 1 else "fid",
            has_own_ids=storage == "geojson" and is_whole,
        )


def crs_text(crs: Any) -> str | None:
    """Return the WKT of one of QGIS's CRSs, or None if it is not valid."""
    return str(crs.toWkt(Qgis.CrsWktVariant.Preferred)) if crs.isValid() else None


def python_value(value: Any) -> Category | None:
    """Return one of Qt's values as the library reads it. NULL is a QVariant on Qt 5."""
    if value is None or isinstance(value, QVariant):
        return None
    if isinstance(value, QDate | QDateTime | QTime) and not value.isValid():
        return None
    if isinstance(value, QDateTime):
        if value.timeSpec() == Qt.TimeSpec.LocalTime:
            return str(value.toPyDateTime())
        return str(value.toUTC().toPyDateTime().replace(tzinfo=UTC))
    if isinstance(value, QDate):
        return str(value.toPyDate())
    if isinstance(value, QTime):
        return str(value.toPyTime())
    return str(value)


@dataclass(eq=False)
class QgisLayer:
    """The engine's `Layer`, with its features in memory."""

    source: VectorSource
    features: Array
    places: dict[str, int]
    """The position of each field among a feature's attributes."""
    progress: Progress
    decimal: str | None = None
    placing: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.name = self.source.name
        self.crs = self.source.crs
        self.typed = self.source.typed
        self.fields: Sequence[str] = list(self.places)
        self.has_geometry: bool = self.source.wkb_type != Qgis.WkbType.NoGeometry
        self._columns: dict[str, Column] = {}
        self.texts = None if self.typed else self._text_fields()

    def _text_fields(self) -> TextFields:
        """Return the reader of text fields. A CSV file that is dragged into QGIS has only those."""
        kinds = {name: self.source.fields[place].type() for name, place in self.places.items()}
        texts = [name for name, kind in kinds.items() if kind == QMetaType.Type.QString]
        return TextFields(self.name, texts, cache(self._cells), self.decimal)

    @staticmethod
    def read(source: VectorSource, progress: Progress, decimal: str | None = None) -> QgisLayer:
        """Read every feature of a source. `decimal` is the decimal mark of its text fields."""
        features = progress.watch(source.features(), f"Reading {source.name}", source.count)
        places = {name: place for place, name in enumerate(source.fields.names())}
        in_memory = objects(list(features))
        # Letting go of QGIS's layer closes its file now, and on this thread. The garbage
        # collector would do that on any thread, or after QGIS has ended.
        source = replace(source, features=in_memory.tolist)
        return QgisLayer(source, in_memory, places, progress, decimal)

    def __len__(self) -> int:
        return len(self.features)

    def for_copy(self, without: Sequence[str], quantities: Sequence[str]) -> QgisLayer:
        """Return the layer to write, less some fields. The rest keep the types that QGIS shows."""
        places = {name: place for name, place in self.places.items() if name not in without}
        return replace(self, places=places)

    def outlines(self, rows: Array) -> QgisLayer:
        """Return some features with their untouched geometry, and no fields."""
        source = replace(self.source, has_own_ids=False)
        return replace(self, source=source, features=self.features[rows], places={}, placing=())

    def _values(self, field: str) -> list[Category | None]:
        place = self.places[field]
        values = (feature.attribute(place) for feature in self.progress.watch(self.features))
        return [value if type(value) in _PLAIN else python_value(value) for value in values]

    def _cells(self, field: str) -> Cells:
        positions: dict[str, int] = {}
        texts = (str(value or "") for value in self._values(field))
        codes = [positions.setdefault(text, len(positions)) for text in texts]
        return Cells(list(positions), np.array(codes, np.intp))

    def column(self, field: str) -> Column:
        """Return a field's values. One with no declared type is typed by its cells."""
        if field not in self._columns:
            if self.texts and field in self.texts.fields:
                self._columns[field] = self.texts.column(field)
            else:
                self._columns[field] = Column.inferred(self._values(field))
        return self._columns[field]

    def text(self, field: str) -> Column:
        """Return a field like `column`, but as it was typed if it has no declared type."""
        if self.texts and field in self.texts.fields:
            return self.texts.text(field)
        return self.column(field)

    @cached_property
    def _shapes(self) -> QgisShapes:
        wkb = [_flat(feature.geometry()) for feature in self.progress.watch(self.features)]
        return QgisShapes(objects(list(wkb)), self.progress).finite()

    def shapes(self) -> QgisShapes | None:
        """Return the geometry flattened for measuring, or None for a table."""
        return self._shapes if self.has_geometry else None


def _flat(geometry: Any) -> bytes | None:
    """Return a geometry's WKB in 2D with curves as lines, or None if it is empty."""
    if geometry.isEmpty():
        return None
    wkb: bytes = geometry.asWkb().data()
    if is_flat(wkb):
        return wkb
    shape = geometry.constGet().segmentize(np.radians(_ARC_STEP_DEGREES))
    shape.dropZValue()
    shape.dropMValue()
    if QgsWkbTypes.flatType(shape.wkbType()) == Qgis.WkbType.Triangle:
        shape = shape.surfaceToPolygon()
    return bytes(shape.asWkb().data())
