"""Wherever maps meet, a class is what its name says."""

from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ...makers import halves, name_classes, plots, read, values_on, write_raster

ROWS, COLUMNS = np.indices((60, 60))


def class_map(path, cover, names):
    codes = {name: code for code, name in names.items()}
    return name_classes(write_raster(path, np.vectorize(codes.get)(cover).astype("uint8")), names)


def town_up_to(column):
    return np.where(ROWS >= 50, "water", np.where(column > COLUMNS, "town", "forest"))


def test_change_between_maps_that_number_their_classes_differently():
    class_map("0.tif", town_up_to(10), {1: "forest", 2: "town", 3: "water"})
    class_map("1.tif", town_up_to(14), {1: "water", 2: "forest", 5: "town"})
    class_map("2.tif", town_up_to(18), {1: "town", 2: "water", 3: "forest"})
    change = gr.change("0.tif", "1.tif", check="2.tif", output="p.tif")
    assert [(t["from"], t["to"], t["changed"]) for t in change.transitions] == [
        ("forest", "town", 200)
    ]
    assert change.transitions[0]["hits"] == change.transitions[0]["predicted"] > 180
    change.model.save("model.json")
    result = gr.classify("model.json", sources={"before": "2.tif"}, output="next.tif")
    assert result.classes["town"] == 22 * 50


def test_change_where_a_class_is_gone_and_another_is_new():
    class_map("0.tif", town_up_to(10), {1: "forest", 2: "town", 3: "water"})
    dried = np.where(ROWS >= 50, "bare", town_up_to(14))
    class_map("1.tif", dried, {1: "bare", 2: "forest", 3: "town"})
    change = gr.change("0.tif", "1.tif", output="p.tif")
    changes = {(row["from"], row["to"]): row["changed"] for row in change.transitions}
    assert changes == {("water", "bare"): 600, ("forest", "town"): 200}
    change.model.save("model.json")
    result = gr.classify("model.json", sources={"before": "1.tif"}, output="next.tif")
    assert result.classes["bare"] == 600


def test_change_between_maps_with_no_name_in_common_is_refused():
    class_map("0.tif", town_up_to(10), {1: "forest", 2: "town", 3: "water"})
    name_classes(write_raster("1.tif", read("0.tif")[:, ::-1]), {1: "Wald", 2: "Stadt", 3: "See"})
    with pytest.raises(gr.InputError, match="other legends"):
        gr.change("0.tif", "1.tif", output="p.tif")
    names = {1: "forest", 2: "town", 3: "water"}
    assert gr.change("0.tif", "1.tif", output="p.tif", class_names=names).transitions


@pytest.mark.parametrize("seed", range(3))
def test_a_model_of_change_changes_about_as_many_cells_as_did(seed):
    random = np.random.default_rng(seed)
    height = random.uniform(0, 100, (150, 150)).astype("float32")
    before = np.where(random.random(height.shape) < 0.2, 1, 2).astype("uint8")
    after = np.where(random.random(height.shape) < 0.1 - height / 1000, 1, before).astype("uint8")
    drivers = [gr.Raster(write_raster("height.tif", height))]
    maps = write_raster("0.tif", before), write_raster("1.tif", after)
    gr.classify(gr.change(*maps, drivers, output="p.tif").model, output="map.tif")
    changed = read("map.tif") != before
    assert changed.sum() == pytest.approx((after != before).sum(), rel=0.2)
    assert height[changed].mean() < 35


def test_a_class_map_as_an_attribute_is_rebound_by_name():
    training = halves()
    cover = np.where(read("scene.tif") < 500, "marsh", "rock")
    class_map("then.tif", cover, {1: "marsh", 2: "rock"})
    class_map("now.tif", cover, {1: "ice", 2: "marsh", 3: "rock"})
    gr.fit(training, "cover", [gr.Raster("then.tif", "ground")]).save("model.json")
    gr.classify("model.json", output="a.tif")
    gr.classify("model.json", sources={"ground": "now.tif"}, output="b.tif")
    np.testing.assert_array_equal(read("a.tif"), read("b.tif"))


def test_a_reference_map_with_other_codes():
    gr.classify(gr.fit(halves(), "cover", [gr.Raster("scene.tif")]), output="map.tif")
    truth = np.where(read("scene.tif") < 500, "west", "east")
    class_map("truth.tif", truth, {1: "west", 2: "east"})
    assert read("truth.tif")[0, 0] != read("map.tif")[0, 0]
    assert gr.assess("map.tif", reference="truth.tif").overall_accuracy == 1


def test_a_label_raster_takes_the_names_of_an_arcgis_table():
    halves()
    write_raster("labels.tif", np.where(read("scene.tif") < 500, 11, 42).astype("uint8"))
    table = {"VALUE": [11, 42], "COUNT": [200, 200], "CLASS_NAME": ["water", "forest"]}
    gpd.GeoDataFrame(table, geometry=[None] * 2, crs=4326).to_file("table.shp")
    Path("table.dbf").rename("labels.tif.vat.dbf")
    model = gr.fit("labels.tif", attributes=[gr.Raster("scene.tif")])
    assert gr.classify(model, output="map.tif").classes == {"water": 200, "forest": 200}


def test_a_paletted_raster_can_be_declared_a_quantity():
    path = name_classes(write_raster("r.tif", np.uint8([[1, 3]] * 2), cell=20), {1: "a", 3: "b"})
    fine = write_raster("fine.tif", np.zeros((4, 4)))
    assert set(values_on(fine, gr.Raster(path))) == {1, 3}
    assert len(set(values_on(fine, gr.Raster(path, categorical=False)))) > 2


@pytest.mark.parametrize(
    "labels", [("1", "2", "3"), ("01", "02", "10"), (0, -5, 700), ("true", "false", "maybe")]
)
def test_labels_come_back_in_their_own_type(labels):
    frame = plots()
    frame["cover"] = frame.soil.map(dict(zip(("clay", "peat", "sand"), labels, strict=True)))
    gr.fit(frame, "cover").save("model.json")
    classified = gr.classify("model.json", frame, output="out.parquet")
    assert classified.gr_class.tolist() == frame.cover.tolist()
    assert pd.read_parquet("out.parquet").gr_class.tolist() == frame.cover.tolist()


def test_boolean_labels_come_back_as_booleans():
    frame = plots().assign(cover=lambda rows: rows.height > 18)
    assert {type(v) for v in gr.classify(gr.fit(frame, "cover"), frame).gr_class.tolist()} == {bool}
