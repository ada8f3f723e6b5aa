import numpy as np
import pyproj
import pytest
import rasterio
import shapely
from rasterio.warp import calculate_default_transform
from shapely import LineString, Point, box

import geo_rough as gr

from ...makers import (
    CRS,
    centres,
    halves,
    layer,
    read,
    scatter,
    values_for,
    values_on,
    write_raster,
)

FEET = "+proj=tmerc +lat_0=46 +lon_0=15.3 +datum=WGS84 +units=us-ft"
NOT_METRES = ["EPSG:4326", "EPSG:3857", FEET]
EARTH = pyproj.Geod(ellps="WGS84")


def grid_in(crs, side, size=40):
    bounds = layer([box(0, 0, side, side)]).total_bounds
    transform, width, height = calculate_default_transform(CRS, crs, size, size, *bounds)
    return write_raster("grid.tif", np.zeros((height, width)), crs=crs, transform=transform)


@pytest.mark.parametrize("crs", [*NOT_METRES, "+proj=laea +lat_0=40 +lon_0=9 +ellps=GRS80"])
def test_training_in_another_crs_gives_the_same_cells(crs):
    training = halves()
    training.to_crs(crs).to_file("training.gpkg")
    expected = gr.table(training, "cover", [gr.Raster("scene.tif")])
    assert (
        gr.table("training.gpkg", "cover", [gr.Raster("scene.tif")]).locations == expected.locations
    ).all()


def test_a_missing_crs_is_not_guessed():
    training = halves()
    with pytest.raises(
        gr.InputError, match=r"training data \(x 500010 .*\) has no CRS, but scene.tif \(x 500000"
    ):
        gr.fit(training.set_crs(None, allow_override=True), "cover", [gr.Raster("scene.tif")])
    with pytest.raises(gr.InputError, match=r"source 'road' \(x .*\) has no CRS"):
        gr.fit(
            training, "cover", [gr.Distance("road", training.set_crs(None, allow_override=True))]
        )


def test_training_that_misses_the_raster_shows_both_extents():
    training = halves()
    training.geometry = training.translate(9000)
    with pytest.raises(
        gr.InputError, match=r"x 509010 to 509190.* does not overlap scene.tif \(x 500000"
    ):
        gr.fit(training, "cover", [gr.Raster("scene.tif")])


@pytest.mark.parametrize("crs", NOT_METRES)
def test_ground_metres_over_200_km(crs):
    squares = layer([box(x, y, x + 900, y + 900) for x in (0, 2e5) for y in (0, 2e5)])
    well = layer([Point(500, -700)])
    lon, lat = shapely.get_coordinates(well.to_crs(4326).geometry)[0]
    areas = [
        abs(EARTH.geometry_area_perimeter(square)[0]) for square in squares.to_crs(4326).geometry
    ]
    assert values_for(squares.to_crs(crs), gr.Area()).tolist() == pytest.approx(areas, rel=0.001)
    grid = grid_in(crs, 2e5)
    cells = centres(grid).to_crs(4326)
    expected = EARTH.inv(cells.x, cells.y, np.full(len(cells), lon), np.full(len(cells), lat))[2]
    assert values_on(grid, gr.Distance("well", well)).to_numpy() == pytest.approx(
        expected, rel=0.001
    )
    measured = values_for(cells.to_crs(crs).to_frame("geometry"), gr.Distance("well", well))
    assert measured.to_numpy() == pytest.approx(expected, rel=0.001)


@pytest.mark.parametrize("crs", NOT_METRES)
def test_slopes_and_class_distances_in_ground_metres(crs):
    with rasterio.open(grid_in(crs, 2e5)) as grid:
        place = {"crs": crs, "transform": grid.transform}
        shape = grid.shape
    cells = centres("grid.tif").to_crs(CRS)
    dem = write_raster(
        "dem.tif", (0.3 * cells.x + 0.4 * cells.y).to_numpy().reshape(shape), **place
    )
    with rasterio.open(dem, "r+") as raster:
        raster.units = ["m"]
    slopes = np.tan(np.radians(values_on(dem, gr.Slope("s", dem)).dropna()))
    assert slopes.to_numpy() == pytest.approx(0.5, rel=0.005)
    towns = write_raster(
        "towns.tif", (np.arange(len(cells)) == 0).astype("uint8").reshape(shape), **place
    )
    measured = values_on(towns, gr.ClassDistance("town", towns, value=1))
    assert measured.to_numpy() == pytest.approx(cells.distance(cells[0]).to_numpy(), rel=0.005)


