"""Reading CSV files and workbooks as people save them."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, reduce
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...core.column import spell
from ...core.spreadsheet import unguarded
from ...errors import InputError
from ...paths import FileReference, choose_layer, read_text
from ...spatial.files.text_fields import TextFields
from .cell_text import ArrowCells
from .layers import ArrowLayer

_HEAD_LINES = 60
_HEAD_CHARACTERS = 1 << 20
_DIALECT_LINES = 25
_SEPARATORS = ",;\t|"
_PADDING = " \t\x1a"
"""These may fill a line that is no row. The last is the mark with which DOS ended a file."""
_BLOCK_BYTES = 16 << 20
_MAX_REPEATS = 300
"""The regular expressions of Arrow limit how often a group may repeat."""
_MAX_EXACT_FLOAT = 2**53


def _header_row(rows: Sequence[Sequence[str]], file: FileReference) -> int:
    """Return the first row that is about as full as the fullest. Titles fill only a cell or two."""
    filled = [len([cell for cell in row if cell.strip()]) for row in rows]
    if not any(filled):
        raise InputError(f"{file.name} is empty: it has no rows")
    full_rows = [place for place, count in enumerate(filled) if count > max(filled) / 2]
    widths = Counter(len(rows[place]) for place in full_rows)
    [(usual_width, _)] = widths.most_common(1)
    return next(place for place in full_rows if len(rows[place]) >= usual_width - 1)


def read_csv(file: FileReference) -> ArrowLayer:
    """Return a CSV file's table as text. Its separator and its header row are detected."""
    import clevercsv

    text = read_text(file.path, file.options.get("encoding"))
    if "\0" in text:
        raise InputError(f"{file.name} holds NUL characters, so it is not CSV text; save it again")
    lines = list(islice(io.StringIO(text[:_HEAD_CHARACTERS], newline=""), _HEAD_LINES))
    sample = "".join(lines[:_DIALECT_LINES])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    last_lines = []
    try:
        for row in reader:
            rows.append(row)
            last_lines.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"cannot read line {reader.line_num} of {file.name}: {error}") from None
    start = _header_row(rows, file)
    header = rows[start]
    body_start = sum(map(len, lines[: last_lines[start]]))
    return _layer(file, header, _columns_in(text[body_start:], separator, len(header), file))


def _columns_in(body: str, separator: str, width: int, file: FileReference) -> list[Any]:
    columns, ragged = _parsed(body, separator, width, file)
    if '"' in body and (ragged or _has_stray_quotes(body, columns, separator)):
        by_line = _line_by_line(body, separator, width)
        if by_line:
            return by_line
        row = None if ragged else _swallowing_row(columns, separator)
        if row is not None:
            raise InputError(
                f"a quote in data row {row + 1} of {file.name} takes in the rows after it; "
                'close it, or write it twice ("") inside quoted text'
            )
    if ragged:
        raise InputError(
            f"data row {ragged[0].number} of {file.name} has {ragged[0].actual_columns} "
            f"cells, but the header has {width}: {ragged[0].text[:60]!r}; "
            f"correct or remove it, and quote any text that holds {separator!r}"
        )
    return columns


def _parsed(body: str, separator: str, width: int, file: FileReference) -> tuple[list[Any], Any]:
    """Return the columns, and the rows that have too many or too few cells."""
    places = [str(place) for place in range(width)]
    ragged = []

    def on_ragged(row: Any) -> str:
        if row.text.strip(separator + _PADDING):
            ragged.append(row)
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer((body + "\n").encode()),
            pyarrow.csv.ReadOptions(
                column_names=places, use_threads=False, block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"cannot read {file.name} as CSV: {error}; look for a quote that is never closed"
        ) from None
    return table.columns, ragged


def _has_stray_quotes(body: str, columns: Sequence[Any], separator: str) -> bool:
    """Return whether a cell runs over several lines, or goes on after its closing quote."""
    mark = re.escape(separator)
    goes_on = f'(?m)(?:^|{mark})"[^"{mark}\\r\\n]+"[^"{mark}\\r\\n]'
    if pc.match_substring_regex(pa.scalar(body, pa.large_string()), goes_on).as_py():
        return True
    return any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in columns)


