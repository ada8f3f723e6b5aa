import json
import subprocess
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ..makers import SAMPLES, command, files, halves, plots, read

CELLS = (
    f"'{SAMPLES}/training.gpkg' --target land_cover --raster '{SAMPLES}/imagery.tif' "
    f"--distance 'river={SAMPLES}/rivers.gpkg' --zone 'soil={SAMPLES}/soils.gpkg'"
)
PARCELS = CELLS.replace("training", "parcels").replace("land_cover", "land_use") + " --per feature"


@pytest.mark.parametrize(("inputs", "rows"), [(CELLS, "cells"), (PARCELS, "features")])
def test_rules_can_be_recounted_on_the_exported_table(inputs, rows):
    assert rows in command(f"fit {inputs} -o model.json").stdout.splitlines()[0]
    command(f"table {inputs} -o table.csv")
    table = pd.read_csv("table.csv")
    assert list(table)[:-1] == ["blue", "green", "red", "nir", "river", "soil"]
    for rule in json.loads(command("rules model.json --format json").stdout):
        holds = np.ones(len(table), bool)
        for condition in rule["conditions"]:
            values = table[condition["attribute"]]
            if "values" in condition:
                holds &= values.isin(condition["values"])
            else:
                holds &= (values > condition.get("above", -np.inf)) & (
                    values <= condition.get("at_most", np.inf)
                )
        right = table.iloc[:, -1][holds] == rule["decision"]
        assert (right.sum(), right.mean()) == (rule["support"], rule["cf"])


def test_the_raster_recipe_maps_the_sample_landscape():
    assert "160,000 cells" in command(f"run '{SAMPLES}/land_cover.toml' -o out").stdout
    assert (read("out/land_cover.tif") == read(SAMPLES / "true_cover.tif")).mean() > 0.9
    rules, rule, region = (
        gr.load("out/model.json").rules,
        read("out/land_cover_rule.tif"),
        read("out/land_cover_region.tif"),
    )
    certainty = np.float32([np.nan, *(each.cf for each in rules)])[rule]
    np.testing.assert_array_equal(
        read("out/land_cover_cf.tif"), np.where(region < 3, certainty, np.nan)
    )
    assert Path("out/rules.txt").read_text("utf-8") == command("rules out/model.json").stdout


def test_the_parcel_recipe_classifies_every_parcel():
    finished = gr.run(SAMPLES / "parcels.toml", "out")
    parcels = gpd.read_file("out/parcels.gpkg")
    assert parcels.gr_class.notna().sum() == len(gpd.read_file(SAMPLES / "parcels.gpkg"))
    assert (
        len(pd.read_csv("out/table.csv"))
        == finished.model.record.rows
        == parcels.land_use.notna().sum()
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit nope.gpkg --target cover -o m.json", "nope.gpkg does not exist"),
        ("fit training.gpkg --target cover --raster 'b*.tif' -o m.json", "no file matches"),
        ("fit training.gpkg --target use --raster scene.tif -o m.json", "no field 'use'"),
        ("fit empty.gpkg --target cover --raster scene.tif -o m.json", "empty.gpkg is empty"),
        (
            "fit training.gpkg --target cover --distance d=empty.gpkg -o m.json",
            "empty.gpkg is empty",
        ),
        ("table far.gpkg --target cover --raster scene.tif -o new/t.csv", "does not overlap"),
        ("fit training.gpkg --target cover --distance d=scene.tif -o m.json", "is a raster"),
        ("fit training.gpkg --target cover --distance far.gpkg -o m.json", "NAME=VALUE"),
        ("fit plots.csv --target cover --beta 0.9 -o m.json", "admissible error"),
        ("fit plots.csv --target cover --breaks height=a -o m.json", "needs a number"),
        ("fit plots.csv --target cover --breaks soil=1 -o m.json", "must hold numbers"),
        ("fit plots.csv --target cover --weight depth=2 -o m.json", "no attribute 'depth'"),
        ("fit plots.csv --target cover --field cover -o m.json", "is the target"),
        ("classify model.json scene.tif -o map.tif", "is a raster, but LAYER"),
        ("classify model.json -o map.png", "must end in"),
        ("classify model.json --outputs score -o map.tif", "no output 'score'"),
        ("rules plots.csv", "not of the form IF … THEN …"),
        ("run nope.toml", "does not exist"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(line, cause):
    training = halves()
    training.to_file("training.gpkg"), training[:0].to_file("empty.gpkg")
    training.set_geometry(training.translate(1e4)).to_file("far.gpkg")
    plots().to_csv("plots.csv", index=False)
    gr.fit(training, "cover", [gr.Raster("scene.tif")]).save("model.json")
    before, result = files(), command(line, fails=True)
    assert result.stderr.count("\n") == 1
    assert cause in result.stderr
    assert (result.stdout, files()) == ("", before)


def test_options_reach_their_attributes():
    plots().assign(zone=np.arange(120) % 3, id=range(120), skip=1).to_csv("plots.csv", index=False)
    options = "--exclude skip --categorical ZONE --bins height=quantile:3"
    options += " --labels height=low,mid,tall --weight soil=2"
    result = command(f"fit plots.csv --target cover {options} -o model.json")
    assert "id (an identifier), skip (excluded)" in result.stdout
    assert result.stderr.startswith("Note: 'id' is left out")
    height, soil, zone = gr.load("model.json").attributes
    assert (height.method, height.bins, soil.weight, zone.categorical) == ("quantile", 3, 2, True)
    assert "height in {low, mid} [" in command("rules model.json").stdout


def test_the_engine_loads_without_gis_libraries():
    code = "import sys, geo_rough.workflow.pipeline; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"pandas", "shapely", "rasterio", "pyarrow", "click"} & set(loaded)
