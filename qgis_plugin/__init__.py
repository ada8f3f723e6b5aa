"""What QGIS loads first. This file must also run on Pythons too old for the rest."""

import sys
from typing import Any

_OLDEST_PYTHON = (3, 11)


def classFactory(iface: Any) -> object:
    """Return the plugin, or on an old Python a stand-in that says what to do."""
    if sys.version_info < _OLDEST_PYTHON:
        return _TooOld(iface)
    from .provider import Plugin

    return Plugin()


class _TooOld:
    def __init__(self, iface: Any) -> None:
        self._iface = iface

    def initProcessing(self) -> None:
        """Tell the user which Python is needed, and how to get it."""
        from qgis.core import Qgis, QgsMessageLog

        text = (
            "geo_rough needs Python {}.{} or later, but this QGIS has Python {}.{}. "
            "Install the current QGIS from qgis.org, which brings a newer Python."
        ).format(*_OLDEST_PYTHON, *sys.version_info[:2])
        QgsMessageLog.logMessage(text, "geo_rough", Qgis.MessageLevel.Critical)
        if self._iface:
            self._iface.messageBar().pushCritical("geo_rough", text)
        else:
            print(text, file=sys.stderr)

    initGui = initProcessing  # noqa: N815

    def unload(self) -> None:
        """Do nothing, as nothing was loaded."""
