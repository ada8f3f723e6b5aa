"""A class map in the codes of another, so that classes meet by name."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...core.classes import UNCLASSIFIED_NAME, Classes
from ...core.column import Category, Column
from ...errors import InputError
from ...names import listing
from ..backend import BandInfo, RasterData
from ..grid import Window
from .fills import NAMES_NODATA


class Recoded:
    """This is a raster of one band with some codes replaced. A code of None is nodata."""

    def __init__(
        self, raster: RasterData, codes: Mapping[Category, Category | None], classes: Classes
    ) -> None:
        self.name = raster.name
        self.grid = raster.grid
        self.striped = raster.striped
        self.bands: Sequence[BandInfo] = raster.bands
        self._raster = raster
        self._codes = codes
        self._classes = classes

    def classes(self, band: int) -> Classes | None:
        """Return the classes under their new codes."""
        return self._classes

    def read(self, bands: Sequence[int], window: Window) -> list[Column]:
        """Return the new codes in a window, once for each of `bands`."""
        column = self._raster.read(bands[:1], window)[0].as_categories()
        codes = [self._codes.get(code, code) for code in column.categories or ()]
        # A missing cell has the code -1, so it takes the last entry.
        recoded = Column.inferred([*codes, None]).take(column.values)
        return [recoded] * len(bands)


def classes_of(raster: RasterData) -> Classes:
    """Return the classes that a raster of one band names. Any other raster has none."""
    if len(raster.bands) > 1:
        return Classes()
    return raster.classes(raster.bands[0].number) or Classes()


def _is_no_class(name: str) -> bool:
    return name.casefold() == UNCLASSIFIED_NAME or NAMES_NODATA.fullmatch(name) is not None


def without_unclassified(raster: RasterData) -> RasterData:
    """Return a class map in which the cells that it calls unclassified, or no data, are nodata."""
    own = classes_of(raster)
    blank = {code: None for code, name in own.name_of.items() if _is_no_class(name)}
    if not blank:
        return raster
    labels = tuple(code for code in own.labels if code not in blank)
    return Recoded(raster, blank, Classes.named(labels, own.name_of, numbered=own.numbered))


def in_codes_of(raster: RasterData, target: Classes, where: str) -> RasterData:
    """Return a class map in which each class has the code that its name has in `target`.

    A class that `target` lacks gets a code of its own. A map with no names keeps its codes.

    Raises
    ------
    InputError
        If no class has a name in common with `target`, which `where` describes.
    """
    raster = without_unclassified(raster)
    own = classes_of(raster)
    if not own or not target:
        return raster
    positions = own.positions_in(target)
    if all(position is None for position in positions):
        raise InputError(
            f"{raster.name} has another legend: its classes are {listing(own.names)}, but those of "
            f"{where} are {listing(target.names)}; give them the same names"
        )
    names = dict(zip(target.labels, target.names, strict=True))
    spare = int(np.max([*own.labels, *target.labels]))
    codes: dict[Category, Category | None] = {}
    for code, name, position in zip(own.labels, own.names, positions, strict=True):
        if position is not None:
            codes[code] = target.labels[position]
        elif code in names:
            spare += 1
            codes[code] = spare
            names[spare] = name
        else:
            names[code] = name
    return Recoded(raster, codes, Classes.named(tuple(names), names, numbered=target.numbered))
