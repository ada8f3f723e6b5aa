"""The rasters of a result: what value each outcome gets, and its name and colour."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.classes import UNCLASSIFIED_NAME
from ...core.predict.first_match import REGION_NAMES, Outcomes
from ...core.rules.format import rule_text
from ...core.rules.rule import RuleSet
from ...errors import InputError
from ...present import legends, qml
from ...present.legends import Colour, Entry
from .zones import SCORES, Zones

TITLES = {
    "class": "Class",
    "cf": qml.CERTAINTY_TITLE,
    "rule": "Deciding rule",
    "region": "Region",
    "lower": "Lower bound",
    "upper": "Upper bound",
    "conflict": "Conflict",
    "score": "Score",
    "zone": "Zone",
}
BY_SCORE = ("score", "zone")
_UNCLASSIFIED = Entry(UNCLASSIFIED_NAME, legends.UNCLASSIFIED_COLOUR)
CONFLICTS = {0: Entry("no conflict", (235, 235, 235)), 1: Entry("rules conflict", (202, 50, 50))}


@dataclass(frozen=True, eq=False)
class MapStyle:
    values: Array
    """The cell value of each outcome or score, and last of all nodata."""
    legend: Mapping[int, Entry]
    """Empty for a ramp."""
    title: str = ""
    ramp: Mapping[float, Colour] = field(default_factory=lambda: legends.CERTAINTY_RAMP)
    numbered: bool = False
    """Whether its codes were given to text labels, and so mean nothing elsewhere."""

    @property
    def nodata(self) -> float:
        return float(self.values[-1])

    @property
    def qml(self) -> str:
        return qml.paletted(self.legend) if self.legend else qml.ramp(self.title, self.ramp)


def _class_map(rules: RuleSet, classes: Array) -> MapStyle:
    """The narrowest type whose two top values are free, for unclassified and nodata."""
    codes = rules.legend.codes
    for dtype in (np.uint8, np.uint16, np.int16, np.int32):
        limits = np.iinfo(dtype)
        if min(codes) >= limits.min and max(codes) < limits.max - 1:
            legend = dict(zip(codes, legends.class_entries(rules), strict=True))
            values = np.append(np.array([*codes, limits.max - 1])[classes], limits.max).astype(
                dtype
            )
            legend[limits.max - 1] = _UNCLASSIFIED
            return MapStyle(values, legend, numbered=rules.legend.on_map.numbered)
    raise InputError(
        f"class codes from {min(codes)} to {max(codes)} do not fit a raster; use smaller ones"
    )


def _rule_map(rules: RuleSet, outcomes: Outcomes) -> MapStyle:
    entries = map(Entry, (rule_text(rule, rules) for rule in rules), legends.rule_colours(rules))
    legend = {0: _UNCLASSIFIED} | dict(zip((rule.id for rule in rules), entries, strict=True))
    dtype = np.uint16 if max(legend) < 65_535 else np.int32
    return MapStyle(np.append(outcomes.rule, np.iinfo(dtype).max).astype(dtype), legend)


def score_style(title: str, top: float = 1.0) -> MapStyle:
    ramp = {round(stop * top, 6): colour for stop, colour in legends.SCORE_RAMP.items()}
    return MapStyle(SCORES.astype(np.float32), {}, title, ramp)


def zone_style(zones: Zones) -> MapStyle:
    names = map("{} ({})".format, zones.bins.labels, zones.ranges)
    entries = map(Entry, names, legends.along(legends.SCORE_RAMP, zones.bins.size))
    values = np.append(zones.of_score[:-1] + 1, 255).astype(np.uint8)
    return MapStyle(values, dict(enumerate(entries, 1)))


def map_style(content: str, rules: RuleSet, outcomes: Outcomes) -> MapStyle:
    if content in ("class", "lower", "upper"):
        return _class_map(rules, getattr(outcomes, "classes" if content == "class" else content))
    if content == "cf":
        return MapStyle(np.append(outcomes.certainty, np.nan).astype(np.float32), {}, TITLES["cf"])
    if content == "conflict":
        return MapStyle(np.append(outcomes.lower > outcomes.upper, 255).astype(np.uint8), CONFLICTS)
    if content == "region":
        entries = list(map(Entry, REGION_NAMES, legends.REGION_COLOURS))[
            : outcomes.region.max() + 1
        ]
        return MapStyle(
            np.append(outcomes.region + 1, 255).astype(np.uint8), dict(enumerate(entries, 1))
        )
    return _rule_map(rules, outcomes)
