"""Which band of one raster is the same as a band of another."""

import re
from collections import Counter
from collections.abc import Sequence

from ...errors import InputError
from ...names import counted, listing, normalize_name
from ..backend import BandInfo, RasterData


def unique_names(names: Sequence[str]) -> list[str]:
    """Return the names that tell their band apart, and an empty one for each other band."""
    uses = Counter(names)
    return [name if uses[name] == 1 else "" for name in names]


def name_key(name: str) -> str:
    """Return a band's name as it is compared: in any case, and B04 as B4."""
    return re.sub(r"^b0+(?=\d)", "b", normalize_name(name))


def _key(name: str, place: int) -> str:
    """Return a name as it is compared. A default such as "Band 3" is no name."""
    key = name_key(name)
    return "" if key in (f"band_{place + 1}", f"layer_{place + 1}") else key


def _keys(names: Sequence[str]) -> list[str]:
    return unique_names([_key(name, place) for place, name in enumerate(names)])


def _unpaired(keys: Sequence[str], others: Sequence[str]) -> list[int]:
    return [place for place, key in enumerate(keys) if not key or key not in others]


def same_band(raster: RasterData, names: Sequence[str], place: int, where: str) -> BandInfo:
    """Return the band of a raster that stands for one band of another.

    Parameters
    ----------
    raster : RasterData
    names : sequence of str
        The other raster's band names, empty ones included.
    place : int
        The position of the band among those, from 0.
    where : str
        The other raster, for messages.

    Raises
    ------
    InputError
        If the raster lacks the band, or neither names nor positions say which it is.
    """
    bands = list(raster.bands)
    own_names = [band.name for band in bands]
    if own_names == list(names) or len(bands) == len(names) == 1:
        return bands[place]
    name = unique_names(names)[place]
    if name and own_names.count(name) == 1:
        return bands[own_names.index(name)]
    keys = _keys(names)
    own_keys = _keys(own_names)
    if keys[place] and keys[place] in own_keys:
        return bands[own_keys.index(keys[place])]
    if len(bands) == len(names) + 1 and bands[-1].tagged_alpha:
        # An image with near infrared serves where only its colours are wanted.
        bands = bands[:-1]
        own_keys = own_keys[:-1]
    if keys[place] and all(own_keys):
        raise InputError(f"{raster.name} has no band {name!r}; it has {listing(own_names, 80)}")
    if len(bands) != len(names):
        raise InputError(
            f"{raster.name} has {counted(len(bands), 'band')}, but {where} has {len(names)}; "
            "give a raster with the same bands"
        )
    # Bands that both name are paired off, and the rest keep their order.
    rest = _unpaired(keys, own_keys)
    own_rest = _unpaired(own_keys, keys)
    other = own_rest[rest.index(place)]
    if (keys[place] and own_keys[other]) or (len(rest) > 1 and rest != own_rest):
        raise InputError(
            f"the band names of {raster.name} ({listing(map(repr, own_names))}) do not say which "
            f"is band {place + 1} of {where} ({listing(map(repr, names))}); name them alike"
        )
    return bands[other]
