"""What to classify, and what to write."""

from dataclasses import dataclass, field
from typing import Any

from ...core.binning.methods import Bins
from ...core.column import Category
from ...core.rules.rule import RuleSet
from ...errors import InputError
from ...options import check_options, option
from ...spelling import option_name
from ..model.rebind import Rebinding
from ..option_text import as_bins, words_in
from ..output.contents import choose_contents, outputs_help
from ..shared_options import cell_size_option, grid_option, mask_option

MAX_MAJORITY_CELLS = 51


@dataclass(frozen=True)
class Classification:
    """A request that says what to classify, how, and what to write."""

    layer: object = None
    """A vector layer or a table. With none, a grid is classified."""
    output: object = None
    rebinding: Rebinding = field(default_factory=Rebinding)
    survey: bool = False
    """Whether to measure areas and draw pictures too. A grid then needs no output."""

    outputs: tuple[str, ...] = option(
        (),
        "Outputs",
        outputs_help(),
        metavar="LIST",
        parse=words_in,
    )
    mask: Any = mask_option()
    grid: Any = grid_option()
    cell_size: float | None = cell_size_option()
    partial: bool = option(
        True,
        "Use the closest rule where none matches",
        "Use the closest rule where none matches, or else leave those places unclassified.",
    )
    score: Category | None = option(
        None,
        "Class to give a score and zones for",
        "Also give a score, and zones, for this class, such as a hazard.",
        metavar="CLASS",
    )
    zones: Bins | None = option(
        None,
        "Cuts of the zones",
        "The zones of the score, as in 0.2,0.5 or quantile:5. By default five natural breaks.",
        metavar="C1,C2|METHOD[:N]",
        parse=as_bins,
    )
    majority: int | None = option(
        None,
        "Majority filter, in cells",
        "The side of a majority filter on a map: an odd number, such as 3.",
        metavar="CELLS",
        at_least=3,
        at_most=MAX_MAJORITY_CELLS,
    )
    fill_gaps: bool = option(
        False, "Fill gaps", "Classify cells where only some rasters are nodata."
    )
    cog: bool = option(False, "Cloud Optimized GeoTIFF", "Write Cloud Optimized GeoTIFFs.")
    threads: int | None = option(
        None, "Threads", "The threads to use. By default all cores.", metavar="N", at_least=1
    )
    tile_size: int | None = option(
        None, "Tile size", "Smaller tiles need less memory.", metavar="CELLS", at_least=1
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.layer is not None and (self.grid is not None or self.cell_size is not None):
            raise InputError("give either a layer to classify or a grid, not both")
        if self.majority is not None and self.layer is not None:
            raise InputError("a majority filter works on a raster, not on a layer's features")
        if self.majority is not None and self.majority % 2 == 0:
            raise InputError(f"a majority filter is an odd number of cells, not {self.majority}")
        if self.zones and self.score is None:
            raise InputError(
                f"zones are cut from a score; name its class in {option_name('score')}"
            )

    def contents(self, rules: RuleSet) -> list[str]:
        """Return the names of the outputs that these rules give for this request, in order."""
        return choose_contents(
            rules, self.outputs, is_layer=self.layer is not None, has_score=self.score is not None
        )
