"""The reduct: what is kept, why the rest is dropped, and normalized differences."""

from dataclasses import replace

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.core.learn.binned import Task
from geo_rough.core.learn.choose.folds import NO_FOLD, Holdout
from geo_rough.core.learn.induce import induce

from ..tables import accuracy, landscape, learn, table_of


def fading(rows=2500):
    """Each attribute says less of the class than the one before."""
    values = np.random.RandomState(0).normal(size=(5, rows))
    labels = np.array([3, 1.5, 0.8, 0.4, 0.2]) @ values > 0
    return table_of(labels, **dict(zip("abcde", values, strict=True)))


def scene(seed, rows=900):
    """The ratio of two bands gives the class, under light that varies far more."""
    random = np.random.RandomState(seed)
    light = random.lognormal(7, 0.6, rows)
    bands = light * random.uniform(0.8, 1.2, (4, rows))
    columns = {f"b{number}": band.astype(np.uint16) for number, band in enumerate(bands, 1)}
    return table_of(bands[3] > 1.05 * bands[1], **columns)


def test_the_reduct_is_the_smallest_within_the_tolerance():
    table = fading()
    sizes = []
    for tolerance in (0, 0.04, 0.3):
        learned = learn(table, tolerance=tolerance)
        curve = learned.selection.by_attributes
        best = max(point.quality for point in curve)
        fewest = min(point.size for point in curve if point.quality >= best - tolerance)
        assert learned.reduct == list("abcde"[:fewest]) == sorted(learned.rules.inputs)
        sizes.append(fewest)
    assert sizes[0] > sizes[1] > sizes[2] == 1


def test_each_dropped_attribute_has_its_reason():
    table = landscape(0, 1500)
    road = table.columns["road"].values
    soil = table.columns["soil"]
    more = {
        "year": Column(np.full(1500, 2020)),
        "empty": Column(np.full(1500, np.nan)),
        "road_feet": Column(road / 0.3048),
        "road_nearness": Column(1 / (road + 1.0)),
        "soil_code": soil.recoded([7, 3, 9, 1]),
        "dice": Column(np.random.RandomState(1).rand(1500)),
    }
    learned = learn(replace(table, columns={**table.columns, **more}))
    assert learned.reduct == ["ndvi", "road", "soil"]
    assert learned.selection.chosen_in == {"ndvi": 5, "road": 5, "soil": 5}
    assert learned.selection.dropped == {
        "year": "constant",
        "empty": "constant",
        "road_feet": "a copy of road",
        "road_nearness": "a copy of road",
        "soil_code": "a copy of soil",
        "dice": "adds nothing",
    }


def test_an_attribute_that_differs_only_in_late_rows_is_no_copy():
    x = np.random.RandomState(0).rand(3000)
    late = np.where(np.arange(3000) < 1500, x, 1 - x)
    assert learn(table_of((x > 0.5) & (late > 0.5), x=x, late=late)).reduct == ["x", "late"]


@pytest.mark.parametrize("heavier", ["near", "twin"])
def test_prior_weights_decide_between_attributes_that_do_about_equally_well(heavier):
    random = np.random.RandomState(0)
    truth = random.rand(1500)
    near, twin = truth + random.normal(0, 0.004, (2, 1500))
    labels = (truth > 0.5) ^ (random.rand(1500) < 0.1)
    assert learn(table_of(labels, near=near, twin=twin), weights={heavier: 2}).reduct == [heavier]


def test_a_prior_weight_does_not_keep_a_much_worse_attribute():
    random = np.random.RandomState(0)
    good = random.rand(1500)
    table = table_of(good > 0.5, good=good, poor=good + random.normal(0, 0.3, 1500))
    assert learn(table, weights={"poor": 10}).reduct == ["good"]


def test_the_attribute_of_a_rare_class_is_kept():
    x, y = np.random.RandomState(0).rand(2, 5000)
    assert learn(table_of(np.where(y > 0.995, 2, x > 0.5), x=x, y=y)).reduct == ["x", "y"]


def test_the_attribute_of_a_class_that_is_never_held_out_is_kept():
    x, y = np.random.RandomState(0).rand(2, 1000)
    table = table_of(np.where(y > 0.9, 2, x > 0.5), x=x, y=y)
    fold = np.where(y > 0.9, NO_FOLD, np.arange(1000) % 5)
    assert induce(table, Task(), Holdout(fold, lambda _: table)).reduct == ["x", "y"]


def test_an_attribute_that_only_names_the_groups_is_dropped_by_grouped_folds():
    random = np.random.RandomState(0)
    group = np.arange(1200) // 20
    labels = random.permutation(60)[group] % 2
    table = table_of(labels, site=group.tolist(), x=labels + random.normal(0, 0.4, 1200))
    assert learn(table).reduct == ["site"]
    learned = induce(table, Task(), Holdout(group % 5, lambda _: table))
    assert max(point.accuracy for point in learned.selection.by_attributes) < 0.95


def test_a_difference_of_bands_is_found_and_its_bands_are_the_reduct():
    learned = learn(scene(0))
    assert list(learned.rules.scales) == ["nd(b4, b2)"]
    assert learned.reduct == ["b2", "b4"]
    assert accuracy(learned.rules, scene(1)) > 0.98


def test_only_bands_of_one_image_are_paired():
    table = scene(0)
    names = ["rain", "height", "income", "depth"]
    table = replace(table, columns=dict(zip(names, table.columns.values(), strict=True)))
    assert not any(scale.pair for scale in learn(table).rules.scales.values())
    assert induce(table, Task(images=[names])).reduct == ["height", "depth"]


def test_differences_that_add_nothing_are_not_admitted():
    bands = np.random.RandomState(0).randint(500, 3000, (3, 900))
    table = table_of((bands[0] > 1500) & (bands[2] < 2200), b1=bands[0], b2=bands[1], b3=bands[2])
    assert list(learn(table).rules.scales) == ["b1", "b3"]
