"""Putting one layer into a GeoPackage in place, in one transaction.

Swapping the file would lose what other programs write to it, then or later. pyogrio has no
transaction that spans replacing a layer, so the backend writes a file of its own, and SQLite
copies that in.
"""

import os
import sqlite3
import struct
from contextlib import closing
from pathlib import Path
from typing import Any

from ...errors import InputError, OutputError
from .staging import check_whole

WAIT_SECONDS = 30
_PRIMARY_CODE = 0xFF
"""The bits of an extended SQLite error code that say its general kind."""
_JOURNALS = ("-wal", "-shm", "-journal")
_REGISTERS = (
    "gpkg_contents",
    "gpkg_geometry_columns",
    "gpkg_ogr_contents",
    "gpkg_extensions",
    "gpkg_data_columns",
)
"""The tables that have rows about a layer, under its `table_name`."""
_INDEX_PARTS = ("node", "parent", "rowid")
_FIRST_CUSTOM_CRS = 100_000
_UNDEFINED = "undefined"
_WKT2 = "definition_12_063"
_SRS_ID = slice(4, 8)
"""Where a geometry's header holds its CRS. The lowest bit of the byte before gives the order."""


def check_row_count(draft: Path, name: str, rows: int) -> None:
    """Raise unless a draft's layer has all its rows.

    SQLite rolls back when the disk is full, which leaves a sound file with too few.
    """
    with closing(sqlite3.connect(draft)) as database:
        has_layer = name.lower() in _tables(database, "main")
        if not has_layer or _run(database, "SELECT count(*) FROM {}", name).fetchone() != (rows,):
            raise OSError("the file came out incomplete; is the disk full?")


def put_layer(draft: Path, target: Path) -> None:
    """Make the draft's only layer one of the target's, in place of any layer of that name."""
    check_whole(draft)
    if _moved_to_a_free_name(draft, target):
        return
    try:
        with closing(sqlite3.connect(target, WAIT_SECONDS, isolation_level=None)) as database:
            if _holds_data(database, target):
                _copy_layer(database, draft)
                return
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & _PRIMARY_CODE != sqlite3.SQLITE_BUSY:
            raise
        raise OutputError(
            f"another program has kept {target} locked for {WAIT_SECONDS} s; "
            "save or end its work there, and run again"
        ) from None
    draft.replace(target)


def _moved_to_a_free_name(draft: Path, target: Path) -> bool:
    """Give the draft the target's name if no file has it, and return whether that was done."""
    journals = [target.with_name(target.name + ending) for ending in _JOURNALS]
    left_over = [path for path in journals if path.exists()]
    if target.exists():
        return False
    for path in left_over:
        path.unlink(missing_ok=True)
    try:
        # Unlike a rename, a link fails if another job has just taken the name.
        os.link(draft, target)
    except FileExistsError:
        return False
    except OSError:
        # FAT and some network drives have no links.
        draft.rename(target)
    return True


def _holds_data(database: sqlite3.Connection, target: Path) -> bool:
    """Return whether there are tables to keep. An empty file, or no database, is just replaced."""
    try:
        tables = _tables(database, "main")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return False
        raise
    if tables and "gpkg_contents" not in tables:
        raise InputError(f"{target} is a database, but no GeoPackage; choose another output name")
    return bool(tables)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _run(database: sqlite3.Connection, statement: str, *names: str) -> sqlite3.Cursor:
    """Run a statement with the names of tables or columns, quoted, in place of its {}."""
    return database.execute(statement.format(*map(_quoted, names)))


def _tables(database: sqlite3.Connection, schema: str) -> dict[str, str]:
    """Return the SQL that made each table, by its name in small letters."""
    rows = _run(database, "SELECT name, sql FROM {}.sqlite_master WHERE type = 'table'", schema)
    return {name.lower(): sql for name, sql in rows}


def _copy_layer(database: sqlite3.Connection, draft: Path) -> None:
    database.execute("ATTACH ? AS draft", [str(draft)])
    # Closing the connection before the commit undoes everything.
    database.execute("BEGIN IMMEDIATE")
    (name,) = database.execute("SELECT table_name FROM draft.gpkg_contents").fetchone()
    _drop_layer(database, name)
    database.execute(_tables(database, "draft")[name.lower()])
    _run(database, "INSERT INTO main.{0} SELECT * FROM draft.{0}", name)
    _register(database, name)
    if geometry := _geometry_column(database, "draft", name):
        _adopt_crs(database, name, geometry)
        _copy_index(database, f"rtree_{name}_{geometry}")
    # Triggers come last, as they call functions that only GDAL's connections have.
    query = "SELECT sql FROM draft.sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    for (sql,) in database.execute(query, [name]).fetchall():
        database.execute(sql)
    database.execute("COMMIT")


def _geometry_column(database: sqlite3.Connection, schema: str, name: str) -> str | None:
    if "gpkg_geometry_columns" not in _tables(database, schema):
        return None
    rows = _run(database, "SELECT table_name, column_name FROM {}.gpkg_geometry_columns", schema)
    for table, column in rows.fetchall():
        if table.lower() == name.lower():
            return str(column)
    return None


