"""A mosaic has the cells that `classify` gives for the whole scene, with the same options."""

from pathlib import Path

import numpy as np
import pytest
import rasterio

import geo_rough as gr
from geo_rough.workflow.classify import mosaic
from geo_rough.workflow.classify.tiler import Tiler

from ...makers import halves, write_raster

BLOCK = 32


@pytest.fixture
def model(monkeypatch):
    """Write a speckled scene of 60 x 50 cells, both whole and in four unequal parts."""
    monkeypatch.setattr(mosaic, "BLOCK", BLOCK)
    model = gr.fit(halves(), "cover", [gr.Raster("scene.tif")])
    cells = np.random.default_rng(0).choice([0, 100, 400, 900], (60, 50)).astype("uint16")
    write_raster("whole.tif", cells, nodata=0)
    for top, bottom in ((0, 23), (23, 60)):
        for left, right in ((0, 37), (37, 50)):
            part = cells[top:bottom, left:right]
            south = 10 * (60 - bottom)
            write_raster(f"part{top}-{left}.tif", part, west=10 * left, south=south, nodata=0)
    return model


@pytest.mark.parametrize(
    ("options", "shape", "blocks"),
    [
        ({}, (60, 50), 4),
        ({"tile_size": 7}, (60, 50), 4),
        ({"tile_size": 100}, (60, 50), 4),
        ({"tile_size": 7, "majority": 3}, (60, 50), 4),
        ({"cell_size": 5}, (120, 100), 16),
        ({"cell_size": 4, "tile_size": 12, "majority": 5}, (150, 125), 20),
        ({"cell_size": 25}, (24, 20), 1),
    ],
)
def test_a_mosaic_has_the_cells_of_the_whole_scene(model, options, shape, blocks):
    whole = gr.classify(model, output="map.tif", sources={"scene": "whole.tif"}, **options)
    joined = gr.mosaic(model, "part*.tif", "out", **options)
    assert len(list(Path("out/tiles").glob("*.json"))) == blocks
    assert all(whole.classes.values())
    assert joined.classes == whole.classes
    assert joined.regions == whole.regions
    assert joined.nodata == whole.nodata
    for whole_path, joined_path in zip(whole.paths, joined.paths, strict=True):
        with rasterio.open(whole_path) as expected, rasterio.open(joined_path) as actual:
            assert actual.shape == shape
            assert actual.transform == expected.transform
            np.testing.assert_array_equal(actual.read(), expected.read())


def test_a_mosaic_works_in_tiles_of_the_given_size(model, monkeypatch):
    sides = set()
    classify_window = Tiler.__call__

    def recorded(tiler, window):
        sides.update(window.shape)
        return classify_window(tiler, window)

    monkeypatch.setattr(Tiler, "__call__", recorded)
    gr.mosaic(model, "part*.tif", "out", tile_size=7)
    assert max(sides) == 7


def test_a_mosaic_is_redone_with_another_cell_size(model):
    gr.mosaic(model, "part*.tif", "out", cell_size=5)
    again = gr.mosaic(model, "part*.tif", "out")
    assert again.classes == gr.mosaic(model, "part*.tif", "fresh").classes
    with rasterio.open(again.paths[0]) as actual, rasterio.open("fresh/mosaic.vrt") as expected:
        np.testing.assert_array_equal(actual.read(), expected.read())


def test_a_mosaic_refuses_a_grid(model):
    with pytest.raises(TypeError, match="grid"):
        gr.mosaic(model, "part*.tif", "out", grid="whole.tif")
    assert not Path("out").exists()


def test_a_result_shows_the_same_text_at_a_prompt_as_in_print(model):
    result = gr.mosaic(model, "part*.tif", "out")
    assert repr(result) == str(result)
    classified = sum(result.regions.values())
    first_line = f"Classified: {classified:,} cells, and {result.nodata:,} of nodata"
    assert repr(result).splitlines()[0] == first_line
