"""The dominance-based approach, against its definitions worked out pair by pair."""

from itertools import combinations

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.predict.first_match import PARTIAL
from geo_rough.core.rough.dominance import COST, GAIN, Criterion, Dominance, with_criteria
from geo_rough.errors import InputError

from ..tables import learn, matches, table_of

SIDES = {"a": 1, "b": 1, "c": -1}
CRITERIA = {"gain": ("a", "b"), "cost": ("c",)}


def rated(seed, rows=40, levels=4, noise=1.0):
    random = np.random.RandomState(seed)
    a, b, c = random.randint(0, levels, (3, rows)).astype(float)
    merit = (a + b - c) * 4 / levels + random.normal(0, noise, rows)
    a[random.rand(rows) < 0.05] = np.nan
    ratings = np.digitize(merit, np.quantile(merit, [0.25, 0.5, 0.75]))
    kind = random.choice(["x", "y"], rows).tolist()
    return table_of(ratings, random.randint(1, 3, rows), a=a, b=b, c=c, kind=kind)


def dominates(table, names):
    """[x, y] is whether x is at least as good as y."""

    def at_least(name, x, y):
        if name not in SIDES or None in (x, y):
            return x == y
        return SIDES[name] * x >= SIDES[name] * y

    values = {name: table.columns[name].to_list() for name in names}
    rows = range(len(table))
    return np.array(
        [[all(at_least(n, v[x], v[y]) for n, v in values.items()) for y in rows] for x in rows]
    )


def lower(table, cones, union, beta):
    agreeing = (cones & union) @ table.counts
    sizes = cones @ table.counts
    return union & (agreeing >= (1 - beta) * sizes - 1e-9)


def quality(table, names):
    over = dominates(table, names)
    classes = table.outcomes()
    sure = [
        lower(table, over.T, classes >= t, 0) | lower(table, over, classes < t, 0)
        for t in (1, 2, 3)
    ]
    return table.counts[np.all(sure, axis=0)].sum() / table.counts.sum()


@pytest.mark.parametrize("beta", [0, 0.2])
@pytest.mark.parametrize("seed", range(12))
def test_unions_follow_the_definitions(seed, beta):
    table = rated(seed)
    over = dominates(table, table.attributes)
    classes = table.outcomes()
    dominance = Dominance(table, SIDES, beta)
    assert len(dominance.unions) == 6
    for union in dominance.unions:
        upward = union.side == "at least"
        members = classes >= union.label if upward else classes <= union.label
        own, other = (over.T, over) if upward else (over, over.T)
        assert union.lower.tolist() == np.flatnonzero(lower(table, own, members, beta)).tolist()
        assert union.upper.tolist() == np.flatnonzero(~lower(table, other, ~members, beta)).tolist()
    breaking = over & (classes[:, None] < classes)
    assert dominance.violations.tolist() == ((breaking | breaking.T) @ table.counts).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_quality_and_reducts_follow_the_definitions(seed):
    table = rated(seed, 14, noise=0.5)
    names = table.attributes
    dominance = Dominance(table, SIDES)
    whole = quality(table, names)
    subsets = [set(s) for size in range(5) for s in combinations(names, size)]
    keeping = [s for s in subsets if quality(table, s) == whole]
    reducts = sorted(sorted(s) for s in keeping if not any(other < s for other in keeping))
    assert dominance.quality == whole
    assert sorted(map(sorted, dominance.reducts())) == reducts
    assert sorted(dominance.reduct()) in reducts


@pytest.mark.parametrize("beta", [0.0, 0.1])
@pytest.mark.parametrize("seed", range(8))
def test_improving_a_criterion_never_lowers_the_class(seed, beta):
    rules = learn(rated(seed, 300, 30), beta=beta, max_rules=25, **CRITERIA).rules
    classifier = Classifier(rules)
    fresh = rated(seed + 100, 1500, 30).columns
    before = classifier(classifier.bins(fresh))
    outcomes = classifier.outcomes
    assert (outcomes.region[before] == PARTIAL).any()
    for name, side in SIDES.items():
        step = side * np.random.RandomState(seed).randint(1, 12, 1500)
        after = classifier(classifier.bins({**fresh, name: Column(fresh[name].values + step)}))
        both = (outcomes.classes[before] >= 0) & (outcomes.classes[after] >= 0)
        for result in (outcomes.classes, outcomes.lower, outcomes.upper):
            assert (result[after] >= result[before])[both].all()
        assert (outcomes.classes[after] > outcomes.classes[before]).any()


@pytest.mark.parametrize("seed", range(5))
def test_bounds_and_measures_come_from_the_matching_rules(seed):
    table = rated(seed, 300, 30)
    fresh = rated(seed + 50, 500, 30)
    rules = learn(table, beta=0.1, **CRITERIA).rules
    low = np.zeros(500, int)
    high = np.full(500, 3)
    for rule, certain in zip(rules, rules.certain_flags, strict=True):
        held = matches(rule, table)
        right = np.isin(table.outcomes(), rule.concludes)
        assert rule.cf == table.counts[held & right].sum() / table.counts[held].sum()
        held = matches(rule, fresh) & certain
        low[held] = np.maximum(low[held], min(rule.concludes))
        high[held] = np.minimum(high[held], max(rule.concludes))
    classifier = Classifier(rules)
    outcome = classifier(classifier.bins(fresh.columns))
    outcomes = classifier.outcomes
    given = outcomes.classes[outcome] >= 0
    assert given.mean() > 0.9
    assert (outcomes.lower[outcome] == low)[given].all()
    assert (outcomes.upper[outcome] == high)[given].all()


def test_a_criterion_of_text_needs_its_order():
    table = table_of([1, 1, 2, 2, 3, 3], soil=["thin", "thin", "fair", "fair", "deep", "deep"])
    with pytest.raises(InputError, match="from low to high"):
        learn(table, gain=("soil",))
    rules = learn(table, gain=("soil=thin,fair,deep",)).rules
    classifier = Classifier(rules)
    predicted = classifier.outcomes.classes[classifier(classifier.bins(table.columns))]
    assert predicted.tolist() == [0, 0, 1, 1, 2, 2]
    with pytest.raises(InputError, match="both a gain and a cost"):
        learn(rated(0), gain=("a",), cost=("a",))


def test_a_criterion_puts_its_categories_in_order():
    table = table_of([1, 2, 3], soil=["thin", "fair", "deep"], slope=[9.0, 5.0, 1.0])
    soil = Criterion("soil", ("thin", "fair", "deep"))
    ordered, directions = with_criteria(table, gain=[soil], cost=[Criterion("slope")])
    assert directions == {"soil": GAIN, "slope": COST}
    assert ordered.columns["soil"].categories == soil.order
    assert ordered.columns["soil"].to_list() == ["thin", "fair", "deep"]
    with pytest.raises(InputError, match="must name each of these once"):
        with_criteria(table, gain=[Criterion("soil", ("thin", "deep"))], cost=[])


def test_a_union_prints_in_one_line():
    table = table_of([1, 2, 1, 2], a=np.array([1, 2, 3, 4]))
    assert [repr(union) for union in Dominance(table, {"a": GAIN}).unions] == [
        "Union(at least 2: lower=[3], boundary=[1, 2], accuracy=0.333)",
        "Union(at most 1: lower=[0], boundary=[1, 2], accuracy=0.333)",
    ]
