"""Synthetic inputs for timing the attribute kinds. Densities are the same at any size."""

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from scipy import ndimage

CRS = "EPSG:32633"
WEST = 450_000
SOUTH = 5_000_000
CELL = 10
PARCEL = 60


def _save(path, geometries, random):
    kinds = np.array(list("abcde"))[random.integers(0, 5, len(geometries))]
    gpd.GeoDataFrame({"kind": kinds}, geometry=geometries, crs=CRS).to_file(path, use_arrow=True)


def _tessellation(random, side, count):
    """Jittered quadrilaterals that share their edges."""
    across = int(np.ceil(count**0.5))
    nodes = np.indices((across + 1, across + 1)).transpose(1, 2, 0) + random.uniform(
        -0.3, 0.3, (across + 1, across + 1, 2)
    )
    nodes = nodes * side / across + np.array([WEST, SOUTH])
    corners = np.stack([nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:]], axis=2)
    return shapely.polygons(corners.reshape(-1, 4, 2)[:count])


def write_inputs(folder, *, parcels=0, cells=0):
    """Per km²: 6 roads of 4 segments, 30 points, 1 zone and 1 lake. Parcels are 60 m wide."""
    side = parcels**0.5 * PARCEL if parcels else cells**0.5 * CELL
    random = np.random.default_rng(0)
    square_km = side**2 / 1e6

    def places(per_square_km):
        return random.uniform(0, side, (int(per_square_km * square_km), 2)) + np.array(
            [WEST, SOUTH]
        )

    starts = places(6)
    steps = random.normal(0, 60, (len(starts), 5, 2)) + random.normal(0, 80, (len(starts), 1, 2))
    _save(
        folder / "roads.gpkg", shapely.linestrings(starts[:, None] + steps.cumsum(axis=1)), random
    )
    _save(folder / "points.gpkg", shapely.points(places(30)), random)
    _save(folder / "zones.gpkg", _tessellation(random, side, int(square_km)), random)
    lakes = shapely.points(places(1))
    _save(
        folder / "lakes.gpkg",
        shapely.buffer(lakes, random.uniform(50, 350, len(lakes)), quad_segs=8),
        random,
    )
    if parcels:
        _save(folder / "parcels.gpkg", _tessellation(random, side, parcels), random)
    size = round(side / CELL)
    relief = [
        ndimage.gaussian_filter(random.normal(size=(1000, 1000)), scale, mode="wrap") * scale
        for scale in (4, 30)
    ]
    relief = (500 + 30 * relief[0] + 300 * relief[1]).astype("float32")
    classes = np.digitize(relief, np.quantile(relief, [0.05, 0.3, 0.6, 0.85])).astype("uint8") + 1
    bands = random.integers(200, 5000, (2, 1000, 1000), "uint16")
    place = {
        "crs": CRS,
        "transform": rasterio.Affine(CELL, 0, WEST, 0, -CELL, SOUTH + size * CELL),
        "tiled": True,
    }
    for name, tile in {"dem": relief[None], "classes": classes[None], "bands": bands}.items():
        with rasterio.open(
            folder / f"{name}.tif",
            "w",
            width=size,
            height=size,
            count=len(tile),
            dtype=tile.dtype,
            **place,
        ) as raster:
            raster.write(np.tile(tile, (size // 1000 + 1,) * 2)[:, :size, :size])
