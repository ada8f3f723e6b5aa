"""One record says all about an output."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import rasterio

import geo_rough as gr
from geo_rough.adapters.backend import GeoBackend
from geo_rough.core.column import Column
from geo_rough.present.legends import Entry
from geo_rough.workflow.classify.layer import classify_layer, empty_fields
from geo_rough.workflow.classify.raster import classify_raster
from geo_rough.workflow.classify.request import Classification
from geo_rough.workflow.output.contents import (
    CONTENTS,
    RESULT_FIELDS,
    Content,
    MapStyle,
    outputs_help,
    value_branches,
)

from ...makers import halves

SIDES = ("first", "other")
ENTRIES = [Entry("the first class", (1, 2, 3)), Entry("another class", (4, 5, 6))]


def side_of(basis):
    return np.minimum(basis.outcomes.classes, 1)


@pytest.fixture
def model(monkeypatch):
    side = Content(
        title="Side",
        column=lambda basis: Column(side_of(basis), SIDES),
        map_style=lambda basis: MapStyle.of_entries(side_of(basis), ENTRIES),
        legend=lambda basis, name: value_branches(name, SIDES, ENTRIES),
        map_default=False,
    )
    monkeypatch.setitem(CONTENTS, "side", side)
    return gr.fit(halves(["a", "b"]), "cover", [gr.Raster("scene.tif")])


def test_a_new_record_gives_a_layer_a_field_and_a_group_in_its_style(model):
    frame = gr.classify(model, halves(["a", "b"]), output="out.gpkg")
    assert list(frame["gr_side"]) == list(frame["gr_class"].map({"a": "first", "b": "other"}))
    groups = {rule.get("label"): rule for rule in ElementTree.parse("out.qml").iter("rule")}
    filters = [rule.get("filter") for rule in groups["Side"]]
    assert filters == ["\"gr_side\" = 'first'", "\"gr_side\" = 'other'"]
    assert "gr_side" not in gr.classify(model, halves(), outputs="cf")


def test_a_new_record_gives_a_map_a_raster_with_its_style(model):
    gr.classify(model, output="map.tif")
    assert not Path("map_side.tif").exists()
    gr.classify(model, output="map.tif", outputs="side")
    with rasterio.open("map.tif") as classes, rasterio.open("map_side.tif") as sides:
        assert set(np.unique(sides.read())) >= {1, 2}
        assert np.array_equal(sides.read(), classes.read())
    entries = ElementTree.parse("map_side.qml").iter("paletteEntry")
    assert [entry.get("label") for entry in entries] == [entry.name for entry in ENTRIES]


def test_a_new_record_is_pictured_and_is_in_the_help(model):
    with GeoBackend() as backend:
        result = classify_raster(backend, model, Classification(outputs=("side",), survey=True))
    assert result.pictures["side"].title == "Side"
    assert outputs_help() == (
        "Any of class,cf,rule,region,side. "
        "By default all for a layer, and all but rule,side for a map."
    )


def test_an_earlier_result_is_known_by_its_fields_even_in_a_shapefile():
    assert {"gr_class", "gr_name", "gr_member", "gr_conflict", "gr_conflic"} < set(RESULT_FIELDS)


@pytest.mark.parametrize(
    ("learning", "options"),
    [
        ({}, {}),
        ({}, {"outputs": ("rule",), "score": 2}),
        ({}, {"score": 2, "zones": "0.3,0.6"}),
        ({}, {"score": 2, "zones": "quantile:3"}),
        ({"gain": ["x"]}, {}),
    ],
)
def test_empty_fields_have_the_names_and_types_of_real_ones(learning, options):
    frame = pd.DataFrame({"x": np.arange(12) + 0.5, "grade": np.repeat([1, 2, 3], 4)})
    model = gr.fit(frame, "grade", **learning)
    with GeoBackend() as backend:
        real = classify_layer(
            backend, model, Classification(frame, **options)
        ).classified_layer.fields
    empty = empty_fields(model, Classification(**options))
    assert list(empty) == list(real)
    for name, column in empty.items():
        assert len(column) == 0
        assert (column.gaps is None) == (real[name].gaps is None)
        if column.categories is None:
            assert column.values.dtype == real[name].values.dtype
        else:
            assert set(map(type, column.categories)) == set(map(type, real[name].categories))
