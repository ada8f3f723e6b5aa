"""Cuts, bins, and the methods that choose them."""

from itertools import combinations

import numpy as np
import pytest

from geo_rough.core.binning.cuts import bin_numbers, candidate_cuts, round_cut
from geo_rough.core.binning.methods import Bins, discretize, resolve
from geo_rough.core.column import Column
from geo_rough.errors import InputError

from ..tables import table_of


def breaks(method, count, values, labels=None):
    table = table_of(np.zeros(len(values), int) if labels is None else labels, x=np.array(values))
    return resolve(Bins(method=method, count=count), "x", table).breaks


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (113, 131, 120),
        (3, 4, 3),
        (-2.5, 7, 0),
        (0.68, 0.73, 0.7),
        (1480.2, 1733.9, 1500),
        (-0.13, -0.08, -0.1),
    ],
)
def test_the_roundest_cut(low, high, cut):
    assert round_cut(low, high) == cut


@pytest.mark.parametrize("scale", [1e-9, 1e-4, 1, 37.7, 1e5])
def test_a_cut_splits_a_float32_and_its_text_alike(scale):
    random = np.random.RandomState(1)
    values = (random.randint(-3000, 3000, 500) / 10_000 * scale).astype(np.float32)
    cuts = candidate_cuts(Column(values), random.randint(0, 2, 500))
    values = np.append(values, np.array(cuts, np.float32))
    stored = bin_numbers(Column(values), cuts)
    assert len(cuts) > 50
    assert (stored == np.searchsorted(cuts, values.astype(float))).all()
    assert (stored == np.searchsorted(cuts, [float(str(value)) for value in values])).all()


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int64", "float32", "float64"])
def test_bins_close_on_the_right_in_every_type(dtype):
    column = Column(np.array([0, 5, 6, 200, 7], dtype)).blank(np.arange(5) == 4)
    assert bin_numbers(column, [-70_000.0, -0.5, 5.0, 5.5, 1e12]).tolist() == [2, 2, 4, 4, 6]


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "uint16"])
def test_a_large_tile_is_binned_as_a_small_one_is(dtype):
    values = np.random.RandomState(0).randint(-40_000, 40_000, 300_000).astype(dtype)
    cuts = [-90.5, 3, 200, 9000]
    assert (bin_numbers(Column(values), cuts) == np.searchsorted(cuts, values.astype(float))).all()


def test_float32_values_get_the_cuts_of_their_text():
    values = np.random.RandomState(0).randint(0, 255, 3000).astype(np.float32)
    assert candidate_cuts(Column(values)) == candidate_cuts(Column(values.astype(int)))


def test_neighbouring_float32_values_are_parted():
    values = np.float32(0.1159) + np.arange(40, dtype=np.float32) * np.spacing(np.float32(0.1159))
    assert bin_numbers(Column(values), candidate_cuts(Column(values))).tolist() == list(range(40))


def test_a_sharp_threshold_is_a_candidate():
    values = np.arange(10_000.0)
    assert 1234 in candidate_cuts(Column(values), (values > 1234).astype(int))


def test_equal_intervals():
    assert breaks("equal_interval", 4, [0, 3, 47, 100]) == (25, 50, 75)
    assert breaks("Equal Interval", 3, [0.0, 0.9]) == (0.3, 0.6)
    assert breaks("equal_interval", 3, [5, 5]) == ()


def test_quantiles_hold_equal_numbers_of_rows():
    values = np.random.RandomState(0).lognormal(size=1000)
    assert np.bincount(np.searchsorted(breaks("quantile", 5, values), values)).tolist() == [200] * 5


@pytest.mark.parametrize("seed", range(8))
def test_natural_breaks_have_the_least_sum_of_squares(seed):
    values = np.sort(np.random.RandomState(seed).lognormal(size=14).round(1))

    def spread(splits):
        return sum(part.var() * len(part) for part in np.split(values, splits))

    splits = np.searchsorted(values, breaks("natural_breaks", 4, values), "right")
    assert spread(splits) == pytest.approx(min(map(spread, combinations(range(1, 14), 3))))


