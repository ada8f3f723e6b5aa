"""Reading CSV files and workbooks as people save them."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..core.columns import spell
from ..errors import InputError
from ..references import FileReference, choose_layer, read_text
from .cell_text import typed_layer
from .layers import ArrowLayer

_HEAD_LINES = 60
_SEPARATORS = ",;\t|"


def _header_row(rows: Sequence[Sequence[str]], file: FileReference) -> int:
    """The first row that is about as full as the fullest. Titles above it fill a cell or two."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise InputError(f"{file.name} is empty: it has no rows")
    width = Counter(
        len(row) for row, count in zip(rows, filled, strict=True) if count > max(filled) / 2
    )
    least = width.most_common(1)[0][0] - 1
    return next(
        n for n, row in enumerate(rows) if filled[n] > max(filled) / 2 and len(row) >= least
    )


def read_csv(file: FileReference) -> ArrowLayer:
    import clevercsv

    text = read_text(file.path, file.options.get("encoding"))
    if "\0" in text:
        raise InputError(f"{file.name} holds NUL characters, so it is not CSV text; save it again")
    lines = list(islice(io.StringIO(text[: 1 << 20], newline=""), _HEAD_LINES))
    dialect = clevercsv.Detector().detect("".join(lines[:25]), delimiters=list(_SEPARATORS))
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows, ends = [], []
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"cannot read line {reader.line_num} of {file.name}: {error}") from None
    start = _header_row(rows, file)
    header, body = rows[start], text[sum(map(len, lines[: ends[start]])) :]
    places, ragged = [str(place) for place in range(len(header))], []

    def on_ragged(row: Any) -> str:
        if row.text.strip(f"{separator} \t\x1a"):
            ragged.append(row)
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer((body + "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=places, use_threads=False, block_size=16 << 20),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"cannot read {file.name} as CSV: {error}") from None
    if ragged:
        raise InputError(
            f"data row {ragged[0].number} of {file.name} has {ragged[0].actual_columns} "
            f"cells, but the header has {len(header)}: {ragged[0].text[:60]!r}; "
            "correct or remove it, and quote any text "
            f"that holds {separator!r}"
        )
    return _layer(file, header, table.columns)


def read_workbook(file: FileReference) -> ArrowLayer:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file.path) as book:
            sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
            # A sheet of one column holds notes, as a table needs a target and an attribute.
            tables = [name for name, sheet in sheets.items() if sheet.width > 1]
            filled = [name for name, sheet in sheets.items() if sheet.height]
            usual = tables if tables and "layername" not in file.options else filled
            rows = sheets[choose_layer(file, usual)].to_python()
    except CalamineError as error:
        raise InputError(f"cannot read {file.name} as a workbook: {error}") from None
    start = _header_row([list(map(_cell_text, row)) for row in rows[:_HEAD_LINES]], file)
    columns = [[row[place] for row in rows[start + 1 :]] for place in range(len(rows[start]))]
    numeric = {
        place
        for place, cells in enumerate(columns)
        if not any(isinstance(c, str) and c for c in cells)
    }
    texts = [pa.array(map(_cell_text, cells), pa.string()) for cells in columns]
    return _layer(file, list(map(_cell_text, rows[start])), texts, numeric)


def _cell_text(cell: object) -> str:
    return spell(cell) if isinstance(cell, float | bool) else str(cell)


def _layer(
    file: FileReference, header: Sequence[str], texts: Sequence[Any], exact: set[int] | None = None
) -> ArrowLayer:
    """Without empty rows and columns. `exact` columns were numbers before they were text."""
    filled = [pc.not_equal(pc.utf8_trim_whitespace(text), "") for text in texts]
    kept = reduce(pc.or_, filled)
    places = [n for n, name in enumerate(header) if name.strip() or pc.any(filled[n]).as_py()]
    names = [header[place].strip() or f"Unnamed: {place}" for place in places]
    whole = pc.all(kept).as_py()
    chosen = [texts[place] if whole else texts[place].filter(kept) for place in places]
    return typed_layer(file, names, chosen, [place in (exact or ()) for place in places])
