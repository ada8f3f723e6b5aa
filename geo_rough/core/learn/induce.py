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
from ..rules.deciding import Decider
from ..rules.rule import COVERING_REACH, RuleSet
from ..rules.scales import used_scales
from .conditional import rules_given
from .covering.ensemble import ensemble_rules
from .covering.learner import Learner
from .covering.ordered import union_rules
from .settings import Settings
from .textbook.rules import exact_rules


def induce(
    table: KnowledgeTable,
    settings: Settings = Settings(),  # noqa: B008 (frozen)
    *,
    bins: Mapping[str, Bins] | None = None,
    weights: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> tuple[list[str], RuleSet]:
    """Learn rules by the method that the settings ask for.

    Parameters
    ----------
    table : KnowledgeTable
    settings : Settings
    bins : mapping, optional
        The bins of attributes that are to get no other cuts.
    weights : mapping, optional
        The attributes' prior weights.
    progress : Progress

    Returns
    -------
    reduct : list of str
    rules : RuleSet
        On the attributes of the reduct.
    """
    if settings.is_textbook:
        learn = exact_rules
    elif settings.given:
        learn = _rules_for_each_value
    else:
        learn = _covering_rules
    return learn(table, settings, bins or {}, weights or {}, progress)


def _no_rules(table: KnowledgeTable, settings: Settings) -> RuleSet:
    """Return an empty rule set that decides as the covering learner's will."""
    decider: Decider = "first"
    if settings.criteria:
        decider = "dominance"
    elif settings.ensemble:
        decider = "vote"
    beta = settings.admissible_error
    return RuleSet((), table.classes, {}, beta, decider=decider, reach=COVERING_REACH)


def _rules_for_each_value(
    table: KnowledgeTable,
    settings: Settings,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    progress: Progress,
) -> tuple[list[str], RuleSet]:
    within_a_value = replace(settings, given=None)
    learn = partial(induce, settings=within_a_value, bins=bins, weights=weights, progress=progress)
    return rules_given(table, str(settings.given), learn, _no_rules(table, settings), bins)


def _covering_rules(
    table: KnowledgeTable,
    settings: Settings,
    bins: Mapping[str, Bins],
    weights: Mapping[str, float],
    progress: Progress,
) -> tuple[list[str], RuleSet]:
    rules = _no_rules(table, settings)
    table, directions = with_criteria(table, settings.gain, settings.cost)
    learner = Learner.of(table, settings, bins, weights, progress)
    binned = learner.binned
    reduct: Collection[str]
    if directions:
        reduct = sorted({*learner.informative, *directions})
        learned = union_rules(binned, learner.weights, reduct, directions, settings, progress)
    elif settings.ensemble:
        reduct, learned = ensemble_rules(
            binned, learner.weights, settings, learner.reduct, progress
        )
    else:
        reduct, learned = learner.rule_list()
    if not learned:
        raise NoRuleError(
            f"no rule can be learned: none of the attributes tells the classes of "
            f"{table.target!r} apart; add attributes, or lower {option_name('min_support')}"
        )
    rules = replace(rules, rules=tuple(learned))
    if settings.rules == "certain":
        rules = rules.certain()
    if not rules:
        raise NoRuleError(
            f"no rule is certain; raise {option_name('beta')}, or keep the possible rules too"
        )
    rules = rules.renumbered()
    scales = used_scales(rules, table, binned.scales, bins)
    return [name for name in table.columns if name in reduct], replace(rules, scales=scales)
