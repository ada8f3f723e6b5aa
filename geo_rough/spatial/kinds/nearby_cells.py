"""The attributes of the cells around a cell: a focal statistic, and the distance to a class."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Array, dense_codes
from ...core.column import Column
from ...errors import InputError
from ...names import listing
from ..grid import Window
from ..raster.aligned import BandReader
from ..rows import Cells
from ..surfaces.distance_transform import DistanceTransform
from ..surfaces.focal import box_counts, box_sums, commonest_around, moving_window
from ..surfaces.sheared_distance import ShearedDistance
from ..surfaces.zonal import Statistic, Surface
from .bands import Band
from .base import METRE_DIGITS

MAX_FOCAL_CELLS = 501
_MAX_CLASSES = 1000
_SHEARED = 0.02
"""Below this cosine between rows and columns, a distance is within 1% of that on rectangles."""


@dataclass(frozen=True)
class Focal(Band):
    """Compute a statistic of the square of cells around each cell.

    Nodata does not count. The square is on the raster's own grid, so it means the same on any
    output grid.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The raster, or the name of one of the job's `sources`.
    band : int or str, default 1
        The number of the band, from 1, or its name.
    stat : {"mean", "std", "majority", "share"}, default "mean"
        The mean and the standard deviation are in the band's unit. The majority is the commonest
        class, and the lowest code wins a tie. The share is the percentage of the cells that hold
        one of the classes in `value`.
    size : int, default 3
        The side of the square in cells. It is an odd number from 3 to 501.
    value : float or sequence of float, optional
        The codes of the classes. The share needs them, and no other statistic takes them.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells, as in `Band`.
        The default is the mean, and for categories the majority.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> forest = gr.Focal("forest", "sample_layers/true_cover.tif", stat="share", value=3, size=25)
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [forest])
    >>> table.to_frame().head(5).round()
       forest rating
    0     0.0   poor
    1   100.0   good
    2     0.0   poor
    3    57.0   fair
    4    67.0   poor
    """

    kind = "focal"
    _: KW_ONLY
    stat: Literal["mean", "std", "majority", "share"] = "mean"
    size: int = 3
    value: tuple[float, ...] = ()

    def check(self) -> None:
        """Refuse a size that is even or out of range, and a `value` that does not suit `stat`."""
        if self.size % 2 == 0 or not 3 <= self.size <= MAX_FOCAL_CELLS:
            raise InputError(f"size must be an odd number of cells from 3 to {MAX_FOCAL_CELLS}")
        if bool(self.value) != (self.stat == "share"):
            raise InputError("the stat 'share', and no other, takes the value of a class")

    @property
    def unit(self) -> str:
        """A share is a percentage. The other statistics have no unit of their own."""
        return "%" if self.stat == "share" else ""

    @property
    def has_band_unit(self) -> bool:
        """This is true of every statistic but the share."""
        return not self.unit

    @property
    def halo(self) -> int:
        """The square reaches half of its size to each side."""
        return self.size // 2

    @property
    def holds_categories(self) -> bool:
        """A majority is a category, whatever `categorical` says."""
        return bool(self.categorical) or self.stat == "majority"

    @property
    def reads_codes(self) -> bool:
        """The majority and the share are taken of a class map."""
        return self.stat in ("majority", "share")

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Return the statistic around each cell."""

        def work(column: Column, _: Window) -> Column:
            return self._statistic_of(column)

        return Surface(moving_window(bands[0].read, self.halo, work))

    def _statistic_of(self, column: Column) -> Column:
        known = ~column.missing
        if self.stat == "majority":
            return self._majority(column, known)
        all_known = known.all()
        cells = np.float64(self.size**2) if all_known else box_counts(known, self.size)
        with np.errstate(invalid="ignore"):
            if self.stat == "share":
                members = box_counts(_among(column, self.value), self.size)
                result = 100.0 * members.astype(np.float64) / cells
            else:
                values = column.values if all_known else np.where(known, column.values, 0)
                values = values.astype(np.float64)
                result = box_sums(values, self.size) / cells
                if self.stat == "std":
                    squares = box_sums(values * values, self.size) / cells
                    result = np.sqrt(np.maximum(squares - result * result, 0))
        return Column(result.astype(np.float32))

    def _majority(self, column: Column, known: Array) -> Column:
        classes, _ = dense_codes(column.values[known])
        if len(classes) > _MAX_CLASSES:
            raise InputError(f"{self.name!r} takes a majority, but its raster holds quantities")
        winners, no_votes = commonest_around(column.values, known, classes, self.size)
        return Column(winners).blank(no_votes)


def _among(column: Column, classes: tuple[float, ...]) -> Array:
    """Return which cells hold one of the classes."""
    holds_integers = column.values.dtype.kind != "f"
    matches = []
    for code in classes:
        # A float would turn the whole band into floats for the comparison.
        value = int(code) if holds_integers and code % 1 == 0 else code
        matches.append(column.values == value)
    return np.asarray(np.logical_or.reduce(matches) & ~column.missing)


@dataclass(frozen=True)
class ClassDistance(Band):
    """Measure the distance to the nearest cell of some classes, in metres on the ground.

    The distance is between the centres of cells, and is rounded to 1 mm. It has a value on nodata
    too, and outside the raster. It needs its whole raster, so it cannot be used to classify lazily.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The class map, or the name of one of the job's `sources`.
    value : float or sequence of float
        The codes of the classes. The raster must have a cell of at least one.
    band : int or str, default 1
        The number of the band, from 1, or its name.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells, as in `Band`.
        The default is the minimum.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> water = gr.ClassDistance("water", "sample_layers/true_cover.tif", value=5)
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [water])
    >>> table.to_frame().head(3)
          water rating
    0   302.655   poor
    1  1322.309   good
    2   147.648   poor
    """

    kind = "class_distance"
    unit = "m"
    needs_place = True
    needs_whole_raster = True
    blanks_map = False  # Rasterized roads often have nodata for "no road".
    _: KW_ONLY
    value: tuple[float, ...]

    def check(self) -> None:
        """Refuse an empty list of classes."""
        if not self.value:
            raise InputError("it needs the value of a class")

    @property
    def reads_codes(self) -> bool:
        """This is true, since its raster is a class map."""
        return True

    @property
    def statistic(self) -> Statistic:
        """By default a feature takes the least distance of its cells."""
        return self.zonal or "min"

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Scan the whole raster for the classes, and return the distance to them."""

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

        def read(window: Window) -> Column:
            return Column(transform.read(window).round(METRE_DIGITS))

        return Surface(read, endless=True)
