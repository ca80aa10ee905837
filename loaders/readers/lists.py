"""The small files that analysts type: lists of words, and tables with known columns."""

import csv
from collections.abc import Sequence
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
    lines = decode(path.read_bytes()).splitlines()
    for start, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            names = [
                cell.strip().lower()
                for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            ]
            if all(set(names) & set(options) for options in wanted):
                try:
                    rows = [
                        [cell.strip() for cell in cells]
                        for cells in csv.reader(
                            lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True
                        )
                    ]
                except csv.Error as error:
                    raise InputError(f"{path} is not valid CSV: {error}. Check its quotation marks.") from error
                numbered = [(number, cells) for number, cells in enumerate(rows, start + 2) if any(cells)]
                for number, cells in numbered:
                    if any(cells[len(names) :]):
                        raise InputError(
                            f"{path}, line {number}, has too many cells. Quote any text that holds {separator!r}."
                        )
                return [
                    (number, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)))
                    for number, cells in numbered
                    if [cell.lower() for cell in cells] != names
                ]
    columns = " and ".join(" or ".join(options) for options in wanted)
    raise InputError(f"{path} needs a header row that names the columns {columns}.")
