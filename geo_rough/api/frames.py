"""The engine's columns as pandas frames, and what a frame says beyond its values."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..core.column import Category, Column, spell
from ..names import normalize_name
from ..spatial.backend import Layer
from ..workflow import RESULT_FIELDS

_CLASS_FIELDS = ("gr_class", "gr_lower", "gr_upper")


def is_frame(data: object) -> bool:
    """Return whether some data is a frame or a series of pandas or of geopandas."""
    return hasattr(data, "iloc") and not is_dask_frame(data)


def is_dask_frame(data: object) -> bool:
    """Return whether some data is a Dask frame."""
    return hasattr(data, "map_partitions")


def frame_of(columns: Mapping[str, Column]) -> Any:
    """Return columns as a DataFrame. Whole numbers and booleans stay so where some are missing."""
    import pandas

    return pandas.DataFrame({name: _series_of(column) for name, column in columns.items()})


def _series_of(column: Column) -> Any:
    import pandas
    import pyarrow

    from ..adapters.vector.arrow import to_array

    array = to_array(column)
    if not array.null_count:
        return array.to_pandas()
    nullable_types: dict[Any, Any] = {pyarrow.bool_(): pandas.BooleanDtype()}
    if pyarrow.types.is_integer(array.type):
        nullable_types[array.type] = pandas.Int64Dtype()
    return array.to_pandas(types_mapper=nullable_types.get)


def layer_as_frame(data: Any, layer: Layer) -> Any:
    """Return the user's own frame, or else the layer that was read from `data` as a frame."""
    if is_frame(data) and data.ndim == 2:
        return data
    frame = layer.to_frame()  # type: ignore[attr-defined]
    return frame.set_axis(data.index) if is_frame(data) else frame


def with_results(frame: Any, fields: Mapping[str, Column], class_dtype: Any = None) -> Any:
    """Return a copy of a frame with these fields, in place of those of any earlier result.

    The fields that hold classes get `class_dtype`, if there is one.
    """
    earlier = [name for name in frame.columns if str(name).casefold() in RESULT_FIELDS]
    # As arrays they go by position, whatever the frame's index.
    arrays = {}
    for name, column in fields.items():
        if class_dtype is not None and name in _CLASS_FIELDS:
            arrays[name] = as_categorical(column, class_dtype)
        else:
            arrays[name] = _series_of(column).array
    return frame.drop(columns=earlier).assign(**arrays)


def ordered_dtypes(data: Any) -> dict[str, Any]:
    """Return the dtype of each ordered Categorical in a frame, by its normalized name."""
    if not is_frame(data) or data.ndim != 2:
        return {}
    return {
        normalize_name(str(name)): dtype
        for name, dtype in data.dtypes.items()
        if getattr(dtype, "ordered", False)
    }


def words_in_order(column: Column, dtype: Any) -> tuple[str, ...]:
    """Return the categories of a column that was read from a Categorical, in that one's order."""
    categories = column.categories or ()
    ranks = dict(zip(categories, _positions_in(dtype, categories), strict=True))
    return tuple(spell(category) for category in sorted(ranks, key=ranks.__getitem__))


def as_categorical(column: Column, dtype: Any) -> Any:
    """Return a column that was read from a Categorical as one of that dtype again."""
    import numpy as np
    import pandas

    # A missing value is -1 to both, and so takes the last position.
    positions = np.array([*_positions_in(dtype, column.categories or ()), -1])
    return pandas.Categorical.from_codes(positions[column.values], dtype=dtype)


def _positions_in(dtype: Any, values: Iterable[Category]) -> list[int]:
    """Return where the engine's values are among a dtype's categories, or -1 where they are not."""
    import pandas

    from ..adapters.vector.arrow import from_series, to_column

    categories = pandas.Series(pandas.Categorical(dtype.categories, dtype=dtype))
    exact = {}
    tidied = {}
    for position, category in enumerate(to_column(from_series(categories)).to_list()):
        if category is not None:
            exact[spell(category)] = position
            tidied[_tidied(category)] = position
    return [exact.get(spell(value), tidied.get(_tidied(value), -1)) for value in values]


def _tidied(value: Category) -> str:
    """Return a value without the spaces and the case that reading a layer may have changed."""
    return " ".join(spell(value).casefold().split())
