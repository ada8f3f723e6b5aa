"""One run of an algorithm, in its worker thread: progress, the log, and the results."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from qgis.core import QgsProcessingContext, QgsProcessingUtils, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from geo_rough.core.learn.settings import Settings
from geo_rough.errors import DataNote, DataWarning
from geo_rough.options import options_of
from geo_rough.present.qml import document
from geo_rough.progress import Progress
from geo_rough.spelling import Spelling
from geo_rough.workflow import Change, Classification, Rebinding, Training

from .backend.backend import QgisBackend
from .backend.files import ProjectLayers
from .forms.options import parameter_name

_REQUESTS = (Rebinding, Classification, Settings, Training, Change)
"""The requests whose options a message may name in a dialog that does not offer them."""

_LAYER_PROPERTIES = {
    "crs": "a setting in the layer's properties",
    "nodata": "the layer another nodata value in its properties",
    "decimal": "'{}' as the decimal separator in Add Delimited Text Layer",
}


class DialogWords(Spelling):
    """The spelling of options in the messages of one algorithm: by their titles."""

    def __init__(self, algorithm: Any) -> None:
        self._titles = {
            definition.name(): definition.description()
            for definition in algorithm.parameterDefinitions()
        }

    def option(self, key: str) -> str:
        """Return an option's title in this dialog, or else in the dialogs that offer it."""
        title = self._titles.get(parameter_name(key)) or _declared_title(key)
        return f"'{title}'"

    def path_option(self, key: str, value: str) -> str:
        """Return where QGIS lets the user say something of a file, if it has such a place."""
        if key in _LAYER_PROPERTIES:
            return _LAYER_PROPERTIES[key].format(value)
        return super().path_option(key, value)


def _declared_title(key: str) -> str:
    for request in _REQUESTS:
        if option := options_of(request).get(key):
            return option.title
    return key.replace("_", " ").capitalize()


class Feedback(Progress):
    """The engine's progress, shown on a dialog's progress bar."""

    def __init__(self, feedback: Any) -> None:
        self._feedback = feedback
        self._stage = ""

    def show(self, stage: str, fraction: float) -> None:
        """Move the bar, and name the stage if it is a new one."""
        if stage != self._stage:
            self._stage = stage
            self._feedback.setProgressText(stage)
        self._feedback.setProgress(100 * fraction)

    def cancelled(self) -> bool:
        """Return whether the user has pressed Cancel."""
        return bool(self._feedback.isCanceled())


@dataclass(frozen=True)
class Styling:
    """The style that a result gets once the job has ended."""

    uri: str
    style: str | None
    """With None, it gets the QML beside its file."""

    def apply(self, context: Any) -> None:
        """Style the layer, on the main thread. Processing opens results without their style."""
        is_in_memory = context.getMapLayer(self.uri) is not None
        if not (is_in_memory or context.willLoadLayerOnCompletion(self.uri)):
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
    """What the work of an algorithm reads with, and reports to.

    Attributes
    ----------
    context : QgsProcessingContext
    progress : Feedback
    backend : QgisBackend
    results : dict
        What the algorithm will return, by the names of its outputs.
    stylings : list of Styling
    warnings : list of DataWarning
        Those that have been shown so far, for the report.
    """

    def __init__(self, known: ProjectLayers, context: Any, feedback: Any) -> None:
        self._feedback = feedback
        self.context = context
        self.progress = Feedback(feedback)
        self.backend = QgisBackend(self.progress, known)
        self.results: dict[str, Any] = {}
        self.stylings: list[Styling] = []
        self.warnings: list[DataWarning] = []

    def log(self, text: object) -> None:
        """Add a paragraph to the log."""
        self._feedback.pushInfo(f"{text}\n")

    def log_columns(self, text: str) -> None:
        """Add aligned text to the log, whose usual font would lose the alignment."""
        self._feedback.pushFormattedMessage(f"<pre>{html.escape(text)}</pre>", text)

    def log_warning(self, warning: DataWarning) -> None:
        """Add a warning or a note to the log, unless it is there already."""
        text = str(warning)
        if text in map(str, self.warnings):
            return
        self.warnings.append(warning)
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
        store_style: bool = False,
    ) -> None:
        """Put a written layer among the results.

        Parameters
        ----------
        name : str
            The name of the algorithm's output.
        uri : str
        project : QgsProject or None
            The project to load it into.
        title : str
            Its name there.
        style : str, optional
            Its renderer, as QML. By default it gets the style beside its file.
        rank : int
            Layers of a higher rank are loaded above the others.
        store_style : bool
            Whether to keep the style inside the layer's GeoPackage too.
        """
        self.results[name] = uri
        self.stylings.append(Styling(uri, style))
        if project is not None:
            details = QgsProcessingContext.LayerDetails(title, project, name)
            details.layerSortKey = rank
            self.context.addLayerToLoadOnCompletion(uri, details)
        if style and store_style:
            layer = QgsVectorLayer(uri, title, "ogr")
            _set_style(layer, style)
            save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
            save("geo_rough", "", True, "")


Work: TypeAlias = Callable[[Job], None]
"""What an algorithm does in the background, once its dialog has been read."""
