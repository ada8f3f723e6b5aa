"""The outputs of a classification, with one record for each in `CONTENTS`.

A layer's fields, a map's rasters, their styles and the `outputs` option all derive from that
table. To add an output, add its record there.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, cast

import numpy as np
from numpy.typing import DTypeLike

from ...core.arrays import Array
from ...core.classes import UNCLASSIFIED_NAME
from ...core.column import Category, Column
from ...core.predict.first_match import NO_RULE, REGION_NAMES, REGIONS, Outcomes
from ...core.rules.format import rule_text
from ...core.rules.rule import RuleSet
from ...errors import InputError
from ...names import find_name
from ...present import legends, qml
from ...present.expressions import constant
from ...present.legends import Colour, Entry
from ...present.qml import Branch
from .zones import SCORES, Zones

MEMBERSHIP_FIELD = "gr_member"
"""The field of rough membership, which a map of approximations has and no classification."""

_SHAPEFILE_NAME_LENGTH = 10
_NO_VALUE_COLOUR = (200, 200, 200)
_UNCLASSIFIED = Entry(UNCLASSIFIED_NAME, legends.UNCLASSIFIED_COLOUR)
_CONFLICTS = {0: Entry("no conflict", (235, 235, 235)), 1: Entry("rules conflict", (202, 50, 50))}


@dataclass(frozen=True, eq=False)
class MapStyle:
    """The cell values of one raster, and how they are drawn.

    Attributes
    ----------
    values : array
        The cell value of each outcome or score, and last of all nodata. Its type is the raster's.
    legend : mapping
        The name and colour of each cell value. It is empty for a ramp.
    title : str
    ramp : mapping
        The colour at each stop, where there is no legend.
    numbered : bool
        Whether its codes were given to text labels, and so mean nothing elsewhere.
    """

    values: Array
    legend: Mapping[int, Entry]
    title: str = ""
    ramp: Mapping[float, Colour] = field(default_factory=lambda: legends.CERTAINTY_RAMP)
    numbered: bool = False

    @staticmethod
    def of_codes(codes: Array, legend: Mapping[int, Entry], dtype: DTypeLike) -> "MapStyle":
        """Return the style of whole numbers, where the type's largest is nodata."""
        nodata = np.iinfo(np.dtype(dtype).name).max
        return MapStyle(np.append(codes, nodata).astype(dtype), legend)

    @staticmethod
    def of_entries(positions: Array, entries: Iterable[Entry]) -> "MapStyle":
        """Return the style of positions among a few entries, which the map numbers from 1."""
        return MapStyle.of_codes(positions + 1, dict(enumerate(entries, 1)), np.uint8)

    @staticmethod
    def of_shares(shares: Array, title: str = "") -> "MapStyle":
        """Return the style of numbers from 0 to 1, where NaN is nodata."""
        return MapStyle(np.append(shares, np.nan).astype(np.float32), {}, title)

    @property
    def nodata(self) -> float:
        """The cell value that stands for no data."""
        return float(self.values[-1])

    @property
    def qml(self) -> str:
        """The raster's QGIS style."""
        return qml.paletted(self.legend) if self.legend else qml.ramp(self.title, self.ramp)


@dataclass(frozen=True, eq=False)
class Basis:
    """What every output of one classification is made from.

    Attributes
    ----------
    rules : RuleSet
    outcomes : Outcomes
    scored_class : int, optional
        The position of the class that has a score.
    zones : Zones, optional
        The zones of that score.
    """

    rules: RuleSet
    outcomes: Outcomes
    scored_class: int | None = None
    zones: Zones | None = None


