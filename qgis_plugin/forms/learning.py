"""How rules are learned, and how the log shows them."""

from collections.abc import Collection
from typing import Any

from geo_rough.core.learn.settings import Settings
from geo_rough.core.rules.format import rules_text
from geo_rough.workflow import Model, Training

from ..job import Job
from . import options, parameters

_CRITERIA = ("gain", "cost")
_LOGGED_RULES = 10


def settings(but: Collection[str] = ()) -> list[Any]:
    """Return the advanced parameters for the learner's options, apart from the criteria."""
    return parameters.advanced(*options.every(Settings, but=(*_CRITERIA, *but)))


def criteria() -> list[Any]:
    """Return the parameters for ordered classes, and for the criteria that order them."""
    return [options.parameter(Training, "order"), *options.some(Settings, *_CRITERIA)]


def settings_and_criteria() -> list[Any]:
    """Return all the learner's parameters, as advanced ones."""
    return [*settings(), *parameters.advanced(*criteria())]


def log_model(job: Job, model: Model) -> None:
    """Show a model's summary and its main rules in the log."""
    rules = model.rules
    lines = ["The main rules:", rules_text(rules.leading(_LOGGED_RULES))]
    if len(rules) > _LOGGED_RULES:
        lines.append(f"and {len(rules) - _LOGGED_RULES:,} more")
    job.log(model.summary())
    job.log("\n".join(lines))
