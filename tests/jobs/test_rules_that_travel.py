"""Why here, exports, edited rules and the majority filter."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import geo_rough as gr

from .makers import SAMPLES, centres, command, halves, listed, plots, read, write_raster

LAND_COVER = SAMPLES / "training.gpkg", "land_cover", [gr.Raster(SAMPLES / "imagery.tif")]


@pytest.mark.parametrize("ensemble", [False, True])
def test_why_agrees_with_the_map(ensemble):
    model = gr.fit(*LAND_COVER, ensemble=ensemble)
    model.save("model.json")
    gr.classify("model.json", output="map.tif", outputs=["class", "rule"])
    classes, rules, points = (
        read("map.tif").ravel(),
        read("map_rule.tif").ravel(),
        centres("map.tif"),
    )
    for cell in np.unique(rules, return_index=True)[1][:25]:
        found = gr.why(model, at=points[cell].coords[0]).to_dict()
        assert found["name"] == model.rules.class_names[classes[cell] - 1]
        assert found["rule"]["id"] == rules[cell]
    longitude, latitude = points[[cell]].to_crs(4326)[cell].coords[0]
    printed = command(f"why model.json --at {longitude},{latitude} --crs EPSG:4326").output
    assert f"{rules[cell]}. IF" in printed
    with pytest.raises(gr.InputError, match="off the map"):
        gr.why(model, at=(longitude, latitude))


def test_why_lists_the_other_rules_that_match_a_feature():
    Path("rules.txt").write_text(
        "IF height > 20 THEN forest\nIF soil = sand THEN dune\nIF soil = peat THEN marsh"
    )
    frame = pd.DataFrame({"plot": [7, 8], "height": [3.0, 25.0], "soil": ["sand", "peat"]})
    found = gr.why("rules.txt", frame, where="plot = 8").to_dict()
    assert found["values"] == {"height": 25, "soil": "peat"}
    assert (found["rule"]["id"], [rule["id"] for rule in found["other_rules"]]) == (1, [3])


@pytest.mark.parametrize("ordered", [False, True])
def test_sql_in_sqlite_gives_our_class(ordered):
    random, height, soil = np.random.default_rng(0), 'höhe "m"', "l'été"
    soils = np.array(["l'argile", 'tourbe "é"', "a\\b; --"])
    frame = pd.DataFrame(
        {height: random.uniform(0, 30, 900).round(), soil: random.choice(soils, 900)}
    )
    merit = frame[height] + 9 * (frame[soil] == soils[0]) + random.normal(0, 3, 900)
    labels = ["d'abord", 'zwei "ü"', "%3"]
    frame["use"] = np.array(labels)[np.digitize(merit, [12, 24])]
    model = gr.fit(frame, "use", **({"order": labels, "gain": [height]} if ordered else {}))
    cuts = model.rules.scales[height].cuts
    frame.loc[: len(cuts) - 1, height] = cuts
    frame.loc[100:130, height], frame.loc[120:160, soil] = None, None
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("plots", database)
        rows = database.execute(f"SELECT {model.rules.format('sql')} FROM plots").fetchall()
    wanted = listed(gr.classify(model, frame, partial=False).gr_class)
    assert [value for (value,) in rows] == wanted
    assert set(wanted) == {*labels, None}


def test_unedited_rules_come_back_as_they_were():
    gr.fit(*LAND_COVER).save("model.json")
    Path("rules.txt").write_text(command("rules model.json").stdout, "utf-8")
    command("recount model.json rules.txt -o again.json")
    assert command("rules again.json").stdout == command("rules model.json").stdout
    for name in ("model", "again"):
        gr.classify(f"{name}.json", output=f"{name}.tif")
    np.testing.assert_array_equal(read("model.tif"), read("again.tif"))


def test_edited_rules_are_counted_on_the_training_data():
    frame = plots()
    gr.fit(frame, "cover").save(model := "model.json")
    text = "IF height > 12.25 THEN forest (CF 1.00, 9 rows)\nif Soil = peat then marsh"
    with pytest.raises(gr.InputError, match="does not remember"):
        gr.recount(model, text)
    first, second = gr.recount(model, text, frame).rules
    for rule, rows, label in (
        (first, frame[frame.height > 12.25], "forest"),
        (second, frame[frame.soil == "peat"], "marsh"),
    ):
        assert (rule.support, rule.cf) == (
            (rows.cover == label).sum(),
            (rows.cover == label).mean(),
        )
    with pytest.raises(gr.InputError, match="heigth"):
        gr.recount(model, "IF heigth > 3 THEN forest", frame)


@pytest.mark.parametrize("size", [3, 5])
def test_the_majority_filter_keeps_nodata_and_ignores_tiles(size):
    model = gr.fit(halves(), "cover", [gr.Raster("scene.tif")])
    speckled = np.random.default_rng(0).choice([0, 100, 900], (45, 37)).astype("uint16")
    sources = {"scene": write_raster("speckled.tif", speckled, nodata=0)}
    gr.classify(model, output="plain.tif", sources=sources)
    gr.classify(model, output="smooth.tif", sources=sources, majority=size, tile_size=16)
    plain = read("plain.tif")
    east, west = (
        ndimage.convolve((plain == code) * 1, np.ones((size, size)), mode="constant")
        for code in (1, 2)
    )
    wanted = np.where((plain == 255) | (east == west), plain, np.where(east > west, 1, 2))
    np.testing.assert_array_equal(read("smooth.tif"), wanted)
    changed = wanted != plain
    assert changed.any()
    assert ((read("smooth_region.tif") == 5) == changed).all()
    assert np.isnan(read("smooth_cf.tif")[changed]).all()
