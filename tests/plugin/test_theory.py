"""The rough-set analyses give the results that the command does."""

import json
from pathlib import Path

import numpy as np

from .harness import (
    LAND_COVER,
    PARCEL_OPTIONS,
    PARCELS,
    Case,
    cells,
    command,
    drawn_as,
    rules_in,
    sample,
    values,
)


class Theory(Case):
    def test_the_analysis_is_the_commands(self):
        tables = dict.fromkeys(("CLASSES", "REDUCTS", "CURVE", "VALUE_REDUCTS"), "TEMPORARY_OUTPUT")
        results = self.run_algorithm("analyze", PARCELS | tables | {"BETA": 0.2, "BEST": 1})
        expected = json.loads(command("analyze", *PARCEL_OPTIONS, "--beta=0.2", "--json"))
        assert results["DEPENDENCY"] == expected["dependency"] > 0
        assert results["BEST_REDUCT"].split(";") in expected["reducts"]
        lower = values(self.layer(results["CLASSES"]), "lower")
        assert lower == [row["lower"] for row in expected["classes"]]
        assert sum(values(self.layer(results["VALUE_REDUCTS"]), "count")) == expected["rows"]

    def test_approximations_as_maps(self):
        parameters = LAND_COVER | {"CLASS": "forest", "OUTPUT": self.path("a.tif")}
        results = self.run_algorithm("approximateraster", parameters)
        training = [
            sample("training.gpkg"),
            "--target=land_cover",
            "--raster",
            sample("imagery.tif"),
        ]
        command("analyze", *training, "--class=forest", "-o", "b.tif")
        np.testing.assert_array_equal(cells("a.tif"), cells("b.tif"))
        np.testing.assert_array_equal(cells(results["MEMBERSHIP"]), cells("b_membership.tif"))
        layer = self.layer(self.run_algorithm("approximatefeatures", PARCELS)["OUTPUT"])
        assert drawn_as(layer) == [[region] for region in values(layer, "gr_region")]

    def test_a_textbook_method(self):
        self.run_algorithm("learnrules", PARCELS | {"METHOD": 1, "MODEL": self.path("a.json")})
        command("fit", *PARCEL_OPTIONS, "--method=wang_bian", "-o", "b.json")
        assert rules_in("a.json") == rules_in("b.json")

    def test_inference_from_rules_written_by_hand(self):
        Path("rules.txt").write_text("IF road <= 100 AND soil = clay THEN town (CF 0.8)\n")
        results = self.run_algorithm("infer", {"MODEL": self.path("rules.txt"), "FACTS": "road=80"})
        assert (results["DECISION"], results["UNCERTAIN"]) == ("town", True)
        assert "Measure:    soil" in self.log.text
