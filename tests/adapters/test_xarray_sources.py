"""An xarray object serves wherever a raster file does, and gives what the file gives."""

import subprocess
import sys
from contextlib import ExitStack

import dask.array
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import shapely
import xarray

import geo_rough as gr
from geo_rough.adapters.backend import GeoBackend
from geo_rough.spatial.grid import Window

from ..makers import CRS, SAMPLES, SOUTH, WEST, halves, layer, read, write_raster

IMAGERY = SAMPLES / "imagery.tif"
ELEVATION = SAMPLES / "elevation.tif"
TRAINING = SAMPLES / "training.gpkg"
LABELS = SAMPLES / "true_cover.tif"


@pytest.fixture
def opened():
    """Give a function that opens a file with rioxarray until the test ends."""
    with ExitStack() as stack:
        yield lambda path, **options: stack.enter_context(rioxarray.open_rasterio(path, **options))


def by_hand(path):
    with rasterio.open(path) as raster:
        size = raster.res[0]
        coordinates = {
            "band": list(raster.descriptions),
            "y": raster.bounds.top - size * (np.arange(raster.height) + 0.5),
            "x": raster.bounds.left + size * (np.arange(raster.width) + 0.5),
        }
        attributes = {"scale_factor": raster.scales[0], "crs": raster.crs.to_string()}
        return xarray.DataArray(raster.read(), coordinates, ("band", "y", "x"), attrs=attributes)


FORMS = {
    "lazy": lambda opened: opened(IMAGERY),
    "loaded": lambda opened: opened(IMAGERY).load(),
    "chunked": lambda opened: opened(IMAGERY, chunks={"x": 130, "y": 170}),
    "masked": lambda opened: opened(IMAGERY, masked=True),
    "scaled by hand": lambda opened: (opened(IMAGERY) * 1e-4).astype("float32"),
    "variables": lambda opened: opened(IMAGERY, band_as_variable=True),
    "by hand": lambda opened: by_hand(IMAGERY),
    "bands last": lambda opened: by_hand(IMAGERY).transpose("x", "y", "band"),
    "dataset": lambda opened: as_dataset(by_hand(IMAGERY)).chunk(y=100),
}


def as_dataset(array):
    variables = {str(band.band.item()): band.drop_vars("band") for band in array}
    return xarray.Dataset(variables)


def assert_same_table(table, expected):
    assert len(expected)
    pd.testing.assert_frame_equal(table.to_frame(), expected.to_frame(), check_exact=True)


@pytest.mark.parametrize("form", FORMS)
def test_an_array_gives_the_table_rules_and_map_of_its_file(form, opened):
    array = FORMS[form](opened)
    from_file = (TRAINING, "land_cover", [gr.Raster(IMAGERY)])
    from_array = (TRAINING, "land_cover", [gr.Raster(array)])
    assert_same_table(gr.table(*from_array), gr.table(*from_file))

    expected = gr.fit(*from_file)
    model = gr.fit(*from_array)
    assert str(model.rules) == str(expected.rules)

    gr.classify(expected, output="expected.tif")
    gr.classify(model, output="own.tif")
    gr.classify(model, sources={"raster": IMAGERY}, output="file.tif")
    for classes in (read("own.tif"), read("file.tif"), gr.classify(model, array)["class"]):
        np.testing.assert_array_equal(classes, read("expected.tif"))
    with rasterio.open("own.tif") as own, rasterio.open(IMAGERY) as raster:
        assert own.transform == raster.transform
        assert own.crs == raster.crs


def test_every_raster_kind_takes_an_array(opened):
    def attributes(imagery, elevation, cover):
        return [
            gr.Band("red", imagery, band="red"),
            gr.NormalizedDifference("ndvi", imagery, bands=("nir", "red")),
            gr.Focal("texture", imagery, band=4, stat="std", size=5),
            gr.Slope("slope", elevation),
            gr.Aspect("aspect", elevation),
            gr.ClassDistance("to_forest", cover, value=(3,)),
        ]

    paths = (IMAGERY, ELEVATION, LABELS)
    arrays = [opened(path, chunks=150) for path in paths]
    for layer_path, target in ((TRAINING, "land_cover"), (SAMPLES / "parcels.gpkg", "land_use")):
        expected = gr.table(layer_path, target, attributes(*paths))
        assert_same_table(gr.table(layer_path, target, attributes(*arrays)), expected)


