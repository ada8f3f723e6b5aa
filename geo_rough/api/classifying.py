"""classify and mosaic."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack

from ..adapters.backend import GeoBackend
from ..adapters.dask.arrays import classify_arrays, is_array
from ..adapters.dask.cluster import cluster
from ..core.binning.methods import Bins
from ..core.column import Category
from ..errors import InputError
from ..names import listing
from ..options import request_from
from ..progress import SILENT, Progress
from ..spatial.kinds.base import VectorAttribute
from ..workflow.classify.job import classify_job
from ..workflow.classify.layer import classify_layer
from ..workflow.classify.mosaic import mosaic_job
from ..workflow.classify.request import Classification
from ..workflow.classify.result import Result
from ..workflow.classify.tiler import portable
from ..workflow.model.model import Model
from .arguments import ModelOrPath, RebindOptions, lasting, model_in, rebinding_of
from .facades import with_fields


class ClassifyOptions(RebindOptions, TypedDict, total=False):
    """See docs/python.md."""

    outputs: Sequence[str]
    mask: object
    grid: object
    cell_size: float | None
    fill_gaps: bool
    partial: bool
    cog: bool
    threads: int | None
    tile_size: int | None
    majority: int | None
    score: Category | None
    zones: Bins | Sequence[float] | str | None


def _job(options: Mapping[str, Any], **more: Any) -> Classification:
    data = {key: lasting(options.get(key)) for key in ("mask", "grid")}
    return request_from(Classification, options, rebinding=rebinding_of(options), **data, **more)


def classify(
    model: ModelOrPath,
    layer: object = None,
    *,
    output: str | os.PathLike[str] | None = None,
    scheduler: object = None,
    crs: str | None = None,
    progress: Progress = SILENT,
    **options: Unpack[ClassifyOptions],
) -> Any:
    """Classify a layer, or with none a grid.

    A layer comes back as a (Geo)DataFrame with the `gr_` fields, and is written too if there is
    an `output`. A grid needs an `output`, and gives a summary of the rasters written. Dask frames
    and arrays come back lazy; `crs` is that of an array's coordinates.
    """
    fitted = model_in(model)
    arrays = is_array(layer) or any(map(is_array, (options.get("sources") or {}).values()))
    if (arrays or hasattr(layer, "map_partitions")) and output is not None:
        raise InputError("a lazy result has no output; write it with Dask or xarray")
    if arrays:
        return classify_arrays(fitted, layer, _job(options), crs)
    job = _job(options, layer=layer, output=output)
    if hasattr(layer, "map_partitions"):
        return _classify_partitions(fitted, layer, job)
    with GeoBackend() as backend, cluster(scheduler) as spread:
        result = classify_job(backend, fitted, job, progress, spread)
    return with_fields(layer, result.copy.layer, result.copy.fields) if result.copy else result


def _partition(model: Model, job: Classification, empty: Any, frame: Any) -> Any:
    if not len(frame):
        return empty
    with GeoBackend() as backend:
        done = classify_layer(backend, model, replace(job, layer=frame)).copy
    return with_fields(frame, None, done.fields if done else {}).astype(empty.dtypes.to_dict())


def _classify_partitions(model: Model, frame: Any, job: Classification) -> Any:
    if own := [a.name for a in model.used if isinstance(a, VectorAttribute) and a.source is None]:
        raise InputError(f"{listing(own)} looks at the whole layer, so it cannot be split up")
    if job.score is not None and not (job.zones and job.zones.breaks):
        raise InputError("each partition would get other zones; give breaks")
    rules = model.rules
    label = {bool: "boolean", int: "Int64"}.get(type(rules.classes[-1]), "string")
    kinds = {"cf": "float64", "score": "float64", "rule": "Int64", "conflict": "boolean"}
    kinds |= dict.fromkeys(("class", "lower", "upper"), label)
    contents = job.contents(rules)
    contents.insert(len(contents) - 2 * (job.score is not None), "name" * bool(rules.names))
    types = {f"gr_{content}": kinds.get(content, "string") for content in filter(None, contents)}
    empty = with_fields(frame._meta, None, {}).assign(**dict.fromkeys(types)).astype(types)
    work = partial(_partition, *portable(model, replace(job, layer=None)), empty)
    return frame.map_partitions(work, meta=empty)


def mosaic(
    model: ModelOrPath,
    rasters: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    source: str | None = None,
    scheduler: object = None,
    progress: Progress = SILENT,
    **options: Unpack[ClassifyOptions],
) -> Result:
    """Classify many rasters as one scene, into a folder. Run again, it does only what is left."""
    paths = [rasters] if isinstance(rasters, str | os.PathLike) else rasters
    with GeoBackend() as backend, cluster(scheduler) as spread:
        job = _job(options, output=output)
        return mosaic_job(backend, model_in(model), paths, job, source, progress, spread)
