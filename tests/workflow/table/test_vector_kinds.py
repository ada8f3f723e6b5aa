"""Each vector attribute against its definition in plain shapely, for features and for cells."""

from collections import Counter

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

import geo_rough as gr

from ...makers import centres, layer, listed, scatter, values_for, values_on, write_raster

SECTORS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


@pytest.fixture(params=["features", "cells"])
def rows(request):
    """The rows' geometries, and the function that measures an attribute on them."""
    if request.param == "features":
        features = scatter(1, 80)
        return features.geometry.to_numpy(), lambda attribute: values_for(features, attribute)
    grid = write_raster("grid.tif", np.zeros((37, 45), "uint8"), cell=13)
    return centres(grid).to_numpy(), lambda attribute: values_on(grid, attribute)


def apart(shapes, source):
    return shapely.distance(shapes[:, None], source.geometry.to_numpy())


def commonest(values):
    return (
        min(Counter(values).items(), key=lambda item: (-item[1], item[0]))[0]
        if len(values)
        else None
    )


def share_in(shape, area):
    part = shape.intersection(area)
    if shape.area or shape.length:
        return part.area / shape.area if shape.area else part.length / shape.length
    return float(not part.is_empty)


def test_distance_with_a_filter(rows):
    shapes, measure = rows
    source = scatter(2, 40)
    measured = measure(gr.Distance("d", source, where="kind != 'b'"))
    assert (
        np.abs(measured - apart(shapes, source[source.kind != "b"]).min(axis=1)).max() <= 0.0005001
    )
    assert (measured == measured.round(3)).all()
    assert 0 < (measured == 0).mean() < 1


def test_field_of_the_nearest_feature(rows):
    shapes, measure = rows
    source = scatter(2, 40)
    expected = source.kind.to_numpy()[apart(shapes, source).argmin(axis=1)]
    assert measure(gr.Nearest("kind", source)).tolist() == expected.tolist()


def test_direction(rows):
    shapes, measure = rows
    source = scatter(2, 25)
    nearest = source.geometry.to_numpy()[apart(shapes, source).argmin(axis=1)]
    ends = shapely.get_coordinates(shapely.shortest_line(shapes, nearest))
    east, north = (ends[1::2] - ends[::2]).T
    sectors = np.array(SECTORS)[np.round(np.degrees(np.arctan2(east, north)) / 45).astype(int) % 8]
    expected = np.where(shapely.intersects(shapes, nearest), "here", sectors)
    assert measure(gr.Direction("d", source)).tolist() == expected.tolist()


@pytest.mark.parametrize("radius", [4, 60, 300])
def test_count_within_a_radius(rows, radius):
    shapes, measure = rows
    source = scatter(2, 40)
    expected = (apart(shapes, source) <= radius).sum(axis=1)
    assert measure(gr.Count("n", source, radius=radius)).tolist() == expected.tolist()


def test_length_of_lines_within_a_radius(rows):
    shapes, measure = rows
    source = scatter(2, 30, ["line", "point"])
    lines = source[source.length > 0].geometry.to_numpy()
    reach = shapely.buffer(shapes[::7], 80, quad_segs=256)
    expected = shapely.length(shapely.intersection(reach[:, None], lines)).sum(axis=1)
    measured = measure(gr.LineLength("m", source, radius=80))[::7]
    assert expected.max() > 200
    assert np.abs(measured - expected).mean() < 0.002 * expected.mean()


def test_commonest_value_nearby(rows):
    shapes, measure = rows
    source = scatter(2, 40)
    expected = [commonest(source.kind[near]) for near in apart(shapes, source) <= 50]
    assert listed(measure(gr.Neighbours("n", source, field="kind", radius=50))) == expected


def test_inside_and_share_count_overlapping_polygons_once(rows):
    shapes, measure = rows
    source = scatter(3, 60, ["polygon"])
    area = source.union_all()
    shares = np.array([share_in(shape, area) for shape in shapes])
    assert np.abs(measure(gr.Share("s", source)) - 100 * shares).max() < 1e-3
    assert measure(gr.Inside("i", source)).tolist() == (shares > 0.5).tolist()


def test_zone_with_the_largest_overlap(rows):
    shapes, measure = rows
    source = scatter(3, 30, ["polygon"])
    shares = np.array(
        [[share_in(shape, zone) for zone in source.geometry] for shape in shapes]
    ).round(7)
    expected = np.where(shares.max(axis=1) > 0, source.kind.to_numpy()[shares.argmax(axis=1)], None)
    assert listed(measure(gr.Zone("KIND", source))) == expected.tolist()