@dataclass(frozen=True, kw_only=True)
class Content:
    """All that is particular to one output.

    Each row or cell has an outcome, and may have a score. An output is a look-up of one of them.

    Attributes
    ----------
    title : str
    column : callable
        Returns the value of a layer's field for each outcome or score.
    map_style : callable, optional
        Returns the type, values and legend of its raster. Without it, only a layer has the output.
    legend : callable, optional
        Returns its group in a layer's legend, given also the name of its field.
    leads_legend : bool
        Whether its group may be the one that is shown at first. The last such group is.
    by_score : bool
        Whether it follows from the score, and so is made only where one is asked for.
    applies : callable, optional
        Returns whether a rule set has this output. Without it, every rule set does.
    by_name : bool
        Whether a user can ask for it by name. If not, it is made wherever it applies.
    always : bool
        Whether it is made even where the user names only others.
    layer_default, map_default : bool
        Whether a layer, and a map, get it where the user names no output.
    pictured : {"always", "if made", "never"}
        When a report has a picture of it.
    """

    title: str
    column: Callable[[Basis], Column]
    map_style: Callable[[Basis], MapStyle] | None = None
    legend: Callable[[Basis, str], list[Branch]] | None = None
    leads_legend: bool = False
    by_score: bool = False
    applies: Callable[[RuleSet], bool] | None = None
    by_name: bool = True
    always: bool = False
    layer_default: bool = True
    map_default: bool = True
    pictured: Literal["always", "if made", "never"] = "if made"


def field_name(content: str) -> str:
    """Return the name of the field that holds an output in a layer."""
    return f"gr_{content}"


def value_branches(name: str, values: Iterable[Category], entries: Iterable[Entry]) -> list[Branch]:
    """Return the entries of a layer's legend, each for the features with one value in a field."""
    return [
        Branch(entry.name, f'"{name}" = {constant(value, "qgis")}', entry.colour)
        for value, entry in zip(values, entries, strict=False)
    ]


def _null_branch(name: str, label: str, colour: Colour = _NO_VALUE_COLOUR) -> Branch:
    return Branch(label, f'"{name}" IS NULL', colour)


def _class_map(rules: RuleSet, classes: Array) -> MapStyle:
    """Use the narrowest type whose two top values are free, for unclassified and nodata."""
    codes = rules.legend.codes
    for dtype in (np.uint8, np.uint16, np.int16, np.int32):
        limits = np.iinfo(dtype)
        unclassified = limits.max - 1
        if limits.min <= min(codes) and max(codes) < unclassified:
            legend = dict(zip(codes, legends.class_entries(rules), strict=True))
            legend[unclassified] = _UNCLASSIFIED
            style = MapStyle.of_codes(np.array([*codes, unclassified])[classes], legend, dtype)
            return replace(style, numbered=rules.legend.on_map.numbered)
    raise InputError(
        f"class codes from {min(codes)} to {max(codes)} do not fit a raster; use smaller ones"
    )


def _class_legend(basis: Basis, name: str) -> list[Branch]:
    classes = value_branches(name, basis.rules.classes, legends.class_entries(basis.rules))
    return [*classes, _null_branch(name, UNCLASSIFIED_NAME, legends.UNCLASSIFIED_COLOUR)]


def _certainty_legend(basis: Basis, name: str) -> list[Branch]:
    return [*qml.steps(f'"{name}"'), _null_branch(name, "no rule matches")]


def _rule_column(basis: Basis) -> Column:
    ids = basis.outcomes.rule
    return Column(ids.astype(np.int32), gaps=ids == NO_RULE)


def _rule_map(basis: Basis) -> MapStyle:
    rules = basis.rules
    legend = {NO_RULE: _UNCLASSIFIED}
    for rule, colour in zip(rules, legends.rule_colours(rules), strict=True):
        legend[rule.id] = Entry(rule_text(rule, rules), colour)
    dtype = np.uint16 if max(legend) < np.iinfo(np.uint16).max else np.int32
    return MapStyle.of_codes(basis.outcomes.rule, legend, dtype)


def _region_map(basis: Basis) -> MapStyle:
    regions = basis.outcomes.region
    # The smoothed region is possible only with a majority filter.
    possible = REGION_NAMES[: regions.max() + 1]
    return MapStyle.of_entries(regions, map(Entry, possible, legends.REGION_COLOURS))


