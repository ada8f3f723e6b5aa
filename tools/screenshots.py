"""Do the tutorial in the QGIS desktop, and save its pictures: `make screenshots`.

With a second argument, `all`, it also saves every algorithm's dialog, and the planning outputs.
"""

import os
import sys
import time
import traceback
from pathlib import Path

import processing
import qgis.utils
from qgis.core import QgsApplication, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QPoint, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import (
    QDockWidget,
    QGroupBox,
    QScrollArea,
    QTextEdit,
    QToolBar,
    QTreeView,
    QTreeWidget,
)

FOLDER, *MORE = os.environ["SCRIPT_ARGUMENTS"].split("\n")
SAMPLES = Path("sample_layers").absolute()
TUTORIAL_FILES = (
    "elevation.tif",
    "imagery.tif",
    "soils.gpkg",
    "parcels.gpkg",
    "rivers.gpkg",
    "roads.gpkg",
    "training.gpkg",
)
iface = qgis.utils.iface
project = QgsProject.instance()
window = iface.mainWindow()


def settle(seconds=0.8):
    """Wait for some time, and then until no task runs and the map is drawn."""
    end = time.monotonic() + seconds
    manager = QgsApplication.taskManager()
    canvas = iface.mapCanvas()
    while time.monotonic() < end or manager.countActiveTasks() or canvas.isDrawing():
        QTest.qWait(30)


def save(widget, name):
    """Save a picture of a widget."""
    iface.messageBar().clearWidgets()
    settle()
    widget.grab().save(f"{FOLDER}/{name}.png")


def add(name):
    """Add a sample layer to the project, and return it."""
    kind = QgsRasterLayer if name.endswith(".tif") else QgsVectorLayer
    return project.addMapLayer(kind(str(SAMPLES / name), Path(name).stem))


def show_only(*names):
    """Hide all layers but these, and zoom to the first."""
    for node in project.layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.name() in names)
        node.setExpanded(node.name() in names)
    iface.setActiveLayer(project.mapLayersByName(names[0])[0])
    settle(0.3)
    iface.zoomToActiveLayer()


def dialog_of(algorithm, values=None):
    """Open an algorithm's dialog with some values filled in, and return it."""
    dialog = processing.createAlgorithmDialog(f"georough:{algorithm}", values or {})
    dialog.resize(1050, 830)
    dialog.show()
    return dialog


def run(dialog):
    """Press a dialog's Run button, and wait for the end."""
    dialog.runButton().click()
    settle(1.5)


def scroll_log_to(dialog, text):
    """Scroll a dialog's log until a text is at its top."""
    log = dialog.findChild(QTextEdit, "txtLog")
    log.setTextCursor(log.document().find(text))
    log.verticalScrollBar().setValue(log.verticalScrollBar().value() + log.cursorRect().top() - 8)


def arrange():
    """Leave only the panels that the tutorial uses, and return the toolbox."""
    for panel in window.findChildren(QToolBar) + window.findChildren(QDockWidget):
        panel.setVisible(panel.objectName() in ("Layers", "ProcessingToolbox", "mMapNavToolBar"))
    window.setGeometry(0, 0, 1250, 720)
    window.resizeDocks([window.findChild(QDockWidget, "Layers")], [320], Qt.Orientation.Horizontal)
    toolbox = window.findChild(QDockWidget, "ProcessingToolbox")
    tree = toolbox.findChild(QTreeView)
    tree.setFilterString("rough sets")
    tree.expandAll()
    window.resizeDocks([toolbox], [330], Qt.Orientation.Horizontal)
    return toolbox


def identify():
    """Click the map with the Identify tool, and return the panel of its results."""
    iface.actionIdentify().trigger()
    view = iface.mapCanvas().viewport()
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=QPoint(300, 260))
    settle()
    results = window.findChild(QDockWidget, "IdentifyResultsDock")
    window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, results)
    window.resizeDocks([results], [260], Qt.Orientation.Vertical)
    results.findChild(QTreeWidget, "lstResults").setColumnWidth(0, 200)
    return results