def test_exactly_half_is_not_inside_and_a_shared_edge_is_no_zone():
    area = layer([box(0, 0, 10, 10)], code=[7])
    features = layer([box(5, 0, 15, 10), box(4, 0, 14, 10), box(10, 0, 20, 10), None])
    assert listed(values_for(features, gr.Inside("i", area))) == [False, True, False, None]
    assert listed(values_for(features, gr.Zone("code", area))) == [7, 7, None, None]


def test_relations():
    source = layer(
        [box(0, 0, 10, 10), box(10, 0, 20, 10), box(50, 50, 52, 52), LineString([(70, 0), (70, 9)])]
    )
    expected = {
        box(1, 1, 2, 2): "within",
        box(8, 1, 12, 2): "within",
        box(45, 45, 55, 55): "contains",
        box(18, 8, 25, 15): "overlaps",
        box(65, 2, 75, 4): "overlaps",
        box(20, 0, 30, 10): "touches",
        box(30, 30, 31, 31): "disjoint",
        Point(5, 5): "within",
        Point(0, 5): "touches",
        LineString([(5, 5), (5, 20)]): "overlaps",
    }
    assert values_for(layer(list(expected)), gr.Relation("r", source)).tolist() == list(
        expected.values()
    )
    grid = write_raster("grid.tif", np.zeros((1, 3), "uint8"))
    assert values_on(grid, gr.Relation("r", source)).tolist() == ["within", "within", "disjoint"]


@pytest.mark.parametrize("source", [None, "the same", "a reprojected copy"])
def test_a_feature_is_never_its_own_neighbour(source):
    row = layer([box(10 * n, 0, 10 * n + 10, 10) for n in (0, 1, 2, 3, 9)], use=list("abbcz"))
    row.to_file("row.gpkg")
    other = {None: None, "the same": "row.gpkg", "a reprojected copy": row.to_crs(4326)}[source]
    table = gr.table(
        "row.gpkg", "use", [gr.Neighbours("beside", other, field="use"), gr.Count("n", radius=5)]
    )
    assert listed(table.to_frame().beside) == ["b", "a", "b", "b", None]
    assert table.to_frame().n.tolist() == [1, 2, 2, 1, 0]


def test_unlabelled_features_still_count_as_neighbours():
    row = layer([Point(n, 0) for n in range(3)], use=["a", None, "b"])
    assert gr.table(row, "use", [gr.Count("n", radius=1)]).to_frame().n.tolist() == [1, 1]


def test_shape():
    features = layer(
        [box(0, 0, 20, 10), Point(0, 0).buffer(50, quad_segs=64), LineString([(0, 0), (3, 4)])]
    )
    assert values_for(features, gr.Area()).tolist() == pytest.approx(
        [200, np.pi * 2500, 0], rel=1e-3
    )
    assert values_for(features, gr.Length()).tolist() == pytest.approx(
        [60, np.pi * 100, 5], rel=1e-3
    )
    assert values_for(features, gr.Compactness()).tolist() == pytest.approx(
        [2 * np.pi / 9, 1, np.nan], 1e-3, nan_ok=True
    )


@pytest.mark.parametrize(
    ("attribute", "text"),
    [
        (gr.Area(), "area ≤ 500 m²"),
        (gr.Length(), "length ≤ 100 m"),
        (gr.Share("wet", layer([box(0, 0, 99, 99)])), "wet ≤ 0%"),
        (gr.Count("wells", layer([Point(0, 0)]), radius=50), "wells ≤ 0 features"),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_rules_show_units(attribute, text):
    features = layer([box(0, 0, 10, 10), box(200, 0, 230, 30)], use=["a", "b"])
    assert text in str(gr.fit(features, "use", [attribute]).rules)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gr.Distance("d"), "needs a source"),
        (lambda: gr.Count("n", radius=0), "radius above 0"),
        (lambda: gr.Count("n", radius="far"), "must be a number"),
        (lambda: values_for(scatter(0, 4), gr.Inside("i", scatter(0, 4, ["line"]))), "no polygons"),
        (
            lambda: values_for(
                scatter(0, 4), gr.LineLength("i", scatter(0, 4, ["point"]), radius=1)
            ),
            "no lines",
        ),
        (lambda: values_on(write_raster("g.tif", np.zeros((2, 2))), gr.Area()), "not cells"),
    ],
)
def test_attributes_that_make_no_sense(make, message):
    with pytest.raises(gr.InputError, match=message):
        make()
