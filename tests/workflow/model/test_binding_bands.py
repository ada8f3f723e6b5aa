"""A band is bound by what it is, and files, tiles and arrays give the same map."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.shutil
import rioxarray
import shapely

import geo_rough as gr

from ...makers import command, layer, read, write_raster

NAMES = ["blue", "red", "nir"]
TRUTH = np.tile(np.repeat([1, 2, 3], 12), (36, 1))


def image(dtype="uint16"):
    """Red sets class 2 apart and near infrared class 3. Blue is noise."""
    noise = np.random.default_rng(0).integers(40, 90, (3, *TRUTH.shape))
    return (noise + 120 * np.array([TRUTH == 0, TRUTH == 2, TRUTH == 3])).astype(dtype)


def training():
    return layer([shapely.box(x, 20, x + 80, 200) for x in (20, 140, 260)], cover=[1, 2, 3])


def fit(source):
    return gr.fit(training(), "cover", [gr.Raster(source, "b")])


def mapped(model, **options):
    gr.classify(model, output="out/map.tif", **options)
    return read("out/map.tif")


def band_files(folder, stems, bands=None):
    Path(folder).mkdir()
    for stem, band in zip(stems, image() if bands is None else bands, strict=True):
        write_raster(f"{folder}/{stem}.tif", band)
    return f"{folder}/*.tif"


def test_files_that_sort_otherwise_bind_to_the_same_bands():
    fit(band_files("a", ["L_2020_B2", "L_2020_B4", "L_2020_B10"])).save("model.json")
    later = band_files("b", ["L_2021_B02", "L_2021_B04", "L_2021_B10"])
    write_raster("b/L_2021_B01.tif", image()[2])
    np.testing.assert_array_equal(mapped("model.json", sources={"b": later}), TRUTH)
    command(f"classify model.json --raster '{later}' -o unnamed.tif")
    np.testing.assert_array_equal(read("unnamed.tif"), TRUTH)


def test_a_glob_may_lack_only_a_band_that_no_rule_uses():
    model = fit(band_files("a", ["x_B1", "x_B2", "x_B3"]))
    unused = band_files("b", ["y_B2", "y_B3"], image()[1:])
    np.testing.assert_array_equal(mapped(model, sources={"b": unused}), TRUTH)
    with pytest.raises(gr.InputError, match="x_B3"):
        mapped(model, sources={"b": band_files("c", ["y_B1", "y_B2"], image()[:2])})


def test_files_whose_names_say_nothing_are_refused_with_a_cure_that_works():
    model = fit(band_files("a", ["one", "two", "three"]))
    later = band_files("b", ["uno", "dos", "tres"])
    with pytest.raises(gr.InputError, match="do not say which is which"):
        mapped(model, sources={"b": later})
    by_name = {"b_1": "b/uno.tif", "b_2": "b/tres.tif", "b_3": "b/dos.tif"}
    np.testing.assert_array_equal(mapped(model, sources=by_name), TRUTH)


def test_an_excluded_file_need_not_be_rebound():
    pattern = band_files("a", ["qa", "red", "nir"])
    training().to_file("training.gpkg")
    command(f"fit training.gpkg --target cover --raster '{pattern}' --exclude qa -o model.json")
    Path("a/qa.tif").unlink()
    for later in (band_files("b", NAMES[1:], image()[1:]), band_files("c", ["qa", "red", "nir"])):
        command(f"classify model.json --raster '{later}' -o map.tif")
        np.testing.assert_array_equal(read("map.tif"), TRUTH)


def test_a_glob_has_its_finest_grid():
    pattern = band_files("a", ["B02", "B04", "B08"])
    write_raster("a/B01.tif", image()[0, ::6, ::6], cell=60)
    np.testing.assert_array_equal(mapped(fit(pattern)), TRUTH)


def test_band_files_of_two_tiles_are_one_scene():
    Path("a").mkdir()
    for tile, start in (("T32", 0), ("T33", 18)):
        for name, band in zip(("B02", "B04", "B08"), image(), strict=True):
            write_raster(f"a/{tile}_{name}.tif", band[:, start : start + 18], west=10 * start)
    fit("a/*.tif").save("model.json")
    assert len(gr.load("model.json").sources) == 3
    np.testing.assert_array_equal(mapped("model.json"), TRUTH)


def test_band_files_share_their_collar():
    bands = image()
    bands[:, :5] = 0
    classes = mapped(fit(band_files("a", NAMES, bands)))
    np.testing.assert_array_equal(classes, np.where(bands[0], TRUTH, 255))


def test_rules_from_a_table_map_bands_of_the_same_names():
    rows = pd.DataFrame(dict(zip(NAMES, image().reshape(3, -1), strict=True)))
    gr.fit(rows.assign(cover=TRUTH.ravel()), "cover").save("model.json")
    write_raster("stack.tif", image()[::-1], names=["NIR", "Red", "Blue"])
    write_raster("bare.tif", image())
    for rasters in ("stack.tif", band_files("a", NAMES)):
        command(f"classify model.json --raster '{rasters}' -o map.tif")
        np.testing.assert_array_equal(read("map.tif"), TRUTH)
    assert (
        "--field" in command("classify model.json --raster bare.tif -o map.tif", fails=True).stderr
    )
    command("classify model.json --raster bare.tif --field red=bare_2 --field nir=bare_3 -o m.tif")
    np.testing.assert_array_equal(read("m.tif"), TRUTH)


def test_a_bad_band_is_left_out_unless_it_is_named():
    with rasterio.open(write_raster("cube.img", image(), names=NAMES, driver="ENVI"), "r+") as cube:
        cube.update_tags(ns="ENVI", bbl="{0, 1, 1}")
    assert [attribute.name for attribute in fit("cube.hdr").attributes] == ["red", "nir"]
    sites = layer(shapely.points([5, 355], 5), cover=[1, 3])
    assert "blue" in gr.table(sites, "cover", [gr.Raster("cube.hdr", bands=["blue"])]).to_frame()


def reordered(path, part, **place):
    write_raster(path, image()[::-1, :, part], names=NAMES[::-1], **place)


def rescaled(path, part, **place):
    stored = image()[:, :, part] * np.uint16([1, 10, 4])[:, None, None] + 1000
    with rasterio.open(write_raster(path, stored, names=NAMES, **place), "r+") as raster:
        raster.scales = [1, 0.1, 0.25]
        raster.offsets = [-1000, -100, -250]


def with_alpha(path, part, **place):
    alpha = np.full((1, *TRUTH.shape), 255, "uint8")
    alpha[:, :4] = 0
    write_raster(path, np.concatenate([image("uint8"), alpha])[:, :, part], **place)


def with_fill(path, part, **place):
    bands = image("float32")
    bands[:, :4] = -9999
    write_raster(path, bands[:, :, part], names=NAMES, **place)


def with_collar(path, part, **place):
    bands = image()
    bands[:, :4] = 0
    write_raster(path, bands[:, :, part], names=NAMES, **place)


@pytest.mark.filterwarnings("ignore:(Scales|Offsets) differ")
@pytest.mark.parametrize(
    ("write", "blank_rows"),
    [(reordered, 0), (rescaled, 0), (with_alpha, 4), (with_fill, 4), (with_collar, 4)],
)
def test_a_file_its_tiles_and_its_array_agree(write, blank_rows):
    model = fit(write_raster("trained.tif", image(), names=NAMES))
    expected = TRUTH.copy()
    expected[:blank_rows] = 255
    write("whole.tif", slice(None))
    np.testing.assert_array_equal(mapped(model, sources={"b": "whole.tif"}), expected)
    write("tile_west.tif", slice(18))
    write("tile_east.tif", slice(18, None), west=180)
    gr.mosaic(model, "tile_*.tif", "mosaic")
    np.testing.assert_array_equal(read("mosaic/mosaic.vrt"), expected)
    with rioxarray.open_rasterio("whole.tif", chunks={"x": 13, "y": 20}) as array:
        np.testing.assert_array_equal(gr.classify(model, array)["class"], expected)


def test_each_tile_of_a_mosaic_keeps_its_own_scale_and_order():
    model = fit(write_raster("trained.tif", image(), names=NAMES))
    reordered("tile_west.tif", slice(18))
    rescaled("tile_east.tif", slice(18, None), west=180)
    gr.mosaic(model, "tile_*.tif", "mosaic")
    np.testing.assert_array_equal(read("mosaic/mosaic.vrt"), TRUTH)


@pytest.mark.parametrize(
    "prepared",
    [lambda array: array, lambda array: array.astype("float32"), lambda array: array * 1e-3],
)
def test_an_array_is_scaled_once(prepared):
    model = fit(write_raster("image.tif", image(), scale=(1e-3, 0)))
    for options in ({}, {"masked": True}):
        with rioxarray.open_rasterio("image.tif", **options) as array:
            np.testing.assert_array_equal(gr.classify(model, prepared(array))["class"], TRUTH)
    with rioxarray.open_rasterio("image.tif", mask_and_scale=True) as array:
        np.testing.assert_array_equal(gr.classify(model, array)["class"], TRUTH)


def test_one_geopackage_gives_both_the_layer_and_the_raster():
    write_raster("nir.tif", TRUTH.astype("float32"))
    rasterio.shutil.copy("nir.tif", "all.gpkg", driver="GPKG", RASTER_TABLE="NIR")
    training().to_file("all.gpkg", layer="training")
    command("fit all.gpkg --target cover --raster all.gpkg -o model.json")
    assert gr.load("model.json").reduct == ["NIR"]
    np.testing.assert_array_equal(mapped("model.json"), TRUTH)