def test_fine_cells_in_degrees_are_placed_to_a_centimetre():
    grid = grid_in("EPSG:4326", 600, 70)
    roads = scatter(0, 9, ["line"])
    expected = centres(grid).to_crs(CRS).distance(roads.union_all()) / 0.9996
    assert np.abs(values_on(grid, gr.Distance("road", roads)) - expected).max() < 0.01


def test_a_region_across_the_antimeridian():
    points = (
        layer([None, None])
        .set_geometry([Point(179.9, -17), Point(-179.9, -17)])
        .set_crs(4326, allow_override=True)
    )
    assert values_for(points, gr.Distance("d", points[:1]))[1] == pytest.approx(
        EARTH.inv(179.9, -17, -179.9, -17)[2], rel=1e-4
    )


def test_the_whole_earth_is_refused_rather_than_measured_wrongly():
    points = (
        layer([None, None])
        .set_geometry([Point(-70, 0), Point(60, 50)])
        .set_crs(4326, allow_override=True)
    )
    with pytest.raises(gr.InputError, match="too much of the earth"):
        values_for(points, gr.Distance("d", points[:1]))


def test_rasters_align_to_the_first_by_nearest_or_bilinear():
    halves()
    coarse = write_raster(
        "coarse.tif",
        np.tile(np.arange(0, 120, 10), (12, 1)).astype("uint8"),
        cell=20,
        west=-20,
        south=-20,
    )
    assert values_on("scene.tif", gr.Raster(coarse))[:4].tolist() == [7.5, 12.5, 17.5, 22.5]
    assert values_on("scene.tif", gr.Raster(coarse, categorical=True))[:4].tolist() == [
        10,
        10,
        20,
        20,
    ]


def test_a_raster_on_the_same_cells_is_not_warped():
    halves()
    shifted = write_raster(
        "shifted.tif", np.arange(900, dtype="int16").reshape(30, 30), west=-30, south=-50
    )
    measured = values_on("scene.tif", gr.Raster(shifted))
    assert measured.dtype == "int16"
    assert measured[:2].tolist() == [153, 154]


@pytest.mark.parametrize("crs", [CRS, "EPSG:4326"])
def test_nothing_changes_with_tile_size_or_thread_count(crs):
    random = np.random.default_rng(0)
    grid = grid_in(crs, 600, 75)
    noisy = write_raster(
        "noisy.tif", random.integers(1, 30, (50, 50)).astype("uint8"), cell=14, west=-33, south=-41
    )
    source = scatter(5, 30)
    attributes = [
        gr.Raster(noisy),
        gr.Raster(noisy, "codes", categorical=True),
        gr.Distance("road", source),
        gr.Direction("way", source),
        gr.Zone("kind", source),
        gr.Count("count", source, radius=70),
        gr.LineLength("lines", source, radius=70),
        gr.Focal("texture", noisy, stat="std", size=5),
        gr.Slope("slope", noisy),
        gr.ClassDistance("town", noisy, value=1),
    ]
    points = (
        centres(grid)
        .sample(600, random_state=0)
        .to_frame("geometry")
        .assign(label=random.integers(0, 2, 600))
    )
    for attribute in attributes:
        # Random labels make rules with many cuts, which any change of value would cross.
        model = gr.fit(points, "label", [attribute], grid=grid, min_support=1)
        gr.classify(model, output="whole.tif", outputs="rule", threads=1)
        gr.classify(model, output="tiled.tif", outputs="rule", threads=3, tile_size=23)
        assert len(np.unique(read("whole_rule.tif"))) > 1
        assert (read("whole_rule.tif") == read("tiled_rule.tif")).all(), attribute.name


def test_a_road_outside_the_raster_counts():
    halves()
    road = layer([LineString([(-1000, -500), (-1000, 500)])])
    assert values_on("scene.tif", gr.Distance("road", road))[:2].tolist() == [1005, 1015]
