"""Rules whose attributes and number are chosen by validation, and those of each fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..arrays import Array
from ..rough.table import KnowledgeTable
from ..rules.rule import RuleSet
from . import tuning
from .binned import Task, one_row_each
from .choose.folds import Holdout
from .choose.search import Search, Step, smallest_within
from .choose.trial import Trial
from .covering.learner import rule_list
from .covering.sample import BinnedTable
from .rule_sets import rule_set
from .selection import CurvePoint, Selection
from .settings import Settings
from .weighted.booster import Booster
from .weighted.finish import finished
from .weighted.loss import Voter

_SHARE_DIGITS = 4


class Validated:
    """A search over the folds of a table, from which its rules and each fold's are finished.

    Parameters
    ----------
    table : KnowledgeTable
    objects : ndarray
        A row for each of its objects, shuffled.
    task : Task
    holdout : Holdout or None
    """

    def __init__(
        self, table: KnowledgeTable, objects: Array, task: Task, holdout: Holdout | None
    ) -> None:
        self._table = table
        self._objects = objects
        self._task = task
        self._search = Search(table, objects, task, holdout)
        self._by_attributes = self._search.attribute_steps()
        self._tolerance = self._search.tolerance(self._by_attributes)
        self._reducts = smallest_within(self._by_attributes, self._tolerance)
        self._is_weighted = task.settings.method == "weighted"
        self._by_rules = self._search.rule_steps(self._reducts) if self._is_weighted else []

    @property
    def held_out(self) -> bool:
        """Whether the rows were enough to hold some out."""
        return self._search.held_out

    @property
    def rule_counts(self) -> list[int]:
        """The numbers of weighted rules that were tried."""
        return [step.size for step in self._by_rules]

    def rules(self) -> RuleSet:
        """Return the rules of all the rows."""
        task = self._task
        task.progress.report("Learning rules", 0)
        trial = Trial(self._table, self._objects, task.quiet())
        names = self._search.reduct_of(trial, self._reducts.size)
        if not self._is_weighted:
            return _listed(trial, names, task)
        booster = Booster(trial.binned, names, task)
        booster.grow_to(self._search.best_for_its_price(self._by_rules).size, tuning.SPARE_RULES)
        for _ in task.progress.track("Learning rules", range(tuning.POLISHES), tuning.POLISHES):
            booster.polish()
        return _weighted(trial, booster.voters, task)

    def rules_of_fold(self, fold: int, count: int | None = None) -> RuleSet:
        """Return the rules that one fold's rows had no part in, at one of the `rule_counts`.

        By default their number is the one that the other folds would choose.
        """
        trial = self._search.trials[fold]
        task = self._task.quiet()
        if not self._is_weighted:
            return self.list_of_fold(fold, task.settings)
        if count is None:
            count = self._search.best_for_its_price(
                [step.without(fold) for step in self._by_rules]
            ).size
        step = self._by_rules[self.rule_counts.index(count)]
        return _weighted(trial, step.voters[fold], task)

    def list_of_fold(self, fold: int, settings: Settings) -> RuleSet:
        """Return a covering list on one fold's reduct, which its rows had no part in."""
        task = replace(self._task.quiet(), settings=settings)
        return _listed(self._search.trials[fold], self._reducts.names[fold], task)

    def selection(self) -> Selection:
        """Return the record of the search, but for the reasons."""
        chosen = (
            self._search.best_for_its_price(self._by_rules) if self._is_weighted else self._reducts
        )
        chosen_in: Counter[str] = Counter()
        for trial, voters in zip(self._search.trials, chosen.voters, strict=True):
            chosen_in.update(trial.inputs(voters))
        selection = Selection(
            tolerance=round(self._tolerance, _SHARE_DIGITS + 1),
            by_attributes=_curve(self._by_attributes),
            by_rules=_curve(self._by_rules),
        )
        if not self.held_out:
            return selection
        in_order = {name: chosen_in[name] for name in self._table.columns if chosen_in[name]}
        return replace(selection, folds=len(self._search.trials), chosen_in=in_order)


def _weighted(trial: Trial, voters: Sequence[Voter], task: Task) -> RuleSet:
    table = one_row_each(trial.table, trial.objects)
    scales = trial.binned.scales
    return rule_set(finished(voters, scales, table, task.settings), "weighted", table, scales, task)


def _listed(trial: Trial, names: Sequence[str], task: Task) -> RuleSet:
    table = one_row_each(trial.table, trial.objects)
    scales = {name: trial.binned.scales[name] for name in names}
    rules = rule_list(BinnedTable(table, scales, task.settings), task)
    return rule_set(rules, "first", table, scales, task)


def _curve(steps: Sequence[Step]) -> tuple[CurvePoint, ...]:
    points = []
    for step in sorted(steps, key=lambda step: step.size):
        accuracy = round(step.score.accuracy, _SHARE_DIGITS)
        points.append(CurvePoint(step.size, accuracy, round(step.score.quality, _SHARE_DIGITS)))
    return tuple(points)
