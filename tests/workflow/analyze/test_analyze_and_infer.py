import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from shapely import box

import geo_rough as gr

from ...makers import SAMPLES, command, layer, plots, read, write_raster

STUDENTS = """A,B,C,D
honor,good,no,yes
medium,good,no,no
medium,good,no,yes
below average,average,no,no
medium,average,yes,no
honor,average,yes,yes
"""


def analysis(arguments):
    return json.loads(command(f"analyze {arguments} --json").stdout)


@pytest.fixture
def students():
    Path("students.csv").write_text(STUDENTS)
    return "students.csv --target D"


def test_the_students(students):
    result = analysis(f"{students} --all-reducts --attribute-cost B=2 --wang-bian")
    assert (result["rows"], result["positive_region"], result["dependency"]) == (6, 4, 4 / 6)
    assert (result["core"], result["reducts"]) == (["A"], [["A", "B"], ["A", "C"]])
    assert result["all_reducts"] and result["best_reduct"] == ["A", "C"]
    assert (result["classes"][1]["lower"], result["classes"][1]["upper"]) == (2, 4)
    assert result["wang_bian"]["consistent"][0]["value_reducts"] == [["A"]]


def test_one_reduct_is_not_called_all(students):
    assert not analysis(students)["all_reducts"]
    assert "One reduct:\n{A, B}" in command(f"analyze {students}").stdout


def test_with_no_decision_or_with_two(students):
    assert analysis("students.csv --all-reducts")["reducts"] == [["A", "B", "D"], ["A", "C", "D"]]
    result = analysis(f"{students} --target c")
    assert [row["class"] for row in result["classes"]][:2] == ["no & no", "no & yes"]
    table = gr.KnowledgeTable.from_frame("students.csv", ["D", "C"])
    assert table.dependency() == result["dependency"] == 4 / 6


def test_the_balance_scale_has_one_reduct_of_all_four():
    frame = pd.DataFrame(product(range(1, 6), repeat=4), columns=list("abcd"))
    frame["tip"] = np.sign(frame.a * frame.b - frame.c * frame.d)
    result = gr.analyze(frame, "tip", all_reducts=True)
    assert (result.positive_region, result.reducts, result.core) == (
        625,
        [list("abcd")],
        list("abcd"),
    )


def test_quantities_are_cut_and_the_cuts_shown():
    with pytest.warns(gr.DataNote, match=r"cut into bins: height \(2\)"):
        result = gr.analyze(plots(), "cover")
    assert result.dependency == 1 and result.attributes[0]["cuts"] == "18"


def test_a_search_past_its_limit_is_an_error_or_is_left_out():
    pd.DataFrame(np.eye(27, dtype=int)).add_prefix("a").to_csv("wide.csv", index=False)
    arguments = "wide.csv --target a0 --beta 0.1"
    assert "too large" in command(f"analyze {arguments} --all-reducts", fails=True).stderr
    result = analysis(arguments)
    assert (result["core"], result["reducts"], result["dependency"]) == (None, [], 1)


@pytest.mark.parametrize("method", ["wang_bian", "lem2", "granules"])
def test_every_method_gives_a_model_that_classifies(students, method):
    command(f"fit {students} --method {method} -o model.json")
    classified = gr.classify("model.json", "students.csv")
    assert classified.gr_region.tolist() == ["positive", *["boundary"] * 2, *["positive"] * 3]
    assert (classified.gr_class == classified.D).sum() == 5
    assert "IF yes THEN A = honor" in command("rules model.json --format inverse").stdout


def test_all_cells_are_counted_where_the_sample_is_smaller():
    soil = np.repeat(np.uint8([1, 2, 3]), 400).reshape(30, 40)
    use = np.where(soil == 1, 7, 8).astype("uint8")
    use[-1, :10] = 7
    write_raster("soil.tif", soil)
    write_raster("use.tif", use)
    arguments = "use.tif --raster soil.tif --categorical soil --sample 100"
    assert analysis(arguments)["rows"] <= 100
    counted = analysis(f"{arguments} --all-cells")
    assert (counted["rows"], counted["granules"], counted["positive_region"]) == (1200, 3, 800)
    sizes = [(row["rows"], row["lower"], row["upper"]) for row in counted["classes"]]
    assert sizes == [(410, 400, 800), (790, 400, 800)]


