"""One run of an algorithm, in its worker thread: progress, the log, and the results."""

import html
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingUtils, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from geo_rough.errors import DataNote, DataWarning
from geo_rough.present.qml import document
from geo_rough.progress import Progress

from .backend.backend import QgisBackend
from .backend.files import Known

# The engine's messages name the command's options.
_IN_DIALOGS = {
    r"as --source NAME=PATH or in `sources`": "under 'New layers for the model's sources'",
    r"name it in --keep": "tick 'Keep the model's other sources'",
    r"add '\|nodata=none' to the path": "give the layer another nodata value in its properties",
    r"name the decimal mark after the path, .*": "open the file with Layer > Add Layer > "
    "Add Delimited Text Layer, and set its decimal separator",
    r"with --class-name CODE=NAME": "under 'Names of the classes'",
    r", as in --field FIELD=BAND": " under 'Fields with other names'",
    r"--fill-gaps": "'Fill gaps'",
    r"--grid": "'Grid'",
    r"--cell-size": "'Cell size'",
    r"a --mask": "an 'Area of interest'",
    r"give (a|the) LAYER to classify": "classify a layer's features",
    r"min_support": "'Fewest rows for a rule'",
    r"with `geo-rough fit`": "with 'Learn rules'",
    r", as in 'FILE\|crs=EPSG:32633'": " in the layer's properties",
}


def in_dialog_words(message: object) -> str:
    text = str(message)
    for pattern, words in _IN_DIALOGS.items():
        text = re.sub(pattern, words, text)
    return text


class Feedback(Progress):
    def __init__(self, feedback: Any) -> None:
        self._feedback, self._stage = feedback, ""

    def show(self, stage: str, fraction: float) -> None:
        if stage != self._stage:
            self._stage = stage
            self._feedback.setProgressText(stage)
        self._feedback.setProgress(100 * fraction)

    def cancelled(self) -> bool:
        return bool(self._feedback.isCanceled())


@dataclass(frozen=True)
class Styling:
    uri: str
    style: str | None
    """With none, the QML beside the file."""

    def apply(self, context: Any) -> None:
        """On the main thread. Processing opens its results without their default style."""
        in_memory = context.getMapLayer(self.uri) is not None
        if not (in_memory or context.willLoadLayerOnCompletion(self.uri)):
            return
        layer = QgsProcessingUtils.mapLayerFromString(self.uri, context)
        if layer is None:
            return
        if self.style:
            _set_style(layer, self.style)
        elif Path(self.uri).is_file():
            layer.loadDefaultStyle()
        layer.triggerRepaint()


def _set_style(layer: Any, style: str) -> None:
    dom = QDomDocument()
    dom.setContent(document(style))
    layer.importNamedStyle(dom)


class Job:
    def __init__(self, known: Known, context: Any, feedback: Any) -> None:
        self.context, self._feedback, self.progress = context, feedback, Feedback(feedback)
        self.backend = QgisBackend(self.progress, known)
        self.results: dict[str, Any] = {}
        self.stylings: list[Styling] = []
        self.told: list[DataWarning] = []

    def log(self, text: object) -> None:
        self._feedback.pushInfo(in_dialog_words(text) + "\n")

    def log_columns(self, text: str) -> None:
        """The log's usual font would lose the alignment."""
        self._feedback.pushFormattedMessage(f"<pre>{html.escape(text)}</pre>", text)

    def tell(self, warning: DataWarning) -> None:
        if (text := in_dialog_words(warning)) not in map(str, self.told):
            self.told.append(type(warning)(text))
            if isinstance(warning, DataNote):
                self._feedback.pushInfo(f"Note: {text}")
            else:
                self._feedback.pushWarning(f"Warning: {text}")

    def deliver(
        self,
        name: str,
        uri: str,
        project: Any,
        title: str,
        style: str | None = None,
        *,
        rank: int = 0,
        stored: bool = False,
    ) -> None:
        """A layer as a result. `stored` also keeps the style inside its GeoPackage."""
        self.results[name] = uri
        self.stylings.append(Styling(uri, style))
        if project is not None:
            details = QgsProcessingContext.LayerDetails(title, project, name)
            details.layerSortKey = rank
            self.context.addLayerToLoadOnCompletion(uri, details)
        if style and stored:
            layer = QgsVectorLayer(uri, title, "ogr")
            _set_style(layer, style)
            save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
            save("geo_rough", "", True, "")
