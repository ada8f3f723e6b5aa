"""The project's layers that show an earlier output, which a run is about to replace."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import QCoreApplication, QObject, pyqtSignal, pyqtSlot

from geo_rough.errors import OutputError
from geo_rough.paths import FileReference
from geo_rough.workflow import Holder

_WAIT_SECONDS = 10


class _MainThread(QObject):
    """A way to run a function on the main thread, where the project lives."""

    _asked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.moveToThread(QCoreApplication.instance().thread())
        self._asked.connect(self._answer)

    @pyqtSlot(object)  # type: ignore[untyped-decorator]
    def _answer(self, work: Callable[[], None]) -> None:
        work()

    def call(self, work: Callable[[], object]) -> None:
        """Run a function there, and wait for it."""
        finished = threading.Event()

        def run() -> None:
            try:
                work()
            finally:
                finished.set()

        self._asked.emit(run)
        # A script may block the main thread until the job ends, so the wait has a limit.
        finished.wait(_WAIT_SECONDS)


@dataclass(frozen=True)
class _Shown:
    """A layer of the project that is read from a file."""

    layer_id: str
    name: str
    path: Path
    table: str
    has_edits: bool

    def shows(self, file: FileReference) -> bool:
        """Return whether writing a file, or one table of a GeoPackage, replaces this layer."""
        if self.path != file.path.resolve():
            return False
        if self.path.suffix.lower() != ".gpkg":
            return True
        table = self.table or self.path.stem
        return table.casefold() == file.stem.casefold()


def _shown_in(project: Any) -> list[_Shown]:
    if project is None:
        return []
    shown = []
    for layer in project.mapLayers().values():
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if layer.providerType() in ("gdal", "ogr") and parts.get("path"):
            has_edits = isinstance(layer, QgsVectorLayer) and layer.isModified()
            path = Path(parts["path"]).resolve()
            shown.append(
                _Shown(layer.id(), layer.name(), path, parts.get("layerName") or "", has_edits)
            )
    return shown


class LoadedLayers(Holder):
    """The project's layers, which are closed while their files are replaced.

    Windows cannot replace a file that QGIS has open, and elsewhere QGIS would show the old one.
    Make this on the main thread.
    """

    def __init__(self, project: Any) -> None:
        self._project = project
        self._shown = _shown_in(project)
        self._main = _MainThread()

    def can_release(self, file: FileReference) -> bool:
        """Return whether a layer shows a file, or raise if it has unsaved edits."""
        return bool(_without_edits(self._shown, [file]))

    @contextmanager
    def released(self, files: Sequence[FileReference]) -> Iterator[None]:
        """Close the layers of some files for the time of a block, and then reload them."""
        if not any(self.can_release(file) for file in files):
            yield
            return
        closed: dict[str, str] = {}
        refused: Future[None] = Future()
        self._main.call(lambda: self._close(files, closed, refused))
        replaced = False
        try:
            if refused.done():
                refused.result()
            yield
            replaced = True
        finally:
            self._main.call(lambda: self._open(closed, replaced))

    def _close(
        self, files: Sequence[FileReference], closed: dict[str, str], refused: Future[None]
    ) -> None:
        try:
            # The user may have begun to edit while the job ran.
            layers = _without_edits(_shown_in(self._project), files)
        except OutputError as error:
            refused.set_exception(error)
            return
        for shown in layers:
            layer = self._project.mapLayer(shown.layer_id)
            if layer.isEditable():
                layer.rollBack()
            closed[shown.layer_id] = layer.source()
            layer.setDataSource("", layer.name(), layer.providerType())

    def _open(self, closed: dict[str, str], replaced: bool) -> None:
        for layer_id, source in closed.items():
            if layer := self._project.mapLayer(layer_id):
                layer.setDataSource(source, layer.name(), layer.providerType())
                if replaced and layer.isValid() and Path(layer.styleURI()).is_file():
                    # The earlier legend may give the new codes the wrong names.
                    layer.loadDefaultStyle()
                layer.triggerRepaint()


def _without_edits(shown: Sequence[_Shown], files: Sequence[FileReference]) -> list[_Shown]:
    """Return the layers that show any of the files, or raise if one has unsaved edits."""
    layers = [layer for layer in shown if any(layer.shows(file) for file in files)]
    edited = [layer.name for layer in layers if layer.has_edits]
    if edited:
        raise OutputError(
            f"the layer {edited[0]!r} has unsaved edits, and the output would replace it; "
            "choose another output name, or discard the edits"
        )
    return layers
