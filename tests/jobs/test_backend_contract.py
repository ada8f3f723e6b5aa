"""What the engine assumes of any backend. Add another backend to the fixture's parameters."""

from pathlib import Path

import numpy as np
import pytest
from shapely import LineString, MultiPoint, Point, box

from geo_rough.adapters.backend import GeoBackend
from geo_rough.core.columns import Column
from geo_rough.spatial.backend import Layer, RasterFormat
from geo_rough.spatial.grid import Grid, Window

from .makers import CRS, SOUTH, WEST, layer, write_raster


@pytest.fixture(params=[GeoBackend])
def backend(request):
    with request.param() as opened:
        yield opened


@pytest.fixture
def shapes(backend):
    holed = box(0, 0, 4, 4).difference(box(1, 1, 2, 2))
    layer(
        [holed, None, LineString([(4, 0), (4, 3)]), MultiPoint([(9, 0), (9, 9)]), Point(9, 0)]
    ).to_file("s.gpkg")
    return backend.open("s.gpkg", "").shapes().mapped(lambda x, y: (x - WEST, y - SOUTH))


def test_measures(shapes):
    assert shapes.dimensions().tolist() == [2, -1, 1, 0, 0]
    np.testing.assert_array_equal(shapes.areas(), [15, np.nan, 0, 0, 0])
    np.testing.assert_array_equal(shapes.lengths(), [20, np.nan, 3, 0, 0])
    np.testing.assert_array_equal(shapes.bounds()[1:3], [[np.nan] * 4, [4, 0, 4, 3]])
    np.testing.assert_array_equal(shapes.interior_points()[[1, 4]], [[np.nan] * 2, [9, 0]])


def test_vertices_come_by_path_in_the_shapes_order(shapes):
    points, path, owner = shapes.vertices()
    assert np.bincount(path).tolist() == [5, 5, 2, 1, 1, 1]
    assert owner.tolist() == [0] * 10 + [2, 2, 3, 3, 4]
    assert points[-1].tolist() == [9, 0]


def test_nearest_takes_the_first_of_equals(backend, shapes):
    nearest, distances = backend.points(np.array([9.0, 5.0]), np.array([-2.0, 1.0])).nearest(shapes)
    assert (nearest.tolist(), distances.tolist()) == ([3, 0], [2, 1])
    assert shapes.nearest(shapes)[0].tolist() == [0, -1, 0, 3, 3]


def test_pairs_are_sorted_and_include_the_radius(shapes):
    line = shapes.take(np.array([2, 1]))
    assert [side.tolist() for side in line.pairs(shapes)] == [[0, 0], [0, 2]]
    assert [side.tolist() for side in line.pairs(shapes, within=5)] == [[0] * 4, [0, 2, 3, 4]]


def test_a_vertex_that_cannot_be_mapped_nulls_its_shape(shapes):
    assert shapes.mapped(lambda x, y: (np.where(y > 8, np.inf, x), y)).dimensions().tolist() == [
        2,
        -1,
        1,
        -1,
        0,
    ]


def test_burning_is_by_cell_centre_in_any_window(shapes):
    twice = shapes.take(np.array([0, 1, 0]))
    assert twice.burn(np.int32([1, 2, 3]), Window(1, -1, 1, 6)).tolist() == [[0, 3, 0, 3, 3, 0]]
    assert twice.burn(np.int32([1, 2, 3]), Window(3, 3, 2, 1), add=True).tolist() == [[4], [0]]


def test_transformers(backend):
    assert backend.transformer("EPSG:4326", "OGC:CRS84") is None
    x, y = backend.transformer("EPSG:4326", CRS)(np.array([15.0, 15.0]), np.array([0.0, 99.0]))
    assert (x[0], y[0], y[1]) == pytest.approx((500_000, 0, np.inf))
    assert backend.local_unit(CRS) is None
    assert backend.local_unit('LOCAL_CS["site",UNIT["foot",0.3048]]') == 0.3048


def test_a_warped_value_does_not_depend_on_the_window(backend):
    raster = backend.open(write_raster("r.tif", np.random.default_rng(0).random((90, 90))), "")
    grid = Grid(60, 60, (2e-4, 0, 15, 0, -2e-4, 46.9615), "EPSG:4326")
    for nearest in (True, False):
        whole = raster.read_warped(1, grid, grid.window, nearest=nearest).values
        assert 0.2 < np.isfinite(whole).mean() < 1
        for tile in grid.window.tiles(17, 23):
            part = raster.read_warped(1, grid, tile, nearest=nearest).values
            np.testing.assert_array_equal(part, whole[tile.within(grid.window)])


def test_what_is_written_reads_back(backend, shapes):
    fields = {
        "a": Column.of(["x", None, "y", "x", "x"]),
        "n": Column(np.arange(5)).blank(np.arange(5) == 2),
    }
    backend.write_layer(shapes, fields, Path("out.gpkg"), layer_name="out", crs=CRS)
    found = backend.open("out.gpkg", "")
    assert isinstance(found, Layer)
    assert [found.column(name).to_list() for name in found.fields] == [
        c.to_list() for c in fields.values()
    ]
    grid = Grid(2, 1, (1, 0, 5, 0, -1, 5), CRS)
    with backend.write_raster(
        Path("out.tif"), grid, RasterFormat("uint8", 9, "class", {})
    ) as write:
        write(grid.window, np.uint8([[3, 9]]))
    assert backend.open("out.tif", "").read([1], grid.window)[0].ravel().to_list() == [3, None]
