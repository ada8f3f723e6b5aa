"""Classifying a large scene, file to file, beside Pyspatialml.

The scene is synthetic: a small image, tiled, with a gain for each tile and noise in each cell, so
that it does not repeat. The image is nc_landsat's first five bands, or else the sample imagery.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterio
from sklearn.tree import DecisionTreeClassifier

import geo_rough as gr

from .harness import GEO_ROUGH, ROOT, heading, process, row, timed

_PLACE = rasterio.Affine(10, 0, 6e5, 0, -10, 4e6)


def seed_image(options):
    """Five bands without gaps, and a table of training cells in the same units."""
    if folder := options.folder("nc_landsat"):
        paths = sorted(folder.glob("lsat7_2000_*.tif"))[:5]
        gain = 40
        table = gr.table(
            folder / "landsat96_polygons.shp", "id", [gr.Raster(path) for path in paths]
        )
    else:
        paths = [ROOT / "sample_layers" / name for name in ("imagery.tif", "elevation.tif")]
        gain = 1
        table = gr.table(
            ROOT / "sample_layers/true_cover.tif",
            attributes=[gr.Raster(p) for p in paths],
            sample=3000,
        )
    bands = []
    for path in paths:
        with rasterio.open(path) as raster:
            bands += list(raster.read() * gain)
            grid = raster.transform
    image = np.array(bands, "float32")
    (cols, rows) = ~grid * table.locations.T
    values = image[:, rows.astype(int), cols.astype(int)].T
    return image[:, 30:-30, 30:-30].clip(0), np.column_stack([values, table.outcomes() + 1]).astype(
        "uint16"
    )


def write_scene(path, image, side, dtype="uint16", **creation):
    random = np.random.default_rng(0)
    (_, height, width) = image.shape
    profile = {
        "width": side,
        "height": side,
        "count": len(image),
        "dtype": dtype,
        "crs": "EPSG:32617",
        "tiled": True,
    } | creation
    with rasterio.open(path, "w", transform=_PLACE, **profile) as scene:
        for top in range(0, side, height):
            gains = (
                random.normal(1, 0.03, (len(image), 1, side // width + 1))
                .repeat(width, axis=2)
                .astype("float32")
            )
            strip = (np.tile(image, side // width + 1) * gains)[:, : side - top, :side]
            strip += 30 * random.standard_normal(strip.shape, "float32")
            scene.write(
                strip.clip(1, 65_000).astype(dtype),
                window=((top, top + strip.shape[1]), (0, side)),
            )


def _copy(scene, classes, output):
    """Reading the scene and writing its classes, with no work between."""
    with rasterio.open(classes) as done:
        values = done.read()
        profile = done.profile | {"zlevel": 1}

    def copy():
        with rasterio.open(scene) as source, rasterio.open(output, "w", **profile) as target:
            for top in range(0, source.height, 512):
                window = (top, min(top + 512, source.height)), (0, source.width)
                source.read(window=window)
                target.write(values[:, top : top + 512], window=window)

    with rasterio.Env(GDAL_CACHEMAX=96 << 20):
        return timed(copy, 3)[0]


def _tree_loop(scene, samples, output):
    """What a careful user would write: one decision tree, on strips, on all cores."""
    tree = DecisionTreeClassifier(random_state=0).fit(
        samples[:, :-1], samples[:, -1].astype("uint8")
    )

    def strip(window):
        with rasterio.open(scene) as source:
            bands = source.read(window=window)
        return tree.predict(bands.reshape(len(bands), -1).T).reshape(bands.shape[1:])

    def loop():
        with rasterio.open(scene) as source:
            side = source.width
            profile = source.profile
        profile |= {"count": 1, "dtype": "uint8", "compress": "deflate", "zlevel": 1}
        windows = [((top, min(top + 256, side)), (0, side)) for top in range(0, side, 256)]
        with (
            ThreadPoolExecutor(os.cpu_count()) as pool,
            rasterio.open(output, "w", **profile) as target,
        ):
            for window, classes in zip(windows, pool.map(strip, windows), strict=True):
                target.write(classes, 1, window=window)

    return timed(loop, 2)[0]


def fitted_on(options, samples, more=(), **settings):
    """The training cells become a raster of one row, so that the model is trained as any other."""
    cells = options.scratch / "cells.tif"
    labels = options.scratch / "labels.tif"
    for path, values in ((cells, samples.T[:-1]), (labels, samples.T[-1:])):
        shape = {"width": len(samples), "height": 1, "count": len(values), "dtype": "uint16"}
        with rasterio.open(path, "w", transform=_PLACE, crs="EPSG:32617", **shape) as raster:
            raster.write(values[:, None])
    return gr.fit(labels, attributes=[gr.Raster(cells), *more], **settings)


def prepared(options, side):
    """A scene's file, and a model for it as an object and as a file."""
    image, samples = seed_image(options)
    scene = options.scratch / "scene.tif"
    model = options.scratch / "model.json"
    write_scene(scene, image, side)
    fitted = fitted_on(options, samples)
    fitted.save(model)
    np.save(options.scratch / "samples.npy", samples)
    return scene, fitted, model


def _measure(options, side):
    scene, fitted, model = prepared(options, side)
    output = options.scratch / "map.tif"
    samples = np.load(options.scratch / "samples.npy")
    classify = [*GEO_ROUGH, "classify", model, "--raster", scene, "-o", output]
    ensemble = fitted_on(options, samples, ensemble=True)

    def python(model, repeats=3, **more):
        asked = {"output": output, "sources": {"cells": scene}, "outputs": "class"} | more
        return timed(lambda: gr.classify(model, **asked), repeats)[0], ""

    runs = {
        "command, class + CF + region": process(classify)[:2],
        "command, classes only": min(process([*classify, "--outputs=class"])[:2] for _ in range(2)),
        f"Python, ensemble of {len(ensemble.rules):,} rules, classes only": python(ensemble, 1),
        "Python, classes only, no closest-rule step": python(fitted, partial=False),
        "Python, classes only": python(fitted),
        "reading and writing alone": (_copy(scene, output, options.scratch / "copy.tif"), ""),
        "a threaded loop with one tree": (
            _tree_loop(scene, samples, options.scratch / "t.tif"),
            "",
        ),
    }
    for kind in ("tree", "forest"):
        runs[f"Pyspatialml, {kind}"] = options.peer(
            "scene", scene, options.scratch / "samples.npy", kind, options.scratch / "peer.tif"
        )
    heading(
        f"{side:,}² cells, 5 uint16 bands, {len(fitted.rules)} rules",
        "job",
        "s",
        "Mpx/s",
        "× forest",
        "peak MB",
    )
    for job, (seconds, megabytes) in runs.items():
        row(
            job,
            seconds,
            side**2 / 1e6 / seconds,
            runs["Pyspatialml, forest"][0] / seconds,
            megabytes,
        )


def run(options):
    for side in (2_000,) if options.quick else (2_000, 10_980):
        _measure(options, side)
