"""A job touches only its own outputs, whoever else has their files open."""

import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import openpyxl
import pyogrio
import pytest
import rasterio
import rasterio.shutil
import shapely

import geo_rough as gr
from geo_rough.workflow.output import geopackage

from ...makers import command, halves, layer, plots, read, snapshot, write_raster


@pytest.fixture
def model():
    halves().to_file("training.gpkg")
    command("fit training.gpkg --target cover --raster scene.tif -o model.json")
    return gr.load("model.json")


@pytest.fixture
def sites():
    return layer(shapely.points(np.arange(120), 0), **plots())


def test_jobs_that_share_a_geopackage_keep_each_others_layers(sites):
    model = gr.fit(sites, "cover")
    names = [f"result{number}" for number in range(6)]

    def classify(name):
        gr.classify(model, sites, output=f"town.gpkg|layername={name}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(classify, names))
    assert sorted(pyogrio.list_layers("town.gpkg")[:, 0]) == names


def test_a_layer_that_was_copied_in_has_a_working_index(sites):
    sites[:5].to_file("town.gpkg", layer="notes")
    gr.classify(gr.fit(sites, "cover"), sites, output="town.gpkg|layername=result")
    sites[:1].to_file("town.gpkg", layer="result", mode="a")
    near_first = sites.geometry[0].buffer(2.5).bounds
    assert len(gpd.read_file("town.gpkg", layer="result", bbox=near_first)) == 4
    assert pyogrio.read_info("town.gpkg", layer="result")["features"] == 121
    with closing(sqlite3.connect("town.gpkg")) as database:
        assert database.execute("SELECT rtreecheck('rtree_result_geom')").fetchone() == ("ok",)


def test_a_failure_in_the_transaction_keeps_the_earlier_layer(sites, monkeypatch):
    def fail(*arguments):
        raise sqlite3.OperationalError("database or disk is full")

    model = gr.fit(sites, "cover")
    gr.classify(model, sites[:7], output="town.gpkg")
    monkeypatch.setattr(geopackage, "_copy_index", fail)
    monkeypatch.setattr(sqlite3.OperationalError, "sqlite_errorcode", sqlite3.SQLITE_FULL, False)
    with pytest.raises(gr.OutputError, match="disk is full"):
        gr.classify(model, sites, output="town.gpkg")
    assert len(gpd.read_file("town.gpkg")) == 7


def test_a_geopackage_that_stays_locked_is_left_as_it_is(sites, monkeypatch):
    sites.to_file("town.gpkg", layer="notes")
    monkeypatch.setattr(geopackage, "WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect("town.gpkg", isolation_level=None)) as editor:
        editor.execute("BEGIN IMMEDIATE")
        with pytest.raises(gr.OutputError, match="another program has kept"):
            gr.classify(gr.fit(sites, "cover"), sites, output="town.gpkg|layername=result")
    assert list(pyogrio.list_layers("town.gpkg")[:, 0]) == ["notes"]


def test_a_raster_in_a_geopackage_is_not_replaced_by_a_layer(model):
    rasterio.shutil.copy("scene.tif", "town.gpkg", driver="GPKG", RASTER_TABLE="town")
    assert (
        "is a raster"
        in command("classify model.json training.gpkg -o town.gpkg", fails=True).stderr
    )
    command("classify model.json training.gpkg -o 'town.gpkg|layername=result'")
    np.testing.assert_array_equal(read("town.gpkg"), read("scene.tif"))


@pytest.mark.parametrize(
    "line",
    [
        "classify model.json new.gpkg -o training.gpkg",
        "classify model.json new.gpkg -o 'training.gpkg|layername=TRAINING'",
        "classify model.json --raster later.tif -o scene.tif",
        "rules model.json -o training.gpkg",
        "rules model.json -o model.json",
    ],
)
def test_what_a_model_was_trained_on_is_an_input(model, line):
    shutil.copy("training.gpkg", "new.gpkg")
    shutil.copy("scene.tif", "later.tif")
    before = snapshot()
    assert "trained on" in command(line, fails=True).stderr
    assert snapshot() == before


def test_a_result_may_join_the_training_layer_in_its_file(model):
    inside = "training.gpkg|layername="
    for _ in range(2):
        command(f"classify model.json {inside}training -o {inside}result")
    command("rules model.json -o rules.txt")
    command("recount model.json rules.txt -o again.json")
    assert gr.load("again.json").rules == model.rules
    assert list(gpd.read_file("training.gpkg", layer="training")) == ["cover", "geometry"]


def test_a_workbook_is_replaced_only_if_it_holds_nothing_else():
    model = gr.fit(plots(), "cover")
    for _ in range(2):
        gr.classify(model, plots(), output="book.xlsx")
    book = openpyxl.load_workbook("book.xlsx")
    book.create_sheet("my charts")
    book.save("book.xlsx")
    before = snapshot()
    with pytest.raises(gr.InputError, match=r"other sheets.*my charts"):
        gr.classify(model, plots(), output="book.xlsx")
    assert snapshot() == before


def test_a_users_raster_under_a_companions_name_is_not_replaced(model):
    shutil.copy("scene.tif", "map_region.tif")
    before = snapshot()
    assert "map_region.tif" in command("classify model.json -o map.tif", fails=True).stderr
    assert snapshot() == before


def test_a_users_own_style_is_kept(model):
    Path("map.qml").write_text("<qgis>mine</qgis>")
    for _ in range(2):
        gr.classify(model, output="map.tif")
    assert Path("map.earlier.qml").read_text() == "<qgis>mine</qgis>"


def test_a_table_is_not_taken_for_a_part_of_a_shapefile(model):
    Path("out.dbf").write_text("a table of its own")
    assert "out.dbf" in command("classify model.json training.gpkg -o out.shp", fails=True).stderr


def test_a_mosaic_removes_its_own_earlier_files_and_no_others(model):
    gr.mosaic(model, "scene.tif", "out", outputs=["class", "rule"])
    theirs = ["out/mosaic_2019.vrt", "out/input.vrt", "out/tiles/notes.json", "out/tiles/9-9.tif"]
    for name in theirs:
        Path(name).write_text("mine")
    gr.mosaic(model, "scene.tif", "out", outputs=["class"])
    assert not Path("out/mosaic_rule.vrt").exists()
    assert [Path(name).read_text() for name in theirs] == ["mine"] * 4


@pytest.mark.parametrize("name", ["mosaic.vrt", "mosaic_cf.vrt", "tiles/0-0.tif", "tiles/0-0.json"])
def test_a_mosaic_does_not_write_over_a_users_file(model, name):
    Path("out/tiles").mkdir(parents=True)
    shutil.copy("scene.tif", f"out/{name}")
    before = snapshot()
    with pytest.raises(gr.InputError, match=Path(name).name):
        gr.mosaic(model, "scene.tif", "out")
    assert snapshot() == before


def flip_keeping_the_date(path):
    status = Path(path).stat()
    with rasterio.open(path, "r+") as raster:
        raster.write(raster.read()[:, :, ::-1])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def declare_nodata(path):
    band = '<PAMRasterBand band="1"><NoDataValue>100</NoDataValue></PAMRasterBand>'
    Path(f"{path}.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")


@pytest.mark.parametrize(
    ("rasters", "edit", "west"),
    [
        ("scene.tif", flip_keeping_the_date, 1),
        ("scene.tif", declare_nodata, 255),
        ("outer.vrt", flip_keeping_the_date, 1),
    ],
)
def test_a_mosaic_is_redone_when_anything_that_it_reads_changes(model, rasters, edit, west):
    rasterio.shutil.copy("scene.tif", "inner.vrt", driver="VRT")
    Path("outer.vrt").write_text(Path("inner.vrt").read_text().replace("scene.tif", "inner.vrt"))
    gr.mosaic(model, rasters, "out")
    with pytest.warns(gr.DataNote, match="finished by an earlier run"):
        gr.mosaic(model, rasters, "out")
    assert read("out/mosaic.vrt")[0, 0] == 2
    edit("scene.tif")
    gr.mosaic(model, rasters, "out")
    assert read("out/mosaic.vrt")[0, 0] == west


def test_a_mosaic_is_redone_when_a_layer_in_memory_changes(model):
    for mask, blank in ((halves()[:1], 200 + 175), (halves(), 350)):
        gr.mosaic(model, "scene.tif", "out", mask=mask)
        assert (read("out/mosaic.vrt") == 255).sum() == blank


def test_a_glob_leaves_out_the_map_of_an_earlier_run():
    training = halves()
    write_raster("second.tif", read("scene.tif"))
    for _ in range(2):
        model = gr.fit(training, "cover", [gr.Raster("*.tif")])
        gr.classify(model, output="map.tif")
        assert list(model.sources) == ["scene", "second"]
