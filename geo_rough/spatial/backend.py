"""What the engine needs from GIS libraries: batch primitives, and nothing that decides a result.

A CRS is its full WKT or PROJ text. A reference is whatever names data to a backend: a path,
with options after `|`, or one of its libraries' own objects.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, Self, TypeAlias, runtime_checkable

from ..core.arrays import Array
from ..core.classes import Classes
from ..core.column import Column
from ..paths import FileReference
from .grid import Grid, Window

Predicate: TypeAlias = Literal["touches", "covers"]
PointMap: TypeAlias = Callable[[Array, Array], tuple[Array, Array]]
Colour: TypeAlias = tuple[int, int, int]

# These are the values of `Shapes.dimensions`.
NO_SHAPE = -1
POINT = 0
LINE = 1
POLYGON = 2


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

    def parts(self) -> tuple[Self, Array]:
        """Each single point, line or polygon, and the position of the geometry that it is in."""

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
    placing: Sequence[str]
    """The fields that a table's geometry was made of."""

    def __len__(self) -> int: ...

    def for_copy(self, without: Sequence[str], quantities: Sequence[str]) -> Layer:
        """The layer to write, less some fields. Untyped `quantities` are known to be numbers."""

    def outlines(self, rows: Array) -> Layer:
        """Some features with their untouched geometry, and no fields."""

    def column(self, field: str) -> Column: ...

    def text(self, field: str) -> Column:
        """Like `column`, but a field that has no declared type comes as it was typed."""

    def shapes(self) -> Shapes | None:
        """Flattened for measuring: in 2D, with curves as lines, and empty ones null."""


@dataclass(frozen=True)
class BandInfo:
    number: int
    name: str = ""
    unit: str = ""
    bad: bool = False
    """Whether the file lists it as unusable."""
    tagged_alpha: bool = False


class RasterData(Protocol):
    """Safe to read from several threads. Values are in physical units."""

    name: str
    grid: Grid
    striped: bool
    """Whether the file stores whole rows together."""

    @property
    def bands(self) -> Sequence[BandInfo]: ...

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """A window that lies inside the raster's own grid."""

    def classes(self, band: int) -> Classes | None:
        """The codes that a band names. Empty for bare codes, and None if it declares none."""


@dataclass(frozen=True)
class RasterFormat:
    dtype: str
    nodata: float
    description: str
    colours: Mapping[int, Colour]
    cloud_optimized: bool = False
    tags: Mapping[str, str] = field(default_factory=dict)


class Backend(Protocol):
    def open(self, reference: object, name: str) -> Layer | RasterData:
        """`name` is for messages, where the reference is not a path."""

    def opened(self) -> list[FileReference]:
        """Every file read so far, with its sidecars and the files behind a VRT."""

    def protect(self, references: Iterable[object]) -> None:
        """Count these as inputs, although they may never be read."""

    def inputs(self) -> list[FileReference]:
        """The files that no output may replace: those opened, and those protected."""

    def points(self, x: Array, y: Array) -> Shapes: ...

    def transformer(self, source: str, target: str) -> PointMap | None:
        """None where the two are the same CRS. Points that cannot be mapped come out infinite."""

    def local_unit(self, crs: str) -> float | None:
        """Metres per unit of a CRS that is not tied to the earth; otherwise None."""

    def full_turn(self, crs: str) -> float | None:
        """The units of longitude around the earth, such as 360. None unless it has longitudes."""

    def height_unit(self, crs: str) -> float | None:
        """Metres per unit of its vertical axis, or else of its plane. None if it has neither."""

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
