"""The log loss of a weighted vote on labelled rows, and the weights that make it least."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .. import tuning
from ..terms import Term

NO_ROWS = np.zeros(0, np.intp)

_NEWTON_STEPS = 3
_LONGEST_STEP = 2.0
_NEVER_ZERO = 1e-12
_BACKTRACKS = 20
_CONVERGED = 1e-3
"""A fit ends when no weight moves by more than this."""
_REMEMBERED_STEPS = 10


@dataclass(eq=False)
class Voter:
    """A rule while it is learned.

    Attributes
    ----------
    term : Term
    code : int
        The position of its class.
    rows : ndarray
        The positions of the rows that it matches.
    weight : float
    """

    term: Term
    code: int
    rows: Array
    weight: float = 0.0


def penalty_share(rows: float) -> float:
    """Return how much of the usual penalties suits a table of so many rows."""
    return min(rows / tuning.ROWS_FOR_FULL_PENALTY, 1.0)


class Loss:
    """The shares that a vote gives each row, and what a rule would change in their log loss.

    Parameters
    ----------
    outcomes : ndarray
        Each row's class.
    row_weights : ndarray
        How much each row counts.
    class_count : int
    ridge : float
        The loss includes half of this, times each rule's squared weight.
    """

    def __init__(self, outcomes: Array, row_weights: Array, class_count: int, ridge: float) -> None:
        self._row_weights = row_weights
        self._ridge = ridge
        # These two have a line for each class and a column for each row.
        self._truth = (outcomes == np.arange(class_count)[:, None]) * row_weights
        self._odds = np.ones(self._truth.shape)
        self._total_odds = self._odds.sum(axis=0)

    def slopes(self, code: int) -> tuple[Array, Array]:
        """Return how each row's loss falls with a class's sum, and how that fall slows."""
        shares = self._odds[code] / self._total_odds
        expected = shares * self._row_weights
        return self._truth[code] - expected, np.abs(expected * (1 - shares))

    def add(self, voter: Voter, weight: float) -> None:
        """Add a weight to a rule's class, on its rows. A negative one takes it away."""
        odds = self._odds[voter.code]
        change = odds.take(voter.rows) * np.expm1(weight)
        odds[voter.rows] += change
        self._total_odds[voter.rows] += change

    def best_weight(self, voter: Voter) -> tuple[float, float]:
        """Return the best weight for a rule that has no vote yet, and the loss that it saves."""
        shares, row_weights, right = self._on_rows_of(voter)
        others = np.maximum(1 - shares, _NEVER_ZERO)
        weight = 0.0
        for _ in range(_NEWTON_STEPS):
            raised = shares * np.exp(weight)
            raised /= raised + others
            expected = raised * row_weights
            slope = right - expected.sum() - self._ridge * weight
            curvature = (expected * (1 - raised)).sum() + self._ridge
            weight += min(max(slope / curvature, -_LONGEST_STEP), _LONGEST_STEP)
        penalty = self._ridge * weight**2 / 2
        return weight, -_rise(shares, row_weights, right, weight) - penalty

    def worth(self, voter: Voter) -> float:
        """Return how much the loss would rise without a rule that has its vote."""
        penalty = self._ridge * voter.weight**2 / 2
        return _rise(*self._on_rows_of(voter), -voter.weight) - penalty

    def _on_rows_of(self, voter: Voter) -> tuple[Array, Array, float]:
        """Return its class's share on its rows, their weights, and the weight of the right ones."""
        rows = voter.rows
        shares = self._odds[voter.code].take(rows) / self._total_odds.take(rows)
        right = self._truth[voter.code].take(rows).sum()
        return shares.clip(0, 1), self._row_weights.take(rows), float(right)

    def refit(self, voters: Sequence[Voter], steps: int) -> None:
        """Move all the weights towards the least loss, by L-BFGS. None goes below 0.

        The vote is then that of these rules alone.
        """
        if not voters:
            self._odds = np.ones(self._truth.shape)
            self._total_odds = self._odds.sum(axis=0)
            return
        matches = _Matches(voters, self._truth.shape)
        right = matches.by_rule(self._truth)

        def loss_at(weights: Array) -> tuple[float, Array]:
            self._odds = np.exp(matches.by_row(weights))
            self._total_odds = self._odds.sum(axis=0)
            expected = matches.by_rule(self._odds * (self._row_weights / self._total_odds))
            log_totals = (self._row_weights * np.log(self._total_odds)).sum()
            loss = log_totals + (self._ridge * weights / 2 - right) @ weights
            return loss, expected - right + self._ridge * weights

        weights = np.array([voter.weight for voter in voters])
        loss, gradient = loss_at(weights)
        shares = self._odds / self._total_odds
        curvature = matches.by_rule(shares * (1 - shares) * self._row_weights) + self._ridge
        history: list[tuple[Array, Array]] = []
        for _ in range(steps):
            is_free = (weights > 0) | (gradient < 0)
            step = _newton_step(gradient * is_free, curvature, history) * is_free
            # Too long a step may overflow, and is then shortened like any that raises the loss.
            with np.errstate(over="ignore", invalid="ignore"):
                for _ in range(_BACKTRACKS):
                    moved = np.maximum(weights - step, 0)
                    new_loss, new_gradient = loss_at(moved)
                    if new_loss <= loss:
                        break
                    step /= 3
            move = moved - weights
            if move @ (new_gradient - gradient) > _NEVER_ZERO:
                history = [*history[-_REMEMBERED_STEPS:], (move, new_gradient - gradient)]
            weights = moved
            loss = new_loss
            gradient = new_gradient
            if np.abs(move).max() < _CONVERGED:
                break
        for voter, weight in zip(voters, weights.tolist(), strict=True):
            voter.weight = weight


def _rise(shares: Array, row_weights: Array, right: float, weight: float) -> float:
    """Return the rise in log loss when a weight is added to a class that has these shares."""
    factors = np.maximum(1 + shares * np.expm1(weight), _NEVER_ZERO)
    return float((row_weights * np.log(factors)).sum() - weight * right)


class _Matches:
    """Which rule matches which row, as a sparse matrix. Each rule must match some row."""

    def __init__(self, voters: Sequence[Voter], shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._lengths = np.array([len(voter.rows) for voter in voters])
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._cells = np.concatenate([voter.code * shape[1] + voter.rows for voter in voters])

    def by_row(self, weights: Array) -> Array:
        """Return each class's sum (down) for each row (across)."""
        size = self._shape[0] * self._shape[1]
        return np.bincount(self._cells, weights.repeat(self._lengths), size).reshape(self._shape)

    def by_rule(self, amounts: Array) -> Array:
        """Return for each rule the sum of its class's amounts on its rows."""
        return np.asarray(np.add.reduceat(amounts.take(self._cells), self._starts))


def _newton_step(gradient: Array, curvature: Array, history: list[tuple[Array, Array]]) -> Array:
    """Return the gradient over the Hessian, which is estimated from past moves and their effect."""
    if not history:
        # Rules overlap, so each takes only half of the step that it would take alone.
        return np.asarray(gradient / curvature / 2)
    step = gradient.copy()
    factors = []
    for move, effect in reversed(history):
        factors.append(move @ step / (move @ effect))
        step -= factors[-1] * effect
    move, effect = history[-1]
    step *= move @ effect / (effect @ (effect / curvature)) / curvature
    for (move, effect), factor in zip(history, reversed(factors), strict=True):
        step += move * (factor - effect @ step / (move @ effect))
    return step
