"""Pawlak's and Ziarko's definitions, on the papers' examples and on random tables."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from geo_rough.core.rough import all_reducts, beta_reducts, bitsets, budget
from geo_rough.core.rough.approximations import majority_included, relative_error
from geo_rough.core.rough.table import combined
from geo_rough.errors import CancelledError, LimitError
from geo_rough.progress import Progress

from ..tables import blocks, brute_reducts, positive_size, random_table, table_of

SEEDS = pytest.mark.parametrize("seed", range(25))
BETAS = (0, 0.1, 0.25, 0.3, 0.45)


def test_ziarko_example_3_1():
    whole = {1, 2, 3, 8}
    errors = [relative_error(part, whole) for part in ({1, 2, 3, 4}, {1, 2, 5}, {1, 6, 7}, set())]
    assert errors == [Fraction(1, 4), Fraction(1, 3), Fraction(2, 3), 0]
    assert majority_included({1, 2, 3, 4}, whole, 0.25)
    assert majority_included({1, 2, 5}, whole, 1 / 3)
    assert not majority_included({1, 2, 5}, whole, 0.33)
    assert not majority_included({1, 6, 7}, whole, 0.5)


def test_ziarko_example_3_2_is_absolutely_rough():
    approximation = blocks((2, 3), (1, 2), (0, 4), (1, 1), (3, 1), (2, 0)).approximate("yes")
    assert approximation.threshold is None
    assert approximation.absolute_boundary.tolist() == [5, 6]


def test_ziarko_example_3_3():
    approximation = blocks((2, 3), (1, 2), (0, 4), (3, 1), (2, 0)).approximate("yes")
    assert 1 - approximation.membership[[0, 2, 4, 5, 7]] == pytest.approx([0.6, 2 / 3, 1, 0.25, 0])
    assert approximation.threshold == Fraction(2, 5)


def test_the_education_example():
    education = ["high school", "high school", "elementary", "university", "doctorate"]
    approximation = table_of(["no", "yes", "no", "yes", "yes"], education=education).approximate(
        "yes"
    )
    regions = [
        rows.tolist()
        for rows in (approximation.lower, approximation.boundary, approximation.negative)
    ]
    assert (regions, approximation.kind) == ([[3, 4], [0, 1], [2]], "roughly definable")
    assert (approximation.accuracy, approximation.quality) == (1 / 2, 2 / 3)


def test_five_objects_have_nine_partitions():
    rows = [(0, 2, 1, 3, 1), (1, 0, 2, 1, 2), (1, 2, 1, 3, 3), (1, 0, 2, 1, 0), (0, 0, 3, 3, 1)]
    table = table_of(None, **dict(zip("abcde", map(list, zip(*rows, strict=True)), strict=True)))
    chosen = (names for size in range(6) for names in combinations("abcde", size))
    assert len({str(table.partition(names)) for names in chosen}) == 9
    assert table.partition("a") == [[0, 4], [1, 2, 3]]
    assert table.dispensable() == list("abcd")
    assert table.independent(["b", "e"])


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ([0, 1], "definable"),
        ([], "definable"),
        ([0, 1, 2], "roughly definable"),
        ([0], "internally undefinable"),
        ([0, 1, 2, 4], "externally undefinable"),
        ([0, 2, 4], "totally undefinable"),
    ],
)
def test_the_kinds_of_set(rows, kind):
    assert table_of(None, a=list("xxyyzz")).approximate(rows=rows).kind == kind


def regions(table, inside, beta):
    approximation = table.approximate(attributes=["a", "b"], rows=inside, beta=beta)
    return [
        set(rows.tolist())
        for rows in (
            approximation.lower,
            approximation.upper,
            approximation.boundary,
            approximation.negative,
        )
    ]


def some_set(table, seed):
    return np.random.RandomState(seed).rand(len(table)) < 0.5


@SEEDS
def test_regions_follow_their_definition(seed):
    table = random_table(seed)
    inside = some_set(table, seed)
    keys = table.granules(["a", "b"])
    errors = []
    for key in keys:
        size = int(table.counts[keys == key].sum())
        errors.append(1 - Fraction(int(table.counts[(keys == key) & inside].sum()), size))
    for beta in BETAS:
        limit = Fraction(str(beta))
        lower, upper, *_ = regions(table, inside, beta)
        assert lower == {row for row, error in enumerate(errors) if error <= limit}
        assert upper == {row for row, error in enumerate(errors) if error < 1 - limit}


@SEEDS
def test_ziarkos_propositions(seed):
    table = random_table(seed)
    x = some_set(table, seed)
    y = some_set(table, seed + 99)
    everything = set(range(len(table)))
    limit = regions(table, x, 0.5)
    pawlak = regions(table, x, 0)
    approximation = table.approximate(attributes=["a", "b"], rows=x)
    assert limit[2] == set(approximation.absolute_boundary.tolist())
    for beta in BETAS:
        lower, upper, boundary, negative = regions(table, x, beta)
        other, union, both = (regions(table, rows, beta) for rows in (y, x | y, x & y))
        assert regions(table, ~x, beta)[:2] == [negative, everything - lower]  # 3.3, 4.1 (7, 8)
        assert pawlak[0] <= lower <= limit[0]  # 3.5, 3.7
        assert limit[1] <= upper <= pawlak[1]  # 3.5, 3.7
        assert limit[2] <= boundary <= pawlak[2]
        assert (not boundary) == (
            approximation.threshold is not None and Fraction(str(beta)) >= approximation.threshold
        )  # 3.8-3.11
        assert lower <= upper
        assert lower | other[0] <= union[0]
        assert upper | other[1] <= union[1]
        assert both[0] <= lower & other[0]  # 4.1 (1b, 3-6)
        assert both[1] <= upper & other[1]  # 4.1 (1b, 3-6)
        weights = [
            int(table.counts[sorted(rows)].sum())
            for rows in (lower, lower & set(np.flatnonzero(x)))
        ]
        assert weights[1] >= (1 - Fraction(str(beta))) * weights[0]  # 4.1 (1a)
        assert not lower & regions(table, y & ~x, beta)[0]  # 3.1


@SEEDS
def test_the_curve_gives_gamma_at_every_beta(seed):
    table = random_table(seed).select(["a", "b"])
    curve = table.dependency_curve()
    total = table.counts.sum()
    for beta in [*(step for step, _ in curve), *map(Fraction, ("0.07", "0.21", "0.499"))]:
        gamma = [gamma for step, gamma in curve if step <= beta][-1]
        assert gamma == pytest.approx(positive_size(table, "ab", beta) / total)
        assert gamma == pytest.approx(table.dependency(beta=float(beta)))


def wider_table(seed):
    random = np.random.RandomState(seed)
    columns = {
        name: random.choice([0, 1, 2, None], 70, p=[0.4, 0.35, 0.2, 0.05]).tolist()
        for name in "abcdefgh"
    }
    rows = random.randint(0, 70, 90)
    table = table_of(random.randint(0, 2 + seed % 2, 70), random.randint(1, 4, 70), **columns)
    return table.take(rows)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("lattice", [25, 0])
def test_all_reducts_when_rows_are_split_before_pairs_are_listed(seed, lattice, monkeypatch):
    monkeypatch.setattr(all_reducts, "_FEW_PAIRS", 0)
    monkeypatch.setattr(all_reducts, "_PAIRS_PER_ROW", 1)
    monkeypatch.setattr(bitsets, "MAX_IN_LATTICE", lattice)
    table = wider_table(seed)
    assert sorted(table.reducts()) == brute_reducts(table)
    partition = table.partition()
    keeping = [
        set(names)
        for size in range(9)
        for names in combinations("abcdefgh", size)
        if table.partition(names) == partition
    ]
    expected = sorted(sorted(s) for s in keeping if not any(other < s for other in keeping))
    assert sorted(table.without_decision().reducts()) == expected


@pytest.mark.parametrize("seed", range(4))
def test_beta_reducts_when_subsets_are_not_all_side_by_side(seed, monkeypatch):
    monkeypatch.setattr(beta_reducts, "_SIDE_BY_SIDE", 600)
    table = wider_table(seed)
    assert sorted(table.reducts(beta=0.3)) == brute_reducts(table, 0.3)


@SEEDS
@pytest.mark.parametrize("beta", [0, 0.3])
def test_the_best_reduct_by_each_measure(seed, beta):
    table = random_table(seed)
    reducts = brute_reducts(table, beta)
    values = dict(zip("abcde", np.random.RandomState(seed).permutation(5).tolist(), strict=True))
    measures = {
        "size": len,
        "cost": lambda names: sum(values[name] for name in names),
        "combinations": lambda names: len(table.partition(names)),
        "weight": lambda names: sum(2 ** -values[name] for name in names),
    }
    for by, measure in measures.items():
        best = table.best_reduct(by, values, beta=beta)
        assert best in reducts
        assert measure(best) == min(map(measure, reducts))
    assert table.core(beta=beta) == sorted(set("abcde").intersection(*reducts))


def test_several_decisions_are_their_combinations():
    table = random_table(3)
    both = combined(
        [
            table.decision,
            table.columns["e"].recoded(list("pqrs")[: len(table.columns["e"].categories)]),
        ]
    )
    pairs = list(zip(table.decision.to_list(), table.columns["e"].to_list(), strict=True))
    assert [label is None for label in both.to_list()] == [None in pair for pair in pairs]
    assert len(both.categories) == len({pair for pair in pairs if None not in pair})


def test_the_search_ends_whole_or_not_at_all(monkeypatch):
    class Cancelled(Progress):
        def cancelled(self):
            return True

    table = table_of([0, 1], a=[0, 1], b=[0, 1], c=[0, 1])
    assert len(table.reducts(limit=3)) == 3
    for beta in (0, 0.1):
        with pytest.raises(LimitError, match="more than the limit of 2"):
            table.reducts(beta=beta, limit=2)
        with pytest.raises(CancelledError):
            table.reducts(beta=beta, progress=Cancelled())
    monkeypatch.setattr(budget, "MAX_STEPS", 100)
    with pytest.raises(LimitError, match="limit of 100 steps"):
        table.reducts()


def test_a_large_approximation_prints_in_one_line():
    values = np.arange(3000) // 2
    table = table_of(np.arange(3000) < 1001, a=values)
    assert repr(table.approximate(True)) == (
        "Approximation(roughly definable: lower=<1,000 rows>, boundary=[1000, 1001], "
        "negative=<1,998 rows>, accuracy=0.998)"
    )
    assert repr(table.approximate(rows=[])).endswith("accuracy=None)")
