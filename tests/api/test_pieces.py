"""What one function returns, the others take."""

import os
import subprocess
import sys
from pathlib import Path

import dask.dataframe
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio

import geo_rough as gr
from geo_rough.estimators import RuleClassifier

SAMPLES = Path(__file__).parents[2] / "sample_layers"
ROAD = gr.Distance("road", SAMPLES / "roads.gpkg")
SOIL = gr.Zone("soil", SAMPLES / "soils.gpkg")
IMAGERY = gr.Raster(SAMPLES / "imagery.tif")
CELLS = (SAMPLES / "training.gpkg", "land_cover", [IMAGERY, ROAD, SOIL])
PARCELS = (SAMPLES / "parcels.gpkg", "land_use", [IMAGERY, ROAD, gr.Area()])
RATINGS = pd.CategoricalDtype(["poor", "fair", "good", "superb"], ordered=True)
SOILS = pd.CategoricalDtype(["stony", "sand", "peat", "loam"], ordered=True)


def plots():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "height": chance.integers(0, 30, 300) + 0.5,
            "soil": chance.choice(["clay", "sand", "peat"], 300),
        },
        index=pd.Index([f"plot {number}" for number in range(300, 0, -1)], name="plot"),
    )
    tall = frame.height + chance.normal(0, 2, 300) > 12
    frame["cover"] = np.where(frame.soil == "peat", "marsh", np.where(tall, "wood", "scrub"))
    return frame


def sites():
    """Neither the ratings nor the soils are in the order of the alphabet."""
    soil = pd.Categorical(["stony", "sand", "loam"] * 20, dtype=SOILS)
    rating = pd.Categorical(["poor", "fair", "good"] * 20, dtype=RATINGS)
    return pd.DataFrame({"soil": soil, "rating": rating})


def pixels(path):
    with rasterio.open(path) as raster:
        return raster.read()


@pytest.mark.parametrize("layers", [CELLS, PARCELS], ids=["cells", "features"])
def test_a_table_gives_what_its_layers_give(layers):
    table = gr.table(*layers, sample=1500)
    gr.fit(table).save("of_table.json")
    gr.fit(*layers, sample=1500).save("of_layers.json")
    assert Path("of_table.json").read_text("utf-8") == Path("of_layers.json").read_text("utf-8")
    assert gr.assess(table, folds=2).to_dict() == gr.assess(*layers, sample=1500, folds=2).to_dict()
    assert gr.analyze(table) == gr.analyze(*layers, sample=1500)
    pd.testing.assert_frame_equal(gr.approximate(table), gr.approximate(*layers, sample=1500))


def test_a_table_still_maps_from_another_working_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(SAMPLES)
    table = gr.table("training.gpkg", "land_cover", [gr.Raster("imagery.tif")], sample=1500)
    monkeypatch.chdir(tmp_path)
    layers = (SAMPLES / "training.gpkg", "land_cover", [IMAGERY])
    gr.classify(gr.fit(table), output="of_table.tif")
    gr.classify(gr.fit(*layers, sample=1500), output="of_layers.tif")
    assert (pixels("of_table.tif") == pixels("of_layers.tif")).all()
    gr.approximate(table, output="regions_of_table.tif")
    gr.approximate(*layers, sample=1500, output="regions_of_layers.tif")
    assert (pixels("regions_of_table.tif") == pixels("regions_of_layers.tif")).all()


def test_the_layer_of_a_table_is_not_written_over():
    plots().to_csv("plots.csv", index=False)
    with pytest.raises(gr.InputError, match="also an input"):
        gr.approximate(gr.table("plots.csv", "cover"), output="plots.csv")


def test_a_table_keeps_its_labels_out_of_the_folds():
    parcels = gpd.read_file(SAMPLES / "parcels.gpkg")
    layers = (parcels, "land_use", [gr.Zone("own", parcels, field="land_use"), gr.Area()])
    expected = gr.assess(*layers, folds=2).overall_accuracy
    assert gr.assess(gr.table(*layers), folds=2).overall_accuracy == expected < 0.9


