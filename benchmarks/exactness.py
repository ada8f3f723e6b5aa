"""Spatial attributes on real data, against shapely, gdaldem and a plain mask."""

import shutil
import subprocess
from statistics import multimode

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from rasterio.features import geometry_mask

import geo_rough as gr
from geo_rough.adapters.backend import GeoBackend
from geo_rough.spatial.grid import Grid

from .harness import heading, row, timed
from .kind_jobs import cell_tiles

STATE_PLANE = "EPSG:26986"


def _on_cells(attribute, source, grid, **options):
    values = np.empty(grid.window.shape)
    with GeoBackend() as backend:
        for window, column in cell_tiles(backend, attribute, source, grid, **options):
            values[window.within(grid.window)] = column.floats().reshape(window.shape)
    return values


def _street_distances(folder):
    streets = gpd.read_file(folder / "TRANS_Centerlines.geojson").to_crs(STATE_PLANE)
    attribute = gr.Distance("street", "source")
    tree = shapely.STRtree(streets.geometry)
    for size in (10, 5, 2):
        grid = Grid.covering(tuple(streets.total_bounds), size, streets.crs.to_wkt())
        seconds, found = timed(lambda grid=grid: _on_cells(attribute, streets, grid), 3)
        alone, _ = timed(lambda grid=grid: _on_cells(attribute, streets, grid, threads=1), 3)
        retiled = _on_cells(attribute, streets, grid, tile=(190, 333), threads=3)
        cells = np.arange(0, found.size, found.size // 300_000 + 1)
        points = shapely.points(*grid.to_map(cells % grid.width + 0.5, cells // grid.width + 0.5))
        peer, (_, exact) = timed(
            lambda points=points: tree.query_nearest(
                points, return_distance=True, all_matches=False
            )
        )
        rate = found.size / seconds / 1e6
        peer_rate = len(cells) / peer / 1e6
        row(
            f"Cambridge streets, {found.size:,} cells of {size} m",
            f"at most {np.abs(found.ravel()[cells] - exact).max() * 1000:.2f} mm from shapely; "
            f"{rate:.1f} Mpx/s, {rate / peer_rate:.0f}× STRtree "
            f"({rate / peer_rate * seconds / alone:.0f}× on one thread); "
            f"{(found != retiled).sum()} cells change with tiles and threads",
        )


def _parcel_distances(folder):
    names = ["TRANS_Centerlines", "TRANS_Rail", "TRANS_SubwayStations", "HYDRO_WaterBodies"]
    path = folder / "parcels_fy2014.gpkg"
    table = gr.table(
        path, "land_use", [gr.Distance(name, folder / f"{name}.geojson") for name in names]
    )
    parcels = gpd.read_file(path).iloc[table.ids].to_crs(STATE_PLANE).make_valid()
    excess = 0
    worst = 0
    for name in names:
        source = gpd.read_file(folder / f"{name}.geojson").to_crs(STATE_PLANE)
        (rows, _), exact = source.sindex.nearest(parcels, return_all=False, return_distance=True)
        errors = np.abs(table.columns[name].values[rows] - exact)
        excess += (errors > np.maximum(0.005 * exact, 0.1)).sum()
        worst = max(worst, (errors / np.maximum(0.005 * exact, 0.1)).max())
    row(
        "Cambridge parcels in degrees, 4 layers",
        f"{excess} distances beyond 0.5% and 0.1 m of the state plane's; "
        f"the worst uses {worst:.1%} of that",
    )


def _landslide_points(folder):
    found = (
        gr.table(folder / "lsl.gpkg", "lslpts", [gr.Raster(folder / "ta.tif")])
        .to_frame()
        .iloc[:, :-1]
    )
    stored = gpd.read_file(folder / "lsl.gpkg")[list(found)].astype("float32")
    row(
        "Landslide points",
        f"{(found != stored).to_numpy().sum()} of {found.size:,} values differ from the fields",
    )


def _slope(folder, scratch):
    if not shutil.which("gdaldem"):
        row("Slope", "skipped: gdaldem is not on the PATH")
        return
    subprocess.run(
        ["gdaldem", "slope", "-q", "-b", "4", folder / "ta.tif", scratch / "slope.tif"], check=True
    )
    with rasterio.open(scratch / "slope.tif") as raster:
        expected = raster.read(1, masked=True).filled(np.nan)
    found = _on_cells(
        gr.Slope("slope", "source", band=4), folder / "ta.tif", _grid_of(folder / "ta.tif")
    )
    gaps = (np.isnan(found) != np.isnan(expected)).sum()
    row(
        "Slope of the landslide DEM",
        f"at most {np.nanmax(np.abs(found - expected)):.1g}° from gdaldem; "
        f"{gaps} cells differ in nodata",
    )


def _grid_of(path):
    with GeoBackend() as backend:
        return backend.open(path, "").grid


def _zonal(folder):
    statistics = {
        "mean": np.mean,
        "min": np.min,
        "max": np.max,
        "majority": lambda values: min(multimode(values)),
    }
    attributes = [gr.Raster(folder / "srtm.tif", name, zonal=name) for name in statistics]
    found = gr.table(folder / "training.gpkg", "class", attributes).to_frame()[list(statistics)]
    with rasterio.open(folder / "srtm.tif") as raster:
        heights = raster.read(1).astype(float)
        shapes = gpd.read_file(folder / "training.gpkg").geometry
        cells = [
            heights[geometry_mask([shape], raster.shape, raster.transform, invert=True)]
            for shape in shapes
        ]
    expected = np.float32([[reduce(values) for reduce in statistics.values()] for values in cells])
    row(
        "Zonal statistics, sentinel2_amazon",
        f"{(found.to_numpy() != expected).sum()} of {expected.size} differ from a plain mask",
    )


def run(options):
    cambridge, landslides, amazon = map(
        options.folder, ("cambridge", "landslides", "sentinel2_amazon")
    )
    heading("Exactness", "check", "result")
    if cambridge:
        _street_distances(cambridge)
        _parcel_distances(cambridge)
    if landslides:
        _landslide_points(landslides)
        _slope(landslides, options.scratch)
    if amazon:
        _zonal(amazon)
