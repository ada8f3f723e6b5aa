"""Which files get a QML. tests/plugin checks what QGIS makes of it."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import geo_rough as gr

from ...makers import halves


@pytest.fixture
def model():
    return gr.fit(halves(['<b>"it\'s"', "a & b"]), "cover", [gr.Raster("scene.tif")])


def styles():
    return sorted(path.name for path in Path().glob("*.qml"))


def test_each_map_has_a_style_that_goes_with_it(model):
    gr.classify(model, output="map.tif")
    assert styles() == ["map.qml", "map_cf.qml", "map_region.qml"]
    labels = [entry.get("label") for entry in ElementTree.parse("map.qml").iter("paletteEntry")]
    assert labels == [*model.rules.classes, "unclassified"]
    gr.classify(model, output="map.tif", outputs="class")
    assert styles() == ["map.qml"]


def test_another_files_style_is_left_alone(model):
    halves().to_file("parcels.shp")
    Path("parcels.qml").write_text("mine")
    Path("unused.qml").write_text("mine")
    for output in ("parcels.gpkg", "unused.gpkg"):
        gr.classify(model, "parcels.shp", output=output)
    assert Path("parcels.qml").read_text() == Path("unused.qml").read_text() == "mine"
    assert {"parcels.gpkg.qml", "unused.gpkg.qml"} < set(styles())


def test_a_table_has_no_style(model):
    gr.classify(model, halves(), output="out.csv")
    assert not styles()


def test_a_style_goes_when_its_layer_no_longer_holds_results(model):
    gr.classify(model, halves(), output="out.gpkg")
    assert styles() == ["out.qml"]
    gr.table(halves(), "cover", [gr.Raster("scene.tif")]).save("out.gpkg")
    assert not styles()
