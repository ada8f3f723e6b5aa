"""What the attribute kinds say about themselves."""

import dataclasses
import inspect
import re

import numpy as np
import pytest

from geo_rough.spatial import kinds

ONE_OF_EACH = [
    kinds.Field("a"),
    kinds.Area(),
    kinds.Length(),
    kinds.Compactness(),
    kinds.Distance("a", "layer"),
    kinds.Direction("a", "layer"),
    kinds.Nearest("a", "layer"),
    kinds.Count("a", "layer", radius=10),
    kinds.LineLength("a", "layer", radius=10),
    kinds.Neighbours("a", "layer", field="use"),
    kinds.Inside("a", "layer"),
    kinds.Share("a", "layer"),
    kinds.Zone("a", "layer"),
    kinds.Relation("a", "layer"),
    kinds.Band("a", "image"),
    kinds.Slope("a", "image"),
    kinds.Aspect("a", "image"),
    kinds.Focal("a", "image", size=7),
    kinds.ClassDistance("a", "image", value=[1]),
    kinds.NormalizedDifference("a", "image", bands=[2, 1]),
]


@pytest.mark.parametrize(
    ("trait", "expected"),
    [
        ("needs_whole_raster", {"class_distance"}),
        ("expects_overlap", {"inside", "share", "zone", "relation"}),
        ("is_plain_band", {"band"}),
        ("has_band_unit", {"band", "focal"}),
    ],
)
def test_the_kinds_that_have_a_trait(trait, expected):
    assert {attribute.kind for attribute in ONE_OF_EACH if getattr(attribute, trait)} == expected


def test_the_kinds_that_work_on_a_bare_array():
    placeless = {attribute.kind for attribute in ONE_OF_EACH if not attribute.needs_place}
    assert placeless == {"field", "band", "focal", "normalized_difference"}


def test_a_moving_window_has_a_halo():
    halos = {attribute.kind: attribute.halo for attribute in ONE_OF_EACH if attribute.halo}
    assert halos == {"slope": 1, "aspect": 1, "focal": 3}


def test_a_kind_with_no_source_needs_its_whole_layer():
    assert kinds.Count("a", radius=10).needs_whole_layer
    assert kinds.Neighbours("a", field="use").needs_whole_layer
    assert not any(attribute.needs_whole_layer for attribute in ONE_OF_EACH)


def test_a_focal_share_is_not_in_the_unit_of_its_band():
    assert not kinds.Focal("a", "image", stat="share", value=[1]).has_band_unit


def test_a_repr_shows_only_what_differs_from_the_defaults():
    assert repr(kinds.Area()) == "Area()"
    assert repr(kinds.Raster("dem.tif")) == "Raster(source='dem.tif')"
    focal = kinds.Focal("rough", "dem.tif", stat="std", size=3, categorical=False)
    assert repr(focal) == "Focal(name='rough', source='dem.tif', categorical=False, stat='std')"


def test_a_repr_gives_only_the_type_of_data_in_memory():
    assert repr(kinds.Band("a", np.zeros((9, 9)))) == "Band(name='a', source=<ndarray>)"


def test_a_new_kind_gets_the_short_repr():
    @dataclasses.dataclass(frozen=True)
    class Roughness(kinds.Band):
        size: int = 3

    assert repr(Roughness("a", "dem.tif")) == "Roughness(name='a', source='dem.tif')"


@pytest.mark.parametrize("kind", [kinds.Attribute, *kinds.KINDS.values()])
def test_the_signature_and_the_docstring_name_every_option(kind):
    options = {field.name for field in dataclasses.fields(kind)}
    assert set(inspect.signature(kind).parameters) == options
    headings = re.findall(r"(?m)^([a-z_, ]+) : ", inspect.getdoc(kind))
    assert set(", ".join(headings).split(", ")) == options
