"""How good predictions are. An unclassified row counts as wrong, and NaN means undefined."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, count_pairs

_Z_95 = 1.96


def _ratio(part: Array, whole: Array) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.where(whole > 0, part / whole, np.nan))


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Array
    """True classes down, and predicted ones across. The last column is for unclassified."""

    @staticmethod
    def of(truth: Array, predicted: Array, classes: int) -> "Confusion":
        return Confusion(count_pairs(truth, predicted % (classes + 1), (classes, classes + 1)))

    @property
    def true(self) -> Array:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def assigned(self) -> Array:
        return np.asarray(self.counts.sum(axis=0)[:-1])

    @property
    def overall(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def producers(self) -> Array:
        """Recall: the share of a class that is found."""
        return _ratio(self.counts.diagonal(), self.true)

    @property
    def users(self) -> Array:
        """Precision: the share of what is called a class that is so."""
        return _ratio(self.counts.diagonal(), self.assigned * (self.true > 0))

    @property
    def f1(self) -> Array:
        return _ratio(2 * self.counts.diagonal(), (self.true + self.assigned) * (self.true > 0))

    @property
    def kappa(self) -> float:
        chance = (self.true / self.counts.sum()) @ (self.assigned / self.counts.sum())
        return float(_ratio(np.array(self.overall - chance), np.array(1 - chance)))

    @property
    def mean_rank_error(self) -> float:
        """For ordered classes, over the rows that got one."""
        steps = np.abs(np.subtract.outer(*[np.arange(len(self.counts))] * 2))
        return float(_ratio((self.counts[:, :-1] * steps).sum(), self.assigned.sum()))


def roc_curve(is_event: Array, scores: Array) -> tuple[Array, Array]:
    """The false and the true positive rate at each threshold, from the highest down."""
    distinct, level = np.unique(-scores, return_inverse=True)
    rising = np.vstack([[0, 0], count_pairs(level, is_event, (len(distinct), 2)).cumsum(axis=0)])
    false, true = _ratio(rising, rising[-1]).T
    return false, true


def auc(is_event: Array, scores: Array) -> float:
    """The chance that an event outscores a non-event. A tie counts half."""
    false, true = roc_curve(is_event, scores)
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


@dataclass(frozen=True, eq=False)
class AreaEstimate:
    """Each is a pair of the estimate and the half-width of its 95% confidence interval."""

    overall: Array
    users: Array
    producers: Array
    areas: Array


def area_adjusted(confusion: Confusion, mapped: Array) -> AreaEstimate:
    """Olofsson and others (2014), equations 1 to 11, with the map's classes as the strata.

    `mapped` is the area of each class and then of the unclassified. Each stratum that has any
    area needs two sample units.
    """
    size, sample = len(confusion.counts), confusion.counts.T
    units, weights = sample.sum(axis=1, keepdims=True), (mapped / mapped.sum())[:, None]
    within = np.nan_to_num(_ratio(sample, units))
    spread = within * (1 - within) / np.maximum(units - 1, 1)
    shares, variances = weights * within, weights**2 * spread
    of_class, right, own = shares.sum(axis=0), shares.diagonal(), variances.diagonal()
    producers = _ratio(right, of_class)
    others = variances.sum(axis=0) - own
    producers_variance = _ratio((1 - producers) ** 2 * own + producers**2 * others, of_class**2)
    sampled = np.where(units[:size, 0] > 0, 1.0, np.nan)

    def interval(estimate: Array, variance: Array) -> Array:
        return np.array([estimate, _Z_95 * np.sqrt(variance)]).T

    return AreaEstimate(
        overall=interval(right.sum(), own.sum()),
        users=interval(within.diagonal() * sampled, spread.diagonal() * sampled),
        producers=interval(producers, producers_variance),
        areas=interval(of_class, variances.sum(axis=0)) * mapped.sum(),
    )
