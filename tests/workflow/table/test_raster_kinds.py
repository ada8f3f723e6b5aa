"""Each raster attribute against SciPy or a plain mask."""

import numpy as np
import pytest
import rasterio
from rasterio.features import geometry_mask
from scipy import ndimage
from shapely import MultiPoint, Point, box

import geo_rough as gr
from geo_rough.spatial.surfaces import zonal

from ...makers import layer, listed, scatter, values_for, values_on, write_raster


def class_map(seed):
    """Return 60 x 60 cells of the classes 1 to 4, with 0 for nodata in about 5% of them."""
    random = np.random.default_rng(seed)
    nodata = random.random((60, 60)) < 0.05
    return np.where(nodata, 0, random.integers(1, 5, (60, 60))).astype("uint8")


def majority(values):
    values = values[~np.isnan(values)].astype(int)
    return np.bincount(values).argmax() if len(values) else np.nan


def numbers(series):
    return series.astype("Float64").to_numpy(float, na_value=np.nan)


@pytest.mark.parametrize(
    ("statistic", "reduce"),
    [("mean", np.mean), ("min", np.min), ("max", np.max), ("majority", majority)],
)
@pytest.mark.parametrize("tile", [(512, 2048), (16, 24)])
def test_zonal_statistics_equal_a_plain_mask(monkeypatch, statistic, reduce, tile):
    monkeypatch.setattr(zonal, "TILE", tile)
    classes = class_map(seed=0)
    path = write_raster("classes.tif", classes, nodata=0)
    features = scatter(4, 150, ["polygon"] * 4 + ["line"])
    with rasterio.open(path) as raster:
        masks = [
            geometry_mask([shape], raster.shape, raster.transform, invert=True)
            for shape in features.geometry
        ]
    measured = numbers(values_for(features, gr.Raster(path, zonal=statistic)))
    cells = [classes[mask & (classes > 0)].astype(float) for mask in masks]
    covered = np.array([len(values) > 0 for values in cells])
    assert covered.sum() > 100
    assert measured[covered] == pytest.approx([reduce(values) for values in cells if len(values)])