def tutorial():
    """Save the tutorial's pictures, and return the ids of its layers by their names."""
    toolbox = arrange()
    layers = {Path(name).stem: add(name).id() for name in TUTORIAL_FILES}
    show_only("imagery", "training", "rivers")
    values = {"TRAINING": layers["training"], "TARGET": "land_cover", "MAPS": [0, 1, 2]}
    values |= {"RASTERS": [layers["imagery"], layers["elevation"]]}
    values |= {"DISTANCE_TO": [layers["rivers"]]}
    dialog = dialog_of("classifyraster", values)
    save(dialog, "raster-dialog")
    run(dialog)
    dialog.resize(1250, 440)
    settle()
    scroll_log_to(dialog, "Trained on")
    save(dialog, "raster-log")
    dialog.close()
    for name, picture in (("Classes", "classes"), ("Region", "regions")):
        show_only(name)
        save(window, picture)
    toolbox.hide()
    show_only("Certainty of the assigned class")
    save(window, "certainty")
    show_only("Deciding rule")
    results = identify()
    save(window, "identify")
    results.hide()
    values = {"TRAINING": layers["parcels"], "TARGET": "land_use", "ZONES": layers["soils"]}
    values |= {"ZONE_FIELDS": ["soil"], "DISTANCE_TO": [layers["roads"], layers["rivers"]]}
    dialog = dialog_of("classifyfeatures", values | {"ELEVATION": layers["elevation"]})
    run(dialog)
    dialog.close()
    show_only("Classified")
    iface.layerTreeView().expandRecursively(iface.layerTreeView().currentIndex())
    save(window, "parcels")
    return layers


def every_output(layers):
    """Save a picture of each planning dialog, and of each layer that it makes."""
    drivers = {"ELEVATION": layers["elevation"], "DISTANCE_TO": [layers["roads"]]}
    rated = {"TARGET": "rating", "ORDER": "poor,fair,good", "COST": "slope;roads"}
    jobs = {
        "suitability": rated | {"TRAINING": add("sites.gpkg").id()},
        "susceptibility": {"TRAINING": add("landslides.gpkg").id()},
        "landusechange": {
            "BEFORE": add("true_cover.tif").id(),
            "LABELS": add("later_cover.tif").id(),
        },
    }
    for algorithm, values in jobs.items():
        earlier_ids = set(project.mapLayers())
        dialog = dialog_of(algorithm, drivers | values)
        save(dialog, f"basic-{algorithm}")
        run(dialog)
        dialog.close()
        new_ids = [layer_id for layer_id in project.mapLayers() if layer_id not in earlier_ids]
        for layer_id in new_ids:
            name = project.mapLayer(layer_id).name()
            show_only(name)
            save(window, f"output-{algorithm}-{name}")
        project.removeMapLayers(new_ids)


def every_dialog():
    """Save a picture of every dialog, with its Advanced group open."""
    for algorithm in QgsApplication.processingRegistry().providerById("georough").algorithms():
        dialog = dialog_of(algorithm.name())
        settle(0.3)
        for group in dialog.findChildren(QGroupBox):
            group.setProperty("collapsed", False)
        settle(0.3)
        # Scroll areas are nested, and the tallest content is the whole form.
        contents = [area.widget() for area in dialog.findChildren(QScrollArea) if area.widget()]
        form = max(contents, key=lambda widget: widget.height())
        save(form, f"dialog-{algorithm.name()}")
        dialog.close()


def fail(*error):
    """Print an error and exit. QGIS's own hook would open a dialog, and wait for ever."""
    traceback.print_exception(*error, file=sys.__stderr__)
    os._exit(1)


def main():
    """Start the plugin, save the pictures, and exit."""
    sys.excepthook = fail
    Path(FOLDER).mkdir(parents=True, exist_ok=True)
    qgis.utils.loadPlugin("georough")
    qgis.utils.startPlugin("georough")
    layers = tutorial()
    if MORE:
        project.removeMapLayers(list(set(project.mapLayers()) - set(layers.values())))
        every_output(layers)
        every_dialog()
    # The desktop would ask whether to save the project.
    os._exit(0)


QTimer.singleShot(1000, main)
