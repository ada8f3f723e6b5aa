"""How tile functions are run somewhere else than on this machine's threads."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ..spatial.backend import Backend

Builder: TypeAlias = Callable[[Backend], Callable[[Any], Any]]
"""Makes the tile function where it is to run. It must survive being sent there."""
Spread: TypeAlias = Callable[[Builder, Sequence[Any]], Iterable[Any]]
"""Gives the function's result for each item, in order."""
