"""Attributes read or derived from a raster. Each is computed on the raster's own grid."""

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ...core.arrays import CACHED_ROWS, Array, dense_codes
from ...core.column import Column
from ...errors import InputError, note
from ...names import listing, normalize_name
from ..backend import BandInfo
from ..grid import Window
from ..raster.aligned import BandReader
from ..rows import Cells
from ..surfaces.distance_transform import DistanceTransform
from ..surfaces.focal import box_sums, compass, gradient
from ..surfaces.sheared_distance import ShearedDistance
from ..surfaces.zonal import Reader, Statistic, Surface
from .base import RasterAttribute

MAX_FOCAL_CELLS = 501
_MAX_CLASSES = 1000
_SHEARED = 0.02
"""Below this cosine between rows and columns, a distance is within 1% of that on rectangles."""
_METRES_IN = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet", "international_foot"), 0.3048),
    **dict.fromkeys(("us_survey_foot", "us_survey_feet", "us_ft", "ftus", "foot_us"), 1200 / 3937),
    "dm": 0.1,
    "cm": 0.01,
    "mm": 0.001,
    "km": 1000.0,
}

Axes: TypeAlias = tuple[tuple[float, float], tuple[float, float]]
"""Two directions, each as a step east and north."""
_EAST_AND_NORTH: Axes = (1.0, 0.0), (0.0, 1.0)


@dataclass(frozen=True)
class Band(RasterAttribute):
    """One band, by number or name."""

    kind = "band"
    needs_place = False
    _: KW_ONLY
    band: int | str = 1

    @property
    def is_plain_band(self) -> bool:
        return type(self) is Band  # Every subclass derives something from its band.

    @property
    def has_band_unit(self) -> bool:
        return self.is_plain_band

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        return ((self.source, self.band),)

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        return Surface(bands[0].read)


@dataclass(frozen=True, init=False)
class Raster(RasterAttribute):
    """Every band of a raster, or those in `bands`. The path may be a glob, for one file a band."""

    kind = "raster"
    _: KW_ONLY
    bands: tuple[int | str, ...] = ()

    def __init__(self, source: Any = None, name: str = "", *, bands: Any = (), **options: Any):
        object.__setattr__(self, "bands", bands)
        super().__init__(name, source, **options)


