"""Messages name options as the dialogs do."""

import re
from pathlib import Path

from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from .harness import (
    LAND_COVER,
    PARCELS,
    PLUGINS,
    Case,
    algorithm,
    all_algorithms,
    memory_layer,
    plugin_module,
    sample,
)

KEYS_OF_NO_DIALOG = {"presence": "'Events only'", "scheduler": "'Scheduler'"}


def keys_spelled_with(function):
    """Return the keys that the engine passes to one of its two spelling functions."""
    keys = set()
    for path in (PLUGINS / "georough/engine").rglob("*.py"):
        keys.update(re.findall(rf"{function}\(['\"](\w+)", path.read_text("utf-8")))
    return keys


def words_of(instance):
    """Return the spelling of an algorithm's messages."""
    return plugin_module("job").DialogWords(instance)


def plots(rows):
    """Return the values for training on points, each with a height and a use."""
    features = [(f"Point ({500_000 + x} 5200000)", *row) for x, row in enumerate(rows)]
    layer = memory_layer("Point?field=h:double&field=use:string", features)
    return {"TRAINING": layer, "TARGET": "use"}


class EveryKey(Case):
    def test_each_option_is_spelled_as_the_label_of_a_control(self):
        parameter_name = plugin_module("forms.options").parameter_name
        keys = keys_spelled_with("option_name")
        assert {"sources", "fill_gaps", "min_support"} < keys
        for key in sorted(keys - set(KEYS_OF_NO_DIALOG)):
            with self.subTest(key):
                name = parameter_name(key)
                offering = [
                    instance for instance in all_algorithms() if instance.parameterDefinition(name)
                ]
                assert offering
                for instance in offering:
                    label = instance.parameterDefinition(name).description()
                    assert words_of(instance).option(key) == f"'{label}'"

    def test_an_option_that_the_dialog_lacks_has_its_declared_title(self):
        words = words_of(algorithm("rulestable"))
        assert words.option("fill_gaps") == "'Fill gaps'"
        assert words.option("sources") == "'New layers for the model's sources'"
        for key, title in KEYS_OF_NO_DIALOG.items():
            assert words.option(key) == title

    def test_each_option_of_a_path_has_its_place_in_qgis(self):
        words = words_of(algorithm("learnrules"))
        keys = keys_spelled_with("path_option")
        assert {"crs", "nodata", "decimal"} <= keys
        for key in keys:
            assert "after the path" not in words.path_option(key, "x"), key

    def test_unknown_keys_are_no_error(self):
        words = words_of(algorithm("learnrules"))
        assert words.option("no_such_key") == "'No such key'"
        assert words.path_option("tint", "red") == "'|tint=red' after the path"


class WholeRuns(Case):
    def setUp(self):
        super().setUp()
        self.model = {"MODEL": self.path("m.json")}

    def test_options_that_clash(self):
        for changes, text in [
            ({"ENSEMBLE": True, "MAX_RULES": 5}, "or for 'Most rules'"),
            ({"ENSEMBLE": True, "TOLERANCE": 0.1}, "leave out 'Quality that the reduct"),
            ({"ZONE_CUTS": "0.5"}, "in 'Class to give a score and zones for'"),
        ]:
            with self.subTest(text):
                self.fails("classifyfeatures", PARCELS | changes, text)

    def test_learning_that_finds_no_rule(self):
        alike = plots([(1.0, "a"), (1.0, "b"), (2.0, "a"), (2.0, "b")] * 10)
        self.fails("learnrules", alike | self.model, "lower 'Fewest rows for a rule'")
        low = [(1.0, "a")] * 40 + [(1.0, "b")] * 10
        high = [(2.0, "b")] * 40 + [(2.0, "a")] * 10
        certain = plots(low + high) | {"KINDS": 1}
        self.fails("learnrules", certain | self.model, "raise 'Admissible error of a certain rule")

    def test_a_map_with_no_grid(self):
        self.run_algorithm("learnrules", PARCELS | self.model)
        cure = "as 'Grid', or 'Cell size, in metres' with 'Area of interest'"
        self.fails("applytoraster", self.model, cure)

    def test_bands_that_are_not_called_like_the_fields(self):
        Path("rules.txt").write_text("IF height <= 100 THEN low\n")
        values = {"MODEL": self.path("rules.txt"), "LAYERS": [sample("imagery.tif")]}
        self.fails("applytoraster", values, "in 'Fields with other names'")

    def test_a_raster_that_covers_only_a_part(self):
        whole = gdal.Info(sample("elevation.tif"), format="json")["size"]
        gdal.Translate("half.tif", sample("elevation.tif"), srcWin=[0, 0, whole[0] // 2, whole[1]])
        rasters = {"RASTERS": [sample("imagery.tif"), self.path("half.tif")]}
        # With so few bands the rules need the elevation.
        few_bands = {"EXCLUDE": "blue, green, red"}
        self.run_algorithm("learnrules", LAND_COVER | rasters | few_bands | self.model)
        assert "'Fill gaps' classifies what it can" in self.log.text

    def test_a_map_that_is_all_nodata(self):
        self.run_algorithm("learnrules", LAND_COVER | self.model)
        gdal.Translate("blank.tif", sample("imagery.tif"), scaleParams=[[0, 1, 0, 0]], noData=0)
        self.run_algorithm("applytoraster", self.model | {"LAYERS": [self.path("blank.tif")]})
        assert "or use 'Fill gaps'" in self.log.text

    def test_maps_whose_legends_differ(self):
        self.run_algorithm("classifyraster", LAND_COVER | {"OUTPUT": self.path("named.tif")})
        maps = {"BEFORE": self.path("named.tif"), "LABELS": sample("later_cover.tif")}
        self.fails("landusechange", maps, "in 'Names of the classes'")

    def test_a_layer_with_no_crs(self):
        wells = memory_layer("Point?field=n:integer", [("Point (5 5)", 1)])
        wells.setCrs(QgsCoordinateReferenceSystem())
        values = {"INPUT": sample("training.gpkg"), "DISTANCE_TO": [wells]}
        self.fails("addattributes", values, "a setting in the layer's properties")
