"""The library's backend keeps the contracts that it shares with the plugin's."""

import unittest

import rasterio.shutil

from geo_rough.adapters.backend import GeoBackend

from ..contracts.layers import LayerContract
from ..contracts.primitives import BackendContract
from ..contracts.rasters import RasterContract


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