def test_a_table_outlives_changes_to_its_frame():
    frame = plots()
    table = gr.table(frame, "cover")
    frame.sort_values("height", inplace=True)
    pd.testing.assert_frame_equal(gr.approximate(table), gr.approximate(plots(), "cover"))


def test_a_table_from_a_frame_gives_what_the_frame_gives():
    table = gr.KnowledgeTable.from_frame(plots(), "cover")
    assert gr.fit(table).rules == gr.fit(plots(), "cover").rules
    assert gr.assess(table).to_dict() == gr.assess(plots(), "cover").to_dict()
    assert gr.analyze(table) == gr.analyze(plots(), "cover")


def test_a_table_from_a_geoframe_is_validated_in_blocks():
    parcels = gpd.read_file(SAMPLES / "parcels.gpkg")[["land_use", "geometry"]]
    parcels["size"] = parcels.area
    table = gr.KnowledgeTable.from_frame(parcels, "land_use")
    assert gr.assess(table).to_dict() == gr.assess(parcels, "land_use").to_dict()


def test_rows_that_are_taken_give_what_those_rows_give():
    frame = plots()
    dry = (frame.soil != "peat").to_numpy()
    table = gr.table(frame, "cover").take(dry)
    model = gr.fit(table)
    assert model.rules == gr.fit(frame[dry], "cover").rules
    assert gr.assess(table).to_dict() == gr.assess(frame[dry], "cover").to_dict()
    assert gr.analyze(table) == gr.analyze(frame[dry], "cover")
    with pytest.raises(gr.InputError, match="does not remember its training data"):
        gr.recount(model, "IF height > 12 THEN wood")


def test_only_the_selected_attributes_are_used():
    model = gr.fit(gr.table(*PARCELS).select(["road"]))
    assert model.names == list(model.sources) == ["road"]
    assert model.rules == gr.fit(SAMPLES / "parcels.gpkg", "land_use", [ROAD]).rules


def test_merged_rows_count_as_many():
    table = gr.table(plots(), "cover")
    merged = table.merged()
    assert len(merged) < len(table)
    repeated = merged.to_frame().iloc[np.repeat(np.arange(len(merged)), merged.counts)]
    assert gr.fit(merged).rules == gr.fit(repeated, "cover").rules
    assert gr.analyze(merged) == gr.analyze(table)
    assert gr.assess(merged).to_dict() == gr.assess(repeated, "cover").to_dict()


def test_merged_places_are_not_validated():
    with pytest.raises(gr.InputError, match="lost their places"):
        gr.assess(gr.table(*CELLS, sample=500).discretized().merged())


def test_a_model_of_a_discretized_table_reads_numbers():
    table = gr.table(plots(), "cover").discretized({"height": [5, 20]})
    model = gr.fit(table.take(np.arange(200)))
    assert model.rules == gr.fit(plots()[:200], "cover", breaks={"height": [5, 20]}).rules
    assert gr.classify(model, table).gr_class.equals(gr.classify(model, plots()).gr_class)
    assert gr.analyze(table).dependency == table.dependency()
    assert gr.approximate(table).gr_member.notna().all()


def test_validating_a_discretized_table_says_that_it_may_flatter():
    with pytest.warns(gr.DataNote, match="height was cut into bins before"):
        gr.assess(gr.table(plots(), "cover").discretized())


def test_a_quantity_of_one_bin_gets_no_cuts_later():
    table = gr.table(plots(), "cover").discretized({"height": []})
    assert gr.fit(table).reduct == ["soil"]
    assert gr.analyze(table).dependency == table.dependency()
    assert gr.approximate(table).gr_member.notna().all()


def test_counted_granules_give_a_model_of_the_rasters():
    labels = SAMPLES / "true_cover.tif"
    granules = gr.granule_counts(labels, [IMAGERY], sample=2000)
    model = gr.fit(granules, max_rules=10)
    assert model.record.rows == 400 * 400
    assessment = gr.assess(model, reference=labels)
    assert assessment.overall_accuracy == pytest.approx(model.record.accuracy, abs=1e-4)
    with pytest.raises(gr.InputError, match="lost their places"):
        gr.assess(granules)


