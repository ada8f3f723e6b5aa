"""A layer held as an Arrow table, so that fields and geometry are written back untouched."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ...core.arrays import Array
from ...core.column import Column
from ...core.spreadsheet import FORMULA
from ...errors import InputError
from ...names import normalize_name
from ...spatial.files.text_fields import TextFields
from .arrow import from_series, to_array, to_column
from .shapes import GeosShapes


@dataclass(frozen=True, eq=False)
class Geometry:
    """A layer's geometry in two forms, each made only when it is asked for."""

    linear: Callable[[], Array]
    """It returns shapely geometries, with curves as short lines."""
    stored: Callable[[], Any]
    """It returns an Arrow array of WKB, exactly as it was read."""

    @staticmethod
    def of(geometries: Array) -> Geometry:
        """Return the geometry of an array of shapely geometries."""

        def stored() -> Any:
            return pa.array(shapely.to_wkb(geometries, flavor="iso"), pa.binary())

        return Geometry(lambda: geometries, stored)

    def take(self, rows: Array) -> Geometry:
        """Return the geometry of some features."""
        return Geometry(lambda: self.linear()[rows], lambda: self.stored().take(rows))


@dataclass(frozen=True, eq=False)
class FeatureIds:
    """The ids that a format keeps apart from the fields."""

    name: str
    values: Any
    informative: bool
    """Whether they say more than a feature's position."""
    of_geojson: bool = False


@dataclass(eq=False)
class ArrowLayer:
    """The engine's `Layer`, with its fields in an Arrow table."""

    name: str
    table: Any
    geometry: Geometry | None = None
    crs: str | None = None
    feature_ids: FeatureIds | None = None
    texts: TextFields | None = None
    """It reads the `untyped` fields."""
    untyped: Collection[str] = ()
    """The fields that the table holds as they were typed, whatever they mean."""
    kept_as_text: Collection[str] = ()
    """Those of them that a copy never turns into numbers."""
    quantities: Collection[str] = ()
    """Those of them that a copy always turns into numbers."""
    placing: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.fields: Sequence[str] = self.table.column_names
        self.has_geometry = self.geometry is not None
        self.typed = self.texts is None
        self._columns: dict[str, Column] = {}
        repeated = [name for name, count in Counter(self.fields).items() if count > 1]
        if repeated:
            raise InputError(f"{self.name} has two fields called {repeated[0]!r}; rename one")

    @staticmethod
    def from_frame(frame: Any, name: str) -> ArrowLayer:
        """Return a DataFrame, a GeoDataFrame or a GeoSeries as a layer."""
        if frame.ndim == 1:
            frame = frame.to_frame(frame.name or "geometry")
        active = getattr(frame, "active_geometry_name", None)
        names = []
        arrays = []
        for key, series in frame.items():
            if key == active:
                continue
            # A layer has one geometry. Any other is kept as text.
            values = as_wkt(series) if str(series.dtype) == "geometry" else series
            names.append(str(key))
            arrays.append(from_series(values))
        table = pa.table(arrays, names)
        if active is None or active not in frame:
            return ArrowLayer(name, table)
        crs = frame.crs.to_wkt() if frame.crs else None
        return ArrowLayer(name, table, Geometry.of(frame.geometry.to_numpy()), crs)

    def __len__(self) -> int:
        if self.fields or self.geometry is None:
            return len(self.table)
        return len(self.geometry.linear())

    def column(self, field: str) -> Column:
        """Return a field's values. One with no declared type is typed by its cells."""
        if field not in self._columns:
            if self.texts and field in self.untyped:
                self._columns[field] = self.texts.column(field)
            else:
                self._columns[field] = to_column(self.table[field])
        return self._columns[field]

    def text(self, field: str) -> Column:
        """Return a field like `column`, but as it was typed if it has no declared type."""
        if self.texts and field in self.untyped:
            return self.texts.text(field)
        return self.column(field)

    @cached_property
    def _shapes(self) -> GeosShapes | None:
        return GeosShapes.for_measuring(self.geometry.linear()) if self.geometry else None

    def shapes(self) -> GeosShapes | None:
        """Return the geometry flattened for measuring, or None for a table."""
        return self._shapes

    def for_copy(self, without: Sequence[str], quantities: Sequence[str]) -> ArrowLayer:
        """Return the layer to write, less some fields. Untyped `quantities` become numbers."""
        untyped = [name for name in self.untyped if name not in without]
        quantity_names = set(map(normalize_name, quantities))
        return replace(
            self,
            table=self.table.drop_columns(list(without)),
            untyped=untyped,
            quantities=[name for name in untyped if normalize_name(name) in quantity_names],
        )

    def outlines(self, rows: Array) -> ArrowLayer:
        """Return some features with their untouched geometry, and no fields."""
        geometry = None if self.geometry is None else self.geometry.take(rows)
        ids = self.feature_ids
        if ids is not None:
            ids = replace(ids, values=ids.values.take(rows), informative=False)
        return ArrowLayer(self.name, pa.table({}), geometry, self.crs, ids)

    def typed_table(self) -> Any:
        """Return the fields for a format that has types. Text becomes numbers only without loss."""
        table = self.table
        for name in self.untyped:
            table = table.set_column(self.fields.index(name), name, self._typed(name))
        return table

    def _typed(self, name: str) -> Any:
        column = None
        if self.texts and name not in self.kept_as_text:
            is_quantity = name in (*self.quantities, *self.placing)
            column = self.column(name) if is_quantity else self.texts.without_loss(name)
        if column is not None:
            return to_array(column)
        text = pc.replace_substring_regex(self.table[name], f"^'({FORMULA})", r"\1")
        return pc.if_else(pc.equal(text, ""), None, text)

    def with_ids(self, table: Any) -> Any:
        """Return the table with the feature ids as its first field, where they say anything."""
        ids = self.feature_ids
        if ids is None or not ids.informative or ids.name in table.column_names:
            return table
        return table.add_column(0, ids.name, ids.values)

    def to_frame(self) -> Any:
        """Return the layer as a GeoDataFrame, or as a DataFrame if it has no geometry."""
        import geopandas

        frame = self.with_ids(self.typed_table()).to_pandas()
        if self.geometry is None:
            return frame
        fields = frame if len(frame.columns) else None
        return geopandas.GeoDataFrame(fields, geometry=self.geometry.linear(), crs=self.crs)


def as_wkt(series: Any) -> Any:
    """Return a GeoSeries as an array of WKT, with every digit."""
    return shapely.to_wkt(series.to_numpy(), rounding_precision=-1)


def extended(base: object, fields: Mapping[str, Column], crs: str | None = None) -> ArrowLayer:
    """Return a layer with more fields. `base` is a layer, bare shapes in `crs`, or None."""
    if not isinstance(base, ArrowLayer):
        geometry = Geometry.of(base.geometries) if isinstance(base, GeosShapes) else None
        base = ArrowLayer("the table", pa.table({}), geometry, crs)
    added = [to_array(column) for column in fields.values()]
    added_fields = [pa.field(name, array.type) for name, array in zip(fields, added, strict=True)]
    # A field's metadata has its width, and other things that Arrow's types lack.
    schema = [*base.table.schema, *added_fields]
    table = pa.table([*base.table.columns, *added], schema=pa.schema(schema))
    return replace(base, table=table)