def test_approximations_of_cells():
    write_raster("soil.tif", np.uint8([[1, 1, 2, 2, 3, 4, 0]]), nodata=0)
    write_raster("use.tif", np.uint8([[7, 7, 7, 8, 8, 0, 7]]), nodata=0)
    command("analyze use.tif --raster soil.tif --class 7 -o one.tif")
    assert read("one.tif").tolist() == [[1, 1, 2, 2, 3, 4, 255]]
    np.testing.assert_array_equal(read("one_membership.tif"), [[1, 1, 0.5, 0.5, 0, np.nan, np.nan]])
    gr.approximate("use.tif", attributes=[gr.Raster("soil.tif")], output="all.tif")
    assert read("all.tif").tolist() == [[1, 1, 3, 3, 2, 4, 255]]
    assert 'label="lower: 8"' in Path("all.qml").read_text()


def test_approximations_of_features_include_the_unlabelled():
    fields = {"soil": list("aabbac"), "use": ["x", "x", "x", "y", None, None]}
    regions = gr.approximate(
        layer([box(n, 0, n + 1, 1) for n in range(6)], **fields), "use", label="X"
    )
    assert regions.gr_region.tolist()[1:] == [
        *("lower", "boundary", "boundary", "lower", "unlike any training row")
    ]
    assert regions.gr_member.tolist()[:5] == [1, 1, 0.5, 0.5, 1]


def test_infer_from_a_model_and_from_a_text():
    gr.fit(plots(), "cover").save("model.json")
    Path("rules.txt").write_text(command("rules model.json").stdout, "utf-8")
    for rules in ("model.json", "rules.txt"):
        sure = json.loads(command(f"infer {rules} height=25 --json").stdout)
        assert (sure["decision"], sure["cf"], sure["uncertain"]) == ("forest", 1, False)
        unsure = json.loads(command(f"infer {rules} soil=peat --json").stdout)
        assert (unsure["decision"], unsure["cf"], unsure["uncertain"]) == ("marsh", None, True)
        assert unsure["met"] == ["soil = peat"] and unsure["measure_next"] == ["height"]
    assert "no rule tests 'hight'" in command("infer model.json hight=3").stderr
    assert "needs a number" in command("infer model.json height=tall", fails=True).stderr
    assert "NAME=VALUE" in command("infer model.json height", fails=True).stderr


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ("", 2),
        ("--search ahc", 1),
        ("--search ahc --linkage complete", 1),
        ("--search ahc --linkage single", 5),
        ("--search mahc", 22),
    ],
)
def test_the_search_and_the_linkage_choose_the_rule(options, rule):
    """No rule matches these facts in full, and each search ends at another."""
    model = (SAMPLES.parent / "tests/stored/model_format_1.json").as_posix()
    printed = command(f'infer "{model}" road=1540 river=45 {options} --json').stdout
    assert json.loads(printed)["rule"]["id"] == rule


def test_rules_written_by_hand_classify_and_save():
    Path("rules.txt").write_text(
        "IF height >= 18 THEN cover = forest (CF 0.9)\nIF height < 18 THEN open"
    )
    gr.load("rules.txt").save("model.json")
    classified = gr.classify("model.json", pd.DataFrame({"Height": [17.9, 18]}))
    assert (classified.gr_class.tolist(), classified.gr_cf.tolist()) == (
        ["open", "forest"],
        [1, 0.9],
    )
    assert '"height" >= 18 THEN' in command("rules model.json --format sql").stdout
    assert json.loads(command("rules model.json --format json").stdout)[0]["coverage"] is None
