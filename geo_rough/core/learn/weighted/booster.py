"""A set of weighted rules that grows, one class's rule at a time."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ...arrays import Array
from .. import tuning
from ..binned import Binned, Task, class_weights, usual_support
from .gain import Demands
from .grow import Grower
from .loss import NO_ROWS, Loss, Voter, penalty_share

_MAJORITY = 0.5
_JUST_BELOW = 1e-6
"""A certain rule's CF may equal 1 - β, so it must be above a little less."""


def rule_counts(first: int, last: int) -> list[int]:
    """Return rising numbers of rules, from `first` to `last`."""
    counts = [last]
    while counts[-1] > first:
        counts.append(max(int(counts[-1] / tuning.GROWTH), first))
    return counts[::-1]


def demands_of(binned: Binned, task: Task) -> Demands:
    """Return what the settings ask of each rule."""
    settings = task.settings
    cf_weights = binned.stands_for
    cf = _MAJORITY
    if settings.rules == "certain":
        cf = 1 - settings.admissible_error - _JUST_BELOW
    elif settings.balance:
        # A rare class may be in the majority nowhere, except where classes weigh the same.
        cf_weights = cf_weights * class_weights(binned.totals, balance=True)
    return Demands(
        cf=cf,
        support=settings.min_support or usual_support(len(binned)),
        cf_weights=cf_weights,
        smoothing=tuning.SMOOTHING * penalty_share(len(binned)),
        purity=tuning.PURITY,
        condition_cost=tuning.CONDITION_COST,
    )


def loss_of(binned: Binned, task: Task, ridge: float) -> Loss:
    """Return the loss of an empty vote on a sample, whose rows weigh 1 on average."""
    by_class = binned.stands_for * class_weights(binned.totals, balance=task.settings.balance)
    row_weights = by_class[binned.outcomes]
    row_weights /= row_weights.mean()
    return Loss(binned.outcomes, row_weights, len(by_class), ridge * penalty_share(len(binned)))


def preferences_of(binned: Binned, names: Sequence[str], task: Task) -> dict[str, float]:
    """Return a factor for each attribute's gains, by the rank of its prior weight."""
    priors = [min(task.priors.get(band, 1.0) for band in binned.inputs(name)) for name in names]
    levels = sorted(set(priors), reverse=True)
    step = tuning.PRIOR_PREFERENCE / max(len(levels) - 1, 1)
    return {name: 1 - step * levels.index(prior) for name, prior in zip(names, priors, strict=True)}


