"""Watching, while classifying, for data that is unlike the training data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.column import Column
from ...core.rules.rule import NumericScale, RuleSet, Scale
from ...errors import warn
from ...names import counted, listing

_SAMPLED_PER_TILE = 1000
_MAX_SAMPLES = 400
_THINNING_STEP = 4
_MAX_LISTED = 8
_MIN_VALUES_TO_BE_TINY = 10


@dataclass(eq=False)
class DriftMonitor:
    """What has been seen of each attribute. The monitors of tiles add up.

    Attributes
    ----------
    samples : dict of str to list of array
        Some values of each quantity, from each tile.
    unseen : dict of str to Counter
        The rows of each category that training never saw.
    """

    samples: dict[str, list[Array]] = field(default_factory=dict)
    unseen: dict[str, Counter[object]] = field(default_factory=dict)

    @staticmethod
    def of(
        scales: Mapping[str, Scale],
        columns: Mapping[str, Column],
        bins: Sequence[Array],
        own_rows: Array | slice,
    ) -> "DriftMonitor":
        """Return the monitor of one tile. Unseen categories count only in its `own_rows`."""
        monitor = DriftMonitor()
        for (name, scale), codes in zip(scales.items(), bins, strict=True):
            # A difference hides what the scale of each of its bands shows.
            if not len(codes) or scale.pair:
                continue
            if isinstance(scale, NumericScale):
                monitor.samples[name] = [_sample_of(columns[name])]
                continue
            is_unseen = codes[own_rows] == scale.unseen_bin
            if is_unseen.any():
                monitor.unseen[name] = _counts_of(columns[name].take(own_rows).take(is_unseen))
        return monitor

    def add(self, other: "DriftMonitor") -> None:
        """Add what another tile saw. The samples are thinned, so that memory stays bounded."""
        for name, new_samples in other.samples.items():
            samples = self.samples.setdefault(name, [])
            samples.extend(new_samples)
            if len(samples) > _MAX_SAMPLES:
                self.samples[name] = [np.concatenate(samples)[::_THINNING_STEP]]
        for name, counts in other.unseen.items():
            self.unseen.setdefault(name, Counter()).update(counts)

    def report(self, rules: RuleSet, row_name: str) -> None:
        """Warn of unseen categories, and of quantities that are far from their training range."""
        for name, scale in rules.scales.items():
            if unseen := self.unseen.get(name):
                categories = listing(sorted(map(repr, unseen)), _MAX_LISTED)
                warn(
                    f"{name!r} has a category never seen in training in "
                    f"{counted(unseen.total(), row_name)}: {categories}"
                )
            elif isinstance(scale, NumericScale) and name in self.samples and _were_counted(rules):
                _warn_if_far(name, scale, np.concatenate(self.samples[name]))


def _were_counted(rules: RuleSet) -> bool:
    """Written rules that were never counted on a table have no training range."""
    return any(rules[0].totals)


def _sample_of(column: Column) -> Array:
    # An odd step does not keep to a few of a tile's columns, whose number is a power of two.
    step = (len(column) // _SAMPLED_PER_TILE) | 1
    sample = column.take(slice(None, None, step))
    return np.asarray(sample.values[~sample.missing])


def _counts_of(column: Column) -> Counter[object]:
    column = column.as_categories()
    counts = np.bincount(column.values).tolist()
    return Counter(dict(zip(column.categories or (), counts, strict=True)))


def _warn_if_far(name: str, scale: NumericScale, values: Array) -> None:
    """Warn if most values are a whole range away, some are ten away, or all of them are tiny."""
    values = values[np.isfinite(values)].astype(np.float64)
    if not len(values):
        warn(f"{name!r} has hardly any values here, so the rules that test it do not fire")
        return
    span = scale.high - scale.low
    beyond = np.maximum(scale.low - values, values - scale.high)
    most_are_far = np.mean(beyond > span) > 0.5
    some_are_very_far = np.mean(beyond > 10 * span) > 0.02
    all_are_tiny = (
        len(values) >= _MIN_VALUES_TO_BE_TINY
        and np.ptp(values) > 0
        and np.abs(values).max() < max(-scale.low, scale.high) / 100
    )
    if most_are_far or some_are_very_far or all_are_tiny:
        warn(
            f"{name!r} runs from {values.min():.6g} to {values.max():.6g} here, but from "
            f"{scale.low:.6g} to {scale.high:.6g} in training; "
            "check its units, scale and nodata value"
        )
