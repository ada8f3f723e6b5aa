"""Classifying a Dask frame, one partition at a time."""

from dataclasses import replace
from functools import partial
from typing import Any

from ..adapters.backend import GeoBackend
from ..errors import InputError
from ..names import listing
from ..workflow import Classification, classify_job, empty_fields, portable
from ..workflow import Model as EngineModel
from .facades import Model
from .frames import with_results

_NULLABLE_DTYPES = {"b": "boolean", "i": "Int64", "u": "Int64", "f": "float64"}
"""By NumPy's letter for each kind of value."""


def classify_partitions(model: Model, frame: Any, request: Classification) -> Any:
    """Return a lazy copy of a Dask frame with the results' fields."""
    whole = [attribute.name for attribute in model.used if attribute.needs_whole_layer]
    if whole:
        raise InputError(f"{listing(whole)} looks at the whole layer, so it cannot be split up")
    if request.score is not None and not (request.zones and request.zones.breaks):
        raise InputError("each partition would get other zones; give breaks")
    fields = empty_fields(model, request)
    empty = with_results(frame._meta, fields, model.class_dtype)
    empty = empty.astype({name: _nullable(empty[name].dtype) for name in fields})
    portable_model, request = portable(model, request)
    work = partial(_classify_partition, portable_model, request, model.class_dtype, empty)
    return frame.map_partitions(work, meta=empty)


def _nullable(dtype: Any) -> Any:
    """Return a dtype that every partition can have, whether or not it has missing values."""
    if dtype.name == "category":
        return dtype
    return _NULLABLE_DTYPES.get(dtype.kind, "string")


def _classify_partition(
    model: EngineModel, request: Classification, class_dtype: Any, empty: Any, frame: Any
) -> Any:
    if not len(frame):
        return empty
    with GeoBackend() as backend:
        copy = classify_job(backend, model, replace(request, layer=frame)).classified_layer
    fields = copy.fields if copy else {}
    return with_results(frame, fields, class_dtype).astype(empty.dtypes.to_dict())