def _swallowing_row(columns: Sequence[Any], separator: str) -> int | None:
    """Return the first row with a cell in which several lines look like rows of the table."""
    mark = re.escape(separator)
    cell = f"[^{mark}\r\n]*"
    repeats = min(len(columns) - 1, _MAX_REPEATS)
    row = f"[\r\n]+(?:{cell}{mark}){{{repeats}}}{cell}"
    places = [pc.index(pc.match_substring_regex(cells, row + row), True) for cells in columns]
    return min((place.as_py() for place in places if place.as_py() >= 0), default=None)


def _line_by_line(body: str, separator: str, width: int) -> list[Any] | None:
    """Return the columns if each line is a whole row, so that an unmatched quote is just text."""
    rows = []
    for line in re.split(r"[\r\n]+", body):
        cells = line.split(separator)
        if '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=separator, strict=True))
            except csv.Error:
                cells = [_unquoted(cell) for cell in cells]
        if len(cells) == width:
            rows.append(cells)
        elif line.strip(separator + _PADDING):
            return None
    return [pa.chunked_array([cells], pa.string()) for cells in zip(*rows, strict=True)]


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def read_workbook(file: FileReference) -> ArrowLayer:
    """Return the table of a workbook's one sheet, or of the sheet that its path names."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file.path) as book:
            sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
            # A sheet of one column holds notes, as a table needs a target and an attribute.
            tables = [name for name, sheet in sheets.items() if sheet.width > 1]
            filled = [name for name, sheet in sheets.items() if sheet.height]
            candidates = tables if tables and "layername" not in file.options else filled
            rows = sheets[choose_layer(file, candidates)].to_python()
    except CalamineError as error:
        raise InputError(f"cannot read {file.name} as a workbook: {error}") from None
    head = [list(map(_cell_text, row)) for row in rows[:_HEAD_LINES]]
    start = _header_row(head, file)
    header = head[start]
    body = rows[start + 1 :]
    arrays = []
    all_text = set()
    for place in range(len(header)):
        cells = [row[place] for row in body]
        arrays.append(_sheet_column(cells))
        if all(isinstance(cell, str) for cell in cells):
            all_text.add(place)
    return _layer(file, header, arrays, all_text)


def _cell_text(cell: object) -> str:
    return spell(cell) if isinstance(cell, float | bool) else str(cell)


def _sheet_column(cells: Sequence[Any]) -> Any:
    """Return cells of one type as that type, and any others as text."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = {type(value) for value in values if value is not None}
    if kinds and kinds <= {int, float}:
        numbers = pa.chunked_array([values], pa.float64())
        are_whole = all(_is_whole(value) for value in values if value is not None)
        return numbers.cast(pa.int64()) if are_whole else numbers
    if kinds == {datetime.date, datetime.datetime}:
        # A cell at midnight comes as a date.
        values = [value and datetime.datetime.fromisoformat(value.isoformat()) for value in values]
    elif len(kinds) != 1 or kinds <= {str, datetime.timedelta}:
        return pa.chunked_array([list(map(_cell_text, cells))], pa.string())
    return pa.chunked_array([values])


def _is_whole(number: float) -> bool:
    return number % 1 == 0 and abs(number) < _MAX_EXACT_FLOAT


def _is_filled(array: Any) -> Any:
    if pa.types.is_string(array.type):
        return pc.not_equal(pc.utf8_trim_whitespace(array), "")
    return pc.is_valid(array)


def _layer(
    file: FileReference,
    header: Sequence[str],
    arrays: Sequence[Any],
    all_text: Collection[int] = (),
) -> ArrowLayer:
    """Return the table without its empty rows and columns. `all_text` are declared as text."""
    filled = [_is_filled(array) for array in arrays]
    places = [n for n, name in enumerate(header) if name.strip() or pc.any(filled[n]).as_py()]
    names = [unguarded(header[place].strip()) or f"Unnamed: {place}" for place in places]
    table = pa.table([arrays[place] for place in places], names)
    kept = reduce(pc.or_, filled)
    if not pc.all(kept).as_py():
        table = table.filter(kept)
    untyped = [field.name for field in table.schema if pa.types.is_string(field.type)]
    cells = cache(lambda name: ArrowCells(table[name]))
    return ArrowLayer(
        file.name,
        table,
        texts=TextFields(file.name, untyped, cells, file.options.get("decimal")),
        untyped=untyped,
        kept_as_text=[name for name, place in zip(names, places, strict=True) if place in all_text],
    )
