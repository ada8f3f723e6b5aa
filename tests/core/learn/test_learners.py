"""Weighted rules and covering lists alike, on tables whose true rules are known."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from geo_rough.core.binning.methods import Bins
from geo_rough.core.column import Column
from geo_rough.core.learn import tuning
from geo_rough.core.learn.binned import Binned, Task
from geo_rough.core.learn.covering.learner import rule_list
from geo_rough.core.learn.covering.sample import BinnedTable
from geo_rough.core.learn.settings import Settings
from geo_rough.core.predict.classifier import Classifier
from geo_rough.core.rules.format import rules_text
from geo_rough.core.rules.rule import Interval
from geo_rough.errors import DataWarning, InputError

from .. import tables
from ..tables import accuracy, landscape, matches, table_of


@pytest.fixture(params=["weighted", "covering"])
def learn(request):
    return partial(tables.learn, method=request.param)


@pytest.mark.parametrize("seed", range(6))
def test_every_rule_can_be_recounted(learn, seed):
    table = replace(landscape(seed), counts=np.random.RandomState(seed).randint(1, 4, 600))
    learned = learn(table)
    reduct = learned.reduct
    rules = learned.rules
    for rule in rules:
        matched = matches(rule, table)
        own = table.outcomes() == rule.concludes[0]
        both = table.counts[matched & own].sum()
        tested = [c.attribute for c in rule.conditions]
        assert rule.support == both
        assert rule.cf == both / table.counts[matched].sum()
        assert rule.coverage == both / table.counts[own].sum()
        assert rule.strength == both / table.counts.sum()
        assert 0 < len(tested) == len(set(tested))
        assert set(tested) <= set(reduct)


def test_rules_generalize_from_noisy_labels(learn):
    assert accuracy(learn(landscape(0, 3000)).rules, landscape(1, 2000, noise=0)) > 0.94


def test_the_same_table_gives_the_same_rules(learn):
    assert learn(landscape(3)) == learn(landscape(3))


def test_random_columns_stay_out_of_the_reduct(learn):
    table = landscape(0, 3000)
    random = np.random.RandomState(9)
    noise = {f"real{n}": Column(random.rand(3000)) for n in range(10)}
    noise |= {f"code{n}": Column.of(random.randint(0, n, 3000).tolist()) for n in (2, 3, 8, 40)}
    assert learn(replace(table, columns=noise | dict(table.columns))).reduct == [
        "ndvi",
        "road",
        "soil",
    ]


def test_attributes_that_matter_only_together_are_kept(learn):
    x, y, z, other = np.random.RandomState(0).rand(4, 3000)
    table = table_of(np.where(z > 0.8, 2, (x > 0.5) ^ (y > 0.5)), x=x, y=y, z=z, other=other)
    learned = learn(table)
    reduct = learned.reduct
    rules = learned.rules
    assert reduct == ["x", "y", "z"]
    assert accuracy(rules, table) > 0.95


def test_a_table_with_no_positive_region_still_gives_possible_rules(learn):
    table = table_of(["a", "b", "a", "b"], [80, 20, 30, 70], wet=[True, True, False, False])
    assert table.dependency() == 0
    first, second = rules_text(learn(table).rules).splitlines()
    assert first.startswith("1. IF wet = true THEN a (CF 0.80, 80 rows")
    assert second.startswith("2. IF wet = false THEN b (CF 0.70, 70 rows")


def test_a_list_prefers_a_wide_margin_to_a_hairline():
    random = np.random.RandomState(0)
    label = np.arange(1000) % 2
    table = table_of(
        label, hair=label + random.rand(1000) * 0.999, wide=label * 3 + random.rand(1000)
    )
    binned = Binned(table, np.arange(1000), Task())
    rules = rule_list(BinnedTable(table, binned.scales, Settings()), Task())
    assert {c.attribute for rule in rules for c in rule.conditions} == {"wide"}


def test_a_sharp_threshold_is_found_exactly(learn):
    x, y = np.random.RandomState(0).randint(0, 1000, (2, 5000))
    rules = learn(table_of((x > 333) & (y <= 777), x=x, y=y)).rules
    assert {c for rule in rules if rule.concludes == (1,) for c in rule.conditions} == {
        Interval("x", 333),
        Interval("y", None, 777),
    }


def test_a_large_table_is_sampled_but_counted_whole(learn, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_ROWS", 500)
    monkeypatch.setattr(tuning, "COVERING_ROWS", 500)
    x = np.random.RandomState(0).rand(20_000)
    table = table_of(np.digitize(x, [0.5, 0.999]), x=x)
    rules = learn(table).rules
    assert {rule.concludes for rule in rules} == {(0,), (1,), (2,)}
    assert all(sum(rule.counts) == matches(rule, table).sum() for rule in rules)


def test_bands_of_one_quantity_take_one_rule_each(learn):
    x = np.random.RandomState(0).normal(500, 80, 30_000)
    assert len(learn(table_of(np.digitize(x, [353, 439, 501, 564]), x=x)).rules) == 5


def test_a_rare_class_within_another_rules_error_is_still_predicted(learn):
    x, y = np.random.RandomState(0).rand(2, 20_000)
    table = table_of(np.where((x > 0.7) & (abs(y - 0.5) < 0.002), 2, x > 0.5), x=x, y=y)
    assert accuracy(learn(table).rules, table.take(table.outcomes() == 2)) > 0.8


def test_a_heavier_twin_is_preferred(learn):
    table = landscape(0, noise=0)
    table = replace(table, columns={**table.columns, "twin": table.columns["ndvi"]})
    assert "twin" not in learn(table).reduct
    assert learn(table, weights={"twin": 2}).reduct == ["road", "soil", "twin"]


def test_rules_use_only_the_chosen_bins(learn):
    rules = learn(landscape(0), bins={"road": Bins((500, 1000), ("near", "middle", "far"))}).rules
    roads = [c for rule in rules for c in rule.conditions if c.attribute == "road"]
    assert roads
    assert {cut for c in roads for cut in (c.above, c.at_most)} <= {None, 500, 1000}
    assert "road in {near, middle} [road ≤ 1000]" in rules_text(rules)


def test_nothing_but_noise_gives_a_warning(learn):
    x, y = np.random.RandomState(0).rand(2, 400)
    with pytest.warns(DataWarning, match="better than chance"):
        learn(table_of(y > 0.5, x=x))


def test_too_many_categories_are_refused(learn):
    with pytest.raises(InputError, match="more than 50,000 categories"):
        learn(table_of(np.arange(50_001) % 2, code=list(range(50_001))))


def test_constant_attributes_give_an_error(learn):
    with pytest.raises(InputError, match="no rule can be learned"):
        learn(table_of([0, 1, 0, 1], x=np.ones(4)))


def test_thousands_of_categories_are_sorted_into_their_classes(learn):
    random = np.random.RandomState(0)
    codes = random.randint(0, 1500, 40_000)
    height = random.rand(40_000)
    table = table_of((codes + (height > 0.6)) % 3, unit=codes.tolist(), height=height)
    classifier = Classifier(learn(table.take(np.arange(30_000))).rules)
    predicted = classifier.outcomes.classes[classifier(classifier.bins(table.columns))]
    assert (predicted == table.outcomes())[30_000:].mean() > 0.95
