"""How tile functions are run somewhere else than on this machine's threads."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ..spatial.backend import Backend

Builder: TypeAlias = Callable[[Backend], Callable[[Any], Any]]
"""A builder makes the tile function where it is to run. It must survive being sent there."""
Spread: TypeAlias = Callable[[Builder, Sequence[Any]], Iterable[Any]]
"""A spread takes a builder and items, and gives the function's result for each, in order."""
