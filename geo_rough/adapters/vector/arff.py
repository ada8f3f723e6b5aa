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


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_numeric: bool
    zero: str
    """What a sparse row leaves out: 0, or the first of the nominal values."""


def read_arff(file: FileReference) -> ArrowLayer:
    """Return the table. A nominal attribute holds categories, even where they are numbers."""
    lines = enumerate(read_text(file.path, file.options.get("encoding")).splitlines(), 1)
    attributes = []
    for _, line in lines:
        if declared := _ATTRIBUTE.match(line.strip()):
            attributes.append(_attribute(declared[1], declared[2], file))
        elif line.strip().casefold().startswith("@data"):
            break
    rows = []
    for number, line in lines:
        if values := _row(line.strip(), attributes):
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
    return ArrowLayer(file.name, pa.table(columns, [each.name for each in attributes]))


def _attribute(name: str, kind: str, file: FileReference) -> _Attribute:
    if kind.casefold().startswith("relational"):
        raise InputError(f"{name} in {file.name} is a relational attribute; flatten it in Weka")
    if kind.startswith("{"):
        nominal = _VALUE.findall(kind[1:].rpartition("}")[0])
        return _Attribute(_unquoted(name), False, nominal[0] if nominal else "?")
    is_numeric = kind.casefold().startswith(_NUMERIC)
    return _Attribute(_unquoted(name), is_numeric, "0" if is_numeric else "?")


def _row(line: str, attributes: Sequence[_Attribute]) -> list[str]:
    if not line.startswith("{"):
        return [value for value in _VALUE.findall(line) if not value.startswith("%")]
    values = dict(enumerate(attribute.zero for attribute in attributes))
    values |= {int(index): value for index, value in _SPARSE_VALUE.findall(line)}
    return list(values.values())


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" else value


def _column(attribute: _Attribute, values: Sequence[str], file: FileReference) -> object:
    texts = pa.array([None if value == "?" else _unquoted(value) for value in values], pa.string())
    try:
        return texts.cast(pa.float64()) if attribute.is_numeric else texts
    except pa.ArrowInvalid as error:
        raise InputError(f"{attribute.name!r} in {file.name} must hold numbers: {error}") from None
