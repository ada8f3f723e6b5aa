"""Numbers and tables as text."""

import math

import pytest

from geo_rough.present.summaries import cell_text, first_lines, table_text


@pytest.mark.parametrize(
    ("value", "key", "expected"),
    [
        (0.1234, "users_accuracy_margin", "12.3%"),
        (0.1234, "ratio", "0.123"),
        (0.1234, "shared_border", "0.123"),
        (12.34, "hectares", "12.3"),
        (0.05, "beta", "0.05"),
        (math.nan, "accuracy", "n/a"),
        (2024, "class", "2024"),
        (2024, "rows", "2,024"),
        (True, "in_core", "yes"),
    ],
)
def test_a_cell_is_shown_as_its_column_declares(value, key, expected):
    assert cell_text(value, key) == expected


def test_a_table_has_numbers_to_the_right_and_no_blank_column():
    rows = [
        {"class": "forest", "users_accuracy": 1.0, "note": ""},
        {"class": "crop", "users_accuracy": 0.5, "note": ""},
    ]
    assert table_text(rows).splitlines() == ["class   user's", "forest  100.0%", "crop     50.0%"]


def test_lines_past_a_limit_are_counted():
    assert first_lines(["a", "b", "c"], 1) == ["a", "and 2 more"]
    assert first_lines(["a", "b", "c"], 3) == first_lines(["a", "b", "c"], None) == ["a", "b", "c"]