def test_labels_a_mask_and_a_grid_may_be_arrays(opened):
    halves()
    write_raster("labels.tif", np.tile(np.repeat([1, 0, 2], [8, 4, 8]), (20, 1)), nodata=0)
    write_raster("mask.tif", np.tri(20, dtype="uint8"))
    write_raster("grid.tif", np.zeros((10, 10), "uint8"), cell=20)
    attributes = [gr.Raster("scene.tif")]
    expected = gr.table("labels.tif", None, attributes, mask="mask.tif")
    mask = opened("mask.tif") > 0
    assert_same_table(gr.table(opened("labels.tif"), None, attributes, mask=mask), expected)

    model = gr.fit(opened("labels.tif", masked=True), None, attributes)
    gr.classify(model, mask="mask.tif", grid="grid.tif", output="files.tif")
    gr.classify(model, mask=mask, grid=opened("grid.tif"), output="arrays.tif")
    assert np.unique(read("files.tif")).tolist() == [1, 2, 255]
    np.testing.assert_array_equal(read("arrays.tif"), read("files.tif"))


def assert_read_alike(array, path):
    """Check that the backend makes the same raster of both, and return where that is nodata."""
    with GeoBackend() as backend:
        raster = backend.open(array, "the array")
        expected = backend.open(path, "the file")
        assert raster.grid.transform == pytest.approx(expected.grid.transform, rel=1e-14)
        assert raster.grid.window == expected.grid.window
        if expected.grid.crs is None:
            assert raster.grid.crs is None
        else:
            assert backend.transformer(raster.grid.crs, expected.grid.crs) is None
        assert [band.name for band in raster.bands] == [band.name for band in expected.bands]
        numbers = [band.number for band in expected.bands]
        columns = raster.read(numbers, raster.grid.window)
        for column, other in zip(columns, expected.read(numbers, raster.grid.window), strict=True):
            np.testing.assert_array_equal(column.floats(), other.floats())
        return columns[0].missing


def noise(bands, dtype):
    return np.random.default_rng(0).integers(100, 200, (bands, 90, 40)).astype(dtype)


@pytest.mark.parametrize("options", [{}, {"chunks": 25}, {"masked": True}])
@pytest.mark.parametrize(
    ("bands", "dtype", "blank", "profile"),
    [
        pytest.param(2, "int16", 7, {"nodata": 7, "scale": (0.1, -5)}, id="declared"),
        pytest.param(1, "float32", -9999, {"names": ["height"]}, id="fill"),
        pytest.param(3, "uint16", 0, {}, id="collar"),
        pytest.param(4, "uint8", 0, {"alpha": "YES", "photometric": "RGB"}, id="alpha"),
    ],
)
def test_an_array_has_the_nodata_of_its_file(bands, dtype, blank, profile, options, opened):
    values = noise(bands, dtype)
    if "alpha" in profile:
        values[-1] = 255
        values[-1, :6] = blank
    else:
        values[:, :6] = blank
    write_raster("scene.tif", values, **profile)
    missing = assert_read_alike(opened("scene.tif", **options), "scene.tif")
    assert missing[:6].all()
    assert not missing[6:].any()


def test_the_fourth_band_of_an_8_bit_image_stays_unless_it_is_a_mask(opened):
    write_raster("scene.tif", noise(4, "uint8"))
    assert not assert_read_alike(opened("scene.tif"), "scene.tif").any()


@pytest.mark.parametrize(
    "transform",
    [
        rasterio.Affine(10, 0, WEST, 0, 10, SOUTH),
        rasterio.Affine(8, 6, WEST, 6, -8, SOUTH),
        rasterio.Affine(1 / 3, 0, WEST + 0.1, 0, -1 / 7, SOUTH),
    ],
    ids=["south up", "rotated", "thirds"],
)
def test_an_array_and_a_slice_of_it_lie_where_their_files_do(transform, opened):
    values = noise(1, "uint16")
    write_raster("whole.tif", values, transform=transform)
    array = opened("whole.tif")
    with GeoBackend() as backend:
        assert backend.open(array, "the array").grid.transform == transform[:6]
    write_raster("part.tif", values[:, 5:, 3:], transform=transform * transform.translation(3, 5))
    with GeoBackend() as backend:
        part = backend.open(array[:, 5:, 3:], "the part").grid
        assert part.transform == pytest.approx(backend.open("part.tif", "").grid.transform)
        assert part.transform[2::3] == pytest.approx(transform * (3, 5), abs=1e-6, rel=0)


