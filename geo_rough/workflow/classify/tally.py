"""Counting decisions tile by tile, and summing them up as a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.classes import UNCLASSIFIED_NAME
from ...core.predict.first_match import REGION_NAMES
from ..output.contents import Basis, conflicts
from .drift import DriftMonitor
from .result import Result


@dataclass(eq=False)
class Tally:
    """The rows, and their hectares, of each outcome and each score. Tiles' tallies add up.

    Attributes
    ----------
    counts : dict of str to array
        The rows under "outcome" and "score", and the hectares under "outcome area" and
        "score area". The last item of each is for the rows that have no outcome, or no score.
    drift : DriftMonitor
    """

    counts: dict[str, Array] = field(default_factory=dict)
    drift: DriftMonitor = field(default_factory=DriftMonitor)

    def count(self, key: str, values: Array, size: int, hectares: Array | None) -> None:
        """Count outcomes or scores below `size`. `hectares` is each row's area, or one for all."""
        self.counts[key] = np.bincount(values.ravel(), minlength=size)
        if hectares is None:
            return
        if hectares.size == 1:
            self.counts[f"{key} area"] = self.counts[key] * hectares.item()
        else:
            self.counts[f"{key} area"] = np.bincount(values.ravel(), hectares.ravel(), size)

    def add(self, other: "Tally") -> None:
        """Add the tally of another tile to this one."""
        for key, counts in other.counts.items():
            self.counts[key] = self.counts.get(key, 0) + counts
        self.drift.add(other.drift)

    def summarize(self, basis: Basis, row_name: str) -> Result:
        """Return the totals by class, region and zone, and warn of data unlike that of training."""
        self.drift.report(basis.rules, row_name)
        outcomes = basis.outcomes
        names = basis.rules.class_names
        # The unclassified come after the last class.
        classes = np.where(outcomes.classes < 0, len(names), outcomes.classes)
        region_names = REGION_NAMES[: outcomes.region.max() + 1]
        zones = basis.zones
        zone_counts = {}
        zone_hectares = {}
        if zones:
            zone_counts = self._totals("score", zones.of_score[:-1], zones.bins.labels)
            zone_hectares = self._totals("score area", zones.of_score[:-1], zones.bins.labels)
        counts = self.counts["outcome"]
        return Result(
            row_name,
            classes=_whole_numbers(self._totals("outcome", classes, names)),
            regions=_whole_numbers(self._totals("outcome", outcomes.region, region_names)),
            nodata=int(counts[-1]),
            conflicts=int(counts[:-1][conflicts(outcomes)].sum()),
            zones=_whole_numbers(zone_counts),
            zone_bins=zones.bins if zones else None,
            hectares=self._totals("outcome area", classes, (*names, UNCLASSIFIED_NAME)),
            zone_hectares=zone_hectares,
        )

    def _totals(self, key: str, groups: Array, labels: Sequence[str]) -> dict[str, float]:
        """Return the sum for each label. `groups` places each outcome or score among the labels."""
        if key not in self.counts:
            return {}
        sums = np.bincount(groups, self.counts[key][:-1], len(labels)).tolist()
        # Codes that share a name are one class.
        totals = dict.fromkeys(labels, 0.0)
        for label, amount in zip(labels, sums, strict=False):
            totals[label] += amount
        return totals


def _whole_numbers(totals: Mapping[str, float]) -> dict[str, int]:
    return {name: int(total) for name, total in totals.items()}
