"""The Processing provider."""

from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from geo_rough import __version__

from .algorithms import ALGORITHMS

_ICON = str(Path(__file__).with_name("icon.svg"))


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "georough"

    def name(self) -> str:
        return "geo_rough"

    def longName(self) -> str:
        return "geo_rough: readable rules by rough sets"

    def versionInfo(self) -> str:
        return __version__

    def icon(self) -> Any:
        return QIcon(_ICON)

    def svgIconPath(self) -> str:
        return _ICON

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        return [("GTiff", "tif"), ("GTiff", "tiff")]


class Plugin:
    def __init__(self) -> None:
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider("georough")
            self._provider = None
