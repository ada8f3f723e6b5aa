"""The engine's own geometry on grids, against brute force."""

from types import SimpleNamespace

import numpy as np
import pytest

from geo_rough.spatial.grid import Grid, Window
from geo_rough.spatial.proximity.nearest import nearest_distances, nearest_segments
from geo_rough.spatial.proximity.quadtree import Block
from geo_rough.spatial.proximity.segments import Segments
from geo_rough.spatial.proximity.within_radius import counts_within
from geo_rough.spatial.surfaces.distance_transform import DistanceTransform
from geo_rough.spatial.surfaces.focal import box_sums, commonest_around, compass


def random_lines(seed):
    random = np.random.RandomState(seed)
    count = random.choice([1, 5, 150])
    spread = random.choice([30, 200, 5000])
    start = random.normal(100, spread, (count, 2))
    end = start + random.normal(0, 30, (count, 2)) * (random.rand(count, 1) < 0.8)
    numbers = np.repeat(np.arange(count), 2)
    vertices = np.stack([start, end], axis=1).reshape(-1, 2), numbers, numbers
    x, y = np.meshgrid(np.arange(64) * 3.0, np.arange(64) * -2.0 + 150)
    cells = np.stack([x, y], axis=-1)[:, :, None] - start
    step = end - start
    along = ((cells * step).sum(-1) / np.maximum((step**2).sum(-1), 1e-300)).clip(0, 1)
    distances = np.linalg.norm(cells - along[..., None] * step, axis=-1)
    return Block(x, y), Segments(SimpleNamespace(vertices=lambda: vertices)), distances


@pytest.mark.parametrize("seed", range(20))
def test_pruning_never_loses_a_segment(seed):
    block, segments, distances = random_lines(seed)
    nearest = block.as_grid(nearest_distances(block, segments))
    assert np.abs(nearest - distances.min(axis=2)).max() < 1e-9
    assert (block.as_grid(nearest_segments(block, segments)) == distances.argmin(axis=2)).all()
    for radius in (2, 40, 400):
        counts = block.as_grid(counts_within(block, segments, radius))
        assert (counts == (distances <= radius).sum(axis=2)).all()


@pytest.mark.parametrize("density", [0.0002, 0.003, 0.05, 0.7])
@pytest.mark.parametrize(
    "window", [Window(0, 0, 150, 210), Window(70, 90, 33, 20), Window(-80, 190, 300, 45)]
)
def test_the_distance_transform_is_exact_in_any_window(density, window):
    marked = np.random.RandomState(1).rand(150, 210) < density
    marked[100:, 130:] = False
    grid = Grid(210, 150, (3, 0, 0, 0, -2, 0))
    ground = SimpleNamespace(
        cell_sizes=lambda _, rows: (np.full(len(rows), 3.0), np.full(len(rows), 2.0))
    )
    transform = DistanceTransform(grid, ground, lambda tile: marked[tile.within(grid.window)])
    rises = (np.arange(window.row, window.row + window.height)[:, None] - np.arange(150)) * 2.0
    steps = (np.arange(window.col, window.col + window.width)[:, None] - np.arange(210)) * 3.0
    down_columns = np.where(marked, rises[:, :, None] ** 2, np.inf).min(axis=1)
    expected = np.sqrt((down_columns[:, None] + steps**2).min(axis=2))
    assert np.abs(transform.read(window) - expected).max() < 1e-9


@pytest.mark.parametrize("size", [3, 5, 7, 15])
def test_box_sums(size):
    values = np.random.RandomState(0).randint(0, 99, (20, 31))
    expected = np.lib.stride_tricks.sliding_window_view(values, (size, size)).sum(axis=(2, 3))
    assert (box_sums(values, size) == expected).all()


def test_a_tie_goes_to_the_first_class_unless_the_centre_wins_it():
    values = np.array([[1, 1, 9], [2, 2, 9], [3, 9, 9]])
    classes = np.array([1, 2, 3])
    known = values != 9
    winners, _ = commonest_around(values, known, classes, 3)
    assert winners.tolist() == [[1]]
    winners, _ = commonest_around(values, known, classes, 3, centre_wins_ties=True)
    assert winners.tolist() == [[2]]


def test_a_window_with_no_known_cell_has_no_votes():
    values = np.ones((3, 4), int)
    known = np.zeros((3, 4), bool)
    known[0, 0] = True
    _, no_votes = commonest_around(values, known, np.array([1]), 3)
    assert no_votes.tolist() == [[False, True]]


def test_compass_sectors():
    bearings = np.radians([0, 22, 23, 90, 135, 180, 225, 270, 337, 338])
    east = np.append(np.sin(bearings), [0, np.nan])
    north = np.append(np.cos(bearings), [0, 1])
    expected = ["N", "N", "NE", "E", "SE", "S", "SW", "W", "NW", "N", "flat", None]
    assert compass(east, north, "flat").to_list() == expected
