"""A feature's own fields and shape."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from ...core.column import Column
from ..rows import Features
from .base import OwnAttribute


@dataclass(frozen=True)
class Field(OwnAttribute):
    """A field of the layer: `field`, or else the one called `name`."""

    kind = "field"
    needs_place = False
    _: KW_ONLY
    field: str | None = None
    text: bool = False
    """Whether to read the cells of a CSV file as typed, even if they look like numbers."""

    def of(self, features: Features) -> Column:
        return features.column(self.field or self.name, text=self.text)


@dataclass(frozen=True)
class Area(OwnAttribute):
    """Square metres."""

    kind = "area"
    unit = "m²"
    name: str = "area"

    def of(self, features: Features) -> Column:
        return Column(features.on_ground().areas().round(3))


@dataclass(frozen=True)
class Length(OwnAttribute):
    """Metres of a line, or around a polygon."""

    kind = "length"
    unit = "m"
    name: str = "length"

    def of(self, features: Features) -> Column:
        return Column(features.on_ground().lengths().round(3))


@dataclass(frozen=True)
class Compactness(OwnAttribute):
    """4π · area / perimeter² (Polsby and Popper): 1 for a circle. Missing unless a polygon."""

    kind = "compactness"
    name: str = "compactness"

    def of(self, features: Features) -> Column:
        shapes = features.on_ground()
        areas = shapes.areas()
        perimeters = np.where(areas > 0, shapes.lengths(), np.nan)
        return Column((4 * np.pi * areas / perimeters**2).round(6))
