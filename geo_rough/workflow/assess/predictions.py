"""Predictions for rows whose class is known: by cross-validation, or on a reference layer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.learn.binned import Task
from ...core.learn.choose.folds import Holdout
from ...core.learn.induce import induce
from ...core.predict.classifier import Classifier
from ...core.predict.first_match import NO_CLASS, UNCLASSIFIED
from ...core.predict.score import NO_SCORE
from ...core.rough.table import KnowledgeTable
from ...core.rules.rule import RuleSet
from ...errors import NoRuleError, silenced
from ...progress import Progress
from ..table.field_checks import on_scales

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


RulesOfFold: TypeAlias = Callable[[int], RuleSet]


def learning_afresh(holdout: Holdout, task: Task) -> RulesOfFold:
    """Return what learns a fold's rules from the start, with its own cuts and its own reduct."""

    def rules_of(fold: int) -> RuleSet:
        training = holdout.table_of(fold).take(np.flatnonzero(holdout.fold != fold))
        return induce(training, task.quiet()).rules

    return rules_of


def cross_validate(
    table: KnowledgeTable,
    holdout: Holdout,
    rules_of: RulesOfFold,
    scored: Sequence[int],
    progress: Progress,
) -> tuple[Predictions, float]:
    """Return every row's prediction by the rules of its fold, and their mean number.

    A fold that gives no rule leaves its rows unclassified.
    """
    predictions = Predictions.none(table.outcomes(), scored)
    rule_count = 0
    for fold in progress.track("Cross-validating", range(holdout.count), holdout.count):
        with silenced(), suppress(NoRuleError):
            rules = rules_of(fold)
            held_out = np.flatnonzero(holdout.fold == fold)
            predictions.fill(held_out, rules, holdout.table_of(fold).take(held_out).columns)
            rule_count += len(rules)
    return predictions, rule_count / holdout.count
