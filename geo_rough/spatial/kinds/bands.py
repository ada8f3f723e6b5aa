"""The attributes that take a raster's bands cell by cell."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, cast

import numpy as np

from ...core.arrays import CACHED_ROWS
from ...core.column import Column
from ...errors import InputError
from ..grid import Window
from ..raster.aligned import BandReader
from ..rows import Cells
from ..surfaces.zonal import Statistic, Surface
from .base import RasterAttribute


@dataclass(frozen=True)
class Band(RasterAttribute):
    """Take one band of a raster, in the band's own unit.

    The file's scale and offset are applied, and nodata is missing. On another grid, quantities are
    interpolated and categories take the nearest cell.

    A polygon takes a statistic of the cells whose centres it holds, and a line of the cells along
    it. A point, or a polygon too small to hold a centre, takes the cell underneath. Nodata does
    not count.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The raster, or the name of one of the job's `sources`.
    band : int or str, default 1
        The number of the band, from 1, or its name.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells.
        The default is the mean, and for categories the majority.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> nir = gr.Band("nir", "sample_layers/imagery.tif", band="nir", zonal="max")
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [nir])
    >>> table.to_frame().head(3)
          nir rating
    0  0.3930   poor
    1  0.2675   good
    2  0.3547   poor
    """

    kind = "band"
    needs_place = False
    _: KW_ONLY
    band: int | str = 1

    @property
    def is_plain_band(self) -> bool:
        """This is true of a `Band` itself, and of no kind that builds on it."""
        return type(self) is Band  # Every subclass derives something from its band.

    @property
    def has_band_unit(self) -> bool:
        """This is true of a plain band."""
        return self.is_plain_band

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        """It reads one band of its source."""
        return ((self.source, self.band),)

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Return the band as it is."""
        return Surface(bands[0].read)


@dataclass(frozen=True, init=False)
class Raster(RasterAttribute):
    """Take every band of a raster, or some of them, each as an attribute of its own.

    Each becomes a `Band` under the band's name. Bands with no names are called ``STEM_1``,
    ``STEM_2`` and so on, and names that two rasters share get the raster's name in front. Unlike
    in the other kinds, the source comes first.

    Parameters
    ----------
    source : path, open raster, xarray object or str
        The raster, or the name of one of the job's `sources`. A path may be a glob, for one file
        a band or for the tiles of one scene.
    name : str, optional
        What to call the raster. The default comes from its file's name.
    bands : sequence of int or str, optional
        The bands to take, by their numbers from 1 or their names. The default is all.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells, as in `Band`.
        The default is the mean, and for categories the majority.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> image = gr.Raster("sample_layers/imagery.tif", bands=["red", "nir"])
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [image])
    >>> table.to_frame().head(3)
          red     nir rating
    0  0.0504  0.3930   poor
    1  0.0370  0.2675   good
    2  0.0491  0.3547   poor
    """

    kind = "raster"
    _: KW_ONLY
    bands: tuple[int | str, ...] = ()

    def __init__(
        self,
        source: Any = None,
        name: str = "",
        *,
        bands: Any = (),
        zonal: Statistic | None = None,
        categorical: bool | None = None,
        weight: float = 1.0,
        breaks: Sequence[float] = (),
        labels: Sequence[str] = (),
        method: str | None = None,
        bins: int | None = None,
    ) -> None:
        # It is written out because the source comes first, unlike in the other kinds.
        object.__setattr__(self, "bands", bands)
        super().__init__(
            name,
            source,
            zonal=zonal,
            categorical=categorical,
            weight=weight,
            breaks=cast(tuple[float, ...], breaks),
            labels=cast(tuple[str, ...], labels),
            method=method,
            bins=bins,
        )


@dataclass(frozen=True)
class NormalizedDifference(RasterAttribute):
    """Compute (first − second) / (first + second) of two bands, such as NDVI.

    The value has no unit, and lies from −1 to 1 for bands that are not negative. It is missing
    where the sum is 0, or where either band is nodata.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, open raster, xarray object or str
        The raster of the first band, or the name of one of the job's `sources`.
    bands : pair of int or str, default (1, 1)
        The first and the second band, by their numbers from 1 or their names. For NDVI they are
        near infrared and red. They must differ unless `other` is given.
    other : path, open raster, xarray object or str, optional
        The raster of the second band, where each band is a file. The default is `source`.
    zonal : {"mean", "min", "max", "majority"}, optional
        The statistic that a feature takes of its cells, as in `Band`.
        The default is the mean.
    categorical, weight, breaks, labels, method, bins : optional
        The options that every kind takes. See `Attribute`.

    Examples
    --------
    >>> import geo_rough as gr
    >>> ndvi = gr.NormalizedDifference("ndvi", "sample_layers/imagery.tif", bands=["nir", "red"])
    >>> table = gr.table("sample_layers/sites.gpkg", "rating", [ndvi])
    >>> table.to_frame().head(3).round(2)
       ndvi rating
    0  0.77   poor
    1  0.76   good
    2  0.76   poor
    """

    kind = "normalized_difference"
    needs_place = False
    _: KW_ONLY
    bands: tuple[int | str, ...] = (1, 1)
    other: Any = None

    def check(self) -> None:
        """Refuse anything but two different bands."""
        if len(self.bands) != 2 or (self.other is None and self.bands[0] == self.bands[1]):
            raise InputError("it needs two bands, as in bands = [4, 3], or an `other` raster")

    @property
    def sources(self) -> dict[str, Any]:
        """These include `other`, where it is given."""
        if self.other is None:
            return super().sources
        return {**super().sources, "other": self.other}

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        """It reads the first band and the second."""
        first, second = self.bands
        return (self.source, first), (self.other or self.source, second)

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Return the index, which is computed in runs that fit the processor's cache."""

        def read(window: Window) -> Column:
            first, second = (band.read(window).ravel() for band in bands)
            index = np.empty(len(first), np.float32)
            for start in range(0, len(index), CACHED_ROWS):
                run = slice(start, start + CACHED_ROWS)
                high = first.take(run).floats()
                low = second.take(run).floats()
                total = high + low
                total[total == 0] = np.nan
                np.divide(high - low, total, out=index[run], casting="same_kind")
            return Column(index.reshape(window.shape))

        return Surface(read)
