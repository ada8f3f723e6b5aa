"""The reduct that rules are built on.

A reduct of the raw table is of no use for that. On fine bins a few attributes memorize every
row, and any column of random numbers parts the last mixed granules. So it is taken on coarse
bins, among the attributes that tell something about the class.
"""

from collections.abc import Collection, Mapping

import numpy as np

from ....errors import warn
from ....progress import Progress
from ...arrays import Array, count_pairs, dense_codes
from ...binning.methods import class_bits, class_histogram, entropy_splits
from ...rough.granules import granules
from ...rough.greedy_reduct import entropy, greedy_reduct
from ...rough.table import KnowledgeTable
from ...rules.rule import CategoryScale, Scale

# On fewer rows than these the tests have too little power, and every attribute is kept.
_ROWS_TO_TEST_QUANTITIES, _ROWS_TO_TEST_CATEGORIES = 100, 500
_ALONE_Z, _TOGETHER_Z = 4.0, 5.5
_PARTNERS, _PAIR_ROWS, _ROWS_A_VALUE = 20, 4_000, 10
_ENTROPY_LOSS = 0.03


def choose_reduct(
    table: KnowledgeTable,
    coarse: Mapping[str, Array],
    weights: Mapping[str, float],
    progress: Progress,
) -> list[str]:
    """The attributes for rules to use."""
    names, codes = list(coarse), list(coarse.values())
    priors = [weights.get(name, 1.0) for name in names]
    chosen = greedy_reduct(
        codes, table.outcomes(), counts=table.counts, weights=priors, progress=progress
    )
    return [names[index] for index in sorted(_keep_certainty(codes, chosen, table))]


def _keep_certainty(codes: list[Array], chosen: list[int], table: KnowledgeTable) -> list[int]:
    """Add attributes while the boundary region still needs them.

    γ sees only pure granules. On noisy data there may be none, and the reduct is then empty,
    although possible rules would do well.
    """

    def doubt(subset: Collection[int], extra: Array) -> float:
        granule = granules([codes[index] for index in subset], len(table))
        return entropy(granule, extra, table.outcomes(), table.counts)

    nothing = np.zeros(len(table), np.uint8)
    current = doubt(chosen, nothing)
    if current < 1e-6:
        return chosen
    least = doubt(range(len(codes)), nothing)
    enough = least + _ENTROPY_LOSS * (doubt((), nothing) - least) + 1e-6
    while current > enough:
        left = (index for index in range(len(codes)) if index not in chosen)
        current, best = min((round(doubt(chosen, codes[index]), 6), index) for index in left)
        chosen = [*chosen, best]
    return chosen


def coarse_codes(
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    bins: Mapping[str, Array],
    fixed: Collection[str],
    count: int,
) -> dict[str, Array]:
    """At most `count` bins by entropy. Attributes in `fixed` keep the user's."""
    coarse = {name: bins[name] for name in scales}
    for name, scale in scales.items():
        if not isinstance(scale, CategoryScale) and name not in fixed:
            histogram = class_histogram(bins[name], scale.size, table)[:-1]
            splits = entropy_splits(histogram, count)
            if not splits or table.counts.sum() < _ROWS_TO_TEST_QUANTITIES:
                splits = sorted({*splits, *_even_splits(histogram, 2 * count)})
            coarse[name] = _merge(bins[name], splits, scale.size)
    return coarse


def informative_attributes(
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    bins: Mapping[str, Array],
    fixed: Collection[str],
) -> list[str]:
    """Those that tell something about the class, alone or given another. If none does, all."""
    rows = table.counts.sum()
    enough = max([_PAIR_ROWS, *(_ROWS_A_VALUE * scale.size for scale in scales.values())])
    sample = np.random.RandomState(0).permutation(len(table))[:enough]
    quartered, telling = {}, []
    for name, scale in scales.items():
        histogram = class_histogram(bins[name], scale.size, table)
        if isinstance(scale, CategoryScale) or name in fixed:
            quartered[name] = dense_codes(bins[name][sample])[1]
            tells = rows < _ROWS_TO_TEST_CATEGORIES or _surprise(histogram[None]) > _ALONE_Z
        else:
            tells = rows < _ROWS_TO_TEST_QUANTITIES or bool(entropy_splits(histogram[:-1], 2))
            quarters = _even_splits(histogram[:-1], 4)
            quartered[name] = _merge(bins[name][sample], quarters, scale.size)
        if tells:
            telling.append(name)
    doubtful = [name for name in scales if name not in telling]
    partners = telling[:_PARTNERS] + doubtful[:_PARTNERS]
    outcomes, counts = table.outcomes()[sample], table.counts[sample]
    for name in doubtful:
        others = (quartered[other] for other in partners if other != name)
        if any(_tells_given(quartered[name], other, outcomes, counts) for other in others):
            telling.append(name)
    if not telling:
        warn(
            f"no attribute tells {table.target!r} better than chance, "
            "so the rules will not hold on new data"
        )
    return [name for name in scales if name in telling or not telling]


def _even_splits(histogram: Array, count: int) -> list[int]:
    if len(histogram) <= count:
        return list(range(1, len(histogram)))
    below = np.cumsum(histogram.sum(axis=1))
    splits = np.searchsorted(below, below[-1] * np.arange(1, count) / count) + 1
    return sorted(set(np.minimum(splits, len(histogram) - 1).tolist()))


def _merge(bins: Array, splits: list[int], size: int) -> Array:
    """Bins joined between splits. Missing values stay apart."""
    merged = np.searchsorted([*splits, size - 1], np.arange(size), "right")
    return np.asarray(merged.astype(np.uint8).take(bins))


def _tells_given(codes: Array, other: Array, outcomes: Array, counts: Array) -> bool:
    """Whether an attribute matters once another is known, as the axes of a checkerboard do."""
    strata, values, classes = int(other.max()) + 1, int(codes.max()) + 1, int(outcomes.max()) + 1
    if strata * values > len(codes):
        return False
    pairs = np.multiply(other, values, dtype=np.intp) + codes
    cube = count_pairs(pairs, outcomes, (strata * values, classes), counts)
    return _surprise(cube.reshape(strata, values, classes)) > _TOGETHER_Z


def _surprise(cube: Array) -> float:
    """How far values and classes are from independent within each stratum, as a z score.

    `cube` counts objects by stratum, value and class. The G statistic runs high on sparse tables
    and Pearson's on rare values, so the smaller counts. Wilson and Hilferty's cube root makes
    it a normal deviate.
    """
    by_value, by_class = cube.sum(axis=2), cube.sum(axis=1)
    values, classes = (by_value > 0).sum(axis=1), (by_class > 0).sum(axis=1)
    freedom = int((np.maximum(values - 1, 0) * np.maximum(classes - 1, 0)).sum())
    if not freedom:
        return 0.0
    g_statistic = 2 * np.log(2) * float(class_bits(by_class).sum() - class_bits(cube).sum())
    class_shares = by_class / np.maximum(by_class.sum(axis=1, keepdims=True), 1)
    expected = by_value[:, :, None] * class_shares[:, None]
    pearson = float(((cube - expected) ** 2 / np.maximum(expected, 1e-12)).sum())
    variance = 2 / (9 * freedom)
    return float((np.cbrt(min(g_statistic, pearson) / freedom) - 1 + variance) / np.sqrt(variance))
