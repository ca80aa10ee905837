"""Files of several tables: workbooks and databases. A table's name ends the `file` of its records."""

from collections.abc import Callable, Iterator
from functools import partial

from termweave.loaders.readers.files import ExpansionError, File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, NoTextError, Place, Record, Skip, UnreadableError, skip_for
from termweave.loaders.readers.rows import Row, read_rows

Table = Callable[[Place], Iterator[Row | Skip]]
"""Starts a pass over a table's rows."""


def read_tables(
    file: File,
    names: list[str],
    named: list[str],
    table: Callable[[str], Table | None],
    options: ReadOptions,
    *,
    unnamed: type[UnreadableError] = UnreadableError,
) -> Iterator[Item]:
    """Yield a record for each row of each table. A table that cannot be read is skipped if another can.

    `named` are those that name their text: beside one, a table that does not is most likely notes, sums or settings.
    `table` gives None for an empty one. `unnamed` is what a table without text counts as.
    """
    failures: list[tuple[Place, UnreadableError]] = []
    any_read = False
    for name in names:
        if not (rows := table(name)):
            continue
        place = Place(f"{file.place.file}/{name}", f"{file.place.name}/{name}" if len(names) > 1 else file.place.name)
        if named and name not in named:
            failures.append((place, unnamed("No column is named as text. Name one with --text-column.")))
            continue
        try:
            for item in read_rows(place, partial(rows, place), options):
                any_read = True
                yield item._replace(source=item.source or file.place.base) if isinstance(item, Record) else item
        except ExpansionError:
            raise
        except UnreadableError as error:
            failures.append((place, error))
    if not any_read:
        errors = [error for place, error in failures if not named or place.file.rpartition("/")[2] in named]
        raise min(errors, key=lambda error: isinstance(error, NoTextError), default=NoTextError("No rows."))
    yield from (skip_for(error, place.file) for place, error in failures)
