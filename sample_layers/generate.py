"""Make the synthetic landscape in this folder: `python sample_layers/generate.py [FOLDER]`.

A river runs through a valley, with a town where two main roads cross. Nothing here is real; the
CRS only gives the layers a place on the earth. Needs SciPy, from the `test` extra.
"""

import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import rasterio
import shapely
from rasterio import features
from scipy import ndimage

SEED, SIZE, CELL = 7, 400, 10.0
WEST, SOUTH, CRS = 500_000.0, 5_200_000.0, "EPSG:32633"
SIDE = SIZE * CELL
TRANSFORM = rasterio.Affine(CELL, 0, WEST, 0, -CELL, SOUTH + SIDE)
EXTENT = shapely.box(WEST, SOUTH, WEST + SIDE, SOUTH + SIDE)
TOWN = shapely.Point(WEST + 1500, SOUTH + 2150)
X, Y = np.meshgrid(
    WEST + (np.arange(SIZE) + 0.5) * CELL, SOUTH + SIDE - (np.arange(SIZE) + 0.5) * CELL
)

# Blue, green, red and near-infrared reflectance.
SPECTRA = {
    "built": (0.115, 0.125, 0.140, 0.20),
    "cropland": (0.065, 0.095, 0.095, 0.30),
    "forest": (0.028, 0.050, 0.032, 0.29),
    "grassland": (0.048, 0.085, 0.058, 0.36),
    "water": (0.055, 0.062, 0.042, 0.04),
    "wetland": (0.040, 0.064, 0.048, 0.22),
}
COVERS = list(SPECTRA)


def noise(random, metres):
    """A smooth field with standard deviation 1."""
    field = ndimage.gaussian_filter(random.normal(size=(SIZE, SIZE)), metres / CELL)
    return (field - field.mean()) / field.std()


def winding(random, start, end, bend):
    start, end, along = np.array(start), np.array(end), np.linspace(0, 1, 60)[:, None]
    aside = sum(random.normal() * np.sin(np.pi * k * along) / k for k in range(1, 7))
    normal = (end - start)[::-1] * (1, -1) / np.hypot(*(end - start))
    return shapely.LineString(
        (start + along * (end - start) + bend * aside * normal + (WEST, SOUTH)).round(1)
    )


def layer(geometry, **fields):
    return gpd.GeoDataFrame(
        fields, geometry=shapely.set_precision(np.array(geometry), 0.1), crs=CRS
    )


def distance_to(geometries):
    return shapely.distance(shapely.points(X, Y), shapely.union_all(geometries))


def at(field, points):
    cols, rows = ~TRANSFORM * shapely.get_coordinates(points).T
    return field[rows.astype(int).clip(0, SIZE - 1), cols.astype(int).clip(0, SIZE - 1)]


def make_rivers(random):
    main = winding(random, (-200, 900), (4200, 2500), 190)
    mouths = [np.array(main.coords[index]) - (WEST, SOUTH) for index in (42, 22)]
    streams = [
        winding(random, source, mouth, 90)
        for source, mouth in zip([(2500, 4100), (2200, -100)], mouths, strict=True)
    ]
    return layer([main, *streams], kind=["river", "stream", "stream"])


def make_roads(random):
    primary = [
        winding(random, (-200, 1900), (4200, 3400), 70),
        winding(random, (1200, 4200), (1750, -200), 60),
    ]
    ends = [(300, 3700), (3600, 500), (3300, 4100), (200, 300), (3900, 1500)]
    starts = [
        primary[road].coords[index] for road, index in ((1, 16), (1, 47), (0, 43), (1, 50), (0, 47))
    ]
    minor = [
        winding(random, np.array(start) - (WEST, SOUTH), end, 70)
        for start, end in zip(starts, ends, strict=True)
    ]
    return layer(primary + minor, highway=["primary"] * 2 + ["minor"] * 5)


def make_soils(random, above_river):
    score = above_river + 14 * noise(random, 220)
    codes = np.digitize(score, np.quantile(score, [0.14, 0.42, 0.78])).astype("uint8")
    found = list(features.shapes(features.sieve(codes, 200), transform=TRANSFORM))
    polygons = shapely.coverage_simplify(
        [shapely.geometry.shape(outline) for outline, _ in found], 25, simplify_boundary=False
    )
    return layer(polygons, soil=[("peat", "clay", "loam", "sand")[int(code)] for _, code in found])