def test_categories_agree_between_tiles(monkeypatch):
    monkeypatch.setattr(zonal, "TILE", (16, 24))
    path = write_raster("codes.tif", np.arange(3600).reshape(60, 60) // 7)
    codes = values_on(path, gr.Raster(path, categorical=True))
    assert codes.tolist() == [n // 7 for n in range(3600)]


def test_many_polygons_on_one_spot_each_keep_their_cells():
    path = write_raster("ramp.tif", np.tile(np.arange(100), (2, 1)).astype("int16"))
    features = layer([box(0, 0, 10 * n, 20) for n in range(1, 101)])
    assert values_for(features, gr.Raster(path, zonal="max")).tolist() == list(range(100))


def test_points_take_the_stored_value_and_features_outside_take_none():
    values = np.float32([[0.1159, 2.5], [3.3, 4]])
    features = layer(
        [Point(1, 19), box(1, 1, 2, 2), MultiPoint([(15, 15), (15, 5)]), Point(-5, 5), None]
    )
    measured = values_for(features, gr.Raster(write_raster("r.tif", values)))
    np.testing.assert_array_equal(
        measured.to_numpy(), np.float32([0.1159, 3.3, 3.25, np.nan, np.nan]), strict=True
    )


@pytest.mark.parametrize(
    ("options", "reduce"),
    [
        ({"stat": "mean"}, np.nanmean),
        ({"stat": "std"}, np.nanstd),
        ({"stat": "majority"}, majority),
        (
            {"stat": "share", "value": [2, 3]},
            lambda v: 100 * np.isin(v, [2, 3]).sum() / np.isfinite(v).sum(),
        ),
    ],
)
def test_focal_statistics_skip_nodata(options, reduce):
    classes = class_map(seed=1)[:30, :40]
    path = write_raster("classes.tif", classes, nodata=0)
    known = np.where(classes > 0, classes, np.nan)
    expected = ndimage.generic_filter(known, reduce, 5, mode="constant", cval=np.nan)
    measured = numbers(values_on(path, gr.Focal("f", path, size=5, **options))).reshape(30, 40)
    assert measured[known > 0] == pytest.approx(expected[known > 0], abs=1e-5)


def test_distance_to_a_class_on_cells_that_are_not_square():
    random = np.random.default_rng(2)
    values = np.where(random.random((70, 90)) < 0.003, 7, 0).astype("uint8")
    transform = rasterio.Affine(10, 0, 500_000, 0, -15, 5_201_000)
    path = write_raster("towns.tif", values, transform=transform, nodata=0)
    expected = ndimage.distance_transform_edt(values != 7, (15, 10)).ravel()
    distances = values_on(path, gr.ClassDistance("town", path, value=7))
    assert np.abs(distances - expected).max() < 0.00051


def test_a_class_outside_the_rows_still_counts():
    path = write_raster("towns.tif", np.uint8([[1, 2]]))
    town = gr.ClassDistance("town", path, value=1)
    assert values_for(layer([Point(305, 405), box(100, 0, 200, 10)]), town).tolist() == [500, 100]
    far = write_raster("far.tif", np.zeros((1, 2)), west=1000)
    assert values_on(far, town).tolist() == [1000, 1010]
    with pytest.raises(gr.InputError, match="no cell of class 3"):
        values_on(path, gr.ClassDistance("town", path, value=3))


def test_slope_is_horns():
    random = np.random.default_rng(3)
    heights = ndimage.gaussian_filter(random.normal(0, 90, (30, 40)), 2)
    heights[9, 9] = np.nan
    path = write_raster("dem.tif", heights)
    down = ndimage.sobel(heights, 0, mode="constant", cval=np.nan)
    across = ndimage.sobel(heights, 1, mode="constant", cval=np.nan)
    rise = np.hypot(down, across) / 80
    assert values_on(path, gr.Slope("s", path)).to_numpy() == pytest.approx(
        np.degrees(np.arctan(rise)).ravel(), nan_ok=True, abs=1e-4
    )


@pytest.mark.parametrize(
    ("east", "north", "sector"),
    [(0, -1, "N"), (-1, 0, "E"), (1, 1, "SW"), (1, -1, "NW"), (0, 0, "flat")],
)
def test_aspect_faces_downhill(east, north, sector):
    rows, cols = np.indices((5, 5))
    path = write_raster("dem.tif", (100 + east * cols - north * rows).astype("int16"))
    assert values_on(path, gr.Aspect("a", path))[12] == sector
    features = layer([box(0, 0, 50, 50), Point(-9, 0)])
    assert listed(values_for(features, gr.Aspect("a", path))) == [sector, None]


def test_a_derived_value_is_made_on_its_own_grid_and_then_averaged():
    heights = np.random.default_rng(4).normal(0, 9, (30, 30)).astype("float32")
    path = write_raster("dem.tif", heights)
    coarse = write_raster("coarse.tif", np.zeros((11, 10)), cell=30, south=-30)
    fine = values_on(path, gr.Slope("s", path)).to_numpy().reshape(30, 30)
    measured = values_on(coarse, gr.Slope("s", path)).to_numpy().reshape(11, 10)
    means = np.nanmean(fine.reshape(10, 3, 10, 3), axis=(1, 3))
    np.testing.assert_allclose(measured[:10], means, rtol=1e-6)
    assert np.isnan(measured[10]).all()
    # Averaging the heights first would flatten this noise to a far gentler slope.
    averaged = write_raster(
        "averaged.tif", heights.reshape(10, 3, 10, 3).mean(axis=(1, 3)), cell=30
    )
    gentle = values_on(averaged, gr.Slope("s", averaged)).to_numpy().reshape(10, 10)
    assert (measured[1:9, 1:9] > gentle[1:9, 1:9]).all()


def test_normalized_difference_of_two_bands_or_two_files():
    red = np.uint16([[100, 60_000, 0]])
    nir = np.uint16([[300, 20_000, 0]])
    both = write_raster("both.tif", [red, nir], names=["red", "nir"])
    write_raster("red.tif", red)
    write_raster("nir.tif", nir)
    for attribute in (
        gr.NormalizedDifference("ndvi", both, bands=["NIR", 1]),
        gr.NormalizedDifference("ndvi", "nir.tif", other="red.tif"),
    ):
        assert listed(values_on(both, attribute)) == [0.5, -0.5, None]
