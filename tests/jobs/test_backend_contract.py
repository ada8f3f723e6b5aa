import unittest

from geo_rough.adapters.backend import GeoBackend

from ..backend_contract import BackendContract


class TestLibraryBackend(BackendContract, unittest.TestCase):
    engine, make_backend = "geo_rough", GeoBackend
