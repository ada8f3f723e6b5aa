"""Weighted rules: what each must be like, and how they are found."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.learn import tuning
from geo_rough.core.learn.weighted.loss import Loss, Voter
from geo_rough.core.metrics import auc
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.score import STEPS
from geo_rough.core.rules.format import rules_text

from ..tables import accuracy, landscape, learn, matches, predicted, slanted, table_of


def log_loss(voters, weights, outcomes, row_weights, ridge):
    sums = np.zeros((3, len(outcomes)))
    for voter, weight in zip(voters, weights, strict=True):
        sums[voter.code, voter.rows] += weight
    shares = np.exp(sums) / np.exp(sums).sum(axis=0)
    own = shares[outcomes, np.arange(len(outcomes))]
    return -row_weights @ np.log(own) + ridge * np.square(weights).sum() / 2


@pytest.mark.parametrize("seed", range(5))
def test_no_weight_can_move_to_lower_the_loss(seed):
    random = np.random.RandomState(seed)
    outcomes = random.randint(0, 3, 300)
    row_weights = random.uniform(0.5, 2, 300)
    voters = []
    for code in random.randint(0, 3, 12):
        chances = np.where(outcomes == code, random.rand(), 0.3)
        voters.append(Voter({}, code, np.flatnonzero(random.rand(300) < chances)))
    loss = Loss(outcomes, row_weights, 3, ridge=2)
    loss.refit(voters, steps=40)
    weights = np.array([voter.weight for voter in voters])
    least = log_loss(voters, weights, outcomes, row_weights, 2)
    assert weights.min() >= 0
    for place, voter in enumerate(voters):
        alone = np.arange(12) == place
        for step in (-0.03, 0.03):
            moved = np.maximum(weights + step * alone, 0)
            assert log_loss(voters, moved, outcomes, row_weights, 2) >= least
        without = log_loss(voters, weights * ~alone, outcomes, row_weights, 2)
        assert loss.worth(voter) == pytest.approx(without - least, abs=1e-6)


@pytest.mark.parametrize("table", [landscape(0, 1500, 0.3), slanted(0, 1500, columns=6)])
def test_each_rule_is_short_and_true_on_its_own(table):
    rules = learn(table).rules
    assert max(len(rule.conditions) for rule in rules) <= 4
    assert min(rule.cf for rule in rules) > 0.5
    assert all(rule.weight == round(rule.weight, 1) > 0 for rule in rules)
    assert [rule.named for rule in rules] == sorted(rule.named for rule in rules)


def test_a_rare_class_may_have_a_longer_rule():
    flags = np.random.RandomState(0).rand(6, 6000) < 0.55
    columns = {name: flag.tolist() for name, flag in zip("abcdef", flags, strict=True)}
    rules = learn(table_of(flags.all(axis=0), **columns)).rules
    assert next((len(rule.conditions), rule.cf) for rule in rules if rule.named) == (6, 1)
    assert all(len(rule.conditions) <= 4 for rule in rules if not rule.named)


def test_the_most_important_rule_of_a_class_comes_first():
    x = np.random.RandomState(0).rand(3000)
    rules = learn(table_of((x < 0.05) | (x > 0.6), x=x)).rules
    wide, narrow = (rule for rule in rules if rule.named)
    assert wide.support > 5 * narrow.support


def test_a_simple_truth_gets_few_rules():
    rules = learn(landscape(0, noise=0.1)).rules
    assert len(rules) <= 7
    assert accuracy(rules, landscape(1, 3000, noise=0)) > 0.96


def test_a_sharp_step_is_found_among_wrong_labels():
    random = np.random.RandomState(0)
    x = random.randint(0, 10_000, 20_000)
    first, second = learn(table_of((x > 3270) ^ (random.rand(20_000) < 0.15), x=x)).rules
    assert first.conditions[0].at_most == second.conditions[0].above == pytest.approx(3270, abs=10)


@pytest.mark.parametrize("settings", [{}, {"method": "covering"}, {"ensemble": True}])
def test_the_order_of_rows_and_columns_means_nothing_but_the_seed_does(settings):
    table = slanted(0, 500)
    table = replace(table, columns={**table.columns, "soil": landscape(0, 500).columns["soil"]})
    shuffled = table.take(np.random.RandomState(0).permutation(500))
    shuffled = replace(shuffled, columns=dict(reversed(shuffled.columns.items())))
    text = rules_text(learn(table, **settings).rules)
    assert rules_text(learn(shuffled, **settings).rules) == text
    assert rules_text(learn(table, seed=1, **settings).rules) != text


def test_the_last_digits_of_values_do_not_change_the_rules():
    table = slanted(0, 500)
    nudged = {name: Column(column.values * (1 + 1e-12)) for name, column in table.columns.items()}
    assert learn(replace(table, columns=nudged)).rules.rules == learn(table).rules.rules


def test_rules_of_a_sample_hold_on_the_whole_table(monkeypatch):
    monkeypatch.setattr(tuning, "MAX_ROWS", 300)
    monkeypatch.setattr(tuning, "MIN_ROWS_PER_CLASS", 30)
    table = slanted(0, 6000, rare=2.5)
    for rule in learn(table).rules:
        assert sum(rule.counts) == matches(rule, table).sum()
        assert rule.cf > 0.5


def test_certain_rules_are_learned_as_such_and_possible_ones_are_the_rest():
    table = slanted(0, 800)
    certain = learn(table, rules="certain", beta=0.1).rules
    assert min(rule.cf for rule in certain) >= 0.9
    assert accuracy(certain, slanted(1, 2000)) > 0.8
    assert max(rule.cf for rule in learn(table, rules="possible", beta=0.1).rules) < 0.9


def test_no_rule_has_less_support_than_is_asked():
    table = slanted(0, 800)
    assert min(rule.support for rule in learn(table).rules) < 200
    assert min(rule.support for rule in learn(table, min_support=200).rules) >= 200


def test_an_ensemble_follows_a_slanted_edge_better():
    test = slanted(9, 4000, columns=8)
    gains = []
    for seed in range(3):
        train = slanted(seed, 800, columns=8)
        voted = accuracy(learn(train, ensemble=True).rules, test)
        gains.append(voted - accuracy(learn(train).rules, test))
    assert np.mean(gains) > 0.01


@pytest.mark.parametrize("method", ["weighted", "covering"])
def test_balancing_finds_more_of_a_rare_class(method):
    train = slanted(0, 3000, 3.8)
    test = slanted(1, 20_000, 3.8)
    rare = test.outcomes() == 1
    plain = predicted(learn(train, method=method).rules, test)[rare].mean()
    balanced = predicted(learn(train, method=method, balance=True).rules, test)[rare].mean()
    assert balanced > plain + 0.05


@pytest.mark.parametrize("method", ["weighted", "covering"])
@pytest.mark.parametrize(("max_rules", "least"), [(3, 0.7), (5, 0.85), (12, 0.9)])
def test_at_most_so_many_rules_with_one_for_each_class(method, max_rules, least):
    rules = learn(landscape(0, 3000, 0.2), method=method, max_rules=max_rules).rules
    assert len(rules) <= max_rules
    assert {rule.named for rule in rules} == {0, 1, 2}
    assert accuracy(rules, landscape(1, noise=0)) > least


@pytest.mark.parametrize("settings", [{}, {"method": "covering"}, {"ensemble": True}])
def test_a_score_ranks_better_than_the_class(settings):
    rules = learn(slanted(0, 500), **settings).rules
    test = slanted(1, 3000)
    classifier = Classifier(rules)
    scores, others = (classifier.scorer(code)(classifier.bins(test.columns)) for code in (1, 0))
    event = test.outcomes() == 1
    assert auc(event, scores.astype(int)) > auc(event, predicted(rules, test)) + 0.03
    assert np.abs(scores.astype(int) + others - STEPS).max() <= 1


def test_no_two_rules_say_nearly_the_same():
    table = landscape(0, 3000, noise=0)
    rules = learn(table).rules
    for one, other in combinations(rules, 2):
        rows = np.array([matches(one, table), matches(other, table)])
        tested = [{c.attribute for c in rule.conditions} for rule in (one, other)]
        if one.named == other.named and (tested[0] <= tested[1] or tested[1] <= tested[0]):
            assert rows.all(axis=0).sum() < 0.85 * rows.any(axis=0).sum()
