"""What classifying shares between layers and rasters: deciding, and a tally of the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...core.arrays import Array, look_up
from ...core.binning.methods import Bins
from ...core.column import Column
from ...core.predict.classifier import Classifier
from ...core.predict.first_match import REGION_NAMES
from ...core.predict.score import STEPS
from ...core.rules.rule import RuleSet
from ...names import counted, listing
from ...present.pictures import Picture
from ...present.summaries import summary_text
from ...spatial.backend import Layer
from ..output.contents import CONTENTS, Basis, MapStyle
from ..output.zones import Zones
from ..table.field_checks import on_scales
from .drift import Watch
from .request import Classification


@dataclass(frozen=True)
class ClassifiedLayer:
    """The parts of a layer's classified copy."""

    layer: Layer
    """The input, without the fields of any earlier result."""
    fields: dict[str, Column]
    style: str | None


@dataclass(frozen=True)
class Result:
    """How many rows or cells fell in each class and region, and the files written."""

    row_name: str
    classes: dict[str, int]
    regions: dict[str, int]
    nodata: int = 0
    paths: tuple[Path, ...] = ()
    conflicts: int = 0
    """With ordered classes, where certain rules put the lower bound above the upper."""
    zones: dict[str, int] = field(default_factory=dict)
    zone_bins: Bins | None = None
    hectares: dict[str, float] = field(default_factory=dict)
    """Of each class and of the unclassified, where the map was surveyed and has an area."""
    zone_hectares: dict[str, float] = field(default_factory=dict)
    pictures: Mapping[str, Picture] = field(default_factory=dict, repr=False)
    copy: ClassifiedLayer | None = field(default=None, repr=False, compare=False)
    """Where a layer was classified."""

    def __str__(self) -> str:
        total = sum(self.regions.values())

        def shares(counts: Mapping[str, int]) -> str:
            return listing(f"{name} {count / total:.1%}" for name, count in counts.items() if count)

        lines = {
            "Classified": counted(total, self.row_name)
            + (f", and {self.nodata:,} of nodata" if self.nodata else ""),
            "Classes": shares(self.classes),
            "Regions": shares(self.regions),
            "Conflicts": counted(self.conflicts, self.row_name) * bool(self.conflicts),
            "Zones": shares(self.zones),
            "Wrote": listing(self.paths),
        }
        return summary_text(lines)


@dataclass(frozen=True, eq=False)
class Decisions:
    outcome: Array
    score: Array | None

    def keys_of(self, content: str) -> Array:
        """Return what an output is looked up by: each row's score, or its outcome."""
        if CONTENTS[content].by_score and self.score is not None:
            return self.score
        return self.outcome

    def values(self, content: str, style: MapStyle) -> Array:
        """Return each row's cell value in the raster of an output."""
        return look_up(style.values, self.keys_of(content))


@dataclass(eq=False)
class Tally:
    """Rows, and their hectares, by outcome and by score. Those of tiles add up."""

    counts: dict[str, Array] = field(default_factory=dict)
    watch: Watch = field(default_factory=Watch)

    def add(self, other: "Tally") -> None:
        self.counts = {key: self.counts.get(key, 0) + each for key, each in other.counts.items()}
        self.watch.add(other.watch)


class Run:
    """One use of a rule set. Safe to share between threads."""

    def __init__(self, rules: RuleSet, job: Classification) -> None:
        self.rules, self._classifier = rules, Classifier(rules, partial=job.partial)
        self.outcomes, self.nothing = self._classifier.outcomes, self._classifier.nothing
        if job.majority:
            self.outcomes = self.outcomes.with_smoothed(len(rules.classes))
        self.skipped = len(self.outcomes)
        """The outcome of a row that is not to be classified."""
        self.scored = None if job.score is None else rules.legend.position(job.score, "the model")
        self._scorer = None if self.scored is None else self._classifier.scorer(self.scored)

    def __call__(
        self, columns: Mapping[str, Column], skip: Array | None = None, halo: Array | None = None
    ) -> tuple[Decisions, Watch]:
        """Rows in the `halo` are another tile's to watch."""
        wanted = None if skip is None or not skip.any() else ~skip
        scales = self.rules.scales
        ready = on_scales(
            {n: columns[n] if wanted is None else columns[n].take(wanted) for n in scales}, scales
        )
        bins = self._classifier.bins(ready)
        own = slice(None) if halo is None else ~(halo if wanted is None else halo[wanted])

        def everywhere(found: Array, otherwise: int) -> Array:
            if wanted is None:
                return found
            whole = np.full(len(wanted), otherwise, found.dtype)
            whole[wanted] = found
            return whole

        outcome = everywhere(self._classifier(bins), self.skipped)
        score = everywhere(self._scorer(bins), STEPS + 1) if self._scorer else None
        return Decisions(outcome, score), Watch.of(scales, ready, bins, own)

    def blank(self, size: int) -> Decisions:
        score = np.full(size, STEPS + 1, np.uint16) if self._scorer else None
        return Decisions(np.full(size, self.skipped), score)

    def tally(self, decided: Decisions, watch: Watch, hectares: Array | None = None) -> Tally:
        sides = {
            "outcome": (decided.outcome, self.skipped + 1),
            "score": (decided.score, STEPS + 2),
        }
        counts = {}
        for key, (values, size) in sides.items():
            if values is not None:
                counts[key] = np.bincount(values.ravel(), minlength=size)
                if hectares is not None and hectares.size == 1:
                    counts[f"{key} area"] = counts[key] * hectares.item()
                elif hectares is not None:
                    counts[f"{key} area"] = np.bincount(values.ravel(), hectares.ravel(), size)
        return Tally(counts, watch)

    def basis(self, zones: Zones | None) -> Basis:
        """Return what the outputs are made from."""
        return Basis(self.rules, self.outcomes, self.scored, zones)

    def result(self, tally: Tally, row_name: str, zones: Zones | None) -> Result:
        tally.watch.report(self.rules, row_name)
        names, outcomes = self.rules.class_names, self.outcomes

        def sums(key: str, groups: Array, labels: Sequence[str]) -> dict[str, float]:
            if key not in tally.counts:
                return {}
            found = np.bincount(groups, tally.counts[key][:-1], len(labels)).tolist()
            # Codes that share a name are one class.
            totals = dict.fromkeys(labels, 0.0)
            for label, value in zip(labels, found, strict=False):
                totals[label] += value
            return totals

        def whole(counts: Mapping[str, float]) -> dict[str, int]:
            return {name: int(count) for name, count in counts.items()}

        by_class = outcomes.classes % (len(names) + 1)
        by_zone = (zones.of_score[:-1], zones.bins.labels) if zones else (by_class, ())
        counts = tally.counts["outcome"]
        return Result(
            row_name,
            classes=whole(sums("outcome", by_class, names)),
            regions=whole(
                sums("outcome", outcomes.region, REGION_NAMES[: outcomes.region.max() + 1])
            ),
            nodata=int(counts[-1]),
            conflicts=int(counts[:-1][outcomes.lower > outcomes.upper].sum()),
            zones=whole(sums("score", *by_zone)),
            zone_bins=zones.bins if zones else None,
            hectares=sums("outcome area", by_class, (*names, "unclassified")),
            zone_hectares=sums("score area", *by_zone),
        )
