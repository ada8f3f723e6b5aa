"""Weighted models, and their differences of bands, through every job."""

import json
import sqlite3

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geo_rough as gr
from geo_rough.core.learn import validated

from ...makers import SAMPLES, command, layer, listed, plots, read, write_raster

LAND_COVER = SAMPLES / "training.gpkg", "land_cover", [gr.Raster(SAMPLES / "imagery.tif")]
ROADS = [gr.Distance("road", SAMPLES / "roads.gpkg"), gr.Area()]


@pytest.fixture(params=["uint16", "float32"])
def lit_model(request):
    """The model of a synthetic scene whose class is a ratio of bands, under uneven light."""
    random = np.random.default_rng(0)
    light = random.lognormal(5, 0.5, (40, 40))
    bands = (light * random.uniform(0.8, 1.2, (3, 40, 40))).astype("uint16")
    scale = 1 if request.param == "uint16" else np.float32(10_000)
    write_raster("scene.tif", (bands / scale).astype(request.param), names=["wet", "dry", "haze"])
    write_raster("labels.tif", np.where(bands[0] > 1.1 * bands[1], 1, 2).astype("uint8"))
    model = gr.fit("labels.tif", attributes=[gr.Raster("scene.tif")])
    assert model.reduct == ["wet", "dry"]
    assert "nd(wet, dry) > " in str(model.rules)
    return model


def test_a_difference_gives_one_class_in_a_map_a_table_sql_and_why(lit_model):
    lit_model.save("model.json")
    gr.classify("model.json", output="map.tif")
    command("table labels.tif --raster scene.tif -o table.csv")
    frame = pd.read_csv("table.csv")
    mapped = read("map.tif").ravel().tolist()
    assert np.mean(read("map.tif") == read("labels.tif")) > 0.98
    assert gr.classify("model.json", frame).gr_class.tolist() == mapped
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("cells", database)
        rows = database.execute(f"SELECT {lit_model.rules.format('sql')} FROM cells").fetchall()
    assert [value for (value,) in rows] == listed(
        gr.classify(lit_model, frame, partial=False).gr_class
    )
    why = gr.why("model.json", frame, row=1).to_dict()
    assert (why["class"], list(why["values"])) == (mapped[0], ["wet", "dry"])
    assert "nd(a, b) is (a − b) / (a + b)" in lit_model.summary()


def test_a_difference_is_counted_like_any_attribute(lit_model):
    frame = gr.table("labels.tif", attributes=[gr.Raster("scene.tif")]).to_frame().astype(float)
    (rule,) = gr.recount(lit_model, "IF ND(Haze,dry) > 0.0301 THEN 1").rules
    rows = frame[(frame.haze - frame.dry) / (frame.haze + frame.dry) > 0.0301]
    assert (rule.support, sum(rule.counts)) == ((rows["class"] == 1).sum(), len(rows))
    with pytest.raises(gr.InputError, match=r"line 1.*hase"):
        gr.recount(lit_model, "IF nd(hase, dry) > 0 THEN 1")


def test_a_model_file_with_a_broken_weight_or_pair_is_refused(lit_model):
    lit_model.save("model.json")
    for damage in (
        lambda data: data["rules"][0].pop("weight"),
        lambda data: data["rules"][0].update(weight=-1),
        lambda data: data["scales"]["nd(wet, dry)"].update(pair=["wet"]),
        lambda data: data["scales"]["nd(wet, dry)"].update(pair=["wet", "snow"]),
    ):
        with open("model.json", encoding="utf-8") as file:
            data = json.load(file)
        damage(data)
        with open("damaged.json", "w", encoding="utf-8") as file:
            json.dump(data, file)
        with pytest.raises(gr.ModelError, match="damaged"):
            gr.load("damaged.json")


def test_the_record_of_the_choice_is_saved_and_shown():
    model = gr.fit(plots().assign(year=2020), "cover")
    model.save("model.json")
    assert gr.load("model.json").record == model.record
    lines = model.summary_lines()
    assert lines["Dropped"] == "year (constant)"
    assert lines["Chosen"] == "of 5 folds: height 5, soil 5"
    assert f"{model.record.selection.by_attributes[-1].accuracy:.1%} with 2" in lines["Held out"]


def test_the_text_of_weighted_rules_is_a_model_too():
    frame = plots(400)
    model = gr.fit(frame, "cover")
    own = gr.classify(model, frame, partial=False)
    written = gr.classify(gr.Rules.parse(str(model.rules)), frame, partial=False)
    assert written[["gr_class", "gr_rule"]].equals(own[["gr_class", "gr_rule"]])


def test_recount_fits_the_weights_of_edited_rules():
    frame = plots(400)
    model = gr.fit(frame, "cover")
    text = (
        "IF height > 0 THEN field (weight 9)\nIF height > 20 THEN forest\nIF soil = peat THEN marsh"
    )
    edited = gr.recount(model, text, frame)
    field, forest, _ = edited.rules
    assert 0 < field.weight < forest.weight
    assert edited.record.accuracy > 0.95
    from_the_top = gr.recount(model, text.replace(" (weight 9)", ""), frame)
    assert set(gr.classify(from_the_top, frame[frame.height > 0]).gr_class) == {"field"}


