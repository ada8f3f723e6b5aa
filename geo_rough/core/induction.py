"""From a knowledge table to its reduct and rules."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..errors import NoRuleError
from ..progress import SILENT, Progress
from .columns import Array
from .conditional import rules_given
from .discretize import Bins
from .dominance import with_criteria
from .ensemble import ensemble_rules
from .exact_rules import exact_rules
from .ordered_rules import union_rules
from .ordering import decision_list
from .rules import Decider, Rule, RuleSet
from .sampling import Binned, Sample
from .scales import scales_of, used_scales
from .screening import choose_reduct, coarse_codes, telling_attributes
from .search import Search, as_rule, least_support
from .settings import Settings
from .table import KnowledgeTable

VOTE_REACH = 0.04
_SPARE_RULES, _MOST_TRIES = 1.25, 5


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
            settings.shake / (2 if settings.ensemble else 1),
        )
        telling = telling_attributes(table, binned.scales, binned.bins, bins)
        return Learner(binned, settings, bins, priors, telling, progress)

    @property
    def weights(self) -> Array:
        return self.binned.class_weights(1.0 if self.settings.balance else self.settings.leaning)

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
        most, scale = settings.most_rules, 1.0
        # Fewer, wider rules do better than the best few of many.
        for _ in range(_MOST_TRIES):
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


def induce(
    table: KnowledgeTable,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    *,
    bins: Mapping[str, Bins] | None = None,
    weights: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> tuple[list[str], RuleSet]:
    """The reduct, and rules on its attributes. Attributes in `bins` get no other cuts."""
    fixed, priors = bins or {}, weights or {}
    if settings.method != "covering":
        return exact_rules(table, settings, fixed, priors, progress)
    decider: Decider = "vote" if settings.ensemble else "first"
    empty = RuleSet((), table.classes, {}, settings.admissible_error, reach=VOTE_REACH)
    if settings.given:
        apart = replace(settings, given=None)
        learn = partial(induce, settings=apart, bins=fixed, weights=priors, progress=progress)
        return rules_given(table, settings.given, learn, replace(empty, decider=decider), fixed)
    table, sides = with_criteria(table, settings.gain, settings.cost)
    learner = Learner.of(table, settings, fixed, priors, progress)
    reduct: Collection[str]
    if sides:
        reduct, decider = sorted({*learner.telling, *sides}), "dominance"
        found = union_rules(learner.binned, learner.weights, reduct, sides, settings, progress)
    elif settings.ensemble:
        reduct, found = ensemble_rules(
            learner.binned, learner.weights, settings, learner.reduct, progress
        )
    else:
        reduct, found = learner.rule_list()
    rules = replace(empty, rules=tuple(found), decider=decider)
    if not rules:
        raise NoRuleError(
            f"no rule can be learned: none of the attributes tells the classes of "
            f"{table.target!r} apart; add attributes, or lower min_support"
        )
    if not (rules := (rules.certain() if settings.rules == "certain" else rules).renumbered()):
        raise NoRuleError("no rule is certain; raise beta, or keep the possible rules too")
    scales = used_scales(rules, table, learner.binned.scales, fixed)
    return [name for name in table.columns if name in reduct], replace(rules, scales=scales)
