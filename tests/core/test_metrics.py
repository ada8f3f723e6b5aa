"""Accuracy measures, against published numbers and their definitions."""

import numpy as np
import pytest

from geo_rough.core.metrics import Confusion, area_adjusted, auc

# Olofsson and others (2014), table 8: the map's classes down, the reference across.
SAMPLE = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
HECTARES = np.array([200_000, 150_000, 3_200_000, 6_450_000, 0]) * 0.09


def test_the_published_example_of_area_estimates():
    estimate = area_adjusted(Confusion(np.pad(SAMPLE.T, ((0, 0), (0, 1)))), HECTARES)
    areas = [[21_158, 6_158], [11_686, 3_756], [285_770, 15_510], [581_386, 16_282]]
    np.testing.assert_allclose(estimate.areas, areas, atol=0.5)
    np.testing.assert_allclose(estimate.overall, [0.95, 0.02], atol=0.005)
    users = [[0.88, 0.07], [0.73, 0.10], [0.93, 0.04], [0.96, 0.02]]
    np.testing.assert_allclose(estimate.users, users, atol=0.005)


@pytest.mark.parametrize("j", range(4))
def test_producers_accuracy_follows_equation_7(j):
    cells = HECTARES[:4]
    units = SAMPLE.sum(axis=1)
    shares = SAMPLE / units[:, None]
    total = cells @ shares[:, j]
    user = shares[j, j]
    producer = cells[j] * user / total
    own = cells[j] ** 2 * (1 - producer) ** 2 * user * (1 - user) / (units[j] - 1)
    others = sum(
        cells[i] ** 2 * shares[i, j] * (1 - shares[i, j]) / (units[i] - 1)
        for i in {0, 1, 2, 3} - {j}
    )
    margin = 1.96 * (own + producer**2 * others) ** 0.5 / total
    estimate = area_adjusted(Confusion(np.pad(SAMPLE.T, ((0, 0), (0, 1)))), HECTARES)
    np.testing.assert_allclose(estimate.producers[j], [producer, margin])


@pytest.mark.parametrize("seed", range(10))
def test_auc_is_the_chance_that_an_event_scores_higher(seed):
    random = np.random.RandomState(seed)
    event = random.rand(60) < 0.4
    scores = random.randint(0, 8, 60)
    gaps = scores[event][:, None] - scores[~event]
    assert auc(event, scores) == pytest.approx((gaps > 0).mean() + (gaps == 0).mean() / 2)


def test_rank_error_counts_steps_and_skips_the_unclassified():
    assert Confusion.of(np.array([0, 0, 2, 1]), np.array([2, 0, 1, -1]), 3).mean_rank_error == 1
