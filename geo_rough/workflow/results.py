"""What classifying shares between layers and rasters: checked input, and a tally of results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import numpy as np

from ..core.classifier import Classifier
from ..core.columns import Array, Column
from ..core.deciding import REGIONS
from ..core.rules import CategoryScale, NumericScale, RuleSet
from ..errors import counted, listing, warn
from ..present.summaries import summary_text
from .fields import as_quantities

_WATCHED_PER_TILE = 1000


@dataclass(frozen=True)
class Result:
    """How many rows or cells fell in each class and region, and the files written."""

    row_name: str
    classes: dict[str, int]
    regions: dict[str, int]
    nodata: int = 0
    paths: tuple[Path, ...] = ()

    def __str__(self) -> str:
        total = sum(self.regions.values())

        def shares(counts: Mapping[str, int]) -> str:
            return listing(f"{name} {count / total:.1%}" for name, count in counts.items() if count)

        lines = {
            "Classified": counted(total, self.row_name)
            + (f", and {self.nodata:,} of nodata" if self.nodata else ""),
            "Classes": shares(self.classes),
            "Regions": shares(self.regions),
            "Wrote": listing(self.paths),
        }
        return summary_text(lines)


class Run:
    """One use of a rule set. It watches for data unlike the training data. Safe between threads."""

    def __init__(self, rules: RuleSet, *, partial: bool) -> None:
        self._rules, self._classifier, self._lock = (
            rules,
            Classifier(rules, partial=partial),
            Lock(),
        )
        self.outcomes = self._classifier.outcomes
        self.skipped = len(self.outcomes.region)
        """The outcome of a row that is not to be classified."""
        self._tally = np.zeros(self.skipped, np.int64)
        self._samples: dict[str, list[Array]] = {name: [] for name in rules.scales}
        self._unseen: dict[str, Counter[object]] = {name: Counter() for name in rules.scales}

    def __call__(self, columns: Mapping[str, Column], skip: Array | None = None) -> Array:
        wanted = None if skip is None or not skip.any() else ~skip
        ready = {}
        for name, scale in self._rules.scales.items():
            column = columns[name] if wanted is None else columns[name].take(wanted)
            ready[name] = as_quantities(name, column) if isinstance(scale, NumericScale) else column
        bins = self._classifier.bins(ready)
        found = self._classifier(bins)
        self._watch(ready, bins, np.bincount(found, minlength=self.skipped))
        if wanted is None:
            return found
        outcome = np.full(len(wanted), self.skipped, found.dtype)
        outcome[wanted] = found
        return outcome

    def _watch(self, columns: Mapping[str, Column], bins: Sequence[Array], tally: Array) -> None:
        with self._lock:
            self._tally += tally
            for (name, scale), codes in zip(self._rules.scales.items(), bins, strict=True):
                if isinstance(scale, NumericScale):
                    sample = columns[name].take(
                        slice(None, None, len(codes) // _WATCHED_PER_TILE | 1)
                    )
                    self._samples[name].append(sample.values[~sample.missing])
                elif (unseen := codes == scale.size - 2).any():
                    strange = columns[name].take(unseen).as_categories()
                    counts = np.bincount(strange.values).tolist()
                    self._unseen[name].update(
                        dict(zip(strange.categories or (), counts, strict=True))
                    )

    def finish(self, row_name: str, total: int, paths: Sequence[Path] = ()) -> Result:
        for name, scale in self._rules.scales.items():
            if isinstance(scale, CategoryScale):
                if unseen := self._unseen[name]:
                    warn(
                        f"{name!r} has a category never seen in training in "
                        f"{counted(unseen.total(), row_name)}: "
                        f"{listing(sorted(map(repr, unseen)), 8)}"
                    )
            elif self._tally.any() and any(self._rules[0].totals):
                _warn_if_far(name, scale, np.concatenate(self._samples[name]))
        names, decided = self._rules.class_names, self.outcomes.classes >= 0
        classes = np.bincount(self.outcomes.classes[decided], self._tally[decided], len(names))
        regions = np.bincount(self.outcomes.region, self._tally)
        return Result(
            row_name,
            dict(zip(names, map(int, classes), strict=True)),
            dict(zip(REGIONS, map(int, regions), strict=True)),
            total - int(self._tally.sum()),
            tuple(paths),
        )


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
