"""The `assess` job by cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.classes import Classes
from ...core.column import Category
from ...core.learn.covering.cover import least_support
from ...core.learn.settings import Settings
from ...core.metrics import Confusion
from ...options import check_options, option
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..classify.job import classify_job
from ..classify.request import Classification
from ..classify.result import Result
from ..model.model import Model
from ..shared_options import roc_class_option
from ..table.build import TrainingTable
from .folds import FOLDS, Folds, make_folds
from .predictions import cross_validate
from .result import Assessment, Records, assessment_of, balanced_accuracy

SWEPT_BETAS = (0.02, 0.05, 0.1, 0.2)
SWEPT_SUPPORTS = (1, 3, 10, 30)
"""The multiples of the usual least support that a sweep tries."""
_EVENT_NAMES = ("event", "true", "yes", "1")


@dataclass(frozen=True)
class Validation:
    """How training data is cross-validated."""

    folds: int = option(
        FOLDS,
        "Folds of the assessment",
        "The number of folds. Each is held out in turn.",
        metavar="N",
        at_least=2,
    )
    block_size: float | None = option(
        None,
        "Size of the folds' blocks, in metres",
        "Keep square blocks of this size in one fold. By default each training polygon stays in "
        "one, or each of 32 blocks.",
        metavar="METRES",
        above=0,
    )
    sweep: bool = option(
        False,
        "Show accuracy against the number of rules",
        "Also try other betas and supports. It takes longer.",
    )
    score: Category | None = roc_class_option()

    def __post_init__(self) -> None:
        check_options(self)


def event_class(classes: Classes, chosen: Category | None, totals: Sequence[int]) -> list[int]:
    """Return the position of the class to score, in a list that is empty if there is none.

    It is the one that the user chose. Of two classes it is else the one that is called like an
    event, or the rarer.
    """
    if chosen is not None:
        return [classes.position(chosen, "the model")]
    if len(classes) != 2:
        return []
    names = [name.casefold() for name in classes.names]
    # Beside 2, the class 1 is just a number.
    if "2" not in names:
        for name in _EVENT_NAMES:
            if name in names:
                return [names.index(name)]
    return [1] if totals[1] <= totals[0] else [0]


def survey(
    backend: Backend,
    model: Model,
    request: Classification,
    score: Category | None,
    progress: Progress,
) -> Result:
    """Return a model's areas and pictures, with no file written."""
    rules = model.rules
    scored = event_class(rules.legend, score, rules[0].totals)
    event = rules.classes[scored[0]] if scored else None
    return classify_job(backend, model, replace(request, survey=True, score=event), progress)


def own_map(training_table: TrainingTable) -> Classification:
    """Return what a model of this table maps when nothing else is asked."""
    training = training_table.training
    layer = training.layer if training_table.plan.per == "feature" else None
    return Classification(layer=layer, mask=training.mask)


def validated(
    backend: Backend,
    training_table: TrainingTable,
    settings: Settings,
    validation: Validation,
    progress: Progress = SILENT,
) -> Callable[[Result | None], Assessment]:
    """Cross-validate now, and return a function from the map's survey to the assessment."""
    training_table.check_ordered(settings.criteria)
    legend = training_table.legend
    folds = make_folds(backend, training_table, validation.folds, validation.block_size)
    totals = np.bincount(training_table.table.outcomes()).tolist()
    scored = event_class(legend, validation.score, totals)
    predictions, _ = cross_validate(backend, training_table, folds, [settings], scored, progress)[0]
    sweep = _sweep(backend, training_table, folds, settings, progress) if validation.sweep else []

    def assess(mapped: Result | None) -> Assessment:
        assessment = assessment_of(
            predictions.take(folds.tested),
            legend.names,
            folds.method,
            reasons={code: f"not validated: {why}" for code, why in folds.unvalidated.items()},
            mapped=mapped,
            ordered=bool(training_table.training.order or settings.criteria),
        )
        return replace(assessment, sweep=sweep)

    return assess


def _sweep(
    backend: Backend,
    training_table: TrainingTable,
    folds: Folds,
    settings: Settings,
    progress: Progress,
) -> Records:
    """Return the number of rules and the accuracy at other betas and supports."""
    table = training_table.table
    usual_support = least_support(replace(settings, min_support=None), len(table), len(table))
    max_support = max(len(table) / 10, usual_support)
    candidates = []
    for beta in SWEPT_BETAS:
        for multiple in SWEPT_SUPPORTS:
            support = usual_support * multiple
            if support <= max_support:
                # With no support given, the learner searches for its own.
                min_support = support if multiple > 1 else None
                candidate = replace(settings, beta=beta, min_support=min_support, max_rules=None)
                candidates.append(candidate)
    results = cross_validate(backend, training_table, folds, candidates, [], progress)
    records = []
    for candidate, (predictions, mean_rules) in zip(candidates, results, strict=True):
        tested = predictions.take(folds.tested)
        confusion = Confusion.of(tested.truth, tested.classes, len(table.classes))
        record = {
            "beta": candidate.beta,
            "min_support": candidate.min_support or usual_support,
            "rules": round(mean_rules),
            "accuracy": confusion.overall,
            "balanced_accuracy": balanced_accuracy(confusion),
        }
        records.append(record)
    return records
