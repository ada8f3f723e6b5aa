"""Predictions for rows whose class is known: by cross-validation, or on a reference layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.learn.induce import induce
from ...core.learn.settings import Settings
from ...core.predict.classifier import Classifier
from ...core.predict.first_match import UNCLASSIFIED
from ...core.predict.score import STEPS
from ...core.rules.rule import RuleSet
from ...errors import NoRuleError, silenced
from ...progress import Progress
from ...spatial.backend import Backend
from ..table.build import TrainingTable
from ..table.field_checks import on_scales
from .folds import Folds
from .leakage import Hiding


@dataclass(frozen=True, eq=False)
class Predictions:
    """Classes are positions, and -1 is unclassified."""

    truth: Array
    classes: Array
    region: Array
    cf: Array
    scores: dict[int, Array] = field(default_factory=dict)
    """Whole numbers, for some classes."""

    @staticmethod
    def none(truth: Array, scored: Sequence[int]) -> "Predictions":
        size = len(truth)
        scores = {code: np.full(size, STEPS + 1) for code in scored}
        return Predictions(
            truth, np.full(size, -1), np.full(size, UNCLASSIFIED), np.full(size, np.nan), scores
        )

    def fill(self, rows: Array | slice, rules: RuleSet, columns: Mapping[str, Column]) -> None:
        classifier = Classifier(rules)
        bins, outcomes = classifier.bins(on_scales(columns, rules.scales)), classifier.outcomes
        outcome = classifier(bins)
        self.classes[rows], self.region[rows] = outcomes.classes[outcome], outcomes.region[outcome]
        self.cf[rows] = outcomes.certainty[outcome]
        for code, scores in self.scores.items():
            scores[rows] = classifier.scorer(code)(bins)

    def merged(self, positions: Sequence[int]) -> "Predictions":
        """Return the predictions with each class replaced by its position among fewer."""
        recode = np.array([*positions, -1])
        scores = {positions[code]: each for code, each in self.scores.items()}
        return Predictions(recode[self.truth], recode[self.classes], self.region, self.cf, scores)

    def take(self, rows: Array) -> "Predictions":
        scores = {code: each[rows] for code, each in self.scores.items()}
        return Predictions(
            self.truth[rows], self.classes[rows], self.region[rows], self.cf[rows], scores
        )


def cross_validate(
    backend: Backend,
    tabulated: TrainingTable,
    folds: Folds,
    candidates: Sequence[Settings],
    scored: Sequence[int],
    progress: Progress,
) -> list[tuple[Predictions, float]]:
    """For each of the settings, every row's prediction and the mean number of rules.

    Cuts, the reduct and attributes built from the labels are redone in each fold.
    """
    hiding, truth = Hiding(backend, tabulated, folds), tabulated.table.outcomes()
    found = [Predictions.none(truth, scored) for _ in candidates]
    sizes, done = np.zeros(len(candidates)), 0
    with silenced():
        for fold in range(folds.count):
            table, held = hiding.table(fold), folds.fold == fold
            training, test = table.take(np.flatnonzero(~held)), table.take(np.flatnonzero(held))
            for index, settings in enumerate(candidates):
                progress.report("Cross-validating", done / (folds.count * len(candidates)))
                done += 1
                try:
                    _, rules = induce(
                        training,
                        settings,
                        bins=tabulated.bins,
                        weights=tabulated.weights,
                        progress=progress.quiet(),
                    )
                except NoRuleError:
                    continue
                found[index].fill(held, rules, test.columns)
                sizes[index] += len(rules) / folds.count
    return list(zip(found, sizes.tolist(), strict=True))
