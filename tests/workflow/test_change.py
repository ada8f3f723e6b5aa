"""Rules of land-use change."""

import json
from pathlib import Path

import numpy as np
import pytest

import geo_rough as gr

from ..makers import command, read, write_raster


@pytest.fixture
def three_dates():
    """A town grows east by four cells a period, except on the high ground."""
    high = np.indices((60, 60))[0] % 20 < 8
    write_raster("height.tif", np.where(high, 500, 100).astype("uint16"))
    for period in range(3):
        town = np.indices((60, 60))[1] < 10 + 4 * period * ~high
        write_raster(f"{period}.tif", np.where(town, 1, 2).astype("uint8"))


def test_change_is_found_where_it_comes_next(three_dates):
    names = {1: "town", 2: "field"}
    change = gr.change(
        "0.tif",
        "1.tif",
        [gr.Raster("height.tif")],
        check="2.tif",
        output="p.tif",
        class_names=names,
    )
    (transition,) = change.transitions
    assert (transition["from"], transition["to"], transition["changed"]) == ("field", "town", 144)
    assert transition["auc"] > 0.99
    assert change.no_change_accuracy == 1 - 144 / 3600 < change.accuracy
    assert change.figure_of_merit > 0.8
    assert "before = field" in str(change.model.rules)
    potential = read("p_field_to_town.tif")
    later = read("1.tif")
    assert (np.isnan(potential) == (later == 1)).all()
    changed = read("2.tif") != later
    assert potential[changed].min() > np.nanmax(potential[~changed])
    with pytest.raises(gr.InputError, match="maps differ"):
        gr.change("0.tif", "0.tif", output="q.tif")


def test_the_command_judges_on_a_third_map(three_dates):
    line = "change 0.tif 1.tif --raster height.tif -o out --json"
    assert "cross-validation" in json.loads(command(line).stdout)["method"]
    checked = json.loads(command(f"{line} --check 2.tif").stdout)
    assert checked["method"] == "on the change from the later map to the third"
    (transition,) = checked["transitions"]
    assert (transition["cells"], transition["changed"]) == ((read("1.tif") == 2).sum(), 144)
    drivers = [gr.Raster("height.tif")]
    assert checked == gr.change("0.tif", "1.tif", drivers, check="2.tif", output="p.tif").to_dict()
    written = {path.name for path in Path("out").iterdir()}
    assert written >= {"potential.tif", "potential_2_to_1.tif", "rules.txt", "model.json"}
