"""The base classes of the attribute kinds. An attribute is a frozen value that evaluates itself."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar

from ...core.binning.methods import Bins
from ...core.column import Column
from ...errors import InputError
from ...schema import check_fields
from ..filters import parse_filter
from ..raster.aligned import BandReader
from ..rows import Cells, Features
from ..surfaces.zonal import Reader, Statistic, Surface

METRE_DIGITS = 3
"""Distances and lengths are rounded to 1 mm, and areas to as many decimals."""


@dataclass(frozen=True)
class Attribute:
    """Define one column of a knowledge table. This is the base of every kind.

    Use one of the kinds, such as `Field`, `Distance` or `Slope`. The same definition serves
    training and classification, for features and for cells. Every kind takes these options.

    Parameters
    ----------
    name : str
        What tables and rules call the attribute.
    source : path, GeoDataFrame, open raster, xarray object or str, optional
        The data that it is measured against, or the name of one of the job's `sources`. In a
        model it is always a name.
    categorical : bool, optional
        Whether its numbers are codes, and not quantities. By default they are codes only where a
        raster's file says so. A categorical attribute cannot have bins.
    weight : float, default 1.0
        The prior weight. The reduct prefers heavier attributes.
    breaks : sequence of float, optional
        Your own edges between bins, in the attribute's unit. Bins are closed on the right. By
        default rules place their own cuts. Where you choose bins, rules use only those.
    labels : sequence of str, optional
        The names of the bins, from the lowest.
    method : str, optional
        How to place the bins: "equal_interval", "quantile", "natural_breaks", "entropy" or
        "discernibility". It is "quantile" where only `bins` or `labels` is given.
    bins : int, optional
        The number of bins. A method makes 5 by default, and "entropy" at most 8. Ties, and the
        last two methods, can give fewer.

    Examples
    --------
    >>> import geo_rough as gr
    >>> road = gr.Distance("road", "sample_layers/roads.gpkg", breaks=[100, 500])
    >>> road
    Distance(name='road', source='sample_layers/roads.gpkg', breaks=(100.0, 500.0))
    >>> road.unit
    'm'
    """

    name: str
    source: Any = None
    _: KW_ONLY
    categorical: bool | None = None
    weight: float = 1.0
    breaks: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    method: str | None = None
    bins: int | None = None

    kind: ClassVar[str]
    """What recipes and stored models call it."""
    needs_source: ClassVar[bool] = True
    """Whether it is an error to give no source."""
    needs_place: ClassVar[bool] = True
    """Whether a value depends on coordinates and a CRS, which a bare array lacks."""
    needs_whole_raster: ClassVar[bool] = False
    """Whether a value may depend on any cell of its raster, so that no halo is wide enough."""
    expects_overlap: ClassVar[bool] = False
    """Whether a vector source that lies wholly apart from the rows deserves a warning."""

    def __init_subclass__(cls) -> None:
        # `dataclass` writes a repr with every field for a class that has none of its own.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        options = []
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, str | int | float | tuple | os.PathLike | None):
                # A frame or an array would fill the screen.
                options.append(f"{field.name}=<{type(value).__name__}>")
            elif value not in (field.default, ""):
                options.append(f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(options)})"

    def __post_init__(self) -> None:
        check_fields(self, f"the attribute {self.name!r}")
        try:
            if not self.name.strip() and self.kind != "raster":
                raise InputError("it needs a name")
            if self.needs_source and self.source is None:
                raise InputError("it needs a source")
            if self.binning and self.categorical:
                raise InputError("it is categorical, so it cannot have breaks or bins")
            self.check()
        except InputError as error:
            raise InputError(f"the attribute {self.name!r}: {error}") from None

    def check(self) -> None:
        """Raise an InputError where the options do not fit together."""

    @property
    def unit(self) -> str:
        """The unit of its values, or an empty string if it has none of its own."""
        return ""

    @property
    def binning(self) -> Bins | None:
        """The bins that its options choose, or None if rules place their own cuts."""
        if not (self.breaks or self.labels or self.method or self.bins is not None):
            return None
        default_method = None if self.breaks else "quantile"
        method = self.method or default_method
        return Bins(self.breaks, self.labels, method, self.bins)

    @property
    def features_only(self) -> bool:
        """Whether it has values for features only, and none for cells."""
        return False

    @property
    def halo(self) -> int:
        """The number of cells on each side of a cell that its value depends on."""
        return 0

    @property
    def needs_whole_layer(self) -> bool:
        """Whether a feature's value depends on the other features of its own layer."""
        return False

    @property
    def is_plain_band(self) -> bool:
        """Whether its values are those of one band, with nothing derived from them."""
        return False

    @property
    def has_band_unit(self) -> bool:
        """Whether its values are in the unit of the band that it reads, and not in `unit`."""
        return False

    @property
    def sources(self) -> dict[str, Any]:
        """Its sources, each under the name of the option that holds it."""
        return {} if self.source is None else {"source": self.source}


@dataclass(frozen=True)
class OwnAttribute(Attribute):
    """This is the base of the kinds that are read from the feature itself."""

    needs_source = False

    def check(self) -> None:
        """Refuse a source."""
        if self.source is not None:
            raise InputError("it is read from the layer itself, so it takes no source")

    @property
    def features_only(self) -> bool:
        """This is true, since a cell has no fields and no shape of its own."""
        return True

    def of(self, features: Features) -> Column:
        """Return the value of each feature."""
        raise NotImplementedError


@dataclass(frozen=True)
class VectorAttribute(Attribute):
    """This is the base of the kinds that are measured against the features that pass `where`."""

    _: KW_ONLY
    where: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_filter(self.where or "")

    @property
    def features_only(self) -> bool:
        """This is true with no source, since cells have no layer of their own."""
        return self.source is None

    @property
    def needs_whole_layer(self) -> bool:
        """This is true with no source, since the layer is then its own source."""
        return self.source is None

    def for_features(self, features: Features, source: Features) -> Column:
        """Return the value of each feature."""
        raise NotImplementedError

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        """Return a function that gives the values of a window of cells, from any thread."""
        raise NotImplementedError


@dataclass(frozen=True)
class RasterAttribute(Attribute):
    """This is the base of the kinds that have a value at each cell of a raster's own grid.

    A feature takes the `zonal` statistic of its cells.
    """

    _: KW_ONLY
    zonal: Statistic | None = None

    blanks_map: ClassVar[bool] = True
    """Whether the map is nodata where its inputs are."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.holds_categories and self.statistic != "majority":
            raise InputError(
                f"{self.name!r} holds categories, so its zonal statistic is the majority"
            )

    @property
    def holds_categories(self) -> bool:
        """Whether its values are categories, and not quantities."""
        return bool(self.categorical)

    @property
    def reads_codes(self) -> bool:
        """Whether its raster is a class map, whatever the attribute itself holds."""
        return self.holds_categories

    @property
    def statistic(self) -> Statistic:
        """The statistic that a feature takes of its cells."""
        if self.zonal:
            return self.zonal
        return "majority" if self.holds_categories else "mean"

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        """The source and the band of everything that it reads."""
        raise NotImplementedError

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """Return its values on the grid `own`, from its inputs as `bands` on that grid."""
        raise NotImplementedError


def check_radius(radius: float) -> None:
    """Raise an InputError unless the radius is above 0."""
    if not radius > 0:
        raise InputError("it needs a radius above 0, in metres")
