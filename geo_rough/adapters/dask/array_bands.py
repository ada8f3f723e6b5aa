"""The bands of an xarray object, with what their attributes say of names, nodata and scales."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...spatial.raster.datasets import StoredBand
from .array_grid import AXES, is_grid_mapping
from .cluster import optional

_MAX_STEPS = 2**20
"""Beyond this, float32 cannot show whether a number is a whole multiple of a scale."""
_STEP_TOLERANCE = 0.05
_RIOXARRAY_VARIABLE = re.compile(r"band_(\d+|data)")
"""The names that rioxarray makes up for a file's bands."""


@dataclass(frozen=True)
class Storage:
    """How the values of an array's band stand for physical ones."""

    band: StoredBand
    maybe_scaled: bool
    """Whether arithmetic may have applied its scale, and left the attribute behind."""

    def stored_numbers(self, values: Array, raster_name: str) -> Array:
        """Return some of the band's values as a file would store them.

        Stored numbers are whole. Those that were scaled by hand are whole steps of the scale, and
        are turned back, so that the scale is applied only once.
        """
        if not self.maybe_scaled:
            return values
        band = self.band
        is_known = np.isfinite(values)
        if not (values[is_known] % 1).any():
            return values
        steps = (values.astype(np.float64) - band.offset) / band.scale
        whole = np.rint(steps)
        is_off_step = (np.abs(steps - whole) > _STEP_TOLERANCE) | (np.abs(whole) > _MAX_STEPS)
        if is_off_step[is_known & (values != 0) & (values != band.nodata)].any():
            raise InputError(
                f"{raster_name} has a scale_factor of {band.scale:g}, but its values are not "
                "whole, so it may have been scaled already; apply any scale yourself, and remove "
                "the attributes scale_factor, add_offset, scales and offsets"
            )
        return np.where(values == band.nodata, values, whole).astype(values.dtype)


@dataclass(frozen=True, eq=False)
class ArrayBand:
    """One band of an array, or one variable of a Dataset."""

    data: Any
    """A DataArray of rows by columns."""
    storage: Storage

    @property
    def name(self) -> str:
        """The band's name, which may be empty."""
        return self.storage.band.name

    def changed(self, **changes: Any) -> "ArrayBand":
        """Return the band with other values for some fields of its `StoredBand`."""
        stored = replace(self.storage.band, **changes)
        return replace(self, storage=replace(self.storage, band=stored))


def bands_of(data: Any) -> list[ArrayBand]:
    """Return the bands of an array, or of a Dataset's variables, numbered from 1."""
    xarray = optional("xarray")
    if isinstance(data, xarray.Dataset):
        return _bands_of_dataset(data)
    if isinstance(data, xarray.DataArray):
        return _bands_of_array(data)
    return _bands_of_array(xarray.DataArray(data))


def check_one_grid(bands: Sequence[ArrayBand]) -> None:
    """Raise an InputError unless all the bands have the same shape and coordinates."""
    if len({band.data.shape for band in bands}) != 1:
        raise InputError("the arrays differ in shape; put them on one grid first")
    try:
        optional("xarray").align(*(band.data for band in bands), join="exact", copy=False)
    except ValueError:
        raise InputError("the arrays differ in coordinates; put them on one grid first") from None


def _bands_of_dataset(dataset: Any) -> list[ArrayBand]:
    # Unless it is asked otherwise, xarray reads netCDF's CRS and cell edges as data variables.
    cell_edges = [axis.attrs.get("bounds") for axis in dataset.coords.values()]
    dataset = dataset.set_coords(
        [name for name, array in dataset.items() if is_grid_mapping(array) or name in cell_edges]
    )
    bands = []
    for name, array in dataset.items():
        if array.ndim < 2:
            continue
        if "crs" in dataset.attrs and "crs" not in array.attrs:
            array = array.assign_attrs(crs=dataset.attrs["crs"])
        bands += _bands_of_variable(str(name), array)
    if not bands:
        raise InputError("the Dataset has no variable with rows and columns")
    return [band.changed(number=number) for number, band in enumerate(bands, 1)]


def _bands_of_variable(name: str, array: Any) -> list[ArrayBand]:
    """Return a variable's bands. A lone one takes the variable's name, unless that is made up."""
    bands = _bands_of_array(array)
    if len(bands) > 1 or (bands[0].name and _RIOXARRAY_VARIABLE.fullmatch(name)):
        return bands
    return [bands[0].changed(name=name)]


def _bands_of_array(array: Any) -> list[ArrayBand]:
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(f"an array has bands, rows and columns, not the shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"an array must hold real numbers, not {array.dtype}")
    for axes in AXES:
        if set(axes) <= set(array.dims):
            array = array.transpose(..., *axes)
    if array.ndim == 2:
        return [_BandAttributes(array, "band", place=0, count=1).band()]
    return [
        _BandAttributes(layer, array.dims[0], place, len(array)).band()
        for place, layer in enumerate(array)
    ]


@dataclass(frozen=True, eq=False)
class _BandAttributes:
    """The attributes of one layer, which lies at `place` among `count` along its array's `axis`."""

    layer: Any
    axis: str
    place: int
    count: int

    def band(self) -> ArrayBand:
        """Return the layer as a band, with its name, unit, nodata and scale."""
        layer = self.layer
        if layer.dtype.kind == "b":
            # The result of a comparison keeps the scale and nodata of what was compared.
            stored = StoredBand(number=self.place + 1, name=self._name(), dtype="uint8")
            return ArrayBand(layer.astype("uint8"), Storage(stored, maybe_scaled=False))
        nodata = self._first_of("_FillValue", "nodata", "missing_value", "nodatavals")
        stored = StoredBand(
            number=self.place + 1,
            name=self._name(),
            unit=str(self._first_of("units") or ""),
            dtype=layer.dtype.name,
            nodata=None if nodata is None else float(nodata),
            scale=float(self._first_of("scales", "scale_factor") or 1),
            offset=float(self._first_of("offsets", "add_offset") or 0),
        )
        has_scale = stored.scale != 1 or stored.offset != 0
        # Arithmetic drops the encoding, which says where an array was read from.
        maybe_scaled = has_scale and layer.dtype.kind == "f" and "source" not in layer.encoding
        return ArrayBand(layer, Storage(stored, maybe_scaled))

    def _label(self) -> object:
        """Return the layer's coordinate along the axis of bands, if it has one."""
        if self.axis not in self.layer.coords or self.layer[self.axis].ndim:
            return None
        return self.layer[self.axis].item()

    def _name(self) -> str:
        label = self._label()
        if isinstance(label, str):
            return label.strip()
        if self.count > 1 and isinstance(self.layer.attrs.get("long_name"), str):
            # A single long_name describes the whole array, and no one band of it.
            return ""
        return str(self._first_of("long_name") or "").strip()

    def _first_of(self, *keys: str) -> Any:
        """Return this band's value of the first of some attributes that the layer has."""
        attributes = self.layer.attrs
        value = next((attributes[key] for key in keys if key in attributes), None)
        if not isinstance(value, list | tuple | np.ndarray):
            return value
        # rioxarray lists a value for each band of the file, and selecting bands keeps the list.
        label = self._label()
        is_from_rioxarray = "spatial_ref" in self.layer.coords
        if is_from_rioxarray and isinstance(label, int) and 0 < label <= len(value):
            return value[label - 1]
        return value[self.place] if len(value) == self.count else None
