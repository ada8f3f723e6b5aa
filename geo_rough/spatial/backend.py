"""What the engine needs from GIS libraries: batch primitives, and nothing that decides a result.

A CRS is its full WKT or PROJ text. A reference is whatever names data to a backend: a path,
with options after `|`, or one of its libraries' own objects.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, Self, TypeAlias, runtime_checkable

from ..core.columns import Array, Column
from .grid import Grid, Window

Predicate: TypeAlias = Literal["touches", "covers"]
PointMap: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]
Colour: TypeAlias = tuple[int, int, int]


class Shapes(Protocol):
    """An array of 2D geometries, any of them null. Invalid ones are repaired as needed."""

    def __len__(self) -> int: ...

    def take(self, rows: Array) -> Self: ...

    def mapped(self, function: PointMap) -> Self:
        """With every vertex moved. A geometry that gets an infinite vertex becomes null."""

    def bounds(self) -> Array:
        """West, south, east and north of each; NaN where null."""

    def dimensions(self) -> Array:
        """0 for points, 1 for lines, 2 for polygons, -1 where null."""

    def vertices(self) -> tuple[Array, Array, Array]:
        """Every vertex's (x, y), its path (a point, line or ring), and its geometry."""

    def interior_points(self) -> Array:
        """One (x, y) on each; NaN where null."""

    def areas(self) -> Array: ...

    def lengths(self) -> Array: ...

    def buffered(self, distance: float) -> Self: ...

    def nearest(self, others: Self) -> tuple[Array, Array]:
        """For each, the first of the nearest `others` and its distance; -1 and NaN where null."""

    def pairs(self, others: Self, *, within: float = 0.0) -> tuple[Array, Array]:
        """Positions of the pairs at most `within` apart, sorted by ours and then by theirs."""

    def relates(self, others: Self, predicate: Predicate) -> Array:
        """Pair by pair."""

    def offsets(self, others: Self) -> Array:
        """Pair by pair, the (x, y) step of the shortest line to the other."""

    def intersections(self, others: Self) -> Self:
        """Pair by pair."""

    def unions(self, starts: Array) -> Self:
        """The union of each run of geometries."""

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        """Burn geometries that are in cell coordinates, by cell centre, on a ground of 0."""


@runtime_checkable
class Layer(Protocol):
    """A vector layer, or a table with no geometry."""

    name: str
    crs: str | None
    fields: Sequence[str]
    typed: bool
    """Whether fields declare their types. A CSV file's do not."""

    has_geometry: bool

    def __len__(self) -> int: ...

    def without(self, fields: Sequence[str]) -> Layer: ...

    def outlines(self, rows: Array) -> Layer:
        """Some features with their untouched geometry, and no fields."""

    def column(self, field: str) -> Column: ...

    def shapes(self) -> Shapes | None:
        """Flattened for measuring: in 2D, with curves as lines, and empty ones null."""


@dataclass(frozen=True)
class BandInfo:
    number: int
    name: str = ""
    unit: str = ""


class RasterData(Protocol):
    """Safe to read from several threads. Values are in physical units."""

    name: str
    grid: Grid
    bands: Sequence[BandInfo]
    striped: bool
    """Whether the file stores whole rows together."""

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """A window that lies inside the raster's own grid."""

    def read_warped(self, band: int, grid: Grid, window: Window, *, nearest: bool) -> Column:
        """A window of another grid. A cell's value must not depend on the window."""


@dataclass(frozen=True)
class RasterFormat:
    dtype: str
    nodata: float
    description: str
    colours: Mapping[int, Colour]
    cloud_optimized: bool = False


class Backend(Protocol):
    def open(self, reference: object, name: str) -> Layer | RasterData:
        """`name` is for messages, where the reference is not a path."""

    def opened(self) -> list[object]:
        """Every file read so far, those behind a virtual raster or layer included."""

    def points(self, x: Array, y: Array) -> Shapes: ...

    def transformer(self, source: str, target: str) -> PointMap | None:
        """None where the two are the same CRS. Points that cannot be mapped come out infinite."""

    def local_unit(self, crs: str) -> float | None:
        """Metres per unit of a CRS that is not tied to the earth; otherwise None."""

    def write_layer(
        self,
        base: Layer | Shapes | None,
        fields: Mapping[str, Column],
        path: Path,
        *,
        layer_name: str,
        crs: str | None = None,
    ) -> None:
        """Write `fields` after a layer's own untouched ones, on bare shapes in `crs`, or alone."""

    def write_raster(
        self, path: Path, grid: Grid, form: RasterFormat
    ) -> AbstractContextManager[Callable[[Window, Array], None]]:
        """A tiled, compressed GeoTIFF. Leaving the context raises unless the file is whole."""
