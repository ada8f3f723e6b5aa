"""Scripts and models that were made for version 0.2.0 keep working.

released_interface.jsonl has a line for each of its parameters and outputs, with the algorithms
that have it. Later versions may add to them, and widen their limits.
"""

import json
import unittest
from pathlib import Path

from qgis.core import Qgis

from .harness import algorithm, all_algorithms

# Scripts choose by position, so a choice may get other words as long as it stays in its place.
REWORDED_CHOICES = {
    "Cells if there are rasters and no fields, otherwise features": "Not set",
    "None": "Not set",
    "polygon": "Polygons",
    "line": "Lines",
    "point": "Points",
    "certainty": "certainty of the assigned class",
    "regions": "region",
}


def released(key):
    """Yield each algorithm's name with each of its lines that has a key."""
    text = Path(__file__).with_name("released_interface.jsonl").read_text("utf-8")
    for line in text.splitlines():
        entry = json.loads(line)
        if key in entry:
            for name in entry["in"].split():
                yield name, entry


def has_flag(parameter, flag):
    """Return whether a parameter has a flag."""
    return bool(parameter.flags() & flag)


class ReleasedInterface(unittest.TestCase):
    def test_parameters_keep_their_names_defaults_and_positions(self):
        algorithms = {instance.name(): instance for instance in all_algorithms()}
        for name, entry in released("type"):
            with self.subTest(algorithm=name, parameter=entry["name"]):
                self.check_parameter(algorithms[name].parameterDefinition(entry["name"]), entry)

    def check_parameter(self, parameter, entry):
        flags = Qgis.ProcessingParameterFlag
        assert parameter.name() == entry["name"]
        assert parameter.type() == entry["type"]
        if entry.get("choices", [""])[0] == "Sequential covering":
            # The one default that has changed, as the changelog says.
            assert parameter.options()[parameter.defaultValue()].startswith("Short rules that vote")
        else:
            assert parameter.defaultValue() == entry.get("default")
        assert has_flag(parameter, flags.Optional) == entry.get("optional", False)
        assert has_flag(parameter, flags.Advanced) == entry.get("advanced", False)
        if "choices" in entry:
            choices = [REWORDED_CHOICES.get(choice, choice) for choice in entry["choices"]]
            assert parameter.options()[: len(choices)] == choices
        if "limits" in entry:
            lowest, highest = entry["limits"]
            assert parameter.minimum() == lowest
            assert parameter.maximum() >= highest
            is_whole = parameter.dataType() == Qgis.ProcessingNumberParameterType.Integer
            assert is_whole == entry["whole"]
        if "columns" in entry:
            assert len(parameter.headers()) == entry["columns"]

    def test_outputs_keep_their_names_and_types(self):
        for name, entry in released("output"):
            with self.subTest(algorithm=name, output=entry["name"]):
                instance = algorithm(name)
                assert instance.outputDefinition(entry["name"]).type() == entry["output"]
