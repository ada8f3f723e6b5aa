"""Rules that cover a table's classes, as a list in which the first match decides."""

from ...rules.rule import Rule
from .. import tuning
from ..binned import Task
from .cover import GrownRule, Search, as_rule, least_support
from .rank import decision_list
from .sample import BinnedTable


def rule_list(binned: BinnedTable, task: Task) -> list[Rule]:
    """Return a decision list on all the attributes of a binned table."""
    settings = task.settings
    progress = task.progress
    search = Search(binned, binned.training_sample(), settings)
    totals = binned.totals.tolist()
    limit = settings.list_limit
    may_raise_support = settings.max_rules and not settings.min_support
    scale = 1.0
    # Fewer, wider rules do better than the best few of many.
    for _ in range(tuning.SUPPORT_TRIES):
        supports = [least_support(settings, size, sum(totals), scale) for size in totals]
        grown: list[GrownRule] = []
        for code in progress.track("Learning rules", range(len(totals)), len(totals)):
            grown += search.cover((code,), supports[code], progress)
        count = len(decision_list(grown, binned, supports, len(grown)))
        if count <= tuning.NEAR_THE_LIMIT * limit or not may_raise_support:
            break
        scale *= (count / limit) ** tuning.SUPPORT_POWER
    return [as_rule(rule, binned) for rule in decision_list(grown, binned, supports, limit)]
