"""What to classify, and what to write."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import InputError, find_name
from .rebinding import Rebinding

OUTPUTS = ("class", "cf", "rule", "region")


@dataclass(frozen=True)
class Classification:
    layer: object = None
    """A vector layer or a table. With none, a grid is classified."""
    output: object = None
    rebinding: Rebinding = field(default_factory=Rebinding)
    outputs: Sequence[str] = ()
    mask: object = None
    grid: object = None
    cell_size: float | None = None
    fill_gaps: bool = False
    partial: bool = True
    cog: bool = False
    threads: int | None = None
    tile_size: int | None = None

    def __post_init__(self) -> None:
        if any(number is not None and number < 1 for number in (self.threads, self.tile_size)):
            raise InputError("threads and the tile size must be 1 or more")
        if self.layer is not None and (self.grid is not None or self.cell_size is not None):
            raise InputError("give either a layer to classify or a grid, not both")

    @property
    def contents(self) -> list[str]:
        """The class always; by default all four for a layer, and all but the rule for a grid."""
        usual = ("cf", "region") if self.layer is None else OUTPUTS
        named = {find_name(name, OUTPUTS, "output", "classify") for name in self.outputs or usual}
        return [name for name in OUTPUTS if name in named or name == "class"]
