"""Readable IF-THEN rules from GIS layers, by rough sets.

Names load on first use, so that the engine can be imported with NumPy alone.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name == "__all__" or not (name.startswith("_") or find_spec(f".{name}", __name__)):
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *import_module(".api", __name__).__all__]
