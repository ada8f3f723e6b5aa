"""Fields, labels and table files as people really have them."""

import csv
import sqlite3
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from shapely import Point

import geo_rough as gr

from ...makers import command, layer, listed, plots

CLEAN = plots().to_csv(index=False, lineterminator="\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "content",
    [
        GERMAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.replace("\n", ",,\n").encode() + b",,,,\n \n",
        f"Plots of 2026\n\n{CLEAN}".encode(),
        f"Plots, as surveyed;;\n;;\n{GERMAN}".encode(),
        f"sep=;\n{GERMAN}".encode(),
        plots().to_csv(quoting=1).encode(),
        plots().iloc[:, ::-1].to_csv(index=False).encode(),
    ],
    ids=range(12),
)
def test_a_csv_file_saved_another_way_gives_the_same_model(content):
    Path("plots.csv").write_bytes(content)
    assert gr.fit("plots.csv", " COVER").rules == gr.fit(plots(), "cover").rules


def test_a_workbook_with_a_title_and_two_sheets():
    book = openpyxl.Workbook()
    for row in (["Plots"], [], list(plots()), *plots().to_numpy().tolist(), [], []):
        book.active.append(row)
    book.create_sheet("Read me", 0).append(["Surveyed in May"])
    book.save("one.xlsx")
    assert gr.fit("one.xlsx", "cover").rules == gr.fit(plots(), "cover").rules
    book.create_sheet("notes").append(["a", "b"])
    book.save("two.xlsx")
    with pytest.raises(gr.InputError, match=r"several layers \(Sheet, notes\)"):
        gr.fit("two.xlsx", "cover")
    assert gr.fit("two.xlsx|layername=sheet", "cover").record.rows == 120


@pytest.mark.parametrize(
    ("cells", "option", "values"),
    [
        (["1.234,5", "2"], "", [1234.5, 2]),
        (["1,234.5", "-2"], "", [1234.5, -2]),
        (["1 234", "NA"], "", [1234, None]),
        (["0,125", "1,250"], "", [0.125, 1.25]),
        (["1,234", "2"], "|decimal=,", [1.234, 2]),
        (["1,234", "2"], "|decimal=.", [1234, 2]),
        (["1.234", "2"], "|decimal=,", [1234, 2]),
        (["1e3", "+.5"], "", [1000, 0.5]),
        (["02139", "10001"], "", ["02139", "10001"]),
        (["0x10", "0x11"], "", ["0x10", "0x11"]),
        (["TRUE", "false"], "", [True, False]),
        (["None", "NA"], "", ["None", "NA"]),
    ],
)
def test_how_cells_are_read(cells, option, values):
    Path("t.csv").write_text(f"value;label\n{cells[0]};a\n{cells[1]};b\n")
    assert listed(gr.table(f"t.csv{option}", "label").to_frame().value) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"value;label\n1,234;a\n2;b\n", "decimals or thousands"),
        ("value,label\n1,for\xeat\n2,b\n".encode("cp1252"), r"not UTF-8.*encoding=cp1252"),
        (CLEAN.replace("\n8.1,", "\n8.1 m,").encode(), "data row 2 has '8.1 m'"),
        (
            plots().assign(height=plots().height.map("{} m".format)).to_csv().encode(),
            "row 1 has '19.1 m'",
        ),
        (CLEAN.replace("peat", "pe\0t").encode(), "NUL"),
        (CLEAN.encode() + b"1,2,3,4\n", "has 4 cells, but the header has 3"),
        (b"value,value,label\n1,2,a\n", "two fields called 'value'"),
        (b"value,label\n", "empty"),
        (b"", "empty"),
    ],
    ids=range(9),
)
def test_an_ambiguous_file_names_the_cause(content, message):
    Path("t.csv").write_bytes(content)
    with pytest.raises(gr.InputError, match=message):
        gr.fit("t.csv", "cover" if b"cover" in content else "label")