def _drop_layer(database: sqlite3.Connection, name: str) -> None:
    if geometry := _geometry_column(database, "main", name):
        _run(database, "DROP TABLE IF EXISTS main.{}", f"rtree_{name}_{geometry}")
    _run(database, "DROP TABLE IF EXISTS main.{}", name)
    for register in {*_REGISTERS, "gpkg_metadata_reference"} & set(_tables(database, "main")):
        statement = "DELETE FROM main.{} WHERE table_name = ? COLLATE NOCASE"
        database.execute(statement.format(register), [name])


def _register(database: sqlite3.Connection, name: str) -> None:
    drafted = _tables(database, "draft")
    for register in _REGISTERS:
        if register not in drafted:
            continue
        if register not in _tables(database, "main"):
            database.execute(drafted[register])
        columns = _columns_of(database, register)
        statement = "INSERT INTO main.{0} ({1}) SELECT {1} FROM draft.{0} WHERE table_name = ?"
        database.execute(statement.format(register, columns), [name])


def _columns_of(database: sqlite3.Connection, table: str) -> str:
    """Return the columns that both files have, as the versions of the standard differ in them."""
    query = "SELECT name FROM pragma_table_info(?, ?)"
    own = database.execute(query, [table, "main"]).fetchall()
    drafted = database.execute(query, [table, "draft"]).fetchall()
    return ", ".join(_quoted(name) for (name,) in drafted if (name,) in own)


def _adopt_crs(database: sqlite3.Connection, name: str, geometry: str) -> None:
    """Give the layer the target's number for its CRS, as each file numbers its own CRSs."""
    (drafted,) = database.execute("SELECT srs_id FROM draft.gpkg_geometry_columns").fetchone()
    own = _number_of_crs(database, drafted)
    if own == drafted:
        return

    def renumbered(blob: bytes | None) -> bytes | None:
        if blob is None:
            return None
        is_little_endian = blob[_SRS_ID.start - 1] & 1
        number = struct.pack("<i" if is_little_endian else ">i", own)
        return blob[: _SRS_ID.start] + number + blob[_SRS_ID.stop :]

    database.create_function("renumbered", 1, renumbered)
    _run(database, "UPDATE main.{0} SET {1} = renumbered({1})", name, geometry)
    for register in ("gpkg_contents", "gpkg_geometry_columns"):
        statement = "UPDATE main.{} SET srs_id = ? WHERE table_name = ?"
        database.execute(statement.format(register), [own, name])


def _number_of_crs(database: sqlite3.Connection, drafted: int) -> int:
    """Return the target's number for the draft's CRS, which is added if it is new."""
    known = _systems(database, "main")
    system = _systems(database, "draft")[drafted]
    same = [number for number, other in known.items() if _identity(other) == _identity(system)]
    if same:
        return drafted if drafted in same else same[0]
    number = max(*known, _FIRST_CUSTOM_CRS - 1) + 1 if drafted in known else drafted
    columns = [row[1] for row in database.execute("PRAGMA main.table_info(gpkg_spatial_ref_sys)")]
    if system["definition"] == _UNDEFINED and system.get(_WKT2) and _WKT2 not in columns:
        _allow_wkt2(database)
        columns.append(_WKT2)
    values = {_WKT2: _UNDEFINED} | system | {"srs_id": number}
    placeholders = ", ".join("?" for _ in columns)
    statement = "INSERT INTO main.gpkg_spatial_ref_sys VALUES ({})"
    database.execute(statement.format(placeholders), [values.get(name) for name in columns])
    return number


def _systems(database: sqlite3.Connection, schema: str) -> dict[int, dict[str, Any]]:
    rows = _run(database, "SELECT * FROM {}.gpkg_spatial_ref_sys", schema)
    columns = [description[0] for description in rows.description]
    systems = [dict(zip(columns, row, strict=True)) for row in rows]
    return {system["srs_id"]: system for system in systems}


def _identity(system: dict[str, Any]) -> object:
    """Return a CRS's code, or else its definition, or else its number."""
    if system["organization"].upper() != "NONE":
        return system["organization"].upper(), system["organization_coordsys_id"]
    texts = (system["definition"], system.get(_WKT2, _UNDEFINED))
    return next((text for text in texts if text != _UNDEFINED), system["srs_id"])


def _allow_wkt2(database: sqlite3.Connection) -> None:
    """Add the standard's extension for a CRS that the old form of WKT cannot describe."""
    database.execute(
        "ALTER TABLE main.gpkg_spatial_ref_sys "
        "ADD COLUMN definition_12_063 TEXT NOT NULL DEFAULT 'undefined'"
    )
    database.execute(
        "INSERT INTO main.gpkg_extensions SELECT * FROM draft.gpkg_extensions "
        "WHERE column_name = 'definition_12_063'"
    )


def _copy_index(database: sqlite3.Connection, index: str) -> None:
    """Copy an R-tree's own tables, which is many times faster than building it again."""
    sql = _tables(database, "draft").get(index.lower())
    if sql is None:
        return
    database.execute(sql)
    for part in _INDEX_PARTS:
        _run(database, "INSERT OR REPLACE INTO main.{0} SELECT * FROM draft.{0}", f"{index}_{part}")