class Booster:
    """Weighted rules on some attributes of a sample.

    Attributes
    ----------
    voters : list of Voter
        The rules so far.
    names : list of str
        The attributes that new rules may test.
    """

    def __init__(self, binned: Binned, names: Sequence[str], task: Task) -> None:
        self.voters: list[Voter] = []
        self._binned = binned
        self._task = task
        self._demands = demands_of(binned, task)
        self._loss = loss_of(binned, task, tuning.RIDGE)
        self._generator = np.random.RandomState(task.settings.seed)
        self._hopes: Array = np.where(binned.totals > 0, np.inf, 0)
        """What each class's next rule is expected to gain."""
        self.keep_to(names)

    def keep_to(self, names: Sequence[str]) -> None:
        """Drop the rules that test any other attribute, and test no other from now on."""
        self.names = list(names)
        self._preferences = preferences_of(self._binned, names, self._task)
        self._grower = Grower(self._binned, self._preferences, self._demands, self._generator)
        if self.voters:
            self.voters = [voter for voter in self.voters if _tests_only(voter, self._preferences)]
            self._refit()
            self._hopes = np.where(self._binned.totals > 0, np.inf, 0)

    def grow_to(self, count: int, spare: float) -> None:
        """Add rules until there are so many, or until no more help.

        For each rule that is added, `spare` more are grown, and the least useful of all then go.
        """
        first = len(self.voters) or int(np.count_nonzero(self._binned.totals))
        for step in rule_counts(first, count):
            if step <= len(self.voters):
                continue
            self._exchange(step, math.ceil(spare * (step - len(self.voters))))
            if len(self.voters) < step / tuning.GROWTH:
                break

    def polish(self) -> None:
        """Improve the rules without adding to their number."""
        count = len(self.voters)
        self._sweep()
        self._exchange(count, math.ceil(tuning.POLISH_SHARE * count))

    def _exchange(self, count: int, spare: int) -> None:
        self._add_rules(count + spare)
        self._refit()
        if len(self.voters) > count:
            self._prune(count)
            self._refit()

    def _sweep(self) -> None:
        """Grow each rule again from all but one of its conditions, and keep the better."""
        for place, voter in enumerate(self.voters):
            self._task.progress.check()
            self._loss.add(voter, -voter.weight)
            _, gain = self._loss.best_weight(voter)
            names = list(voter.term)
            del names[self._generator.randint(len(names))]
            start = {name: voter.term[name] for name in names}
            slopes = self._loss.slopes(voter.code)
            rival = self._grower.grow(voter.code, *slopes, tuning.MAX_CONDITIONS, start)
            if rival:
                rival.weight, rival_gain = self._loss.best_weight(rival)
                if rival.weight > 0 and rival_gain > gain:
                    self.voters[place] = rival
            self._loss.add(self.voters[place], self.voters[place].weight)

    def snapshot(self) -> list[Voter]:
        """Return the rules as they are now, without their rows."""
        return [Voter(voter.term, voter.code, NO_ROWS, voter.weight) for voter in self.voters]

    def reliance(self) -> dict[str, float]:
        """Return how much the rules lean on each attribute that they test.

        A rule's worth and weight are shared equally among its attributes, times their preference.
        """
        reliance: dict[str, float] = {}
        for voter in self.voters:
            worth = max(self._loss.worth(voter), 0) + voter.weight
            for name in voter.term:
                share = self._preferences[name] / len(voter.term)
                reliance[name] = reliance.get(name, 0) + worth * share
        return reliance

    def _add_rules(self, count: int) -> None:
        # A class whose last tries were unlucky gets another chance.
        present = self._binned.totals > 0
        self._hopes[present] = np.maximum(self._hopes[present], np.median(self._hopes[present]))
        failures = 0
        while len(self.voters) < count and failures < tuning.TRIES_PER_CLASS * present.sum():
            self._task.progress.check()
            code = int(self._hopes.argmax())
            voter = self._grown(code)
            weight, gain = self._loss.best_weight(voter) if voter else (0.0, 0.0)
            if voter and weight > 0 and gain > tuning.MIN_GAIN:
                voter.weight = weight
                self._loss.add(voter, weight)
                self.voters.append(voter)
                self._hopes[code] = gain
                failures = 0
            else:
                known = self._hopes[np.isfinite(self._hopes)]
                self._hopes[code] = tuning.LOST_HOPE * min(self._hopes[code], known.max(initial=1))
                failures += 1

    def _grown(self, code: int) -> Voter | None:
        slopes, curvatures = self._loss.slopes(code)
        voter = self._grower.grow(code, slopes, curvatures, tuning.MAX_CONDITIONS)
        totals = self._binned.totals
        is_rare = totals[code] < totals.mean() / 2
        if voter is None and is_rare and all(other.code != code for other in self.voters):
            return self._grower.grow(code, slopes, curvatures, tuning.MAX_RARE_CONDITIONS)
        return voter

    def _refit(self) -> None:
        self._loss.refit(self.voters, tuning.WEIGHT_STEPS)
        self.voters = [voter for voter in self.voters if voter.weight > 0]

    def _prune(self, count: int) -> None:
        """Drop the least useful rules one by one. A class's last rule goes after all others."""
        worths = [self._loss.worth(voter) for voter in self.voters]
        left = Counter(voter.code for voter in self.voters)
        while len(self.voters) > count:
            spare = [place for place, voter in enumerate(self.voters) if left[voter.code] > 1]
            place = min(spare or range(len(self.voters)), key=worths.__getitem__)
            voter = self.voters[place]
            # A rule is worth more once its twin has gone, so the least is measured again.
            worth = self._loss.worth(voter)
            if worth > worths[place]:
                worths[place] = worth
                continue
            self._loss.add(voter, -voter.weight)
            left[voter.code] -= 1
            del self.voters[place]
            del worths[place]


def _tests_only(voter: Voter, names: Collection[str]) -> bool:
    return all(name in names for name in voter.term)
