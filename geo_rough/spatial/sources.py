"""Source names bound to data, each opened once and only when it is needed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ..core.classes import Classes
from ..errors import InputError, warn
from ..names import find_name
from .backend import Backend, BandInfo, Layer, RasterData
from .files.containers import raster_in_package
from .grid import Grid
from .raster.aligned import AlignedRaster
from .raster.band_names import same_band
from .raster.recoding import in_codes_of
from .rows import Cells, Features


def as_layer(data: Layer | RasterData, role: str) -> Layer:
    """Return the data if it is a layer with rows, or raise an error that names its `role`."""
    if not isinstance(data, Layer):
        raise InputError(f"{data.name} is a raster, but {role} must be a vector layer or a table")
    if not len(data):
        raise InputError(f"{data.name} is empty: it has no rows")
    return data


def as_raster(data: Layer | RasterData, role: str) -> RasterData:
    """Return the data if it is a raster, or raise an error that names its `role`."""
    if isinstance(data, Layer):
        raise InputError(f"{data.name} is a vector layer or a table, but {role} must be a raster")
    return data


@dataclass(frozen=True)
class TrainedRaster:
    """This records what a raster was like when a model was fitted."""

    bands: Sequence[str] = ()
    classes: Classes | None = None
    bad_bands: Sequence[int] | None = None
    """These are positions from 1. It is None where the raster is still the same one."""


class Sources:
    """This opens each source so that its bands and classes mean what they did in training."""

    def __init__(
        self,
        backend: Backend,
        references: Mapping[str, object],
        trained: Mapping[str, TrainedRaster] | None = None,
    ) -> None:
        self.backend = backend
        self.references = dict(references)
        self.trained = trained or {}
        self._stand_ins: dict[int, Layer | RasterData] = {}
        self._rasters: dict[str, RasterData] = {}
        self._aligned: dict[tuple[int, Grid], AlignedRaster] = {}
        self._selections: dict[tuple[int, str | None], Features] = {}

    def open(self, name: str) -> Layer | RasterData:
        """Return the data of a source, or whatever stands in for it."""
        data = self.backend.open(self.references[name], f"the source {name!r}")
        return self._stand_ins.get(id(data), data)

    def replacing(self, data: Layer | RasterData, stand_in: Layer | RasterData) -> "Sources":
        """Return the same sources, with `stand_in` wherever one of them opens as `data`."""
        other = Sources(self.backend, self.references, self.trained)
        other._stand_ins[id(data)] = stand_in
        return other

    def raster(self, name: str) -> RasterData:
        """Return a source as a raster, with its classes in the codes of training."""
        if name not in self._rasters:
            self.references[name] = raster_in_package(self.references[name])
            raster = as_raster(self.open(name), f"the source {name!r}")
            classes = self.trained.get(name, TrainedRaster()).classes
            if classes is not None:
                raster = in_codes_of(raster, classes, f"the model's {name!r}")
            self._rasters[name] = raster
        return self._rasters[name]

    def in_order(self, used: Collection[str]) -> list[str]:
        """Return some source names in order. The first raster among them gives the grid."""
        return [name for name in self.references if name in used]

    def aligned(self, name: str, cells: Cells) -> AlignedRaster:
        """Return a raster source as it is seen on the grid of some cells."""
        raster = self.raster(name)
        key = id(raster), cells.grid
        if key not in self._aligned:
            self._aligned[key] = AlignedRaster(raster, cells)
        return self._aligned[key]

    def band(self, name: str, band: int | str) -> BandInfo:
        """Return the band that a number or name meant in training."""
        raster = self.raster(name)
        trained = self.trained.get(name, TrainedRaster())
        names = list(trained.bands or (info.name for info in raster.bands))
        if isinstance(band, str):
            band = names.index(find_name(band, filter(None, names), "band", raster.name)) + 1
        if not 1 <= band <= len(names):
            raise InputError(f"{raster.name} has no band {band}; it has {len(names)}")
        info = same_band(raster, names, band - 1, f"the model's {name!r}")
        if names[band - 1] and not info.name and len(names) > 1:
            warn(f"{raster.name} lacks band names of the model, so those bands are taken in order")
        if info.bad and trained.bad_bands is not None and band not in trained.bad_bands:
            raise InputError(
                f"{raster.name} lists band {info.number} as bad, but the rules use it; "
                "fit the model again without that band"
            )
        return info

    def features(self, source: str | Layer, where: str | None) -> Features:
        """Return the features of a source, or of an open layer, that pass a filter."""
        if isinstance(source, str):
            layer = as_layer(self.open(source), f"the source {source!r}")
        else:
            layer = source
        key = id(layer), where
        if key not in self._selections:
            self._selections[key] = Features.source(self.backend, layer, where)
        return self._selections[key]
