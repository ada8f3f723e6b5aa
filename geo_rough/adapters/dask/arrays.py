"""Classifying xarray and Dask arrays, lazily. Each block goes through the usual tile function."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...core.arrays import Array
from ...errors import InputError
from ...names import listing
from ...spatial.backend import Backend
from ...spatial.grid import Window
from ...workflow.classify.request import Classification
from ...workflow.classify.tiler import Tiler, portable
from ...workflow.model.model import Model
from ..backend import GeoBackend
from .array_bands import ArrayBand, bands_of, check_one_grid
from .array_datasets import BlockedArray
from .array_grid import check_even, grid_of, has_place, is_grid_mapping
from .cluster import Remote, optional

Chunks: TypeAlias = tuple[tuple[int, ...], ...]
"""The heights of the blocks, and their widths."""

_FOR_FIELDS = "array"
"""The source name of an array whose bands stand for the fields of a table's rules."""


class _Task(NamedTuple):
    """One block to classify."""

    window: Window
    halo: int
    bands: Sequence[Array]
    """The bands of each array in turn, over the window and its halo."""


def is_array(data: object) -> bool:
    """Return whether some data is an array or a Dataset of xarray, Dask or NumPy."""
    library = type(data).__module__.partition(".")[0]
    return library in ("xarray", "dask", "numpy") and not hasattr(data, "columns")


def classify_arrays(model: Model, data: Any, job: Classification, crs: str | None) -> Any:
    """Return a Dataset with a variable for each output. Nothing is computed until it is asked for.

    Parameters
    ----------
    model : Model
    data : array, Dataset or None
        It stands for the model's raster. The job's sources may hold more arrays.
    job : Classification
    crs : str or None
        The CRS of the arrays' coordinates, in place of their own.
    """
    sources = _by_source(model, data) | dict(job.rebinding.sources)
    bands_by_source = {name: bands_of(array) for name, array in sources.items() if is_array(array)}
    bands = [band for own_bands in bands_by_source.values() for band in own_bands]
    check_one_grid(bands)
    if job.score is not None and not (job.zones and job.zones.breaks):
        raise InputError(
            "zones cannot be chosen from scores that are not computed yet; give breaks"
        )
    first_layer = bands[0].data
    _check_placed(model, first_layer)
    halo = _halo(model, job, list(bands_by_source))

    grid = grid_of(first_layer, crs)
    rasters = {}
    for name, own_bands in bands_by_source.items():
        trained_bands = len(model.sources[name].bands) if name in model.sources else 0
        rasters[name] = BlockedArray(name, grid, own_bands, trained_bands)
    rebinding = replace(job.rebinding, sources=sources | rasters)
    job = replace(job, grid=next(iter(rasters.values())), rebinding=rebinding)
    with GeoBackend() as backend:
        tiler = Tiler(backend, model, job)

    model, job = portable(_without_training_arrays(model, list(rasters)), job, tiler)
    remote = Remote(partial(_block_function, model=model, job=job))
    dtype = np.dtype([(content, style.values.dtype) for content, style in tiler.styles.items()])
    results = _map_blocks(remote, bands, halo, dtype)
    return _as_dataset(results, tiler, first_layer)


def _by_source(model: Model, data: Any) -> dict[str, Any]:
    """Return an array as the model's only raster, or a Dataset's variables by their own names."""
    if data is None:
        return {}
    if not model.rasters:
        return {_FOR_FIELDS: data}
    if model.only_raster:
        return dict.fromkeys(model.rasters, data)
    variables = getattr(data, "data_vars", ())
    named = {name: data[name] for name in model.rasters if name in variables}
    if not named:
        raise InputError(
            f"say which of the model's rasters an array is, in `sources`: {listing(model.rasters)}"
        )
    return named


def _check_placed(model: Model, layer: Any) -> None:
    placed = [attribute.name for attribute in model.used if attribute.needs_place]
    if not placed:
        return
    if not has_place(layer):
        raise InputError(
            f"{listing(placed)} needs a place, so give an xarray with x and y coordinates"
        )
    check_even(layer, "the array")


def _halo(model: Model, job: Classification, array_names: Sequence[str]) -> int:
    """Return how many cells around a block its results depend on."""
    halo = 0
    for attribute in model.used:
        if not any(source in array_names for source in attribute.sources.values()):
            continue
        if attribute.needs_whole_raster:
            raise InputError(f"{attribute.name!r} needs its whole raster, so give that as a file")
        halo = max(halo, attribute.halo)
    return halo + (job.majority or 0) // 2


def _without_training_arrays(model: Model, rebound: Sequence[str]) -> Model:
    """Return the model without the arrays that others replace, so that no worker is sent them."""
    sources = dict(model.sources)
    for name, source in model.sources.items():
        if name in rebound and is_array(source.reference):
            sources[name] = replace(source, reference=None)
    return replace(model, sources=sources)


def _block_function(
    backend: Backend, model: Model, job: Classification
) -> Callable[[_Task], Array]:
    """Return the function that gives a block's outputs, as the fields of one structured array."""
    tiler = Tiler(backend, model, job)
    rasters = [data for data in job.rebinding.sources.values() if isinstance(data, BlockedArray)]

    def classify(task: _Task) -> Array:
        bands = iter(task.bands)
        with ExitStack() as stack:
            for raster in rasters:
                own_bands = list(islice(bands, raster.band_count))
                stack.enter_context(raster.holding(task.window.grown(task.halo), own_bands))
            outputs = tiler(task.window).arrays
        return _structured(outputs, task.window)

    return classify


def _structured(outputs: Mapping[str, Array], window: Window) -> Array:
    dtype = [(content, values.dtype) for content, values in outputs.items()]
    joined = np.empty(window.shape, dtype)
    for content, values in outputs.items():
        joined[content] = values
    return joined


def _map_blocks(remote: Remote, bands: Sequence[ArrayBand], halo: int, dtype: Any) -> Any:
    """Return the Dask array of the results, in the chunks of the first band."""
    dask_array = optional("dask.array")
    arrays = [dask_array.asarray(band.data.data) for band in bands]
    chunks = tuple(
        dask_array.overlap.ensure_minimum_chunksize(halo, sizes) for sizes in arrays[0].chunks
    )
    arrays = [array.rechunk(chunks) for array in arrays]
    if halo:
        arrays = [dask_array.overlap.overlap(array, halo, 0) for array in arrays]
    # As a task of its own, it is sent to each worker once, and not with every block.
    shared = optional("dask").delayed(remote, traverse=False)
    return dask_array.map_blocks(
        partial(_classify_block, halo, chunks),
        shared,
        *arrays,
        chunks=chunks,
        meta=np.empty((0, 0), dtype),
    )


def _classify_block(
    halo: int, chunks: Chunks, remote: Remote, *bands: Array, block_id: tuple[int, int]
) -> Array:
    heights, widths = chunks
    down, across = block_id
    window = Window(sum(heights[:down]), sum(widths[:across]), heights[down], widths[across])
    return np.asarray(remote(_Task(window, halo, bands)))


def _as_dataset(results: Any, tiler: Tiler, layer: Any) -> Any:
    """Return the fields of the results as a Dataset, on the coordinates of an input's layer."""
    variables = {}
    for content, style in tiler.styles.items():
        legend = {code: entry.name for code, entry in style.legend.items()}
        attributes = {"nodata": style.nodata, "legend": legend}
        variables[content] = (layer.dims, results[content], attributes)
    coordinates = {
        name: coordinate
        for name, coordinate in layer.coords.items()
        if coordinate.ndim or is_grid_mapping(coordinate)
    }
    return optional("xarray").Dataset(variables, coordinates)
