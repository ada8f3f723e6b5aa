"""The plugin and the library give the same values, rules and classes."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsVectorLayer

from .harness import (
    LAND_COVER,
    PARCEL_OPTIONS,
    PARCELS,
    Case,
    cells,
    command,
    rules_in,
    sample,
    values,
)

KINDS = [
    ("distance", "roads.gpkg", {"where": "highway = 'primary'"}),
    ("direction", "rivers.gpkg", {}),
    ("nearest", "roads.gpkg", {"field": "highway"}),
    ("count", "parcels.gpkg", {"radius": 120}),
    ("line_length", "roads.gpkg", {"radius": 300}),
    ("neighbours", "parcels.gpkg", {"field": "land_use", "radius": 80}),
    ("inside", "training.gpkg", {}),
    ("share", "training.gpkg", {}),
    ("zone", "soils.gpkg", {"field": "soil"}),
    ("relation", "training.gpkg", {}),
    ("band", "imagery.tif", {"band": "nir"}),
    ("raster", "elevation.tif", {}),
    ("slope", "elevation.tif", {}),
    ("aspect", "elevation.tif", {}),
    ("focal", "imagery.tif", {"stat": "std", "size": 5}),
    ("class_distance", "true_cover.tif", {"value": [1, 2]}),
    ("normalized_difference", "imagery.tif", {"bands": ["nir", "red"]}),
]
OWN_KINDS = [
    *((kind, "", {}) for kind in ("area", "length", "compactness")),
    ("field", "", {"field": "land_use"}),
]


def typed(value):
    """Return an option's value as it is typed into the dialog's table."""
    return ",".join(map(str, value)) if isinstance(value, list) else value


def numbers_in(texts):
    """Return the numbers of a CSV column, with NaN where it is empty."""
    return [float(text or "nan") for text in texts]


def table_in(path):
    """Return the columns of a CSV file, by their names."""
    with Path(path).open() as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


class SameAsLibrary(Case):
    def compare_tables(self, training, target, kinds, per):
        """Assert that a recipe and the dialog measure the same values of some kinds."""
        lines = [f'training = "{training}"', f'target = "{target}"', f'per = "{per}"']
        lines.append('table = "table.csv"')
        matrix = []
        for kind, source, options in kinds:
            path = sample(source) if source else ""
            text = "; ".join(f"{key}={typed(value)}" for key, value in options.items())
            matrix += [kind, f"a_{kind}", path, text]
            attribute = {"kind": kind, "name": f"a_{kind}"} | options
            if path:
                attribute["source"] = path
            lines.append("[[attributes]]")
            lines += [f"{key} = {json.dumps(value)}" for key, value in attribute.items()]
        Path("job.toml").write_text("\n".join(lines))
        command("run", "job.toml", "-o", ".")
        parameters = {"TRAINING": training, "TARGET": target, "ATTRIBUTES": matrix}
        parameters |= {"PER": 1 if per == "cell" else 2, "OUTPUT": self.path("plugin.csv")}
        self.run_algorithm("knowledgetable", parameters)
        ours = table_in("plugin.csv")
        for name, column in table_in("table.csv").items():
            with self.subTest(name):
                try:
                    measured = numbers_in(ours[name])
                    expected = numbers_in(column)
                except ValueError:
                    assert ours[name] == column
                else:
                    np.testing.assert_allclose(measured, expected, rtol=2e-6, atol=0.0011)

    def test_every_kind_is_compared(self):
        from georough.engine.spatial.kinds import KINDS as ALL

        assert {kind for kind, *_ in KINDS + OWN_KINDS} == set(ALL)

    def test_every_kind_on_cells(self):
        self.compare_tables(sample("training.gpkg"), "land_cover", KINDS, "cell")

    def test_every_kind_on_features_in_degrees(self):
        query = "SELECT *, fid % 2 AS side FROM parcels"
        path = self.path("degrees.gpkg")
        gdal.VectorTranslate(path, sample("parcels.gpkg"), dstSRS="EPSG:4326", SQLStatement=query)
        self.compare_tables(path, "side", KINDS + OWN_KINDS, "feature")

    def test_a_map_from_rasters_on_different_grids(self):
        gdal.Warp("dem.tif", sample("elevation.tif"), dstSRS="EPSG:4326", dstNodata=-9999)
        more = {"RASTERS": [sample("imagery.tif"), self.path("dem.tif")], "MAPS": [0, 1, 2]}
        more |= {"DISTANCE_TO": [sample("rivers.gpkg")], "MODEL": self.path("plugin.json")}
        self.run_algorithm("classifyraster", LAND_COVER | more | {"OUTPUT": self.path("a.tif")})
        training = [sample("training.gpkg"), "--target=land_cover"]
        rasters = ["--raster", sample("imagery.tif"), "--raster", "dem.tif"]
        distance = f"--distance=rivers={sample('rivers.gpkg')}"
        command("fit", *training, *rasters, distance, "-o", "cli.json")
        assert rules_in("plugin.json") == rules_in("cli.json")
        assert "Reduct:" in self.log.text and "1. IF " in self.log.text
        # Each side applies the other's model.
        command("classify", "plugin.json", "--outputs", "cf,rule,region", "-o", "b.tif")
        parameters = {
            "MODEL": self.path("cli.json"),
            "MAPS": [0, 1, 2],
            "OUTPUT": self.path("c.tif"),
        }
        self.run_algorithm("applytoraster", parameters)
        for ending in ("", "_cf", "_rule", "_region"):
            for other in "bc":
                np.testing.assert_array_equal(
                    cells(f"a{ending}.tif"), cells(f"{other}{ending}.tif")
                )
            plugin_style = Path(f"a{ending}.qml").read_text()
            command_style = Path(f"b{ending}.qml").read_text()
            assert plugin_style.replace(f"a{ending}.tif", f"b{ending}.tif") == command_style

    def test_classified_features(self):
        more = {"ZONES": sample("soils.gpkg"), "ZONE_FIELDS": ["soil"], "CUTS": 2, "BINS": 6}
        more |= {"SETTINGS": ["rivers", "50,250", "near,middle,far", "2"]}
        outputs = {"MODEL": self.path("plugin.json"), "OUTPUT": self.path("a.gpkg")}
        self.run_algorithm("classifyfeatures", PARCELS | more | outputs)
        zone = f"--zone=soil={sample('soils.gpkg')}"
        bins = [
            "--bins=all=quantile:6",
            "--breaks=rivers=50,250",
            "--labels=rivers=near,middle,far",
        ]
        command("fit", *PARCEL_OPTIONS, zone, *bins, "--weight=rivers=2", "-o", "cli.json")
        assert rules_in("plugin.json") == rules_in("cli.json")
        command("classify", "plugin.json", sample("parcels.gpkg"), "-o", "b.gpkg")
        parameters = {"MODEL": self.path("cli.json"), "INPUT": sample("parcels.gpkg")}
        self.run_algorithm("applytofeatures", parameters | {"OUTPUT": self.path("c.shp")})
        for field in ("gr_class", "gr_rule", "gr_region", "land_use"):
            assert values("a.gpkg", field) == values("b.gpkg", field) == values("c.shp", field)

    def test_every_discretizer_is_offered(self):
        from georough.engine.core.binning.methods import METHODS

        for place, method in enumerate(METHODS, 1):
            self.run_algorithm(
                "learnrules", PARCELS | {"CUTS": place, "MODEL": self.path("m.json")}
            )
            assert json.loads(Path("m.json").read_text())["attributes"][0]["method"] == method

    def test_a_model_with_a_table_of_points_as_its_source(self):
        Path("wells.csv").write_text("x,y\n500900,5201000\n503000,5203500\n")
        shutil.copy(sample("parcels.gpkg"), "parcels.gpkg")
        crs = QgsVectorLayer("parcels.gpkg").crs().authid()
        source = f"wells=wells.csv|crs={crs}"
        command("fit", "parcels.gpkg", "--target=land_use", "--distance", source, "-o", "m.json")
        command("classify", "m.json", "parcels.gpkg", "-o", "cli.gpkg")
        parameters = {"MODEL": self.path("m.json"), "INPUT": self.path("parcels.gpkg")}
        classified = self.layer(self.run_algorithm("applytofeatures", parameters)["OUTPUT"])
        assert values(classified, "gr_rule") == values("cli.gpkg", "gr_rule")
