"""Suitability, susceptibility and change give the maps that the command does."""

import json

import numpy as np

from .harness import Case, cells, command, sample

DRIVERS = {"RASTERS": [sample("elevation.tif")], "DISTANCE_TO": [sample("roads.gpkg")]}
OPTIONS = "--raster", sample("elevation.tif"), f"--distance=roads={sample('roads.gpkg')}"


class Planning(Case):
    def test_suitability(self):
        sites = {"TRAINING": sample("sites.gpkg"), "TARGET": "rating", "OUTPUT": self.path("a.tif")}
        self.fails("suitability", sites | DRIVERS, "at least one criterion")
        criteria = {"ORDER": "poor, fair, good", "COST": "roads; elevation"}
        self.run_algorithm("suitability", sites | DRIVERS | criteria)
        ordering = ["--order=poor,fair,good", "--cost=roads", "--cost=elevation"]
        command("fit", sites["TRAINING"], "--target=rating", *OPTIONS, *ordering, "-o", "b.json")
        command("classify", "b.json", "-o", "b.tif")
        for end in ("", "_lower", "_upper", "_conflict"):
            np.testing.assert_array_equal(cells(f"a{end}.tif"), cells(f"b{end}.tif"))

    def test_susceptibility(self):
        events = {"TRAINING": sample("landslides.gpkg"), "OUTPUT": self.path("a.tif")}
        results = self.run_algorithm(
            "susceptibility", events | DRIVERS | {"REPORT": self.path("r.html")}
        )
        training = events["TRAINING"], "--presence", *OPTIONS
        assert results["AUC"] == json.loads(command("assess", *training, "--json"))["auc"]
        command("fit", *training, "-o", "b.json")
        command("classify", "b.json", "--score=event", "-o", "b.tif")
        for end in ("_score", "_zone"):
            np.testing.assert_array_equal(cells(f"a{end}.tif"), cells(f"b{end}.tif"))

    def test_change(self):
        maps = {"BEFORE": sample("true_cover.tif"), "LABELS": sample("later_cover.tif")}
        parameters = maps | DRIVERS | {"SAMPLE": 5000, "OUTPUT": self.path("a.tif")}
        results = self.run_algorithm("landusechange", parameters)
        printed = command("change", *maps.values(), *OPTIONS, "--sample=5000", "--json", "-o", "b")
        assert results["FIGURE_OF_MERIT"] == json.loads(printed)["figure_of_merit"] > 0
        np.testing.assert_array_equal(cells("a_2_to_1.tif"), cells("b/potential_2_to_1.tif"))
