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
from ..output.contents import RESULT_FIELDS
from .identifiers import is_coordinate, is_identifier

_MEASUREMENT = re.compile(
    r"[$€£]? ?(?P<number>[+-]?\d[\d.,]*)( ?[%°$€£]| [^\W\d]\S{0,4}|k?m[²2]?|ha|ft)?"
)
"""A number, perhaps with a currency in front or a unit behind."""

# A column of text was meant as numbers where more than so many of its values, and this share of
# its rows, look like measurements in at most so many units.
_FEW_MEASUREMENTS = 5
_MEASURED_SHARE = 0.8
_MAX_UNITS = 3

# A column gives the class away where it leaves this share of the errors of always saying the
# commonest class. A smaller table says too little.
_GIVEAWAY_ERRORS = 0.02
_GIVEAWAY_MIN_ROWS = 20
_FIRST_LOOK_ROWS = 2000
_FIRST_LOOK_ERRORS = 0.05


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return the name, lengthened until it is none of `taken` in any letter case."""
    while name.casefold() in map(str.casefold, taken):
        name += "_1"
    return name


def without_results(layer: Layer, quantities: Sequence[str] = ()) -> Layer:
    """Return the layer to copy. `quantities` are the fields that were read as numbers."""
    earlier = [name for name in layer.fields if name.casefold() in RESULT_FIELDS]
    if earlier:
        note(f"the earlier result in {listing(earlier)} is replaced in the copy of {layer.name}")
    return layer.for_copy(earlier, quantities)


def usable_fields(
    layer: Layer, skip: Collection[str], codes: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """Return the fields to use by default, and the reason for leaving out each other one.

    Parameters
    ----------
    layer : Layer
    skip : collection of str
        The fields not to consider.
    codes : collection of str
        The case-folded names of the fields that hold codes, or "all".
    """
    used = []
    left_out = {}
    for name in layer.fields:
        if name in skip:
            continue
        column = field_of(layer, name)
        holds_codes = name.casefold() in codes or "all" in codes
        if not (layer.typed or holds_codes):
            check_stray_text(name, column, layer)
        if reason := _reason_to_leave_out(name, column, layer):
            left_out[name] = reason
            note(f"{name!r} is left out, as it is {reason}; name it as a field to use it")
        else:
            used.append(name)
    return used, left_out


def _reason_to_leave_out(name: str, column: Column, layer: Layer) -> str | None:
    if name.casefold() in RESULT_FIELDS:
        return "an earlier result"
    if column.missing.all():
        return "empty"
    if name in layer.placing or (column.categories is None and is_coordinate(name, layer.fields)):
        return "a coordinate"
    return "an identifier" if is_identifier(name, column) else None


def check_stray_text(name: str, column: Column, layer: Layer) -> None:
    """Refuse a column of measurements that a typo or a unit would turn into categories."""
    if column.categories is None:
        return
    matches = [_MEASUREMENT.fullmatch(spell(value)) for value in column.categories]
    is_measurement = np.array([match is not None for match in matches], bool)
    is_number = np.array([bool(match and match[0] == match["number"]) for match in matches], bool)
    units = {match[0].replace(match["number"], "") for match in matches if match}
    if is_number.all() or is_measurement.sum() <= _FEW_MEASUREMENTS or len(units) > _MAX_UNITS:
        return
    known = ~column.missing
    if is_measurement[column.values[known]].mean() > _MEASURED_SHARE:
        row = int(np.flatnonzero(known & ~is_number[column.values])[0])
        raise InputError(
            f"{name!r} in {layer.name} holds numbers, but data row {row + 1} has "
            f"{column.categories[column.values[row]]!r}; leave only numbers or empty cells, "
            "or mark the field as categorical"
        )


def as_quantities(name: str, column: Column) -> Column:
    """Return a column as numbers, even where its layer keeps them as text."""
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
    """Return the columns that these scales read, with quantities as numbers."""
    scaled = {}
    for tested, scale in scales.items():
        for name in scale.pair or (tested,):
            is_quantity = isinstance(scale, NumericScale)
            scaled[name] = as_quantities(name, columns[name]) if is_quantity else columns[name]
    return scaled


def warn_about_columns(table: KnowledgeTable) -> None:
    """Warn of each column that is empty, mixes letter cases, or gives the class away."""
    baseline_errors = len(table) - np.bincount(table.outcomes()).max()
    few_errors = _GIVEAWAY_ERRORS * baseline_errors
    for name, column in table.columns.items():
        _warn_about_case(name, column)
        if column.missing.all():
            warn(f"{name!r} has no value in any training row")
        elif len(table) >= _GIVEAWAY_MIN_ROWS and _errors_given(column, table) <= few_errors:
            warn(
                f"{name!r} alone determines the class, so it may give {table.target!r} away; "
                "exclude it if it is not known where you will classify"
            )


def _warn_about_case(name: str, column: Column) -> None:
    spellings: dict[str, list[str]] = {}
    for text in map(spell, column.categories or ()):
        spellings.setdefault(text.casefold(), []).append(text)
    alike = [" / ".join(group) for group in spellings.values() if len(group) > 1]
    if alike:
        warn(f"values of {name!r} that differ only in case are kept apart: {listing(alike, 5)}")


def _errors_given(column: Column, table: KnowledgeTable) -> float:
    """Count the rows outside their value's commonest class.

    The result is infinite where values hardly repeat, or where the errors are plainly many.
    """
    # A first look at some rows clears nearly every column of a large table.
    some_rows = slice(None, None, len(table) // _FIRST_LOOK_ROWS + 1)
    for rows in (some_rows, slice(None)):
        codes = column.take(rows).codes()
        size = int(codes.max()) + 1
        if size > len(codes) / 4:
            return np.inf
        counts = count_pairs(codes, table.outcomes()[rows], (size, len(table.classes)))
        errors = len(codes) - counts.max(axis=1).sum()
        if errors > _FIRST_LOOK_ERRORS * len(codes):
            return np.inf
    return float(errors)
