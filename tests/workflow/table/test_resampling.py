"""The engine's resampler beside GDAL's warper, and rasters in odd places."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT

import geo_rough as gr

from ...makers import CRS, SOUTH, WEST, centres, values_for, values_on, write_raster

SINUSOIDAL = "+proj=sinu +lon_0=0 +R=6371007.181 +units=m"
GRIDS = {
    "shifted": (CRS, rasterio.Affine(10, 0, WEST + 53, 0, -10, SOUTH + 547)),
    "finer": (CRS, rasterio.Affine(3.7, 0, WEST + 51, 0, -3.7, SOUTH + 499)),
    "turned": (CRS, rasterio.Affine(7, 3.1, WEST + 50.2, 3.1, -7, SOUTH + 400.3)),
    "degrees": ("EPSG:4326", rasterio.Affine(1e-4, 0, 15.001, 0, -7e-5, 46.958)),
}


def warped(path, grid, method):
    with rasterio.open(grid) as like, rasterio.open(path) as source:
        place = {key: getattr(like, key) for key in ("crs", "transform", "width", "height")}
        exact = {"tolerance": 1e-9, "XSCALE": 1, "YSCALE": 1}
        with WarpedVRT(source, resampling=method, **place, **exact) as virtual:
            return virtual.read(1, masked=True).astype(float).filled(np.nan).ravel()


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize("method", [Resampling.nearest, Resampling.bilinear])
def test_the_same_values_as_gdal(name, method):
    random = np.random.default_rng(0)
    cells = random.integers(0, 9, (60, 60)).astype("float32")
    path = write_raster("source.tif", cells, nodata=0)
    crs, transform = GRIDS[name]
    grid = write_raster("grid.tif", np.zeros((30, 40)), crs=crs, transform=transform)
    measured = values_on(grid, gr.Band("a", path, categorical=method == Resampling.nearest))
    wanted = warped(path, grid, method)
    assert np.isfinite(wanted).mean() > 0.8
    np.testing.assert_allclose(measured.astype(float), wanted, atol=1e-3)


def test_a_coarse_grid_has_gdals_average_and_the_majority():
    random = np.random.default_rng(0)
    heights = write_raster("heights.tif", random.normal(100, 20, (60, 60)).astype("float32"))
    grid = write_raster("grid.tif", np.zeros((12, 12)), cell=50)
    measured = values_on(grid, gr.Raster(heights))
    np.testing.assert_allclose(measured, warped(heights, grid, Resampling.average), rtol=1e-6)
    codes = np.full((60, 60), 7, "uint8")
    codes[2::5, :] = 3
    assert set(values_on(grid, gr.Raster(write_raster("c.tif", codes), categorical=True))) == {7}


@pytest.mark.parametrize("west", [0, -180, -360])
def test_longitudes_in_any_range(west):
    longitudes = west + 1 + 2 * np.indices((90, 180))[1]
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(2, 0, west, 0, -2, 90)}
    path = write_raster("world.tif", (longitudes % 360).astype("float32"), **place)
    for x in ([-9, -3, 3, 9], [175, 179, -179, -175], [351, 355]):
        sites = gpd.GeoDataFrame(geometry=shapely.points(x, 45), crs=4326)
        assert values_for(sites, gr.Raster(path)).tolist() == [each % 360 for each in x]
    around_greenwich = rasterio.Affine(1000, 0, -5000, 0, -1000, 5e6)
    grid = write_raster("grid.tif", np.zeros((2, 10)), crs=3857, transform=around_greenwich)
    assert set(values_on(grid, gr.Raster(path, categorical=True))) == {359, 1}


@pytest.fixture
def sheared():
    """MODIS cells at 120° E and 45° N, whose columns lean by 56°."""
    x, y = pyproj.Transformer.from_crs(4326, SINUSOIDAL, always_xy=True).transform(120, 45)
    place = {"crs": SINUSOIDAL, "transform": rasterio.Affine(463.3, 0, x, 0, -463.3, y)}
    cells = centres(write_raster("grid.tif", np.zeros((30, 30)), **place))
    return place, cells.to_crs("+proj=aeqd +lat_0=44.95 +lon_0=120 +datum=WGS84")


def test_slope_and_aspect_on_sheared_cells(sheared):
    place, cells = sheared
    dem = write_raster("dem.tif", (0.1 * cells.y).to_numpy().reshape(30, 30), **place)
    slopes = values_on(dem, gr.Slope("s", dem)).dropna()
    np.testing.assert_allclose(np.tan(np.radians(slopes)), 0.1, rtol=0.005)
    assert set(values_on(dem, gr.Aspect("a", dem)).dropna()) == {"S"}


def test_class_distances_on_sheared_cells(sheared):
    place, cells = sheared
    towns = np.random.default_rng(0).random(900) < 0.01
    path = write_raster("towns.tif", towns.reshape(30, 30).astype("uint8"), **place)
    measured = values_on(path, gr.ClassDistance("town", path, value=1))
    np.testing.assert_allclose(measured, cells.distance(cells[towns].union_all()), 0.005, 0.01)


@pytest.mark.parametrize(
    ("crs", "unit", "options", "rise"),
    [
        ("EPSG:2249", "", {}, 0.5),
        ("EPSG:2249", "m", {}, 0.5 / 0.3048),
        ("EPSG:2249", "", {"z_factor": 1}, 0.5 / 0.3048),
        ("EPSG:2249+5703", "", {}, 0.5 / 0.3048),
        ("EPSG:26986", "ft", {}, 0.5 * 0.3048),
        ("EPSG:26986", "", {}, 0.5),
    ],
)
def test_the_unit_of_heights(crs, unit, options, rise):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(-71.1, 42.4)
    place = {"crs": crs, "transform": rasterio.Affine(10, 0, x, 0, -10, y)}
    dem = write_raster("dem.tif", np.indices((5, 5))[1] * 5.0, **place)
    if unit:
        with rasterio.open(dem, "r+") as raster:
            raster.units = [unit]
    slopes = values_on(dem, gr.Slope("s", dem, **options)).dropna()
    np.testing.assert_allclose(np.tan(np.radians(slopes)), rise, rtol=0.005)