def test_a_dataset_may_hold_its_crs_and_cell_edges_as_variables():
    values = noise(1, "uint16")
    write_raster("scene.tif", values, names=["height"])
    x = WEST + 5 + 10 * np.arange(40)
    variables = {
        "height": (("y", "x"), values[0]),
        "crs": ((), 0, {"crs_wkt": rasterio.CRS.from_user_input(CRS).to_wkt()}),
        "x_edges": (("x", "side"), np.column_stack([x - 5, x + 5])),
    }
    coordinates = {"x": ("x", x, {"bounds": "x_edges"}), "y": SOUTH + 895 - 10 * np.arange(90)}
    assert_read_alike(xarray.Dataset(variables, coordinates), "scene.tif")


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_an_array_with_no_place_is_like_a_file_with_none():
    values = noise(2, "uint16")
    write_raster("bare.tif", values, crs=None, transform=None)
    array = xarray.DataArray(values)
    assert_read_alike(array, "bare.tif")

    squares = [shapely.box(1, 1, 9, 9), shapely.box(20, 50, 30, 60)]
    placed = layer(squares, cover=["a", "b"])
    in_cells = placed.set_geometry(squares).set_crs(None, allow_override=True)
    expected = gr.table(in_cells, "cover", [gr.Raster("bare.tif", "b")])
    assert_same_table(gr.table(in_cells, "cover", [gr.Raster(array, "b")]), expected)
    for source in (array, "bare.tif"):
        with pytest.raises(gr.InputError, match="has no CRS"):
            gr.table(placed, "cover", [gr.Raster(source)])


def test_only_the_chunks_that_are_needed_are_computed():
    computed = []

    def chunk(block_id):
        computed.append(block_id)
        # -9999 makes the engine sample rows, to judge whether it is a fill.
        return np.full((100, 100), -9999.0 if block_id == (9, 9) else 1.0 + block_id[0])

    values = dask.array.map_blocks(chunk, chunks=((100,) * 10,) * 2, meta=np.empty((0, 0)))
    with GeoBackend() as backend:
        raster = backend.open(xarray.DataArray(values), "the array")
        assert not computed
        [column] = raster.read([1], Window(290, 410, 20, 20))
        assert np.unique(column.values).tolist() == [3, 4]
        assert sorted(computed) == [(2, 4), (3, 4)]

        computed.clear()
        [column] = raster.read([1], Window(950, 950, 5, 5))
        assert column.missing.all()
        assert len(computed) == 1 + 100


def test_a_saved_model_asks_for_its_array_again(opened):
    training = halves()
    gr.fit(training, "cover", [gr.Raster(opened("scene.tif"))]).save("model.json")
    with pytest.raises(gr.InputError, match="was in memory"):
        gr.classify("model.json", output="map.tif")
    classes = gr.classify("model.json", opened("scene.tif"))["class"]
    assert classes[0].values.tolist() == [2] * 10 + [1] * 10


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda array: array.expand_dims("time"), "not the shape"),
        (lambda array: array.astype(str), "real numbers"),
        (lambda array: array.isel(x=[0, 1, 2, 19]), "x coordinates .* not evenly spaced"),
        (lambda array: xarray.Dataset({"row": array[0, 0]}), "no variable with rows"),
        (lambda array: xarray.Dataset({"a": array, "b": (("u", "v"), [[1]])}), "differ in shape"),
    ],
)
def test_an_array_that_is_no_raster_is_refused(spoil, message, opened):
    training = halves()
    with pytest.raises(gr.InputError, match=message):
        gr.table(training, "cover", [gr.Raster(spoil(opened("scene.tif")))])


def test_a_job_with_no_array_does_not_import_xarray():
    halves().to_file("training.gpkg")
    script = (
        "import sys, geopandas, geo_rough as gr\n"
        "gr.fit(geopandas.read_file('training.gpkg'), 'cover', [gr.Raster('scene.tif')])\n"
        "assert 'xarray' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_one_array_serves_several_attributes_and_any_output():
    training = halves()
    with rioxarray.open_rasterio("scene.tif") as array:
        model = gr.fit(training, "cover", [gr.Band("a", array), gr.Focal("b", array)])
        lazy = gr.classify(model, array)["class"].values
        sources = {"a": array, "b": array}
        gr.classify(model, output="map.tif", sources=sources)
        assert list(gr.classify(model, training, sources=sources).gr_class) == ["west", "east"]
    assert lazy[0, 0] != lazy[0, -1]
    np.testing.assert_array_equal(lazy, read("map.tif"))
