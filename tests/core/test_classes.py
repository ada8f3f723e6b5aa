"""Which classes of two legends are the same."""

import pytest

from geo_rough.core.classes import Classes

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
