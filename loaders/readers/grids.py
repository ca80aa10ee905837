"""Cells as people lay them out in CSV and spreadsheets, to rows with named fields."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

from termweave.loaders.readers import limits
from termweave.loaders.readers.columns import chosen, plain, role_of
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Place, Skip, UnreadableError
from termweave.loaders.readers.rows import Row

Cells: TypeAlias = tuple[int, Sequence[Any]]
"""A row's number and its cells."""

TOP = 50
"""The header is looked for in this many rows."""
_LONGEST_NAME = 200

logger = logging.getLogger("termweave")


def name_cells(place: Place, grid: Iterator[Cells | Skip], options: ReadOptions) -> Iterator[Row | Skip]:
    """Find the header, and yield the rows below it. Without one, the columns are named 1, 2, 3 and so on."""
    items = (item for item in grid if isinstance(item, Skip) or any(map(_is_filled, item[1])))
    top = list(islice(items, TOP))
    rows = [item for item in top if not isinstance(item, Skip)]
    if not rows:
        yield from (item for item in chain(top, items) if isinstance(item, Skip))
        return
    width = max(len(cells) for _, cells in rows)
    if width > limits.COLUMNS:
        raise UnreadableError(f"More than {limits.COLUMNS:,} columns, the limit. Keep only those that you need.")
    found = find_header([cells for _, cells in rows], options)
    start, header = (0, [""] * width) if found is None else rows[found]
    names = _distinct(header)
    if found is not None and not known_names(header, options):
        logger.warning("Reading row %d of %s as the names of its columns.", start, place.name)
    for item in chain(top, items):
        if isinstance(item, Skip):
            yield item
            continue
        number, cells = item
        if number <= start:
            continue
        if cells == header:
            yield Skip(place.file, number, "Repeats the header.", broken=False)
        elif len(cells) > len(names) and any(map(_is_filled, cells[len(names) :])):
            reason = f"Has {len(cells)} cells under {len(names)} column names. Quote any text that holds the separator."
            yield Skip(place.file, number, reason)
        else:
            yield number, dict(zip(names, cells, strict=False))


def find_header(rows: Sequence[Sequence[Any]], options: ReadOptions) -> int | None:
    """Give the index of the row of column names, below any title or notes, or None if the first row is data."""
    filled = [sum(map(_is_filled, cells)) for cells in rows]
    usual = Counter(reversed(filled)).most_common(1)[0][0]
    best, most = None, 0
    for index, cells in enumerate(rows):
        # A full row above a candidate is more likely data than a title, so one known name is then too little.
        below_data = sum(count >= filled[index] for count in filled[:index]) > (filled[index] == 1)
        needed = 2 if below_data and [plain(str(cell)) for cell in cells] != ["text"] else 1
        known = known_names(cells, options)
        if known < needed or known <= most or (len(cells) > 1 and 2 * filled[index] <= usual):
            continue
        if known > 1 or _could_name(cells, rows[index + 1 :]):
            best, most = index, known
    if best is not None:
        return best
    first = next(index for index, count in enumerate(filled) if count >= usual)
    if any(not _could_name(cells, []) or count > 1 for cells, count in zip(rows[:first], filled, strict=False)):
        first = 0
    sentences = any(len(str(cell).split()) > 3 and not str(cell).rstrip().endswith("?") for cell in rows[first])
    return first if not sentences and len(rows) > first + 1 and _could_name(rows[first], rows[first + 1 :]) else None


def names_its_text(grid: Iterator[Cells], options: ReadOptions) -> bool:
    """Say whether a grid has a header with a usual or chosen name for the text."""
    rows = list(islice((cells for _, cells in grid if any(map(_is_filled, cells))), TOP))
    if not rows or (header := find_header(rows, options)) is None:
        return False
    names = [str(cell) for cell in rows[header]]
    return plain(options.text_column or "text") in map(plain, names) or "text" in map(role_of, names)


def known_names(cells: Sequence[Any], options: ReadOptions) -> int:
    """Count the cells that are usual names of columns, or that the user named."""
    wanted = {plain(name) for name in chosen(options).values() if name and not name.isdigit()}
    names = {cell for cell in cells if isinstance(cell, str) and len(cell) <= _LONGEST_NAME}
    return sum(2 if plain(name) in wanted else role_of(name) is not None for name in names if ":" not in name[-2:])


def _could_name(cells: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """Say whether the cells are short, are not numbers, and do not come again further down their column."""
    others = [row for row in below if row != cells]
    return all(
        isinstance(cell, str)
        and len(cell) <= _LONGEST_NAME
        and re.search(r"[^\d\s.,:/+-]", cell)
        and not any(row[column : column + 1] == [cell] for row in others)
        for column, cell in enumerate(cells)
        if _is_filled(cell)
    )


def _distinct(header: Sequence[Any]) -> list[str]:
    """Name blank columns by their number, and add it to a repeated name."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() if _is_filled(cell) else str(number)
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None
