"""The small files that analysts type: lists of words, and tables with known columns."""

import csv
from collections.abc import Iterator, Sequence
from itertools import product, zip_longest
from pathlib import Path

from termweave.loaders.errors import InputError
from termweave.loaders.readers.decoding import decode


def read_lines(path: Path) -> list[str]:
    """Return one entry a line, without blank lines and `# comments`."""
    lines = (line.strip() for line in decode(path.read_bytes()).splitlines())
    return [line for line in lines if line and not line.startswith("# ") and line != "#"]


def read_table(path: Path, *wanted: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return each row's line number and its cells by lower-case column name.

    The header is the first row that has, for each of `wanted`, one of its names.
    """
    lines = decode(path.read_bytes()).splitlines(keepends=True)
    start, separator, names = _header(path, lines, wanted)
    try:
        rows = [
            (number, cells)
            for number, cells in enumerate(_cells(lines[start + 1 :], separator), start + 2)
            if any(cells)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}. Check its quotation marks.") from error
    for number, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(f"{path}, line {number}, has too many cells. Quote any text that holds {separator!r}.")
    return [
        (number, dict(zip_longest(names, cells, fillvalue="")))
        for number, cells in rows
        if [cell.lower() for cell in cells] != names
    ]


def _header(path: Path, lines: list[str], wanted: Sequence[Sequence[str]]) -> tuple[int, str, list[str]]:
    for (start, line), separator in product(enumerate(lines[:50]), ",;\t|"):
        names = next(_cells([line[:10_000].lower()], separator, strict=False), [])
        if all(set(names) & set(options) for options in wanted):
            return start, separator, names
    columns = " and ".join(" or ".join(options) for options in wanted)
    raise InputError(f"{path} needs a header row that names the columns {columns}.")


def _cells(lines: list[str], separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
        yield [" ".join(cell.split()) for cell in cells]