def _moving(read: Reader, halo: int, work: Callable[[Column, Window], Column]) -> Surface:
    """`work` on a window and its halo, in runs of rows that fit the processor's cache."""

    def read_derived(window: Window) -> Column:
        outer = window.grown(halo)
        column = read(outer)
        runs = window.tiles(max(CACHED_ROWS // outer.width, 16 * halo, 1), window.width)
        return Column.join([work(column.take(run.grown(halo).within(outer)), run) for run in runs])

    return Surface(read_derived)


@dataclass(frozen=True)
class _Terrain(Band):
    needs_place = True
    _: KW_ONLY
    z_factor: float | None = None
    """Metres per unit of height. By default that of the band's unit, or else of its CRS's."""

    @property
    def halo(self) -> int:
        return 1

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        """Return the values, from the rise per metre along two axes at right angles."""
        raise NotImplementedError

    def metres_per_unit(self, band: BandInfo, own: Cells) -> float:
        return 1.0

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        grid = own.grid
        factor = self.z_factor or self.metres_per_unit(bands[0].info, own)
        sizes = own.ground.cell_sizes(grid, np.arange(grid.height))
        widths, heights = (size / factor for size in sizes)
        a, b, _, d, e, _ = grid.transform
        axes = (
            (a / math.hypot(a, d), d / math.hypot(a, d)),
            (b / math.hypot(b, e), e / math.hypot(b, e)),
        )

        def on_even_rows(column: Column, window: Window) -> Column:
            rows = np.arange(window.row, window.row + window.height).clip(0, len(widths) - 1)
            return self.derive(*gradient(column.floats(), widths[rows], heights[rows]), axes)

        def on_any_cells(column: Column, window: Window) -> Column:
            cell = np.full(window.height, 1 / factor)
            east, north = own.ground.rises(grid, window, *gradient(column.floats(), cell, cell))
            return self.derive(east, north, _EAST_AND_NORTH)

        work = on_even_rows if own.ground.has_even_rows(grid) else on_any_cells
        return _moving(bands[0].read, self.halo, work)


@dataclass(frozen=True)
class Slope(_Terrain):
    """Degrees, as gdaldem gives them. Missing at the raster's edge and beside nodata."""

    kind = "slope"
    unit = "°"
    _: KW_ONLY
    unit_of_crs: bool = True
    """Whether heights with no unit of their own are in that of the CRS. If not, in metres."""

    def metres_per_unit(self, band: BandInfo, own: Cells) -> float:
        if stated := _METRES_IN.get(normalize_name(band.unit)):
            return stated
        factor = own.backend.height_unit(own.crs) if own.crs and self.unit_of_crs else None
        if factor not in (None, 1):
            note(
                f"the heights of {own.name} are taken in the unit of its CRS, {factor:.4g} m; "
                f"if they are metres, give {self.name!r} a z_factor of 1"
            )
        return factor or 1.0

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        steepness = np.sqrt(first * first + second * second)
        return Column((np.arctan(steepness) * (180 / np.pi)).astype(np.float32, copy=False))


@dataclass(frozen=True)
class Aspect(_Terrain):
    """The compass sector that the slope faces, or `flat`."""

    kind = "aspect"

    @property
    def holds_categories(self) -> bool:
        return True

    @property
    def reads_codes(self) -> bool:
        return False

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        east, north = (first * -one + second * -other for one, other in zip(*axes, strict=True))
        return compass(east, north, "flat")


@dataclass(frozen=True)
class Focal(Band):
    """A statistic of the known cells in a square of `size` cells around each cell.

    `share` is the percentage that hold one of the classes in `value`.
    """

    kind = "focal"
    _: KW_ONLY
    stat: Literal["mean", "std", "majority", "share"] = "mean"
    size: int = 3
    value: tuple[float, ...] = ()

    def check(self) -> None:
        if self.size % 2 == 0 or not 3 <= self.size <= MAX_FOCAL_CELLS:
            raise InputError(f"size must be an odd number of cells from 3 to {MAX_FOCAL_CELLS}")
        if bool(self.value) != (self.stat == "share"):
            raise InputError("the stat 'share', and no other, takes the value of a class")

    @property
    def unit(self) -> str:
        return "%" if self.stat == "share" else ""

    @property
    def has_band_unit(self) -> bool:
        return not self.unit

    @property
    def halo(self) -> int:
        return self.size // 2

    @property
    def holds_categories(self) -> bool:
        return bool(self.categorical) or self.stat == "majority"

    @property
    def reads_codes(self) -> bool:
        return self.stat in ("majority", "share")

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        return _moving(bands[0].read, self.halo, lambda column, _: self._of(column))

    def _cells(self, marked: Array) -> Array:
        return box_sums(marked.astype(np.min_scalar_type(self.size**2)), self.size)

    def _of(self, column: Column) -> Column:
        known = ~column.missing
        if self.stat == "majority":
            return self._majority(column, known)
        whole = known.all()
        cells = np.float64(self.size**2) if whole else self._cells(known)
        with np.errstate(invalid="ignore"):
            if self.stat == "share":
                result = 100.0 * self._cells(_among(column, self.value)).astype(np.float64) / cells
            else:
                values = (column.values if whole else np.where(known, column.values, 0)).astype(
                    np.float64
                )
                result = box_sums(values, self.size) / cells
                if self.stat == "std":
                    squares = box_sums(values * values, self.size) / cells
                    result = np.sqrt(np.maximum(squares - result * result, 0))
        return Column(result.astype(np.float32))

    def _majority(self, column: Column, known: Array) -> Column:
        classes = dense_codes(column.values[known])[0]
        if len(classes) > _MAX_CLASSES:
            raise InputError(f"{self.name!r} takes a majority, but its raster holds quantities")
        most = self._cells(np.zeros_like(known))
        best = np.zeros(most.shape, np.min_scalar_type(len(classes)))
        for position, value in enumerate(classes):
            cells = self._cells((column.values == value) & known)
            np.maximum(best, (cells > most) * best.dtype.type(position), out=best)
            np.maximum(most, cells, out=most)
        return Column(np.append(classes, classes.dtype.type(0)).take(best)).blank(most == 0)


def _among(column: Column, classes: tuple[float, ...]) -> Array:
    whole = column.values.dtype.kind != "f"
    tests = [column.values == (int(code) if whole and code % 1 == 0 else code) for code in classes]
    return np.asarray(np.logical_or.reduce(tests) & ~column.missing)


@dataclass(frozen=True)
class ClassDistance(Band):
    """Metres from a cell's centre to the nearest centre of a cell of a class in `value`.

    A feature takes the least over its cells.
    """

    kind = "class_distance"
    unit = "m"
    needs_place = True
    needs_whole_raster = True
    blanks_map = False  # Rasterized roads often have nodata for "no road".
    _: KW_ONLY
    value: tuple[float, ...]

    def check(self) -> None:
        if not self.value:
            raise InputError("it needs the value of a class")

    @property
    def reads_codes(self) -> bool:
        return True

    @property
    def statistic(self) -> Statistic:
        return self.zonal or "min"

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        def marked(window: Window) -> Array:
            return _among(bands[0].read(window), self.value)

        transform: DistanceTransform | ShearedDistance
        if own.ground.shear(own.grid) > _SHEARED:
            transform = ShearedDistance(own, marked)
        else:
            transform = DistanceTransform(own.grid, own.ground, marked)
        if transform.empty:
            classes = listing(f"{code:g}" for code in self.value)
            raise InputError(
                f"{own.name} has no cell of class {classes}, which {self.name!r} needs"
            )
        return Surface(lambda window: Column(transform.read(window).round(3)), endless=True)


@dataclass(frozen=True)
class NormalizedDifference(RasterAttribute):
    """(first - second) / (first + second) of two `bands`, such as NDVI from NIR and red.

    Where each band is a file, `other` is the source of the second.
    """

    kind = "normalized_difference"
    needs_place = False
    _: KW_ONLY
    bands: tuple[int | str, ...] = (1, 1)
    other: Any = None

    def check(self) -> None:
        if len(self.bands) != 2 or (self.other is None and self.bands[0] == self.bands[1]):
            raise InputError("it needs two bands, as in bands = [4, 3], or an `other` raster")

    @property
    def sources(self) -> dict[str, Any]:
        return super().sources | ({} if self.other is None else {"other": self.other})

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        return (self.source, self.bands[0]), (self.other or self.source, self.bands[1])

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        def read(window: Window) -> Column:
            first, second = (band.read(window).ravel() for band in bands)
            index = np.empty(len(first), np.float32)
            for start in range(0, len(index), CACHED_ROWS):
                run = slice(start, start + CACHED_ROWS)
                high, low = first.take(run).floats(), second.take(run).floats()
                total = high + low
                total[total == 0] = np.nan
                np.divide(high - low, total, out=index[run], casting="same_kind")
            return Column(index.reshape(window.shape))

        return Surface(read)
