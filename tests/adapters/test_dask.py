"""Lazy inputs, mosaics, and a real cluster on loopback."""

import os
import signal
from pathlib import Path

import dask.dataframe
import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray
from dask.callbacks import Callback
from distributed import Client, LocalCluster

import geo_rough as gr
from geo_rough.workflow.classify import mosaic

from ..makers import CRS, SAMPLES, command, halves, plots, read, write_raster

IMAGERY, ENDS = SAMPLES / "imagery.tif", ("", "_cf", "_region")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def model():
    attributes = [
        gr.Focal("smooth", IMAGERY, band="nir", size=5),
        gr.Band("red", IMAGERY, band="red"),
        gr.Distance("river", SAMPLES / "rivers.gpkg"),
    ]
    model = gr.fit(SAMPLES / "training.gpkg", "land_cover", attributes)
    assert len(model.rules.scales) == 3
    return model


def assert_same_maps(one, other, suffix=".tif"):
    for end in ENDS:
        np.testing.assert_array_equal(read(f"{one}{end}.tif"), read(f"{other}{end}{suffix}"))


def at_share(share, act):
    """A progress that acts once, when classifying has come so far."""
    acted = []

    class Acting(gr.Progress):
        def show(self, stage, fraction):
            if stage == "Classifying" and fraction >= share and not acted:
                acted.append(act())

    return Acting(), acted


def test_the_command_on_a_cluster_equals_threads(client, model):
    model.save("model.json")
    threads = command("classify model.json --majority 3 -o a.tif").output
    spread = f"--scheduler {client.scheduler.address} --tile-size 128"
    assert (
        command(f"classify model.json --majority 3 {spread} -o b.tif").output.split("Wrote")[0]
        == threads.split("Wrote")[0]
    )
    assert_same_maps("a", "b")


def test_a_killed_worker_changes_nothing(client, model):
    gr.classify(model, output="a.tif")
    before = set(client.run(os.getpid).values())
    progress, acted = at_share(0.3, lambda: os.kill(min(before), signal.SIGKILL))
    gr.classify(model, output="b.tif", scheduler=client, tile_size=64, progress=progress)
    assert acted
    assert_same_maps("a", "b")
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()) != before


def test_a_lazy_array_equals_the_file(client, model):
    gr.classify(model, output="a.tif", majority=3)
    with rasterio.open(IMAGERY) as raster:
        middles = np.arange(400) * 10 + 5
        coords = {"y": raster.bounds.top - middles, "x": raster.bounds.left + middles}
        coords["band"] = list(raster.descriptions)
        array = xarray.DataArray(
            raster.read(), coords, ("band", "y", "x"), attrs={"scale_factor": 1e-4}
        )
    with Callback(pretask=lambda *task: pytest.fail("computed too early")):
        lazy = gr.classify(model, array.chunk(y=150, x=133), crs=CRS, majority=3, keep="river")
    for scheduler in ("threads", client):
        found = lazy.compute(scheduler=scheduler)
        for name, end in zip(("class", "cf", "region"), ENDS, strict=True):
            np.testing.assert_array_equal(found[name], read(f"a{end}.tif"))
    assert found["class"].attrs["legend"][3] == "forest"
    with pytest.raises(gr.InputError, match="x and y coordinates"):
        gr.classify(model, array.chunk().data, keep="river")


def test_a_dask_frame_equals_the_frame(client):
    model, frame = gr.fit(plots(), "cover"), plots(500, 1)
    frame.loc[:120, "soil"] = None
    lazy = gr.classify(model, dask.dataframe.from_pandas(frame, npartitions=5))
    found, wanted = lazy.compute(scheduler=client), gr.classify(model, frame)
    assert found.dtypes.to_dict() == lazy.dtypes.to_dict()
    results = [name for name in wanted if name.startswith("gr_")]
    pd.testing.assert_frame_equal(found[results], wanted[results].astype(found[results].dtypes))


@pytest.fixture
def quarters(monkeypatch):
    monkeypatch.setattr(mosaic, "BLOCK", 128)
    with rasterio.open(IMAGERY) as raster:
        bands, names = raster.read(), raster.descriptions
    for top, bottom in ((0, 170), (170, 400)):
        for left, right in ((0, 230), (230, 400)):
            place = {"west": 10 * left, "south": 10 * (400 - bottom), "scale": (1e-4, 0)}
            write_raster(
                f"part{top}-{left}.tif", bands[:, top:bottom, left:right], names=names, **place
            )


