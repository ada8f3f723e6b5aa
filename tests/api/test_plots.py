"""The plots."""

import geopandas as gpd
import matplotlib
import pytest
from matplotlib import pyplot

import geo_rough as gr
from geo_rough import plots

from ..makers import SAMPLES
from ..workflow.assess.test_report import MARKUP


@pytest.fixture(scope="module")
def parcels():
    frame = gpd.read_file(SAMPLES / "parcels.gpkg").replace({"land_use": {"forest": MARKUP}})
    return frame, "land_use", [gr.Distance(MARKUP, SAMPLES / "roads.gpkg"), gr.Area()]


def test_plots_draw_the_figures(parcels):
    matplotlib.use("agg")
    found, model = gr.assess(*parcels, sweep=True, score="built"), gr.fit(*parcels)
    drawn = {
        plot: plot(found) for plot in (plots.confusion, plots.reliability, plots.roc, plots.sweep)
    }
    counts = [int(text.get_text()) for text in drawn[plots.confusion].texts]
    assert counts == found.to_frame("confusion").to_numpy().ravel().tolist()
    assert drawn[plots.roc].lines[1].get_xydata().tolist() == found.roc
    assert len(drawn[plots.reliability].lines[1].get_xdata()) == len(found.cf_bands)
    assert len(drawn[plots.sweep].lines) == 4
    assert len(plots.rules(model.rules).collections[0].get_offsets()) == len(model.rules)
    for content in ("class", "cf"):
        assert plots.classified(model, parcels[0], content).images[0].get_array().std() > 0
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")
