"""Suitability, susceptibility and land-use change, beside a random forest."""

import sys

import numpy as np
import pandas as pd
import rasterio
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import geo_rough as gr
from geo_rough.adapters.backend import GeoBackend
from geo_rough.workflow.folds.groups import make_folds

from .harness import heading, process, row, timed

CRITERIA = [f"c{n}" for n in range(8)]
_LEARN = """import sys, time, geo_rough as gr
from benchmarks.planning import CRITERIA, rated
frame, start = rated(int(sys.argv[2])), time.perf_counter()
getattr(gr, sys.argv[1])(frame, "rating", gain=CRITERIA[:5], cost=CRITERIA[5:])
print(time.perf_counter() - start)"""


def rated(rows):
    """Synthetic: five gains and three costs, five classes, and some noise."""
    random = np.random.default_rng(0)
    values = random.random((rows, 8)).astype("float32")
    worth = values @ [3, 2, 2, 1, 1, -2, -1, -1] + random.normal(0, 0.3, rows)
    rating = np.digitize(worth, np.quantile(worth, [0.2, 0.4, 0.6, 0.8])) + 1
    return pd.DataFrame(values, columns=CRITERIA).assign(rating=rating)


def _write(path, bands, names):
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 5e6)}
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=bands.dtype, tiled=True, **place
    ) as raster:
        raster.write(bands)
        raster.descriptions = names


def _dominance(options):
    rows, side = (10_000, 1_000) if options.quick else (100_000, 3_000)
    heading(f"Dominance, {rows:,} rows × 8 criteria", "job", "s", "peak MB")
    for job, title in (("fit", "rules"), ("analyze", "unions, quality, a reduct and violations")):
        _, megabytes, printed = process([sys.executable, "-c", _LEARN, job, rows])
        row(title, float(printed.split()[-1]), megabytes)
    frame = rated(rows)
    paths = [options.scratch / f"{name}.tif" for name in ("cells", "labels", "scene")]
    _write(paths[0], frame[CRITERIA].to_numpy().T.reshape(8, 100, -1), CRITERIA)
    _write(paths[1], frame.rating.to_numpy("uint8").reshape(1, 100, -1), ["rating"])
    _write(paths[2], np.random.default_rng(1).random((8, side, side), "float32"), CRITERIA)
    heading(f"A {side:,}² raster of those criteria, all default outputs", "model", "rules", "s")
    for title, criteria in (
        ("ordinary", {}),
        ("dominance", {"gain": CRITERIA[:5], "cost": CRITERIA[5:]}),
    ):
        model = gr.fit(paths[1], attributes=[gr.Raster(paths[0])], **criteria)
        output = options.scratch / "map.tif"
        seconds, _ = timed(
            lambda m=model, o=output: gr.classify(m, output=o, sources={"cells": paths[2]}), 2
        )
        row(title, len(model.rules), seconds)


def _forest(rows, labels):
    return RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(rows, labels)


def _landslides(folder):
    arguments = folder / "lsl.gpkg", "lslpts", [gr.Raster(folder / "ta.tif")]
    table = gr.table(*arguments)
    values = table.to_frame().iloc[:, :-1].to_numpy()
    truth = table.outcomes()
    for title, size in (("the default 32 blocks", None), ("blocks of 1 km", 1000)):
        with GeoBackend() as backend:
            folds = make_folds(backend, table.origin, block_size=size).fold
            scores = np.zeros(len(truth))
        for held in (folds == fold for fold in np.unique(folds)):
            scores[held] = _forest(values[~held], truth[~held]).predict_proba(values[held])[:, 1]
        ours = gr.assess(*arguments, block_size=size).auc
        row(f"landslides, {title}", ours, roc_auc_score(truth, scores))


def _plum_island(options, folder):
    maps = [folder / f"lu_pie_{year}.tif" for year in (1985, 1991, 1999)]
    drivers = [gr.Raster(folder / f"{name}.tif") for name in ("elevation", "slope")]
    found = gr.change(*maps[:2], drivers, check=maps[2], output=options.scratch / "potential.tif")
    periods = []
    for before, after in (maps[:2], maps[1:]):
        near = [gr.ClassDistance(f"to_{code}", before, value=code) for code in (1, 2, 3)]
        frame = gr.table(
            after, attributes=[gr.Raster(before, "before"), *near, *drivers]
        ).to_frame()
        forest = frame[frame.before == 1]
        periods.append((forest.iloc[:, :-1].astype(float), forest["class"] == 2))
    scores = _forest(*periods[0]).predict_proba(periods[1][0])[:, 1]
    ours = next(each for each in found.transitions if (each["from"], each["to"]) == ("1", "2"))
    row(
        "plum_island, forest → built in 1991-1999",
        ours["auc"],
        roc_auc_score(periods[1][1], scores),
    )


def run(options):
    landslides = options.folder("landslides")
    plum_island = options.folder("plum_island")
    heading("AUC", "data", "ours", "forest")
    if landslides:
        _landslides(landslides)
    if plum_island:
        _plum_island(options, plum_island)
    _dominance(options)
