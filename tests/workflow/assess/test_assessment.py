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
    assessment = gr.assess(*PARCELS, score="built")
    truth = assessment.predictions.truth
    mapped = assessment.predictions.classes
    labels = list(range(len(assessment.classes)))
    assert 0.2 < assessment.overall_accuracy == metrics.accuracy_score(truth, mapped) < 0.9
    assert assessment.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(truth, mapped)
    )
    assert assessment.kappa == pytest.approx(metrics.cohen_kappa_score(truth, mapped))
    assert assessment.f1 == pytest.approx(
        metrics.f1_score(truth, mapped, labels=labels, average="macro")
    )
    assert assessment.auc == pytest.approx(
        metrics.roc_auc_score(truth == 0, assessment.predictions.scores[0])
    )
    assert assessment.baseline == np.bincount(truth).max() / len(truth)
    theirs = metrics.precision_recall_fscore_support(
        truth, mapped, labels=labels, zero_division=np.nan
    )
    ours = assessment.to_frame()[["users_accuracy", "producers_accuracy", "f1", "rows"]]
    np.testing.assert_allclose(ours.to_numpy(float).T, theirs)
    matrix = assessment.to_frame("confusion")
    assert (matrix.index.name, matrix.columns.name) == ("reference", "map")
    np.testing.assert_array_equal(
        matrix, metrics.confusion_matrix(truth, mapped, labels=[*labels, -1])[:-1]
    )
    assert sum(region["rows"] for region in assessment.regions) == assessment.rows == len(truth)
    with_cf = np.count_nonzero(~np.isnan(assessment.predictions.cf))
    assert sum(band["rows"] for band in assessment.cf_bands) == with_cf > 0
    right = sum(part["rows"] * (part["accuracy"] or 0) for part in assessment.regions)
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
    assert 0.4 < np.mean([assessment.overall_accuracy for assessment in honest]) < 0.6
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


def test_blocks_of_a_given_size_stay_in_one_fold():
    """Each of 36 squares of 100 m has ten points, with one tone and one random label."""
    random = np.random.default_rng(0)
    corners = 100 * np.indices((6, 6)).reshape(2, -1).T
    places = corners.repeat(10, axis=0) + random.uniform(5, 95, (360, 2))
    tones = np.arange(36).repeat(10)
    uses = random.permutation(["a", "b"] * 18).repeat(10)
    layer(shapely.points(places), tone=tones, use=uses).to_file("points.gpkg")
    options = {"categorical": ["tone"], "min_support": 2}
    by_square = gr.assess("points.gpkg", "use", block_size=100, **options)
    assert by_square.method.endswith("with each of 36 spatial blocks in one fold")
    assert by_square.rows == 360
    # A tone that is held out whole has no rule, while smaller blocks let it leak into training.
    assert by_square.overall_accuracy < 0.6
    assert gr.assess("points.gpkg", "use", block_size=10, **options).overall_accuracy > 0.95
    printed = command("assess points.gpkg --target use --categorical tone --block-size 200").stdout
    assert "each of 9 spatial blocks" in printed


def test_a_class_in_one_polygon_is_not_validated():
    training = gpd.read_file(SAMPLES / "training.gpkg")
    training = training.drop(training.index[training.land_cover == "water"][1:])
    assessment = gr.assess(training, "land_cover", IMAGERY)
    (water,) = (row for row in assessment.classes if row["class"] == "water")
    assert water["producers_accuracy"] is water["users_accuracy"] is None
    assert "one training polygon" in water["note"]
    assert "n/a" in str(assessment)
    assert sum(row["hectares"] for row in assessment.classes) == pytest.approx(1600, rel=0.01)
    with pytest.raises(gr.InputError, match="at least two training polygons"):
        gr.assess(halves(), "cover", [gr.Raster("scene.tif")])


def test_a_sweep_trades_rules_for_accuracy():
    polygons = SAMPLES / "training.gpkg"
    sweep = gr.assess(polygons, "land_cover", IMAGERY, sweep=True).to_frame("sweep")
    assert sweep.rules.is_monotonic_increasing
    assert sweep.accuracy.iloc[-1] > sweep.accuracy.iloc[0]
    sweep = gr.assess(*PARCELS, sweep=True, method="covering").to_frame("sweep")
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
        assessment = gr.assess(subject, "seen", reference=points, probability_sample=True)
        assert (assessment.rows, assessment.overall_accuracy) == (1500, accuracy)
        assert assessment.regions[0]["accuracy"] > accuracy
        true_areas = np.bincount(read(SAMPLES / "true_cover.tif").ravel())[1:] / 100
        for row, area in zip(assessment.area_adjusted["classes"], true_areas, strict=True):
            assert abs(row["hectares"] - area) < 2 * row["hectares_margin"] < 60


def test_a_finished_map_of_two_classes_is_scored_by_its_cf():
    squares = [shapely.box(x, 0, x + 100, 100) for x in range(0, 500, 100)]
    classes = ["no", "no", "event", "event", None]
    regions = ["positive", "boundary", "boundary", "positive", "unclassified"]
    cf = [1, 0.6, 0.7, 0.95, None]
    layer(squares, gr_class=classes, gr_cf=cf, gr_region=regions).to_file("map.gpkg")
    reference = layer(shapely.centroid(squares), seen=["no", "event", "no", "event", "no"])
    assessment = gr.assess("map.gpkg", "seen", reference=reference)
    assert (assessment.overall_accuracy, assessment.unclassified) == (0.4, 0.2)
    assert [region["rows"] for region in assessment.regions] == [2, 2, 0, 1]
    scores = [0, 0.4, 0.7, 0.95, 0.5]
    assert assessment.event == "event"
    assert assessment.auc == pytest.approx(metrics.roc_auc_score(reference.seen == "event", scores))
    assert assessment.zones == []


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
