import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import rasterio

import geo_rough as gr
from geo_rough.spatial.kinds import KINDS

from ...makers import SAMPLES, halves, plots, read, scatter, write_raster

STORED = SAMPLES.parent / "tests/stored"


def test_every_kind_survives_saving():
    scatter(0, 60).to_file("v.gpkg")
    write_raster("r.tif", np.random.default_rng(0).integers(1, 4, (2, 60, 60)).astype("uint8"))
    attributes = [
        *(gr.Field("f", field="kind"), gr.Area(bins=3), gr.Length(weight=2), gr.Compactness()),
        *(
            kind(kind.kind, "v.gpkg", where="kind = 'a'")
            for kind in (gr.Distance, gr.Direction, gr.Inside, gr.Share, gr.Relation)
        ),
        *(kind(kind.kind, "v.gpkg", field="kind") for kind in (gr.Nearest, gr.Zone, gr.Neighbours)),
        *(kind(kind.kind, "v.gpkg", radius=40) for kind in (gr.Count, gr.LineLength)),
        *(kind(kind.kind, "r.tif", band=2) for kind in (gr.Band, gr.Slope, gr.Aspect, gr.Focal)),
        gr.ClassDistance("c", "r.tif", value=[1, 2], breaks=[5], labels=["at", "off"]),
        gr.NormalizedDifference("n", "r.tif", other="r.tif", bands=[1, 2]),
        gr.Raster("r.tif", zonal="max"),
    ]
    assert {attribute.kind for attribute in attributes} == set(KINDS)
    parcels = scatter(1, 80).assign(use=np.arange(80) % 3)
    model = gr.fit(parcels, "use", attributes)
    model.save("model.json")
    loaded = gr.load("model.json")
    assert loaded == model
    assert gr.classify(loaded, parcels).equals(gr.classify(model, parcels))


def test_the_same_input_gives_the_same_file():
    for name in ("a.json", "b.json"):
        gr.fit(plots(), "cover").save(name)
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_a_model_finds_its_sources_after_the_project_moves():
    training = halves()
    Path("project").mkdir()
    gr.fit(training, "cover", [gr.Raster(shutil.move("scene.tif", "project"))]).save(
        "project/models/m.json"
    )
    shutil.move("project", "elsewhere")
    gr.classify("elsewhere/models/m.json", output="map.tif")
    assert read("map.tif")[0, [0, -1]].tolist() == [2, 1]


def test_a_source_in_memory_must_be_given_again():
    training = halves()
    gr.fit(training, "cover", [gr.Distance("well", training[:1])]).save("model.json")
    with pytest.raises(gr.InputError, match="'well' was in memory"):
        gr.classify("model.json", training)
    assert gr.classify(
        "model.json", training, sources={"well": training[1:]}
    ).gr_class.tolist() == ["east", "west"]


def released_outcomes(name):
    """Return the class, rule and region that version 0.2.0 gave each row, with a stored model."""
    by_row = {}
    with (STORED / "outcomes_in_0.2.0.csv").open(newline="") as file:
        for line in csv.DictReader(file):
            if line["model"] == f"format_{name}":
                outcome = (line["class"], int(line["rule"]), line["region"])
                by_row |= dict.fromkeys(map(int, line["rows"].split()), outcome)
    return [by_row[row] for row in range(len(by_row))]


@pytest.mark.parametrize(
    ("name", "layer"), [("1", "parcels"), ("2_vote", "parcels"), ("2_dominance", "sites")]
)
def test_a_stored_model_still_opens(name, layer):
    model = gr.load(STORED / f"model_format_{name}.json")
    classified = gr.classify(model, SAMPLES / f"{layer}.gpkg")
    outcomes = zip(classified.gr_class, classified.gr_rule, classified.gr_region, strict=True)
    assert list(outcomes) == released_outcomes(name)
    labelled = classified.dropna(subset=model.target)
    accuracy = (labelled.gr_class == labelled[model.target]).mean()
    assert accuracy == pytest.approx(model.record.accuracy, abs=1e-4)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:200], "not a whole model file"),
        (lambda text: "[" * 100_000, "not a whole model file"),
        (lambda text: "[1]", "not a geo_rough model"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "upgrade geo_rough"),
        (lambda text: text.replace('"above": 18', '"above": 11'), "not on that attribute's scale"),
        (
            lambda text: text.replace('"kind": "field"', '"kind": "os.system"'),
            "no kind 'os.system'",
        ),
        (lambda text: text.replace('"beta": 0.05', '"beta": NaN'), "must be a number"),
    ],
)
def test_a_damaged_model_gives_a_clear_error(edit, message):
    gr.fit(plots(), "cover").save("model.json")
    Path("model.json").write_text(edit(Path("model.json").read_text()))
    with pytest.raises(gr.ModelError, match=message):
        gr.load("model.json")


def test_no_single_edit_causes_a_traceback():
    gr.fit(plots(), "cover").save("model.json")
    data = json.loads(Path("model.json").read_text())
    refused = 0

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key])

    for node, key in list(places(data)):
        original = node[key]
        for node[key] in (None, "x", -1, 1e30, [], {}):
            Path("edited.json").write_text(json.dumps(data))
            try:
                model = gr.load("edited.json")
                assert len(gr.classify(model, plots(3))) == 3
                assert model.summary() and str(model.rules)
            except gr.InputError:
                refused += 1
        node[key] = original
    assert refused > 400


def test_the_slopes_of_a_format_2_model_keep_their_unit():
    feet = {"crs": "EPSG:2249", "transform": rasterio.Affine(10, 0, 760_000, 0, -10, 2_960_000)}
    heights = np.tile(np.cumsum(np.repeat([1.0, 3.0], 10)), (20, 1))
    write_raster("dem.tif", heights, **feet)
    write_raster("labels.tif", np.tile(np.repeat([1, 2], 10), (20, 1)).astype("uint8"), **feet)
    as_released = gr.fit("labels.tif", attributes=[gr.Slope("s", "dem.tif", z_factor=1)])
    gr.classify(as_released, output="wanted.tif")
    as_released.save("model.json")
    data = json.loads(Path("model.json").read_text())
    del data["attributes"][0]["z_factor"]
    for version, is_same in ((2, True), (3, False)):
        Path("model.json").write_text(json.dumps(data | {"version": version}))
        gr.load("model.json").save("saved_again.json")
        gr.classify("saved_again.json", output="map.tif")
        assert np.array_equal(read("map.tif"), read("wanted.tif")) == is_same
