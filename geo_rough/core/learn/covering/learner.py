"""The default learner: a reduct, and rules that cover its classes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....progress import Progress
from ...arrays import Array
from ...binning.methods import Bins
from ...rough.table import KnowledgeTable
from ...rules.rule import Rule
from ...rules.scales import scales_of
from ..settings import Settings
from .cover import Search, as_rule, least_support
from .rank import decision_list
from .sample import Binned, Sample
from .screen import choose_reduct, coarse_codes, informative_attributes


@dataclass(frozen=True)
class Learner:
    binned: Binned
    settings: Settings
    fixed: Collection[str]
    priors: Mapping[str, float]
    telling: list[str]
    progress: Progress

    @staticmethod
    def of(
        table: KnowledgeTable,
        settings: Settings,
        bins: Mapping[str, Bins],
        priors: Mapping[str, float],
        progress: Progress,
    ) -> "Learner":
        binned = Binned(
            table,
            scales_of(table, bins, progress),
            settings.jitter / (2 if settings.ensemble else 1),
        )
        telling = informative_attributes(table, binned.scales, binned.bins, bins)
        return Learner(binned, settings, bins, priors, telling, progress)

    @property
    def weights(self) -> Array:
        return self.binned.class_weights(
            1.0 if self.settings.balance else self.settings.class_weight_power
        )

    def coarse(self, table: KnowledgeTable, bins: Mapping[str, Array]) -> dict[str, Array]:
        scales = {name: self.binned.scales[name] for name in self.telling}
        return coarse_codes(table, scales, bins, self.fixed, self.settings.coarse_bins)

    def reduct(self, sample: Sample, shunned: Collection[str] = ()) -> list[str]:
        """`shunned` attributes are kept only where the others cannot do their work."""
        priors = {n: self.priors.get(n, 1.0) / (1 + (n in shunned)) for n in self.telling}
        decision = self.binned.table.select([]).take(sample.rows)
        studied = replace(decision, counts=np.ones(len(sample.rows), np.int64))
        coarse = self.coarse(studied, sample.bins)
        return choose_reduct(studied, coarse, priors, self.progress.quiet())

    def rule_list(self) -> tuple[Collection[str], list[Rule]]:
        binned, settings, weights = self.binned, self.settings, self.weights
        sample = binned.studied(weights)
        if not (reduct := self.reduct(sample)):
            return reduct, []
        search, totals = Search(binned, sample, reduct, settings), binned.totals.tolist()
        most, scale = settings.rule_limit, 1.0
        # Fewer, wider rules do better than the best few of many.
        for _ in range(_MAX_TRIES):
            supports = [least_support(settings, each, sum(totals), scale) for each in totals]
            codes = self.progress.track("Learning rules", range(len(totals)), len(totals))
            found = [f for c in codes for f in search.cover((c,), supports[c], self.progress)]
            count = len(decision_list(found, binned, weights, supports, len(found)))
            if count <= _SPARE_RULES * most or not settings.max_rules or settings.min_support:
                break
            scale *= (count / most) ** 1.2
        return reduct, [
            as_rule(f, binned) for f in decision_list(found, binned, weights, supports, most)
        ]


_SPARE_RULES, _MAX_TRIES = 1.25, 5
