"""The Processing provider."""

from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from geo_rough import __version__

from .algorithms import ALGORITHMS

_PROVIDER_ID = "georough"
_ICON = str(Path(__file__).with_name("icon.svg"))


class Provider(QgsProcessingProvider):
    """The plugin's entry in the Processing toolbox."""

    def id(self) -> str:
        """Return what the algorithms' ids start with."""
        return _PROVIDER_ID

    def name(self) -> str:
        """Return the name in the toolbox."""
        return "geo_rough"

    def longName(self) -> str:
        """Return the tooltip in the toolbox."""
        return "geo_rough: readable rules by rough sets"

    def versionInfo(self) -> str:
        """Return the plugin's version."""
        return __version__

    def icon(self) -> Any:
        """Return the icon in the toolbox."""
        return QIcon(_ICON)

    def svgIconPath(self) -> str:
        """Return the icon's file, for the model designer."""
        return _ICON

    def loadAlgorithms(self) -> None:
        """Add every algorithm."""
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        """Return the endings of the rasters that can be written."""
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """Return those endings with their drivers, as newer versions of QGIS ask for them."""
        return [("GTiff", "tif"), ("GTiff", "tiff")]


class Plugin:
    """What QGIS starts and stops. It only registers the provider."""

    def __init__(self) -> None:
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        """Register the provider, once. `qgis_process` calls only this."""
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        """Start the plugin in the desktop."""
        self.initProcessing()

    def unload(self) -> None:
        """Take the provider out of the toolbox."""
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(_PROVIDER_ID)
            self._provider = None
