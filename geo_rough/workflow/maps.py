"""The rasters of a result: what value each outcome gets, and its name and colour."""

from dataclasses import dataclass

import numpy as np

from ..core.columns import Array
from ..core.deciding import REGIONS, Outcomes
from ..core.rules import RuleSet
from ..core.text import rule_text
from ..errors import InputError
from ..present.legends import REGION_COLOURS, UNCLASSIFIED_COLOUR, Entry, class_colours
from ..present.qml import CERTAINTY_TITLE, paletted, ramp

CONTENTS = ("cf", "rule", "region", "membership")
"""What may lie beside a map, as MAP_cf.tif does."""
_UNCLASSIFIED = Entry("unclassified", UNCLASSIFIED_COLOUR)


@dataclass(frozen=True, eq=False)
class MapStyle:
    values: Array
    """The cell value of each outcome, and last of all nodata."""
    legend: dict[int, Entry]
    """Empty for a ramp."""
    title: str = ""

    @property
    def nodata(self) -> float:
        return float(self.values[-1])

    @property
    def qml(self) -> str:
        return paletted(self.legend) if self.legend else ramp(self.title)


def class_codes(rules: RuleSet) -> list[int]:
    """Whole numbers and booleans keep their value. Text is numbered from 1, in sorted order."""
    codes = [int(label) for label in rules.classes if isinstance(label, int)]
    return codes if len(codes) == len(rules.classes) else list(range(1, len(rules.classes) + 1))


def _class_map(rules: RuleSet, outcomes: Outcomes) -> MapStyle:
    """The narrowest type whose two top values are free, for unclassified and nodata."""
    codes = class_codes(rules)
    for dtype in (np.uint8, np.uint16, np.int16, np.int32):
        limits = np.iinfo(dtype)
        if min(codes) >= limits.min and max(codes) < limits.max - 1:
            entries = map(Entry, rules.class_names, class_colours(rules.class_names))
            legend = dict(zip(codes, entries, strict=True)) | {limits.max - 1: _UNCLASSIFIED}
            values = np.array([*codes, limits.max - 1])[outcomes.classes]
            return MapStyle(np.append(values, limits.max).astype(dtype), legend)
    raise InputError(
        f"class codes from {min(codes)} to {max(codes)} do not fit a raster; use smaller ones"
    )


def map_style(content: str, rules: RuleSet, outcomes: Outcomes) -> MapStyle:
    if content == "class":
        return _class_map(rules, outcomes)
    if content == "cf":
        return MapStyle(
            np.append(outcomes.certainty, np.nan).astype(np.float32), {}, CERTAINTY_TITLE
        )
    if content == "region":
        legend = dict(enumerate(map(Entry, REGIONS, REGION_COLOURS), 1))
        return MapStyle(np.append(outcomes.region + 1, 255).astype(np.uint8), legend)
    colours = class_colours(rules.class_names)
    legend = {0: _UNCLASSIFIED}
    for rule in rules:
        # Shades of the class's colour tell its rules apart.
        red, green, blue = (
            min(round(v * (0.7 + rule.id * 0.382 % 0.5)), 255) for v in colours[rule.concludes[0]]
        )
        legend[rule.id] = Entry(rule_text(rule, rules), (red, green, blue))
    dtype = np.uint16 if len(rules) < 65_535 else np.int32
    return MapStyle(np.append(outcomes.rule, np.iinfo(dtype).max).astype(dtype), legend)
