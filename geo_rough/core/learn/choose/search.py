"""The fewest attributes, and then few rules, that do about as well as any on held-out rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....errors import silenced
from ...arrays import Array
from ...rough.table import KnowledgeTable
from .. import tuning
from ..binned import Task, class_totals
from ..weighted.booster import Booster, rule_counts
from ..weighted.loss import Voter
from .folds import NO_FOLD, Holdout, dealt_by_class
from .trial import Judge, Score, Trial

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Step:
    """What every fold learned with so many attributes, or with so many rules.

    Attributes
    ----------
    size : int
        That number.
    names : list of list of str
        The attributes that each fold could test.
    voters : list of list of Voter
        Each fold's rules.
    scores : list of Score
        Each fold's part of the score.
    """

    size: int
    names: list[list[str]]
    voters: list[list[Voter]]
    scores: list[Score]

    @property
    def score(self) -> Score:
        """The score on all the held-out rows."""
        return sum(self.scores, Score())

    def without(self, fold: int) -> "Step":
        """Return the step with the score that the other folds alone would give it."""
        others = sum((score for place, score in enumerate(self.scores) if place != fold), Score())
        scale = len(self.scores) / (len(self.scores) - 1)
        return replace(self, scores=[Score(others.accuracy * scale, others.quality * scale)])


def smallest_within(steps: Sequence[Step], tolerance: float) -> Step:
    """Return the smallest step whose quality is within a tolerance of the best."""
    enough = max(step.score.quality for step in steps) - tolerance - _ROUNDING
    return min((step for step in steps if step.score.quality >= enough), key=lambda s: s.size)


class Search:
    """A trial for each fold, which all take the same steps.

    Parameters
    ----------
    table : KnowledgeTable
    objects : ndarray
        A row for each of its objects, shuffled.
    task : Task
    holdout : Holdout or None
        Without one, the objects are dealt into folds at random.

    Attributes
    ----------
    trials : list of Trial
    held_out : bool
        Whether the rows were enough to hold some out.
    """

    def __init__(
        self, table: KnowledgeTable, objects: Array, task: Task, holdout: Holdout | None
    ) -> None:
        self._table = table
        self._task = task
        self._quiet_task = task.quiet()
        self.held_out = len(objects) >= tuning.MIN_ROWS_TO_HOLD_OUT
        self.trials: list[Trial] = []
        self._judges: list[Judge] = []
        self._with_differences = False
        self._sizes: list[int] = []
        self._polygons = holdout.polygons if holdout else 0
        rows = len(objects)
        if self._polygons:
            rows = min(rows, tuning.ROWS_PER_POLYGON * self._polygons)
        self._rule_price = max(tuning.ROWS_PER_RULE / rows, tuning.LEAST_RULE_PRICE)

        outcomes = table.outcomes()[objects]
        if not self.held_out:
            fold = np.full(len(objects), NO_FOLD)
        elif holdout:
            fold = holdout.fold[objects]
        else:
            fold = dealt_by_class(outcomes, tuning.FOLDS)
            fold[class_totals(table)[outcomes] == 1] = NO_FOLD
        count = max(int(fold.max()) + 1, 1)
        # Rows that are never held out are judged in every fold, so that their class still counts.
        parts = np.where(fold == NO_FOLD, 1 / count, 1)
        totals = np.maximum(class_totals(table), 1)
        for number in task.progress.track("Preparing folds", range(count), count):
            own = (
                holdout.table_of(number).select(table.columns)
                if holdout and self.held_out
                else table
            )
            judged = (fold == number) | (fold == NO_FOLD)
            shares = np.bincount(outcomes[judged], parts[judged], len(totals)) / totals
            with silenced():
                trial = Trial(own, objects[fold != number], self._quiet_task)
            self.trials.append(trial)
            balance = task.settings.balance
            self._judges.append(Judge(trial, own, objects[judged], shares, balance=balance))

    def attribute_steps(self) -> list[Step]:
        """Return the steps from all the attributes that rules use, down to clearly too few."""
        boosters = self._probes(with_differences=False)
        step = self._step(0, boosters)
        if any(trial.differences for trial in self.trials):
            paired = self._probes(with_differences=True)
            paired_step = self._step(0, paired)
            if paired_step.score.quality >= step.score.quality + tuning.DIFFERENCE_GAIN:
                self._with_differences = True
                boosters = paired
                step = paired_step
        used = [len(t.inputs(b.voters)) for t, b in zip(self.trials, boosters, strict=True)]
        self._sizes = list(_shrinking(max(*used, 1)))
        steps = [replace(step, size=self._sizes[0])]
        for done, size in enumerate(self._sizes[1:]):
            self._task.progress.report("Choosing attributes", done / len(self._sizes))
            for trial, booster in zip(self.trials, boosters, strict=True):
                trial.shrink(booster, size)
            steps.append(self._step(size, boosters))
            hopeless = self.tolerance(steps) + tuning.CLEARLY_WORSE
            if steps[-1].score.quality < max(step.score.quality for step in steps) - hopeless:
                break
        return steps

    def tolerance(self, steps: Sequence[Step]) -> float:
        """Return the quality that the reduct may give up against the best of these steps."""
        chance = 0.0
        if self._polygons:
            # One polygon's difference is chance, unless the best makes hardly any errors.
            best = max(step.score.quality for step in steps)
            standard_error = math.sqrt(max(best * (1 - best), 0) / self._polygons)
            chance = min(1 / self._polygons, standard_error)
        return self._task.settings.reduct_tolerance(len(self._table.columns), chance)

    def reduct_of(self, trial: Trial, size: int) -> list[str]:
        """Return what another trial may test once it has taken the same steps down to a size."""
        booster = trial.probe(with_differences=self._with_differences)
        for step in self._sizes:
            if step >= size:
                trial.shrink(booster, step)
        return booster.names

    def rule_steps(self, reducts: Step) -> list[Step]:
        """Return the steps from a rule for each class, up to where more rules no longer help."""
        pairs = zip(self.trials, reducts.names, strict=True)
        boosters = [Booster(trial.binned, names, self._quiet_task) for trial, names in pairs]
        limit = self._task.settings.rule_limit
        classes = int(np.count_nonzero(class_totals(self._table)))
        steps: list[Step] = []
        for count in rule_counts(classes, limit):
            self._task.progress.report("Choosing the number of rules", count / limit)
            for booster in boosters:
                booster.grow_to(count, tuning.FOLD_SPARE)
                if count <= tuning.FEW_RULES:
                    booster.polish()
            steps.append(self._step(count, boosters))
            if self._has_levelled(steps):
                break
        return steps

    def best_for_its_price(self, steps: Sequence[Step]) -> Step:
        """Return the step with the best quality once its rules are paid for, or a near smaller."""
        best = max(steps, key=lambda step: step.score.quality - self._rule_price * step.size)
        return smallest_within(steps[: steps.index(best) + 1], tuning.RULE_TOLERANCE)

    def _has_levelled(self, steps: Sequence[Step]) -> bool:
        """Return whether the last few steps together gained less than the next one would cost."""
        if len(steps) <= tuning.PATIENCE:
            return False
        qualities = [step.score.quality for step in steps]
        gain = max(qualities[-tuning.PATIENCE :]) - max(qualities[: -tuning.PATIENCE])
        return gain < self._rule_price * steps[-1].size * (tuning.GROWTH - 1)

    def _probes(self, *, with_differences: bool) -> list[Booster]:
        trials = self._task.progress.track("Weighing attributes", self.trials, len(self.trials))
        return [trial.probe(with_differences=with_differences) for trial in trials]

    def _step(self, size: int, boosters: Sequence[Booster]) -> Step:
        voters = [booster.snapshot() for booster in boosters]
        scores = [judge(own) for judge, own in zip(self._judges, voters, strict=True)]
        return Step(size, [booster.names for booster in boosters], voters, scores)


def _shrinking(size: int) -> Iterator[int]:
    """Yield falling numbers of attributes, down to 1."""
    while size:
        yield size
        share = tuning.SHRINK**2 if size > tuning.MANY_ATTRIBUTES else tuning.SHRINK
        size = min(math.ceil(size * share), size - 1)
