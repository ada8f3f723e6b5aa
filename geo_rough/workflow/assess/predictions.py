"""Predictions for rows whose class is known: by cross-validation, or on a reference layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.learn.induce import induce
from ...core.learn.settings import Settings
from ...core.predict.classifier import Classifier
from ...core.predict.first_match import NO_CLASS, UNCLASSIFIED
from ...core.predict.score import NO_SCORE
from ...core.rules.rule import RuleSet
from ...errors import NoRuleError, silenced
from ...progress import Progress
from ...spatial.backend import Backend
from ..table.build import TrainingTable
from ..table.field_checks import on_scales
from .folds import Folds
from .leakage import Hiding

NO_REGION = -1
"""The region of a row on a map that has no regions."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """What was predicted for each row of an assessment, beside its true class.

    Attributes
    ----------
    truth : ndarray of int
        The position of each row's true class.
    classes : ndarray of int
        The position of each row's predicted class, or -1 where it is unclassified.
    region : ndarray of int
        The code of each row's region, or -1 where that is not known.
    cf : ndarray of float
        Each row's certainty factor, or NaN.
    scores : dict of int to ndarray
        For the positions of some classes, each row's score as a whole number.
    """

    truth: Array
    classes: Array
    region: Array
    cf: Array
    scores: dict[int, Array] = field(default_factory=dict)

    @staticmethod
    def none(truth: Array, scored: Sequence[int]) -> "Predictions":
        """Return predictions that leave every row unclassified, with room for some scores."""
        size = len(truth)
        return Predictions(
            truth,
            classes=np.full(size, NO_CLASS),
            region=np.full(size, UNCLASSIFIED),
            cf=np.full(size, np.nan),
            scores={code: np.full(size, NO_SCORE) for code in scored},
        )

    @staticmethod
    def of(
        truth: Array, scored: Sequence[int], rules: RuleSet, columns: Mapping[str, Column]
    ) -> "Predictions":
        """Return what some rules predict for every row, with scores for the `scored` classes."""
        predictions = Predictions.none(truth, scored)
        predictions.fill(slice(None), rules, columns)
        return predictions

    def fill(self, rows: Array | slice, rules: RuleSet, columns: Mapping[str, Column]) -> None:
        """Enter what some rules predict for these rows, whose values are the `columns`."""
        classifier = Classifier(rules)
        # The bins serve both the decision and the scores.
        bins = classifier.bins(on_scales(columns, rules.scales))
        outcome = classifier(bins)
        self.classes[rows] = classifier.outcomes.classes[outcome]
        self.region[rows] = classifier.outcomes.region[outcome]
        self.cf[rows] = classifier.outcomes.certainty[outcome]
        for code, scores in self.scores.items():
            scores[rows] = classifier.scorer(code)(bins)

    def ranks(self, code: int) -> Array:
        """Return the scores of a class, with a row that has none below all the others."""
        scores = self.scores[code].astype(np.int32)
        return np.where(scores >= NO_SCORE, -1, scores)

    def merged(self, positions: Sequence[int]) -> "Predictions":
        """Return the predictions with each class replaced by its position among fewer."""
        recode = np.array([*positions, NO_CLASS])
        scores = {positions[code]: of_class for code, of_class in self.scores.items()}
        return Predictions(recode[self.truth], recode[self.classes], self.region, self.cf, scores)

    def take(self, rows: Array) -> "Predictions":
        """Return the predictions of some rows, by position or by mask."""
        scores = {code: of_class[rows] for code, of_class in self.scores.items()}
        return Predictions(
            self.truth[rows], self.classes[rows], self.region[rows], self.cf[rows], scores
        )


def cross_validate(
    backend: Backend,
    training_table: TrainingTable,
    folds: Folds,
    candidates: Sequence[Settings],
    scored: Sequence[int],
    progress: Progress,
) -> list[tuple[Predictions, float]]:
    """Return, for each of the settings, every row's prediction and the mean number of rules.

    Cuts, the reduct and attributes built from the labels are redone in each fold. A fold that
    gives no rule leaves its rows unclassified.
    """
    hiding = Hiding(backend, training_table, folds)
    truth = training_table.table.outcomes()
    predictions = [Predictions.none(truth, scored) for _ in candidates]
    mean_rules = [0.0] * len(candidates)
    fits = folds.count * len(candidates)
    with silenced():
        for fold in range(folds.count):
            table = hiding.table(fold)
            held_out = folds.fold == fold
            training = table.take(np.flatnonzero(~held_out))
            test = table.take(np.flatnonzero(held_out))
            for index, settings in enumerate(candidates):
                progress.report("Cross-validating", (fold * len(candidates) + index) / fits)
                try:
                    _, rules = induce(
                        training,
                        settings,
                        bins=training_table.bins,
                        weights=training_table.weights,
                        progress=progress.quiet(),
                    )
                except NoRuleError:
                    continue
                predictions[index].fill(held_out, rules, test.columns)
                mean_rules[index] += len(rules) / folds.count
    return list(zip(predictions, mean_rules, strict=True))
