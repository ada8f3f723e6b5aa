"""Background tasks, the model designer, qgis_process, and the plugin's package."""

import configparser
import ctypes
import gc
import json
import re
import sys
from pathlib import Path
from unittest import mock

from qgis.core import (
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
)

from .harness import (
    LAND_COVER,
    PARCELS,
    PLUGINS,
    Case,
    Log,
    all_algorithms,
    cells,
    in_background,
    qgis_process,
    sample,
    values,
)


class CancellingLog(Log):
    """A feedback that cancels its job when a stage begins."""

    def __init__(self, stage):
        super().__init__()
        self._stage = stage

    def setProgressText(self, text):
        if text == self._stage:
            self.cancel()


class MallocInfo(ctypes.Structure):
    """The counts that glibc's mallinfo2 returns, in its order."""

    _fields_ = [
        (name, ctypes.c_size_t)
        for name in (
            *("arena", "ordblks", "smblks", "hblks", "hblkhd"),
            *("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost"),
        )
    ]


def allocated_megabytes():
    """Return the memory that this process has taken and not freed, on Linux."""
    # Resident memory would also count what each thread's arena keeps after a free.
    mallinfo = ctypes.CDLL("libc.so.6").mallinfo2
    mallinfo.restype = MallocInfo
    counts = mallinfo()
    return (counts.uordblks + counts.hblkhd) / 1e6


def live_layer_objects():
    """Return how many objects of the backend's vector layers have not been freed."""
    modules = [type(instance).__module__ for instance in gc.get_objects()]
    return modules.count("georough.backend.layers")


class Processing(Case):
    def test_twenty_background_runs_with_some_cancelled(self):
        stages = [None, None, "Learning rules", "Writing", "Classifying", None, None]
        memory = []
        held = []
        for run in range(20):
            stage = stages[run % len(stages)]
            folder = self.folder / str(run)
            folder.mkdir()
            if stage == "Classifying" or (stage != "Writing" and run % 2):
                name = "classifyraster"
                parameters = LAND_COVER | {"OUTPUT": str(folder / "out.tif")}
            else:
                name = "classifyfeatures"
                parameters = PARCELS | {"OUTPUT": str(folder / "out.gpkg")}
            parameters.update(ELEVATION=sample("elevation.tif"), MODEL=str(folder / "model.json"))
            results = in_background(name, parameters, CancellingLog(stage))
            assert bool(results) == bool(list(folder.iterdir())) == (stage is None), (run, stage)
            gc.collect()
            held.append(live_layer_objects())
            memory.append(allocated_megabytes() if sys.platform == "linux" else 0)
        assert max(held[10:]) <= held[0]
        assert max(memory[-5:]) - max(memory[5:10]) < 8, memory

    def test_in_a_model_of_the_designer(self):
        fixed = QgsProcessingModelChildParameterSource.fromStaticValue
        earlier = QgsProcessingModelChildParameterSource.fromChildOutput
        steps = {
            "addattributes": {
                "INPUT": fixed(sample("parcels.gpkg")),
                "DISTANCE_TO": fixed(sample("roads.gpkg")),
            },
            "learnrules": {
                "TRAINING": earlier("addattributes", "OUTPUT"),
                "TARGET": fixed("land_use"),
                "FIELDS": fixed("roads"),
            },
            "applytofeatures": {
                "MODEL": earlier("learnrules", "MODEL"),
                "INPUT": earlier("addattributes", "OUTPUT"),
            },
        }
        model = QgsProcessingModelAlgorithm("chain")
        for name, parameters in steps.items():
            child = QgsProcessingModelChildAlgorithm(f"georough:{name}")
            child.setChildId(name)
            for key, source in parameters.items():
                child.addParameterSources(key, [source])
            if name == "applytofeatures":
                output = QgsProcessingModelOutput("result")
                output.setChildId(name)
                output.setChildOutputName("OUTPUT")
                child.setModelOutputs({"result": output})
            model.addChildAlgorithm(child)
        model.updateDestinationParameters()
        key = model.destinationParameterDefinitions()[0].name()
        results = self.run_algorithm(model, {key: self.path("out.gpkg")})
        assert len(set(values(results[key], "gr_class"))) > 2

    def test_qgis_process(self):
        ended = qgis_process(
            "--json",
            "run",
            "georough:classifyraster",
            "--",
            "TARGET=land_cover",
            f"TRAINING={sample('training.gpkg')}",
            f"RASTERS={sample('imagery.tif')}",
            f"RASTERS={sample('elevation.tif')}",
            "OUTPUT=map.tif",
        )
        assert not ended.returncode, ended.stdout + ended.stderr
        results = json.loads(ended.stdout)["results"]
        assert cells(results["OUTPUT"]).shape == cells(results["CF"]).shape
        assert Path("map.qml").exists()

    def test_every_algorithm_and_parameter_has_help(self):
        algorithms = all_algorithms()
        assert {"classifyraster", "classifyfeatures"} < {instance.name() for instance in algorithms}
        for instance in algorithms:
            assert "<b>" in instance.shortHelpString(), instance.name()
            for parameter in instance.parameterDefinitions():
                assert parameter.help() or parameter.isDestination(), parameter.name()

    def test_an_old_python_gets_the_cure(self):
        import georough

        iface = mock.Mock()
        with mock.patch.object(sys, "version_info", (3, 9, 5)):
            georough.classFactory(iface).initGui()
        text = iface.messageBar().pushCritical.call_args.args[1]
        assert "has Python 3.9" in text and "Install the current QGIS" in text

    def test_the_package_keeps_the_repositorys_rules(self):
        files = [path for path in (PLUGINS / "georough").rglob("*") if path.is_file()]
        suffixes = {path.suffix for path in files}
        assert suffixes <= {".py", ".svg", ".txt", ".html", ".css", ".js", ""}
        assert "LICENSE" in {path.name for path in files}
        metadata = configparser.ConfigParser()
        metadata.read(PLUGINS / "georough/metadata.txt", "utf-8")
        assert metadata["general"]["qgisMaximumVersion"] == "4.99"
        code = "\n".join(path.read_text("utf-8") for path in files if path.suffix == ".py")
        imported = set(re.findall(r"(?m)^\s*(?:from (\w+)\S* import|import (\w+))", code))
        outside = {package or module for package, module in imported} - sys.stdlib_module_names
        assert outside <= {"georough", "jinja2", "markupsafe", "numpy", "osgeo", "qgis"}
