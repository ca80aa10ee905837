"""SQLite databases. Only stored columns of ordinary tables are read, so nothing that the file defines is run."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import plain, role_of
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, NoTextError, Place, Skip, UnreadableError
from termweave.loaders.readers.rows import Row
from termweave.loaders.readers.workbooks import Table, read_tables

# A damaged file can link its pages in a ring, so each row counts as unpacked bytes.
_ROW_SIZE = 50
# The two bytes of the header that say which journal the file uses, and their value for the ordinary one.
_JOURNAL, _ORDINARY = slice(18, 20), b"\x01\x01"


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each row of each table, numbered from 1."""
    path = Path(file.place.file)
    is_on_disk = not file.depth and path.is_absolute() and path.is_file()
    try:
        with closing(_open(file, path if is_on_disk else None, options)) as database:
            listing = (
                "SELECT name, rootpage FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"
            )
            tables = dict(database.execute(listing).fetchall())
            columns = {name: _columns(database, name) for name, page in tables.items() if page}
            for name in tables:
                if name not in columns:
                    yield Skip(f"{file.place.file}/{name}", None, "A virtual table, which is not run.", broken=False)
            named = [name for name in columns if any(_is_text(column, options) for column in columns[name])]
            yield from read_tables(
                file, list(columns), named, partial(_table, file, database, columns), options, unnamed=NoTextError
            )
    except sqlite3.Error as error:
        raise UnreadableError(f"The SQLite database is damaged, or holds a value past the limit: {error}.") from error
    log = path.with_name(f"{path.name}-wal")
    if is_on_disk and log.is_file() and log.stat().st_size:
        raise UnreadableError(f"Changes in {log.name} were not read. Copy both files, and run VACUUM on the copy.")


def _open(file: File, path: Path | None, options: ReadOptions) -> sqlite3.Connection:
    """Open it so that nothing is written, not even a lock or a journal beside it."""
    if path:
        database = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)
    else:
        data = bytearray(file.read(limits.WHOLE_FILE, "a database in an archive"))
        data[_JOURNAL] = _ORDINARY  # SQLite cannot keep a write-ahead log in memory.
        database = sqlite3.connect(":memory:")
        database.deserialize(data)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.DOCUMENT)
    database.text_factory = lambda data: data.decode(options.encoding or "utf-8", "replace")
    for setting in ("query_only", "cell_size_check"):
        database.execute(f"PRAGMA {setting} = ON")
    database.execute("PRAGMA trusted_schema = OFF")
    return database


def _columns(database: sqlite3.Connection, table: str) -> list[str]:
    """Name a table's columns. This listing leaves out those that are computed."""
    return [column[1] for column in database.execute(f"PRAGMA table_info({_quoted(table)})")]


def _is_text(column: str, options: ReadOptions) -> bool:
    return plain(column) == plain(options.text_column) if options.text_column else role_of(column) == "text"


def _table(file: File, database: sqlite3.Connection, columns: dict[str, list[str]], name: str) -> Table | None:
    # Blobs are media, and are not even fetched.
    cells = ", ".join(f"CASE typeof({c}) WHEN 'blob' THEN NULL ELSE {c} END" for c in map(_quoted, columns[name]))
    query = f"SELECT {cells} FROM {_quoted(name)}"

    def rows(_: Place) -> Iterator[Row]:
        for number, values in enumerate(database.execute(query), 1):
            file.allowance.spend(_ROW_SIZE + sum(len(value) for value in values if isinstance(value, str)))
            yield number, dict(zip(columns[name], values, strict=True))

    return rows if database.execute(f"SELECT 1 FROM {_quoted(name)} LIMIT 1").fetchone() else None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
