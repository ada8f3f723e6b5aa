"""The test of whether an attribute tells anything about the class.

Held-out quality alone is too noisy to keep out every column of random numbers.
"""

from collections.abc import Collection

import numpy as np

from ....errors import warn
from ...arrays import Array, count_pairs, dense_codes
from ...binning.methods import class_bits, class_histogram, entropy_splits
from ...rules.rule import CategoryScale, Scale
from .. import tuning
from ..binned import Binned


def informative_attributes(binned: Binned, fixed: Collection[str]) -> list[str]:
    """Return the attributes that tell something about the class, alone or given another.

    If none does, it warns and returns them all.
    """
    table = binned.table
    scales = binned.scales
    bins = binned.bins
    most_values = max(scale.size for scale in scales.values())
    sample = slice(max(tuning.PAIR_ROWS, tuning.ROWS_PER_VALUE * most_values))
    sample_codes = {}
    informative = []
    for name, scale in scales.items():
        histogram = class_histogram(bins[name], scale.size, table)
        if isinstance(scale, CategoryScale) or name in fixed:
            is_small = len(table) < tuning.ROWS_TO_TEST_CATEGORIES
            passes = is_small or _z_score(histogram[None]) > tuning.ALONE_Z
            _, sample_codes[name] = dense_codes(bins[name][sample])
        else:
            known = histogram[: scale.known_bins]
            passes = len(table) < tuning.ROWS_TO_TEST_QUANTITIES or bool(entropy_splits(known, 2))
            quartiles = even_splits(known, 4)
            sample_codes[name] = merged_bins(bins[name][sample], quartiles, scale)
        if passes:
            informative.append(name)

    doubtful = [name for name in scales if name not in informative]
    partners = informative[: tuning.PARTNERS] + doubtful[: tuning.PARTNERS]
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


def even_splits(histogram: Array, count: int) -> list[int]:
    """Return the splits of a histogram into `count` parts with about equal numbers of objects."""
    if len(histogram) <= count:
        return list(range(1, len(histogram)))
    below = np.cumsum(histogram.sum(axis=1))
    splits = np.searchsorted(below, below[-1] * np.arange(1, count) / count) + 1
    return sorted(set(np.minimum(splits, len(histogram) - 1).tolist()))


def merged_bins(bins: Array, splits: list[int], scale: Scale) -> Array:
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
    return _z_score(cube.reshape(strata, values, classes)) > tuning.TOGETHER_Z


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
