"""Vector formats and geometry go through unharmed."""

import struct
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
import shapely
from shapely import GeometryCollection, LineString, MultiPolygon, Point, Polygon, box

import geo_rough as gr

from ..makers import CRS, SOUTH, WEST, command, files, layer, listed, values_for

BOWTIE = Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])


@pytest.fixture
def model():
    parcels = layer([box(0, 0, 5, 5), box(0, 0, 50, 50)], use=["jardín", "поле"])
    gr.fit(parcels, "use", [gr.Area()]).save("model.json")
    return "model.json"


def load(path):
    return gpd.read_parquet(path) if path.endswith("parquet") else gpd.read_file(path)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "fgb", "parquet"])
def test_each_format_is_read_and_written(model, suffix):
    shapes = [
        box(900, 0, 990, 90.123456789),
        BOWTIE,
        None,
        MultiPolygon([box(0, 0, 1, 1), box(5, 5, 6, 6)]),
    ]
    parcels = layer(shapes, straße=["a", "ñ", None, "d"], count=pd.array([1, None, 3, 4], "Int64"))
    source = f"Flurstücke.{suffix}"
    output = f"résultat/出力.{suffix}"
    if suffix == "parquet":
        parcels.to_parquet(source)
    elif suffix == "fgb":
        parcels.to_file(source, SPATIAL_INDEX="NO")
    else:
        parcels.to_file(source)
    command(f"classify {model} {source} -o {output}")
    before = load(source)
    after = load(output)
    assert listed(after.gr_class) == ["поле", "jardín", None, "jardín"]
    assert after.gr_region.tolist() == ["positive", "positive", "unclassified", "positive"]
    assert (listed(after.gr_cf), listed(after.gr_rule)) == ([1, 1, None, 1], [2, 1, None, 1])
    assert after.geometry.to_wkb().equals(before.geometry.to_wkb())
    assert after.crs == before.crs
    pd.testing.assert_frame_equal(
        after[["straße", "count"]], before[["straße", "count"]], check_dtype=False
    )
    if suffix != "parquet":
        assert pyogrio.read_info(output)["dtypes"][1].startswith("int")


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "fgb", "parquet", "csv", "xlsx"])
def test_columns_of_any_type_can_be_written(model, suffix):
    frame = layer(
        [box(0, 0, 5, 5)] * 2,
        none=[None, None],
        mixed=[1, "a"],
        span=pd.to_timedelta([1, 2], "D"),
        kind=pd.Categorical(["a", "b"]),
        items=[[1], [2, 3]],
    )
    gr.classify(model, frame.set_axis([5, 5]), output=f"out.{suffix}")
    assert gr.KnowledgeTable.from_frame(f"out.{suffix}").to_frame().kind.tolist() == ["a", "b"]


def test_a_second_geometry_column_is_kept(model):
    parcels = layer([box(0, 0, 5, 5)])
    parcels.assign(centre=parcels.centroid).to_parquet("in.parquet")
    command(f"classify {model} in.parquet -o out.parquet")
    assert shapely.from_wkt(load("out.parquet").centre[0]) == parcels.centroid[0]


def test_a_path_that_would_be_misread_is_refused(model):
    with pytest.raises(gr.InputError, match="has a '!'"):
        gr.classify(model, layer([box(0, 0, 5, 5)]), output="new!/out.gpkg")
    assert files() == [model]


def test_a_layer_written_as_csv_keeps_its_geometry(model):
    layer([box(0, 0, 5, 5), None], name=["a", "b"]).to_file("in.gpkg")
    command(f"classify {model} in.gpkg -o out.csv")
    assert listed(gr.classify(model, "out.csv|crs=EPSG:32633").gr_class) == ["jardín", None]


def test_odd_geometry_is_repaired_for_measuring_only(model):
    mixed = GeometryCollection([box(0, 0, 2, 2), LineString([(0, 0), (90, 90)])])
    features = layer(
        [BOWTIE, None, Polygon(), mixed, box(0, 0, 3, 3), Polygon([(0, 0), (9, 9), (0, 0)])]
    )
    features.loc[4, "geometry"] = shapely.force_3d(features.geometry[4], 7)
    assert listed(values_for(features, gr.Area())) == [50, None, None, 4, 9, 0]
    shares = values_for(features, gr.Share("s", features[:1]))
    assert listed(shares) == [100, None, None, 50, 50, 100]
    assert listed(values_for(features, gr.Distance("d", features))) == [0, None, None, 0, 0, 0]
    features.to_file("in.gpkg")
    gr.classify(model, "in.gpkg", output="out.gpkg")
    assert load("out.gpkg").geometry.to_wkb().equals(load("in.gpkg").geometry.to_wkb())


