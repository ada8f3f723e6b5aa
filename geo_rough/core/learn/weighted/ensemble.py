"""Thousands of long rules, each of which takes a small step: for accuracy, and not for reading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...rough.table import KnowledgeTable
from ...rules.rule import LEAST_WEIGHT, Rule
from .. import tuning
from ..binned import Binned, Task
from .booster import demands_of, loss_of, preferences_of
from .finish import counted
from .grow import Grower
from .loss import NO_ROWS, Voter, penalty_share

_WEIGHT_DIGITS = 2


def ensemble_rules(
    binned: Binned, names: Sequence[str], table: KnowledgeTable, task: Task
) -> list[Rule]:
    """Return rules that are grown on a sample and counted on its table, by class and weight."""
    rules = []
    for rule, voter in counted(_small_steps(binned, names, task), binned.scales, table):
        weight = round(voter.weight, _WEIGHT_DIGITS)
        if weight >= LEAST_WEIGHT and rule.support >= (task.settings.min_support or 1):
            rules.append(replace(rule, weight=weight))
    return sorted(rules, key=lambda rule: (rule.named, -rule.hundredths))


def _small_steps(binned: Binned, names: Sequence[str], task: Task) -> list[Voter]:
    demands = replace(
        demands_of(binned, task),
        smoothing=tuning.ENSEMBLE_SMOOTHING * penalty_share(len(binned)),
        purity=0,
        condition_cost=0,
        attribute_share=tuning.ENSEMBLE_ATTRIBUTES,
    )
    if task.settings.rules != "certain":
        # Rules that only correct others, and are mostly wrong alone, add a point or two.
        demands = replace(demands, cf=0)
    generator = np.random.RandomState(task.settings.seed)
    grower = Grower(binned, preferences_of(binned, names, task), demands, generator)
    loss = loss_of(binned, task, tuning.ENSEMBLE_RIDGE)
    hopes = (binned.totals > 0) * float(len(binned))
    voters = []
    tries = min(tuning.ENSEMBLE_RULES, max(len(binned), tuning.MIN_ENSEMBLE_RULES))
    step = max(tuning.ENSEMBLE_STEP * tries / tuning.ENSEMBLE_RULES, tuning.MIN_ENSEMBLE_STEP)
    for _ in task.progress.watch(range(tries), "Learning rules", tries, every=10):
        chances = np.sqrt(hopes)
        code = generator.choice(len(chances), p=chances / chances.sum())
        voter = grower.grow(code, *loss.slopes(code), tuning.ENSEMBLE_CONDITIONS)
        weight, gain = loss.best_weight(voter) if voter else (0.0, 0.0)
        if voter and weight > 0 and gain > 0:
            voter.weight = step * weight
            loss.add(voter, voter.weight)
            # The rows of thousands of rules would take much memory, and are found again anyway.
            voters.append(replace(voter, rows=NO_ROWS))
            hopes[code] = gain
        else:
            hopes[code] = max(hopes[code] * tuning.LOST_HOPE, tuning.MIN_GAIN)
    return voters