def test_invisible_differences_do_not_count():
    soils = ["tourbi\xe8re", "tourbie\u0300re", "sandy loam", "sandy\xa0loam"]
    table = gr.table(pd.DataFrame({"soil": soils, "Land Use": soils}), "land_use")
    assert table.classes == table.columns["soil"].categories == ("sandy loam", "tourbi\xe8re")


def test_a_csv_copy_keeps_cells_as_they_were_typed():
    gr.fit(plots(), "cover").save("model.json")
    Path("in.csv").write_text("height,soil,code,phone\n25.50,clay,12E3,+33 123 456\n")
    command("classify model.json in.csv -o out.csv")
    assert (
        Path("out.csv")
        .read_text()
        .splitlines()[1]
        .startswith("25.50,clay,12E3,'+33 123 456,forest")
    )


def test_an_encoding_can_be_named():
    Path("t.csv").write_text("value,label\n1,forêt\n2,b\n", "cp1252")
    assert gr.fit("t.csv|encoding=cp1252", "label").rules.classes == ("b", "forêt")


def test_coordinate_columns_make_points():
    points, well = layer([Point(0, 30), Point(0, 400)]), gr.Distance("well", layer([Point(0, 0)]))
    for name, crs, columns in (
        ("a", 4326, ("Lon", "Lat")),
        ("b", 32633, ("x", "y")),
        ("c", 32633, ("e", "n")),
    ):
        points.to_crs(crs).get_coordinates().set_axis(columns, axis=1).assign(
            use=["a", "b"]
        ).to_csv(f"{name}.csv", index=False)
    for path in ("a.csv", "b.csv|crs=EPSG:32633", "c.csv|x=e|y=n|crs=EPSG:32633"):
        assert gr.table(path, "use", [well]).to_frame().well.tolist() == pytest.approx(
            [30, 400], rel=1e-3
        )
    with pytest.raises(gr.InputError, match=r"b.csv .* has no CRS"):
        gr.table("b.csv", "use", [well])
    with pytest.raises(gr.InputError, match=r"c.csv has no geometry"):
        gr.table("c.csv", "use", [well])


def test_label_spellings_merge_but_attribute_values_do_not():
    frame = pd.DataFrame(
        {"soil": ["Ab", "AB", "Ab", "c"], "use": ["Wood", " wood ", "Wood", "crop"]}
    )
    with pytest.warns(gr.DataWarning) as caught:
        table = gr.table(frame, "use")
    assert table.classes == ("Wood", "crop")
    assert table.columns["soil"].categories == ("AB", "Ab", "c")
    assert "one class, 'Wood'" in str(caught[0].message)
    assert "kept apart: AB / Ab" in str(caught[1].message)


def test_an_unknown_field_lists_the_fields():
    with pytest.raises(gr.InputError, match="no field 'use'; use one of: height, soil, cover"):
        gr.fit(plots(), "use")


def test_identifiers_and_coordinates_are_left_out_but_measurements_are_not():
    random = np.random.default_rng(0)
    frame = plots().assign(
        fid=random.permutation(120),
        n=np.arange(1, 121),
        parcel=[f"P{n}" for n in range(120)],
        x=random.random(120),
        y=random.random(120),
        price=random.permutation(10**4)[:120],
        grid=random.permutation(120) * 3,
    )
    with pytest.warns(gr.DataNote, match="'parcel' is left out, as it is an identifier"):
        model = gr.fit(frame, "cover")
    assert list(model.record.left_out) == ["fid", "n", "parcel", "x", "y"]
    assert gr.table(frame, "cover", ["FID", "height"]).attributes == ["fid", "height"]


def test_a_field_that_gives_the_class_away():
    frame = plots().assign(code=lambda f: f.cover.str[:2] + f.soil.str[0])
    with pytest.warns(gr.DataWarning, match="alone determines") as caught:
        gr.fit(frame, "cover")
    assert [str(warning.message)[:6] for warning in caught] == ["'code'"]


