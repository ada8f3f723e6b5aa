"""A layer held as QgsFeatures, so that fields and geometry are written back untouched."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsProcessingFeatureSource, QgsWkbTypes
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QVariant

from geo_rough.core.columns import Array, Category, Column, number_in, plain
from geo_rough.errors import InputError
from geo_rough.progress import Progress

from .shapes import QgisShapes
from .wkb import objects

_PLAIN = (int, float, str, bool)
_NO_NUMBER = ("", "na", "n/a", "nan", "null", "none", "-", "#n/a")


@dataclass(frozen=True)
class VectorSource:
    """Made on QGIS's main thread. It can then be read from any other."""

    name: str
    features: Callable[[], Any]
    fields: Any
    wkb_type: Any
    crs: str | None
    count: int
    typed: bool = True

    @staticmethod
    def of(source: Any, name: str, *, typed: bool = True) -> VectorSource:
        """Invalid geometry is repaired for measuring, so Processing must not refuse it."""
        skip = [Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks]
        flags = skip if isinstance(source, QgsProcessingFeatureSource) else []
        return VectorSource(
            name,
            lambda: source.getFeatures(QgsFeatureRequest(), *flags),
            source.fields(),
            source.wkbType(),
            crs_text(source.sourceCrs()),
            source.featureCount(),
            typed,
        )


def crs_text(crs: Any) -> str | None:
    return str(crs.toWkt(Qgis.CrsWktVariant.Preferred)) if crs.isValid() else None


def python_value(value: Any) -> Category | None:
    """As the library reads it. NULL is a QVariant on Qt 5."""
    if value is None or isinstance(value, QVariant):
        return None
    if isinstance(value, QDate | QDateTime | QTime) and not value.isValid():
        return None
    if isinstance(value, QDateTime):
        zoned = value.timeSpec() != Qt.TimeSpec.LocalTime
        moment = (value.toUTC() if zoned else value).toPyDateTime()
        return str(moment.replace(tzinfo=UTC) if zoned else moment)
    if isinstance(value, QDate | QTime):
        return str(value.toPyDate() if isinstance(value, QDate) else value.toPyTime())
    return str(value)


@dataclass(eq=False)
class QgisLayer:
    source: VectorSource
    features: Array
    places: dict[str, int]
    """The position of each field among a feature's attributes."""
    progress: Progress

    def __post_init__(self) -> None:
        self.name, self.crs, self.typed = self.source.name, self.source.crs, self.source.typed
        self.fields: Sequence[str] = list(self.places)
        self.has_geometry: bool = self.source.wkb_type != Qgis.WkbType.NoGeometry
        self._columns: dict[str, Column] = {}

    @staticmethod
    def read(source: VectorSource, progress: Progress) -> QgisLayer:
        features = progress.watch(source.features(), f"Reading {source.name}", source.count)
        places = {name: place for place, name in enumerate(source.fields.names())}
        return QgisLayer(source, objects(list(features)), places, progress)

    def __len__(self) -> int:
        return len(self.features)

    def without(self, fields: Sequence[str]) -> QgisLayer:
        return replace(self, places={k: v for k, v in self.places.items() if k not in fields})

    def outlines(self, rows: Array) -> QgisLayer:
        return replace(self, features=self.features[rows], places={})

    def column(self, field: str) -> Column:
        if field not in self._columns:
            place = self.places[field]
            values = [feature.attribute(place) for feature in self.progress.watch(self.features)]
            column = Column.inferred([v if type(v) in _PLAIN else python_value(v) for v in values])
            self._columns[field] = column if self.typed else self._numbers_in(field, column)
        return self._columns[field]

    def _numbers_in(self, field: str, column: Column) -> Column:
        """A CSV file that is dragged into QGIS has only text fields."""
        texts = [str(value).strip() for value in column.categories or ()]
        known = [text for text in texts if text.casefold() not in _NO_NUMBER]
        if not known or any(re.match(r"0\d", text) for text in known):
            return column
        if all(number_in(text) is not None for text in known):
            numbers = [None if (n := number_in(text)) is None else plain(n) for text in texts]
            return Column.inferred([*numbers, None]).take(column.values)
        if len(known) > 5 and all(re.fullmatch(r"-?[\d.]+(,\d+)?", text) for text in known):
            raise InputError(
                f"{field!r} in {self.name} holds numbers with commas as text; open the file with "
                "Layer > Add Layer > Add Delimited Text Layer, and set its decimal separator"
            )
        return column

    @cached_property
    def _shapes(self) -> QgisShapes:
        wkb = [_flat(feature.geometry()) for feature in self.progress.watch(self.features)]
        return QgisShapes(objects(list(wkb)), self.progress).finite()

    def shapes(self) -> QgisShapes | None:
        return self._shapes if self.has_geometry else None


def _flat(geometry: Any) -> bytes | None:
    if geometry.isEmpty():
        return None
    wkb: bytes = geometry.asWkb().data()
    if wkb[1] < 7 and not wkb[2] and not wkb[4]:
        return wkb
    # Half of GDAL's step, as its arcs start and end with a short one.
    shape = geometry.constGet().segmentize(np.radians(2))
    shape.dropZValue()
    shape.dropMValue()
    if QgsWkbTypes.flatType(shape.wkbType()) == Qgis.WkbType.Triangle:
        shape = shape.surfaceToPolygon()
    return bytes(shape.asWkb().data())
