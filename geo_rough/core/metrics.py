"""How good predictions are. An unclassified row counts as wrong, and NaN means undefined."""

import math
from dataclasses import dataclass

import numpy as np

from .arrays import Array, count_pairs

_Z_95 = 1.96
"""The half-width of a 95% confidence interval, in standard errors."""


def _ratio(part: Array, whole: Array) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.where(whole > 0, part / whole, np.nan))


@dataclass(frozen=True, eq=False)
class Confusion:
    """A confusion matrix, and the measures of accuracy that follow from it.

    Attributes
    ----------
    counts : ndarray
        True classes down, and predicted ones across. The last column is for unclassified rows.
    """

    counts: Array

    @staticmethod
    def of(truth: Array, predicted: Array, classes: int) -> "Confusion":
        """Count rows by their true and predicted class. A prediction of -1 is unclassified."""
        width = classes + 1
        return Confusion(count_pairs(truth, predicted % width, (classes, width)))

    @property
    def true(self) -> Array:
        """The number of rows that are of each class."""
        return np.asarray(self.counts.sum(axis=1))

    @property
    def assigned(self) -> Array:
        """The number of rows that were given each class."""
        return np.asarray(self.counts.sum(axis=0)[:-1])

    @property
    def overall(self) -> float:
        """The overall accuracy: the share of all rows that were given their true class."""
        return float(self.counts.trace() / self.counts.sum())

    @property
    def producers(self) -> Array:
        """The producer's accuracy, or recall: the share of each class that is found."""
        return _ratio(self.counts.diagonal(), self.true)

    @property
    def users(self) -> Array:
        """The user's accuracy, or precision: the share of what is called a class that is so."""
        return self._where_sampled(_ratio(self.counts.diagonal(), self.assigned))

    @property
    def f1(self) -> Array:
        """The harmonic mean of each class's recall and precision."""
        return self._where_sampled(_ratio(2 * self.counts.diagonal(), self.true + self.assigned))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: how much of the way from chance agreement to full agreement is made."""
        total = self.counts.sum()
        # An exact sum, unlike a dot product, is the same with every linear algebra library.
        chance = math.fsum((self.true / total) * (self.assigned / total))
        return float(_ratio(np.array(self.overall - chance), np.array(1 - chance)))

    @property
    def mean_rank_error(self) -> float:
        """The mean number of steps between ordered classes, over the rows that were given one."""
        ranks = np.arange(len(self.counts))
        steps = np.abs(ranks[:, None] - ranks)
        return float(_ratio((self.counts[:, :-1] * steps).sum(), self.assigned.sum()))

    def _where_sampled(self, measure: Array) -> Array:
        """Leave a measure undefined for the classes that have no true row."""
        return np.where(self.true > 0, measure, np.nan)


def roc_curve(is_event: Array, scores: Array) -> tuple[Array, Array]:
    """Return the false and the true positive rate at each threshold, from the highest down."""
    thresholds, level = np.unique(-scores, return_inverse=True)
    at_level = count_pairs(level, is_event, (len(thresholds), 2))
    positives = np.vstack([[0, 0], at_level.cumsum(axis=0)])
    false_rates, true_rates = _ratio(positives, positives[-1]).T
    return false_rates, true_rates


def auc(is_event: Array, scores: Array) -> float:
    """Return the chance that an event outscores a non-event. A tie counts half."""
    false_rates, true_rates = roc_curve(is_event, scores)
    return float(np.diff(false_rates) @ (true_rates[1:] + true_rates[:-1]) / 2)


@dataclass(frozen=True, eq=False)
class AreaEstimate:
    """Accuracies and class areas, estimated from a probability sample.

    Each is a pair of the estimate and the half-width of its 95% confidence interval. All but
    `overall` have a pair for each class.
    """

    overall: Array
    users: Array
    producers: Array
    areas: Array


def area_adjusted(confusion: Confusion, mapped: Array) -> AreaEstimate:
    """Estimate accuracies and areas by Olofsson and others (2014), equations 1 to 11.

    Parameters
    ----------
    confusion : Confusion
        The sample. The map's classes are its strata, and each that has any area needs two units.
    mapped : ndarray
        The area of each class on the map, and then of the unclassified.
    """
    classes = len(confusion.counts)
    # From here on, strata run down and true classes across, as in the paper.
    sample = confusion.counts.T
    units = sample.sum(axis=1, keepdims=True)
    weights = (mapped / mapped.sum())[:, None]
    within = np.nan_to_num(_ratio(sample, units))
    within_variances = within * (1 - within) / np.maximum(units - 1, 1)
    shares = weights * within
    variances = weights**2 * within_variances

    class_shares = shares.sum(axis=0)
    class_variances = variances.sum(axis=0)
    correct_shares = shares.diagonal()
    correct_variances = variances.diagonal()
    omitted_variances = class_variances - correct_variances
    producers = _ratio(correct_shares, class_shares)
    producers_variances = _ratio(
        (1 - producers) ** 2 * correct_variances + producers**2 * omitted_variances,
        class_shares**2,
    )
    users = _interval(within.diagonal(), within_variances.diagonal())
    users[units[:classes, 0] == 0] = np.nan
    return AreaEstimate(
        overall=_interval(correct_shares.sum(), correct_variances.sum()),
        users=users,
        producers=_interval(producers, producers_variances),
        areas=_interval(class_shares, class_variances) * mapped.sum(),
    )


def _interval(estimate: Array, variance: Array) -> Array:
    return np.array([estimate, _Z_95 * np.sqrt(variance)]).T
