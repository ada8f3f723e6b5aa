"""From grown terms to finished rules: counted on the whole table, weighted, and in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....errors import warn
from ....names import listing
from ...arrays import Array
from ...predict.match import gaps_of
from ...rough.table import KnowledgeTable
from ...rules.rule import Rule, RuleSet, Scale
from .. import tuning
from ..binned import bins_on, class_totals, class_weights
from ..settings import Settings
from ..terms import conditions_of, rows_meeting
from .loss import Loss, Voter, penalty_share

WEIGHT_DIGITS = 1
LEAST_FITTED_WEIGHT = 0.1
_GREATEST_START = 3.0
"""A fit starts from no greater weight than this, so that no typed one overflows."""


def counted(
    voters: Sequence[Voter], scales: Mapping[str, Scale], table: KnowledgeTable
) -> list[tuple[Rule, Voter]]:
    """Return each distinct rule with its counts on a table, beside a voter on that table's rows."""
    tested = {name for voter in voters for name in voter.term}
    bins = bins_on(table, {name: scales[name] for name in tested})
    totals = tuple(class_totals(table).tolist())
    outcomes = table.outcomes()
    distinct: dict[object, tuple[Rule, Voter]] = {}
    for voter in voters:
        conditions = conditions_of(voter.term, scales)
        key = (frozenset(conditions), voter.code)
        if key in distinct:
            _, twin = distinct[key]
            twin.weight += voter.weight
            continue
        rows = rows_meeting(voter.term, bins)
        counts = np.bincount(outcomes[rows], table.counts[rows], len(totals)).astype(np.int64)
        rule = Rule(0, conditions, (voter.code,), tuple(counts.tolist()), totals)
        distinct[key] = (rule, replace(voter, rows=rows))
    return list(distinct.values())


def _fit_weights(voters: Sequence[Voter], table: KnowledgeTable, *, balance: bool) -> list[float]:
    """Fit the weights of rules on a table, round them, and return what each rule is then worth."""
    totals = class_totals(table)
    row_weights = class_weights(totals, balance=balance)[table.outcomes()] * table.counts
    ridge = tuning.RIDGE * penalty_share(totals.sum())
    loss = Loss(table.outcomes(), row_weights, len(totals), ridge)
    loss.refit(voters, tuning.FINAL_WEIGHT_STEPS)
    worths = [loss.worth(voter) for voter in voters]
    for voter in voters:
        voter.weight = round(voter.weight, WEIGHT_DIGITS)
    return worths


def finished(
    voters: Sequence[Voter], scales: Mapping[str, Scale], table: KnowledgeTable, settings: Settings
) -> list[Rule]:
    """Return the rules that hold on the whole table, by class and the most important first."""
    totals = class_totals(table)
    cf_weights = class_weights(totals, balance=True) if settings.balance else np.ones(len(totals))
    pairs = [
        pair for pair in counted(voters, scales, table) if _holds(pair[0], cf_weights, settings)
    ]
    pairs = _without_twins(pairs, len(table))
    worths = _fit_weights([voter for _, voter in pairs], table, balance=settings.balance)
    ranked = sorted(
        zip(pairs, worths, strict=True), key=lambda item: (item[0][1].code, -round(item[1], 2))
    )
    return [replace(rule, weight=voter.weight) for (rule, voter), _ in ranked if voter.weight]


def refitted(rules: RuleSet, table: KnowledgeTable, *, balance: bool) -> RuleSet:
    """Return edited rules with the weights that fit a table best. Each keeps at least the least."""
    bins = bins_on(table, rules.scales)
    voters = {}
    is_voted_on = np.ones(len(table), bool)
    for rule in rules:
        term = {
            condition.attribute: gaps_of(condition, rules.scales[condition.attribute]) == 0
            for condition in rule.conditions
        }
        rows = rows_meeting(term, bins)
        if rule.overrides:
            is_voted_on[rows] = False
        else:
            voters[rule.id] = Voter(term, rule.named, rows, min(rule.weight or 0, _GREATEST_START))
    voted_on = replace(table, counts=table.counts * is_voted_on)
    matching = {number: voter for number, voter in voters.items() if is_voted_on[voter.rows].any()}
    if matching:
        _fit_weights(list(matching.values()), voted_on, balance=balance)
    idle = [number for number, voter in matching.items() if not voter.weight]
    if idle:
        warn(
            f"the training rows give rule {listing(idle)} no weight, so it gets the least; "
            "end it with (overrides) if it must decide"
        )
    weights = {number: max(voter.weight, LEAST_FITTED_WEIGHT) for number, voter in voters.items()}
    weighted = tuple(replace(rule, weight=weights.get(rule.id)) for rule in rules)
    return replace(rules, rules=weighted)


def _without_twins(pairs: Sequence[tuple[Rule, Voter]], rows: int) -> list[tuple[Rule, Voter]]:
    """Drop each rule that says nearly what a better one does. The ridge favours such pairs."""
    kept: list[tuple[Rule, Voter]] = []
    for rule, voter in sorted(pairs, key=lambda pair: -pair[0].support * pair[0].cf ** 2):
        is_matched = np.zeros(rows, bool)
        is_matched[voter.rows] = True
        twin = next((other for _, other in kept if _are_twins(voter, is_matched, other)), None)
        if twin:
            twin.weight += voter.weight
        else:
            kept.append((rule, voter))
    return kept


def _are_twins(voter: Voter, is_matched: Array, other: Voter) -> bool:
    # A rule on other attributes is a second opinion, however alike its training rows are.
    is_nested = voter.term.keys() <= other.term.keys() or other.term.keys() <= voter.term.keys()
    if voter.code != other.code or not is_nested:
        return False
    fewer, more = sorted([len(voter.rows), len(other.rows)])
    if fewer < tuning.TWINS * more:
        return False
    shared = np.count_nonzero(is_matched[other.rows])
    return bool(shared >= tuning.TWINS * (fewer + more - shared))


def _holds(rule: Rule, cf_weights: Array, settings: Settings) -> bool:
    """Return whether a rule that was grown on a sample meets its demands on all the rows."""
    weighted = np.array(rule.counts) * cf_weights
    is_majority = 2 * weighted[rule.named] > weighted.sum() or settings.rules == "certain"
    return bool(is_majority and rule.support >= (settings.min_support or 1))
