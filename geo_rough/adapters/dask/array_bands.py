"""What an xarray object says of its bands, as the engine's `Dataset`."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...spatial.grid import Grid, Window
from ...spatial.raster.datasets import Handles, Layout, StoredBand
from ...spatial.raster.facts import Overrides
from ...spatial.raster.fills import sampled_places
from ...spatial.raster.stored import RasterFile
from .cluster import optional

current = threading.local()
"""The `window` and the `arrays` of the block that this thread is working on."""
AXES = (("y", "x"), ("lat", "lon"), ("latitude", "longitude"))
_FINEST_STEP = 2**20
"""Beyond this, float32 cannot show whether a number is a whole multiple of a scale."""


@dataclass(frozen=True, eq=False)
class ArrayBand:
    data: Any
    """A DataArray of rows by columns."""
    stored: StoredBand
    maybe_scaled: bool
    """Whether arithmetic may have applied its scale, and left the attribute behind."""


def bands_of(data: Any) -> list[ArrayBand]:
    """Return the bands of an array, or of a Dataset's variables, numbered from 1."""
    xarray = optional("xarray")
    if isinstance(data, xarray.Dataset):
        bands = [
            _changed(band, name=str(name) if each.size == band.data.size else band.stored.name)
            for name, each in data.items()
            if each.ndim > 1
            for band in bands_of(each)
        ]
        return [_changed(band, number=number) for number, band in enumerate(bands, 1)]
    data = data if isinstance(data, xarray.DataArray) else xarray.DataArray(data)
    if data.ndim not in (2, 3):
        raise InputError(f"an array has bands, rows and columns, not the shape {data.shape}")
    for axes in AXES:
        if set(axes) <= set(data.dims):
            data = data.transpose(..., *axes)
    layers = list(data) if data.ndim == 3 else [data]
    axis = data.dims[0] if data.ndim == 3 else "band"
    return [_band(layer, place, len(layers), axis) for place, layer in enumerate(layers)]


def _changed(band: ArrayBand, **changes: Any) -> ArrayBand:
    return replace(band, stored=replace(band.stored, **changes))


def _band(layer: Any, place: int, count: int, axis: str) -> ArrayBand:
    label = layer[axis].item() if axis in layer.coords and not layer[axis].ndim else None

    def attribute(*keys: str) -> Any:
        """rioxarray lists a value for each band of the file, and selecting bands keeps the list."""
        value = next((layer.attrs[key] for key in keys if key in layer.attrs), None)
        if not isinstance(value, list | tuple | np.ndarray):
            return value
        if isinstance(label, int) and "spatial_ref" in layer.coords and 0 < label <= len(value):
            return value[label - 1]
        return value[place] if len(value) == count else None

    # A single long_name describes the whole array, and no one band of it.
    listed = not isinstance(layer.attrs.get("long_name"), str)
    name = label if isinstance(label, str) else attribute("long_name") if listed else None
    nodata = attribute("_FillValue", "nodata", "missing_value", "nodatavals")
    stored = StoredBand(
        number=place + 1,
        name=str(name or "").strip(),
        unit=str(attribute("units") or ""),
        dtype=layer.dtype.name,
        nodata=None if nodata is None else float(nodata),
        scale=float(attribute("scales", "scale_factor") or 1),
        offset=float(attribute("offsets", "add_offset") or 0),
    )
    is_scaled = (stored.scale, stored.offset) != (1, 0)
    # Arithmetic drops the encoding, which says where an array was read from.
    maybe_scaled = is_scaled and layer.dtype.kind == "f" and "source" not in layer.encoding
    return ArrayBand(layer, stored, maybe_scaled)


@dataclass(frozen=True, eq=False)
class Blocks:
    """A raster whose cells are those of the block that this thread is working on."""

    name: str
    grid: Grid
    stored: Sequence[StoredBand]
    maybe_scaled: Sequence[bool]
    sampled: Sequence[Any]
    """Some rows of each band. Those of a Dask array are computed only if they are needed."""
    alpha: str | None

    @staticmethod
    def of(name: str, grid: Grid, bands: Sequence[ArrayBand], trained_bands: int) -> Blocks:
        """An array has no tag for alpha. It shows as one more band than the model knows."""
        stored = [band.stored for band in bands]
        is_alpha = len(stored) == trained_bands + 1 and len(stored) in (2, 4)
        is_alpha = is_alpha and trained_bands > 0 and stored[-1].name.casefold() in ("", "alpha")
        if is_alpha:
            stored[-1] = replace(stored[-1], tagged_alpha=True)
        rows, cols = sampled_places(grid, len(bands))
        sampled = [band.data.data[rows][:, cols] for band in bands]
        scaled = [band.maybe_scaled for band in bands]
        return Blocks(name, grid, stored, scaled, sampled, "mask" if is_alpha else None)

    def as_raster(self) -> RasterFile:
        handles = Handles(self, lambda: self)
        return RasterFile(self.name, handles, Overrides(alpha=self.alpha), sample=self._sample)

    def _sample(self) -> list[Array]:
        arrays = optional("dask").compute(*self.sampled)
        return [self._as_stored(index, np.asarray(each)) for index, each in enumerate(arrays)]

    def layout(self) -> Layout:
        return Layout(self.grid, self.stored)

    def tags(self, domain: str = "", band: int = 0) -> Mapping[str, str]:
        return {}

    def as_vrt(self) -> str:
        return "<VRTDataset/>"

    def read(self, bands: Sequence[int], window: Window) -> Sequence[Array]:
        place = window.within(current.window)
        arrays = current.arrays[self.name]
        return [self._as_stored(band - 1, arrays[band - 1][place]) for band in bands]

    def read_mask(self, band: int, window: Window) -> Array:
        return np.ones(window.shape, np.uint8)

    def close(self) -> None:
        """The array is the caller's."""

    def _as_stored(self, index: int, values: Array) -> Array:
        """Stored numbers are whole. Those that were scaled by hand are whole steps of the scale."""
        if not self.maybe_scaled[index]:
            return values
        band = self.stored[index]
        known = np.isfinite(values)
        if not (values[known] % 1).any():
            return values
        steps = (values.astype(np.float64) - band.offset) / band.scale
        whole = np.rint(steps)
        odd = (np.abs(steps - whole) > 0.05) | (np.abs(whole) > _FINEST_STEP)
        if odd[known & (values != 0) & (values != band.nodata)].any():
            raise InputError(
                f"{self.name} has a scale_factor of {band.scale:g}, but its values are not whole, "
                "so it may have been scaled already; apply any scale yourself, and remove the "
                "attributes scale_factor, add_offset, scales and offsets"
            )
        return np.where(values == band.nodata, values, whole).astype(values.dtype)
