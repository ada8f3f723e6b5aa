"""Rules that are exported as SQL, and rules that are edited and counted again."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ...makers import SAMPLES, command, listed, plots, read

LAND_COVER = SAMPLES / "training.gpkg", "land_cover", [gr.Raster(SAMPLES / "imagery.tif")]


@pytest.mark.parametrize("ordered", [False, True])
def test_sql_in_sqlite_gives_our_class(ordered):
    random = np.random.default_rng(0)
    height = 'höhe "m"'
    soil = "l'été"
    soils = np.array(["l'argile", 'tourbe "é"', "a\\b; --"])
    frame = pd.DataFrame(
        {height: random.uniform(0, 30, 900).round(), soil: random.choice(soils, 900)}
    )
    merit = frame[height] + 9 * (frame[soil] == soils[0]) + random.normal(0, 3, 900)
    labels = ["d'abord", 'zwei "ü"', "%3"]
    frame["use"] = np.array(labels)[np.digitize(merit, [12, 24])]
    model = gr.fit(frame, "use", **({"order": labels, "gain": [height]} if ordered else {}))
    cuts = model.rules.scales[height].cuts
    frame.loc[: len(cuts) - 1, height] = cuts
    frame.loc[100:130, height] = None
    frame.loc[120:160, soil] = None
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("plots", database)
        rows = database.execute(f"SELECT {model.rules.format('sql')} FROM plots").fetchall()
    expected = listed(gr.classify(model, frame, partial=False).gr_class)
    assert [value for (value,) in rows] == expected
    assert set(expected) == {*labels, None}


def test_unedited_rules_come_back_as_they_were():
    gr.fit(*LAND_COVER).save("model.json")
    Path("rules.txt").write_text(command("rules model.json").stdout, "utf-8")
    command("recount model.json rules.txt -o again.json")
    assert command("rules again.json").stdout == command("rules model.json").stdout
    for name in ("model", "again"):
        gr.classify(f"{name}.json", output=f"{name}.tif")
    np.testing.assert_array_equal(read("model.tif"), read("again.tif"))


def test_edited_rules_are_counted_on_the_training_data():
    frame = plots()
    model = "model.json"
    gr.fit(frame, "cover").save(model)
    text = "IF height > 12.25 THEN forest (CF 1.00, 9 rows)\nif Soil = peat then marsh"
    with pytest.raises(gr.InputError, match="does not remember"):
        gr.recount(model, text)
    first, second = gr.recount(model, text, frame).rules
    for rule, rows, label in (
        (first, frame[frame.height > 12.25], "forest"),
        (second, frame[frame.soil == "peat"], "marsh"),
    ):
        assert (rule.support, rule.cf) == (
            (rows.cover == label).sum(),
            (rows.cover == label).mean(),
        )
    with pytest.raises(gr.InputError, match="heigth"):
        gr.recount(model, "IF heigth > 3 THEN forest", frame)
