"""What every attribute is: a small frozen value that can evaluate itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from ...core.binning.methods import Bins
from ...core.column import Column
from ...errors import InputError
from ...schema import check_fields
from ..filters import parse_filter
from ..raster.aligned import BandReader
from ..rows import Cells, Features
from ..surfaces.zonal import Reader, Statistic, Surface


@dataclass(frozen=True)
class Attribute:
    """One column of a knowledge table.

    `source` is a path, a frame, an open raster, or the name of one of the job's sources. In a
    model it is always a name.
    """

    name: str
    source: Any = None
    _: KW_ONLY
    categorical: bool | None = None
    """Its numbers are codes, not quantities. By default, where its raster's file says so."""
    weight: float = 1.0
    """The prior weight. The reduct prefers heavier attributes."""
    breaks: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    method: str | None = None
    bins: int | None = None

    kind: ClassVar[str]
    needs_source: ClassVar[bool] = True
    needs_place: ClassVar[bool] = True
    """Whether a value depends on coordinates and a CRS, which a bare array lacks."""
    needs_whole_raster: ClassVar[bool] = False
    """Whether a value may depend on any cell of its raster, so that no halo is wide enough."""
    expects_overlap: ClassVar[bool] = False
    """Whether a vector source that lies wholly apart from the rows deserves a warning."""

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
        """Raise where the options do not fit together."""

    @property
    def unit(self) -> str:
        return ""

    @property
    def binning(self) -> Bins | None:
        if not (self.breaks or self.labels or self.method or self.bins is not None):
            return None
        method = self.method or (None if self.breaks else "quantile")
        return Bins(self.breaks, self.labels, method, self.bins)

    @property
    def features_only(self) -> bool:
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
        """Its sources, by the option that holds each."""
        return {} if self.source is None else {"source": self.source}


@dataclass(frozen=True)
class OwnAttribute(Attribute):
    """Read from the feature itself."""

    needs_source = False

    def check(self) -> None:
        if self.source is not None:
            raise InputError("it is read from the layer itself, so it takes no source")

    @property
    def features_only(self) -> bool:
        return True

    def of(self, features: Features) -> Column:
        raise NotImplementedError


@dataclass(frozen=True)
class VectorAttribute(Attribute):
    """Measured against the features of a vector source that pass `where`."""

    _: KW_ONLY
    where: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_filter(self.where or "")

    @property
    def features_only(self) -> bool:
        return self.source is None

    @property
    def needs_whole_layer(self) -> bool:
        return self.source is None

    def for_features(self, features: Features, source: Features) -> Column:
        raise NotImplementedError

    def for_cells(self, cells: Cells, source: Features) -> Reader:
        raise NotImplementedError


@dataclass(frozen=True)
class RasterAttribute(Attribute):
    """A value at each cell of a raster's own grid. A feature takes its `zonal` statistic."""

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
        return bool(self.categorical)

    @property
    def reads_codes(self) -> bool:
        """Whether its raster is a class map, whatever the attribute itself holds."""
        return self.holds_categories

    @property
    def statistic(self) -> Statistic:
        return self.zonal or ("majority" if self.holds_categories else "mean")

    @property
    def inputs(self) -> tuple[tuple[str, int | str], ...]:
        """The source and band of all that it reads."""
        raise NotImplementedError

    def surface(self, bands: Sequence[BandReader], own: Cells) -> Surface:
        """`bands` are its inputs, on the grid of the first."""
        raise NotImplementedError


def check_radius(radius: float) -> None:
    if not radius > 0:
        raise InputError("it needs a radius above 0, in metres")
