"""What to classify, and what to write."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.binning.methods import Bins
from ...core.column import Category
from ...core.rules.rule import RuleSet
from ...errors import InputError
from ...names import find_name
from ..model.rebind import Rebinding

OUTPUTS = ("class", "cf", "rule", "region")
BOUNDS = ("lower", "upper", "conflict")
"""What a model of ordered classes adds."""
MAX_MAJORITY_CELLS = 51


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
    majority: int | None = None
    """The side, in cells, of a majority filter on the classes."""
    score: Category | None = None
    """The class to give a score, and zones, for."""
    zones: Bins | None = None
    survey: bool = False
    """Whether to measure areas and draw pictures too. A grid then needs no output."""

    def __post_init__(self) -> None:
        if any(number is not None and number < 1 for number in (self.threads, self.tile_size)):
            raise InputError("threads and the tile size must be 1 or more")
        if self.layer is not None and (self.grid is not None or self.cell_size is not None):
            raise InputError("give either a layer to classify or a grid, not both")
        if self.majority is not None and self.layer is not None:
            raise InputError("a majority filter works on a raster, not on a layer's features")
        if self.majority not in (None, *range(3, MAX_MAJORITY_CELLS + 1, 2)):
            raise InputError(
                f"a majority filter is an odd number of cells from 3 to {MAX_MAJORITY_CELLS}"
            )
        if self.zones and self.score is None:
            raise InputError("zones are cut from a score; name its class too")

    def contents(self, rules: RuleSet) -> list[str]:
        """The class always; by default all for a layer, and all but the rule for a grid."""
        known = (*OUTPUTS, *(BOUNDS if rules.decider == "dominance" else ()))
        usual = [name for name in known if name != "rule" or self.layer is not None]
        named = {find_name(name, known, "output", "this model") for name in self.outputs or usual}
        scores = [] if self.score is None else ["score", "zone"]
        return [name for name in known if name in named or name == "class"] + scores
