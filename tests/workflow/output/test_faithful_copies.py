"""A classified copy holds what its input did, and opens in its usual readers."""

import datetime
import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely

import geo_rough as gr

from ...makers import CRS, command, layer, plots


@pytest.fixture
def model():
    return gr.fit(plots(), "cover", ["height"])


@pytest.fixture
def sites():
    fields = {
        "height": [3.0, 25.0],
        "floors": np.int16([1, 2]),
        "share": np.float32([0.5, 0.25]),
        "owners": pd.array([4, None], "Int64"),
        "zip": ["02139", "10001"],
    }
    return layer(shapely.points([0, 9], 0), **fields)


def test_a_geopackage_keeps_its_narrow_types(model, sites):
    sites.to_file("sites.gpkg")
    gr.classify(model, "sites.gpkg", output="out.gpkg")
    before, after = (list(pyogrio.read_info(p)["dtypes"]) for p in ("sites.gpkg", "out.gpkg"))
    assert after[:5] == before == ["float64", "int16", "float32", "int64", "object"]


@pytest.mark.parametrize("crs", [CRS, "+proj=tmerc +lat_0=46.9 +lon_0=15.1 +ellps=GRS80", None])
def test_geoparquet_opens_in_geopandas_and_pandas(model, sites, crs):
    sites = sites.to_crs(crs) if crs else sites.set_crs(None, allow_override=True)
    gr.classify(model, sites, output="out.parquet")
    classified = gpd.read_parquet("out.parquet")
    assert classified.crs == sites.crs
    assert classified.geometry.tolist() == sites.geometry.tolist()
    assert pd.read_parquet("out.parquet").zip.tolist() == ["02139", "10001"]


def test_geojson_of_a_layer_with_no_crs_is_refused(model, sites):
    with pytest.raises(gr.InputError, match="would be read as degrees"):
        gr.classify(model, sites.set_crs(None, allow_override=True), output="out.geojson")


def test_geojson_keeps_text_that_looks_like_a_date(model):
    properties = {"height": 3, "seen": "2021/03/04", "at": "2021-03-04T10:00:00+02:00"}
    feature = {"type": "Feature", "properties": properties, "geometry": None}
    Path("in.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    gr.classify(model, "in.geojson", output="out.geojson")
    (copy,) = json.loads(Path("out.geojson").read_text())["features"]
    assert properties.items() <= copy["properties"].items()


def test_a_workbook_opens_whatever_its_cells_hold(model):
    frame = pd.DataFrame(
        {
            "height": [3.0, np.nan],
            "ratio": [np.inf, 1.5],
            "remark": ["bell\x07", "=1+1"],
            "parcel": [2**60 + 1, 7],
            "day": [datetime.date(2021, 3, 4), None],
        }
    )
    gr.classify(model, frame, output="a very long name for any [sheet] of a workbook.xlsx")
    sheet = openpyxl.load_workbook(next(Path().glob("*.xlsx"))).active
    assert [row[:5] for row in sheet.iter_rows(min_row=2, values_only=True)] == [
        (3, "inf", "bell ", str(2**60 + 1), datetime.datetime(2021, 3, 4)),
        (None, "1.5", "=1+1", "7", None),
    ]
    assert sheet["C3"].data_type == "s"


def test_a_workbooks_text_stays_text(model):
    pd.DataFrame({"height": [3, 25], "lot": ["12.10", "12.1"], "code": ["1", "2"]}).to_excel(
        "lots.xlsx", index=False
    )
    gr.classify(model, "lots.xlsx", output="out.xlsx")
    rows = openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2, values_only=True)
    assert [row[:3] for row in rows] == [(3, "12.10", "1"), (25, "12.1", "2")]


def test_a_csv_files_columns_are_typed_only_where_nothing_is_lost(model):
    Path("lots.csv").write_text("height,lot,floors,area\n3,12.10,none,1.5\n25,12.1,2,\n")
    classified = gr.classify(model, "lots.csv", output="out.gpkg")
    for copy in (classified, pyogrio.read_dataframe("out.gpkg")):
        assert copy.lot.tolist() == ["12.10", "12.1"]
        assert copy.floors.tolist() == ["none", "2"]
        assert copy["area"].sum() == 1.5


def test_text_that_a_shapefile_would_cut_is_refused(model, sites):
    with pytest.raises(gr.InputError, match="'zip' has text longer"):
        gr.classify(model, sites.assign(zip="é" * 200), output="out.shp")


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_are_text_and_quoted_lines_are_one_cell(model, separator):
    for remarks, cells in [
        (['"Old mill', "ridge", 'stem of 12"'], None),
        (['"two\nlines"', "ridge", '"say ""hi"""'], ["two\nlines", "ridge", 'say "hi"']),
    ]:
        rows = [f"{remark}{separator}{n}\n" for n, remark in enumerate(["a", "b", *remarks])]
        Path("events.csv").write_text("".join([f"remark{separator}height\n", *rows]), newline="")
        assert gr.classify(model, "events.csv").remark.tolist()[2:] == (cells or remarks)


def test_a_csv_file_is_typed_by_the_model_that_classifies_it():
    codes = ["1.1", "1.10", "007", "7", "true", "X"]
    gr.fit(pd.DataFrame({"zone": codes * 20, "use": list("abcdef") * 20}), "use").save("m.json")
    for rows, expected in (("1.10\n1.1", "ba"), ("7\n007", "dc"), ("true\ntrue", "ee")):
        Path("new.csv").write_text(f"floors,zone\n1,{rows.replace(chr(10), chr(10) + '1,')}\n")
        command("classify m.json new.csv -o out.csv")
        assert "".join(pd.read_csv("out.csv").gr_class) == expected
