"""The weighted vote, against its definition."""

from dataclasses import replace

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.predict import vote
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.first_match import PARTIAL, POSITIVE
from geo_rough.core.predict.infer import Reasoner
from geo_rough.core.rules.format import rules_text
from geo_rough.errors import InputError

from ..tables import classes_by_sql, matches, parse, table_of


def random_rules(seed, count):
    """Rules with so few weights that sums often tie. Some override, and some are certain."""
    random = np.random.RandomState(seed)
    lines = []
    for _ in range(count):
        premise = random.choice(["a", "b"]) + f" > {random.randint(0, 20)}"
        premise += f" AND c <= {random.randint(1, 12)}"
        if random.rand() < 0.3:
            premise += f" AND nd(a, b) <= {random.choice([-0.2, 0, 0.25])}"
        label = random.choice(["crop", "marsh", "town", "wood"])
        measures = f"CF {random.choice([0.7, 1])}, weight {random.choice([0.1, 0.2, 0.3])}"
        lines.append(f"IF {premise} THEN {label} ({measures})")
    lines.insert(1, "IF b <= 1 AND c <= 9 THEN town (CF 0.7) (overrides)")
    return parse("\n".join([*lines, "IF a <= 1 AND b <= 4 THEN marsh (overrides)"]))


def random_rows(seed):
    a, b, c = np.random.RandomState(seed).randint(0, 20, (3, 400)).astype(float)
    a[::17] = np.nan
    return table_of(None, a=a, b=b, c=c)


def by_definition(rules, holding):
    """Return the rule that decides, and whether the row is positive."""
    matching = [rule for rule, holds in zip(rules, holding, strict=True) if holds]
    deciding = next((rule for rule in matching if rule.overrides), None)
    if deciding is None:
        sums = [0] * len(rules.classes)
        for rule in matching:
            sums[rule.named] += round(10 * rule.weight)
        own = [rule for rule in matching if rule.named == sums.index(max(sums))]
        deciding = max(own, key=lambda rule: rule.weight)
    certain_classes = {rule.named for rule in matching if rule.cf == 1}
    return deciding.id, deciding.cf == 1 and certain_classes == {deciding.named}


@pytest.mark.parametrize(("count", "wide_parts"), [(5, 4096), (40, 4096), (300, 4096), (300, 0)])
def test_the_weightiest_match_of_the_greatest_sum_decides(monkeypatch, count, wide_parts):
    monkeypatch.setattr(vote, "_MAX_RULES_IN_WIDE_PARTS", wide_parts)
    rules = random_rules(count, count)
    table = random_rows(count)
    holding = np.array([matches(rule, table) for rule in rules]).T
    classifier = Classifier(rules)
    outcome = classifier.decide(table.columns)
    regions = classifier.outcomes.region[outcome]
    matched = holding.any(axis=1)
    assert 0 < matched.mean() < 1
    assert ((regions < PARTIAL) == matched).all()
    results = zip(
        classifier.outcomes.rule[outcome][matched], regions[matched] == POSITIVE, strict=True
    )
    assert list(results) == [by_definition(rules, row) for row in holding[matched]]


@pytest.mark.parametrize("count", [5, 300, 4500])
def test_sql_gives_the_same_class_even_where_sums_tie(count):
    rules = random_rules(count, count)
    table = random_rows(count)
    labels = classes_by_sql(rules, table)
    codes = Classifier(rules, partial=False).predict(table.columns)
    assert labels == Column(codes, rules.classes).to_list()


def test_printed_rules_read_back_the_same():
    rules = random_rules(0, 60)
    assert parse(rules_text(rules)) == rules


def test_stored_votes_count_as_weights():
    listed = parse("IF a > 1 THEN x\nIF b > 1 THEN y (CF 0.9, 2 votes)\nIF c > 1 THEN x")
    table = table_of(None, a=np.array([2, 2, 0]), b=np.array([2, 2, 0]), c=np.array([0, 2, 2]))
    classifier = Classifier(replace(listed, decider="vote"))
    assert classifier.outcomes.rule[classifier.decide(table.columns)].tolist() == [2, 1, 3]
    assert Classifier(listed).predict(table.columns).tolist() == [0, 0, 0]


def test_facts_about_bands_settle_their_difference():
    reasoner = Reasoner(
        parse("IF ND(nir,red) > 0.4 THEN wood (weight 2)\nIF red > 0 THEN bare (weight 1)")
    )
    assert reasoner({"nir": 900, "red": 100}).decision == "wood"
    answer = reasoner({"red": 100})
    assert (answer.decision, answer.measure_next) == ("bare", ("nir",))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("IF a > 1 THEN x (weight 2)\nIF a <= 1 THEN y", "line 2: these rules vote"),
        ("IF a > 1 THEN x (weight 0)", "a weight is a number from 0.01"),
        ("IF a > 1 THEN x (CF 0.9, weight -2)", "a weight is a number"),
        ("IF a > 1 THEN x (CF 0.9, weight heavy)", "a weight is a number"),
        ("IF a > 1 THEN x (weight 2) # note", "a comment takes its own line"),
    ],
)
def test_a_wrong_weight_is_named(text, problem):
    with pytest.raises(InputError, match=problem):
        parse(text)


def test_a_class_may_be_named_like_a_measure():
    rules = parse('IF a > 1 THEN "heavy (weight 2)"\nIF a <= 1 THEN bridge (weight limit)')
    assert (rules.classes, rules.decider) == (
        ("bridge (weight limit)", "heavy (weight 2)"),
        "first",
    )
    assert parse(rules_text(rules)) == rules
