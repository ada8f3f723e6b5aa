"""Suitability, susceptibility and change, on the sample layers."""

import geopandas as gpd
import numpy as np
import pytest
import shapely

import geo_rough as gr

from ...makers import SAMPLES, command, layer, plots, read

SLOPE = gr.Slope("slope", SAMPLES / "elevation.tif")


def test_a_suitability_map_has_bounds_and_conflicts():
    run = gr.run(SAMPLES / "suitability.toml", "out")
    rating, low, high, conflict = (
        read(f"out/rating{end}.tif") for end in ("", "_lower", "_upper", "_conflict")
    )
    assert run.model.rules.classes == ("poor", "fair", "good")
    assert "THEN at least fair" in str(run.model.rules)
    rated = rating < 254
    assert ((low > high) == conflict)[rated].all()
    assert ((low <= rating) & (rating <= high))[rated & (conflict == 0)].all()
    assert run.result.conflicts == (conflict == 1).sum()
    assessment = run.assessment
    steps = np.abs(assessment.predictions.truth - assessment.predictions.classes)
    assert 0 < assessment.mean_rank_error == steps[assessment.predictions.classes >= 0].mean() < 0.3
    assert gr.load("out/model.json").rules.rules == run.model.rules.rules


def test_classes_of_text_need_an_order():
    with pytest.raises(gr.InputError, match="low to high"):
        gr.fit(plots(), "cover", gain=["height"])
    with pytest.raises(gr.InputError, match="each of these once"):
        gr.fit(plots(), "cover", gain=["height"], order=["field", "forest"])


def test_the_rows_that_break_dominance():
    frame = (
        plots(6).assign(height=[1.5, 2, 3, 4, 5, 6], cover=[1, 1, 3, 2, 3, 3]).drop(columns="soil")
    )
    analysis = gr.analyze(frame, "cover", gain=["height"])
    assert [row["row"] for row in analysis.violations] == [3, 4]
    assert analysis.dependency == 4 / 6


def test_the_background_is_seeded_inside_the_area_and_apart_from_events():
    events = gpd.read_file(SAMPLES / "landslides.gpkg")
    area = layer([shapely.box(0, 0, 4000, 2000)])
    options = {"presence": True, "background": 300, "exclusion": 120, "mask": area}
    table, again = (gr.table(events, None, [SLOPE], **options) for _ in range(2))
    np.testing.assert_array_equal(table.locations, again.locations)
    background = shapely.points(table.locations[table.outcomes() == 0])
    assert len(set(background)) == 300
    assert shapely.within(background, area.geometry[0]).all()
    assert 120 < shapely.distance(background, events.union_all()).min() < 135
    with pytest.raises(gr.InputError, match="lower the exclusion"):
        gr.table(events, None, [SLOPE], presence=True, exclusion=9000)


def test_zones_are_cut_from_the_score_and_hold_the_events():
    run = gr.run(SAMPLES / "susceptibility.toml", "out")
    score, zone = (read(f"out/landslides_{name}.tif") for name in ("score", "zone"))
    scored = zone < 255
    cuts = np.float32(run.result.zone_bins.breaks)
    assert len(np.unique(score)) > 200
    assert (np.digitize(score, cuts, right=True) + 1 == zone)[scored].all()
    zones = run.assessment.to_frame("zones")
    assert zones.zone.tolist() == ["very low", "low", "moderate", "high", "very high"]
    np.testing.assert_allclose(zones.hectares, np.bincount(zone[scored])[1:] / 100, rtol=0.01)
    assert zones.ratio.iloc[0] < 0.5 < 2 < zones.ratio.iloc[-1]
    assert run.assessment.auc > 0.75


def test_a_layer_gets_scores_and_the_users_zones():
    plots().to_csv("plots.csv", index=False)
    command("fit plots.csv --target cover -o model.json")
    classified = gr.classify("model.json", "plots.csv", score="forest", zones=[0.5])
    assert (
        classified.gr_zone.tolist() == np.where(classified.gr_score > 0.5, "high", "low").tolist()
    )
    assert classified.groupby("cover").gr_score.mean().idxmax() == "forest"
    assert (
        "forest" in command("classify model.json plots.csv --score x -o o.csv", fails=True).output
    )
