import importlib
import unittest

from osgeo import gdal

from ..contracts.layers import LayerContract
from ..contracts.primitives import BackendContract
from ..contracts.rasters import RasterContract
from . import harness  # noqa: F401


class InQgis:
    engine = "georough.engine"

    def make_backend(self):
        return importlib.import_module("georough.backend.backend").QgisBackend()

    def translate(self, source, target, driver, **options):
        chosen = [f"{key}={value}" for key, value in options.items()]
        gdal.Translate(str(target), str(source), format=driver, creationOptions=chosen)


class QgisBackendContract(InQgis, BackendContract, unittest.TestCase):
    pass


class QgisLayerContract(InQgis, LayerContract, unittest.TestCase):
    pass


class QgisRasterContract(InQgis, RasterContract, unittest.TestCase):
    pass
