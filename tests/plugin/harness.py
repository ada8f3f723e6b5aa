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
    """Return the path of a sample layer."""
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
PARCEL_OPTIONS = (
    sample("parcels.gpkg"),
    "--target=land_use",
    f"--distance=roads={sample('roads.gpkg')}",
    f"--distance=rivers={sample('rivers.gpkg')}",
)
"""The command's arguments for the same training as PARCELS."""


class Log(QgsProcessingFeedback):
    """A feedback that keeps the log's text."""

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
    """Return a new instance of one of the plugin's algorithms."""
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
    """Return a Processing context of the project."""
    context = QgsProcessingContext()
    context.setProject(PROJECT)
    return context


def drop_layers(context):
    """Free the layers that a context has opened."""
    context.temporaryLayerStore().removeAllMapLayers()


def to_load(destination):
    """Return a destination that is to be loaded into the project."""
    return QgsProcessingOutputLayerDefinition(str(destination), PROJECT)


def in_background(name, parameters, feedback, meanwhile=lambda: None):
    """Run an algorithm as a task. Return its results, or None if it was cancelled or failed."""
    context = new_context()
    ended = []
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
    """Run the library's own Python, which must not see QGIS's libraries, and return its output."""
    environment = {key: os.environ[key] for key in ("HOME", "SYSTEMROOT") if key in os.environ}
    command = [os.environ["LIBRARY_PYTHON"], *map(str, arguments)]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert not ended.returncode, ended.stderr
    return ended.stdout


def command(*arguments):
    """Run the geo-rough command, and return its output."""
    return library("-m", "geo_rough", *arguments)


def rules_in(path):
    """Return the rules of a model file, as plain data."""
    return json.loads(Path(path).read_text("utf-8"))["rules"]


def cells(path):
    """Return the cells of a raster with one band."""
    dataset = gdal.Open(str(path))
    kind = gdal.GetDataTypeName(dataset.GetRasterBand(1).DataType).lower().replace("byte", "uint8")
    return np.frombuffer(dataset.ReadRaster(), kind).reshape(-1, dataset.RasterXSize)


def values(layer, field):
    """Return the values of a field, with None for NULL."""
    layer = layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer))
    column = [feature[field] for feature in layer.getFeatures()]
    return [value if isinstance(value, int | float | str) else None for value in column]


def in_project(path, name=None):
    """Add a file to the project, and return its layer."""
    kind = QgsRasterLayer if str(path).endswith(".tif") else QgsVectorLayer
    return PROJECT.addMapLayer(kind(str(path), name or Path(path).stem))


class Case(unittest.TestCase):
    """A test that runs in an empty folder, and leaves an empty project."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(PROJECT.clear)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.folder)

    def path(self, name):
        """Return the path of a file in the test's folder."""
        return str(self.folder / name)

    def run_algorithm(self, name, parameters):
        """Run as a dialog does. `self.log` and `self.context` are then those of this run."""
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
        """Return the layer of a result of the last run."""
        return QgsProcessingUtils.mapLayerFromString(result, self.context)

    def fails(self, name, parameters, text):
        """Assert that a run ends in a message that matches a text, and leaves no file."""
        before = sorted(self.folder.rglob("*"))
        with self.assertRaisesRegex(Exception, text) as caught:
            self.run_algorithm(name, parameters)
        assert "Traceback" not in str(caught.exception)
        assert sorted(self.folder.rglob("*")) == before


def memory_layer(definition, rows):
    """Add a memory layer to the project. Each row has a shape as WKT, and then its values."""
    layer = QgsVectorLayer(f"{definition}&crs=EPSG:32633", "scratch", "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        feature.setAttributes(attributes)
        assert layer.dataProvider().addFeature(feature)
    return PROJECT.addMapLayer(layer)


def drawn_as(layer):
    """Return the legend entries under which each feature is drawn."""
    renderer = layer.renderer().clone()
    context = QgsRenderContext()
    context.expressionContext().setFields(layer.fields())
    renderer.startRender(context, layer.fields())
    labels = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        keys = renderer.legendKeysForFeature(feature, context)
        items = (item for item in renderer.legendSymbolItems() if item.ruleKey() in keys)
        labels.append([item.label() for item in items if item.symbol()])
    renderer.stopRender(context)
    return labels


def legend(raster):
    """Return the labels of a raster's legend."""
    return [label for label, _ in raster.renderer().legendSymbologyItems()]
