"""The backend on PyQGIS passes the same tests as the library's."""

import unittest

from osgeo import gdal

from ..contracts.layers import LayerContract
from ..contracts.primitives import BackendContract
from ..contracts.rasters import RasterContract
from .harness import plugin_module


class InQgis:
    """What the contracts need in order to test the plugin's backend."""

    engine = "georough.engine"

    def make_backend(self):
        return plugin_module("backend.backend").QgisBackend()

    def translate(self, source, target, driver, **options):
        chosen = [f"{key}={value}" for key, value in options.items()]
        gdal.Translate(str(target), str(source), format=driver, creationOptions=chosen)


class QgisBackendContract(InQgis, BackendContract, unittest.TestCase):
    pass


class QgisLayerContract(InQgis, LayerContract, unittest.TestCase):
    pass


class QgisRasterContract(InQgis, RasterContract, unittest.TestCase):
    pass
