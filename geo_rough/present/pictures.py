"""Maps as PNG pictures."""

import base64
import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .legends import Colour, Entry


@dataclass(frozen=True, eq=False)
class Picture:
    title: str
    pixels: Array
    """Red, green, blue and alpha along the last axis."""
    metres: tuple[float, float]
    """Its width and height on the ground."""
    legend: Sequence[Entry]
    ramp: Mapping[float, Colour]

    @property
    def data_url(self) -> str:
        height, width, _ = self.pixels.shape
        rows = np.pad(self.pixels.reshape(height, -1), ((0, 0), (1, 0)))
        parts = {
            b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),
            b"IDAT": zlib.compress(rows.tobytes()),
            b"IEND": b"",
        }
        chunks = (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
            for name, data in parts.items()
        )
        png = b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
        return f"data:image/png;base64,{base64.b64encode(png).decode()}"

    @property
    def scale_bar(self) -> tuple[float, str]:
        """Its share of the picture's width, and its label."""
        power = 10 ** np.floor(np.log10(self.metres[0] / 4))
        length = max(step * power for step in (1, 2, 5) if step * power <= self.metres[0] / 4)
        return length / self.metres[
            0
        ], f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
