"""Columns to and from Arrow arrays, which keep nulls and types exactly."""

from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.column import NO_CATEGORY, Column, spell


def to_column(array: Any) -> Column:
    """Return an Arrow array as a column. Whatever is not a number becomes a category."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        categories = to_column(array.dictionary).as_categories()
        codes = array.indices.cast(pa.int64()).fill_null(NO_CATEGORY)
        return categories.lookup(codes.to_numpy())
    is_half_float = array.type == pa.float16()
    if is_half_float or pa.types.is_decimal(array.type) or pa.types.is_null(array.type):
        array = array.cast(pa.float64())
    if pa.types.is_floating(array.type):
        return Column(array.to_numpy(zero_copy_only=False))
    if pa.types.is_integer(array.type):
        gaps = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
        return Column(array.fill_null(0).to_numpy(), gaps=gaps)
    if getattr(array.type, "extension_name", "") == "pandas.interval":
        return Column.of(map(_interval_text, array.to_pylist(), repeat(array.type.closed)))
    if pa.types.is_nested(array.type) or isinstance(array.type, pa.BaseExtensionType):
        return Column.of(None if value is None else str(value) for value in array.to_pylist())
    encoded = pc.dictionary_encode(array)
    values = [
        value if isinstance(value, str | bool) else str(value)
        for value in encoded.dictionary.to_pylist()
    ]
    return Column.coded(encoded.indices.fill_null(NO_CATEGORY).to_numpy(), values)


def _interval_text(ends: dict[str, Any] | None, closed: str) -> str | None:
    """Return one of the bins of `pandas.cut` as pandas prints it."""
    if ends is None:
        return None
    opening = "[" if closed in ("left", "both") else "("
    closing = "]" if closed in ("right", "both") else ")"
    return f"{opening}{ends['left']}, {ends['right']}{closing}"


def to_array(column: Column) -> Any:
    """Return a column as an Arrow array, with null where it is missing."""
    if column.categories is None:
        return pa.array(column.values, mask=column.missing)
    values = list(column.categories)
    if not values or any(isinstance(value, str) for value in values):
        categories = pa.array([spell(value) for value in values], pa.string())
    else:
        categories = pa.array(values)
    return categories.take(pa.array(column.values.astype(np.int32), mask=column.missing))


def from_series(series: Any) -> Any:
    """Return a pandas column as an Arrow array. One that mixes types becomes text."""
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        texts = series.astype(object).map(_as_text, na_action="ignore")
        return pa.array(texts, pa.string(), from_pandas=True)


def _as_text(value: object) -> str:
    return spell(value) if isinstance(value, float) else str(value)