def make_parcels(random, roads, waters):
    """Voronoi cells, smaller towards the town, cut by roads and rivers."""
    seeds = np.vstack(
        [
            random.uniform(EXTENT.bounds[:2], EXTENT.bounds[2:], (800, 2)),
            random.normal(TOWN.coords[0], 330, (450, 2)),
        ]
    )
    cells = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=EXTENT)
    )
    land = EXTENT.difference(shapely.union_all([*roads.buffer(6, quad_segs=2), waters]))
    parts = shapely.get_parts(shapely.intersection(cells, land))
    return parts[shapely.area(parts) > 600]


def choose_uses(random, centres, fields, soil):
    """Each parcel takes the use that suits it best, give or take its owner's whim."""
    road, river, slope, height = (at(field, centres) for field in fields)
    town = shapely.distance(centres, TOWN)
    suits = {
        "built": 4.2 - town / 260 - road / 110 + 2.0 * (road < 70) - 3 * (river < 90),
        "cropland": 1.6 - slope / 3.2 + 1.3 * np.isin(soil, ["loam", "clay"]) - road / 900,
        "forest": -1.6 + slope / 6 + height / 55 + 0.9 * (soil == "sand") + road / 900,
        "grassland": 0.9 + 0.8 * (river < 260) - 0.4 * (soil == "loam"),
        "wetland": 2.0 - river / 90 + 1.9 * (soil == "peat") - slope / 5,
    }
    scores = np.array(list(suits.values())) + random.gumbel(0, 0.25, (len(suits), len(centres)))
    return np.array(list(suits))[scores.argmax(axis=0)]


def make_imagery(random, cover, parcel):
    """Each class's spectrum, varied by parcel, blurred by the sensor, with noise."""
    spectra = np.array(list(SPECTRA.values()))[cover].transpose(2, 0, 1)
    by_parcel = (
        1 + random.normal(0, 0.07, (4, parcel.max() + 1)) + random.normal(0, 0.06, parcel.max() + 1)
    )
    texture = 1 + 0.05 * noise(random, 20) * (1 + 2 * (cover == COVERS.index("built")))
    bands = ndimage.gaussian_filter(spectra * by_parcel[:, parcel] * texture, (0, 0.6, 0.6))
    return ((bands + random.normal(0, 0.004, bands.shape)).clip(0.001) * 10_000).astype("uint16")


def make_training(random, cover):
    """Small patches well inside each class, as an analyst would draw them."""
    patches, labels = [], []
    for code, name in enumerate(COVERS):
        room = ndimage.distance_transform_edt(cover == code) * CELL - CELL
        for _ in range(14):
            row, col = random.choice(np.argwhere(room >= min(25, room.max())))
            centre = shapely.Point(X[row, col], Y[row, col])
            patches.append(centre.buffer(min(room[row, col], 45), quad_segs=2))
            labels.append(name)
            room[np.hypot(X - centre.x, Y - centre.y) < 150] = 0
    return layer(patches, land_cover=labels)


def make_sites(random, slope, to_road, to_river):
    """Places rated for building. Flat, near a road and away from the river is best."""
    points = shapely.points(random.uniform(EXTENT.bounds[:2], EXTENT.bounds[2:], (600, 2)))
    merit = -slope / 5 - to_road / 250 + np.minimum(to_river, 400) / 150
    merit = at(merit, points) + random.normal(0, 0.2, len(points))
    ratings = np.digitize(merit, np.quantile(merit, [0.35, 0.7]))
    return layer(points, rating=np.array(["poor", "fair", "good"])[ratings])


def make_landslides(random, slope, to_road):
    """Likelier on steep ground, and where a road cuts into it."""
    odds = np.exp(np.minimum(slope, 16) / 2.5 + 1.5 * (to_road < 100)).ravel()
    cells = random.choice(odds.size, 200, replace=False, p=odds / odds.sum())
    return layer(shapely.points(X.ravel()[cells], Y.ravel()[cells]), number=np.arange(1, 201))


