"""Source names bound to data, each opened once and only when it is needed."""

from collections.abc import Mapping, Sequence

from ..errors import InputError, counted, find_name, listing, warn
from .backend import Backend, BandInfo, Layer, RasterData
from .grid import Grid
from .placed import Features
from .rasters import AlignedRaster


def as_layer(data: Layer | RasterData, role: str) -> Layer:
    if not isinstance(data, Layer):
        raise InputError(f"{data.name} is a raster, but {role} must be a vector layer or a table")
    if not len(data):
        raise InputError(f"{data.name} is empty: it has no rows")
    return data


def as_raster(data: Layer | RasterData, role: str) -> RasterData:
    if isinstance(data, Layer):
        raise InputError(f"{data.name} is a vector layer or a table, but {role} must be a raster")
    return data


def all_named(bands: Sequence[str]) -> bool:
    return all(bands) and len(set(bands)) == len(bands)


class Sources:
    """`trained_bands` holds the band names that each raster had when a model was fitted."""

    def __init__(
        self,
        backend: Backend,
        references: Mapping[str, object],
        trained_bands: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.backend, self.references = backend, dict(references)
        self._trained_bands = trained_bands or {}
        self._stand_ins: dict[int, Layer | RasterData] = {}
        self._aligned: dict[tuple[int, Grid], AlignedRaster] = {}
        self._selections: dict[tuple[int, str | None], Features] = {}

    def open(self, name: str) -> Layer | RasterData:
        data = self.backend.open(self.references[name], f"the source {name!r}")
        return self._stand_ins.get(id(data), data)

    def replacing(self, data: Layer | RasterData, stand_in: Layer | RasterData) -> "Sources":
        other = Sources(self.backend, self.references, self._trained_bands)
        other._stand_ins[id(data)] = stand_in
        return other

    def raster(self, name: str) -> RasterData:
        return as_raster(self.open(name), f"the source {name!r}")

    def aligned(self, name: str, grid: Grid) -> AlignedRaster:
        raster = self.raster(name)
        if (id(raster), grid) not in self._aligned:
            self._aligned[id(raster), grid] = AlignedRaster(self.backend, raster, grid)
        return self._aligned[id(raster), grid]

    def band(self, name: str, band: int | str) -> BandInfo:
        """The band that a number or name meant in training: by name where both files have names."""
        raster = self.raster(name)
        now = [info.name for info in raster.bands]
        then = list(self._trained_bands.get(name) or now)
        if isinstance(band, str):
            band = then.index(find_name(band, filter(None, then), "band", raster.name)) + 1
        if not 1 <= band <= len(then):
            raise InputError(f"{raster.name} has no band {band}; it has {len(then)}")
        if now != then and all_named(now) and all_named(then) and len(now) + len(then) > 2:
            return raster.bands[now.index(find_name(then[band - 1], now, "band", raster.name))]
        if len(now) != len(then):
            raise InputError(
                f"{raster.name} has {counted(len(now), 'band')}, but the model's {name!r} had "
                f"{len(then)}; give a raster with the same bands"
            )
        if now != then and any(then):
            warn(
                f"{raster.name} lacks the band names {listing(then)}, "
                "so its bands are taken in order"
            )
        return raster.bands[band - 1]

    def features(self, source: str | Layer, where: str | None) -> Features:
        layer = (
            as_layer(self.open(source), f"the source {source!r}")
            if isinstance(source, str)
            else source
        )
        if (id(layer), where) not in self._selections:
            self._selections[id(layer), where] = Features.source(self.backend, layer, where)
        return self._selections[id(layer), where]
