"""Parameters follow from the engine's declarations, and no name is silently ignored."""

import dataclasses
import importlib
import json
from pathlib import Path
from unittest import mock

import numpy as np
from qgis.core import QgsProcessingParameterDefinition

from .harness import (
    LAND_COVER,
    PARCELS,
    Case,
    Log,
    algorithm,
    all_algorithms,
    cells,
    in_background,
    new_context,
    plugin_module,
    qgis_process,
    sample,
)

LEARNING = (
    "assesstraining",
    "classifyfeatures",
    "classifyraster",
    "learnrules",
    "suitability",
    "susceptibility",
)


def form_of(instance, values):
    """Return the form of an algorithm that is given some values."""
    return plugin_module("forms.form").Form(instance, values, new_context())


class DeclaredOptions(Case):
    def add_learner_options(self):
        """Give the plugin a `Settings` with a further option of each type, and return it."""
        option = plugin_module("engine.options").option
        learning = plugin_module("forms.learning")

        @dataclasses.dataclass(frozen=True)
        class RowWriter(learning.Settings):
            depth: int = option(3, "Depth", "How deep.", at_least=1, at_most=9)
            shrink: float | None = option(None, "Shrinkage", "How much.", above=0)
            prune: bool = option(True, "Prune", "Whether to.")
            loss: str = option("log", "Loss", "Which.", choices={"hinge": "Hinge", "log": "Log"})
            favour: tuple[str, ...] = option((), "Favoured classes", "Which.", repeatable=True)
            priors: dict[str, float] = option({}, "Priors", "Of each class.")

        for module in (learning, importlib.import_module(type(algorithm("learnrules")).__module__)):
            self.enterContext(mock.patch.object(module, "Settings", RowWriter))
        return RowWriter

    def test_a_new_learner_option_appears_in_every_learning_dialog(self):
        self.add_learner_options()
        for name in LEARNING:
            with self.subTest(name):
                instance = algorithm(name)
                depth = instance.parameterDefinition("DEPTH")
                assert depth.description() == "Depth"
                assert depth.help() == "How deep."
                assert (depth.minimum(), depth.defaultValue(), depth.maximum()) == (1, 3, 9)
                assert instance.parameterDefinition("LOSS").options() == ["Hinge", "Log"]

    def test_a_new_learner_option_reaches_the_job(self):
        extended = self.add_learner_options()
        module = importlib.import_module(type(algorithm("learnrules")).__module__)
        fit_job = self.enterContext(mock.patch.object(module, "fit_job", wraps=module.fit_job))

        def settings_from(values):
            self.run_algorithm("learnrules", PARCELS | values | {"MODEL": self.path("m.json")})
            return fit_job.call_args.args[2]

        assert settings_from({}) == extended()
        values = {"DEPTH": 5, "SHRINK": 0.25, "PRUNE": False, "LOSS": 0}
        values |= {"FAVOUR": "built, forest", "PRIORS": ["built", "2"]}
        assert settings_from(values) == extended(
            depth=5,
            shrink=0.25,
            prune=False,
            loss="hinge",
            favour=("built", "forest"),
            priors={"built": 2.0},
        )

    def test_no_option_takes_the_name_of_another_parameter(self):
        # QGIS would drop the second, and the option would be read from the first.
        for instance in all_algorithms():
            names = [
                definition.name()
                for definition in instance.definitions()
                if isinstance(definition, QgsProcessingParameterDefinition)
            ]
            assert len(set(names)) == len(names), instance.name()

    def test_zero_is_not_set_only_where_the_option_must_be_above_it(self):
        options = plugin_module("forms.options")
        form = form_of(algorithm("susceptibility"), {"CELL_SIZE": 0, "EXCLUSION": 0})
        training = options.read(
            form, plugin_module("forms.training").Training, layer=None, presence=True
        )
        assert training.cell_size is None
        assert training.exclusion == 0

    def test_criteria_are_parted_by_semicolons_as_their_orders_have_commas(self):
        form = form_of(algorithm("suitability"), {"GAIN": "soil=poor,good; slope;"})
        settings = plugin_module("forms.options").read(
            form, plugin_module("forms.learning").Settings
        )
        criteria = [dataclasses.astuple(criterion) for criterion in settings.gain]
        assert criteria == [("soil", ("poor", "good")), ("slope", ())]

    def test_a_new_output_gets_a_tick_box_and_a_raster(self):
        contents = plugin_module("forms.results").CONTENTS
        doubt = dataclasses.replace(contents["cf"], title="Doubt", pictured="never")
        self.enterContext(mock.patch.dict(contents, {"doubt": doubt}))
        instance = algorithm("classifyraster")
        assert instance.parameterDefinition("MAPS").options()[-1] == "doubt"
        assert instance.outputDefinition("DOUBT").description() == "Doubt"
        values = LAND_COVER | {"REPORT": None}
        results = self.run_algorithm("classifyraster", values)
        np.testing.assert_array_equal(cells(results["DOUBT"]), cells(results["CF"]))
        assert "DOUBT" not in self.run_algorithm("classifyraster", values | {"MAPS": [0]})

    def test_only_susceptibility_scores_unasked(self):
        rasters = {"RASTERS": [sample("elevation.tif")], "REPORT": None}
        events = {"TRAINING": sample("landslides.gpkg")}
        assert "SCORE" in self.run_algorithm("susceptibility", events | rasters)
        assert "SCORE" not in self.run_algorithm("classifyraster", LAND_COVER | rasters)


class UnknownNames(Case):
    def test_the_plugin_cannot_read_a_parameter_that_the_dialog_lacks(self):
        form = form_of(algorithm("learnrules"), {})
        readers = (form.is_set, form.text, form.number, form.switch, form.rows, form.features)
        for name in ("TRAINNG", "training"):
            for read in readers:
                with self.subTest(read.__name__), self.assertRaisesRegex(KeyError, name):
                    read(name)

    def test_a_script_is_told_of_a_parameter_that_the_algorithm_lacks(self):
        values = PARCELS | {"MODEL": self.path("m.json")}
        self.fails("learnrules", values | {"MAX_RULE": 5}, "'MAX_RULE'; did you mean MAX_RULES")
        self.fails("learnrules", values | {"beta": 0.1}, "'beta'; did you mean BETA")
        self.fails("learnrules", values | {"FOLDS_OF_IT": 3}, "use one of: TRAINING, TARGET")
        self.fails("rulestable", {"MODLE": "m.json"}, "rulestable has no parameter 'MODLE'")

    def test_a_background_task_is_told_too(self):
        log = Log()
        values = PARCELS | {"MODEL": self.path("m.json"), "MAX_RULE": 5}
        assert in_background("learnrules", values, log) is None
        assert "no parameter 'MAX_RULE'" in log.text
        assert not Path("m.json").exists()

    def test_qgis_process_is_told_too_but_keeps_its_own_settings(self):
        Path("rules.txt").write_text("IF road <= 100 THEN town\n")
        run = ("--json", "run", "georough:infer")
        values = (f"--MODEL={self.path('rules.txt')}", "--FACTS=road=80")
        own = ("--ELLIPSOID=EPSG:7030", "--DISTANCE_UNITS=meters", "--AREA_UNITS=m2")
        accepted = qgis_process(*run, *own, *values)
        assert json.loads(accepted.stdout)["results"]["DECISION"] == "town"
        refused = qgis_process(*run, *values, "--SERCH=1")
        assert refused.returncode
        assert "no parameter 'SERCH'" in refused.stdout + refused.stderr
