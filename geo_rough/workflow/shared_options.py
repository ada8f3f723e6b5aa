"""The options that several kinds of request have."""

from typing import Any

from ..options import option


def mask_option() -> Any:
    """Return the option `mask`."""
    return option(
        None,
        "Area of interest",
        "Work only inside these polygons, or where this raster is neither 0 nor nodata.",
        metavar="PATH",
        is_data=True,
    )


def grid_option() -> Any:
    """Return the option `grid`."""
    return option(
        None,
        "Grid",
        "A raster whose grid to use, or with a cell size any layer to cover. "
        "By default the first raster.",
        metavar="PATH",
        is_data=True,
    )


def cell_size_option() -> Any:
    """Return the option `cell_size`."""
    return option(
        None,
        "Cell size, in metres",
        "Square cells of this size, over the grid or the mask. It is needed with no raster.",
        metavar="METRES",
        above=0,
    )


def roc_class_option() -> Any:
    """Return the option `score` of an assessment."""
    return option(
        None,
        "Class for the ROC curve",
        "The class for the ROC curve and the zones. Of two classes, one is taken unasked.",
        metavar="CLASS",
    )
