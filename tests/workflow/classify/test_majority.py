"""The majority filter."""

import numpy as np
import pytest
from scipy import ndimage

import geo_rough as gr

from ...makers import halves, read, write_raster


@pytest.mark.parametrize("size", [3, 5])
def test_the_majority_filter_keeps_nodata_and_ignores_tiles(size):
    model = gr.fit(halves(), "cover", [gr.Raster("scene.tif")])
    speckled = np.random.default_rng(0).choice([0, 100, 900], (45, 37)).astype("uint16")
    sources = {"scene": write_raster("speckled.tif", speckled, nodata=0)}
    gr.classify(model, output="plain.tif", sources=sources)
    gr.classify(model, output="smooth.tif", sources=sources, majority=size, tile_size=16)
    plain = read("plain.tif")
    east, west = (
        ndimage.convolve((plain == code).astype(int), np.ones((size, size)), mode="constant")
        for code in (1, 2)
    )
    expected = np.where((plain == 255) | (east == west), plain, np.where(east > west, 1, 2))
    np.testing.assert_array_equal(read("smooth.tif"), expected)
    changed = expected != plain
    assert changed.any()
    assert ((read("smooth_region.tif") == 5) == changed).all()
    assert np.isnan(read("smooth_cf.tif")[changed]).all()
