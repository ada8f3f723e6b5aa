"""Inputs that nothing was tuned to. Each changes one thing in the scene of scene.py."""

import dask
import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from distributed import Client

import geo_rough as gr

from .harness import GEO_ROUGH, heading, process, row, timed
from .scene import fitted_on, seed_image, write_scene


def _many_rules(count, samples):
    """Synthetic: a small box around each of some training cells."""
    return "\n".join(
        "IF "
        + " AND ".join(f"{v - 150} < cells_{n} <= {v + 150}" for n, v in enumerate(values, 1))
        + f" THEN {label}"
        for *values, label in samples[
            np.random.default_rng(0).permutation(len(samples))[:count]
        ].tolist()
    )


def _cases(options, side):
    """Each one's title, model, scene and options."""
    (image, samples) = seed_image(options)
    scene = options.scratch / "scene.tif"
    model = fitted_on(options, samples)
    for title, creation in {
        "float32": {"dtype": "float32"},
        "striped": {"tiled": False},
        "deflate": {"compress": "deflate", "zlevel": 1},
        "the usual scene": {},
    }.items():
        write_scene(scene, image, side, **creation)
        yield title, model, scene, {}
    yield "all four outputs", model, scene, {"outputs": "class,cf,rule,region"}
    yield "a score and zones", model, scene, {"score": model.rules.classes[0]}
    yield "a majority filter", model, scene, {"majority": 3}
    yield "2,000 narrow rules", gr.recount(model, _many_rules(2_000, samples)), scene, {}
    ends = np.random.default_rng(0).uniform(0, side * 10, (300, 2, 2)) * (1, -1) + (6e5, 4e6)
    gpd.GeoSeries(shapely.linestrings(ends), crs=32617).to_file(roads := options.scratch / "r.gpkg")
    spatial = [
        gr.Distance("road", roads),
        gr.Focal("smooth", options.scratch / "cells.tif", band=4),
    ]
    yield (
        "a distance and a focal mean",
        fitted_on(options, samples, spatial),
        scene,
        {"keep": "road"},
    )
    with rasterio.open(scene, "r+") as raster:
        raster.write(raster.read(4)[::-1], 4)
        raster.write(raster.read(1)[:, ::-1], 1)
    yield "two bands mirrored", model, scene, {}
    mixes = np.random.default_rng(0).dirichlet(np.full(5, 0.3), 50).astype("float32")
    write_scene(scene, np.einsum("ij,jkl->ikl", mixes, image), side)
    wide = np.column_stack([samples[:, :-1] @ mixes.T, samples[:, -1]]).astype("uint16")
    yield "50 bands", fitted_on(options, wide), scene, {}


def _scenes(options, side):
    heading(
        f"{side:,}² cells, classes only",
        "input",
        "rules",
        "unmatched",
        "Python, s",
        "command, s",
        "peak MB",
    )
    path = options.scratch / "model.json"
    output = options.scratch / "map.tif"
    for title, model, scene, more in _cases(options, side):
        model.save(path)
        asked = {"outputs": "class"} | more
        sources = dict.fromkeys(model.rasters, scene)
        seconds, result = timed(
            lambda m=model, s=sources, a=asked: gr.classify(m, output=output, sources=s, **a), 2
        )
        flags = [f"--{key}={value}" for key, value in asked.items()]
        whole = process([*GEO_ROUGH, "classify", path, "--raster", scene, "-o", output, *flags])
        unmatched = (result.regions["partial"] + result.regions["unclassified"]) / side**2
        row(title, len(model.rules), f"{unmatched:.0%}", seconds, *whole[:2])
        if title == "the usual scene":
            _elsewhere(options, model, scene)


def _elsewhere(options, model, scene):
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Dask sets this variable in our own process too, where it would slow every later command.
    roomy = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}
    with dask.config.set(roomy), Client(**local) as client:
        asked = {
            "output": options.scratch / "d.tif",
            "sources": {"cells": scene},
            "outputs": "class",
        }
        seconds = timed(lambda: gr.classify(model, scheduler=client, **asked), 2)[0]
    row("the same, on a Dask cluster", "", "", seconds, "", "")
    seconds = timed(lambda: gr.mosaic(model, scene, options.scratch / "mosaic", outputs="class"))[0]
    row("the same, as a mosaic", "", "", seconds, "", "")


def _categories(rows):
    heading(
        f"{rows:,} rows with a category", "values", "fit, s", "classify, s", "rules", "accuracy"
    )
    for count in (50, 5_000):
        random = np.random.default_rng(0)
        codes = random.integers(0, count, 2 * rows)
        heights = random.random(2 * rows)
        frame = pd.DataFrame({"unit": [f"u{code}" for code in codes], "height": heights})
        frame["use"] = (codes % 3 + (heights > 0.6)) % 3
        seconds, model = timed(lambda f=frame: gr.fit(f[:rows], "use", ["unit", "height"]))
        more, found = timed(lambda m=model, f=frame: gr.classify(m, f[rows:]))
        row(
            f"{count:,}",
            seconds,
            more,
            len(model.rules),
            f"{(found.gr_class == found.use).mean():.1%}",
        )


def run(options):
    _scenes(options, 1_000 if options.quick else 4_000)
    _categories(20_000 if options.quick else 200_000)