def test_a_spike_counts_for_distance_but_not_for_area():
    spiked = Polygon([(0, 0), (10, 0), (10, 5), (30, 5), (10, 5), (10, 10), (0, 10)])
    features = layer([spiked, box(0, 0, 10, 10)])
    assert values_for(features, gr.Distance("d", layer([Point(40, 5)]))).tolist() == [10, 30]
    assert values_for(features, gr.Area()).tolist() == [100, 100]


def test_curves_are_measured_and_stay_curves(model):
    ring = np.array([(-40, 0), (0, 40), (40, 0), (0, -40), (-40, 0)]) + np.array([WEST, SOUTH])
    circle = struct.pack("<BIIBII10d", 1, 10, 1, 1, 8, 5, *ring.ravel())
    table = pa.table(
        {"use": ["a", "b"], "geom": [circle, layer([box(0, 0, 1, 1)]).geometry[0].wkb]}
    )
    pyogrio.write_arrow(table, "in.gpkg", geometry_name="geom", geometry_type="Unknown", crs=CRS)
    assert gr.table("in.gpkg", "use", [gr.Area()]).to_frame().area[0] == pytest.approx(
        np.pi * 1600, rel=0.002
    )
    command(f"classify {model} in.gpkg -o out.gpkg")
    assert pyogrio.read_arrow("out.gpkg")[1]["geom"][0].as_py() == circle


def test_a_geopackage_with_several_layers(model):
    for name in ("parcels", "roads"):
        layer([box(0, 0, 5, 5)], name=[name]).to_file("town.gpkg", layer=name)
    assert (
        "several layers (parcels, roads)"
        in command(f"classify {model} town.gpkg -o x.gpkg", fails=True).stderr
    )
    for _ in range(2):
        command(f"classify {model} 'town.gpkg|layername=parcels' -o 'town.gpkg|layername=result'")
    assert sorted(map(str, Path().glob("*.qml"))) == ["town.gpkg.result.qml"]
    assert sorted(pyogrio.list_layers("town.gpkg")[:, 0]) == ["parcels", "result", "roads"]
    assert gpd.read_file("town.gpkg", layer="result").name.tolist() == ["parcels"]
    same = command(
        f"classify {model} 'town.gpkg|layername=roads' -o 'town.gpkg|layername=Roads'", fails=True
    )
    assert "also an input" in same.stderr


def test_repeated_fids_and_an_earlier_result(model):
    layer([box(0, 0, 5, 5)] * 3, fid=[7, 7, 2], GR_CLASS=["old"] * 3).to_file("in.shp")
    with pytest.warns(gr.DataNote, match="earlier result in GR_CLASS"):
        returned = gr.classify(model, "in.shp", output="out.gpkg")
    for frame in (returned, load("out.gpkg")):
        assert frame.fid.tolist() == [7, 7, 2]
        assert frame.gr_class.tolist() == ["jardín"] * 3
        assert "GR_CLASS" not in frame


def test_a_geopackages_keys_are_kept(model):
    layer([box(0, 0, 5, 5)] * 2, fid=[10, 99]).to_file("in.gpkg")
    command(f"classify {model} in.gpkg -o out.gpkg")
    assert gpd.read_file("out.gpkg", fid_as_index=True).index.tolist() == [10, 99]


def test_a_knowledge_table_as_a_layer():
    parcels = layer([box(0, 0, 5, 5), Point(9, 9), box(20, 0, 70, 50)], use=["a", None, "b"])
    parcels.to_file("in.gpkg")
    parcels[:1].to_file("well.gpkg")
    command("table in.gpkg --target use --inside in=well.gpkg -o features.gpkg")
    frame = load("features.gpkg")
    assert frame.drop(columns="geometry").to_numpy().tolist() == [[1, "a"], [0, "b"]]
    assert frame.geometry.tolist() == parcels.geometry[[0, 2]].tolist()
    binned = "--breaks d=9 --labels d=near,far --discretized"
    command(
        f"table in.gpkg --target use --distance d=well.gpkg --cell-size 5 {binned} -o cells.gpkg"
    )
    cells = load("cells.gpkg")
    assert cells.d.value_counts().to_dict() == {"far": 100, "near": 1}
    assert cells.geometry[0] == Point(WEST + 2.5, SOUTH + 2.5)


def test_a_file_that_is_no_layer(model):
    for name in ("a.gpkg", "a.shp", "a.tif", "a.parquet", "a.xlsx", "a.doc"):
        Path(name).write_text("nonsense")
        assert (
            f"cannot read {name}" in command(f"classify {model} {name} -o x.csv", fails=True).stderr
        )
