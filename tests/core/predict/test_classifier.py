from fractions import Fraction

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.predict import classifier as module
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.first_match import REGIONS
from geo_rough.core.rules.rule import CategoryScale, Interval, NumericScale, OneOf, Rule, RuleSet

from ..tables import landscape, learn, matches, parse


def results(rules, columns, **options):
    classifier = Classifier(rules, **options)
    outcome = classifier.decide(columns)
    meaning = classifier.outcomes
    certainty = [
        None if np.isnan(value) else value for value in meaning.certainty[outcome].tolist()
    ]
    regions = [REGIONS[region] for region in meaning.region[outcome]]
    return list(zip(meaning.rule[outcome].tolist(), certainty, regions, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_results_follow_their_definition(seed):
    table = landscape(seed, 1500, noise=0.4)
    rules = learn(table, method="covering", beta=0.2, min_support=2).rules
    new = landscape(seed + 10, 400)
    holding = np.array([matches(rule, new) for rule in rules]).T
    assert len(rules) > 64
    for result, flags in zip(results(rules, new.columns), holding, strict=True):
        full = [rule for rule, flag in zip(rules, flags, strict=True) if flag]
        certain = [
            rule for rule in full if Fraction(rule.support, sum(rule.counts)) >= Fraction(4, 5)
        ]
        if full:
            agreed = full[0] in certain and len({rule.concludes for rule in certain}) == 1
            assert result == (full[0].id, full[0].cf, "positive" if agreed else "boundary")
        else:
            assert result[1:] == (None, "partial")


def two_rules():
    scales = {
        "x": NumericScale((10, 20, 30, 40), (0.2, 0.4, 0.6, 0.8), 0, 50),
        "soil": CategoryScale(("clay", "sand")),
    }
    low = Rule(1, (Interval("x", None, 10), OneOf("soil", ("clay", "sand"))), (0,), (9, 0), (9, 9))
    high = Rule(2, (Interval("x", 40), OneOf("soil", ("sand",))), (1,), (0, 9), (9, 9))
    return RuleSet((low, high), ("low", "high"), scales, 0.05)


@pytest.mark.parametrize(
    ("x", "soil", "expected"),
    [
        (10, "clay", (1, 1.0, "positive")),
        (11, "sand", (1, None, "partial")),
        (39, "sand", (2, None, "partial")),
        (45, None, (2, None, "partial")),
        (np.nan, "clay", (1, None, "partial")),
        (5, "never seen", (1, None, "partial")),
        (np.nan, None, (0, None, "unclassified")),
        (np.nan, "never seen", (0, None, "unclassified")),
    ],
)
def test_the_closest_rule_is_used_and_flagged(x, soil, expected):
    assert results(two_rules(), {"x": Column(np.array([x], float)), "soil": Column.of([soil])}) == [
        expected
    ]


def test_predict_gives_the_position_of_each_class():
    columns = {"x": Column(np.array([5, 45, np.nan])), "soil": Column.of(["clay", "sand", None])}
    assert Classifier(two_rules()).predict(columns).tolist() == [0, 1, -1]


def test_unseen_and_missing_values_have_bins_of_their_own():
    quantity = two_rules().scales["x"]
    soil = two_rules().scales["soil"]
    bins = soil.bins(Column.of(["sand", "peat", None]))
    assert bins.tolist() == [soil.known_bins - 1, soil.unseen_bin, soil.missing_bin]
    bins = quantity.bins(Column(np.array([99, np.nan])))
    assert bins.tolist() == [quantity.known_bins - 1, quantity.missing_bin]


def test_each_kind_of_rules_has_its_documented_reach():
    table = landscape(0, 200)
    assert learn(table).rules.reach == 0.04
    assert learn(table, method="lem2").rules.reach == 0.02
    assert parse("IF road < 5 THEN town").reach == 0.02


def test_partial_matching_can_be_turned_off():
    columns = {"x": Column(np.array([11])), "soil": Column.of(["sand"])}
    assert results(two_rules(), columns, partial=False) == [(0, None, "unclassified")]


@pytest.mark.parametrize("memory", [16, 4096, 1 << 27])
def test_remembered_outcomes_equal_fresh_ones_even_when_slots_collide(monkeypatch, memory):
    monkeypatch.setattr(module, "_OUTCOME_BYTES", memory)
    classifier = Classifier(learn(landscape(0, 1500, noise=0.4)).rules)
    bins = classifier.bins(landscape(1, 70_000).columns)
    fresh = [
        classifier([codes[start : start + 7000] for codes in bins])
        for start in range(0, 70_000, 7000)
    ]
    for _ in range(2):
        assert (classifier(bins) == np.concatenate(fresh)).all()
