"""Standard output: rows as a table, JSON or CSV."""

import json
import sys
from collections.abc import Mapping, Sequence
from operator import methodcaller
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from termweave.cli.terminal import UNSAFE, clear_progress, note, printable
from termweave.service.storage.spreadsheet import to_csv

if TYPE_CHECKING:
    import polars as pl

Format = Annotated[Literal["table", "json", "csv"], typer.Option("--format", help="JSON and CSV have every column.")]

# Rich lays out only some 4,000 rows a second.
_MOST_WRAPPED = 1_000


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
    cells, numeric = [], []
    for column in columns:
        values = [row[column] for row in rows]
        places = _places(values)
        cells.append([printable(column), *(_shown(value, places) for value in values)])
        numeric.append(all(isinstance(value, int | float | None) for value in values))
    lines = _wrapped(cells, numeric) if sys.stdout.isatty() and len(rows) <= _MOST_WRAPPED else _aligned(cells, numeric)
    write("".join(f"{line.rstrip()}\n" for line in lines))


def _aligned(columns: list[list[str]], numeric: list[bool]) -> list[str]:
    from rich.cells import cell_len

    padded, total = [], -2
    for cells, right in zip(columns, numeric, strict=True):
        lengths = list(map(cell_len, cells))
        total += (width := max(lengths)) + 2
        gaps = (" " * (width - length) for length in lengths)
        padded.append([gap + cell if right else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    header, *lines = map("  ".join, zip(*padded, strict=True))
    return [header, "─" * total, *lines]


def _wrapped(columns: list[list[str]], numeric: list[bool]) -> list[str]:
    """Fit the terminal's width."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    header, *rows = zip(*columns, strict=True)
    for name, right in zip(header, numeric, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold", no_wrap=right)
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(color_system=None)
    with console.capture() as captured:
        console.print(table)
    return captured.get().splitlines()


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
