"""How fitting grows with the rows, and memory with the cells."""

import itertools

import numpy as np
import pandas as pd
import rasterio
from sklearn.ensemble import RandomForestClassifier

import geo_rough as gr

from .harness import GEO_ROUGH, heading, process, row, timed
from .scene import prepared


def noisy_table(rows, seed=0):
    """Synthetic: ten attributes, of which five decide the class, with noise."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, 10)).round(3)
    scores = values[:, :5] + random.normal(0, 0.3, (rows, 5))
    return pd.DataFrame(values).add_prefix("a").assign(use=scores.argmax(axis=1))


def _fitting(options):
    heading("Fitting a noisy table", "rows", "ours, s", "forest, s", "rules", "ours", "forest")
    test = noisy_table(20_000, 1)
    for rows in (1_000, 50_000, 100_000, 1_000_000)[: 3 if options.quick else 4]:
        train = noisy_table(rows)
        repeats = 3 if rows < 50_000 else 1
        seconds, model = timed(lambda t=train: gr.fit(t, "use"), repeats)
        # A forest of 100 trees on a million rows would fill memory.
        trees = 100 if rows <= 100_000 else 10
        forest = RandomForestClassifier(trees, n_jobs=-1, random_state=0)
        theirs = timed(lambda f=forest, t=train: f.fit(t.iloc[:, :-1], t.use), repeats)[0]
        shares = (
            (gr.classify(model, test).gr_class == test.use).sum() / len(test),
            forest.score(test.iloc[:, :-1], test.use),
        )
        label = f"{rows:,}" + f" (forest of {trees} trees)" * (trees < 100)
        row(label, seconds, theirs, len(model.rules), *(f"{each:.1%}" for each in shares))


def _memory(options):
    heading("The command, class + CF + region", "cells", "s", "peak MB")
    for side in (2_000, 6_325) if options.quick else (3_472, 10_980, 34_722):
        scene, _, model = prepared(options, min(side, 10_980))
        if side > 10_980:
            # A file of this size would take 12 GB, so the scene is read ten times over.
            scene = _repeated(scene, side)
        command = [
            *GEO_ROUGH,
            "classify",
            model,
            "--raster",
            scene,
            "-o",
            options.scratch / "m.tif",
        ]
        row(f"{side:,}²", *process(command)[:2])


def _repeated(scene, side):
    """A virtual raster of this side, made of links to the scene."""
    with rasterio.open(scene) as raster:
        transform = ", ".join(map(str, raster.transform.to_gdal()))
        place = f"<SRS>{raster.crs}</SRS><GeoTransform>{transform}</GeoTransform>"
        step = raster.width
        bands = raster.indexes
    size = f'xSize="{step}" ySize="{step}"'
    sources = ""
    for top, left in itertools.product(range(0, side, step), repeat=2):
        link = scene.with_stem(f"{top}-{left}")
        link.symlink_to(scene)
        sources += (
            f"<SimpleSource><SourceFilename>{link}</SourceFilename><SourceBand>{{0}}</SourceBand>"
            f'<SrcRect xOff="0" yOff="0" {size}/><DstRect xOff="{left}" yOff="{top}" {size}/>'
            "</SimpleSource>"
        )
    band = f'<VRTRasterBand dataType="UInt16" band="{{0}}">{sources}</VRTRasterBand>'
    path = scene.with_suffix(".vrt")
    path.write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">'
        f"{place}{''.join(map(band.format, bands))}</VRTDataset>"
    )
    return path


def run(options):
    _fitting(options)
    _memory(options)
