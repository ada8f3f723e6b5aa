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
    """Return the seconds and the slowest cancel of each job: an algorithm with its parameters."""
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


def _rules(path):
    return json.loads(path.read_text())["rules"]


def _compare(options, title, algorithm, parameters, arguments, layer=None):
    """Print a row that compares an algorithm with the commands `fit` and `classify`."""
    suffix = ".gpkg" if layer else ".tif"
    plugin_model = options.scratch / "plugin.json"
    plugin_output = plugin_model.with_suffix(suffix)
    outputs = {"MODEL": plugin_model, "OUTPUT": plugin_output}
    plugin_seconds, _ = in_qgis(options, [[algorithm, parameters | outputs]])[0]

    command_model = options.scratch / "command.json"
    command_output = command_model.with_suffix(suffix)
    fit = [*GEO_ROUGH, "fit", parameters["TRAINING"], "--target", parameters["TARGET"], *arguments]
    classify = [*GEO_ROUGH, "classify", command_model]
    if layer:
        classify.append(layer)
    command_seconds = process([*fit, "-o", command_model])[0]
    command_seconds += process([*classify, "-o", command_output])[0]

    command_rules = _rules(command_model)
    pairs = zip(_rules(plugin_model), command_rules, strict=False)
    same_rules = [rule for rule, other in pairs if rule == other]
    differs = _classes(plugin_output) != _classes(command_output)
    row(
        title,
        f"{len(same_rules)} of {len(command_rules)}",
        f"{np.count_nonzero(differs)} of {len(differs):,}",
        plugin_seconds,
        command_seconds,
    )


def _real_data(options):
    columns = "same rules", "classes that differ", "plugin, s", "fit + classify commands, s"
    heading("The plugin and the command", "data", *columns)
    if folder := options.folder("nc_landsat"):
        bands = sorted(folder.glob("lsat7_2000_*.tif"))
        parameters = {"TRAINING": folder / "landsat96_polygons.shp", "TARGET": "label"}
        arguments = [f"--raster={band}" for band in bands]
        parameters["RASTERS"] = bands
        _compare(options, "nc_landsat", "classifyraster", parameters, arguments)
    if folder := options.folder("cambridge"):
        parcels = folder / "parcels_fy2014.gpkg"
        zones = folder / "CDD_ZoningDistricts.geojson"
        near = sorted([*folder.glob("TRANS_*.geojson"), *folder.glob("HYDRO_*.geojson")])
        flood = folder / "FEMA_FloodPlains100Year.geojson"
        parameters = {"TRAINING": parcels, "TARGET": "land_use", "DISTANCE_TO": near}
        parameters |= {"OVERLAY": [flood], "ZONES": zones, "ZONE_FIELDS": ["ZONE_TYPE"]}
        arguments = [f"--distance={path.stem}={path}" for path in near]
        arguments += [f"--inside={flood.stem}={flood}", f"--zone=ZONE_TYPE={zones}"]
        _compare(options, "cambridge", "classifyfeatures", parameters, arguments, parcels)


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
    parcels = folder / "parcels.gpkg"
    by_road = folder / "model.json"
    some = pyogrio.read_dataframe(parcels, max_features=5000)
    attributes = [gr.Distance("road", folder / "roads.gpkg")]
    some["kind"] = gr.table(some, "kind", attributes).to_frame().road // 120 % 3
    gr.fit(some, "kind", attributes).save(by_road)
    raster = folder / "out.tif"
    layer = folder / "out.gpkg"

    def classify_scene(outputs):
        return timed(
            lambda: gr.classify(fitted, output=raster, sources={"cells": scene}, outputs=outputs), 2
        )[0]

    library_seconds = {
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
    plugin_times = in_qgis(options, jobs)
    for title, (seconds, cancel) in zip(library_seconds, plugin_times, strict=True):
        library = library_seconds[title]
        row(title, seconds, library, seconds / library, cancel)


def run(options):
    """Print the comparison on real data, and then the speeds."""
    _real_data(options)
    heading("Speed in QGIS", "job", "plugin, s", "library, s", "ratio", "slowest cancel, s")
    _speed(options, side=2_000, count=13_000)
    if not options.quick:
        _speed(options, side=10_980, count=1_000_000)
