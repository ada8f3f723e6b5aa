import unittest

import rasterio.shutil

from geo_rough.adapters.backend import GeoBackend

from ..backend_contract import BackendContract
from ..layer_contract import LayerContract
from ..raster_contract import RasterContract


class InLibrary:
    engine = "geo_rough"
    make_backend = GeoBackend

    def translate(self, source, target, driver, **options):
        with rasterio.open(source) as raster:
            rasterio.shutil.copy(raster, target, driver=driver, **options)


class TestLibraryBackend(InLibrary, BackendContract, unittest.TestCase):
    pass


class TestLibraryLayers(InLibrary, LayerContract, unittest.TestCase):
    pass


class TestLibraryRasters(InLibrary, RasterContract, unittest.TestCase):
    pass
