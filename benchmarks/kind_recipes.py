"""How an analyst gets each attribute without geo_rough, from the files in the working folder.

Where cells meet vector layers, the usual recipe rasterizes first, and so is only approximate.
"""

import geopandas as gpd
import numpy as np
import rasterio
from exactextract import exact_extract
from exactextract.raster import NumPyRasterSource
from rasterio import features
from scipy import ndimage, signal, spatial

from .kind_jobs import FOCAL, RADIUS


def layer(name):
    return gpd.read_file(f"{name}.gpkg", use_arrow=True)


def parcels():
    """Repaired, as any real parcel layer has to be."""
    frame = layer("parcels")
    broken = ~frame.is_valid
    frame.loc[broken, "geometry"] = frame[broken].make_valid()
    return frame


def band(name, number=1):
    with rasterio.open(f"{name}.tif") as raster:
        return raster.read(number)


def _commonest(pairs, field):
    counts = (
        pairs.groupby([pairs.index, field]).size().sort_values(kind="stable").reset_index(level=1)
    )
    return counts[~counts.index.duplicated(keep="last")][field]


def nearest():
    return parcels().sjoin_nearest(layer("roads"), distance_col="distance")


def direction():
    roads = layer("roads")
    joined = nearest()
    ends = (
        joined.shortest_line(roads.geometry.iloc[joined.index_right], align=False)
        .get_coordinates()
        .to_numpy()
    )
    return _sector(*(ends[1::2] - ends[::2]).T)


def _sector(east, north):
    return np.round(np.arctan2(east, north) / (np.pi / 4)).astype("int8") % 8


def count():
    return (
        parcels()
        .sjoin(layer("points"), predicate="dwithin", distance=RADIUS)
        .groupby(level=0)
        .size()
    )


def line_length():
    reach = parcels().buffer(RADIUS).to_frame("geometry").reset_index()
    pieces = layer("roads").overlay(reach)
    return pieces.length.groupby(pieces["index"]).sum()


def neighbours():
    frame = parcels()
    pairs = frame.sjoin(frame)
    return _commonest(pairs[pairs.index != pairs.index_right], "kind_right")


def share():
    frame = parcels().reset_index()
    pieces = frame.overlay(layer("lakes").dissolve().explode())
    return pieces.area.groupby(pieces["index"]).sum() / frame.area


def zone():
    pieces = parcels().reset_index().overlay(layer("zones"))
    return pieces.kind_2[pieces.area.groupby(pieces["index"]).idxmax()]


def relation():
    frame = parcels()
    lakes = layer("lakes")
    return [
        frame.sjoin(lakes, predicate=name) for name in ("within", "contains", "overlaps", "touches")
    ]


def compactness():
    frame = parcels()
    return 4 * np.pi * frame.area / frame.length**2


def zonal(values, statistic):
    with rasterio.open("dem.tif") as raster:
        source = NumPyRasterSource(values, *raster.bounds, srs_wkt=raster.crs.to_wkt())
    return exact_extract(source, parcels(), statistic, output="pandas")


def _gradient():
    heights = band("dem")
    return ndimage.sobel(heights, 1) / 80, ndimage.sobel(heights, 0) / 80


def slope():
    return np.degrees(np.arctan(np.hypot(*_gradient())))


def aspect():
    return _sector(*_gradient())


def focal_mean():
    return ndimage.uniform_filter(band("dem"), FOCAL)


def focal_std():
    heights = band("dem").astype(float)
    mean = ndimage.uniform_filter(heights, FOCAL)
    return np.sqrt(np.maximum(ndimage.uniform_filter(heights**2, FOCAL) - mean**2, 0))


def focal_share(classes=None, code=1):
    return ndimage.uniform_filter(
        ((band("classes") if classes is None else classes) == code).astype("float32"), FOCAL
    )


def focal_majority():
    classes = band("classes")
    return np.argmax([focal_share(classes, code) for code in range(1, 6)], axis=0).astype("uint8")


def class_distance():
    return ndimage.distance_transform_edt(band("classes") != 1, 10)


def normalized_difference():
    first, second = band("bands", [1, 2]).astype("float32")
    return (first - second) / (first + second)


def burned(name, frame=None, **options):
    frame = layer(name) if frame is None else frame
    with rasterio.open("dem.tif") as raster:
        codes = np.ones(len(frame), int) if options else frame.kind.factorize()[0] + 1
        shapes = zip(frame.geometry, codes, strict=True)
        return features.rasterize(
            shapes, raster.shape, transform=raster.transform, dtype="uint8", **options
        )


def cell_distance():
    return ndimage.distance_transform_edt(burned("roads") == 0, 10)


def _nearest_cells(roads):
    return ndimage.distance_transform_edt(roads == 0, return_distances=False, return_indices=True)


def cell_nearest():
    roads = burned("roads")
    return roads[tuple(_nearest_cells(roads))]


def cell_direction():
    rows, cols = _nearest_cells(burned("roads"))
    return _sector(cols - np.arange(cols.shape[1]), np.arange(len(rows))[:, None] - rows)


def cell_count():
    tree = spatial.KDTree(layer("points").get_coordinates())
    with rasterio.open("dem.tif") as raster:
        x, y = raster.transform * np.meshgrid(
            np.arange(raster.width) + 0.5, np.arange(raster.height) + 0.5
        )
    return tree.query_ball_point(np.dstack([x, y]), RADIUS, return_length=True, workers=-1)


def _within_radius(values):
    disc = np.hypot(*np.ogrid[-RADIUS : RADIUS + 1 : 10, -RADIUS : RADIUS + 1 : 10]) <= RADIUS
    return signal.oaconvolve(values.astype("float32"), disc.astype("float32"), "same")


def cell_line_length():
    return 10 * _within_radius(burned("roads", merge_alg=rasterio.enums.MergeAlg.add))


def cell_neighbours():
    groups = (group for _, group in layer("points").groupby("kind"))
    counts = [
        _within_radius(burned("", group, merge_alg=rasterio.enums.MergeAlg.add)) for group in groups
    ]
    return np.argmax(counts, axis=0)
