"""From a knowledge table to its reduct and rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..arrays import Array
from ..rough.dominance import with_criteria
from ..rough.table import KnowledgeTable
from ..rules.rule import COVERING_REACH, RuleSet
from .binned import Task, one_row_each, shuffled_objects
from .choose.copies import ADDS_NOTHING, needless
from .choose.folds import Holdout
from .choose.trial import Trial
from .conditional import rules_given
from .covering.learner import rule_list
from .covering.ordered import union_rules
from .covering.sample import BinnedTable
from .rule_sets import no_rule_error, rule_set
from .selection import Selection
from .textbook.rules import exact_rules
from .validated import Validated
from .weighted.ensemble import ensemble_rules


@dataclass(frozen=True)
class Learned:
    """What was learned from a table.

    Attributes
    ----------
    reduct : list of str
    rules : RuleSet
        On the attributes of the reduct.
    selection : Selection or None
        How the reduct was chosen. The textbook methods and rules of change have none.
    validated : Validated or None
        The search that chose it, which has each fold's rules, if rows were held out.
    """

    reduct: list[str]
    rules: RuleSet
    selection: Selection | None = None
    validated: Validated | None = field(default=None, compare=False)


def induce(
    table: KnowledgeTable,
    task: Task = Task(),  # noqa: B008 (frozen)
    holdout: Holdout | None = None,
) -> Learned:
    """Learn rules by the method that a task's settings ask for.

    Without a `holdout`, a method that validates deals the rows into folds at random.
    """
    settings = task.settings
    if settings.is_textbook:
        return Learned(*exact_rules(table, task))
    if settings.given:
        return _rules_for_each_value(table, task)

    objects = shuffled_objects(table, settings.seed)
    task = task.with_cuts_of(table, objects)
    if settings.criteria:
        rules = _rules_on_criteria(table, objects, task)
        return _learned(table, rules, Selection(), {})
    reasons = needless(table, task.priors, task.bins)
    useful = table.select(name for name in table.columns if name not in reasons)
    if not useful.columns:
        raise no_rule_error(table)
    if settings.ensemble:
        return _learned(table, _ensemble(useful, objects, task), Selection(), reasons)
    validated = Validated(useful, objects, task, holdout)
    learned = _learned(table, validated.rules(), validated.selection(), reasons)
    return replace(learned, validated=validated) if validated.held_out else learned


def _learned(
    table: KnowledgeTable, rules: RuleSet, selection: Selection, reasons: Mapping[str, str]
) -> Learned:
    """Return some rules with their reduct, which is what they read, and why the rest is dropped."""
    reduct = [name for name in table.columns if name in rules.inputs]
    dropped = {
        name: reasons.get(name, ADDS_NOTHING) for name in table.columns if name not in reduct
    }
    return Learned(reduct, rules, replace(selection, dropped=dropped))


def _ensemble(table: KnowledgeTable, objects: Array, task: Task) -> RuleSet:
    trial = Trial(table, objects, task)
    learned = ensemble_rules(trial.binned, trial.informative + trial.differences, table, task)
    return rule_set(learned, "weighted", table, trial.binned.scales, task)


def _rules_on_criteria(table: KnowledgeTable, objects: Array, task: Task) -> RuleSet:
    table, directions = with_criteria(table, task.settings.gain, task.settings.cost)
    trial = Trial(table, objects, task)
    scales = {name: trial.binned.scales[name] for name in sorted({*trial.informative, *directions})}
    binned = BinnedTable(one_row_each(table, objects), scales, task.settings)
    return rule_set(union_rules(binned, directions, task), "dominance", table, scales, task)


def _rules_for_each_value(table: KnowledgeTable, task: Task) -> Learned:
    settings = task.settings

    def learn(part: KnowledgeTable) -> RuleSet:
        objects = shuffled_objects(part, settings.seed)
        trial = Trial(part, objects, task.with_cuts_of(part, objects))
        scales = {name: trial.binned.scales[name] for name in trial.informative}
        learned = rule_list(BinnedTable(one_row_each(part, objects), scales, settings), task)
        return rule_set(learned, "first", part, scales, task)

    like = RuleSet((), table.classes, {}, settings.admissible_error, reach=COVERING_REACH)
    return Learned(*rules_given(table, str(settings.given), learn, like, task.bins))
