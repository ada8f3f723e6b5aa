"""Readable IF-THEN rules from GIS layers, by rough sets.

Start with `fit`, which learns a model, and `classify`, which maps with it. `assess` says how far
to trust it, and `analyze` what rough-set theory says of the data.

Names load on first use, so that the engine can be imported with NumPy alone.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    is_private = name.startswith("_") and name != "__all__"
    # `from geo_rough import core` asks here first, and must not load the whole API.
    if not is_private and not find_spec(f".{name}", __name__):
        api = import_module(".api", __name__)
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *import_module(".api", __name__).__all__]
