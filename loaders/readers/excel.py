"""Excel and OpenDocument workbooks. Each sheet is a table, and its name ends the `file` of its records."""

import re
from collections.abc import Iterator
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from termweave.loaders.readers import limits
from termweave.loaders.readers.archives import open_zip
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.grids import Cells, name_cells, names_its_text
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, UnreadableError
from termweave.loaders.readers.workbooks import Table, read_tables

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\b[^<>]*? r=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each row of each sheet. A sheet that cannot be read is skipped if another can."""
    with file.seekable() as stream:
        _check_size(file, stream)
        try:
            workbook = CalamineWorkbook.from_filelike(stream)
        except PasswordError as error:
            raise UnreadableError("Encrypted. Save a copy without its password.") from error
    names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    named = [
        name
        for name in names
        if len(names) > 1 and (sheet := _sheet(workbook, name)) and names_its_text(_cells(sheet), options)
    ]

    def table(name: str) -> Table | None:
        sheet = _sheet(workbook, name)
        return (lambda place: name_cells(place, _cells(sheet), options)) if sheet else None

    yield from read_tables(file, names, named, table, options)


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet | None:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    return sheet if sheet.height else None


def _cells(sheet: CalamineSheet) -> Iterator[Cells]:
    return enumerate(sheet.iter_rows(), 1)


def _check_size(file: File, stream: IO[bytes]) -> None:
    """calamine allocates a sheet's whole rectangle, so one stray cell far out could exhaust the memory."""
    size = stream.seek(0, 2)
    stream.seek(0)
    if stream.read(2) == b"PK":
        with open_zip(file, stream) as archive:
            size = sum(member.file_size for member in archive.infolist() if "/media/" not in member.filename)
            for name in archive.namelist() if size <= limits.WHOLE_FILE else []:
                if name.endswith(".xml") and "sheets/" in name:
                    with archive.open(name) as sheet:
                        _check_extent(sheet)
    if size > limits.WHOLE_FILE:
        raise too_large(limits.WHOLE_FILE, "an unpacked workbook")
    stream.seek(0)


def _check_extent(sheet: IO[bytes]) -> None:
    rows = columns = 0
    tail = b""
    while chunk := sheet.read(limits.MB):
        cells = _FILLED_CELL.findall(tail + chunk)
        tail = chunk[-200:]
        rows = max([rows, *(int(row) for _, row in cells)])
        for letters in {letters for letters, _ in cells}:
            columns = max(columns, sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])))
    if rows * columns > limits.CELLS:
        raise UnreadableError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, past the limit of {limits.CELLS:,} cells. "
            "Delete stray cells, or save it as CSV."
        )
