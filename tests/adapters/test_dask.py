"""Lazy inputs, mosaics, and a real cluster on loopback."""

import os
import signal
import threading
from dataclasses import dataclass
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
from geo_rough.core.column import Column
from geo_rough.spatial.surfaces.zonal import Surface
from geo_rough.workflow.classify import mosaic

from ..makers import CRS, SAMPLES, SOUTH, WEST, command, halves, plots, read, write_raster

IMAGERY = SAMPLES / "imagery.tif"
ENDS = ("", "_cf", "_region")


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
    model = gr.fit(SAMPLES / "training.gpkg", "land_cover", attributes, ensemble=True)
    assert len(model.rules.scales) == 3
    return model


def assert_same_maps(one, other, suffix=".tif"):
    for end in ENDS:
        np.testing.assert_array_equal(read(f"{one}{end}.tif"), read(f"{other}{end}{suffix}"))


def at_share(share, act):
    """Return a progress that acts once, when classifying has come so far, and its acts."""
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
        computed = lazy.compute(scheduler=scheduler)
        for name, end in zip(("class", "cf", "region"), ENDS, strict=True):
            np.testing.assert_array_equal(computed[name], read(f"a{end}.tif"))
    assert computed["class"].attrs["legend"][3] == "forest"
    with pytest.raises(gr.InputError, match="x and y coordinates"):
        gr.classify(model, array.chunk().data, keep="river")


def test_workers_are_not_sent_the_array_that_a_model_was_fitted_on(client):
    training = halves()
    middles = np.arange(20) * 10 + 5
    coords = {"y": SOUTH + 200 - middles, "x": WEST + middles}
    array = xarray.DataArray(read("scene.tif"), coords, ("y", "x"), attrs={"crs": CRS})
    # A lock cannot be pickled.
    model = gr.fit(training, "cover", [gr.Raster(array.assign_attrs(lock=threading.Lock()))])
    classes = gr.classify(model, array.chunk(7))["class"].compute(scheduler=client)
    assert classes.values.tolist() == [[2] * 10 + [1] * 10] * 20


@dataclass(frozen=True)
class Northwest(gr.Band):
    """A kind that the package does not know: the value four cells up and to the left."""

    kind = "northwest"

    @property
    def halo(self):
        return 4

    def surface(self, bands, own):
        return Surface(lambda window: Column(bands[0].read(window.moved(-4, -4)).floats()))


def test_a_new_neighbourhood_kind_gets_its_halo():
    values = np.random.default_rng(0).choice([100, 900], (30, 30)).astype("uint16")
    labels = np.roll(values, (4, 4), (0, 1)) // 100
    attribute = Northwest("northwest", write_raster("scene.tif", values))
    model = gr.fit(write_raster("labels.tif", labels), None, [attribute])
    array = xarray.DataArray(values, dims=("y", "x")).chunk(y=7, x=11)
    classes = gr.classify(model, array)["class"].values
    np.testing.assert_array_equal(classes[4:, 4:], labels[4:, 4:])


def test_a_kind_that_needs_its_whole_raster_refuses_an_array():
    training = halves()
    model = gr.fit(training, "cover", [gr.ClassDistance("to_dark", "scene.tif", value=(100,))])
    centres = np.arange(20) * 10.0
    array = xarray.DataArray(read("scene.tif"), {"y": -centres, "x": centres}, ("y", "x"))
    with pytest.raises(gr.InputError, match="whole raster"):
        gr.classify(model, array, crs=CRS)


def test_a_dask_frame_equals_the_frame(client):
    model = gr.fit(plots(), "cover")
    frame = plots(500, 1)
    frame.loc[:120, "soil"] = None
    lazy = gr.classify(model, dask.dataframe.from_pandas(frame, npartitions=5))
    computed = lazy.compute(scheduler=client)
    assert computed.dtypes.to_dict() == lazy.dtypes.to_dict()
    results = computed.filter(regex="^gr_")
    expected = gr.classify(model, frame).filter(regex="^gr_")
    pd.testing.assert_frame_equal(results, expected.astype(results.dtypes))


@pytest.fixture
def quarters(monkeypatch):
    monkeypatch.setattr(mosaic, "BLOCK", 128)
    with rasterio.open(IMAGERY) as raster:
        bands = raster.read()
        names = raster.descriptions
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
    expected = cells.assign(label=labels.ravel()).query("label > 0").value_counts().to_dict()
    for scheduler in (None, client):
        table = gr.granule_counts("labels.tif", attributes, sample=500, scheduler=scheduler)
        values = (
            table.columns["height"].values,
            table.columns["soil"].to_list(),
            table.decision.to_list(),
        )
        assert dict(zip(zip(*values, strict=True), table.counts, strict=True)) == expected


def test_an_attribute_of_the_whole_layer_cannot_be_split():
    parcels = gpd.read_file(SAMPLES / "parcels.gpkg")
    model = gr.fit(parcels, "land_use", [gr.Neighbours("beside", field="land_use")])
    with pytest.raises(gr.InputError, match="whole layer"):
        gr.classify(model, dask.dataframe.from_pandas(plots(), npartitions=2))


@pytest.mark.parametrize("nodata", [None, 0])
def test_a_mosaics_gaps_are_nodata_and_an_overlap_shows_through(nodata):
    model = gr.fit(halves(), "cover", [gr.Raster("scene.tif")])
    dark = np.full((2, 2), 100, "uint16")
    holed = np.array([[0, 900], [900, 900]], "uint16")
    for name, values, west in (("a", dark, 0), ("b", holed, 10), ("c", dark, 40)):
        write_raster(f"part_{name}.tif", values, west=west, nodata=nodata)
    gr.mosaic(model, "part_*.tif", "out")
    assert read("out/mosaic.vrt").tolist() == [[2, 2, 1, 255, 2, 2], [2, 1, 1, 255, 2, 2]]
