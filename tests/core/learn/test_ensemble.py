"""Ensembles, balancing, limits on the number of rules, and scores."""

import numpy as np
import pytest

from geo_rough.core.learn.induce import induce
from geo_rough.core.learn.settings import Settings
from geo_rough.core.metrics import auc
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.first_match import PARTIAL
from geo_rough.core.predict.score import STEPS

from ..tables import landscape, matches, table_of


def predicted(rules, table):
    classifier = Classifier(rules)
    return classifier.outcomes.classes[classifier(classifier.bins(table.columns))]


def slanted(seed, rows, rare=0.0):
    values = np.random.RandomState(seed).normal(size=(5, rows))
    labels = values[:4].sum(axis=0) + values[4] / 2 > rare
    return table_of(labels, **dict(zip("abcd", values, strict=False)))


@pytest.mark.parametrize("seed", range(4))
def test_the_class_has_most_votes_and_its_best_rule_decides(seed):
    rules = induce(landscape(seed), Settings(ensemble=True, members=6))[1]
    fresh = landscape(99)
    holding = np.array([matches(rule, fresh) for rule in rules])
    named, weights = np.array([(rule.named, rule.votes) for rule in rules]).T
    votes = np.array([weights[named == code] @ holding[named == code] for code in range(3)])
    first = (holding & (named[:, None] == votes.argmax(axis=0))).argmax(axis=0)
    classifier = Classifier(rules)
    outcome = classifier(classifier.bins(fresh.columns))
    outcomes = classifier.outcomes
    matched = holding.any(axis=0)
    assert ((outcomes.region[outcome] < PARTIAL) == matched).all()
    assert (outcomes.rule[outcome] == first + 1)[matched].all()
    assert (outcomes.certainty[outcome] == [rules[n].cf for n in first])[matched].all()


def test_an_ensemble_follows_a_slanted_edge_better():
    train = slanted(0, 500)
    test = slanted(1, 4000)
    single = np.mean(predicted(induce(train)[1], test) == test.outcomes())
    voted = np.mean(predicted(induce(train, Settings(ensemble=True))[1], test) == test.outcomes())
    assert voted > single + 0.01


def test_members_use_different_reducts():
    values = np.random.RandomState(0).rand(400)
    table = table_of(values > 0.5, a=values, b=values, c=values)
    assert len(induce(table)[0]) == 1
    assert induce(table, Settings(ensemble=True))[0] == ["a", "b", "c"]


def test_balancing_finds_more_of_a_rare_class():
    train = slanted(0, 3000, 3.8)
    test = slanted(1, 20_000, 3.8)
    rare = test.outcomes() == 1
    plain = predicted(induce(train)[1], test)[rare].mean()
    balanced = predicted(induce(train, Settings(balance=True))[1], test)[rare].mean()
    assert balanced > plain + 0.05


@pytest.mark.parametrize(("max_rules", "accuracy"), [(3, 0.7), (5, 0.85), (12, 0.9)])
def test_at_most_so_many_rules_with_one_for_each_class(max_rules, accuracy):
    rules = induce(landscape(0, 3000, 0.2), Settings(max_rules=max_rules))[1]
    test = landscape(1, noise=0)
    assert len(rules) <= max_rules
    assert {rule.named for rule in rules} == {0, 1, 2}
    assert np.mean(predicted(rules, test) == test.outcomes()) > accuracy


@pytest.mark.parametrize("ensemble", [False, True])
def test_a_score_ranks_better_than_the_class(ensemble):
    rules = induce(slanted(0, 500), Settings(ensemble=ensemble))[1]
    test = slanted(1, 3000)
    classifier = Classifier(rules)
    scores, others = (classifier.scorer(code)(classifier.bins(test.columns)) for code in (1, 0))
    event = test.outcomes() == 1
    assert auc(event, scores.astype(int)) > auc(event, predicted(rules, test)) + 0.03
    assert np.abs(scores.astype(int) + others - STEPS).max() <= 1