def test_an_interrupted_mosaic_resumes(model, quarters):
    def interrupt():
        raise KeyboardInterrupt

    whole = gr.classify(model, output="a.tif")
    with pytest.raises(KeyboardInterrupt):
        gr.mosaic(
            model, "part*.tif", "out", keep="river", threads=1, progress=at_share(0.4, interrupt)[0]
        )
    finished = {
        p: p.with_suffix(".tif").stat().st_mtime_ns for p in Path("out/tiles").glob("*.json")
    }
    assert 5 < len(finished) < 16
    assert not Path("out/mosaic.vrt").exists()
    with pytest.warns(gr.DataNote, match="finished by an earlier run"):
        result = gr.mosaic(model, "part*.tif", "out", keep="river")
    assert all(p.with_suffix(".tif").stat().st_mtime_ns == stamp for p, stamp in finished.items())
    assert (result.classes, result.regions) == (whole.classes, whole.regions)
    assert_same_maps("a", "out/mosaic", ".vrt")


def test_a_mosaic_is_redone_when_an_input_or_an_option_changes(client, model, quarters):
    gr.mosaic(model, "part*.tif", "out", keep="river")
    first = read("out/mosaic.vrt")
    with rasterio.open("part0-0.tif", "r+") as raster:
        raster.write(raster.read()[:, ::-1])
    gr.mosaic(model, "part*.tif", "out", keep="river", scheduler=client)
    assert (read("out/mosaic.vrt") != first)[:170, :230].mean() > 0.3
    model.save("model.json")
    command("mosaic model.json 'part*.tif' --keep river --majority 3 -o out")
    command("classify model.json --raster 'part*.tif' --keep river --majority 3 -o a.tif")
    assert_same_maps("a", "out/mosaic", ".vrt")


def test_granule_counts_are_those_of_every_cell(client):
    random = np.random.default_rng(0)
    labels, heights, soils = random.integers(0, 4, (3, 700, 1300)).astype("uint8")
    soils[:, :1100] %= 2
    write_raster("labels.tif", labels, nodata=0)
    attributes = [
        gr.Band("height", write_raster("height.tif", heights * 10.0), breaks=[5, 25]),
        gr.Band("soil", write_raster("soil.tif", soils), categorical=True),
    ]
    cells = pd.DataFrame({"height": np.digitize(heights, [1, 3]).ravel(), "soil": soils.ravel()})
    wanted = cells.assign(label=labels.ravel()).query("label > 0").value_counts().to_dict()
    for scheduler in (None, client):
        table = gr.granule_counts("labels.tif", attributes, sample=500, scheduler=scheduler)
        values = (
            table.columns["height"].values,
            table.columns["soil"].to_list(),
            table.decision.to_list(),
        )
        assert dict(zip(zip(*values, strict=True), table.counts, strict=True)) == wanted


def test_an_attribute_of_the_whole_layer_cannot_be_split():
    parcels = gpd.read_file(SAMPLES / "parcels.gpkg")
    model = gr.fit(parcels, "land_use", [gr.Neighbours("beside", field="land_use")])
    with pytest.raises(gr.InputError, match="whole layer"):
        gr.classify(model, dask.dataframe.from_pandas(plots(), npartitions=2))


@pytest.mark.parametrize("nodata", [None, 0])
def test_a_mosaics_gaps_are_nodata_and_an_overlap_shows_through(nodata):
    model, dark = (
        gr.fit(halves(), "cover", [gr.Raster("scene.tif")]),
        np.full((2, 2), 100, "uint16"),
    )
    holed = np.array([[0, 900], [900, 900]], "uint16")
    for name, values, west in (("a", dark, 0), ("b", holed, 10), ("c", dark, 40)):
        write_raster(f"part_{name}.tif", values, west=west, nodata=nodata)
    gr.mosaic(model, "part_*.tif", "out")
    assert read("out/mosaic.vrt").tolist() == [[2, 2, 1, 255, 2, 2], [2, 1, 1, 255, 2, 2]]
