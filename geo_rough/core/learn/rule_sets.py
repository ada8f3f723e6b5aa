"""From learned rules to a rule set that can be applied."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import NoRuleError
from ...spelling import option_name
from ..rough.table import KnowledgeTable
from ..rules.deciding import Decider
from ..rules.rule import COVERING_REACH, Rule, RuleSet, Scale
from ..rules.scales import used_scales
from .binned import Task
from .settings import Settings


def no_rule_error(table: KnowledgeTable) -> NoRuleError:
    """Return the error for a table from which nothing can be learned."""
    return NoRuleError(
        f"no rule can be learned: none of the attributes tells the classes of "
        f"{table.target!r} apart; add attributes, or lower {option_name('min_support')}"
    )


def of_asked_kind(rules: RuleSet, settings: Settings) -> RuleSet:
    """Return only the certain rules or only the possible ones, if the settings ask for that."""
    if settings.rules == "both":
        return rules
    is_certain = settings.rules == "certain"
    kept = rules.certain() if is_certain else rules.uncertain()
    if not kept:
        cure = "raise" if is_certain else "lower"
        raise NoRuleError(
            f"no rule is {'certain' if is_certain else 'merely possible'}; "
            f"{cure} {option_name('beta')}, or keep both kinds"
        )
    return kept


def rule_set(
    learned: Sequence[Rule],
    decider: Decider,
    table: KnowledgeTable,
    scales: Mapping[str, Scale],
    task: Task,
) -> RuleSet:
    """Return the rules that are asked for, numbered, with the scales that they test."""
    settings = task.settings
    if not learned and settings.rules == "both":
        raise no_rule_error(table)
    beta = settings.admissible_error
    rules = RuleSet(tuple(learned), table.classes, {}, beta, decider=decider, reach=COVERING_REACH)
    rules = of_asked_kind(rules, settings).renumbered()
    return replace(rules, scales=used_scales(rules, table, scales, task.bins))
