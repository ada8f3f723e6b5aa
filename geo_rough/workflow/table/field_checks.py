"""Which of a layer's fields are worth learning from, and what is suspect about a column."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ...core.arrays import count_pairs
from ...core.cells import tidy_cell
from ...core.column import Column, number_in, spell
from ...core.rough.table import KnowledgeTable
from ...core.rules.rule import NumericScale, Scale
from ...errors import InputError, note, warn
from ...names import listing
from ...spatial.backend import Layer
from ...spatial.filters import field_of
from .identifiers import is_coordinate, is_identifier

RESULT_FIELDS = tuple(
    f"gr_{content}"
    for content in (
        *("class", "name", "cf", "rule", "region", "member"),
        *("lower", "upper", "conflict", "conflic", "score", "zone"),
    )
)
_MEASUREMENT = re.compile(
    r"[$€£]? ?(?P<number>[+-]?\d[\d.,]*)( ?[%°$€£]| [^\W\d]\S{0,4}|k?m[²2]?|ha|ft)?"
)


def unused_name(name: str, taken: Collection[str]) -> str:
    while name.casefold() in map(str.casefold, taken):
        name += "_1"
    return name


def without_results(layer: Layer, quantities: Sequence[str] = ()) -> Layer:
    """Return the layer to copy. `quantities` are the fields that were read as numbers."""
    if earlier := [name for name in layer.fields if name.casefold() in RESULT_FIELDS]:
        note(f"the earlier result in {listing(earlier)} is replaced in the copy of {layer.name}")
    return layer.for_copy(earlier, quantities)


def usable_fields(
    layer: Layer, skip: Collection[str], codes: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """The fields to use by default, and the reason for leaving out each other one."""
    used, left_out = [], {}
    for name in (field for field in layer.fields if field not in skip):
        column = field_of(layer, name)
        if not layer.typed and not {name.casefold(), "all"} & set(codes):
            check_stray_text(name, column, layer)
        if reason := _useless(name, column, layer):
            left_out[name] = reason
            note(f"{name!r} is left out, as it is {reason}; name it as a field to use it")
        else:
            used.append(name)
    return used, left_out


def _useless(name: str, column: Column, layer: Layer) -> str | None:
    if name.casefold() in RESULT_FIELDS:
        return "an earlier result"
    if column.missing.all():
        return "empty"
    if name in layer.placing or (column.categories is None and is_coordinate(name, layer.fields)):
        return "a coordinate"
    return "an identifier" if is_identifier(name, column) else None


def check_stray_text(name: str, column: Column, layer: Layer) -> None:
    """A typo or a unit must not turn a column of measurements into categories."""
    if column.categories is None:
        return
    matches = [_MEASUREMENT.fullmatch(spell(value)) for value in column.categories]
    measured = np.array([match is not None for match in matches], bool)
    bare = np.array([bool(match and match[0] == match["number"]) for match in matches], bool)
    known = column.values[~column.missing]
    units = {match[0].replace(match["number"], "") for match in matches if match}
    if measured.sum() > 5 and len(units) <= 3 and not bare.all() and measured[known].mean() > 0.8:
        row = int(np.flatnonzero(~column.missing & ~bare[column.values])[0])
        raise InputError(
            f"{name!r} in {layer.name} holds numbers, but data row {row + 1} has "
            f"{column.categories[column.values[row]]!r}; leave only numbers or empty cells, "
            "or mark the field as categorical"
        )


def as_quantities(name: str, column: Column) -> Column:
    """Numbers that a layer keeps as text."""
    if column.categories is None:
        return column
    cells = [tidy_cell(value) if isinstance(value, str) else value for value in column.categories]
    numbers = [np.nan if cell == "" else number_in(cell) for cell in cells]
    if None in numbers:
        stray = column.categories[numbers.index(None)]
        raise InputError(
            f"{name!r} must hold numbers, but it has {stray!r}; correct or empty that value"
        )
    return Column(np.array([*numbers, np.nan], np.float64)[column.values])


def on_scales(columns: Mapping[str, Column], scales: Mapping[str, Scale]) -> dict[str, Column]:
    """The columns of these scales, with quantities as numbers."""
    return {
        name: as_quantities(name, columns[name])
        if isinstance(scale, NumericScale)
        else columns[name]
        for name, scale in scales.items()
    }


def warn_about_columns(table: KnowledgeTable) -> None:
    outcomes = table.outcomes()
    baseline_errors = len(table) - np.bincount(outcomes).max()
    for name, column in table.columns.items():
        spellings: dict[str, list[str]] = {}
        for value in column.categories or ():
            spellings.setdefault(spell(value).casefold(), []).append(spell(value))
        if alike := [" / ".join(group) for group in spellings.values() if len(group) > 1]:
            warn(f"values of {name!r} that differ only in case are kept apart: {listing(alike, 5)}")
        if column.missing.all():
            warn(f"{name!r} has no value in any training row")
        elif len(table) >= 20 and _errors_given(column, table) <= 0.02 * baseline_errors:
            warn(
                f"{name!r} alone determines the class, so it may give {table.target!r} away; "
                "exclude it if it is not known where you will classify"
            )


def _errors_given(column: Column, table: KnowledgeTable) -> float:
    """The rows outside their value's commonest class. Infinite where values hardly repeat."""
    # A first look at some rows clears nearly every column of a large table.
    for rows in (slice(None, None, len(table) // 2000 + 1), slice(None)):
        codes, outcomes = column.take(rows).codes(), table.outcomes()[rows]
        size = int(codes.max()) + 1
        if size > len(codes) / 4:
            return np.inf
        errors = (
            len(codes) - count_pairs(codes, outcomes, (size, len(table.classes))).max(axis=1).sum()
        )
        if errors > 0.05 * len(codes):
            return np.inf
    return float(errors)
