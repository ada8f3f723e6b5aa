"""The engine's cells of text on Arrow, which matches and casts a long column much faster."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from ...core.cells import FIRST_LOOK, NULLS, Cells, grouping_marks
from ...core.column import Column
from .arrow import to_column


class ArrowCells(Cells):
    """The cells of one column of text, held as an Arrow array."""

    def __init__(self, array: Any) -> None:
        self._array = array.fill_null("")

    def distinct(self) -> tuple[Sequence[str], Array]:
        """Return the distinct texts, and the position of each cell's among them."""
        encoded = pc.dictionary_encode(self._array).combine_chunks()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    def head(self) -> Sequence[str]:
        """Return the first few cells that are not empty."""
        texts = [text for text in self._array[:FIRST_LOOK].to_pylist() if text]
        if not texts:
            filled = self._array.filter(pc.not_equal(self._array, ""))
            texts = filled[:FIRST_LOOK].to_pylist()
        return texts

    @cached_property
    def _known(self) -> Any:
        return pc.if_else(pc.is_in(self._array, pa.array(NULLS)), None, self._array)

    def all_match(self, pattern: str) -> bool:
        """Return whether every cell that is not missing matches a pattern in full."""
        for cells in (self._known[:FIRST_LOOK], self._known):
            if pc.all(pc.match_substring_regex(cells, f"^(?:{pattern})$")).as_py() is False:
                return False
        return True

    def numbers(self, decimal: str) -> Column:
        """Return the cells as numbers, read with the given decimal mark."""
        numbers = _cast(self._known) if decimal == "." else None
        if numbers is not None:
            return numbers
        bare = self._known
        for mark in grouping_marks(decimal):
            bare = pc.replace_substring(bare, mark, "")
        bare = pc.replace_substring(bare, ",", ".")
        numbers = _cast(pc.utf8_ltrim(bare, "+"))
        return self.tidied().numbers(decimal) if numbers is None else numbers


def _cast(cells: Any) -> Column | None:
    for kind in (pa.int64(), pa.float64()):
        try:
            # A cast that fails is slow, so the first cells are tried alone.
            cells[:FIRST_LOOK].cast(kind)
            return to_column(cells.cast(kind))
        except pa.ArrowInvalid:
            continue
    return None
