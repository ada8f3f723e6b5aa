"""From a knowledge table to its reduct and rules."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from ...errors import NoRuleError
from ...progress import SILENT, Progress
from ...spelling import option_name
from ..binning.methods import Bins
from ..rough.dominance import with_criteria
from ..rough.table import KnowledgeTable
from ..rules.rule import Decider, RuleSet
from ..rules.scales import used_scales
from .conditional import rules_given
from .covering.ensemble import ensemble_rules
from .covering.learner import Learner
from .covering.ordered import union_rules
from .settings import Settings
from .textbook.rules import exact_rules

VOTE_REACH = 0.04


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
            f"{table.target!r} apart; add attributes, or lower {option_name('min_support')}"
        )
    if not (rules := (rules.certain() if settings.rules == "certain" else rules).renumbered()):
        raise NoRuleError("no rule is certain; raise beta, or keep the possible rules too")
    scales = used_scales(rules, table, learner.binned.scales, fixed)
    return [name for name in table.columns if name in reduct], replace(rules, scales=scales)
