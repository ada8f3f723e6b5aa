"""Colours and names for raster values, and the GDAL attribute table that carries them."""

import colorsys
import html
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array
from ..core.rules.rule import RuleSet

Colour: TypeAlias = tuple[int, int, int]

UNCLASSIFIED_COLOUR = (40, 40, 40)
REGION_COLOURS = (
    (215, 232, 240),
    (253, 184, 99),
    (202, 50, 50),
    UNCLASSIFIED_COLOUR,
    (153, 112, 171),
)
CERTAINTY_RAMP = {
    0.0: (103, 0, 31),
    0.5: (214, 96, 77),
    0.75: (253, 219, 149),
    0.9: (146, 197, 222),
    1.0: (33, 102, 172),
}
SCORE_RAMP = {
    0.0: (255, 250, 214),
    0.25: (254, 217, 118),
    0.5: (253, 141, 60),
    0.75: (227, 26, 28),
    1.0: (110, 0, 38),
}
_ORDER_RAMP = {0.0: (247, 244, 190), 0.35: (143, 205, 150), 0.7: (44, 143, 160), 1.0: (37, 52, 128)}

# People expect water to be blue, so the commonest land-cover words keep their usual colour.
_BY_WORD = {
    r"water|river|lake": (66, 134, 196),
    r"wetland|marsh|swamp": (104, 188, 184),
    r"forest|wood(land)?|tree": (36, 112, 60),
    r"shrub(land)?|scrub": (158, 152, 78),
    r"grass(land)?|herbaceous|pasture|meadow": (170, 210, 116),
    r"crop(land)?|agricultur\w+|farm(land)?|arable": (236, 204, 92),
    r"urban|built|developed|village|settlement|commercial": (204, 70, 62),
    r"residential": (244, 186, 130),
    r"industrial": (142, 108, 170),
    r"bare|sediment|sand|rock": (200, 184, 160),
}
_DISTINCT = (
    (78, 121, 167),
    (242, 142, 43),
    (89, 161, 79),
    (225, 87, 89),
    (176, 122, 161),
    (237, 201, 72),
    (118, 183, 178),
    (156, 117, 95),
    (255, 157, 167),
    (150, 150, 150),
)
_MAX_ALIKE_DIFFERENCE = 110
"""Two colours look alike if their channels differ by no more than this in all."""

# Steps of the golden ratio never repeat, and keep neighbours far apart.
_HUE_STEP = 0.618
_SHADE_STEP = 0.382
_DARKEST_SHADE = 0.7
_SHADE_RANGE = 0.5


class Entry(NamedTuple):
    """One line of a legend."""

    name: str
    colour: Colour


def class_colours(names: Sequence[str]) -> list[Colour]:
    """Return a different colour for each class: the usual one for its name, if there is one."""
    usual = _usual_colours(names)
    spare = [
        colour for colour in _DISTINCT if not any(_alike(colour, used) for used in usual.values())
    ]
    spare += map(_around_the_wheel, range(len(names)))
    return [usual.get(index) or spare.pop(0) for index in range(len(names))]


def _usual_colours(names: Sequence[str]) -> dict[int, Colour]:
    """Return each word's colour by the position of the first name with the word, not negated."""
    usual: dict[int, Colour] = {}
    for pattern, colour in _BY_WORD.items():
        word = re.compile(
            rf"(?<![a-z])(?<!non[ _-])(?<!not[ _-])({pattern})s?(?![a-z])", re.IGNORECASE
        )
        for index, name in enumerate(names):
            if index not in usual and word.search(name):
                usual[index] = colour
                break
    return usual


def _alike(one: Colour, other: Colour) -> bool:
    return sum(abs(a - b) for a, b in zip(one, other, strict=True)) <= _MAX_ALIKE_DIFFERENCE


def _around_the_wheel(step: int) -> Colour:
    hue = step * _HUE_STEP % 1
    saturation = 0.45 + step % 3 * 0.2
    brightness = 0.95 - step % 2 * 0.3
    red, green, blue = colorsys.hsv_to_rgb(hue, saturation, brightness)
    return round(red * 255), round(green * 255), round(blue * 255)


