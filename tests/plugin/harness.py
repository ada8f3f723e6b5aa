"""A headless QGIS with the installed plugin, and ways to run and read its algorithms."""

import atexit
import gc
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import qgis.utils
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEvent

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_layers"
PLUGINS = Path(os.environ["QGIS_CUSTOM_CONFIG_PATH"]) / "profiles/default/python/plugins"

APPLICATION = QgsApplication([], False)
APPLICATION.initQgis()
atexit.register(APPLICATION.exitQgis)
# This runs first. A layer that is freed after QGIS has ended crashes the process.
atexit.register(gc.collect)
sys.path += [str(PLUGINS), f"{QgsApplication.pkgDataPath()}/python/plugins"]
qgis.utils.plugin_paths = [str(PLUGINS)]
qgis.utils.updateAvailablePlugins()
assert qgis.utils.loadPlugin("georough") and qgis.utils.startProcessingPlugin("georough")

import processing  # noqa: E402

PROJECT = QgsProject.instance()


def sample(name):
    return str(SAMPLES / name)


LAND_COVER = {
    "TRAINING": sample("training.gpkg"),
    "TARGET": "land_cover",
    "RASTERS": [sample("imagery.tif")],
}
PARCELS = {
    "TRAINING": sample("parcels.gpkg"),
    "TARGET": "land_use",
    "DISTANCE_TO": [sample("roads.gpkg"), sample("rivers.gpkg")],
}


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__(False)
        self.text = ""

    def pushInfo(self, text):
        self.text += f"{text}\n"

    def pushFormattedMessage(self, markup, text):
        self.pushInfo(text)

    def reportError(self, text, fatalError=False):  # noqa: N803
        self.pushInfo(text)

    pushWarning = pushInfo  # noqa: N815


def algorithm(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"georough:{name}")


def plugin_module(name):
    """Return a module of the installed plugin, which cannot be imported before QGIS has started."""
    return importlib.import_module(f"georough.{name}")


def all_algorithms():
    """Return every algorithm of the plugin."""
    return QgsApplication.processingRegistry().providerById("georough").algorithms()


def qgis_process(*arguments):
    """Run QGIS's own command with the plugin enabled, and return the ended process."""
    subprocess.run(["qgis_process", "plugins", "enable", "georough"], capture_output=True)
    return subprocess.run(["qgis_process", *arguments], capture_output=True, text=True)


def new_context():
    context = QgsProcessingContext()
    context.setProject(PROJECT)
    return context


def drop_layers(context):
    context.temporaryLayerStore().removeAllMapLayers()


def to_load(destination):
    return QgsProcessingOutputLayerDefinition(str(destination), PROJECT)


def in_background(name, parameters, feedback, meanwhile=lambda: None):
    """The results of a task, or None if it was cancelled or failed."""
    context, ended = new_context(), []
    task = QgsProcessingAlgRunnerTask(algorithm(name), parameters, context, feedback)
    task.executed.connect(lambda ok, results: ended.append(results if ok else None))
    QgsApplication.taskManager().addTask(task)
    while not ended or QgsApplication.taskManager().count():
        APPLICATION.processEvents()
        APPLICATION.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        meanwhile()
        time.sleep(0.005)
    return ended[0]


def library(*arguments):
    """The library's own Python, which must not see QGIS's libraries."""
    environment = {key: os.environ[key] for key in ("HOME", "SYSTEMROOT") if key in os.environ}
    command = [os.environ["LIBRARY_PYTHON"], *map(str, arguments)]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not ended.returncode, ended.stderr
    return ended.stdout


def command(*arguments):
    return library("-m", "geo_rough", *arguments)


def rules_in(path):
    return json.loads(Path(path).read_text("utf-8"))["rules"]


def cells(path):
    dataset = gdal.Open(str(path))
    kind = gdal.GetDataTypeName(dataset.GetRasterBand(1).DataType).lower().replace("byte", "uint8")
    return np.frombuffer(dataset.ReadRaster(), kind).reshape(-1, dataset.RasterXSize)


def values(layer, field):
    layer = layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    found = (feature[field] for feature in layer.getFeatures())
    return [value if isinstance(value, int | float | str) else None for value in found]


def in_project(path, name=None):
    kind = QgsRasterLayer if str(path).endswith(".tif") else QgsVectorLayer
    return PROJECT.addMapLayer(kind(str(path), name or Path(path).stem))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(PROJECT.clear)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.folder)

    def path(self, name):
        return str(self.folder / name)

    def run_algorithm(self, name, parameters):
        """As a dialog does it. `self.log` and `self.context` are those of the last run."""
        self.log = Log()
        self.context = new_context()
        # A failed run keeps its callers' frames, and a layer that outlives GDAL crashes the exit.
        self.addCleanup(drop_layers, self.context)
        runnable = algorithm(name) if isinstance(name, str) else name
        if runnable.parameterDefinition("OUTPUT"):
            parameters = {"OUTPUT": "TEMPORARY_OUTPUT"} | parameters
        return processing.run(
            runnable,
            parameters,
            context=self.context,
            feedback=self.log,
            is_child_algorithm=True,
        )

    def layer(self, result):
        return QgsProcessingUtils.mapLayerFromString(result, self.context)

    def fails(self, name, parameters, text):
        before = sorted(self.folder.rglob("*"))
        with self.assertRaisesRegex(Exception, text) as caught:
            self.run_algorithm(name, parameters)
        assert "Traceback" not in str(caught.exception)
        assert sorted(self.folder.rglob("*")) == before


def memory_layer(definition, rows):
    layer = QgsVectorLayer(f"{definition}&crs=EPSG:32633", "scratch", "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        feature.setAttributes(attributes)
        assert layer.dataProvider().addFeature(feature)
    return PROJECT.addMapLayer(layer)


def drawn_as(layer):
    """The legend entries under which each feature is drawn."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    context.expressionContext().setFields(layer.fields())
    renderer.startRender(context, layer.fields())
    labels = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        keys = renderer.legendKeysForFeature(feature, context)
        rules = (rule for rule in renderer.rootRule().descendants() if rule.ruleKey() in keys)
        labels.append([rule.label() for rule in rules if rule.symbol()])
    renderer.stopRender(context)
    return labels


def legend(raster):
    return [label for label, _ in raster.renderer().legendSymbologyItems()]


PARCEL_OPTIONS = (
    *(sample("parcels.gpkg"), "--target=land_use"),
    *(f"--distance={name}={sample(name)}.gpkg" for name in ("roads", "rivers")),
)
