"""The real data sets as tables. docs/benchmarks.md lists their files and credits."""

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio

import geo_rough as gr

from .harness import ROOT


def _every_fourth(frame):
    held = np.arange(len(frame)) % 4 == 3
    return frame[~held], frame[held]


def _split_files(folder):
    return pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv")


def cambridge_attributes(folder):
    return [
        gr.Zone("ZONE_TYPE", folder / "CDD_ZoningDistricts.geojson"),
        gr.Area(),
        gr.Distance("water", folder / "HYDRO_WaterBodies.geojson"),
        gr.Distance("rail", folder / "TRANS_Rail.geojson"),
        gr.Distance("subway", folder / "TRANS_SubwayStations.geojson"),
    ]


def _cambridge(folder):
    table = gr.table(folder / "parcels_fy2014.gpkg", "land_use", cambridge_attributes(folder))
    return _every_fourth(table.to_frame())


def _nc_landsat(folder):
    """Trained on the polygons, and compared with strata.tif wherever all six bands have data."""
    bands = [gr.Raster(folder / "lsat7_2000_*.tif")]
    train = gr.table(folder / "landsat96_polygons.shp", "id", bands).to_frame().astype(float)
    scene = {}
    for name in [*train.columns[:-1], "strata"]:
        with rasterio.open(folder / f"{name}.tif") as raster:
            scene[name] = raster.read(1, masked=True).astype(float).filled(np.nan).ravel()
    return train, pd.DataFrame(scene).dropna().rename(columns={"strata": "id"})


def _amazon(folder):
    """Whole polygons are held out, as neighbouring cells are near copies."""
    table = gr.table(
        folder / "training.gpkg",
        "class",
        [gr.Raster(folder / "sen2.tif"), gr.Raster(folder / "srtm.tif")],
    )
    frame = table.to_frame()
    held = table.ids % 3 == 2
    return frame[~held], frame[held]


def _plum_island(folder):
    """The eastern half is held out."""
    drivers = [
        gr.Raster(folder / f"{name}.tif") for name in ("elevation", "slope", "dist_built_1985")
    ]
    table = gr.table(folder / "lu_pie_1991.tif", attributes=drivers)
    frame = table.to_frame()
    held = table.locations[:, 0] > np.median(table.locations[:, 0])
    return frame[~held], frame[held]


def _landslides(folder):
    return _every_fourth(
        gr.table(folder / "lsl.gpkg", "lslpts", [gr.Raster(folder / "ta.tif")]).to_frame()
    )


_LOADERS = {
    "satimage": _split_files,
    "covertype": _split_files,
    "nc_landsat": _nc_landsat,
    "cambridge": _cambridge,
    "sentinel2_amazon": _amazon,
    "plum_island": _plum_island,
    "landslides": _landslides,
}


def splits(options):
    """Each data set's name, training rows and test rows. The class is the last column."""
    for name, load in _LOADERS.items():
        if folder := options.folder(name):
            yield name, *load(folder)
    samples = ROOT / "sample_layers"
    attributes = [
        gr.Distance("road", samples / "roads.gpkg"),
        gr.Distance("river", samples / "rivers.gpkg"),
        gr.Zone("soil", samples / "soils.gpkg"),
        gr.Slope("slope", samples / "elevation.tif"),
        gr.Area(),
    ]
    parcels = gpd.read_file(samples / "parcels.gpkg")
    yield (
        "sample parcels (synthetic)",
        *_every_fourth(gr.table(parcels, "land_use", attributes).to_frame()),
    )
