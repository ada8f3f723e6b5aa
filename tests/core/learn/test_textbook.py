"""The textbook rule methods, on a published table and against their definitions."""

from itertools import combinations

import numpy as np
import pytest

from geo_rough.core.learn.textbook.wang_bian import seven_steps
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.rough.approximate import approximate_core
from geo_rough.core.rules.format import rule_text

from ..tables import learn, matches, positive_size, random_table, table_of

SEEDS = pytest.mark.parametrize("seed", range(20))
STUDENTS = table_of(
    ["yes", "no", "yes", "no", "no", "yes"],
    A=["honor", "medium", "medium", "below average", "medium", "honor"],
    B=["good"] * 3 + ["average"] * 3,
    C=["no"] * 4 + ["yes"] * 2,
)


def sentences(rules):
    return {rule_text(rule, rules).rsplit(",", 1)[0] for rule in rules}


def test_whole_rows_of_the_students():
    rules = learn(STUDENTS, method="granules").rules
    assert sorted(rule.cf for rule in rules) == [0.5, 0.5, 1, 1, 1, 1]
    assert (
        {rule.coverage for rule in rules} == {rule.inverse.certainty for rule in rules} == {1 / 3}
    )
    assert (len(rules.certain()), len(rules.uncertain())) == (4, 2)


@pytest.mark.parametrize(
    ("weights", "other", "certain", "possible"),
    [((0.5, 0.3, 0.2), "B", "average", "good"), ((0.5, 0.2, 0.3), "C", "yes", "no")],
)
def test_wang_and_bian_on_the_students(weights, other, certain, possible):
    priors = dict(zip("ABC", weights, strict=True))
    learned = learn(STUDENTS, method="wang_bian", weights=priors)
    reduct = learned.reduct
    rules = learned.rules
    assert reduct == ["A", other]
    assert sentences(rules) == {
        "IF A = honor THEN yes (CF 1.00",
        "IF A = below average THEN no (CF 1.00",
        f"IF A = medium AND {other} = {certain} THEN no (CF 1.00",
        f"IF A = medium AND {other} = {possible} THEN yes (CF 0.50",
        f"IF A = medium AND {other} = {possible} THEN no (CF 0.50",
    }
    steps = seven_steps(STUDENTS, priors)
    assert (len(steps.consistent), len(steps.inconsistent)) == (4, 2)
    assert steps.significance == {"A": 0.75, "B": 0, "C": 0}


@SEEDS
def test_value_reducts_follow_their_definition(seed):
    table = random_table(seed)
    weights = dict(zip("abcde", (3, 1, 2, 5, 4), strict=True))
    steps = seven_steps(table, weights)
    for row, value_reducts in enumerate(steps.rows):
        own = {name: steps.consistent.columns[name].to_list()[row] for name in steps.reduct}
        label = steps.consistent.outcomes()[row]

        def implies(names, own=own, label=label):
            same = [[v == own[n] for v in table.columns[n].to_list()] for n in names]
            return (table.outcomes()[np.all([[True] * len(table), *same], axis=0)] == label).all()

        known = [name for name in own if own[name] is not None]
        holding = [set(s) for size in range(6) for s in combinations(known, size) if implies(s)]
        least = [s for s in holding if not any(other < s for other in holding)]
        assert sorted(map(sorted, value_reducts.reducts)) == sorted(map(sorted, least))
        assert set(value_reducts.core) == (set.intersection(*least) if least else set())
        sums = [sum(map(weights.get, names)) for names in least]
        assert sum(map(weights.get, value_reducts.chosen)) == max(sums, default=0)


@SEEDS
@pytest.mark.parametrize("method", ["wang_bian", "lem2", "granules"])
def test_counts_are_plain_and_consistent_rows_keep_their_class(seed, method):
    table = random_table(seed)
    rules = learn(table, method=method).rules
    for rule in rules:
        met = matches(rule, table)
        counts = np.bincount(table.outcomes()[met], table.counts[met], len(table.classes))
        assert rule.counts == tuple(counts)
    classifier = Classifier(rules)
    predicted = classifier.outcomes.classes[classifier(classifier.bins(table.columns))]
    whole = ~np.any([column.missing for column in table.columns.values()], axis=0)
    for code, label in enumerate(table.classes):
        sure = table.approximate(label).lower
        assert (predicted[sure[whole[sure]]] == code).all()


