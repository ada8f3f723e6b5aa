"""A layer held as an Arrow table, so that fields and geometry are written back untouched."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import shapely

from ..core.columns import Array, Column
from ..errors import InputError
from .arrow import from_series, to_array, to_column
from .shapes import GeosShapes


@dataclass(frozen=True, eq=False)
class Geometry:
    linear: Callable[[], Array]
    """As shapely geometries, with curves as short lines."""
    stored: Callable[[], Any]
    """As an Arrow array of WKB, exactly as read."""
    in_fields: bool = False
    """Whether it was built from the table's own coordinate columns."""

    @staticmethod
    def of(geometries: Array, *, in_fields: bool = False) -> Geometry:
        def stored() -> Any:
            return pa.array(shapely.to_wkb(geometries, flavor="iso"), pa.binary())

        return Geometry(lambda: geometries, stored, in_fields)


@dataclass(eq=False)
class ArrowLayer:
    name: str
    table: Any
    geometry: Geometry | None = None
    crs: str | None = None
    typed: bool = True
    feature_ids: tuple[str, Any] | None = None
    """A GeoPackage's key column and its values."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Why a field cannot be used. It matters only if the field is."""
    as_typed: Mapping[str, Any] = field(default_factory=dict)
    """The text of numeric fields, so that a CSV copy keeps 1.50 and 12E3 as they were."""

    def __post_init__(self) -> None:
        self.fields: Sequence[str] = self.table.column_names
        self.has_geometry = self.geometry is not None
        self._columns: dict[str, Column] = {}
        if repeated := [name for name, count in Counter(self.fields).items() if count > 1]:
            raise InputError(f"{self.name} has two fields called {repeated[0]!r}; rename one")

    @staticmethod
    def from_frame(frame: Any, name: str) -> ArrowLayer:
        """A DataFrame, a GeoDataFrame or a GeoSeries."""
        frame = frame.to_frame(frame.name or "geometry") if frame.ndim == 1 else frame
        active = getattr(frame, "active_geometry_name", None)
        # A layer has one geometry. Any other is kept as text.
        plain = [
            (str(key), _as_wkt(series) if str(series.dtype) == "geometry" else series)
            for key, series in frame.items()
            if key != active
        ]
        table = pa.table([from_series(series) for _, series in plain], [key for key, _ in plain])
        if active is None or active not in frame:
            return ArrowLayer(name, table)
        crs = frame.crs.to_wkt() if frame.crs else None
        return ArrowLayer(name, table, Geometry.of(frame.geometry.to_numpy()), crs)

    def __len__(self) -> int:
        return (
            len(self.table) if self.fields or self.geometry is None else len(self.geometry.linear())
        )

    def column(self, field: str) -> Column:
        if field in self.unreadable:
            raise InputError(self.unreadable[field])
        if field not in self._columns:
            self._columns[field] = to_column(self.table[field])
        return self._columns[field]

    @cached_property
    def _shapes(self) -> GeosShapes | None:
        return GeosShapes.for_measuring(self.geometry.linear()) if self.geometry else None

    def shapes(self) -> GeosShapes | None:
        return self._shapes

    def without(self, fields: Sequence[str]) -> ArrowLayer:
        as_typed = {name: text for name, text in self.as_typed.items() if name not in fields}
        return replace(self, table=self.table.drop_columns(list(fields)), as_typed=as_typed)

    def outlines(self, rows: Array) -> ArrowLayer:
        whole = self.geometry
        part = whole and Geometry(lambda: whole.linear()[rows], lambda: whole.stored().take(rows))
        ids = self.feature_ids and (self.feature_ids[0], self.feature_ids[1].take(rows))
        return ArrowLayer(self.name, pa.table({}), part, self.crs, feature_ids=ids)

    def to_frame(self, **options: Any) -> Any:
        import geopandas

        frame = self.table.to_pandas(**options)
        if self.geometry is None:
            return frame
        return geopandas.GeoDataFrame(
            frame if self.fields else None, geometry=self.geometry.linear(), crs=self.crs
        )


def _as_wkt(series: Any) -> Any:
    return shapely.to_wkt(series.to_numpy(), rounding_precision=-1)


def extended(base: object, fields: Mapping[str, Column], crs: str | None = None) -> ArrowLayer:
    """A layer, bare shapes or nothing, with more fields."""
    if not isinstance(base, ArrowLayer):
        geometry = Geometry.of(base.geometries) if isinstance(base, GeosShapes) else None
        base = ArrowLayer("the table", pa.table({}), geometry, crs)
    arrays = [*base.table.columns, *map(to_array, fields.values())]
    return replace(base, table=pa.table(arrays, [*base.fields, *fields]))
