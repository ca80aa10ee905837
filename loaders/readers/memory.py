"""Records that a Python caller already holds."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Place, Skip, clean
from termweave.loaders.readers.rows import Row, as_row, read_rows


def read_memory(
    records: Iterable[Mapping[str, Any]] | pl.DataFrame, options: ReadOptions, *, source: str
) -> Iterator[Item]:
    """Yield a record for each mapping, string or row, numbered from 1."""
    if isinstance(records, str | bytes | Mapping) or hasattr(records, "iloc"):
        raise InputError(
            f"Give a list of records, such as [{{'text': ...}}], or a Polars frame, not a {type(records).__name__}. "
            "For pandas, use frame.to_dict('records')."
        )
    if not (source := clean(source)):
        raise InputError("Give these records a source: a name by which to find or remove them later.")
    place = Place(f"<{source}>", source)
    held = records if isinstance(records, pl.DataFrame) else list(records)

    def rows() -> Iterator[Row | Skip]:
        values: Iterable[Any] = held.iter_rows(named=True) if isinstance(held, pl.DataFrame) else held
        for number, value in enumerate(values, 1):
            row = as_row({str(key): value[key] for key in value} if isinstance(value, Mapping) else value)
            yield Skip(place.file, number, "Not a mapping or a string.") if row is None else (number, row)

    for item in read_rows(place, rows, options):
        yield item if isinstance(item, Skip) or item.source else item._replace(source=source)
