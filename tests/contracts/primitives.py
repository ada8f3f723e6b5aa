"""What the engine assumes of any backend. It needs only NumPy, so that it also runs in QGIS."""

import importlib
import json
import tempfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

CRS = "EPSG:32633"
WEST = 500_000
SOUTH = 5_200_000


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


def line(*points):
    return {"type": "LineString", "coordinates": points}


def point(*place):
    return {"type": "Point", "coordinates": place}


def listed(arrays):
    return [array.tolist() for array in arrays]


class Contract:
    """The base of the contracts.

    Mix one into a TestCase that has the `engine`'s package name, and `make_backend`.
    """

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.backend = self.enterContext(self.make_backend())
        self.Column = self.module("core.column").Column
        self.Grid = self.module("spatial.grid").Grid
        self.Window = self.module("spatial.grid").Window
        self.InputError = self.module("errors").InputError

    def module(self, name):
        return importlib.import_module(f"{self.engine}.{name}")

    def new_path(self, suffix):
        return self.folder / f"{len(list(self.folder.iterdir()))}{suffix}"


class BackendContract(Contract):
    """What a backend's geometry, CRSs and writers must do."""

    def setUp(self):
        super().setUp()
        points = {"type": "MultiPoint", "coordinates": [[9, 0], [9, 9]]}
        holed = polygon(ring(0, 0, 4, 4), ring(1, 1, 2, 2))
        self.shapes = self.shapes_of(holed, None, line([4, 0], [4, 3]), points, point(9, 0))

    def shapes_of(self, *geometries):
        features = [{"type": "Feature", "properties": {"a": 1}, "geometry": g} for g in geometries]
        path = self.new_path(".geojson")
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return self.backend.open(path, "").shapes()

    def raster_of(self, values, nodata, transform=(10, 0, WEST, 0, -10, SOUTH + 900)):
        grid = self.Grid(*values.shape[::-1], transform, CRS)
        form = self.module("spatial.backend").RasterFormat(values.dtype.name, nodata, "class", {})
        with self.backend.write_raster(self.folder / "r.tif", grid, form) as write:
            write(grid.window, values)
        return self.backend.open(self.folder / "r.tif", "")

    def seen_on(self, grid, raster, window, nearest):
        cells = self.module("spatial.rows").Cells(self.backend, grid, "the grid")
        aligned = self.module("spatial.raster.aligned").AlignedRaster(raster, cells)
        return aligned.read([(1, nearest)], window)[0].floats()

    def test_measures(self):
        assert self.shapes.dimensions().tolist() == [2, -1, 1, 0, 0]
        assert_array_equal(self.shapes.areas(), [15, np.nan, 0, 0, 0])
        assert_array_equal(self.shapes.lengths(), [20, np.nan, 3, 0, 0])
        assert_array_equal(self.shapes.bounds()[1:3], [[np.nan] * 4, [4, 0, 4, 3]])
        assert_array_equal(self.shapes.interior_points()[[1, 4]], [[np.nan] * 2, [9, 0]])

    def test_odd_geometry_is_flattened_and_repaired(self):
        bow_tie = polygon([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]])
        parts = [polygon(ring(0, 0, 1, 1)), line([5, 5], [6, 6])]
        mixed = {"type": "GeometryCollection", "geometries": parts}
        shapes = self.shapes_of(bow_tie, line([0, 0, 0], [3, 4, 90]), mixed, polygon())
        assert shapes.dimensions().tolist() == [2, 1, 2, -1]
        assert_array_equal(shapes.areas(), [2, 0, 1, np.nan])
        assert shapes.lengths()[1] == 5

    def test_vertices_come_by_path_in_the_shapes_order(self):
        points, path, owner = self.shapes.vertices()
        assert np.bincount(path).tolist() == [5, 5, 2, 1, 1, 1]
        assert owner.tolist() == [0] * 10 + [2, 2, 3, 3, 4]
        assert points[-1].tolist() == [9, 0]

    def test_parts_know_their_geometry(self):
        parts, owners = self.shapes.parts()
        assert owners.tolist() == [0, 2, 3, 3, 4]
        assert parts.bounds()[:, 3].tolist() == [4, 3, 0, 9, 0]

    def test_the_units_of_a_crs(self):
        in_feet = "EPSG:2249"
        in_grads = "EPSG:4807"
        assert self.backend.full_turn(CRS) is None
        assert_allclose([self.backend.full_turn(c) for c in ("EPSG:4326", in_grads)], [360, 400])
        assert self.backend.height_unit("EPSG:4326") is None
        units = [self.backend.height_unit(c) for c in (CRS, in_feet, f"{in_feet}+5703")]
        assert_allclose(units, [1, 1200 / 3937, 1])

    def test_nearest_takes_the_first_of_equals(self):
        points = self.backend.points(np.array([9.0, 5.0]), np.array([-2.0, 1.0]))
        assert listed(points.nearest(self.shapes)) == [[3, 0], [2, 1]]
        assert self.shapes.nearest(self.shapes)[0].tolist() == [0, -1, 0, 3, 3]

    def test_a_shape_inside_another_is_at_no_distance(self):
        inner = self.shapes_of(line(*([2 + n / 50, 3] for n in range(40))))
        outer = self.shapes_of(polygon(ring(0, 0, 9, 9)))
        assert inner.nearest(outer)[1] == outer.nearest(inner)[1] == 0

    def test_nearest_and_pairs_equal_brute_force(self):
        random = np.random.default_rng(0)
        ours = random.uniform(0, 50, (200, 2))
        starts = random.uniform(0, 50, (150, 2))
        steps = (random.uniform(0, 50, (150, 2)) - 25) / 2
        lines = self.shapes_of(*map(line, starts.tolist(), (starts + steps).tolist()))
        offsets = ours[:, None] - starts
        along = ((offsets * steps).sum(axis=2) / (steps**2).sum(axis=1)).clip(0, 1)
        apart = np.linalg.norm(offsets - along[..., None] * steps, axis=2)
        points = self.backend.points(*ours.T)
        nearest, distances = points.nearest(lines)
        assert_array_equal(nearest, apart.argmin(axis=1))
        assert_allclose(distances, apart.min(axis=1))
        assert listed(points.pairs(lines, within=3)) == listed(np.nonzero(apart <= 3))

    def test_pairs_are_sorted_and_include_the_radius(self):
        edge = self.shapes.take(np.array([2, 1]))
        assert listed(edge.pairs(self.shapes)) == [[0, 0], [0, 2]]
        assert listed(edge.pairs(self.shapes, within=5)) == [[0] * 4, [0, 2, 3, 4]]

    def test_pair_by_pair(self):
        squares = self.shapes.take(np.array([0, 0, 0]))
        others = self.shapes_of(line([4, 0], [4, 3]), polygon(ring(3, 3, 5, 5)), point(7, 8))
        assert squares.relates(others, "covers").tolist() == [True, False, False]
        assert squares.relates(others, "touches").tolist() == [True, False, False]
        assert np.nan_to_num(squares.intersections(others).areas()).tolist() == [0, 1, 0]
        assert squares.offsets(others).tolist() == [[0, 0], [0, 0], [3, 4]]

    def test_buffers_and_unions(self):
        squares = self.shapes_of(*(polygon(ring(x, 0, x + 2, 2)) for x in (0, 1, 7)))
        assert squares.unions(np.array([0, 2])).areas().tolist() == [6, 4]
        assert_allclose(self.shapes.buffered(1).areas()[4], 32 * np.sin(np.pi / 32))

    def test_a_vertex_that_cannot_be_mapped_nulls_its_shape(self):
        moved = self.shapes.mapped(lambda x, y: (np.where(y > 8, np.inf, x + 1), y))
        assert moved.dimensions().tolist() == [2, -1, 1, -1, 0]
        assert moved.bounds()[4].tolist() == [10, 0, 10, 0]

    def test_burning_is_by_cell_centre_in_any_window(self):
        twice = self.shapes.take(np.array([0, 1, 0]))
        values = np.int32([1, 2, 3])
        assert twice.burn(values, self.Window(1, -1, 1, 6)).tolist() == [[0, 3, 0, 3, 3, 0]]
        assert twice.burn(values, self.Window(3, 3, 2, 1), add=True).tolist() == [[4], [0]]

    def test_transformers(self):
        assert self.backend.transformer("EPSG:4326", "OGC:CRS84") is None
        project = self.backend.transformer("EPSG:4326", CRS)
        x, y = project(np.array([15.0, 15.0]), np.array([0.0, 99.0]))
        assert_allclose((x[0], y[0], y[1]), (500_000, 0, np.inf), atol=1e-6)
        assert self.backend.local_unit(CRS) is None
        assert self.backend.local_unit('LOCAL_CS["site",UNIT["foot",0.3048]]') == 0.3048

    def test_a_warped_value_does_not_depend_on_the_window(self):
        raster = self.raster_of(np.random.default_rng(0).random((90, 90)), -1)
        grid = self.Grid(60, 60, (2e-4, 0, 15, 0, -2e-4, 46.9615), "EPSG:4326")
        for nearest in (True, False):
            whole = self.seen_on(grid, raster, grid.window, nearest)
            assert 0.2 < np.isfinite(whole).mean() < 1
            for tile in grid.window.tiles(17, 23):
                part = self.seen_on(grid, raster, tile, nearest)
                assert_array_equal(part, whole[tile.within(grid.window)])

    def test_warping_to_a_rotated_grid_keeps_nodata(self):
        raster = self.raster_of(np.uint8([[1, 2], [9, 4]]), 9, (10, 0, WEST, 0, -10, SOUTH))
        turned = self.Grid(2, 2, (0, 10, WEST, -10, 0, SOUTH), CRS)
        values = self.seen_on(turned, raster, turned.window, nearest=True)
        assert_array_equal(values, [[1, np.nan], [2, 4]])

    def test_what_is_written_reads_back(self):
        fields = {
            "a": self.Column.of(["x", None, "y", "x", "x"]),
            "n": self.Column(np.arange(5)).blank(np.arange(5) == 2),
            "f": self.Column(np.array([0.5, np.nan, 1, 2, 3])),
            "b": self.Column.of([True, False, None, True, True]),
        }
        path = self.folder / "out.gpkg"
        self.backend.write_layer(self.shapes, fields, path, layer_name="out", crs=CRS)
        layer = self.backend.open(path, "")
        assert isinstance(layer, self.module("spatial.backend").Layer)
        assert all(layer.column(n).to_list() == column.to_list() for n, column in fields.items())
        assert_array_equal(layer.shapes().bounds(), self.shapes.bounds())
        raster = self.raster_of(np.uint8([[3, 9]]), 9)
        assert raster.read([1], raster.grid.window)[0].ravel().to_list() == [3, None]
