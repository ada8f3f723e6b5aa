"""Which classes of two legends are the same, and which band files of two scenes."""

import pytest

from geo_rough.core.classes import Classes
from geo_rough.workflow.file_names import BandFile, paired

COVER = Classes((1, 2), ("forest", "open water"))


@pytest.mark.parametrize(
    ("others", "positions"),
    [
        (Classes((1, 2, 3), ("bare", "Open_Water", "FOREST")), [2, 1]),
        (Classes(("open water", "forest")), [1, 0]),
        (Classes((2, 1)), [1, 0]),
        (Classes(("1", "2")), [0, 1]),
        (Classes((1, 2), ("grass", "open water")), [None, 1]),
        (Classes((1, 2), numbered=True), [None, None]),
    ],
)
def test_names_decide_and_codes_only_where_there_are_none(others, positions):
    assert COVER.positions_in(others) == positions


def test_codes_that_share_a_name():
    classes = Classes((1, 2, 3), ("water", "land", "land"))
    assert classes.titles == ("water", "land (2)", "land (3)")
    assert classes.positions_in(classes) == [0, 1, 2]
    assert classes.distinct() == (Classes((1, 2), ("water", "land")), [0, 1, 1])


@pytest.mark.parametrize(
    ("labels", "codes", "numbered"),
    [
        ((11, 42), [11, 42], False),
        (("11", "42"), [11, 42], False),
        ((False, True), [0, 1], False),
        (("07", "7"), [1, 2], True),
        (("crop", "wood"), [1, 2], True),
    ],
)
def test_the_codes_on_a_map(labels, codes, numbered):
    assert Classes(labels).codes == codes
    assert Classes(labels).on_map.numbered == numbered


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs"),
    [
        ("L_2020_B1 L_2020_B2 L_2020_B10", "L_2021_B10 L_2021_B2", {1: 1, 2: 0}),
        ("T32_B08_10m T32_B8A_20m", "T33_B8A_20m T33_B08_10m", {0: 1, 1: 0}),
        ("may_nir may_red", "june_red june_nir june_blue", {0: 1, 1: 0}),
        ("may_nir may_red", "june_red june_swir", {1: 0}),
        ("ndvi_2013-12-19 ndvi_2014-01-17", "ndvi_2015-01-16 ndvi_2014-12-18", {0: 1, 1: 0}),
        ("ndvi_2013-12-19 ndvi_2014-01-17", "ndvi_2014-12-18", {}),
        ("a b", "c d", {}),
    ],
)
def test_files_pair_by_what_they_are_called(ours, theirs, pairs):
    files = ([BandFile(stem) for stem in stems.split()] for stems in (ours, theirs))
    assert paired(*files) == pairs


def test_a_bands_own_name_counts_before_its_files():
    ours = [BandFile("B3", "red"), BandFile("B4", "nir")]
    assert paired(ours, [BandFile("B4", "red"), BandFile("B5", "nir")]) == {0: 0, 1: 1}
