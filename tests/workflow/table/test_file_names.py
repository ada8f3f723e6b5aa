"""Which band file of one scene is the same as a file of another."""

import pytest

from geo_rough.workflow.table.file_names import BandFile, paired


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