def _region_legend(basis: Basis, name: str) -> list[Branch]:
    return value_branches(name, REGIONS, map(Entry, REGIONS, legends.REGION_COLOURS))


def _has_ordered_classes(rules: RuleSet) -> bool:
    return rules.deciding.ordered


def conflicts(outcomes: Outcomes) -> Array:
    """Return whether each outcome has its lower bound above its upper bound."""
    return np.asarray(outcomes.lower > outcomes.upper)


def score_style(title: str, top: float = 1.0) -> MapStyle:
    """Return the style of a score, with a ramp that ends at `top`."""
    ramp = {round(stop * top, 6): colour for stop, colour in legends.SCORE_RAMP.items()}
    return MapStyle(SCORES.astype(np.float32), {}, title, ramp)


def _score_map(basis: Basis) -> MapStyle:
    name = basis.rules.class_names[cast(int, basis.scored_class)]
    return score_style(f"Score of {name}")


def _zones_of(basis: Basis) -> Zones:
    return cast(Zones, basis.zones)


def _zone_entries(zones: Zones) -> list[Entry]:
    colours = legends.along(legends.SCORE_RAMP, zones.bins.size)
    return [
        Entry(f"{label} ({span})", colour)
        for label, span, colour in zip(zones.bins.labels, zones.ranges, colours, strict=True)
    ]


def _zone_column(basis: Basis) -> Column:
    zones = _zones_of(basis)
    return Column(zones.of_score.astype(np.int16), zones.bins.labels).blank(np.isnan(SCORES))


def _zone_map(basis: Basis) -> MapStyle:
    zones = _zones_of(basis)
    return MapStyle.of_entries(zones.of_score[:-1], _zone_entries(zones))


def _zone_legend(basis: Basis, name: str) -> list[Branch]:
    zones = _zones_of(basis)
    branches = value_branches(name, zones.bins.labels, _zone_entries(zones))
    return [*branches, _null_branch(name, "no score")]


CONTENTS: dict[str, Content] = {
    "class": Content(
        title="Class",
        column=lambda basis: Column(basis.outcomes.classes, basis.rules.classes),
        map_style=lambda basis: _class_map(basis.rules, basis.outcomes.classes),
        legend=_class_legend,
        leads_legend=True,
        always=True,
        pictured="always",
    ),
    "cf": Content(
        title=qml.CERTAINTY_TITLE,
        column=lambda basis: Column(basis.outcomes.certainty),
        map_style=lambda basis: MapStyle.of_shares(basis.outcomes.certainty),
        legend=_certainty_legend,
        pictured="always",
    ),
    "rule": Content(
        title="Deciding rule",
        column=_rule_column,
        map_style=_rule_map,
        map_default=False,
        pictured="never",
    ),
    "region": Content(
        title="Region",
        column=lambda basis: Column(basis.outcomes.region, REGIONS),
        map_style=_region_map,
        legend=_region_legend,
        pictured="always",
    ),
    "lower": Content(
        title="Lower bound",
        column=lambda basis: Column(basis.outcomes.lower, basis.rules.classes),
        map_style=lambda basis: _class_map(basis.rules, basis.outcomes.lower),
        applies=_has_ordered_classes,
        pictured="never",
    ),
    "upper": Content(
        title="Upper bound",
        column=lambda basis: Column(basis.outcomes.upper, basis.rules.classes),
        map_style=lambda basis: _class_map(basis.rules, basis.outcomes.upper),
        applies=_has_ordered_classes,
        pictured="never",
    ),
    "conflict": Content(
        title="Conflict",
        column=lambda basis: Column(conflicts(basis.outcomes).astype(np.int8), (False, True)),
        map_style=lambda basis: MapStyle.of_codes(conflicts(basis.outcomes), _CONFLICTS, np.uint8),
        legend=lambda basis, name: value_branches(name, (False, True), _CONFLICTS.values()),
        applies=_has_ordered_classes,
    ),
    "name": Content(
        title="Class name",
        column=lambda basis: Column.coded(basis.outcomes.classes, basis.rules.names),
        applies=lambda rules: bool(rules.names),
        by_name=False,
    ),
    "score": Content(
        title="Score",
        column=lambda basis: Column(SCORES),
        map_style=_score_map,
        by_score=True,
        by_name=False,
    ),
    "zone": Content(
        title="Zone",
        column=_zone_column,
        map_style=_zone_map,
        legend=_zone_legend,
        leads_legend=True,
        by_score=True,
        by_name=False,
    ),
}
"""Every output by its name, in the order of a layer's fields and of a map's files."""


