"""Reducts: sets of attributes with the dependency of all attributes, and none to spare."""

from collections.abc import Sequence

import numpy as np

from ...progress import SILENT, Progress
from ..arrays import Array, count_pairs, dense_codes
from .granules import Keys, determines, granules, impure, refine

_SCORED_ROWS = 20_000


def determined_outcomes(columns: Sequence[Array], decision: Array) -> Array:
    """The decision, with one more class for rows that all attributes together leave in doubt.

    A subset keeps the positive region exactly when it determines these outcomes.
    """
    keys, boundary = Keys.of(columns, len(decision)), int(decision.max(initial=0)) + 1
    outcomes = decision.astype(np.min_scalar_type(-boundary - 1))
    if not determines(keys, decision):
        outcomes[impure(dense_codes(keys.values)[1], outcomes)] = boundary
    return outcomes


def entropy(granule: Array, codes: Array, outcome: Array, counts: Array | None) -> float:
    """The entropy of the outcome within granules split by `codes`, summed over rows."""
    size, classes = int(codes.max()) + 1, int(outcome.max()) + 1
    parts = granule * size + codes
    if (int(granule.max()) + 1) * size * classes > 8 * len(parts):
        parts = refine(granule, codes)
    if classes > 16:
        joint = np.bincount(refine(parts, outcome), counts)
    else:
        joint = count_pairs(parts, outcome, (int(parts.max()) + 1, classes), counts).ravel()
    return _sum_n_log_n(np.bincount(parts, counts)) - _sum_n_log_n(joint)


def _sum_n_log_n(counts: Array) -> float:
    counts = counts[np.flatnonzero(counts > 1)]
    return float((counts * np.log(counts)).sum())


def greedy_reduct(
    columns: Sequence[Array],
    decision: Array,
    *,
    counts: Array | None = None,
    weights: Sequence[float] | None = None,
    progress: Progress = SILENT,
) -> list[int]:
    """One reduct at β = 0, as column positions in the order chosen.

    Attributes join by the fall in class entropy until the positive region is whole; then those
    that turn out dispensable leave. Prior weights come first, as with Wang and Bian: an attribute
    is kept only if heavier ones cannot do its work.
    """
    priors = [1.0] * len(columns) if weights is None else list(weights)
    outcome = determined_outcomes(columns, decision)
    counts = None if counts is None or (counts == 1).all() else counts
    rows, granule = np.arange(len(decision)), np.zeros(len(decision), np.intp)
    chosen: list[int] = []
    left = list(range(len(columns)))
    while (mixed := impure(granule, outcome[rows])).any():
        rows, granule = rows[mixed], granule[mixed]
        progress.report("Reducing attributes", 1 - len(rows) / len(decision))
        heaviest = max(priors[index] for index in left)
        part, part_granule = _scored_part(rows, granule)
        part_outcome, part_counts = outcome[part], None if counts is None else counts[part]
        entropies = {
            index: round(entropy(part_granule, columns[index][part], part_outcome, part_counts), 6)
            for index in left
            if priors[index] == heaviest
        }
        best = min(entropies, key=entropies.__getitem__)
        left.remove(best)
        chosen.append(best)
        granule = refine(granule, columns[best][rows])
    lightest_first = sorted(chosen, key=lambda index: (priors[index], -chosen.index(index)))
    needed = _indispensable(columns, lightest_first, np.zeros(len(decision), np.intp), outcome)
    progress.report("Reducing attributes", 1.0)
    return [index for index in chosen if index in needed]


def _scored_part(rows: Array, granule: Array) -> tuple[Array, Array]:
    """A sample on which to rank attributes. The reduct itself is checked on every row."""
    if len(rows) > _SCORED_ROWS:
        random = np.random.RandomState(0)
        share, count = _SCORED_ROWS / len(rows), int(granule.max()) + 1
        # Small granules are taken whole: thinned out, they would all look pure.
        whole = count * share > 200
        picked = (
            (random.rand(count) < share)[granule] if whole else slice(None, None, round(1 / share))
        )
        if len(granule[picked]):
            rows, granule = rows[picked], granule[picked]
    return rows, granules([granule], len(rows))


def _indispensable(
    columns: Sequence[Array], order: list[int], granule: Array, outcome: Array
) -> list[int]:
    """What is left of `order` after dropping each dispensable attribute in turn.

    Halving shares the partitions between the tests: k log k splits rather than k².
    """
    mixed = np.flatnonzero(impure(granule, outcome))
    if not len(mixed):
        return []
    if len(order) == 1:
        return order
    if len(mixed) < len(granule) / 2:
        columns = [codes[mixed] if index in order else codes for index, codes in enumerate(columns)]
        granule, outcome = granule[mixed], outcome[mixed]

    def given(others: list[int]) -> Array:
        return granules([granule, *(columns[index] for index in others)], len(granule))

    early, late = order[: len(order) // 2], order[len(order) // 2 :]
    kept = _indispensable(columns, early, given(late), outcome)
    return kept + _indispensable(columns, late, given(kept), outcome)


def drop_in_turn(columns: Sequence[Array], decision: Array, order: list[int]) -> list[int]:
    """Wang and Bian's reduct: each attribute goes, in this order, if the rest keep γ."""
    outcome = determined_outcomes(columns, decision)
    return _indispensable(columns, order, np.zeros(len(decision), np.intp), outcome)
