"""Explaining one place."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ...makers import centres, command, plots, read
from ..model.test_recount import LAND_COVER


@pytest.mark.parametrize("ensemble", [False, True])
def test_why_agrees_with_the_map(ensemble):
    model = gr.fit(*LAND_COVER, ensemble=ensemble)
    model.save("model.json")
    gr.classify("model.json", output="map.tif", outputs=["class", "rule"])
    classes = read("map.tif").ravel()
    rules = read("map_rule.tif").ravel()
    points = centres("map.tif")
    for cell in np.unique(rules, return_index=True)[1][:25]:
        why = gr.why(model, at=points[cell].coords[0]).to_dict()
        assert why["name"] == model.rules.class_names[classes[cell] - 1]
        assert why["rule"]["id"] == rules[cell]
    longitude, latitude = points[[cell]].to_crs(4326)[cell].coords[0]
    printed = command(f"why model.json --at {longitude},{latitude} --crs EPSG:4326").output
    assert f"{rules[cell]}. IF" in printed
    with pytest.raises(gr.InputError, match="off the map"):
        gr.why(model, at=(longitude, latitude))


def test_why_lists_the_other_rules_that_match_a_feature():
    Path("rules.txt").write_text(
        "IF height > 20 THEN forest\nIF soil = sand THEN dune\nIF soil = peat THEN marsh"
    )
    frame = pd.DataFrame({"plot": [7, 8], "height": [3.0, 25.0], "soil": ["sand", "peat"]})
    why = gr.why("rules.txt", frame, where="plot = 8").to_dict()
    assert why["values"] == {"height": 25, "soil": "peat"}
    assert (why["rule"]["id"], [rule["id"] for rule in why["other_rules"]]) == (1, [3])


def test_why_shows_the_same_text_at_a_prompt_as_in_print():
    why = gr.why(gr.fit(plots(), "cover"), plots(), row=1)
    assert repr(why) == str(why)
    assert repr(why).startswith("Place:      row 1 of the layer\n")
