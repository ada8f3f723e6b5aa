"""Nodata, scales, labels and rebinding, as rasters really have them."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.shutil
from shapely import Point, box

import geo_rough as gr

from ...makers import centres, command, halves, layer, listed, read, values_on, write_raster

GAP = np.zeros((20, 20), bool)
GAP[:4] = True


def legend(path):
    rows = ElementTree.parse(f"{path}.aux.xml").iter("Row")
    return {int(row[0].text): row[1].text for row in rows}


def with_a_gap(how):
    values = read("scene.tif")
    if how == "value":
        write_raster("gappy.tif", np.where(GAP, 0, values), nodata=0)
    elif how == "nan":
        write_raster("gappy.tif", np.where(GAP, np.nan, values))
    elif how == "float32 limit":
        write_raster(
            "gappy.tif", np.where(GAP, np.finfo("f4").min, values).astype("f4"), nodata=-3.40282e38
        )
    elif how == "alpha":
        write_raster("gappy.tif", [values, ~GAP * np.uint16(65535)], alpha="yes")
    else:
        with rasterio.open(write_raster("gappy.tif", values), "r+") as raster:
            raster.write_mask(~GAP)
    return "gappy.tif"


@pytest.mark.parametrize("how", ["value", "nan", "float32 limit", "alpha", "mask"])
@pytest.mark.parametrize("warped", [False, True])
def test_every_kind_of_nodata_stays_nodata(how, warped):
    training = halves()
    grid = write_raster("grid.tif", np.zeros((20, 20)), west=1) if warped else None
    model = gr.fit(training, "cover", [gr.Raster(with_a_gap(how))], grid=grid)
    assert "blanks 20.0% of the map" in model.summary()
    assert gr.classify(model, output="map.tif").nodata == 80
    assert ((read("map.tif") == 255) == GAP).all()
    assert (np.isnan(read("map_cf.tif")) == GAP).all()


def test_each_band_of_a_virtual_raster_keeps_its_own_nodata():
    write_raster("a.tif", np.uint8([[1, 2, 3]])), write_raster("b.tif", np.int16([[1, 2, 3]]))
    bands = "".join(
        f'<VRTRasterBand dataType="{kind}" band="{n}"><NoDataValue>{n}</NoDataValue><SimpleSource>'
        f'<SourceFilename relativeToVRT="1">{name}.tif</SourceFilename>'
        "</SimpleSource></VRTRasterBand>"
        for n, name, kind in ((1, "a", "Byte"), (2, "b", "Int16"))
    )
    place = "<SRS>EPSG:32633</SRS><GeoTransform>500000,10,0,5200010,0,-10</GeoTransform>"
    Path("stack.vrt").write_text(
        f'<VRTDataset rasterXSize="3" rasterYSize="1">{place}{bands}</VRTDataset>'
    )
    points = layer([Point(x, 5) for x in (5, 15, 25)], label=[0, 1, 1])
    for grid in (None, write_raster("grid.tif", np.zeros((1, 3)), west=1)):
        frame = gr.table(
            points, "label", [gr.Raster("stack.vrt", categorical=True)], grid=grid
        ).to_frame()
        assert (listed(frame.stack_1), listed(frame.stack_2)) == ([None, 2, 3], [1, None, 3])
    with pytest.raises(gr.InputError, match="also an input"):
        gr.classify(gr.fit(points, "label", [gr.Raster("stack.vrt")]), output="a.tif")


def test_gaps_train_blank_the_map_and_can_be_filled():
    across, down = np.indices((20, 20))[::-1].astype("int16")
    write_raster("across.tif", across)
    write_raster("down.tif", np.where(across % 10 == 2, -1, down), nodata=-1)
    write_raster("unused.tif", np.where(GAP, 0, 1).astype("uint8"), nodata=0)
    write_raster("labels.tif", np.where(across < 10, 1, np.where(down < 10, 2, 3)).astype("uint8"))
    model = gr.fit(
        "labels.tif", attributes=[gr.Raster(f"{name}.tif") for name in ("across", "down", "unused")]
    )
    assert model.record.rows == 400
    gr.classify(model, output="map.tif")
    assert ((read("map.tif") == 255) == (across % 10 == 2)).all()
    gr.classify(model, output="map.tif", fill_gaps=True)
    assert (read("map.tif")[:, 2] == 1).all()
    assert (read("map_region.tif")[:, 2] == 1).all()
    assert (read("map_region.tif")[:, 12] == 3).all()


def test_rules_are_in_physical_units():
    training = halves()
    path = write_raster("scaled.tif", read("scene.tif") + 1059, scale=(0.0001, -0.1))
    assert gr.table(training, "cover", [gr.Raster(path)]).to_frame().scaled[0] == np.float32(0.0159)
    assert (
        0.0159
        <= gr.fit(training, "cover", [gr.Raster(path)]).rules.scales["scaled"].cuts[0]
        < 0.0959
    )


def test_lost_rows_are_counted_and_a_lost_class_is_named():
    extra = layer(
        [box(0, 170, 30, 200), box(900, 0, 950, 50), None, Point(5, 5)],
        cover=["cloud", "sea", "west", None],
    )
    training = pd.concat([halves(), extra])
    with pytest.warns(
        gr.DataWarning, match="no training rows are left of the class 'cloud', 'sea'"
    ):
        model = gr.fit(training, "cover", [gr.Raster(with_a_gap("value"))])
    assert model.record.dropped == {
        "rows with no label": 1,
        "features with no geometry": 1,
        "features outside the raster": 1,
        "cells that are nodata in every raster": 9,
    }


def test_tiny_polygons_take_the_cell_underneath_and_disputed_cells_are_left_out():
    halves()
    shapes = [box(1, 1, 2, 2), box(100, 0, 140, 10), box(120, 0, 160, 10), box(150, 0, 170, 10)]
    training = layer(shapes, cover=["a", "a", "b", "b"])
    with pytest.warns(gr.DataNote, match="different classes overlap: 2"):
        table = gr.table(training, "cover", [gr.Raster("scene.tif")])
    assert (table.locations[:, 0] - 500_000).tolist() == [5, 105, 115, 145, 155, 165]
    assert table.ids.tolist() == [0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize(
    ("labels", "codes", "dtype"),
    [
        (["wood", "field"], [2, 1], "uint8"),
        ([0, 7], [0, 7], "uint8"),
        ([True, False], [1, 0], "uint8"),
        ([3.0, 255.0], [3, 255], "uint16"),
        (["3", "311"], [3, 311], "uint16"),
        ([-1, 300], [-1, 300], "int16"),
        ([0, 70_000], [0, 70_000], "int32"),
    ],
)
def test_labels_keep_their_codes(labels, codes, dtype):
    gr.classify(gr.fit(halves(labels), "cover", [gr.Raster("scene.tif")]), output="map.tif")
    with rasterio.open("map.tif") as raster:
        assert raster.read(1)[0, [0, -1]].tolist() == codes
        assert (raster.dtypes[0], raster.profile["tiled"], raster.compression.name) == (
            dtype,
            True,
            "deflate",
        )
        names = legend("map.tif")
        assert len({*names, raster.nodata}) == 4
        assert list(names.values())[-1] == "unclassified"
        if dtype.startswith("u"):
            assert raster.colormap(1)[codes[0]] != raster.colormap(1)[codes[1]]


def test_codes_and_names_both_reach_the_outputs():
    training = halves([40, 10]).assign(label=['<b>&"é', "water"])
    model = gr.fit(training, "cover", [gr.Raster("scene.tif")], names="label")
    gr.classify(model, output="map.tif", outputs=["rule"])
    assert legend("map.tif") == {10: "water", 40: '<b>&"é', 254: "unclassified"}
    assert legend("map_rule.tif")[1] == "IF scene > 500 THEN water (CF 1.00, 25 cells, weight 2.8)"
    assert gr.classify(model, training)[["gr_class", "gr_name"]].to_numpy().tolist() == [
        [40, '<b>&"é'],
        [10, "water"],
    ]


def test_a_large_label_raster_is_sampled_by_class_with_a_seed():
    labels = np.where(np.indices((200, 200))[1] < 50, 1, 2).astype("uint8")
    labels[0, :3], labels[-1] = 9, 0
    write_raster("labels.tif", labels, nodata=0), write_raster("copy.tif", labels * 10)
    with pytest.warns(gr.DataNote, match=r"stratified sample of 1,00\d of the 39,800"):
        first, second = (
            gr.table("labels.tif", attributes=[gr.Raster("copy.tif")], sample=1001)
            for _ in range(2)
        )
    frame = first.to_frame()
    assert frame["class"].value_counts().to_dict() == {2: 750, 1: 250, 9: 3}
    assert (frame["copy"] == frame["class"] * 10).all()
    assert (first.locations == second.locations).all()
    assert len(np.unique(first.locations, axis=0)) == len(frame)


def test_many_cells_under_polygons_are_sampled_too():
    table = gr.table(halves(), "cover", [gr.Raster("scene.tif")], sample=10)
    assert table.to_frame().to_numpy().tolist() == [[100, "west"]] * 5 + [[900, "east"]] * 5


def test_a_class_of_a_label_raster_outside_the_scene_is_named():
    halves()
    write_raster("labels.tif", np.uint8([[1, 2, 3]] * 2), cell=100)
    with pytest.warns(gr.DataWarning, match="left of the class 3"):
        assert gr.table("labels.tif", attributes=[gr.Raster("scene.tif")]).classes == (1, 2)


def test_the_blank_share_of_a_large_grid_is_estimated():
    training = halves()
    values = np.tile(read("scene.tif"), (105, 105))
    values[:700] = 0
    model = gr.fit(training, "cover", [gr.Raster(write_raster("large.tif", values, nodata=0))])
    assert model.record.blank_share == pytest.approx(1 / 3, abs=0.03)


def test_a_continuous_label_raster_is_an_error():
    halves()
    write_raster("heights.tif", np.random.default_rng(0).random((20, 20)))
    with pytest.raises(gr.InputError, match="continuous"):
        gr.fit("heights.tif", attributes=[gr.Raster("scene.tif")])


def test_bands_are_bound_by_name():
    training, values = halves(), read("scene.tif")
    write_raster("may.tif", [values, values * 0], names=["red", "nir"])
    write_raster("june.tif", [values * 0, values[:, ::-1]], names=["nir", "red"], west=5000)
    write_raster("radar.tif", [values, values], names=["vv", "vh"])
    write_raster("three.tif", [values] * 3)
    gr.fit(training, "cover", [gr.Raster("may.tif")]).save("model.json")
    command("classify model.json --raster june.tif -o map.tif")
    with rasterio.open("map.tif") as raster:
        assert (raster.bounds.left, raster.read(1)[0, [0, -1]].tolist()) == (505_000, [1, 2])
    assert (
        "has no band 'red'"
        in command("classify model.json --raster radar.tif -o x.tif", fails=True).stderr
    )
    assert (
        "has 3 bands"
        in command("classify model.json --raster three.tif -o x.tif", fails=True).stderr
    )


def test_dates_never_mix_silently():
    across, down = np.indices((20, 20))[::-1].astype("int16")
    for name, values in {
        "unused": across * 0,
        "a": across,
        "b": down,
        "labels": (across > 9) + 2 * (down > 9),
    }.items():
        write_raster(f"{name}.tif", values.astype("int16"))
    command("fit labels.tif --raster unused.tif --raster a.tif --raster b.tif -o model.json")
    Path("unused.tif").unlink()
    Path("later").mkdir()
    shutil.copy("a.tif", "later"), shutil.copy("b.tif", "later")
    assert (
        "also use 'b'"
        in command("classify model.json --raster later/a.tif -o x.tif", fails=True).stderr
    )
    assert (
        "no source 'c'"
        in command("classify model.json --raster c=a.tif -o x.tif", fails=True).stderr
    )
    for options in (
        "",
        "--raster later/a.tif --keep b",
        "--raster later/b.tif --raster later/a.tif",
        "--raster 'later/*.tif'",
    ):
        command(f"classify model.json {options} -o map.tif")
        assert (read("map.tif") == read("labels.tif")).all()


@pytest.mark.parametrize(("trained", "given"), [(1e-4, 1), (1, 1e-4)])
def test_other_units_give_a_warning_with_both_ranges(trained, given):
    training, values = halves(), read("scene.tif")
    model = gr.fit(training, "cover", [gr.Raster(write_raster("red.tif", values * trained))])
    with pytest.warns(
        gr.DataWarning,
        match=f"'red' runs from {100 * given:g} to {900 * given:g} here, "
        f"but from {100 * trained:g}",
    ):
        gr.classify(
            model, output="map.tif", sources={"red": write_raster("other.tif", values * given)}
        )


def test_a_mask_limits_training_and_the_map():
    training, area = halves(), layer([box(0, 0, 200, 30)])
    for mask in (area, write_raster("mask.tif", np.ones((3, 20), "uint8"))):
        model = gr.fit(training, "cover", [gr.Raster("scene.tif")], mask=mask)
        assert model.record.dropped == {"cells outside the mask": 30}
        gr.classify(model, output="map.tif", mask=mask, tile_size=8)
        assert ((read("map.tif") != 255).sum(axis=1) == [0] * 17 + [20] * 3).all()
    assert gr.classify(model, training, mask=layer([box(0, 0, 99, 99)])).gr_region.tolist() == [
        "positive",
        "unclassified",
    ]


def test_a_model_of_vector_attributes_makes_a_raster():
    training = halves()
    model = gr.fit(training.to_crs(4326), "cover", [gr.Distance("well", layer([Point(0, 0)]))])
    with pytest.raises(gr.InputError, match="`grid`"):
        gr.classify(model, output="map.tif")
    gr.classify(model, output="map.tif", grid="scene.tif")
    assert read("map.tif")[-1, [0, -1]].tolist() == [2, 1]
    gr.classify(model, output="map.tif", mask=layer([box(0, 0, 300, 100)]), cell_size=25)
    assert read("map.tif").shape == (4, 12)
    gr.classify(
        model, output="map.tif", grid=layer([box(0, 0, 3000, 1000)]).to_crs(3857), cell_size=100
    )
    cells = centres("map.tif").to_crs(training.crs)
    assert cells[0].distance(cells[1]) == pytest.approx(100, rel=0.001)
    assert (
        cells.buffer(51, cap_style="square")
        .union_all()
        .covers(layer([box(0, 0, 3000, 1000)]).geometry[0])
    )
    with pytest.raises(gr.InputError, match="past the limit"):
        gr.classify(model, output="map.tif", mask=training, cell_size=1e-5)


def test_another_town_needs_its_own_grid():
    training = halves()
    model = gr.fit(training, "cover", [gr.Distance("well", layer([Point(1, 1)]))], grid="scene.tif")
    town = {"well": layer([Point(9001, 1)])}
    with pytest.raises(gr.InputError, match="new place's `grid`"):
        gr.classify(model, output="map", sources=town)
    gr.classify(model, output="old")
    gr.classify(
        model,
        output="new",
        sources=town,
        grid=write_raster("far.tif", read("scene.tif"), west=9000),
    )
    assert (read("new.tif") == read("old.tif")).all()


def test_cloud_optimized_in_and_out():
    training = halves()
    rasterio.shutil.copy("scene.tif", "cog.tif", driver="COG")
    gr.classify(gr.fit(training, "cover", [gr.Raster("cog.tif")]), output="map.tif", cog=True)
    with rasterio.open("map.tif") as raster:
        assert raster.tags(ns="IMAGE_STRUCTURE")["LAYOUT"] == "COG"
        assert raster.read(1)[0, [0, -1]].tolist() == [2, 1]
    assert legend("map.tif")[1] == "east"
    assert not list(Path().glob("plain*"))


def test_open_datasets_serve_as_paths_do():
    training = halves()
    with rasterio.open("scene.tif") as on_disk:
        model = gr.fit(training, "cover", [gr.Raster(on_disk)])
    gr.classify(model, output="disk.tif")
    with rasterio.MemoryFile(Path("scene.tif").read_bytes()) as file, file.open() as in_memory:
        gr.classify(model, output="memory.tif", sources={"scene": in_memory}, tile_size=5)
        assert (
            values_on(write_raster("g.tif", np.zeros((1, 2)), west=3), gr.Raster(in_memory))[0]
            == 100
        )
    assert (read("disk.tif") == read("memory.tif")).all()
