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
    *((78, 121, 167), (242, 142, 43), (89, 161, 79), (225, 87, 89), (176, 122, 161)),
    *((237, 201, 72), (118, 183, 178), (156, 117, 95), (255, 157, 167), (150, 150, 150)),
)


class Entry(NamedTuple):
    name: str
    colour: Colour


def class_colours(names: Sequence[str]) -> list[Colour]:
    """A different colour for each class."""
    usual: dict[int, Colour] = {}
    for pattern, colour in _BY_WORD.items():
        word = re.compile(
            rf"(?<![a-z])(?<!non[ _-])(?<!not[ _-])({pattern})s?(?![a-z])", re.IGNORECASE
        )
        for index, name in enumerate(names):
            if index not in usual and word.search(name):
                usual[index] = colour
                break
    spare = [
        colour
        for colour in _DISTINCT
        if all(
            sum(abs(a - b) for a, b in zip(colour, used, strict=True)) > 110
            for used in usual.values()
        )
    ]
    spare += map(_around_the_wheel, range(len(names)))
    return [usual.get(index) or spare.pop(0) for index in range(len(names))]


def on_ramp(ramp: Mapping[float, Colour], values: ArrayLike) -> Array:
    """Red, green and blue, along a last axis, for values from 0 to 1."""
    channels = [np.interp(values, list(ramp), each) for each in zip(*ramp.values(), strict=True)]  # type: ignore[arg-type]
    return np.asarray(np.rint(np.stack(channels, axis=-1)), np.uint8)


def along(ramp: Mapping[float, Colour], count: int) -> list[Colour]:
    return [(r, g, b) for r, g, b in on_ramp(ramp, np.linspace(0, 1, count)).tolist()]


def class_entries(rules: RuleSet) -> list[Entry]:
    names = rules.class_names
    distinct, positions = rules.legend.distinct()
    ordered = rules.deciding.ordered
    colours = along(_ORDER_RAMP, len(distinct)) if ordered else class_colours(distinct.names)
    return [Entry(name, colours[place]) for name, place in zip(names, positions, strict=True)]


def rule_colours(rules: RuleSet) -> list[Colour]:
    """Shades of a class's colour tell its rules apart."""
    colours = np.array([entry.colour for entry in class_entries(rules)])[[r.named for r in rules]]
    shades = 0.7 + np.array([rule.id for rule in rules]) * 0.382 % 0.5
    return [
        (r, g, b)
        for r, g, b in np.rint(colours * shades[:, None]).clip(0, 255).astype(int).tolist()
    ]


def _around_the_wheel(step: int) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(
        step * 0.618 % 1, 0.45 + step % 3 * 0.2, 0.95 - step % 2 * 0.3
    )
    return round(red * 255), round(green * 255), round(blue * 255)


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
