"""The slope and the aspect of an elevation model."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...errors import note
from ...names import normalize_name
from ..backend import BandInfo
from ..grid import Window
from ..raster.aligned import BandReader
from ..rows import Cells
from ..surfaces.focal import compass, gradient, moving_window
from ..surfaces.zonal import Surface
from .bands import Band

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
"""These are two directions, each given as a step east and north."""
_EAST_AND_NORTH: Axes = (1.0, 0.0), (0.0, 1.0)


@dataclass(frozen=True)
class _Terrain(Band):
    """This is the base of the kinds that are derived from the gradient of heights."""

    needs_place = True
    _: KW_ONLY
    z_factor: float | None = None

    @property
    def halo(self) -> int:
        """The gradient needs the eight cells around each cell."""
        return 1

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        """Return the values, from the rise per metre along two axes at right angles."""
        raise NotImplementedError

    def metres_per_unit(self, band: BandInfo, own: Cells) -> float:
        """Return the metres per unit of height, where no `z_factor` is given."""
        return 1.0

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Return the values that `derive` makes of the gradient."""
        grid = own.grid
        factor = self.z_factor or self.metres_per_unit(bands[0].info, own)
        widths, heights = own.ground.cell_sizes(grid, np.arange(grid.height))
        # Cells are measured in the unit of height, so that the heights need no scaling.
        widths = widths / factor
        heights = heights / factor
        a, b, _, d, e, _ = grid.transform
        axes = (
            (a / math.hypot(a, d), d / math.hypot(a, d)),
            (b / math.hypot(b, e), e / math.hypot(b, e)),
        )

        def on_even_rows(column: Column, window: Window) -> Column:
            rows = np.arange(window.row, window.row + window.height).clip(0, len(widths) - 1)
            along, down = gradient(column.floats(), widths[rows], heights[rows])
            return self.derive(along, down, axes)

        def on_any_cells(column: Column, window: Window) -> Column:
            cell = np.full(window.height, 1 / factor)
            along, down = gradient(column.floats(), cell, cell)
            east, north = own.ground.rises(grid, window, along, down)
            return self.derive(east, north, _EAST_AND_NORTH)

        work = on_even_rows if own.ground.has_even_rows(grid) else on_any_cells
        return Surface(moving_window(bands[0].read, self.halo, work))


@dataclass(frozen=True)
class Slope(_Terrain):
    """Compute the slope of an elevation model, in degrees.

    It uses Horn's method, as gdaldem does, on the raster's own grid and with cells measured on the
    ground. It is missing at the raster's edge and beside nodata.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The elevation model, or the name of one of the job's `sources`.
    band : int or str, default 1
        The number of the band, from 1, or its name.
    z_factor : float, optional
        The metres per unit of height. By default heights are in the band's own unit.
    unit_of_crs : bool, default True
        Whether the heights of a band with no unit are in that of the CRS's vertical axis, or else
        of its plane. If not, or if the CRS is in degrees, they are metres.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells, as in `Band`.
        The default is the mean.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> slope = gr.Slope("slope", "sample_layers/elevation.tif")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [slope])
    >>> table.to_frame().head(3).round(1)
       slope rating
    0    4.8   poor
    1    4.5   good
    2    2.6   poor
    """

    kind = "slope"
    unit = "°"
    _: KW_ONLY
    unit_of_crs: bool = True

    def metres_per_unit(self, band: BandInfo, own: Cells) -> float:
        """Return the metres in the band's unit, or else in that of its CRS, or else 1."""
        stated = _METRES_IN.get(normalize_name(band.unit))
        if stated:
            return stated
        factor = own.backend.height_unit(own.crs) if own.crs and self.unit_of_crs else None
        if factor not in (None, 1):
            note(
                f"the heights of {own.name} are taken in the unit of its CRS, {factor:.4g} m; "
                f"if they are metres, give {self.name!r} a z_factor of 1"
            )
        return factor or 1.0

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        """Return the angle of the steepest rise, in degrees."""
        steepness = np.sqrt(first * first + second * second)
        return Column((np.arctan(steepness) * (180 / np.pi)).astype(np.float32, copy=False))


@dataclass(frozen=True)
class Aspect(_Terrain):
    """Find the compass sector that the slope of an elevation model faces.

    The value is N, NE, E, SE, S, SW, W or NW, looking downhill, or `flat`. It is missing at the
    raster's edge and beside nodata.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The elevation model, or the name of one of the job's `sources`.
    band : int or str, default 1
        The number of the band, from 1, or its name.
    z_factor : float, optional
        The metres per unit of height, as in `Slope`. No positive value changes a sector.
    zonal : {"majority"}, optional
        A feature takes the commonest sector of its cells, and no other statistic is allowed.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> aspect = gr.Aspect("aspect", "sample_layers/elevation.tif")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [aspect])
    >>> table.to_frame().head(3)
      aspect rating
    0      N   poor
    1     NW   good
    2     NW   poor
    """

    kind = "aspect"

    @property
    def holds_categories(self) -> bool:
        """This is true, since its values are sectors."""
        return True

    @property
    def reads_codes(self) -> bool:
        """This is false, since its raster holds heights."""
        return False

    def derive(self, first: Array, second: Array, axes: Axes) -> Column:
        """Return the sector of the steepest descent."""
        (first_east, first_north), (second_east, second_north) = axes
        # A slope faces downhill, against its rise.
        east = first * -first_east + second * -second_east
        north = first * -first_north + second * -second_north
        return compass(east, north, "flat")