@pytest.mark.parametrize("function", [gr.fit, gr.assess, gr.analyze, gr.approximate])
@pytest.mark.parametrize(
    "argument", [{"target": "cover"}, {"attributes": ["soil"]}, {"breaks": {"height": [5]}}]
)
def test_a_table_takes_no_table_options(function, argument):
    with pytest.raises(gr.InputError, match=f"`{next(iter(argument))}` is for building"):
        function(gr.table(plots(), "cover"), **argument)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda table: table.without_decision(), "no classes"),
        (lambda table: table.take(table.members("wood")), "only one class"),
        (lambda table: table.take(np.arange(0)), "no rows"),
        (lambda table: table.select([]), "no attributes"),
    ],
)
def test_a_table_with_nothing_to_learn_is_refused(change, problem):
    with pytest.raises(gr.InputError, match=problem):
        gr.fit(change(gr.table(plots(), "cover")))


def test_the_frame_of_a_table_is_classified_as_its_layer_is():
    table = gr.table(*PARCELS)
    model = gr.fit(table)
    fields = ["gr_class", "gr_cf", "gr_rule", "gr_region"]
    expected = gr.classify(model, PARCELS[0]).iloc[table.ids].reset_index()[fields]
    lazy = dask.dataframe.from_pandas(table.to_frame(), npartitions=2)
    assert gr.classify(model, table.to_frame())[fields].equals(expected)
    assert gr.classify(model, table)[fields].equals(expected)
    assert gr.classify(model, lazy).compute().gr_rule.tolist() == expected.gr_rule.tolist()
    of_layer = gr.why(model, PARCELS[0], row=table.ids[2] + 1)
    assert gr.why(model, table, row=3).values == of_layer.values
    with pytest.raises(gr.InputError, match="takes no `sources`"):
        gr.classify(model, table, sources={"road": SAMPLES / "rivers.gpkg"})


def test_the_frame_of_cells_is_classified_as_in_training():
    table = gr.table(*CELLS, sample=1500)
    model = gr.fit(table)
    classified = gr.classify(model, table.to_frame())
    right = classified.gr_class == classified.land_cover
    assert round(right.mean(), 4) == model.record.accuracy


def test_a_renamed_field_is_read_under_either_name():
    table = gr.table(plots(), "cover", [gr.Field("canopy", field="height"), "soil"])
    model = gr.fit(table)
    assert gr.classify(model, table).gr_class.equals(gr.classify(model, plots()).gr_class)


def test_rules_stand_for_a_model():
    model = gr.fit(plots(), "cover")
    expected = gr.classify(model, plots())
    pd.testing.assert_frame_equal(gr.classify(model.rules, plots()), expected)
    parsed = gr.Rules.parse(str(model.rules))
    matched = expected[expected.gr_region != "partial"]
    assert gr.classify(parsed, matched).gr_class.equals(matched.gr_class)
    assert str(gr.why(model.rules, plots(), row=4)) == str(gr.why(model, plots(), row=4))
    assert gr.assess(model.rules, "cover", reference=plots()).rows == 300


def test_some_of_the_rules_keep_their_numbers():
    rules = gr.Rules.parse(
        "IF height > 20 THEN wood (CF 0.6)\nIF height > 10 THEN scrub\nIF height <= 10 THEN grass"
    )
    frame = pd.DataFrame({"height": [25.0, 5.0]})
    classified = gr.classify(rules.certain(), frame)
    assert classified.gr_class.tolist() == ["scrub", "grass"]
    assert classified.gr_rule.tolist() == [2, 3]
    assert gr.why(rules.certain(), frame, row=2).explanation.rule.id == 3
    with pytest.raises(gr.InputError, match="no rules"):
        gr.classify(rules.picked([]), frame)


@pytest.mark.parametrize("labels", [("marsh", "scrub", "wood"), (30, 7, 12)])
def test_a_fitted_estimator_stands_for_a_model(labels):
    frame = plots()
    cover = frame.pop("cover").map(dict(zip(["marsh", "scrub", "wood"], labels, strict=True)))
    estimator = RuleClassifier().fit(frame, cover)
    classified = gr.classify(estimator, frame)
    assert classified.gr_class.tolist() == estimator.predict(frame).tolist()
    assert "gr_name" not in classified
    assert gr.infer(estimator, {"soil": "peat", "height": 3}).decision == labels[0]
    assert gr.why(estimator, frame, row=1).values["soil"] == frame.soil.iloc[0]


