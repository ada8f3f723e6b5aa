"""One timing, in a process of its own: `python -m benchmarks.kind_jobs FOLDER ROWS KIND WHO`."""

import os
import sys
from dataclasses import replace

import geo_rough as gr
from geo_rough.adapters.backend import GeoBackend
from geo_rough.spatial.evaluate import CellColumns
from geo_rough.spatial.grid import TILE
from geo_rough.spatial.rows import Cells
from geo_rough.spatial.sources import Sources
from geo_rough.threads import map_threads

from .harness import timed

RADIUS = 150
FOCAL = 5

_SURFACES = {
    "slope": (gr.Slope("a", "dem.tif"), "mean"),
    "aspect": (gr.Aspect("a", "dem.tif"), "majority"),
    "focal_mean": (gr.Focal("a", "dem.tif", size=FOCAL), "mean"),
    "focal_std": (gr.Focal("a", "dem.tif", stat="std", size=FOCAL), "mean"),
    "focal_majority": (gr.Focal("a", "classes.tif", stat="majority", size=FOCAL), "majority"),
    "focal_share": (gr.Focal("a", "classes.tif", stat="share", value=1, size=FOCAL), "mean"),
    "class_distance": (gr.ClassDistance("a", "classes.tif", value=1), "min"),
    "normalized_difference": (gr.NormalizedDifference("a", "bands.tif", bands=[1, 2]), "mean"),
}
# Each kind's attribute, and its recipe from kind_recipes as a function of that module.
_VECTORS = {
    "distance": (
        gr.Distance("a", "roads.gpkg"),
        lambda r: r.nearest(),
        lambda r: r.cell_distance(),
    ),
    "nearest": (
        gr.Nearest("a", "roads.gpkg", field="kind"),
        lambda r: r.nearest(),
        lambda r: r.cell_nearest(),
    ),
    "direction": (
        gr.Direction("a", "roads.gpkg"),
        lambda r: r.direction(),
        lambda r: r.cell_direction(),
    ),
    "count": (
        gr.Count("a", "points.gpkg", radius=RADIUS),
        lambda r: r.count(),
        lambda r: r.cell_count(),
    ),
    "line_length": (
        gr.LineLength("a", "roads.gpkg", radius=RADIUS),
        lambda r: r.line_length(),
        lambda r: r.cell_line_length(),
    ),
    "inside": (gr.Inside("a", "lakes.gpkg"), lambda r: r.share(), lambda r: r.burned("lakes")),
    "share": (gr.Share("a", "lakes.gpkg"), lambda r: r.share(), lambda r: r.burned("lakes")),
    "relation": (
        gr.Relation("a", "lakes.gpkg"),
        lambda r: r.relation(),
        lambda r: r.burned("lakes"),
    ),
    "zone": (
        gr.Zone("a", "zones.gpkg", field="kind"),
        lambda r: r.zone(),
        lambda r: r.burned("zones"),
    ),
}
JOBS = {
    "features": {
        **{name: (attribute, recipe) for name, (attribute, recipe, _) in _VECTORS.items()},
        "neighbours": (gr.Neighbours("a", field="kind"), lambda r: r.neighbours()),
        "area": (gr.Area(), lambda r: r.parcels().area),
        "length": (gr.Length(), lambda r: r.parcels().length),
        "compactness": (gr.Compactness(), lambda r: r.compactness()),
        **{
            f"zonal_{how}": (
                gr.Band("a", f"{name}.tif", zonal=how),
                lambda r, name=name, how=how: r.zonal(r.band(name), how),
            )
            for how, name in {
                "mean": "dem",
                "min": "dem",
                "max": "dem",
                "majority": "classes",
            }.items()
        },
        **{
            name: (attribute, lambda r, name=name, how=how: r.zonal(getattr(r, name)(), how))
            for name, (attribute, how) in _SURFACES.items()
        },
    },
    "cells": {
        **{name: (attribute, recipe) for name, (attribute, _, recipe) in _VECTORS.items()},
        "neighbours": (
            gr.Neighbours("a", "points.gpkg", field="kind", radius=RADIUS),
            lambda r: r.cell_neighbours(),
        ),
        **{
            name: (attribute, lambda r, name=name: getattr(r, name)())
            for name, (attribute, _) in _SURFACES.items()
        },
    },
}


def cell_tiles(backend, attribute, source, grid, tile=TILE, threads=None):
    """An attribute over a whole grid, tile by tile, as classification evaluates it."""
    sources = Sources(backend, {"source": source})
    read = CellColumns(
        [replace(attribute, source="source")], Cells(backend, grid, "the grid"), sources
    )
    windows = list(grid.window.tiles(*tile))
    return map_threads(
        lambda window: (window, read(window).columns[attribute.name]), windows, threads
    )


def _ours(rows, attribute):
    if rows == "features":
        return gr.table("parcels.gpkg", "kind", [attribute], per="feature")
    with GeoBackend() as backend:
        return sum(
            1
            for _ in cell_tiles(
                backend, attribute, attribute.source, backend.open("dem.tif", "").grid
            )
        )


def _main(folder, rows, kind, who, repeats):
    attribute, recipe = JOBS[rows][kind]
    # Neither side is timed on importing these.
    import pyogrio  # noqa: F401
    import rasterio.features  # noqa: F401

    if who == "peer":
        from . import kind_recipes
    os.chdir(folder)
    print(
        timed(
            lambda: _ours(rows, attribute) if who == "ours" else recipe(kind_recipes), int(repeats)
        )[0]
    )


if __name__ == "__main__":
    _main(*sys.argv[1:])
