"""The normalized differences of bands that set the classes apart best."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ...arrays import Array
from ...column import Column
from ...rough.table import KnowledgeTable
from ...rules.differences import difference_name, pair_in
from ...rules.words import word_text
from .. import tuning

_BAND_WORD = re.compile(r"8a|\d+|(?<![a-z])(blue|green|red(_?edge)?|nir|swir)\d*(?![a-z])")
_ROWS = 4_000
"""A sample of this size gives the covariances."""
_MIN_POSITIVE = 0.95
"""The share of a band's values that must be above 0, as a sum near 0 makes nonsense."""
_MIN_VALUES = 10
"""A column with fewer distinct values is a code or a flag, and no band."""
_MAX_BANDS = 1_000
"""The search is quadratic in bands, so of more than this many it takes every second or third."""
_NOISE = 0.002
"""The share of a difference's variance that is taken for noise, which can separate nothing."""
_DIGITS = 9
"""Scores are rounded, so that the last bits of a linear algebra library settle no tie."""


def series_of(name: str) -> str:
    """Return what the names of an image's bands have in common, when each is a file or a field.

    >>> [series_of(name) for name in ("B04_10m", "B8A_20m", "nir", "Red", "slope")]
    ['b#_#m', 'b#_#m', '#', '#', 'slope']
    """
    return _BAND_WORD.sub("#", name.casefold())


def useful_pairs(
    table: KnowledgeTable, images: Sequence[Sequence[str]], fixed: Collection[str]
) -> list[tuple[str, str]]:
    """Return pairs of bands, each chosen for what it adds to the separation of the classes.

    A normalized difference is close to half the difference of two logarithms. So the scatter of
    every pair follows from that of the bands' logarithms, and no pair need be computed.

    Parameters
    ----------
    table : KnowledgeTable
        Its rows are in random order.
    images : sequence of sequence of str
        The names of each image's bands. A pair is of one image, or else of one series of names.
    fixed : collection of str
        The attributes whose bins the user chose, which are not paired.
    """
    table = table.take(np.arange(min(len(table), _ROWS)))
    image_of = {name: series_of(name) for name in table.columns}
    for bands in images:
        image_of |= {name: series_of(bands[0]) for name in bands if name in image_of}
    sizes = Counter(image_of.values())
    names = [name for name in sorted(image_of) if sizes[image_of[name]] > 1 and name not in fixed]
    names = [name for name in names if _is_band(name, table.columns[name])]
    names = names[:: len(names) // _MAX_BANDS + 1]
    if len(names) < 2:
        return []
    logs = np.column_stack([_logarithms(table.columns[name]) for name in names])
    levels = logs.mean(axis=0)
    image = np.array([image_of[name] for name in names])
    are_alike = np.abs(levels[:, None] - levels) < np.log(tuning.MAX_BAND_RATIO)
    firsts, seconds = np.nonzero(np.tril(are_alike & (image[:, None] == image), -1))

    logs -= levels
    total = logs.T @ logs
    members = table.outcomes() == np.unique(table.outcomes())[:, None]
    class_sums = (members @ logs) / np.sqrt(members.sum(axis=1, keepdims=True))

    def of_pairs(scatter: Array) -> Array:
        own = scatter.diagonal()
        return np.asarray(own[firsts] + own[seconds] - 2 * scatter[firsts, seconds])

    noise = _NOISE * of_pairs(total) + 10**-_DIGITS
    pairs = []
    for _ in range(min(tuning.MAX_DIFFERENCES, len(names) - 1, len(firsts))):
        between = of_pairs(class_sums.T @ class_sums)
        scores = np.round(between / (of_pairs(total) + noise), _DIGITS)
        best = scores.argmax()
        # A difference that tells nothing explains this share of its variance by chance.
        if scores[best] <= len(members) / len(table):
            break
        first = firsts[best]
        second = seconds[best]
        pairs.append((names[first], names[second]))
        # What this pair explains is taken out of every band.
        shared = total[first] - total[second]
        slopes = shared / (shared[first] - shared[second])
        class_sums -= np.outer(class_sums[:, first] - class_sums[:, second], slopes)
        total -= np.outer(shared, slopes)
    return [pair for pair in pairs if difference_name(*pair) not in table.columns]


def _is_band(name: str, column: Column) -> bool:
    """Return whether a column holds positive quantities, and its name reads back from a pair's."""
    if column.categories is not None or word_text(name) != name:
        return False
    values = column.values[~column.missing & np.isfinite(column.values)]
    if len(np.unique(values)) < _MIN_VALUES or pair_in(name):
        return False
    return bool(np.mean(values > 0) >= _MIN_POSITIVE)


def _logarithms(column: Column) -> Array:
    """Return logarithms, with outliers drawn in and missing values at the median."""
    values = column.floats().astype(np.float64)
    known = np.isfinite(values)
    low, median, high = np.quantile(values[known & (values > 0)], [0.005, 0.5, 0.995])
    return np.asarray(np.log(np.where(known, values, median).clip(low, high)))
