"""Small synthetic layers. Coordinates are metres from the south-west corner of a scene."""

import shlex
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import rasterio
import shapely
from click.testing import CliRunner

import geo_rough as gr
from geo_rough.cli import main

CRS, WEST, SOUTH = "EPSG:32633", 500_000, 5_200_000
SAMPLES = Path(__file__).parents[1] / "sample_layers"


def layer(geometries, **fields):
    placed = shapely.transform(
        np.array(geometries, object), lambda xy: xy + np.array([WEST, SOUTH])
    )
    return gpd.GeoDataFrame(fields, geometry=placed, crs=CRS)


def write_raster(path, values, *, cell=10, west=0, south=0, names=None, scale=None, **profile):
    bands = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    count, height, width = bands.shape
    transform = rasterio.Affine(cell, 0, WEST + west, 0, -cell, SOUTH + south + height * cell)
    profile = {"crs": CRS, "transform": transform, "driver": "GTiff"} | profile
    with rasterio.open(
        path, "w", width=width, height=height, count=count, dtype=bands.dtype, **profile
    ) as raster:
        raster.write(bands)
        if names:
            raster.descriptions = names
        if scale:
            raster.scales, raster.offsets = [scale[0]] * count, [scale[1]] * count
    return path


def read(path):
    with rasterio.open(path) as raster:
        return raster.read(1)


def centres(path):
    with rasterio.open(path) as raster:
        rows, cols = np.indices(raster.shape).reshape(2, -1)
        return gpd.GeoSeries(
            shapely.points(*(raster.transform * (cols + 0.5, rows + 0.5))), crs=raster.crs
        )


def halves(labels=("west", "east")):
    """`scene.tif`, 20 x 20 cells that are dark in the west, and a training square in each half."""
    write_raster("scene.tif", np.tile(np.repeat([100, 900], 10), (20, 1)).astype("uint16"))
    return layer([shapely.box(10, 10, 60, 60), shapely.box(140, 10, 190, 60)], cover=list(labels))


def plots(rows=120, seed=0):
    random = np.random.default_rng(seed)
    height, soil = (
        random.uniform(0, 30, rows).round(1),
        random.choice(["clay", "peat", "sand"], rows),
    )
    cover = np.where(height > 18, "forest", np.where(soil == "peat", "marsh", "field"))
    return pd.DataFrame({"height": height, "soil": soil, "cover": cover})


def scatter(seed, count, kinds=("point", "line", "polygon"), side=600):
    """Random shapes with a field of categories. Polygons overlap, and some have holes."""
    random = np.random.default_rng(seed)
    shapes = []
    for kind in random.choice(kinds, count):
        corners = random.uniform(-40, side + 40, 2) + random.normal(0, 35, (5, 2))
        hull = shapely.MultiPoint(corners).convex_hull
        choices = {"point": shapely.Point(corners[0]), "line": shapely.LineString(corners[:3])}
        shapes.append(choices.get(kind, hull.difference(hull.centroid.buffer(6, quad_segs=3))))
    return layer(shapes, kind=random.choice(["a", "b", "c"], count))


def values_for(features, attribute, **options):
    """An attribute's value for each feature, as the knowledge table has it."""
    labelled = features.assign(label=np.arange(len(features)) % 2)
    return gr.table(labelled, "label", [attribute], per="feature", **options).to_frame().iloc[:, 0]


def values_on(grid, attribute, **options):
    """An attribute's value for each cell of a raster's grid."""
    with rasterio.open(grid) as raster:
        labels = (np.indices(raster.shape).sum(axis=0) % 2).astype("uint8")
        write_raster("every_cell.tif", labels, crs=raster.crs, transform=raster.transform)
    table = gr.table("every_cell.tif", attributes=[attribute], grid=grid, **options)
    points = centres(grid)
    found = pd.Series(
        table.to_frame().iloc[:, 0].array, pd.MultiIndex.from_arrays(table.locations.T.round(7))
    )
    return found.reindex(
        pd.MultiIndex.from_arrays([points.x.round(7), points.y.round(7)])
    ).reset_index(drop=True)


def listed(series):
    return [None if pd.isna(value) else value for value in series]


def command(line, *, fails=False):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def files():
    return sorted(str(path) for path in Path().rglob("*"))


def snapshot():
    return {name: Path(name).is_file() and Path(name).read_bytes() for name in files()}


def name_classes(path, names):
    """Give a raster's codes their names, as GDAL's category names."""
    words = "".join(f"<Category>{names.get(n, '')}</Category>" for n in range(max(names) + 1))
    band = f'<PAMRasterBand band="1"><CategoryNames>{words}</CategoryNames></PAMRasterBand>'
    Path(f"{path}.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>")
    return path
