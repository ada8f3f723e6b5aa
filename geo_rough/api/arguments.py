"""From the arguments that Python's jobs share to the workflow's values."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from ..core.binning.methods import Bins
from ..core.column import Category
from ..core.learn.settings import Kinds, Method, Settings
from ..errors import InputError
from ..options import request_from
from ..spatial.kinds import Attribute, Field
from ..workflow.model.file import load_model
from ..workflow.model.model import Model
from ..workflow.model.rebind import Rebinding
from ..workflow.table.request import Per, Training

ModelOrPath: TypeAlias = Model | str | os.PathLike[str]
Target: TypeAlias = str | Sequence[str] | None
Attributes: TypeAlias = Sequence[Attribute | str]


class TableOptions(TypedDict, total=False):
    """See docs/python.md."""

    names: str
    exclude: Sequence[str]
    categorical: Sequence[str]
    breaks: Mapping[str, Bins | Sequence[float] | str]
    weights: Mapping[str, float]
    sources: Mapping[str, object]
    per: Per
    mask: object
    grid: object
    cell_size: float
    sample: int
    order: Sequence[Category]
    presence: bool
    background: int | None
    exclusion: float | None


class FitOptions(TableOptions, total=False):
    beta: float
    min_support: int | None
    method: Method
    rules: Kinds
    max_rules: int | None
    balance: bool
    ensemble: bool
    gain: Sequence[str]
    cost: Sequence[str]


class RebindOptions(TypedDict, total=False):
    sources: Mapping[str, object] | None
    fields: Mapping[str, str] | None
    keep: Sequence[str]


def rebinding_of(options: Mapping[str, Any]) -> Rebinding:
    sources = {name: lasting(data) for name, data in (options.get("sources") or {}).items()}
    return request_from(Rebinding, options, sources=sources)


def model_in(model: ModelOrPath) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def settings_of(options: Mapping[str, Any]) -> Settings:
    return request_from(Settings, options)


def targets_in(target: object) -> list[str]:
    """A frame's columns may be numbers."""
    if isinstance(target, list | tuple):
        return list(map(str, target))
    return [] if target is None else [str(target)]


def lasting(data: Any) -> Any:
    """An open raster file as its path, which a model can store, and which outlives the dataset."""
    on_disk = (
        type(data).__name__ == "DatasetReader" and os.path.isfile(data.name) and not data.options
    )
    return Path(data.name) if on_disk else data


def several(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def training_of(
    training: object,
    target: Target,
    attributes: Attributes,
    options: Mapping[str, Any],
    *,
    needs_target: bool = True,
) -> Training:
    listed = [attributes] if isinstance(attributes, str | Attribute) else attributes
    wanted = [Field(each) if isinstance(each, str) else each for each in listed]
    if strays := [type(each).__name__ for each in wanted if not isinstance(each, Attribute)]:
        raise InputError(
            f"an attribute is a field's name or a kind such as gr.Raster(...), not {strays[0]}"
        )
    return request_from(
        Training,
        options,
        layer=lasting(training),
        target=targets_in(target),
        attributes=[
            replace(each, **{key: lasting(data) for key, data in each.sources.items()})
            for each in wanted
        ],
        sources={name: lasting(data) for name, data in (options.get("sources") or {}).items()},
        needs_target=needs_target,
    )
