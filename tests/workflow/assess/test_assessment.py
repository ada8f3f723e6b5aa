import json

import geopandas as gpd
import numpy as np
import pytest
import shapely
from sklearn import metrics

import geo_rough as gr

from ...makers import SAMPLES, centres, command, halves, layer, plots, read, write_raster

IMAGERY = [gr.Raster(SAMPLES / "imagery.tif")]
PARCELS = SAMPLES / "parcels.gpkg", "land_use", [gr.Distance("road", SAMPLES / "roads.gpkg")]


def test_measures_equal_scikit_learns():
    found = gr.assess(*PARCELS, score="built")
    truth, mapped = found.predictions.truth, found.predictions.classes
    labels = list(range(len(found.classes)))
    assert 0.2 < found.overall_accuracy == metrics.accuracy_score(truth, mapped) < 0.9
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, mapped))
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(truth, mapped))
    assert found.f1 == pytest.approx(
        metrics.f1_score(truth, mapped, labels=labels, average="macro")
    )
    assert found.auc == pytest.approx(
        metrics.roc_auc_score(truth == 0, found.predictions.scores[0])
    )
    assert found.baseline == np.bincount(truth).max() / len(truth)
    each = metrics.precision_recall_fscore_support(
        truth, mapped, labels=labels, zero_division=np.nan
    )
    ours = found.to_frame()[["users_accuracy", "producers_accuracy", "f1", "rows"]]
    np.testing.assert_allclose(ours.to_numpy(float).T, each)
    matrix = found.to_frame("confusion")
    assert (matrix.index.name, matrix.columns.name) == ("reference", "map")
    np.testing.assert_array_equal(
        matrix, metrics.confusion_matrix(truth, mapped, labels=[*labels, -1])[:-1]
    )
    for parts in (found.regions, found.cf_bands):
        assert sum(part["rows"] for part in parts) <= found.rows
    right = sum(part["rows"] * (part["accuracy"] or 0) for part in found.regions)
    assert right == pytest.approx((truth == mapped).sum())


def patches(seed):
    """100 squares, each with its own colour and a random label."""
    random = np.random.default_rng(seed)
    colours = random.uniform(0, 1000, (3, 10, 10)).repeat(6, axis=1).repeat(6, axis=2)
    write_raster("scene.tif", (colours + random.normal(0, 1, colours.shape)).astype("float32"))
    boxes = [
        shapely.box(x, y, x + 60, y + 60) for x in range(0, 600, 60) for y in range(0, 600, 60)
    ]
    return layer(boxes, cover=random.permutation(["a", "b"] * 50))


@pytest.mark.filterwarnings("ignore::geo_rough.DataWarning")
def test_labels_shuffled_between_polygons_give_chance_accuracy():
    honest = [gr.assess(patches(s), "cover", [gr.Raster("scene.tif")]) for s in range(3)]
    assert "each of 100 training polygons" in honest[0].method
    assert 0.4 < np.mean([each.overall_accuracy for each in honest]) < 0.6
    cells = gr.table(patches(0), "cover", [gr.Raster("scene.tif")]).to_frame()
    assert gr.assess(cells, "cover").overall_accuracy > 0.9


@pytest.mark.filterwarnings("ignore::geo_rough.DataWarning")
def test_an_attribute_built_from_the_labels_is_measured_again_in_each_fold():
    random = np.random.default_rng(0)
    places = random.uniform(0, 5000, (150, 2)).repeat(2, axis=0) + random.normal(0, 0.5, (300, 2))
    twins = layer(shapely.points(places), use=random.choice(["a", "b"], 150).repeat(2))
    twins.to_file("twins.gpkg")
    leaky = [gr.Nearest("twin", "twins.gpkg", field="use")]
    assert gr.fit("twins.gpkg", "use", leaky).record.accuracy > 0.95
    assert gr.assess("twins.gpkg", "use", leaky).overall_accuracy < 0.65


def test_a_class_in_one_polygon_is_not_validated():
    training = gpd.read_file(SAMPLES / "training.gpkg")
    training = training.drop(training.index[training.land_cover == "water"][1:])
    found = gr.assess(training, "land_cover", IMAGERY)
    (water,) = (row for row in found.classes if row["class"] == "water")
    assert water["producers_accuracy"] is water["users_accuracy"] is None
    assert "one training polygon" in water["note"]
    assert "n/a" in str(found)
    assert sum(row["hectares"] for row in found.classes) == pytest.approx(1600, rel=0.01)
    with pytest.raises(gr.InputError, match="at least two training polygons"):
        gr.assess(halves(), "cover", [gr.Raster("scene.tif")])


def test_a_sweep_trades_rules_for_accuracy():
    sweep = gr.assess(*PARCELS, sweep=True).to_frame("sweep")
    assert sweep.beta.nunique() == 4
    for _, rows in sweep.groupby("beta"):
        assert rows.rules.iloc[-1] < rows.rules.iloc[0]


@pytest.fixture
def mapped():
    model = gr.fit(SAMPLES / "training.gpkg", "land_cover", IMAGERY)
    gr.classify(model, output="map.tif")
    chosen = np.random.default_rng(0).choice(160_000, 1500, replace=False)
    truth = read(SAMPLES / "true_cover.tif").ravel()
    names = np.array(model.rules.class_names)[truth[chosen] - 1]
    points = gpd.GeoDataFrame({"seen": names}, geometry=centres("map.tif").array[chosen])
    return model, points, np.mean(read("map.tif").ravel()[chosen] == truth[chosen])


def test_a_model_and_its_map_against_a_reference(mapped):
    model, points, accuracy = mapped
    points = points.assign(seen=points.seen.str.upper()).to_crs(4326)
    for subject in (model, "map.tif"):
        found = gr.assess(subject, "seen", reference=points, probability_sample=True)
        assert (found.rows, found.overall_accuracy) == (1500, accuracy)
        assert found.regions[0]["accuracy"] > accuracy
        true_areas = np.bincount(read(SAMPLES / "true_cover.tif").ravel())[1:] / 100
        for row, area in zip(found.area_adjusted["classes"], true_areas, strict=True):
            assert abs(row["hectares"] - area) < 2 * row["hectares_margin"] < 60


def test_a_reference_with_another_legend_is_refused(mapped):
    model, points, _ = mapped
    with pytest.raises(gr.InputError, match="forest"):
        gr.assess(model, "seen", reference=points.assign(seen=points.seen.str[::-1]))


def test_the_command_gives_pythons_figures():
    plots().to_csv("plots.csv", index=False)
    printed = json.loads(command("assess plots.csv --target cover --folds 3 --json").stdout)
    assert printed == gr.assess("plots.csv", "cover", folds=3).to_dict()
    assert (
        "no geometry"
        in command("assess plots.csv --target cover --block-size 9", fails=True).output
    )
