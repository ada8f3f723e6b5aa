"""Reducts: sets of attributes with the dependency of all attributes, and none to spare."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from ..errors import InputError
from ..progress import SILENT, Progress
from .columns import Array, count_pairs
from .granules import first_rows, granules, impure, refine

MOST_SUBSETS = 200_000
MOST_GRANULES = 20_000
_SCORED_ROWS = 20_000


def _outcomes(columns: Sequence[Array], decision: Array) -> Array:
    """The decision, with one more class for rows that all attributes together leave in doubt.

    A subset keeps the positive region exactly when it determines these outcomes.
    """
    rows = _unsettled(columns, np.zeros(len(decision), np.intp), decision)
    outcomes = decision.astype(np.intp)
    outcomes[rows] = decision.max(initial=0) + 1
    return outcomes


def _unsettled(columns: Sequence[Array], granule: Array, decision: Array) -> Array:
    """The rows still in an impure granule after all the columns. Pure ones drop out early."""
    rows = np.flatnonzero(impure(granule, decision))
    granule = granule[rows]
    for codes in columns:
        if not len(rows):
            break
        granule = refine(granule, codes[rows])
        mixed = impure(granule, decision[rows])
        if not mixed.all():
            rows, granule = rows[mixed], granule[mixed]
    return rows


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
    outcome = _outcomes(columns, decision)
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


def all_reducts(columns: Sequence[Array], decision: Array) -> list[tuple[int, ...]]:
    """Every reduct at β = 0: the minimal sets that meet each entry of the discernibility matrix."""
    found = [0]
    for entry in _discernibility(columns, _outcomes(columns, decision)):
        meeting = [subset for subset in found if subset & entry]
        bits = [1 << index for index in range(len(columns)) if entry >> index & 1]
        grown = []
        for bit in bits:
            rivals = [other for other in meeting if other & entry == bit]
            for subset in (subset | bit for subset in found if not subset & entry):
                if not any(other & subset == other for other in rivals):
                    grown.append(subset)
        found = meeting + grown
        if len(found) > MOST_SUBSETS // 10:
            raise _too_many()
    subsets = [tuple(i for i in range(len(columns)) if subset >> i & 1) for subset in found]
    return sorted(subsets, key=lambda subset: (len(subset), subset))


def _discernibility(columns: Sequence[Array], outcome: Array) -> list[int]:
    """The minimal sets of attributes, as bits, that tell two rows with different outcomes apart."""
    rows = first_rows(granules(columns, len(outcome)))
    if len(rows) > MOST_GRANULES or len(columns) > 62:
        raise _too_many()
    matrix, outcome = np.column_stack([codes[rows] for codes in columns]), outcome[rows]
    bits = np.left_shift(1, np.arange(len(columns), dtype=np.int64))
    entries = np.zeros(0, np.int64)
    for row in range(len(rows)):
        fresh = (matrix[:row][outcome[:row] != outcome[row]] != matrix[row]) @ bits
        for entry in entries:
            fresh = fresh[fresh & entry != entry]
            if not len(fresh):
                break
        while len(fresh):
            # A subset's bits make a smaller number, so the least entry absorbs first.
            entry = fresh.min()
            entries = np.append(entries[entries & entry != entry], entry)
            fresh = fresh[fresh & entry != entry]
        if len(entries) > MOST_SUBSETS // 40:
            raise _too_many()
    return sorted(entries.tolist(), key=int.bit_count)


def minimal_subsets(count: int, holds: Callable[[tuple[int, ...]], bool]) -> list[tuple[int, ...]]:
    """The subsets that hold while no proper subset does. Assumes no monotony, as β > 0 needs."""
    if 2**count > MOST_SUBSETS:
        raise _too_many()
    found: list[tuple[int, ...]] = []
    for size in range(count + 1):
        for subset in combinations(range(count), size):
            if not any(set(smaller) <= set(subset) for smaller in found) and holds(subset):
                found.append(subset)
    return found


def _too_many() -> InputError:
    return InputError("this table is too large to list all reducts; ask for one with reduct()")