def test_an_estimator_of_ordered_classes_gives_its_own_labels():
    frame = pd.DataFrame({"depth": [1.5, 2.5, 3.5] * 20})
    rating = sites().rating
    estimator = RuleClassifier(gain="depth").fit(frame, rating)
    assert gr.classify(estimator, frame).gr_class.tolist() == rating.tolist()


def test_what_holds_no_rules_is_no_model():
    with pytest.raises(gr.InputError, match="has no rules"):
        gr.classify(RuleClassifier(), plots())
    with pytest.raises(gr.InputError, match="not DataFrame"):
        gr.classify(plots(), plots())


def test_classifying_does_not_import_scikit_learn():
    script = (
        "import sys, pandas, geo_rough as gr\n"
        "gr.classify(gr.Rules.parse('IF a > 1 THEN b'), pandas.DataFrame({'a': [2]}))\n"
        "print('sklearn' in sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": str(SAMPLES.parent)}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"False"
    )


def test_frames_keep_their_index():
    frame = plots()
    frame.iloc[1, 2] = None
    table = gr.table(frame, "cover")
    labelled = frame.dropna()
    assert table.to_frame().index.identical(labelled.index)
    assert table.take([5, 2]).to_frame().height.equals(labelled.height.iloc[[5, 2]])
    assert gr.KnowledgeTable.from_frame(frame, "cover").to_frame().index.identical(labelled.index)
    assert gr.classify(gr.fit(table), frame).index.identical(frame.index)
    assert gr.approximate(table).index.identical(frame.index)


def test_a_series_of_shapes_keeps_its_index():
    shapes = gpd.read_file(SAMPLES / "parcels.gpkg").geometry[::-7]
    model = gr.fit(SAMPLES / "parcels.gpkg", "land_use", [ROAD])
    assert gr.classify(model, shapes).index.equals(shapes.index)


def test_an_ordered_target_keeps_its_order():
    frame = sites()
    table = gr.table(frame, "rating")
    assert table.classes == ("poor", "fair", "good")
    assert gr.KnowledgeTable.from_frame(frame, "rating").classes == table.classes
    pd.testing.assert_frame_equal(table.to_frame(), frame)
    for model in (gr.fit(frame, "rating"), gr.fit(table)):
        assert model.rules.classes == table.classes
        assert gr.classify(model, frame).gr_class.equals(frame.rating)
    lazy = gr.classify(model, dask.dataframe.from_pandas(frame, npartitions=2))
    assert lazy.gr_class.dtype == RATINGS
    assert lazy.compute().gr_class.equals(frame.rating)
    assert gr.assess(frame, "rating").mean_rank_error == 0


def test_a_typed_order_goes_before_that_of_the_target():
    model = gr.fit(sites(), "rating", order=["good", "fair", "poor"])
    assert model.rules.classes == ("good", "fair", "poor")
    assert not isinstance(gr.classify(model, sites()).gr_class.dtype, pd.CategoricalDtype)


def test_an_ordered_criterion_needs_no_typed_order():
    typed = {"gain": ["soil=stony,sand,loam"], "order": ["poor", "fair", "good"]}
    text = sites().astype(str)
    model = gr.fit(sites(), "rating", gain=["soil"])
    assert model.rules == gr.fit(text, "rating", **typed).rules
    assert gr.analyze(sites(), "rating", gain="soil") == gr.analyze(text, "rating", **typed)
    assert gr.assess(gr.table(sites(), "rating"), gain=["soil"]).overall_accuracy == 1
    classified = gr.classify(model, sites())
    assert (classified.gr_lower <= classified.gr_upper).all()


def test_the_intervals_of_a_cut_keep_their_order():
    frame = plots()[["height"]]
    frame["band"] = pd.cut(frame.height, [0, 5, 10, 30])
    assert gr.classify(gr.fit(frame, "band"), frame).gr_class.equals(frame.band)
