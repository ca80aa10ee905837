"""Standard output: rows as a table, JSON or CSV."""

import json
import sys
from collections.abc import Mapping, Sequence
from operator import methodcaller
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from termweave.cli.terminal import UNSAFE, clear_progress, note, printable
from termweave.service.spreadsheet import to_csv

if TYPE_CHECKING:
    import polars as pl

Format = Annotated[Literal["table", "json", "csv"], typer.Option("--format", help="JSON and CSV have every column.")]

_PIPE_WIDTH = 10_000


def emit(rows: "pl.DataFrame | Sequence[Mapping[str, Any]]", form: str, *, brief: Sequence[str] = ()) -> None:
    """Print rows. A table shows only the `brief` columns, if any are named."""
    columns = list(rows[0] if rows else ()) if isinstance(rows, Sequence) else rows.columns
    records = rows if isinstance(rows, Sequence) else rows.iter_rows(named=True)
    if form == "json":
        lines = ",\n".join(json.dumps(row, ensure_ascii=False, default=methodcaller("isoformat")) for row in records)
        write(UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", f"[{lines}]\n"))
    elif form == "csv":
        write(to_csv(columns, records) if columns else "")
    elif len(rows):
        _table([column for column in brief or columns if column in columns], list(records))
    else:
        note("No rows.")


def write(text: str) -> None:
    """Print text as UTF-8, whatever the locale."""
    clear_progress()
    sys.stdout.flush()
    sys.stdout.buffer.write(printable(text).encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def _table(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for column in columns:
        numeric = all(isinstance(row[column], int | float | None) for row in rows)
        table.add_column(
            Text(printable(column)), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
        )
    places = {column: _places([row[column] for row in rows]) for column in columns}
    for row in rows:
        table.add_row(*(Text(_shown(row[column], places[column])) for column in columns))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, color_system=None)
    with console.capture() as captured:
        console.print(table)
    write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def _places(values: Sequence[Any]) -> int:
    """Choose a column's decimal places: those that its numbers have, up to four."""
    numbers = [value for value in values if isinstance(value, float)]
    most = 4 if max(map(abs, numbers), default=0) < 10 else 2
    return next(
        places for places in range(1, most + 1) if places == most or all(round(x, places) == x for x in numbers)
    )


def _shown(value: Any, places: int) -> str:
    if isinstance(value, float):
        return f"{value:.{places}f}"
    if isinstance(value, list | dict):
        return printable(json.dumps(value, ensure_ascii=False))
    return "" if value is None else printable(" ".join(str(value).split()))
