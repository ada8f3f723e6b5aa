"""The `assess` job by cross-validation."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from ...core.classes import Classes
from ...core.column import Category
from ...core.learn.binned import usual_support
from ...core.learn.covering.cover import least_support
from ...core.learn.settings import Settings
from ...core.learn.validated import Validated
from ...core.metrics import Confusion
from ...errors import NoRuleError
from ...options import check_options, option
from ...progress import SILENT, Progress
from ...spatial.backend import Backend
from ..classify.job import classify_job
from ..classify.request import Classification
from ..classify.result import Result
from ..folds.groups import FOLDS, make_folds
from ..folds.leakage import holdout_of
from ..model.fit import Fitted, fit_on
from ..model.model import Model
from ..shared_options import roc_class_option
from ..table.build import TrainingTable
from .predictions import Predictions, RulesOfFold, cross_validate, learning_afresh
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
        "Also show other numbers of rules. For a list, try other betas and supports.",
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


class CrossValidator:
    """A table in folds, on which a model is chosen and then assessed.

    Raises
    ------
    TooFewError
        If the table has too few groups for folds.
    """

    def __init__(
        self,
        backend: Backend,
        training_table: TrainingTable,
        settings: Settings,
        validation: Validation,
        progress: Progress = SILENT,
    ) -> None:
        training_table.check_ordered(settings.criteria)
        self._training_table = training_table
        self._validation = validation
        self._task = training_table.task(settings, progress)
        self._folds = make_folds(
            backend, training_table, validation.folds, validation.block_size, settings.seed
        )
        self._holdout = holdout_of(backend, training_table, self._folds)

    @cached_property
    def fitted(self) -> Fitted:
        """The model of all the rows."""
        task = self._task
        return fit_on(self._holdout, self._training_table, task.settings, task.progress)

    def validate(self) -> Callable[[Result | None], Assessment]:
        """Cross-validate now, and return a function from the map's survey to the assessment."""
        training_table = self._training_table
        legend = training_table.legend
        folds = self._folds
        totals = np.bincount(training_table.table.outcomes()).tolist()
        scored = event_class(legend, self._validation.score, totals)
        if search := self._search():
            predictions, _ = self._predictions(search.rules_of_fold, scored)
        else:
            predictions, _ = self._predictions(learning_afresh(self._holdout, self._task), scored)
        sweep = self._sweep() if self._validation.sweep else []

        def assess(mapped: Result | None) -> Assessment:
            assessment = assessment_of(
                predictions,
                legend.names,
                folds.method,
                reasons={code: f"not validated: {why}" for code, why in folds.unvalidated.items()},
                mapped=mapped,
                ordered=bool(training_table.training.order or self._task.settings.criteria),
            )
            return replace(assessment, sweep=sweep)

        return assess

    def _search(self) -> Validated | None:
        """Return the search that chose the model, if it has each fold's rules already."""
        with suppress(NoRuleError):
            if self._task.settings.validates:
                return self.fitted.learned.validated
        return None

    def _predictions(self, rules_of: RulesOfFold, scored: list[int]) -> tuple[Predictions, float]:
        table = self._training_table.table
        progress = self._task.progress
        predictions, rules = cross_validate(table, self._holdout, rules_of, scored, progress)
        return predictions.take(self._folds.tested), rules

    def _sweep(self) -> Records:
        """Return the accuracy at other numbers of rules."""
        class_count = len(self._training_table.table.classes)
        records = []
        for beta, support, rules_of in self._alternatives():
            tested, mean_rules = self._predictions(rules_of, [])
            confusion = Confusion.of(tested.truth, tested.classes, class_count)
            record = {
                "beta": beta,
                "min_support": support,
                "rules": round(mean_rules),
                "accuracy": confusion.overall,
                "balanced_accuracy": balanced_accuracy(confusion),
            }
            records.append(record)
        return records

    def _alternatives(self) -> Iterator[tuple[float, int, RulesOfFold]]:
        """Yield a β, a least support, and the rules that each fold then has.

        Weighted rules have had their number varied already. Other methods vary those two.
        """
        settings = self._task.settings
        search = self._search()
        rows = len(self._training_table.table)
        if search and search.rule_counts:
            support = settings.min_support or usual_support(rows)
            for count in search.rule_counts:
                yield settings.admissible_error, support, partial(search.rules_of_fold, count=count)
            return
        usual = least_support(replace(settings, min_support=None), rows, rows)
        for beta, multiple in product(SWEPT_BETAS, SWEPT_SUPPORTS):
            support = usual * multiple
            if support > max(rows / 10, usual):
                continue
            # With no support given, the learner searches for its own.
            min_support = support if multiple > 1 else None
            varied = replace(settings, beta=beta, min_support=min_support, max_rules=None)
            if search:
                yield beta, support, partial(search.list_of_fold, settings=varied)
            else:
                task = replace(self._task, settings=varied)
                yield beta, support, learning_afresh(self._holdout, task)
