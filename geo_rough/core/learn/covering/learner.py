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
from .cover import GrownRule, Search, as_rule, least_support
from .rank import decision_list
from .sample import Binned, Sample
from .screen import choose_reduct, coarse_codes, informative_attributes

_SPARE_RULES = 1.25
"""The search for a support ends once it gives at most this many times `max_rules`."""
_MAX_TRIES = 5


@dataclass(frozen=True)
class Learner:
    """A table made ready for learning: binned, and screened for informative attributes.

    Attributes
    ----------
    binned : Binned
    settings : Settings
    fixed : collection of str
        The attributes whose bins the user chose.
    priors : mapping of str to float
        The attributes' prior weights, which are 1 by default.
    telling : list of str
        The informative attributes.
    progress : Progress
    """

    binned: Binned
    settings: Settings
    fixed: Collection[str]
    priors: Mapping[str, float]
    informative: list[str]
    progress: Progress

    @staticmethod
    def of(
        table: KnowledgeTable,
        settings: Settings,
        bins: Mapping[str, Bins],
        priors: Mapping[str, float],
        progress: Progress,
    ) -> "Learner":
        """Return the learner of a table. Attributes in `bins` get no other cuts."""
        jitter = settings.jitter / 2 if settings.ensemble else settings.jitter
        binned = Binned(table, scales_of(table, bins, progress), jitter)
        informative = informative_attributes(table, binned.scales, binned.bins, bins)
        return Learner(binned, settings, bins, priors, informative, progress)

    @property
    def weights(self) -> Array:
        """The weight of an object of each class."""
        power = 1.0 if self.settings.balance else self.settings.class_weight_power
        return self.binned.class_weights(power)

    def coarse(
        self, table: KnowledgeTable, bins: Mapping[str, Array], names: Collection[str]
    ) -> dict[str, Array]:
        """Return the coarse codes of some attributes, from their bins on a table's rows."""
        scales = {name: self.binned.scales[name] for name in names}
        return coarse_codes(table, scales, bins, self.fixed, self.settings.coarse_bins)

    def reduct(self, sample: Sample, avoided: Collection[str] = ()) -> list[str]:
        """Return the working reduct of a sample.

        The `avoided` attributes are kept only where the others cannot do their work.
        """
        priors = {}
        for name in self.informative:
            prior = self.priors.get(name, 1.0)
            priors[name] = prior / 2 if name in avoided else prior
        decisions = self.binned.table.select([]).take(sample.rows)
        decisions = replace(decisions, counts=np.ones(len(sample.rows), np.int64))
        coarse = self.coarse(decisions, sample.bins, self.informative)
        return choose_reduct(decisions, coarse, priors, self.progress.quiet())

    def rule_list(self) -> tuple[Collection[str], list[Rule]]:
        """Return the reduct, and a decision list on its attributes."""
        binned = self.binned
        settings = self.settings
        weights = self.weights
        sample = binned.training_sample(weights)
        reduct = self.reduct(sample)
        if not reduct:
            return reduct, []
        search = Search(binned, sample, reduct, settings)
        totals = binned.totals.tolist()
        limit = settings.rule_limit
        may_raise_support = settings.max_rules and not settings.min_support
        scale = 1.0
        # Fewer, wider rules do better than the best few of many.
        for _ in range(_MAX_TRIES):
            supports = [least_support(settings, size, sum(totals), scale) for size in totals]
            grown: list[GrownRule] = []
            for code in self.progress.track("Learning rules", range(len(totals)), len(totals)):
                grown += search.cover((code,), supports[code], self.progress)
            count = len(decision_list(grown, binned, weights, supports, len(grown)))
            if count <= _SPARE_RULES * limit or not may_raise_support:
                break
            scale *= (count / limit) ** 1.2
        kept = decision_list(grown, binned, weights, supports, limit)
        return reduct, [as_rule(rule, binned) for rule in kept]
