"""The plugin in a real QGIS, beside the library: the same results, and the time they take."""

import json
import os
import subprocess
import sys

import numpy as np
import pyogrio
import rasterio

import geo_rough as gr

from .harness import GEO_ROUGH, ROOT, heading, process, row, timed
from .kind_inputs import write_inputs
from .scene import prepared


def in_qgis(options, jobs):
    """For each job of an algorithm and its parameters: its seconds, and its slowest cancel."""
    path = options.scratch / "jobs.json"
    path.write_text(json.dumps(jobs, default=str))
    command = [sys.executable, ROOT / "tools/in_qgis.py", "benchmarks.plugin_jobs", path]
    ended = subprocess.run(command, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(ended.stderr)
    return json.loads(ended.stdout.splitlines()[-1])


def _classes(path):
    if path.suffix == ".gpkg":
        return pyogrio.read_dataframe(path, columns=["gr_class"]).gr_class.fillna("").to_numpy()
    with rasterio.open(path) as raster:
        return raster.read().ravel()


def _compare(options, title, algorithm, parameters, arguments, layer):
    suffix = ".gpkg" if layer else ".tif"
    ours, theirs = (options.scratch / name for name in ("plugin.json", "command.json"))
    outputs = {"MODEL": ours, "OUTPUT": ours.with_suffix(suffix)}
    seconds = in_qgis(options, [[algorithm, parameters | outputs]])[0][0]
    fit = [*GEO_ROUGH, "fit", parameters["TRAINING"], "--target", parameters["TARGET"]]
    usual = process([*fit, *arguments, "-o", theirs])[0]
    usual += process([*GEO_ROUGH, "classify", theirs, *layer, "-o", theirs.with_suffix(suffix)])[0]
    rules = [json.loads(path.read_text())["rules"] for path in (ours, theirs)]
    classes = [_classes(path.with_suffix(suffix)) for path in (ours, theirs)]
    same = f"{sum(a == b for a, b in zip(*rules, strict=False))} of {len(rules[1])}"
    row(title, same, f"{np.sum(classes[0] != classes[1])} of {len(classes[0]):,}", seconds, usual)


def _real_data(options):
    columns = "same rules", "classes that differ", "plugin, s", "fit + classify commands, s"
    heading("The plugin and the command", "data", *columns)
    if folder := options.folder("nc_landsat"):
        bands = sorted(folder.glob("lsat7_2000_*.tif"))
        parameters = {"TRAINING": folder / "landsat96_polygons.shp", "TARGET": "label"}
        arguments = [f"--raster={band}" for band in bands]
        _compare(
            options, "nc_landsat", "classifyraster", parameters | {"RASTERS": bands}, arguments, []
        )
    if folder := options.folder("cambridge"):
        parcels, zones = folder / "parcels_fy2014.gpkg", folder / "CDD_ZoningDistricts.geojson"
        near = sorted([*folder.glob("TRANS_*.geojson"), *folder.glob("HYDRO_*.geojson")])
        flood = folder / "FEMA_FloodPlains100Year.geojson"
        parameters = {"TRAINING": parcels, "TARGET": "land_use", "DISTANCE_TO": near}
        parameters |= {"OVERLAY": [flood], "ZONES": zones, "ZONE_FIELDS": ["ZONE_TYPE"]}
        arguments = [f"--distance={path.stem}={path}" for path in near]
        arguments += [f"--inside={flood.stem}={flood}", f"--zone=ZONE_TYPE={zones}"]
        _compare(options, "cambridge", "classifyfeatures", parameters, arguments, [parcels])


def _on_one_thread(work):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return timed(work, 2)[0]
    finally:
        os.sched_setaffinity(0, cores)


def _speed(options, side, count):
    scene, fitted, model = prepared(options, side)
    folder = options.scratch / str(count)
    folder.mkdir()
    write_inputs(folder, parcels=count)
    parcels, by_road = folder / "parcels.gpkg", folder / "model.json"
    some = pyogrio.read_dataframe(parcels, max_features=5000)
    attributes = [gr.Distance("road", folder / "roads.gpkg")]
    some["kind"] = gr.table(some, "kind", attributes).to_frame().road // 120 % 3
    gr.fit(some, "kind", attributes).save(by_road)
    raster, layer = folder / "out.tif", folder / "out.gpkg"

    def classify_scene(outputs):
        return timed(
            lambda: gr.classify(fitted, output=raster, sources={"cells": scene}, outputs=outputs), 2
        )[0]

    usual = {
        f"{side:,}² cells, classes only": classify_scene("class"),
        f"{side:,}² cells, class + CF + region": classify_scene("class,cf,region"),
        f"{count:,} polygons, one distance": _on_one_thread(
            lambda: gr.classify(by_road, parcels, output=layer)
        ),
    }
    mapping = {"MODEL": model, "LAYERS": [scene], "OUTPUT": raster}
    jobs = [
        ["applytoraster", mapping | {"MAPS": []}],
        ["applytoraster", mapping],
        ["applytofeatures", {"MODEL": by_road, "INPUT": parcels, "OUTPUT": layer}],
    ]
    for (job, library), (seconds, cancel) in zip(
        usual.items(), in_qgis(options, jobs), strict=True
    ):
        row(job, seconds, library, seconds / library, cancel)


def run(options):
    _real_data(options)
    heading("Speed in QGIS", "job", "plugin, s", "library, s", "ratio", "slowest cancel, s")
    for side, count in [(2_000, 13_000), (10_980, 1_000_000)][: 1 if options.quick else 2]:
        _speed(options, side, count)
