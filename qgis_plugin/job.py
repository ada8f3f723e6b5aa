"""One run of an algorithm, in its worker thread: progress, the log, and the results."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingUtils, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from geo_rough.errors import DataNote, DataWarning
from geo_rough.present.qml import document
from geo_rough.progress import Progress
from geo_rough.spelling import Spelling

from .backend.backend import QgisBackend
from .backend.files import Known

_TITLES = {
    "sources": "New layers for the model's sources",
    "keep": "Keep the model's other sources",
    "class_names": "Names of the classes",
    "fields": "Fields with other names",
    "fill_gaps": "Fill gaps",
    "grid": "Grid",
    "cell_size": "Cell size",
    "mask": "Area of interest",
    "min_support": "Fewest rows for a rule",
}
_PROPERTIES = {
    "crs": "in the layer's properties",
    "nodata": "the layer another nodata value in its properties",
    "decimal": "'{}' as the decimal separator in Add Delimited Text Layer",
}


class DialogWords(Spelling):
    """Options as the dialogs have them."""

    def option(self, key: str) -> str:
        return f"'{_TITLES.get(key, key)}'"

    def path_option(self, key: str, value: str) -> str:
        return _PROPERTIES[key].format(value)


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
        self._feedback.pushInfo(f"{text}\n")

    def log_columns(self, text: str) -> None:
        """The log's usual font would lose the alignment."""
        self._feedback.pushFormattedMessage(f"<pre>{html.escape(text)}</pre>", text)

    def tell(self, warning: DataWarning) -> None:
        if (text := str(warning)) not in map(str, self.told):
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
