"""Tables and layers as other programs write them."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ...makers import SAMPLES, command, listed, plots

RANDOM = np.random.default_rng(0)
SHUFFLED = RANDOM.permutation(120) * 7
MEASURED = RANDOM.uniform(0, 80, 120)


def is_used(**fields):
    return set(fields) <= set(gr.table(plots().assign(**fields), "cover").to_frame())


@pytest.mark.parametrize(
    "name",
    [
        *("OBJECTID_1", "TARGET_FID", "JOIN_FID", "NEAR_FID", "ORIG_FID", "FID_parcels"),
        *("parcels.OBJECTID", "cat", "a_cat", "gbifID", "occurrenceID", "system:index"),
    ],
)
def test_an_identifier_is_left_out(name):
    assert not is_used(**{name: SHUFFLED})


@pytest.mark.parametrize(
    "names",
    [
        ("POINT_X", "POINT_Y"),
        ("NEAR_X", "NEAR_Y"),
        ("decimalLongitude", "decimalLatitude"),
        ("coords.x1", "coords.x2"),
        ("X_UTM", "Y_UTM"),
        ("plots.lon", "plots.lat"),
    ],
)
def test_coordinates_are_left_out(names):
    frame = plots().assign(**dict.fromkeys(names, MEASURED))
    assert list(gr.table(frame, "cover").to_frame()) == ["height", "soil", "cover"]


@pytest.mark.parametrize(
    "fields",
    [
        {"population": SHUFFLED},
        {"NEAR_DIST": MEASURED},
        {"wetness_index": MEASURED},
        {"humid": SHUFFLED},
        {"cat": SHUFFLED % 3},
        {"accel_x": MEASURED, "accel_y": MEASURED[::-1]},
        {"x1": MEASURED, "x2": MEASURED[::-1]},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_measurement_is_kept_however_distinct(fields):
    assert is_used(**fields)


def test_arff():
    Path("plots.arff").write_text(
        "% A comment\n@RELATION plots\n\n"
        "@attribute 'tree height' NUMERIC\n@attribute zone {1, 2}\n"
        "@ATTRIBUTE cover {field,'wet, low'}\n@DATA\n"
        "1.5, 1, field\n?,2,'wet, low' % A remark\n\n{0 7, 1 2}\n"
    )
    table = gr.table("plots.arff", "cover")
    assert {name: listed(values) for name, values in table.to_frame().items()} == {
        "tree height": [1.5, None, 7],
        "zone": ["1", "2", "2"],
        "cover": ["field", "wet, low", "field"],
    }
    Path("short.arff").write_text("@attribute a real\n@attribute b real\n@data\n1,2\n3\n")
    assert "line 5" in command("fit short.arff --target b -o m.json", fails=True).stderr


def test_each_part_of_a_training_feature_is_a_group():
    polygons = gpd.read_file(SAMPLES / "training.gpkg")
    merged = polygons.dissolve("land_cover").reset_index()
    image = [gr.Raster(SAMPLES / "imagery.tif")]
    apart, together = (gr.assess(each, "land_cover", image) for each in (polygons, merged))
    assert together.overall_accuracy == pytest.approx(apart.overall_accuracy, abs=0.05)


def test_the_bins_of_pandas_keep_their_text():
    frame = plots().assign(height=lambda rows: pd.cut(rows.height, [-1, 18, 30]))
    assert 'IF height = "(18, 30]" THEN forest' in str(gr.fit(frame, "cover").rules)
