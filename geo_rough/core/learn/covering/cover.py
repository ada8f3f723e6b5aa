"""The search for terms: grown on a sample, and counted on the whole table."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....progress import Progress
from ....threads import map_large
from ...arrays import Array
from ...rules.rule import CategoryScale, NumericScale, Rule
from ...rules.scales import condition_on
from ..settings import Settings
from .grow import Coverer, Goal, Term, unmet
from .sample import Binned, Sample

_WELL_SUPPORTED = 20


@dataclass(frozen=True, eq=False)
class GrownRule:
    term: dict[str, Array]
    """For each attribute tested, a mask of the bins accepted."""
    concludes: tuple[int, ...]
    rows: Array
    counts: Array

    @property
    def support(self) -> int:
        return int(self.counts[list(self.concludes)].sum())


def least_support(settings: Settings, members: int, rows: int, scale: float = 1.0) -> int:
    """A share of the rows bounds the number of rules, and so keeps their cost linear."""
    usual = max(min(3, rows / 40), rows ** (1 / 3) / 2.8, (rows - 4000) / 1000) * scale
    return settings.min_support or max(min(round(usual), members // 4), 1)


class Search:
    """On some attributes of one sample. `sides` lets a criterion accept only high or low bins."""

    def __init__(
        self,
        binned: Binned,
        sample: Sample,
        names: Sequence[str],
        settings: Settings,
        sides: Mapping[str, int] | None = None,
    ) -> None:
        self._binned, self._sample, self._names, self._settings = binned, sample, names, settings
        self._sides, self._classes = sides or {}, binned.table.outcomes()[sample.rows]
        self._coverer = self._coverer_on(slice(None))

    def _coverer_on(self, rows: slice) -> Coverer:
        scales = {name: self._binned.scales[name] for name in self._names}
        return Coverer(
            [self._sample.bins[name][rows] for name in scales],
            [scale.size for scale in scales.values()],
            [isinstance(s, NumericScale) or name in self._sides for name, s in scales.items()],
            [self._sides.get(name, 0) for name in scales],
        )

    @functools.cached_property
    def _on_true_rows(self) -> Coverer:
        return self._coverer_on(slice(self._sample.unshaken))

    def cover(
        self, concludes: tuple[int, ...], support: float, progress: Progress
    ) -> list[GrownRule]:
        """Terms for some classes as one. `support` counts the table's objects."""
        settings, sample, totals = self._settings, self._sample, self._binned.totals
        fresh = np.isin(self._classes, concludes)
        members, outside, true = int(fresh.sum()), ~fresh, slice(sample.unshaken)
        share = members / max(totals[list(concludes)].sum(), 1)
        goal = Goal(
            settings.admissible_error,
            max(round(support * share), 1),
            members / len(fresh),
            # Imagined rows must not outweigh the real ones of a textbook-sized table.
            min(settings.smoothing, totals.sum() / 50),
            settings.breadth,
            settings.parsimony,
        )
        has_copies = 0 < sample.unshaken < len(fresh)
        retired, terms = np.zeros(len(self._binned.table), bool), []
        for term, rows in self._coverer.cover(fresh, outside, goal):
            progress.check()
            if has_copies:
                kept = rows[rows < sample.unshaken]
                if fresh[rows].sum() >= _WELL_SUPPORTED * goal.min_support:
                    # Noise would blur a sharp threshold, which this many rows can place alone.
                    plain = replace(goal, min_support=1)
                    kept = self._on_true_rows.tune(term, fresh[true], outside[true], plain)
                retired[sample.rows[kept]] = True
                fresh &= ~retired[sample.rows]
            fresh[rows] = False
            terms.append(term)
        count = functools.partial(self._counted, concludes)
        return list(map_large(count, terms, len(self._binned.table)))

    def _counted(self, concludes: tuple[int, ...], masks: Term) -> GrownRule:
        table, bins = self._binned.table, self._binned.bins
        term = {self._names[index]: mask for index, mask in masks.items()}
        failures = functools.reduce(np.bitwise_or, (unmet(bins[n], m) for n, m in term.items()))
        rows = np.flatnonzero(failures == 0).astype(np.int32)
        counts = np.bincount(table.outcomes()[rows], table.counts[rows], len(table.classes))
        return GrownRule(term, concludes, rows, counts.astype(np.int64))


def as_rule(found: GrownRule, binned: Binned) -> Rule:
    conditions = []
    for name, mask in found.term.items():
        scale = binned.scales[name]
        known = mask[:-2] if isinstance(scale, CategoryScale) else mask
        conditions.append(condition_on(name, scale, np.flatnonzero(known).tolist()))
    counts, totals = tuple(found.counts.tolist()), tuple(binned.totals.tolist())
    return Rule(0, tuple(conditions), found.concludes, counts, totals)
