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

QUARTER_CIRCLE = 16
"""The segments in a quarter circle of a buffer, on which the backends must agree."""


class Shapes(Protocol):
    """This is an array of 2D geometries, any of them null. Invalid ones are repaired as needed."""

    def __len__(self) -> int: ...

    def take(self, rows: Array) -> Self:
        """Return the geometries at some positions."""

    def mapped(self, function: PointMap) -> Self:
        """Return them with every vertex moved. One that gets an infinite vertex becomes null."""

    def bounds(self) -> Array:
        """Return the west, south, east and north of each, or NaN where it is null."""

    def dimensions(self) -> Array:
        """Return `POINT`, `LINE` or `POLYGON` for each, or `NO_SHAPE` where it is null."""

    def vertices(self) -> tuple[Array, Array, Array]:
        """Return every vertex's (x, y), its path (a point, line or ring), and its geometry."""

    def parts(self) -> tuple[Self, Array]:
        """Return each single point, line or polygon, and the position of its geometry."""

    def interior_points(self) -> Array:
        """Return one (x, y) on each, or NaN where it is null."""

    def areas(self) -> Array:
        """Return the area of each, in the units of its coordinates."""

    def lengths(self) -> Array:
        """Return the length or the perimeter of each, in the units of its coordinates."""

    def buffered(self, distance: float) -> Self:
        """Return the polygon of all that lies within a distance of each."""

    def nearest(self, others: Self) -> tuple[Array, Array]:
        """Return for each the first of the nearest `others`, and its distance.

        A null geometry has -1 and NaN.
        """

    def pairs(self, others: Self, *, within: float = 0.0) -> tuple[Array, Array]:
        """Return the positions of the pairs at most `within` apart, by ours and then theirs."""

    def relates(self, others: Self, predicate: Predicate) -> Array:
        """Return whether each has the relation to the other at the same position."""

    def offsets(self, others: Self) -> Array:
        """Return the (x, y) step of the shortest line to the other at the same position."""

    def intersections(self, others: Self) -> Self:
        """Return what each has in common with the other at the same position."""

    def unions(self, starts: Array) -> Self:
        """Return the union of each run of geometries, given where the runs start."""

    def burn(self, values: Array, window: Window, *, add: bool = False) -> Array:
        """Burn geometries that are in cell coordinates, by cell centre, on a ground of 0.

        Each has one of `values`. A later one lies on top, or with `add` they are summed.
        """


@runtime_checkable
class Layer(Protocol):
    """This is a vector layer, or a table with no geometry."""

    name: str
    crs: str | None
    fields: Sequence[str]
    typed: bool
    """Whether fields declare their types. A CSV file's do not."""

    has_geometry: bool
    placing: Sequence[str]
    """These are the fields that a table's geometry was made of."""

    def __len__(self) -> int: ...

    def for_copy(self, without: Sequence[str], quantities: Sequence[str]) -> Layer:
        """Return the layer to write, less some fields.

        The `quantities` are known to be numbers, even in a table that declares no types.
        """

    def outlines(self, rows: Array) -> Layer:
        """Return some features with their untouched geometry, and no fields."""

    def column(self, field: str) -> Column:
        """Return the values of a field, given its exact name."""

    def text(self, field: str) -> Column:
        """Return a field as `column` does, but as it was typed if it has no declared type."""

    def shapes(self) -> Shapes | None:
        """Return the geometries for measuring: in 2D, with curves as lines, and empty ones null."""


@dataclass(frozen=True)
class BandInfo:
    """This is what a raster says of one band. Bands are numbered from 1."""

    number: int
    name: str = ""
    unit: str = ""
    bad: bool = False
    """Whether the file lists it as unusable."""
    tagged_alpha: bool = False


class RasterData(Protocol):
    """This is a raster in physical units, which is safe to read from several threads."""

    name: str
    grid: Grid
    striped: bool
    """Whether the file stores whole rows together."""

    @property
    def bands(self) -> Sequence[BandInfo]:
        """The bands that hold data."""

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """Return some bands, by their numbers, in a window that lies inside the raster's grid."""

    def classes(self, band: int) -> Classes | None:
        """Return the codes that a band names.

        The result is empty for bare codes, and None if the band declares none.
        """


@dataclass(frozen=True)
class RasterFormat:
    """This is how the one band of an output raster is stored and described."""

    dtype: str
    nodata: float
    description: str
    colours: Mapping[int, Colour]
    cloud_optimized: bool = False
    tags: Mapping[str, str] = field(default_factory=dict)


class Backend(Protocol):
    """A backend opens, projects and writes data for the engine, with one set of libraries."""

    def open(self, reference: object, name: str) -> Layer | RasterData:
        """Open a layer or a raster. `name` is for messages, where the reference is not a path."""

    def opened(self) -> list[FileReference]:
        """Return every file read so far, with its sidecars and the files behind a VRT."""

    def protect(self, references: Iterable[object]) -> None:
        """Count these as inputs, although they may never be read."""

    def inputs(self) -> list[FileReference]:
        """Return the files that no output may replace: those opened, and those protected."""

    def points(self, x: Array, y: Array) -> Shapes:
        """Return a point at each pair of coordinates."""

    def transformer(self, source: str, target: str) -> PointMap | None:
        """Return the map from one CRS to another, or None where the two are the same.

        Points that cannot be mapped come out infinite.
        """

    def local_unit(self, crs: str) -> float | None:
        """Return the metres per unit of a CRS that is not tied to the earth, or else None."""

    def full_turn(self, crs: str) -> float | None:
        """Return the units of longitude around the earth, such as 360, or None if it has none."""

    def height_unit(self, crs: str) -> float | None:
        """Return the metres per unit of the vertical axis, or else of the plane, or else None."""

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
        """Open a tiled, compressed GeoTIFF, as a context that gives a writer of windows.

        Leaving the context raises unless the file is whole.
        """
