"""Where the cells of an xarray object lie."""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...spatial.grid import NO_TRANSFORM, Grid
from .. import projections

_DEGREE_AXES = (("lat", "lon"), ("latitude", "longitude"))
AXES = (("y", "x"), *_DEGREE_AXES)
"""The names that the dimensions of rows and of columns go by."""
_ROUNDING_CELLS = 1e-6
_MAX_MISFIT_CELLS = 0.5


def is_grid_mapping(variable: Any) -> bool:
    """Return whether a variable only holds a CRS or a transform, as CF and rioxarray write them."""
    return variable.ndim == 0 and not variable.attrs.keys().isdisjoint(("crs_wkt", "GeoTransform"))


def has_place(layer: Any) -> bool:
    """Return whether a DataArray of rows by columns says where its cells lie."""
    return _transform(layer) is not None


def grid_of(layer: Any, crs: str | None = None) -> Grid:
    """Return the grid of a DataArray of rows by columns. A `crs` replaces the array's own."""
    height, width = layer.shape
    transform = _transform(layer)
    if transform is None:
        return Grid(width, height, NO_TRANSFORM)
    crs = crs or _own_crs(layer)
    return Grid(width, height, transform, projections.full_text(str(crs)) if crs else None)


def check_even(layer: Any, name: str) -> None:
    """Raise an InputError if no grid fits the coordinates, as when rows were picked out."""
    for dimension in layer.dims:
        centres = _centres(layer, dimension)
        if centres is None or len(centres) < 2:
            continue
        even = np.linspace(centres[0], centres[-1], len(centres))
        if np.abs(centres - even).max() >= _MAX_MISFIT_CELLS * abs(even[1] - even[0]):
            raise InputError(
                f"the {dimension} coordinates of {name} are not evenly spaced; "
                "put it on a regular grid first"
            )


def _mapping_attribute(layer: Any, key: str) -> Any:
    for coordinate in layer.coords.values():
        if coordinate.attrs.get(key):
            return coordinate.attrs[key]
    return None


def _own_crs(layer: Any) -> Any:
    crs = layer.attrs.get("crs") or _mapping_attribute(layer, "crs_wkt")
    if not crs and tuple(layer.dims) in _DEGREE_AXES:
        return "EPSG:4326"
    return crs


def _centres(layer: Any, dimension: str) -> Array | None:
    if dimension not in layer.coords or layer[dimension].dtype.kind not in "iuf":
        return None
    return np.asarray(layer[dimension], np.float64)


def _transform(layer: Any) -> tuple[float, ...] | None:
    """Return the transform that rioxarray noted, unless the coordinates now say otherwise.

    The noted one is the file's to the last digit, but slicing an array leaves it out of date.
    """
    noted = _noted_transform(layer)
    fitted = _upright_transform(layer, noted) or _rotated_transform(layer)
    if noted is None or fitted is None:
        return noted or fitted
    cell_size = np.hypot(noted[0], noted[3])
    agree = np.allclose(noted, fitted, rtol=0, atol=_ROUNDING_CELLS * cell_size)
    return noted if agree else fitted


def _noted_transform(layer: Any) -> tuple[float, ...] | None:
    text = _mapping_attribute(layer, "GeoTransform")
    if not isinstance(text, str):
        return None
    c, a, b, f, d, e = map(float, text.split())
    return a, b, c, d, e, f


def _upright_transform(layer: Any, noted: tuple[float, ...] | None) -> tuple[float, ...] | None:
    y = _centres(layer, layer.dims[0])
    x = _centres(layer, layer.dims[1])
    if x is None or y is None:
        return None
    across = _step(x, noted[0] if noted else None)
    down = _step(y, noted[4] if noted else None)
    if not across or not down:
        return None
    return across, 0, float(x[0]) - across / 2, 0, down, float(y[0]) - down / 2


def _step(centres: Array, of_lone_cell: float | None) -> float | None:
    if len(centres) == 1:
        return of_lone_cell
    return float(centres[-1] - centres[0]) / (len(centres) - 1)


def _rotated_transform(layer: Any) -> tuple[float, ...] | None:
    """Return the transform of `xc` and `yc`, where rioxarray puts a rotated grid's centres."""
    if "xc" not in layer.coords or "yc" not in layer.coords or min(layer.shape) < 2:
        return None
    transform: list[float] = []
    for name in ("xc", "yc"):
        centres = layer[name].broadcast_like(layer).transpose(*layer.dims)
        first = float(centres[0, 0])
        across = (float(centres[0, -1]) - first) / (layer.shape[1] - 1)
        down = (float(centres[-1, 0]) - first) / (layer.shape[0] - 1)
        transform += [across, down, first - across / 2 - down / 2]
    return tuple(transform)
