"""Nothing is lost, and nothing partial is left."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import geo_rough as gr

from ...makers import command, files, halves, read, scatter, snapshot, write_raster


@pytest.fixture
def model():
    halves().to_file("training.gpkg")
    command("fit training.gpkg --target cover --raster scene.tif -o model.json")
    return gr.load("model.json")


@pytest.mark.parametrize(
    "line",
    [
        "classify model.json -o scene.tif",
        "classify model.json -o ./link.tif",
        "classify model.json --raster map_cf.tif -o map.tif",
        "classify model.json training.gpkg -o training.gpkg",
        "table training.gpkg --target cover --raster scene.tif -o training.gpkg",
    ],
)
def test_an_input_is_never_overwritten(model, line):
    Path("link.tif").symlink_to("scene.tif")
    Path("map_cf.tif").write_bytes(Path("scene.tif").read_bytes())
    before = snapshot()
    assert "also an input" in command(line, fails=True).stderr
    assert snapshot() == before


def test_the_file_behind_a_virtual_layer_is_an_input_too(model):
    source = '<SrcDataSource relativeToVRT="1">training.gpkg</SrcDataSource>'
    Path("view.vrt").write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="training">{source}</OGRVRTLayer></OGRVRTDataSource>'
    )
    before = snapshot()
    for line in (
        "classify model.json view.vrt",
        "table view.vrt --target cover --raster scene.tif",
    ):
        assert "also an input" in command(f"{line} -o training.gpkg", fails=True).stderr
    assert snapshot() == before


def test_maps_written_through_a_link_are_checked_where_they_land(model):
    Path("link.tif").symlink_to(write_raster("real.tif", read("scene.tif")))
    assert [path.name for path in gr.classify(model, output="link.tif").paths] == [
        "real.tif",
        "real_cf.tif",
        "real_region.tif",
    ]
    with pytest.raises(gr.InputError, match="also an input"):
        gr.classify(model, output="link.tif", sources={"scene": "real_region.tif"})


def test_stale_sidecars_go_but_the_users_own_files_stay(model):
    gr.classify(model, output="map.tif", outputs=["rule"])
    for name in ("map.tif.ovr", "map_cf.tif", "out.qix"):
        Path(name).write_text("not ours")
    gr.classify(model, output="map.tif", outputs=["class"])
    gr.classify(model, "training.gpkg", output="out.shp")
    assert [name for name in files() if name.startswith("map")] == [
        "map.qml",
        "map.tif",
        "map.tif.aux.xml",
        "map_cf.tif",
    ]
    assert not Path("out.qix").exists()


@pytest.mark.parametrize("stop", [gr.CancelledError, ZeroDivisionError])
def test_a_cancel_or_a_crash_keeps_the_earlier_output(model, stop):
    class Halfway(gr.Progress):
        fraction = 0

        def show(self, stage, fraction):
            self.fraction = fraction

        def cancelled(self):
            if self.fraction > 0.5 and stop is ZeroDivisionError:
                raise stop
            return self.fraction > 0.5

    gr.classify(model, output="map.tif")
    before = snapshot()
    for output in ("map.tif", "new/folder/map.tif"):
        with pytest.raises(stop):
            gr.classify(model, output=output, tile_size=4, progress=Halfway())
    assert snapshot() == before


def test_the_main_file_moves_last(model, monkeypatch):
    moved = []
    move = Path.replace

    def recorded_move(path, target):
        moved.append(target.name)
        return move(path, target)

    monkeypatch.setattr(Path, "replace", recorded_move)
    gr.classify(model, output="map.tif")
    assert (len(moved), moved[-1]) == (9, "map.tif")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("suffix", ["tif", "gpkg", "shp", "geojson", "fgb", "csv", "parquet"])
def test_a_disk_that_fills_at_the_last_byte_keeps_the_earlier_output(model, suffix):
    import resource

    write_raster(
        "scene.tif", np.random.default_rng(0).integers(0, 1000, (600, 600)).astype("uint16")
    )
    scatter(0, 300, ["polygon"]).to_file("parcels.gpkg")
    line = f"classify model.json {'' if suffix == 'tif' else 'parcels.gpkg'} -o out.{suffix}"
    command(line)
    before = snapshot()
    limit = max(len(content) for name, content in before.items() if name.startswith("out")) - 9
    if suffix == "gpkg":
        line = line.replace("out.gpkg", "other.gpkg")
    ended = subprocess.run(
        [sys.executable, "-B", "-m", "geo_rough", *line.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert "Error: cannot write" in ended.stderr
    assert snapshot() == before


def test_a_truncated_raster_leaves_nothing(model):
    write_raster("scene.tif", np.tile(read("scene.tif"), (20, 20)))
    Path("scene.tif").write_bytes(Path("scene.tif").read_bytes()[:90_000])
    before = files()
    assert "cannot read" in command("classify model.json -o map.tif", fails=True).stderr
    assert files() == before
