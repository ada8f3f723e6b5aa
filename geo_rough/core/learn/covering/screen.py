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
from ...rough.greedy_reduct import ENTROPY_DIGITS, entropy, greedy_reduct
from ...rough.table import KnowledgeTable
from ...rules.rule import CategoryScale, Scale

# On fewer rows than these the tests have too little power, and every attribute is kept.
_ROWS_TO_TEST_QUANTITIES = 100
_ROWS_TO_TEST_CATEGORIES = 500
# The z scores that an attribute must pass alone, and given another.
_ALONE_Z = 4.0
_TOGETHER_Z = 5.5
# The test in pairs takes this many partners of each kind, and a sample of the rows.
_PARTNERS = 20
_PAIR_ROWS = 4_000
_ROWS_PER_VALUE = 10
_ENTROPY_LOSS = 0.03
"""The share of all attributes' information about the class that the reduct may give up."""
_NEGLIGIBLE_ENTROPY = 1e-6


def choose_reduct(
    table: KnowledgeTable,
    coarse: Mapping[str, Array],
    weights: Mapping[str, float],
    progress: Progress,
) -> list[str]:
    """Return the attributes for rules to use, given their coarse codes and prior weights."""
    names = list(coarse)
    codes = list(coarse.values())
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
    constant = np.zeros(len(table), np.uint8)

    def entropy_given(subset: Collection[int], extra: Array = constant) -> float:
        granule = granules([codes[index] for index in subset], len(table))
        return entropy(granule, extra, table.outcomes(), table.counts)

    current = entropy_given(chosen)
    if current < _NEGLIGIBLE_ENTROPY:
        return chosen
    given_all = entropy_given(range(len(codes)))
    given_none = entropy_given(())
    enough = given_all + _ENTROPY_LOSS * (given_none - given_all) + _NEGLIGIBLE_ENTROPY
    while current > enough:
        current, best = min(
            (round(entropy_given(chosen, codes[index]), ENTROPY_DIGITS), index)
            for index in range(len(codes))
            if index not in chosen
        )
        chosen = [*chosen, best]
    return chosen


def coarse_codes(
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    bins: Mapping[str, Array],
    fixed: Collection[str],
    count: int,
) -> dict[str, Array]:
    """Return each quantity's bins merged by entropy into at most `count`.

    Where entropy finds no cut, or has too few rows to go by, quantiles are added. Categories keep
    their bins, and so do the attributes in `fixed`, which have the user's.
    """
    coarse = {}
    for name, scale in scales.items():
        if isinstance(scale, CategoryScale) or name in fixed:
            coarse[name] = bins[name]
            continue
        histogram = class_histogram(bins[name], scale.size, table)[: scale.known_bins]
        splits = entropy_splits(histogram, count)
        if not splits or table.counts.sum() < _ROWS_TO_TEST_QUANTITIES:
            splits = sorted({*splits, *_even_splits(histogram, 2 * count)})
        coarse[name] = _merge(bins[name], splits, scale)
    return coarse


def informative_attributes(
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    bins: Mapping[str, Array],
    fixed: Collection[str],
) -> list[str]:
    """Return the attributes that tell something about the class, alone or given another.

    If none does, it warns and returns them all.
    """
    objects = table.counts.sum()
    sample_size = max([_PAIR_ROWS, *(_ROWS_PER_VALUE * scale.size for scale in scales.values())])
    sample = np.random.RandomState(0).permutation(len(table))[:sample_size]
    sample_codes = {}
    informative = []
    for name, scale in scales.items():
        histogram = class_histogram(bins[name], scale.size, table)
        if isinstance(scale, CategoryScale) or name in fixed:
            passes = objects < _ROWS_TO_TEST_CATEGORIES or _z_score(histogram[None]) > _ALONE_Z
            _, sample_codes[name] = dense_codes(bins[name][sample])
        else:
            known = histogram[: scale.known_bins]
            passes = objects < _ROWS_TO_TEST_QUANTITIES or bool(entropy_splits(known, 2))
            quartiles = _even_splits(known, 4)
            sample_codes[name] = _merge(bins[name][sample], quartiles, scale)
        if passes:
            informative.append(name)

    doubtful = [name for name in scales if name not in informative]
    partners = informative[:_PARTNERS] + doubtful[:_PARTNERS]
    outcomes = table.outcomes()[sample]
    counts = table.counts[sample]
    for name in doubtful:
        others = (sample_codes[other] for other in partners if other != name)
        if any(_informs_given(sample_codes[name], other, outcomes, counts) for other in others):
            informative.append(name)
    if not informative:
        warn(
            f"no attribute tells {table.target!r} better than chance, "
            "so the rules will not hold on new data"
        )
        return list(scales)
    return [name for name in scales if name in informative]


def _even_splits(histogram: Array, count: int) -> list[int]:
    """Return the splits of a histogram into `count` parts with about equal numbers of objects."""
    if len(histogram) <= count:
        return list(range(1, len(histogram)))
    below = np.cumsum(histogram.sum(axis=1))
    splits = np.searchsorted(below, below[-1] * np.arange(1, count) / count) + 1
    return sorted(set(np.minimum(splits, len(histogram) - 1).tolist()))


def _merge(bins: Array, splits: list[int], scale: Scale) -> Array:
    """Join the bins between splits. Missing values stay apart."""
    merged = np.searchsorted([*splits, scale.missing_bin], np.arange(scale.size), "right")
    return np.asarray(merged.astype(np.uint8).take(bins))


def _informs_given(codes: Array, other: Array, outcomes: Array, counts: Array) -> bool:
    """Return whether an attribute matters once another is known, as a checkerboard's axes do."""
    strata = int(other.max()) + 1
    values = int(codes.max()) + 1
    classes = int(outcomes.max()) + 1
    if strata * values > len(codes):
        return False
    pairs = np.multiply(other, values, dtype=np.intp) + codes
    cube = count_pairs(pairs, outcomes, (strata * values, classes), counts)
    return _z_score(cube.reshape(strata, values, classes)) > _TOGETHER_Z


def _z_score(cube: Array) -> float:
    """Return how far values and classes are from independent within each stratum.

    `cube` counts objects by stratum, value and class. The G statistic runs high on sparse tables
    and Pearson's on rare values, so the smaller counts. Wilson and Hilferty's cube root makes
    it a normal deviate.
    """
    by_value = cube.sum(axis=2)
    by_class = cube.sum(axis=1)
    values = np.count_nonzero(by_value, axis=1)
    classes = np.count_nonzero(by_class, axis=1)
    freedom = int((np.maximum(values - 1, 0) * np.maximum(classes - 1, 0)).sum())
    if not freedom:
        return 0.0
    g_statistic = 2 * np.log(2) * float(class_bits(by_class).sum() - class_bits(cube).sum())
    class_shares = by_class / np.maximum(by_class.sum(axis=1, keepdims=True), 1)
    expected = by_value[:, :, None] * class_shares[:, None]
    pearson = float(((cube - expected) ** 2 / np.maximum(expected, 1e-12)).sum())
    chi_square = min(g_statistic, pearson)
    variance = 2 / (9 * freedom)
    return float((np.cbrt(chi_square / freedom) - 1 + variance) / np.sqrt(variance))
