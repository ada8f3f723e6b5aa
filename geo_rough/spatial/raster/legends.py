"""The classes that a raster declares: its attribute table, category names or colour table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree  # nosec B405

import numpy as np

from ...core.classes import Classes
from ...core.column import Category, number_in
from ..backend import Layer

# GDAL's GDALRATFieldType and GDALRATFieldUsage.
_TEXT = "2"
_NAME = "2"
_LOWEST = "3"
_HIGHEST = "4"
_VALUE = "5"
_CALLED_NAME = re.compile(r"(?i)class|name|label|cover|categor|descr|legend")
_MAX_CODES_IN_A_ROW = 256
_RAMP_COLOURS = 32
_RAMP_STEP = 16
_RAMP_SMOOTH_SHARE = 0.9


@dataclass(frozen=True)
class _Field:
    name: str
    is_text: bool
    usage: str = ""


def declared_classes(vrt: str, band: int) -> Classes | None:
    """Return the classes of a band, from GDAL's VRT of its raster.

    Returns
    -------
    Classes or None
        None where the band says nothing of holding codes. A colour table names no class.
    """
    # GDAL wrote this XML, so it has no entities.
    root = ElementTree.fromstring(vrt)  # nosec B314
    element = root.find(f"VRTRasterBand[@band='{band}']")
    if element is None:
        return None
    categories = enumerate(element.findall("CategoryNames/Category"))
    names: dict[Category, str] = {code: category.text or "" for code, category in categories}
    table = element.find("GDALRasterAttributeTable")
    if table is not None:
        names = _names_in_table(table) or names
    numbered = root.findtext("Metadata/MDI[@key='GEO_ROUGH_CODES']") == "numbered"
    classes = _classes_of(names, numbered=numbered)
    if classes:
        return classes
    entries = element.findall("ColorTable/Entry")
    colours = [[int(entry.get(key, 0)) for key in ("c1", "c2", "c3")] for entry in entries]
    return Classes() if colours and not _is_ramp(colours) else None


def classes_in_table(table: Layer) -> Classes | None:
    """Return the classes in the `.vat.dbf` file that ArcGIS writes beside a raster."""
    columns = [table.column(name) for name in table.fields]
    fields = [
        _Field(name, column.categories is not None)
        for name, column in zip(table.fields, columns, strict=True)
    ]
    value = _value_field(fields)
    name = _name_field(fields)
    if value is None or name is None:
        return None
    pairs = zip(columns[value].to_list(), columns[name].to_list(), strict=True)
    names = {code: str(text) for code, text in pairs if code is not None and text}
    return _classes_of(names) or None


def _classes_of(names: dict[Category, str], *, numbered: bool = False) -> Classes:
    known = {code: name.strip() for code, name in names.items() if name.strip()}
    return Classes(tuple(known), tuple(known.values()), numbered)


def _field_of(definition: ElementTree.Element) -> _Field:
    is_text = definition.findtext("Type") == _TEXT
    return _Field(definition.findtext("Name", ""), is_text, definition.findtext("Usage", ""))


def _names_in_table(table: ElementTree.Element) -> dict[Category, str]:
    fields = [_field_of(definition) for definition in table.findall("FieldDefn")]
    name = _name_field(fields)
    if name is None:
        return {}
    usages = [field.usage for field in fields]
    value = _value_field(fields)
    names: dict[Category, str] = {}
    for index, row in enumerate(table.findall("Row")):
        cells = [cell.text or "" for cell in row]
        if value is not None:
            low = high = number_in(cells[value])
        elif _LOWEST in usages and _HIGHEST in usages:
            low = number_in(cells[usages.index(_LOWEST)])
            high = number_in(cells[usages.index(_HIGHEST)])
        else:
            # A table with no field of values has a row for each, as ERDAS writes it.
            low = high = float(table.get("Row0Min", 0)) + index * float(table.get("BinSize", 1))
        if low is None or high is None or low % 1 or high - low > _MAX_CODES_IN_A_ROW:
            return {}
        names |= dict.fromkeys(range(int(low), int(high) + 1), cells[name])
    return names


def _value_field(fields: Sequence[_Field]) -> int | None:
    marked = [place for place, field in enumerate(fields) if field.usage == _VALUE]
    called = [place for place, field in enumerate(fields) if field.name.casefold() == "value"]
    return next(iter(marked + called), None)


def _name_field(fields: Sequence[_Field]) -> int | None:
    texts = [place for place, field in enumerate(fields) if field.is_text]
    marked = [place for place in texts if fields[place].usage == _NAME]
    called = [place for place in texts if _CALLED_NAME.search(fields[place].name)]
    return next(iter(marked + called + texts), None)


def _is_ramp(colours: Sequence[Sequence[int]]) -> bool:
    """Return whether many colours shade into each other, as those of a grey image or NDVI do."""
    steps = np.abs(np.diff(colours, axis=0)).max(axis=1, initial=0)
    steps = steps[steps > 0]
    return len(steps) >= _RAMP_COLOURS and bool((steps <= _RAMP_STEP).mean() > _RAMP_SMOOTH_SHARE)
