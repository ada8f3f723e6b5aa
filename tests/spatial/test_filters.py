from types import SimpleNamespace

import numpy as np
import pytest

from geo_rough.core.column import Column
from geo_rough.errors import DataWarning, InputError
from geo_rough.spatial.filters import parse_filter, select

COLUMNS = {
    "highway": Column.of(["primary", "minor", "it's and", None]),
    "lane count": Column(np.array([4, 1, np.nan, 2])),
    "paved": Column.of([True, False, True, True]),
}


class Roads(SimpleNamespace):
    def __len__(self):
        return 4


ROADS = Roads(name="roads", fields=list(COLUMNS), column=COLUMNS.get)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("highway = 'primary'", [0]),
        ('HIGHWAY=="primary"', [0]),
        ("highway = primary", [0]),
        ("highway <> 'primary'", [1, 2]),
        ("highway in ('minor','it''s and')", [1, 2]),
        ("highway NOT IN ('minor')", [0, 2]),
        ("highway IS NULL", [3]),
        ('"lane count" >= 2 and highway is not null', [0]),
        ("\"lane count\" = '4'", [0]),
        ("paved = TRUE", [0, 2, 3]),
        ("paved = 0", [1]),
    ],
)
def test_filters(where, rows):
    assert np.flatnonzero(select(ROADS, where)).tolist() == rows


@pytest.mark.parametrize("where", ["a = 1 OR b = 2", "a", "a = 'open", "a = 1 AND", "a LIKE 'b%'"])
def test_what_is_no_filter(where):
    with pytest.raises(InputError, match="cannot read the filter"):
        parse_filter(where)


def test_a_value_that_no_feature_has_is_reported():
    with pytest.raises(InputError, match=r"no feature of roads passes .* minor, primary"):
        select(ROADS, "highway = 'Primary'")
    with pytest.warns(DataWarning, match="primry"):
        select(ROADS, "highway IN ('minor', 'primry')")


"""Filters on a layer, from their text to the features that pass."""
