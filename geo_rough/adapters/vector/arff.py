"""Reading ARFF, the table format of Weka and of rough-set tools."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from ...errors import InputError
from ...paths import FileReference, read_text
from .layers import ArrowLayer

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,](?:[^,\t%]*[^\s,%])?")
_SPARSE_VALUE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*[^\s,}}])")
_NUMERIC = ("numeric", "real", "integer")
_MISSING = "?"


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_numeric: bool
    zero: str
    """The value that a sparse row leaves out is 0, or the first of the nominal values."""


def read_arff(file: FileReference) -> ArrowLayer:
    """Return the table. A nominal attribute holds categories, even where they are numbers."""
    lines = enumerate(read_text(file.path, file.options.get("encoding")).splitlines(), 1)
    attributes = []
    for _, line in lines:
        declared = _ATTRIBUTE.match(line.strip())
        if declared:
            attributes.append(_attribute(declared[1], declared[2], file))
        elif line.strip().casefold().startswith("@data"):
            break
    rows = []
    for number, line in lines:
        values = _row(line.strip(), attributes)
        if not values:
            continue
        if len(values) != len(attributes):
            raise InputError(
                f"line {number} of {file.name} has {len(values)} values, but there are "
                f"{len(attributes)} attributes; correct or remove it"
            )
        rows.append(values)
    if not rows:
        raise InputError(f"cannot read {file.name} as ARFF: it has no rows after @data")
    columns = [
        _column(attribute, values, file)
        for attribute, values in zip(attributes, zip(*rows, strict=True), strict=True)
    ]
    names = [attribute.name for attribute in attributes]
    return ArrowLayer(file.name, pa.table(columns, names))


def _attribute(name: str, kind: str, file: FileReference) -> _Attribute:
    if kind.casefold().startswith("relational"):
        raise InputError(f"{name} in {file.name} is a relational attribute; flatten it in Weka")
    if kind.startswith("{"):
        nominal = _VALUE.findall(kind[1:].rpartition("}")[0])
        return _Attribute(_unquoted(name), False, nominal[0] if nominal else _MISSING)
    is_numeric = kind.casefold().startswith(_NUMERIC)
    return _Attribute(_unquoted(name), is_numeric, "0" if is_numeric else _MISSING)


def _row(line: str, attributes: Sequence[_Attribute]) -> list[str]:
    if not line.startswith("{"):
        return [value for value in _VALUE.findall(line) if not value.startswith("%")]
    values = dict(enumerate(attribute.zero for attribute in attributes))
    values |= {int(index): value for index, value in _SPARSE_VALUE.findall(line)}
    return list(values.values())


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" else value


def _column(attribute: _Attribute, values: Sequence[str], file: FileReference) -> object:
    cells = [None if value == _MISSING else _unquoted(value) for value in values]
    texts = pa.array(cells, pa.string())
    try:
        return texts.cast(pa.float64()) if attribute.is_numeric else texts
    except pa.ArrowInvalid as error:
        raise InputError(f"{attribute.name!r} in {file.name} must hold numbers: {error}") from None
