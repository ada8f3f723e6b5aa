import importlib
import unittest

from ..backend_contract import BackendContract
from . import harness  # noqa: F401


class QgisBackendContract(BackendContract, unittest.TestCase):
    engine = "georough.engine"

    def make_backend(self):
        return importlib.import_module("georough.backend.backend").QgisBackend()
