"""Maps as PNG pictures."""

import base64
import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .legends import Colour, Entry

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS_PER_CHANNEL = 8
_COLOUR_WITH_ALPHA = 6


@dataclass(frozen=True, eq=False)
class Picture:
    """A small picture of a map, for the report and for plots.

    Attributes
    ----------
    title : str
        What the map shows.
    pixels : numpy.ndarray
        Red, green, blue and alpha, along the last axis.
    metres : tuple of float
        Its width and height on the ground.
    legend : sequence of Entry
        The names and colours of a map of categories.
    ramp : mapping of float to colour
        The colours of a map of quantities.
    """

    title: str
    pixels: Array
    metres: tuple[float, float]
    legend: Sequence[Entry]
    ramp: Mapping[float, Colour]

    @property
    def data_url(self) -> str:
        """The picture as a PNG, in a URL that a page can hold."""
        return f"data:image/png;base64,{base64.b64encode(_png(self.pixels)).decode()}"

    @property
    def scale_bar(self) -> tuple[float, str]:
        """The share of the picture's width that a bar of a round length takes, and its label."""
        width = self.metres[0]
        longest = width / 4
        power = 10 ** np.floor(np.log10(longest))
        length = max(step * power for step in (1, 2, 5) if step * power <= longest)
        label = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
        return length / width, label


def _png(pixels: Array) -> bytes:
    height, width, _ = pixels.shape
    # The three zeros choose the standard compression and filters, and no interlacing.
    header = struct.pack(">IIBBBBB", width, height, _BITS_PER_CHANNEL, _COLOUR_WITH_ALPHA, 0, 0, 0)
    # Each row starts with a zero, which says that it is not filtered.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    data = zlib.compress(rows.tobytes())
    return _PNG_SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


def _chunk(name: bytes, data: bytes) -> bytes:
    length = struct.pack(">I", len(data))
    checksum = struct.pack(">I", zlib.crc32(name + data))
    return length + name + data + checksum