def make_later_cover(random, cover, slope, to_road):
    """The town spreads over flat farmland by the roads, and steep grassland turns to forest."""
    built, cropland, forest, grassland = range(4)
    to_built = ndimage.distance_transform_edt(cover != built) * CELL
    pull = 0.6 * noise(random, 60) - to_built / 60 - to_road / 400 - slope / 6
    later = np.where(np.isin(cover, [cropland, grassland]) & (pull > -0.9), built, cover)
    return np.where((cover == grassland) & (slope / 4 + noise(random, 80) > 2.6), forest, later)


def write_raster(path, bands, names, scale=1.0):
    profile = {"width": SIZE, "height": SIZE, "count": len(bands), "dtype": bands.dtype, "crs": CRS}
    with rasterio.open(
        path, "w", transform=TRANSFORM, compress="deflate", predictor=2, **profile
    ) as raster:
        raster.write(bands)
        raster.descriptions, raster.scales = names, [scale] * len(bands)
        raster.update_tags(SOURCE="synthetic: sample_layers/generate.py")


def generate(folder):
    random = np.random.default_rng(SEED)
    rivers, roads = make_rivers(random), make_roads(random)
    waters = shapely.union_all(rivers.buffer(np.array([34, 9, 9]), quad_segs=2))
    to_river, to_road = distance_to(rivers.geometry), distance_to(roads.geometry)
    valley = ndimage.gaussian_filter(
        np.tanh(distance_to(rivers.geometry[:1]) / 1500) * np.tanh(to_river / 500), 6
    )
    height = valley * (125 + 22 * noise(random, 300) + 4 * noise(random, 80))
    elevation = 310 + height + (X - WEST) * 0.003
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(elevation, CELL))))
    soils = make_soils(random, height)
    outlines = make_parcels(random, roads, waters)
    centres = shapely.point_on_surface(outlines)
    soil = soils.soil.to_numpy()[soils.sindex.nearest(centres, return_all=False)[1]]
    uses = choose_uses(random, centres, (to_road, to_river, slope, height), soil)

    def burn(geometries, values, ground):
        return features.rasterize(
            zip(geometries, values, strict=True),
            (SIZE, SIZE),
            ground,
            transform=TRANSFORM,
            dtype="int32",
        )

    painted = [
        *zip(outlines, uses, strict=True),
        (waters, "water"),
        *((road, "built") for road in roads.buffer(6)),
    ]
    cover = burn(
        [shape for shape, _ in painted],
        [COVERS.index(name) for _, name in painted],
        COVERS.index("grassland"),
    )
    imagery = make_imagery(random, cover, burn(outlines, range(1, len(outlines) + 1), 0))
    surveyed = random.random(len(uses)) < 0.7
    parcel_ids = [f"P-{number:04}" for number in range(1, len(uses) + 1)]
    parcels = layer(outlines, parcel_id=parcel_ids, land_use=np.where(surveyed, uses, None))

    folder.mkdir(parents=True, exist_ok=True)
    write_raster(folder / "imagery.tif", imagery, ("blue", "green", "red", "nir"), 0.0001)
    write_raster(
        folder / "elevation.tif",
        (elevation[None] * 100).round().astype("uint16"),
        ("elevation",),
        0.01,
    )
    write_raster(folder / "true_cover.tif", (cover[None] + 1).astype("uint8"), ("land_cover",))
    vectors = {"rivers": rivers, "roads": roads, "soils": soils, "parcels": parcels}
    vectors["training"] = make_training(random, cover)
    vectors["sites"] = make_sites(random, slope, to_road, to_river)
    vectors["landslides"] = make_landslides(random, slope, to_road)
    later = make_later_cover(random, cover, slope, to_road)
    write_raster(folder / "later_cover.tif", (later[None] + 1).astype("uint8"), ("land_cover",))
    for name, frame in vectors.items():
        (folder / f"{name}.gpkg").unlink(missing_ok=True)
        frame.to_file(folder / f"{name}.gpkg", SPATIAL_INDEX="NO")


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
