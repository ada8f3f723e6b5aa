"""From the arguments that Python's functions share to the workflow's requests.

Each function passes its `locals()` on as `arguments`, so no option is named again in its body.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from ..core.binning.methods import Bins
from ..core.rough.dominance import Criterion
from ..core.rules.rule import RuleSet
from ..errors import InputError, NoRuleError
from ..options import request_from
from ..spatial.kinds import Attribute, Field
from ..workflow import Model as EngineModel
from ..workflow import Rebinding, Training, load_model, model_of_rules
from .facades import Model, model_facade


class FittedEstimator(Protocol):
    """What is used of a fitted RuleClassifier, so that scikit-learn need not be imported."""

    rules_: Any


Arguments: TypeAlias = Mapping[str, Any]
FilePath: TypeAlias = str | os.PathLike[str]
ModelOrPath: TypeAlias = EngineModel | RuleSet | FittedEstimator | FilePath
Target: TypeAlias = str | Sequence[str] | None
Attributes: TypeAlias = Sequence[Attribute | str]
Cuts: TypeAlias = Bins | Sequence[float] | str
Criteria: TypeAlias = Sequence[Criterion | str]


def reference_to(data: Any) -> Any:
    """Return an open raster file as its path, and any other data as it is.

    A model can store a path, and it outlives the dataset.
    """
    is_dataset = type(data).__name__ == "DatasetReader"
    if is_dataset and os.path.isfile(data.name) and not data.options:
        return Path(data.name)
    return data


def references_in(arguments: Arguments, *names: str) -> dict[str, Any]:
    """Return `reference_to` each of the arguments with these names."""
    return {name: reference_to(arguments.get(name)) for name in names}


def _sources_in(arguments: Arguments) -> Any:
    sources = arguments.get("sources")
    if not isinstance(sources, Mapping):
        return sources
    return {name: reference_to(data) for name, data in sources.items()}


def rebinding_in(arguments: Arguments) -> Rebinding:
    """Return the new data for a model that the arguments give."""
    return request_from(Rebinding, arguments, sources=_sources_in(arguments))


def targets_in(target: object) -> list[str]:
    """Return the names of the target fields as text, since a frame's columns may be numbers."""
    if isinstance(target, list | tuple):
        return [str(name) for name in target]
    return [] if target is None else [str(target)]


def attributes_in(attributes: Any) -> list[Attribute]:
    """Return the definitions of the attributes, with a Field for each plain name."""
    if isinstance(attributes, str | Attribute):
        attributes = [attributes]
    definitions: list[Attribute] = []
    for attribute in attributes:
        if isinstance(attribute, str):
            definitions.append(Field(attribute))
        elif isinstance(attribute, Attribute):
            sources = {key: reference_to(data) for key, data in attribute.sources.items()}
            definitions.append(replace(attribute, **sources))
        else:
            raise InputError(
                "an attribute is a field's name or a kind such as gr.Raster(...), "
                f"not {type(attribute).__name__}"
            )
    return definitions


def training_in(arguments: Arguments, layer: object, *, needs_target: bool = True) -> Training:
    """Return the request for the knowledge table of `layer` that the arguments describe."""
    return request_from(
        Training,
        arguments,
        layer=reference_to(layer),
        target=targets_in(arguments.get("target")),
        attributes=attributes_in(arguments["attributes"]),
        needs_target=needs_target,
        sources=_sources_in(arguments),
        **references_in(arguments, "mask", "grid"),
    )


def holds_rules(value: object) -> bool:
    """Return whether a value is a model, bare rules or an estimator, and not a path or data."""
    return isinstance(value, EngineModel | RuleSet) or _is_estimator(value)


def _is_estimator(value: object) -> bool:
    return hasattr(type(value), "get_params")


def model_in(model: Any) -> Model:
    """Return a model that is given as such, as a file, as bare rules or as an estimator."""
    if isinstance(model, Model):
        return model
    if isinstance(model, EngineModel):
        return model_facade(model)
    if isinstance(model, RuleSet):
        return _model_of_fields(model)
    if _is_estimator(model):
        return _model_of_fields(_rules_of_estimator(model))
    if not isinstance(model, str | os.PathLike):
        raise InputError(
            "a model is a gr.Model, its file, gr.Rules or a fitted RuleClassifier, "
            f"not {type(model).__name__}"
        )
    return model_facade(load_model(model))


def _model_of_fields(rules: RuleSet) -> Model:
    """Return a model in which each attribute of the rules is a field."""
    if not len(rules):
        raise InputError("there are no rules to use")
    return model_facade(model_of_rules(rules))


def _rules_of_estimator(estimator: Any) -> RuleSet:
    if not hasattr(estimator, "rules_"):
        raise InputError(f"this {type(estimator).__name__} has no rules; fit a RuleClassifier")
    rules: RuleSet | None = estimator.rules_
    if rules is None:
        raise NoRuleError("the estimator learned no rule, so it cannot stand for a model")
    return rules