def _result_fields() -> tuple[str, ...]:
    names = [*map(field_name, CONTENTS), MEMBERSHIP_FIELD]
    shortened = [name[:_SHAPEFILE_NAME_LENGTH] for name in names]
    return tuple(dict.fromkeys(names + shortened))


RESULT_FIELDS = _result_fields()
"""The fields that an earlier result may have left in a layer, also as a shapefile cuts them."""


def outputs_help() -> str:
    """Return the help of the `outputs` option, which lists the outputs of any rule set."""
    common = {
        name: content
        for name, content in CONTENTS.items()
        if content.by_name and not content.applies
    }
    for_layer = _all_but([name for name in common if not common[name].layer_default])
    for_map = _all_but([name for name in common if not common[name].map_default])
    return (
        f"Any of {','.join(common)}. By default {for_layer} for a layer, and {for_map} for a map."
    )


def _all_but(names: Sequence[str]) -> str:
    return f"all but {','.join(names)}" if names else "all"


def choose_contents(
    rules: RuleSet, named: Collection[str], *, is_layer: bool, has_score: bool
) -> list[str]:
    """Return the outputs to make, in the order of `CONTENTS`.

    Parameters
    ----------
    rules : RuleSet
    named : collection of str
        The outputs that the user named. With none, the defaults are made.
    is_layer : bool
        Whether a layer is classified, and not a grid.
    has_score : bool
        Whether a score was asked for.
    """
    possible = {}
    for name, content in CONTENTS.items():
        suits_rules = content.applies is None or content.applies(rules)
        suits_data = is_layer or content.map_style is not None
        if suits_rules and suits_data and (has_score or not content.by_score):
            possible[name] = content
    offered = [name for name, content in possible.items() if content.by_name]
    if named:
        chosen = {find_name(name, offered, "output", "this model") for name in named}
    elif is_layer:
        chosen = {name for name in offered if possible[name].layer_default}
    else:
        chosen = {name for name in offered if possible[name].map_default}
    return [
        name
        for name, content in possible.items()
        if name in chosen or content.always or not content.by_name
    ]


def with_pictured(contents: Iterable[str]) -> list[str]:
    """Return these outputs and any others that every report pictures, with the score's last."""
    pictured = [name for name, content in CONTENTS.items() if content.pictured == "always"]
    names = dict.fromkeys([*contents, *pictured])
    return sorted(names, key=lambda name: CONTENTS[name].by_score)


def only_pictured(styles: Mapping[str, MapStyle]) -> dict[str, MapStyle]:
    """Return the styles of those outputs that a report has pictures of."""
    return {name: style for name, style in styles.items() if CONTENTS[name].pictured != "never"}


def map_styles(contents: Iterable[str], basis: Basis) -> dict[str, MapStyle]:
    """Return the style of each of these outputs that can be a raster."""
    styles = {}
    for name in contents:
        content = CONTENTS[name]
        if content.map_style:
            style = content.map_style(basis)
            styles[name] = replace(style, title=style.title or content.title)
    return styles


def layer_legend(contents: Sequence[str], basis: Basis) -> list[Branch]:
    """Return a layer's legend, with a group for each output that has one. One group is shown."""
    shown = [name for name in contents if CONTENTS[name].leads_legend][-1]
    groups = []
    for name in contents:
        content = CONTENTS[name]
        if content.legend:
            branches = content.legend(basis, field_name(name))
            groups.append(Branch(content.title, children=branches, shown=name == shown))
    return groups