@pytest.mark.parametrize(
    ("frame", "target", "message"),
    [
        (plots(), "height", "continuous"),
        (plots().assign(cover=np.arange(120) * 7), "cover", "continuous"),
        (plots().assign(cover="wood"), "cover", "only one class"),
        (plots().assign(cover=None), "cover", "is empty"),
        (plots()[:0], "cover", "no rows"),
        (plots(), None, "name the target field"),
    ],
)
def test_targets_that_cannot_be_learned(frame, target, message):
    with pytest.raises(gr.InputError, match=message):
        gr.fit(frame, target)


def test_missing_and_unseen_values():
    frame = plots()
    frame.loc[:9, "soil"] = None
    model = gr.fit(frame, "cover")
    new = pd.DataFrame(
        {"Height": [25, 5, 5, np.nan], "soil": [None, "loess", "peat ", None]}, list("wxyz")
    )
    with pytest.warns(gr.DataWarning, match="never seen in training in 1 row: 'loess'"):
        found = gr.classify(model, new)
    assert model.record.rows == 120
    assert found.gr_region.to_dict() == {
        "w": "positive",
        "x": "partial",
        "y": "positive",
        "z": "unclassified",
    }
    assert listed(found.gr_class[["w", "y", "z"]]) == ["forest", "marsh", None]
    assert found.gr_cf.isna().tolist() == [False, True, False, True]


def test_fields_can_be_rebound_and_numbers_may_be_text():
    model, new = gr.fit(plots(), "cover"), plots(seed=1)
    other = new.rename(columns={"height": "h"}).astype({"h": str})
    assert gr.classify(model, other, fields={"height": "h"}).gr_class.equals(
        gr.classify(model, new).gr_class
    )
    with pytest.raises(gr.InputError, match="must hold numbers, but it has 'tall'"):
        gr.classify(model, new.assign(height="tall"))


def test_awkward_text_stays_text():
    labels, name = ["=1+1", "it's 5% <b>\\"], '@so"il'
    frame = pd.DataFrame({name: ["-x", "a,b"] * 2, "use": labels * 2})
    gr.fit(frame, "use").save("model.json")
    gr.table(frame, "use").save("table.csv")
    command("classify model.json table.csv -o out.csv")
    for text in (Path("out.csv").read_text(), command("rules model.json --format csv").stdout):
        cells = [cell for row in csv.reader(text.splitlines()) for cell in row]
        assert "'=1+1" in cells
        assert not any(cell.startswith(("=", "@", "-")) for cell in cells)
    assert (
        gr.table("out.csv", "gr_class", [name]).to_frame().to_numpy().tolist()
        == frame.to_numpy().tolist()
    )
    database = sqlite3.connect(":memory:")
    frame.to_sql("t", database)
    assert [
        row[0]
        for row in database.execute(
            f"SELECT {command('rules model.json --format sql').stdout} FROM t"
        )
    ] == labels * 2
    database.close()
    assert "'it''s 5% <b>\\\\'" in command("rules model.json --format qgis").stdout
    command("classify model.json table.csv -o out.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active["C"]} == {"s"}


def test_a_knowledge_table_from_a_frame():
    frame = pd.DataFrame({"x": [1, 1, 9], "d": ["a", "b", "b"], "n": [9, 1, 5]})
    table = gr.KnowledgeTable.from_frame(frame, target="d", counts="n")
    assert (table.dependency(), table.dependency(beta=0.1), table.reducts()) == (1 / 3, 1, [["x"]])
    assert table.discretized({"x": [5]}).to_frame().x.tolist() == [
        "(-inf, 5]",
        "(-inf, 5]",
        "(5, inf)",
    ]
    table.save("table.csv")
    assert Path("table.csv").read_text() == "x,d\n1,a\n1,b\n9,b\n"
