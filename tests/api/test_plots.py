"""The plots."""

import geopandas as gpd
import matplotlib
import numpy as np
import pytest
import rasterio
import shapely
from matplotlib import pyplot

import geo_rough as gr
from geo_rough import plots

from ..makers import CRS, SAMPLES, SOUTH, WEST, centres, halves, write_raster
from ..workflow.assess.test_report import MARKUP

WHITE = (255, 255, 255)
SITE_IN_FEET = 'LOCAL_CS["site",UNIT["foot",0.3048],AXIS["X",EAST],AXIS["Y",NORTH]]'


@pytest.fixture(autouse=True)
def drawn_with_no_window():
    matplotlib.use("agg")
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture(scope="module")
def parcels():
    frame = gpd.read_file(SAMPLES / "parcels.gpkg").replace({"land_use": {"forest": MARKUP}})
    return frame, "land_use", [gr.Distance(MARKUP, SAMPLES / "roads.gpkg"), gr.Area()]


def colours_at(ax, points):
    """Return the colours that the drawn figure has at some points in map coordinates."""
    ax.figure.canvas.draw()
    canvas = np.asarray(ax.figure.canvas.buffer_rgba())[::-1]
    cols, rows = ax.transData.transform(shapely.get_coordinates(points)).astype(int).T
    return list(map(tuple, canvas[rows, cols, :3].tolist()))


def legend_of(ax):
    legend = ax.get_legend()
    return {
        text.get_text(): tuple(round(255 * part) for part in patch.get_facecolor()[:3])
        for text, patch in zip(legend.get_texts(), legend.get_patches(), strict=True)
    }


def test_the_plots_of_an_assessment_show_its_figures(parcels):
    assessment = gr.assess(*parcels, sweep=True, score="built", method="covering")
    counts = [int(text.get_text()) for text in plots.confusion(assessment).texts]
    assert counts == assessment.to_frame("confusion").to_numpy().ravel().tolist()
    assert plots.roc(assessment).lines[1].get_xydata().tolist() == assessment.roc
    bands = [[band["mean_cf"], band["accuracy"]] for band in assessment.cf_bands]
    assert plots.reliability(assessment).lines[1].get_xydata().tolist() == bands
    lines = plots.sweep(assessment).lines
    assert len(lines) == 4
    trials = [[trial["rules"], trial["accuracy"]] for trial in assessment.sweep]
    assert np.vstack([line.get_xydata() for line in lines]).tolist() == trials


def test_each_rule_is_a_point(parcels):
    rules = gr.fit(*parcels).rules
    points = plots.rules(rules).collections[0].get_offsets()
    assert points.tolist() == [[rule.support, rule.cf] for rule in rules]


@pytest.mark.parametrize(
    "transform",
    [
        rasterio.Affine(10, 0, WEST, 0, -10, SOUTH),
        rasterio.Affine(10, 0, WEST, 0, 10, SOUTH),
        rasterio.Affine(-10, 0, WEST, 0, -10, SOUTH),
        rasterio.Affine(8, 6, WEST, 6, -8, SOUTH),
        rasterio.Affine(8, -6, WEST, 6, 8, SOUTH),
    ],
    ids=["north up", "south up", "mirrored", "rotated", "rotated and south up"],
)
def test_each_cell_is_drawn_at_its_place_in_the_colour_of_its_class(transform):
    model = gr.fit(halves(("dark", "bright")), "cover", [gr.Raster("scene.tif")])
    values = np.random.default_rng(0).choice([100, 900], (20, 30)).astype("uint16")
    write_raster("scene.tif", values, transform=transform)
    ax = plots.classified(model)
    legend = legend_of(ax)
    assert legend["dark"] != legend["bright"]
    expected = [legend["dark" if value == 100 else "bright"] for value in values.ravel()]
    assert colours_at(ax, centres("scene.tif")) == expected
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x (metre)", "y (metre)")

    # A layer that is drawn over the map must not send the view elsewhere.
    centres("scene.tif").plot(ax=ax)
    assert np.ptp(ax.get_xlim()) < 500
    assert np.ptp(ax.get_ylim()) < 500


def test_a_large_raster_keeps_its_extent():
    model = gr.fit(halves(("dark", "bright")), "cover", [gr.Raster("scene.tif")])
    values = np.full((1000, 2100), 100, "uint16")
    values[:300, 1500:] = 900
    write_raster("scene.tif", values)
    ax = plots.classified(model)
    assert ax.get_xlim() == (WEST, WEST + 21_000)
    assert ax.get_ylim() == pytest.approx((SOUTH, SOUTH + 10_000), abs=30, rel=0)
    points = shapely.points(np.add([(15_200, 7200), (14_800, 7200), (15_200, 6800)], (WEST, SOUTH)))
    legend = legend_of(ax)
    assert colours_at(ax, points) == [legend["bright"], legend["dark"], legend["dark"]]


@pytest.mark.parametrize(
    ("crs", "label"),
    [
        (CRS, "x (metre)"),
        ("EPSG:4326", "longitude (degree)"),
        ("EPSG:3857", "x (metre)"),
        ("+proj=utm +zone=33 +datum=WGS84 +units=us-ft", "x (US survey foot)"),
        (SITE_IN_FEET, "x (foot)"),
        (None, "x"),
    ],
)
def test_each_feature_is_drawn_at_its_place_in_its_layers_crs(crs, label):
    heights = np.random.default_rng(0).choice([2, 20], 24)
    x, y = np.indices((6, 4)).reshape(2, -1) * 100
    squares = shapely.box(WEST + x, SOUTH + y, WEST + x + 60, SOUTH + y + 60)
    fields = {"height": heights, "cover": np.where(heights > 10, "tall", "low")}
    frame = gpd.GeoDataFrame(fields, geometry=squares, crs=CRS)
    gaps = frame.translate(50, 50)[:3]
    if crs in (None, SITE_IN_FEET):
        frame = frame.set_crs(crs, allow_override=True)
    else:
        frame = frame.to_crs(crs)
        gaps = gaps.to_crs(crs)
    ax = plots.classified(gr.fit(frame, "cover"), frame)
    assert ax.get_xlabel() == label
    legend = legend_of(ax)
    assert legend["tall"] != legend["low"]
    assert colours_at(ax, frame.representative_point()) == [legend[name] for name in frame.cover]
    assert colours_at(ax, gaps.representative_point()) == [WHITE] * 3


def test_certainty_is_drawn_on_its_ramp_on_the_axes_that_are_given():
    cover = ["low"] * 20 + ["tall"] * 15 + ["low"] * 5
    squares = [shapely.box(10 * n, 0, 10 * n + 10, 100) for n in range(40)]
    frame = gpd.GeoDataFrame({"height": np.repeat([2, 20], 20), "cover": cover}, geometry=squares)
    model = gr.fit(frame, "cover")
    certainties = gr.classify(model, frame).gr_cf
    assert set(certainties) == {0.75, 1}
    _, ax = pyplot.subplots()
    assert plots.classified(model, frame, "cf", ax) is ax
    legend = legend_of(ax)
    assert colours_at(ax, frame.centroid) == [legend[f"{cf:g}"] for cf in certainties]


def test_markup_in_a_class_name_is_drawn_as_text(parcels):
    ax = plots.classified(gr.fit(*parcels), parcels[0])
    assert MARKUP.replace("$", r"\$") in legend_of(ax)


def test_a_table_has_no_map(parcels):
    table = parcels[0].assign(size=parcels[0].area)[["size", "land_use"]]
    with pytest.raises(gr.InputError, match="no geometry"):
        plots.classified(gr.fit(table, "land_use"), table)
