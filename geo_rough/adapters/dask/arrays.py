"""Classifying xarray and Dask arrays, lazily. Each block goes through the usual tile function."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...names import listing
from ...spatial.backend import Backend
from ...spatial.grid import Grid, Window
from ...spatial.kinds import Aspect, Band, ClassDistance, Field, Focal, NormalizedDifference, Slope
from ...workflow.classify.request import Classification
from ...workflow.classify.tiler import Tiler, portable
from ...workflow.model.model import Model
from .. import projections
from ..backend import GeoBackend
from .array_bands import AXES, Blocks, bands_of, current
from .cluster import Remote, optional

_FOR_FIELDS = "array"
"""The source name of an array whose bands stand for the fields of a table's rules."""


def is_array(data: object) -> bool:
    return type(data).__module__.partition(".")[0] in ("xarray", "dask", "numpy") and not hasattr(
        data, "columns"
    )


def _grid(data: Any, crs: str | None, model: Model) -> Grid:
    height, width = data.shape[-2:]
    axes = [data[name] for name in data.dims[-2:] if name in data.coords]
    if len(axes) < 2 or min(height, width) < 2:
        if placed := [
            a.name for a in model.used if type(a) not in (Band, Field, Focal, NormalizedDifference)
        ]:
            raise InputError(
                f"{listing(placed)} needs a place, so give an xarray with x and y coordinates"
            )
        return Grid(width, height, (1, 0, 0, 0, -1, 0))
    (top, down), (left, across) = (
        (float(axis[0]), float(axis[-1] - axis[0]) / (axis.size - 1)) for axis in axes
    )
    mappings = (each.attrs.get("crs_wkt") for each in data.coords.values())
    crs = crs or data.attrs.get("crs") or next(filter(None, mappings), None)
    if not crs and tuple(data.dims[-2:]) in AXES[1:]:
        crs = "EPSG:4326"
    transform = across, 0, left - across / 2, 0, down, top - down / 2
    return Grid(width, height, transform, crs and projections.full_text(str(crs)))


def _by_source(model: Model, data: Any) -> dict[str, Any]:
    """The model's only raster, or a Dataset's variables under their own names."""
    rasters = model.rasters
    if not rasters:
        return {_FOR_FIELDS: data}
    if model.only_raster:
        return dict.fromkeys(rasters, data)
    if named := {name: data[name] for name in rasters if name in getattr(data, "data_vars", ())}:
        return named
    raise InputError(
        f"say which of the model's rasters an array is, in `sources`: {listing(rasters)}"
    )


def _halo(model: Model, job: Classification, lazy: Mapping[str, Any]) -> int:
    reach = [0]
    for each in (a for a in model.used if not lazy.keys().isdisjoint(a.sources.values())):
        if isinstance(each, ClassDistance):
            raise InputError(f"{each.name!r} needs its whole raster, so give that as a file")
        reach.append(
            each.size // 2 if isinstance(each, Focal) else isinstance(each, Slope | Aspect)
        )
    return max(reach) + (job.majority or 0) // 2


def _block_function(
    backend: Backend, model: Model, job: Classification, counts: Mapping[str, int]
) -> Any:
    tiler = Tiler(backend, model, job)

    def classify(item: tuple[Window, Window, Sequence[Array]]) -> Array:
        window, current.window, bands = item
        rest = iter(bands)
        current.arrays = {
            name: [next(rest) for _ in range(count)] for name, count in counts.items()
        }
        try:
            arrays = tiler(window).arrays
        finally:
            current.arrays = None
        joined = np.empty(window.shape, [(name, each.dtype) for name, each in arrays.items()])
        for name, each in arrays.items():
            joined[name] = each
        return joined

    return classify


def _block(
    halo: int, chunks: Any, remote: Remote, *bands: Array, block_id: tuple[int, int]
) -> Array:
    (row, height), (col, width) = (
        (sum(sizes[:n]), sizes[n]) for sizes, n in zip(chunks, block_id, strict=True)
    )
    window = Window(row, col, height, width)
    return np.asarray(remote((window, window.grown(halo), bands)))


def classify_arrays(model: Model, data: Any, job: Classification, crs: str | None) -> Any:
    """A Dataset with a variable for each output. Nothing is computed until it is asked for."""
    xarray, dask_array = optional("xarray"), optional("dask.array")
    given = {**({} if data is None else _by_source(model, data)), **job.rebinding.sources}
    lazy = {name: bands_of(each) for name, each in given.items() if is_array(each)}
    bands = [band.data for each in lazy.values() for band in each]
    if len({band.shape for band in bands}) != 1:
        raise InputError("the arrays differ in shape; put them on one grid first")
    if job.score is not None and not (job.zones and job.zones.breaks):
        raise InputError(
            "zones cannot be chosen from scores that are not computed yet; give breaks"
        )
    xarray.align(*bands, join="exact", copy=False)
    grid, halo = _grid(bands[0], crs, model), _halo(model, job, lazy)
    trained = {name: len(source.bands) for name, source in model.sources.items()}
    rasters = {
        name: Blocks.of(name, grid, each, trained.get(name, 0)) for name, each in lazy.items()
    }
    job = replace(
        job,
        grid=next(iter(rasters.values())),
        rebinding=replace(job.rebinding, sources=given | rasters),
    )
    with GeoBackend() as backend:
        tiler = Tiler(backend, model, job)
    counts = {name: len(each) for name, each in lazy.items()}
    model, job = portable(model, job, tiler)
    remote = Remote(partial(_block_function, model=model, job=job, counts=counts))
    # As a task of its own, it is sent to each worker once, and not with every block.
    shared = optional("dask").delayed(remote, traverse=False)
    chunks = dask_array.asarray(bands[0].data).chunks
    chunks = tuple(dask_array.overlap.ensure_minimum_chunksize(halo, each) for each in chunks)
    arrays = [dask_array.asarray(band.data).rechunk(chunks) for band in bands]
    arrays = [dask_array.overlap.overlap(each, halo, 0) for each in arrays] if halo else arrays
    dtype = np.dtype([(content, style.values.dtype) for content, style in tiler.styles.items()])
    results = dask_array.map_blocks(
        partial(_block, halo, chunks), shared, *arrays, chunks=chunks, meta=np.empty((0, 0), dtype)
    )
    variables = {
        content: (
            bands[0].dims,
            results[content],
            {"nodata": style.nodata, "legend": {code: e.name for code, e in style.legend.items()}},
        )
        for content, style in tiler.styles.items()
    }
    return xarray.Dataset(
        variables, {k: v for k, v in bands[0].coords.items() if v.ndim or "crs_wkt" in v.attrs}
    )
