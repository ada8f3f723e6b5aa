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
from .result import Assessment, Records, assessment_of

SWEPT_BETAS, SWEPT_SUPPORTS = (0.02, 0.05, 0.1, 0.2), (1, 3, 10, 30)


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
        "Size of its blocks, in metres",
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


def event_class(classes: Classes, asked: Category | None, totals: Sequence[int]) -> list[int]:
    """The class to score: the one asked for, or of two the event, which is else the rarer."""
    if asked is not None:
        return [classes.position(asked, "the model")]
    if len(classes) != 2:
        return []
    words = [name.casefold() for name in classes.names]
    known = [
        words.index(word)
        for word in ("event", "true", "yes", "1")
        if word in words and "2" not in words
    ]
    return known[:1] or [int(totals[1] <= totals[0])]


def survey(
    backend: Backend, model: Model, job: Classification, score: Category | None, progress: Progress
) -> Result:
    """A model's areas and pictures, with no file written."""
    scored = event_class(model.rules.legend, score, model.rules[0].totals)
    job = replace(job, survey=True, score=model.rules.classes[scored[0]] if scored else None)
    return classify_job(backend, model, job, progress)


def own_map(tabulated: TrainingTable) -> Classification:
    """What a model of this table maps when nothing else is asked."""
    layer = tabulated.training.layer if tabulated.plan.per == "feature" else None
    return Classification(layer=layer, mask=tabulated.training.mask)


def _sweep(
    backend: Backend, tabulated: TrainingTable, folds: Folds, settings: Settings, progress: Progress
) -> Records:
    usual = least_support(replace(settings, min_support=None), *[len(tabulated.table)] * 2)
    candidates = [
        replace(
            settings, beta=beta, min_support=usual * times if times > 1 else None, max_rules=None
        )
        for beta in SWEPT_BETAS
        for times in SWEPT_SUPPORTS
        if usual * times <= max(len(tabulated.table) / 10, usual)
    ]
    results, tested, rows = (
        cross_validate(backend, tabulated, folds, candidates, [], progress),
        folds.fold >= 0,
        [],
    )
    for each, (found, rules) in zip(candidates, results, strict=True):
        confusion = Confusion.of(
            found.truth[tested], found.classes[tested], len(tabulated.table.classes)
        )
        rows.append(
            {"beta": each.beta, "min_support": each.min_support or usual, "rules": round(rules)}
            | {
                "accuracy": confusion.overall,
                "balanced_accuracy": float(np.nanmean(confusion.producers)),
            }
        )
    return rows


def validated(
    backend: Backend,
    tabulated: TrainingTable,
    settings: Settings,
    asked: Validation,
    progress: Progress = SILENT,
) -> Callable[[Result | None], Assessment]:
    """Cross-validate now. The assessment follows, once the map has been surveyed."""
    tabulated.check_ordered(settings.criteria)
    table, folds = tabulated.table, make_folds(backend, tabulated, asked.folds, asked.block_size)
    scored = event_class(tabulated.legend, asked.score, np.bincount(table.outcomes()).tolist())
    ((found, _),) = cross_validate(backend, tabulated, folds, [settings], scored, progress)
    sweep = _sweep(backend, tabulated, folds, settings, progress) if asked.sweep else []

    def assessment(mapped: Result | None) -> Assessment:
        measured = assessment_of(
            found.take(folds.fold >= 0),
            tabulated.legend.names,
            folds.method,
            reasons={code: f"not validated: {why}" for code, why in folds.unvalidated.items()},
            mapped=mapped,
            ordered=bool(tabulated.training.order or settings.criteria),
        )
        return replace(measured, sweep=sweep)

    return assessment