def test_natural_breaks_find_clusters_among_many_values():
    random = np.random.RandomState(0)
    values = np.concatenate([random.rand(6000), 10 + random.rand(3000), 1000 + random.rand(2)])
    assert np.bincount(np.searchsorted(breaks("natural_breaks", 3, values), values)).tolist() == [
        6000,
        3000,
        2,
    ]


def test_entropy_cuts_where_the_class_changes_and_not_in_noise():
    values = np.arange(60)
    assert breaks("entropy", None, values, values // 20) == (19, 39)
    assert breaks("entropy", None, values, values % 2) == ()


@pytest.mark.parametrize("seed", range(8))
def test_the_first_discernibility_cut_parts_the_most_pairs(seed):
    random = np.random.RandomState(seed)
    values = random.randint(0, 12, 40)
    labels = random.randint(0, 3, 40)

    def parted(cut):
        return (labels[values <= cut, None] != labels[values > cut]).sum()

    assert parted(breaks("discernibility", 2, values, labels)[0]) == max(map(parted, range(12)))


def test_a_discretized_table_has_names_or_intervals():
    values = np.array([10, 100, 101, np.nan, 900])
    table = table_of([0, 0, 1, 1, 1], x=values, y=values)
    binned = discretize(
        table, {"x": Bins((100, 500), ("near", "middle", "far")), "y": Bins((100,))}
    )
    assert binned.columns["x"].to_list() == ["near", "near", "middle", None, "far"]
    assert binned.columns["y"].to_list()[1:3] == ["(-inf, 100]", "(100, inf)"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"breaks": (5, 1)}, "rise"),
        ({"breaks": (1,), "labels": ("a",)}, "2 different labels"),
        ({"method": "jenk"}, "natural_breaks"),
        ({"method": "quantile", "count": 1}, "from 2"),
        ({"method": "quantile", "breaks": (1,)}, "not both"),
    ],
)
def test_bins_that_make_no_sense(options, message):
    with pytest.raises(InputError, match=message):
        Bins(**options)


@pytest.mark.parametrize("rows", range(62, 100, 4))
def test_tables_of_about_one_row_a_bin(rows):
    values = np.arange(rows) * 0.37
    cuts = candidate_cuts(Column(values))
    assert values[0] <= cuts[0] < values[5]
    assert values[-5] < cuts[-1] < values[-1]


@pytest.mark.parametrize("rows", [300, 20_000])
def test_no_cut_parts_lengths_that_differ_only_by_the_shape_of_a_cell(rows):
    across, down = np.random.RandomState(0).randint(0, 5, (2, rows))
    scale = np.random.RandomState(1).uniform(0.9996, 1.0004, rows)
    steps = np.hypot(across, down)
    cuts = np.array(candidate_cuts(Column(np.hypot(99.92 * across, 99.95 * down) * scale), down))
    assert len(cuts) == len(np.unique(steps.round(6))) - 1
    assert np.abs(cuts[1:, None] - 99.93 * steps).min() > 0.02


def test_close_values_are_still_parted_where_they_are_no_grid():
    years = np.repeat([1000, 1001, 2000, 2001, 3000, 3001], 10).astype(float)
    assert len(candidate_cuts(Column(years))) == 5
    plateau = np.append(np.random.RandomState(0).uniform(3000, 3005, 500), [0] * 9)
    assert len(candidate_cuts(Column(plateau))) > 50


def test_no_cut_parts_a_spike_of_like_lengths():
    random = np.random.RandomState(0)
    lengths = np.append(random.uniform(5.97, 6.01, 300), random.uniform(7, 900, 700))
    cuts = np.array(candidate_cuts(Column(lengths)))
    assert (cuts > 6.01).all()
    assert cuts[0] < 8
    assert len(cuts) > 40
