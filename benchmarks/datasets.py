"""The real data sets as tables. docs/benchmarks.md lists their files and credits."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import rasterio
from sklearn.datasets import load_digits

import geo_rough as gr

from .harness import ROOT

MAIN = (
    *("satimage", "covertype", "mato_grosso", "indian_pines"),
    *("nc_landsat", "cambridge", "sentinel2_amazon", "landslides"),
)
"""The tables on whose training rows the defaults were chosen."""


@dataclass(frozen=True)
class Split:
    """Training and test rows, with the class last. `table` is the former with their places."""

    name: str
    train: pd.DataFrame
    test: pd.DataFrame
    table: gr.KnowledgeTable | None = None

    def fit(self, **settings):
        if self.table is None:
            return gr.fit(self.train, self.train.columns[-1], **settings)
        return gr.fit(self.table, **settings)

    @property
    def groups(self):
        """Each training row's feature, or its own number where it has none."""
        has_features = self.table is not None and self.table.ids.min() >= 0
        return self.table.ids if has_features else np.arange(len(self.train))


def _held_out(table, held):
    frame = table.to_frame()
    return frame[~held], frame[held], table.take(~held)


def _every_fourth(table):
    return _held_out(table, np.arange(len(table)) % 4 == 3)


def _split_files(folder):
    return pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv")


def _indian_pines(folder):
    train, test = (
        gr.table(folder / name, attributes=[gr.Raster(folder / "aviris.tif")])
        for name in ("train.tif", "test.tif")
    )
    return train.to_frame(), test.to_frame(), train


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
    return _every_fourth(table)


def _nc_landsat(folder):
    """Trained on the polygons, and compared with strata.tif wherever all six bands have data."""
    bands = [gr.Raster(folder / "lsat7_2000_*.tif")]
    table = gr.table(folder / "landsat96_polygons.shp", "id", bands)
    train = table.to_frame().astype(float)
    scene = {}
    for name in [*train.columns[:-1], "strata"]:
        with rasterio.open(folder / f"{name}.tif") as raster:
            scene[name] = raster.read(1, masked=True).astype(float).filled(np.nan).ravel()
    return train, pd.DataFrame(scene).dropna().rename(columns={"strata": "id"}), table


def _amazon(folder):
    """Whole polygons are held out, as neighbouring cells are near copies."""
    rasters = [gr.Raster(folder / "sen2.tif"), gr.Raster(folder / "srtm.tif")]
    table = gr.table(folder / "training.gpkg", "class", rasters)
    return _held_out(table, table.ids % 3 == 2)


def _plum_island(folder):
    """The eastern half is held out."""
    drivers = [
        gr.Raster(folder / f"{name}.tif") for name in ("elevation", "slope", "dist_built_1985")
    ]
    table = gr.table(folder / "lu_pie_1991.tif", attributes=drivers)
    return _held_out(table, table.locations[:, 0] > np.median(table.locations[:, 0]))


def _landslides(folder):
    return _every_fourth(gr.table(folder / "lsl.gpkg", "lslpts", [gr.Raster(folder / "ta.tif")]))


_LOADERS = {
    "satimage": _split_files,
    "covertype": _split_files,
    "mato_grosso": _split_files,
    "indian_pines": _indian_pines,
    "nc_landsat": _nc_landsat,
    "cambridge": _cambridge,
    "sentinel2_amazon": _amazon,
    "landslides": _landslides,
    "plum_island": _plum_island,
}


def splits(options):
    """Yield the split of each data set that is there."""
    for name, load in _LOADERS.items():
        if folder := options.folder(name):
            yield Split(name, *load(folder))
    digits = load_digits(as_frame=True).frame
    yield Split("digits", digits[:1200], digits[1200:])
    samples = ROOT / "sample_layers"
    attributes = [
        gr.Distance("road", samples / "roads.gpkg"),
        gr.Distance("river", samples / "rivers.gpkg"),
        gr.Zone("soil", samples / "soils.gpkg"),
        gr.Slope("slope", samples / "elevation.tif"),
        gr.Area(),
    ]
    table = gr.table(samples / "parcels.gpkg", "land_use", attributes)
    yield Split("sample parcels (synthetic)", *_every_fourth(table))
