"""No dataset is closed while a thread reads it. That would crash the process."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import geo_rough as gr
from geo_rough.spatial.raster.datasets import Handles

from ...makers import halves, write_raster

CANCELLED_RUNS = """
import geo_rough as gr

class Soon(gr.Progress):
    fraction = 0

    def show(self, stage, fraction):
        self.fraction = fraction

    def cancelled(self):
        return self.fraction > 0

for _ in range(40):
    try:
        gr.classify("model.json", output="map.tif", threads=8, progress=Soon())
    except gr.CancelledError:
        print("cancelled")
"""


class Recording:
    closed = False

    def close(self):
        self.closed = True


def test_closing_waits_for_a_reader_and_lends_no_more():
    dataset = Recording()
    handles = Handles(dataset)
    closing = Event()

    def close():
        closing.set()
        handles.close()

    with ThreadPoolExecutor(1) as pool:
        with handles.borrowed():
            closed = pool.submit(close)
            closing.wait()
            with pytest.raises(gr.CancelledError), handles.borrowed():
                pass
            assert not dataset.closed
        closed.result()
    assert dataset.closed


def test_cancelling_threads_in_the_middle_of_reading():
    gr.fit(halves(), "cover", [gr.Raster("scene.tif")]).save("model.json")
    cells = np.random.default_rng(0).integers(1, 1000, (3000, 3000)).astype("uint16")
    write_raster("scene.tif", cells, compress="deflate", tiled=True)
    program = [sys.executable, "-X", "faulthandler", "-c", CANCELLED_RUNS]
    ended = subprocess.run(program, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.split() == ["cancelled"] * 40
