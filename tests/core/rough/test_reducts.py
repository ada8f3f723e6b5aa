"""Approximations and reducts, on published tables and against brute force."""

import numpy as np
import pytest

from geo_rough.core.rough import greedy_reduct
from geo_rough.errors import InputError

from ..tables import blocks, brute_reducts, positive_size, random_table, table_of


def names(table, rows):
    return sorted(set(table.columns["block"].take(rows).to_list()))


@pytest.mark.parametrize(
    ("beta", "lower", "boundary", "negative"),
    [
        (0.0, ["E6"], ["E1", "E2", "E4", "E5"], ["E3"]),
        (0.25, ["E5", "E6"], ["E1", "E2", "E4"], ["E3"]),
        (0.5, ["E5", "E6"], ["E4"], ["E1", "E2", "E3"]),
    ],
)
def test_ziarko_example_3_2(beta, lower, boundary, negative):
    table = blocks((2, 3), (1, 2), (0, 4), (1, 1), (3, 1), (2, 0))
    approximation = table.approximate("yes", beta=beta)
    assert [
        names(table, rows)
        for rows in (approximation.lower, approximation.boundary, approximation.negative)
    ] == [
        lower,
        boundary,
        negative,
    ]


def test_the_edge_of_beta_is_exact():
    approximation = blocks((7, 3), (3, 7)).approximate("yes", beta=0.3)
    assert approximation.lower.tolist() == approximation.upper.tolist() == [0, 1]
    assert approximation.membership.tolist() == [0.7, 0.7, 0.3, 0.3]
    assert approximation.accuracy == 1


def test_accuracy_is_undefined_without_an_upper_approximation():
    assert blocks((1, 9)).approximate("yes", beta=0.2).accuracy is None


@pytest.mark.parametrize(
    ("beta", "positive", "reduct"), [(0, 1, ["a", "c"]), (0.1, 11, ["c"]), (0.2, 16, ["b", "c"])]
)
def test_ziarko_table_2(beta, positive, reduct):
    table = table_of(
        [1, 1, 1, 2, 2, 3, 3], [2, 1, 9, 1, 4, 1, 3],
        a=[1, 1, 0, 0, 1, 1, 1], b=[0, 1, 1, 1, 1, 1, 0], c=[0, 1, 1, 1, 0, 0, 0],
    )  # fmt: skip
    assert table.dependency(beta=beta) == positive / 21
    assert table.reducts(beta=beta) == [reduct]


def test_without_a_decision_a_reduct_keeps_the_partition():
    table = table_of(
        None,
        a=[0, 1, 1, 1, 0],
        b=[2, 0, 2, 0, 0],
        c=[1, 2, 1, 2, 3],
        d=[3, 1, 3, 1, 3],
        e=[1, 2, 3, 0, 1],
    )
    assert table.reducts() == [["b", "e"], ["c", "e"]]
    assert table.core() == ["e"]


@pytest.mark.parametrize(
    ("weights", "reduct"), [((0.5, 0.3, 0.2), ["A", "B"]), ((0.5, 0.2, 0.3), ["A", "C"])]
)
def test_prior_weights_choose_among_the_students_reducts(weights, reduct):
    table = table_of(
        ["yes", "no", "yes", "no", "no", "yes"],
        A=["honor", "medium", "medium", "below", "medium", "honor"],
        B=["good"] * 3 + ["average"] * 3,
        C=["no"] * 4 + ["yes"] * 2,
    )
    assert table.dependency() == pytest.approx(2 / 3)
    assert table.approximate("yes").lower.tolist() == [0, 5]
    assert table.significance("b") == 0
    assert table.reduct(dict(zip("ABC", weights, strict=True))) == reduct


@pytest.mark.parametrize("seed", range(40))
def test_reducts_follow_their_definition(seed):
    table = random_table(seed)
    for beta in (0, 0.2, 0.4):
        expected = brute_reducts(table, beta)
        assert table.positive_region(beta=beta) == positive_size(table, "abcde", beta)
        assert sorted(table.reducts(beta=beta)) == expected
        assert set(table.core(beta=beta)) == set.intersection(*map(set, expected))
    assert table.reduct() in brute_reducts(table)
    assert table.merged().positive_region(beta=0.2) == table.positive_region(beta=0.2)
    assert table.merged().counts.sum() == table.counts.sum()


@pytest.mark.parametrize("seed", range(20))
def test_the_lightest_attribute_is_kept_only_if_it_is_in_the_core(seed):
    table = random_table(seed)
    assert ("c" in table.reduct({"c": 0.1})) == ("c" in table.core())


def test_a_reduct_ranked_on_a_sample_is_still_exact(monkeypatch):
    monkeypatch.setattr(greedy_reduct, "_SCORED_ROWS", 300)
    random = np.random.RandomState(0)
    values = random.randint(0, 3, (9, 2000))
    label = (values[0] + values[4] + (random.rand(2000) < 0.002)) % 3
    table = table_of(label, **dict(zip("abcdefghi", values, strict=True)))
    reduct = table.reduct()
    whole = positive_size(table, table.attributes)
    assert positive_size(table, reduct) == whole
    assert all(positive_size(table, set(reduct) - {name}) < whole for name in reduct)


def test_granules_of_more_attributes_than_fit_one_number():
    values = np.random.RandomState(0).randint(0, 2, (90, 4))[:, [0, 1, 2, 3, 0, 1]]
    values[0, 4] ^= 1
    granule = table_of(None, **{f"a{n}": row for n, row in enumerate(values)}).granules()
    assert (len(set(granule)), granule[1]) == (5, granule[5])


def test_too_many_subsets_are_refused():
    with pytest.raises(InputError, match="too large to list all reducts"):
        table_of([0, 1], **{f"a{n}": [0, 1] for n in range(26)}).reducts(beta=0.1)


def test_beta_is_an_error_and_not_a_precision():
    with pytest.raises(InputError, match="admissible error"):
        blocks((1, 1)).dependency(beta=0.8)
