"""Knowledge tables and their frames, where a function would otherwise take a layer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ..core.learn.settings import Settings
from ..core.rough.dominance import Criterion
from ..errors import InputError
from ..names import find_name, normalize_name
from ..options import options_of, refuse_given
from ..spatial.backend import Backend
from ..spatial.kinds import Attribute, Field
from ..spelling import option_name
from ..workflow import KeptTable, Questions, Rebinding, Training, TrainingTable, table_job
from .arguments import Arguments, attributes_in, training_in
from .facades import Model
from .frames import is_dask_frame, is_frame, ordered_dtypes, words_in_order
from .knowledge_table import (
    KnowledgeTable,
    kept_table,
    ordered_dtype_of,
    table_facade,
    undiscretized,
)

WithCriteria = TypeVar("WithCriteria", Settings, Questions)


def table_or_request(
    backend: Backend, arguments: Arguments, data: object, *, needs_target: bool = True
) -> KnowledgeTable | Training:
    """Return the table that is given as `data`, or else the request for one.

    The table of a frame with ordered Categoricals is built at once, since an order must name just
    the values that are left in it.
    """
    if isinstance(data, KnowledgeTable):
        _refuse_table_arguments(arguments)
        return data
    request = training_in(arguments, data, needs_target=needs_target)
    if not ordered_dtypes(data):
        return request
    return table_facade(table_job(backend, request, progress=arguments["progress"]))


def _refuse_table_arguments(arguments: Arguments) -> None:
    reason = "is for building a knowledge table, and this one is built; give it to gr.table"
    if arguments["target"] is not None:
        raise InputError(f"{option_name('target')} {reason}")
    if attributes_in(arguments["attributes"]):
        raise InputError(f"{option_name('attributes')} {reason}, or use the table's `select`")
    refuse_given(options_of(Training), arguments, reason)


def for_job(
    backend: Backend,
    training: KnowledgeTable | Training,
    reopen: Callable[[Backend, KeptTable], TrainingTable],
) -> TrainingTable | Training:
    """Return a request as it is, and a table as `reopen` prepares it for its job."""
    if isinstance(training, Training):
        return training
    return reopen(backend, kept_table(training))


def class_dtype_of(training: KnowledgeTable | Training) -> Any:
    """Return the dtype of the target if that is an ordered Categorical, or else None."""
    if isinstance(training, Training):
        return None
    return ordered_dtype_of(training, training.target)


def with_own_orders(request: WithCriteria, training: KnowledgeTable | Training) -> WithCriteria:
    """Return the request with the order of each criterion that is an ordered Categorical."""
    if isinstance(training, Training):
        return request
    gain = tuple(_with_own_order(criterion, training) for criterion in request.gain)
    cost = tuple(_with_own_order(criterion, training) for criterion in request.cost)
    return replace(request, gain=gain, cost=cost)


def _with_own_order(criterion: Criterion, table: KnowledgeTable) -> Criterion:
    name = find_name(criterion.attribute, table.columns, "attribute", "the table")
    dtype = ordered_dtype_of(table, name)
    if criterion.order or dtype is None:
        return criterion
    return Criterion(name, words_in_order(table.columns[name].as_categories(), dtype))


def layer_in(layer: object) -> Any:
    """Return a knowledge table as the frame of its measured values, and other data as it is."""
    return undiscretized(layer).to_frame() if isinstance(layer, KnowledgeTable) else layer


def for_measured_frame(model: Model, layer: Any, rebinding: Rebinding) -> Model:
    """Return a model that reads its attributes from the columns of a table's frame.

    That is a frame with no geometry, with a column named after each attribute that the rules use.
    For any other data the model stays as it is, and measures them.
    """
    frame = layer._meta if is_dask_frame(layer) else layer
    if not is_frame(frame) or frame.ndim != 2 or getattr(frame, "active_geometry_name", None):
        return model
    columns = {normalize_name(str(name)) for name in [*frame.columns, *rebinding.fields]}
    if all(_is_field_among(attribute, columns) for attribute in model.used):
        return model
    if not all(normalize_name(attribute.name) in columns for attribute in model.used):
        return model
    if rebinding.sources:
        raise InputError(
            "the frame holds the attributes as they were measured, "
            f"so it takes no {option_name('sources')}"
        )
    return replace(model, attributes=tuple(Field(name) for name in model.names))


def _is_field_among(attribute: Attribute, columns: set[str]) -> bool:
    if not isinstance(attribute, Field):
        return False
    return normalize_name(attribute.field or attribute.name) in columns
