from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geo_rough as gr

from ..makers import files, halves, read, write_raster

RECIPE = """training = "data/training.gpkg"
target = "cover"

[[attributes]]
kind = "raster"
source = "data/scene.tif"
"""


@pytest.fixture(autouse=True)
def project(in_a_fresh_folder):
    Path("job/data").mkdir(parents=True)
    halves().to_file("job/data/training.gpkg")
    Path("scene.tif").rename("job/data/scene.tif")


def run(content):
    Path("job/map.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return gr.run("job/map.toml")


@pytest.mark.parametrize(
    "content",
    [
        RECIPE,
        RECIPE.replace("\n", "\r\n").encode("utf-8-sig"),
        RECIPE.encode("utf-16"),
        RECIPE.replace("kind", "Kind").replace('"raster"', '"Raster"').replace("target", "TARGET"),
        RECIPE.replace('"data/scene.tif"', "'data\\scene.tif'"),
    ],
    ids=range(5),
)
def test_a_recipe_typed_another_way_gives_the_same_map(content):
    run(content)
    assert read("job/map_output/classified.tif")[0, [0, -1]].tolist() == [2, 1]


def test_a_recipe_learns_on_one_date_and_maps_another():
    write_raster("job/data/later.tif", np.uint16([[900, 100]]))
    binned = RECIPE + 'breaks = [400]\nlabels = ["dark", "bright"]\n'
    run(
        f'discretized_table = "bins.csv"\nfolder = "out"\n{binned}'
        '[classify]\nsources.scene = "data/later.tif"'
    )
    assert read("job/out/classified.tif").tolist() == [[1, 2]]
    assert pd.read_csv("job/out/bins.csv").scene.unique().tolist() == ["dark", "bright"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RECIPE.replace("target", "taget"), "no key 'taget'; use one of: .*target"),
        (RECIPE.replace('"raster"', '"rastr"'), "attribute 1 has no kind 'rastr'"),
        (RECIPE.replace('kind = "raster"', ""), "attribute 1 needs a 'kind'"),
        (RECIPE.replace('"raster"', '"slope"'), "attribute 1 needs 'name'"),
        (RECIPE + "radius = 3", "attribute 1 has no key 'radius'"),
        (RECIPE + 'weight = "heavy"', "'weight' in attribute 1 must be a number"),
        (RECIPE + "beta = 0.1", "above the first"),
        (RECIPE.replace('"data/scene.tif"', "5"), "must be a path"),
        (RECIPE.replace("data/training", "data\\training"), "write \\\\ as /"),
        (RECIPE.replace('"cover"', "“cover”"), "line 2.*straight quotes"),
        ("version = 2\n" + RECIPE, "upgrade"),
        ('table = "t.txt"\n' + RECIPE, "must end in"),
        (RECIPE + '[classify]\nmask = "nope.gpkg"', "does not exist"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * (2 << 20), "limit of 1 MB"),
    ],
    ids=range(15),
)
def test_a_faulty_recipe_names_the_cause_and_writes_nothing(content, message):
    with pytest.raises(gr.GeoRoughError, match=message):
        run(content)
    assert not [name for name in files() if "output" in name]
