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

_WATCHED_PER_TILE, _MAX_TILES = 1000, 400


@dataclass(eq=False)
class Watch:
    samples: dict[str, list[Array]] = field(default_factory=dict)
    unseen: dict[str, Counter[object]] = field(default_factory=dict)

    @staticmethod
    def of(
        scales: Mapping[str, Scale],
        columns: Mapping[str, Column],
        bins: Sequence[Array],
        own: Array | slice,
    ) -> "Watch":
        watch = Watch()
        for (name, scale), codes in zip(scales.items(), bins, strict=True):
            if isinstance(scale, NumericScale) and len(codes):
                sample = columns[name].take(slice(None, None, len(codes) // _WATCHED_PER_TILE | 1))
                watch.samples[name] = [sample.values[~sample.missing]]
            elif (unseen := codes[own] == scale.size - 2).any():
                strange = columns[name].take(own).take(unseen).as_categories()
                counts = np.bincount(strange.values).tolist()
                watch.unseen[name] = Counter(
                    dict(zip(strange.categories or (), counts, strict=True))
                )
        return watch

    def add(self, other: "Watch") -> None:
        for name, parts in other.samples.items():
            kept = self.samples.setdefault(name, [])
            kept += parts
            if len(kept) > _MAX_TILES:
                kept[:] = [np.concatenate(kept)[::4]]
        for name, counts in other.unseen.items():
            self.unseen.setdefault(name, Counter()).update(counts)

    def report(self, rules: RuleSet, row_name: str) -> None:
        for name, scale in rules.scales.items():
            if unseen := self.unseen.get(name):
                warn(
                    f"{name!r} has a category never seen in training in "
                    f"{counted(unseen.total(), row_name)}: {listing(sorted(map(repr, unseen)), 8)}"
                )
            elif isinstance(scale, NumericScale) and name in self.samples and any(rules[0].totals):
                _warn_if_far(name, scale, np.concatenate(self.samples[name]))


def _warn_if_far(name: str, scale: NumericScale, values: Array) -> None:
    """Far is most values a whole range away, some values ten away, or all of them tiny."""
    values = values[np.isfinite(values)].astype(np.float64)
    if not len(values):
        warn(f"{name!r} has hardly any values here, so the rules that test it do not fire")
        return
    span = scale.high - scale.low
    beyond = np.maximum(scale.low - values, values - scale.high)
    shrunk = np.ptp(values) > 0 and np.abs(values).max() < max(-scale.low, scale.high) / 100
    if (
        np.mean(beyond > span) > 0.5
        or np.mean(beyond > 10 * span) > 0.02
        or (shrunk and len(values) >= 10)
    ):
        warn(
            f"{name!r} runs from {values.min():.6g} to {values.max():.6g} here, but from "
            f"{scale.low:.6g} to {scale.high:.6g} in training; "
            "check its units, scale and nodata value"
        )
