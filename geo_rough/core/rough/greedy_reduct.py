"""One reduct, found greedily.

A reduct is a set of attributes with the dependency of all attributes, and none to spare
(Pawlak 1991).
"""

from collections.abc import Sequence

import numpy as np

from ...progress import SILENT, Progress
from ..arrays import Array, count_pairs
from .dispensable import determined_outcomes, drop_in_turn
from .granules import granules, impure, refine

ENTROPY_DIGITS = 6
"""Entropies are compared to this many decimals, so that rounding errors break no tie."""
_SCORED_ROWS = 20_000
_MANY_GRANULES = 200
_MAX_CELLS_PER_ROW = 8
_MAX_DENSE_CLASSES = 16


def entropy(granule: Array, codes: Array, outcomes: Array, counts: Array | None) -> float:
    """Return the entropy of the outcomes within granules split by `codes`, summed over objects."""
    size = int(codes.max()) + 1
    classes = int(outcomes.max()) + 1
    parts = granule * size + codes
    cells = (int(granule.max()) + 1) * size * classes
    # A contingency table that would be mostly empty is made without its empty cells.
    if cells > _MAX_CELLS_PER_ROW * len(parts):
        parts = refine(granule, codes)
    if classes > _MAX_DENSE_CLASSES:
        joint = np.bincount(refine(parts, outcomes), counts)
    else:
        joint = count_pairs(parts, outcomes, (int(parts.max()) + 1, classes), counts).ravel()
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
    """Return one reduct at β = 0, as column positions in the order chosen.

    Attributes join by the fall in class entropy until the positive region is whole. Then those
    that turn out dispensable leave.

    Parameters
    ----------
    columns : sequence of ndarray
        The codes of each attribute.
    decision : ndarray
        The class of each row.
    counts : ndarray, optional
        How many objects each row stands for.
    weights : sequence of float, optional
        Prior weights. They come first, as with Wang and Bian (2004): an attribute is kept only if
        heavier ones cannot do its work.
    """
    priors = [1.0] * len(columns) if weights is None else list(weights)
    outcomes = determined_outcomes(columns, decision)
    if counts is not None and (counts == 1).all():
        counts = None
    rows = np.arange(len(decision))
    granule = np.zeros(len(decision), np.intp)
    chosen: list[int] = []
    unchosen = list(range(len(columns)))
    while True:
        mixed = impure(granule, outcomes[rows])
        if not mixed.any():
            break
        rows = rows[mixed]
        granule = granule[mixed]
        progress.report("Reducing attributes", 1 - len(rows) / len(decision))
        heaviest = max(priors[index] for index in unchosen)
        candidates = [index for index in unchosen if priors[index] == heaviest]

        sample, sample_granule = _sample_to_score(rows, granule)
        sample_outcomes = outcomes[sample]
        sample_counts = None if counts is None else counts[sample]
        entropies = []
        for index in candidates:
            left = entropy(sample_granule, columns[index][sample], sample_outcomes, sample_counts)
            entropies.append(round(left, ENTROPY_DIGITS))
        best = candidates[entropies.index(min(entropies))]

        unchosen.remove(best)
        chosen.append(best)
        granule = refine(granule, columns[best][rows])
    lightest_first = sorted(chosen, key=lambda index: (priors[index], -chosen.index(index)))
    kept = drop_in_turn(columns, outcomes, lightest_first)
    progress.report("Reducing attributes", 1.0)
    return [index for index in chosen if index in kept]


def _sample_to_score(rows: Array, granule: Array) -> tuple[Array, Array]:
    """Return the rows on which to rank attributes, and their granules.

    The reduct itself is checked on every row.
    """
    if len(rows) > _SCORED_ROWS:
        share = _SCORED_ROWS / len(rows)
        granule_count = int(granule.max()) + 1
        picked: Array | slice
        if granule_count * share > _MANY_GRANULES:
            # Small granules are taken whole: thinned out, they would all look pure.
            picked = (np.random.RandomState(0).rand(granule_count) < share)[granule]
        else:
            picked = slice(None, None, round(1 / share))
        if len(granule[picked]):
            rows = rows[picked]
            granule = granule[picked]
    return rows, granules([granule], len(rows))