def on_ramp(ramp: Mapping[float, Colour], values: ArrayLike) -> Array:
    """Return red, green and blue, along a last axis, for values from 0 to 1."""
    stops = list(ramp)
    by_channel = np.array(list(ramp.values())).T
    channels = [np.interp(np.asarray(values), stops, levels) for levels in by_channel]
    return np.asarray(np.rint(np.stack(channels, axis=-1)), np.uint8)


def along(ramp: Mapping[float, Colour], count: int) -> list[Colour]:
    """Return colours at even steps from one end of a ramp to the other."""
    return _as_colours(on_ramp(ramp, np.linspace(0, 1, count)))


def _as_colours(rows: Array) -> list[Colour]:
    return [(red, green, blue) for red, green, blue in rows.tolist()]


def class_entries(rules: RuleSet) -> list[Entry]:
    """Return each class's name and colour. Classes that share a name share a colour."""
    distinct, positions = rules.legend.distinct()
    if rules.deciding.ordered:
        colours = along(_ORDER_RAMP, len(distinct))
    else:
        colours = class_colours(distinct.names)
    return [
        Entry(name, colours[place])
        for name, place in zip(rules.class_names, positions, strict=True)
    ]


def rule_colours(rules: RuleSet) -> list[Colour]:
    """Return a colour for each rule, which is a shade of its class's."""
    by_class = np.array([entry.colour for entry in class_entries(rules)])
    colours = by_class[[rule.named for rule in rules]]
    numbers = np.array([rule.id for rule in rules])
    shades = _DARKEST_SHADE + numbers * _SHADE_STEP % _SHADE_RANGE
    return _as_colours(np.rint(colours * shades[:, None]).clip(0, 255).astype(int))


def marks_xml(content: str, numbered: bool) -> str:
    """Return the metadata that says that a raster is ours, and what it holds."""
    codes = '<MDI key="GEO_ROUGH_CODES">numbered</MDI>' if numbered else ""
    return f'<Metadata><MDI key="GEO_ROUGH">{html.escape(content)}</MDI>{codes}</Metadata>'


def attribute_table_xml(legend: Mapping[int, Entry]) -> str:
    """Return GDAL's attribute table, with which QGIS shows a raster as labelled classes."""
    if not legend:
        return ""
    lines = ['<GDALRasterAttributeTable tableType="thematic">']
    # The numbers are GDAL's GDALRATFieldType and GDALRATFieldUsage.
    fields = (("Value", 0, 5), ("Name", 2, 2), ("Red", 0, 6), ("Green", 0, 7), ("Blue", 0, 8))
    for index, (name, kind, usage) in enumerate(fields):
        definition = f"<Name>{name}</Name><Type>{kind}</Type><Usage>{usage}</Usage>"
        lines.append(f'<FieldDefn index="{index}">{definition}</FieldDefn>')
    for index, (value, entry) in enumerate(legend.items()):
        name = html.escape(re.sub(r"[\x00-\x1f]", " ", entry.name), quote=False)
        cells = "".join(f"<F>{cell}</F>" for cell in (value, name, *entry.colour))
        lines.append(f'<Row index="{index}">{cells}</Row>')
    return "\n".join([*lines, "</GDALRasterAttributeTable>"])


def auxiliary_xml(content: str, legend: Mapping[int, Entry], numbered: bool, gdals: str) -> str:
    """Return the text of `NAME.tif.aux.xml`.

    `gdals` is what GDAL wrote there, which has any CRS that GeoTIFF itself cannot hold.
    """
    lines = ["<PAMDataset>", *re.findall(r"(?s)<SRS.*?</SRS>", gdals), marks_xml(content, numbered)]
    if legend:
        lines += ['<PAMRasterBand band="1">', attribute_table_xml(legend), "</PAMRasterBand>"]
    return "\n".join([*lines, "</PAMDataset>", ""])