@SEEDS
@pytest.mark.parametrize(("kind", "region"), [("certain", "lower"), ("possible", "upper")])
def test_lem2_gives_a_local_covering(seed, kind, region):
    random = np.random.RandomState(seed)
    table = table_of(random.randint(0, 3, 40), **{n: random.randint(0, 3, 40) for n in "abcd"})
    rules = learn(table, method="lem2", rules=kind).rules
    table = table_of(table.outcomes(), **{n: c.to_list() for n, c in table.columns.items()})
    for code, label in enumerate(table.classes):
        concept = np.isin(np.arange(40), getattr(table.approximate(label), region))
        own = [rule for rule in rules if rule.concludes == (code,)]
        covers = np.array([matches(rule, table) for rule in own]).reshape(-1, 40)
        assert (covers.any(axis=0) == concept).all()
        assert all((cover & (covers.sum(axis=0) == 1)).any() for cover in covers)
        for rule in (rule for rule in own if len(rule.conditions) > 1):
            for rest in combinations(rule.conditions, len(rule.conditions) - 1):
                assert (matches(type(rule)(0, rest, (), (), ()), table) & ~concept).any()


@SEEDS
def test_with_no_weights_the_shortest_value_reduct_is_chosen(seed):
    for row in seven_steps(random_table(seed), dict.fromkeys("abcde", 1.0)).rows:
        assert len(row.chosen) == min(map(len, row.reducts), default=0)


@SEEDS
def test_no_certain_rule_of_wang_and_bian_is_covered_by_the_others(seed):
    table = random_table(seed)
    certain = learn(table, method="wang_bian").rules.certain()
    covers = np.array([matches(rule, table) for rule in certain]).reshape(-1, len(table))
    assert all((cover & (covers.sum(axis=0) == 1)).any() for cover in covers)


@pytest.mark.parametrize("method", ["wang_bian", "granules"])
def test_possible_rules_are_those_of_the_inconsistent_rows(method):
    rules = learn(STUDENTS, method=method, rules="possible").rules
    assert [rule.cf for rule in rules] == [0.5, 0.5]


@pytest.mark.parametrize("method", ["wang_bian", "lem2", "granules"])
def test_a_short_list_has_the_best_rule_of_each_class(method):
    table = table_of(["a", "a", "a", "b", "b"], [50, 40, 30, 2, 1], soil=list("vwxyz"))
    assert [rule.support for rule in learn(table, method=method, max_rules=3).rules] == [50, 40, 2]


@SEEDS
@pytest.mark.parametrize("method", ["wang_bian", "lem2", "granules"])
def test_a_reduct_with_a_tolerance_is_within_it_and_has_nothing_to_spare(seed, method):
    table = random_table(seed)
    enough = positive_size(table, table.attributes) - 0.2 * table.counts.sum()
    reduct = learn(table, method=method, tolerance=0.2).reduct
    assert positive_size(table, reduct) >= enough
    for name in reduct if enough > 0 else []:
        assert positive_size(table, set(reduct) - {name}) < enough


@SEEDS
def test_all_reducts_with_a_tolerance_follow_their_definition(seed):
    table = random_table(seed)
    enough = positive_size(table, table.attributes) - 0.25 * table.counts.sum()
    subsets = [set(s) for size in range(6) for s in combinations("abcde", size)]
    keeping = [s for s in subsets if positive_size(table, s) >= enough]
    least = [sorted(s) for s in keeping if not any(other < s for other in keeping)]
    assert sorted(table.reducts(tolerance=0.25)) == sorted(least)
    assert set(approximate_core(table, 0.25)) == set.intersection(*map(set, least))