def test_a_rule_that_the_rows_contradict_decides_only_if_it_overrides():
    frame = plots(400)
    model = gr.fit(frame, "cover")
    text = f"{model.rules}\nIF height > 28 THEN marsh"
    tall = frame[frame.height > 28]
    with pytest.warns(gr.DataWarning, match=r"no weight.*\(overrides\)|wrong on every"):
        voted = gr.recount(model, text, frame)
    assert set(gr.classify(voted, tall).gr_class) == {"forest"}
    with pytest.warns(gr.DataWarning, match="wrong on every"):
        gr.recount(model, f"{text} (overrides)", frame).save("model.json")
    assert set(gr.classify("model.json", tall).gr_class) == {"marsh"}
    assert (gr.classify("model.json", tall, score="marsh").gr_score == 1).all()


def test_why_shows_each_class_with_its_rules_and_their_sum():
    rules = gr.Rules.parse(
        "IF a > 1 THEN wood (weight 1.5)\nIF b > 1 THEN crop (weight 0.9)\n"
        "IF a > 0 THEN crop (weight 1.2)\nIF a > 9 THEN town (weight 5)"
    )
    why = gr.why(rules, pd.DataFrame({"a": [2], "b": [2]}), row=1)
    assert why.to_dict()["votes"] == {"crop": 2.1, "wood": 1.5}
    assert str(why).split("\n\n")[1:] == [
        "For crop, a sum of 2.1:\n  3. IF a > 0 THEN crop (CF 1.00, weight 1.2)\n"
        "  2. IF b > 1 THEN crop (CF 1.00, weight 0.9)",
        "For wood, a sum of 1.5:\n  1. IF a > 1 THEN wood (CF 1.00, weight 1.5)",
    ]
    assert why.explanation.rule.id == 3


def test_the_order_of_polygons_and_of_parcels_means_nothing():
    polygons = gpd.read_file(LAND_COVER[0])
    assert gr.fit(polygons[::-1], *LAND_COVER[1:]).rules == gr.fit(*LAND_COVER).rules
    parcels = gpd.read_file(SAMPLES / "parcels.gpkg")
    assert (
        gr.fit(parcels[::-1], "land_use", ROADS).rules == gr.fit(parcels, "land_use", ROADS).rules
    )


def test_a_run_with_a_report_searches_once_and_gives_what_fit_and_assess_give(monkeypatch):
    searches = []
    search = validated.Search
    monkeypatch.setattr(validated, "Search", lambda *given: searches.append(1) or search(*given))
    with open("job.toml", "w", encoding="utf-8") as file:
        file.write(f"training = '{LAND_COVER[0]}'\ntarget = 'land_cover'\n")
        file.write(f"[[attributes]]\nkind = 'raster'\nsource = '{SAMPLES / 'imagery.tif'}'\n")
    job = gr.run("job.toml", "out")
    assert len(searches) == 1
    assert job.model.rules == gr.fit(*LAND_COVER).rules
    assert job.assessment.overall_accuracy == gr.assess(*LAND_COVER).overall_accuracy


def test_the_default_tolerance_is_at_least_one_polygons_share():
    assert gr.fit(*LAND_COVER).record.selection.tolerance == pytest.approx(1 / 84, abs=1e-5)
    assert gr.fit(*LAND_COVER, tolerance=0).record.selection.tolerance == 0
    assert gr.fit(plots(), "cover").record.selection.tolerance < 0.004


def test_one_polygon_for_each_class_is_enough_to_learn():
    values = np.random.default_rng(0).integers(0, 100, (2, 30, 30)).astype("uint16")
    values[0, :, 15:] += 500
    write_raster("scene.tif", values, names=["signal", "noise"])
    training = layer([shapely.box(0, 0, 120, 300), shapely.box(180, 0, 300, 300)], cover=["a", "b"])
    assert gr.fit(training, "cover", [gr.Raster("scene.tif")]).reduct == ["signal"]


def test_few_polygons_do_not_excuse_errors_where_the_best_makes_none():
    values = np.random.default_rng(0).normal(0, 1, (2, 20, 120)).astype("float32")
    values[0, :, 60:] += 4.5
    values[1, :, 60:] += 50
    write_raster("scene.tif", values, names=["overlapping", "apart"])
    boxes = [shapely.box(west, 0, west + 100, 200) for west in range(0, 1200, 100)]
    training = layer(boxes, cover=["a"] * 6 + ["b"] * 6)
    model = gr.fit(training, "cover", [gr.Raster("scene.tif")])
    assert model.record.selection.tolerance < 0.01
    assert model.record.accuracy == 1
