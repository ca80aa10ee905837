"""The columns that came with a record besides those that termweave reads, and a classifier's predictions."""

import re

import polars as pl

from termweave.service.compute.arrays import flatten, owners
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus

_PREFIX = "column_"
# The columns that termweave gives itself. One that has the prefix already takes another, so that no two meet.
_TAKEN = re.compile(
    f"(?:{_PREFIX})*(?:id|hash|title|text|source|author|date|labels?|language|file|row"
    "|score|snippet|near_duplicate_of|predicted|confidence)",
    re.IGNORECASE,
)


def cells(fields: pl.Series) -> pl.DataFrame:
    """Return the `row`, `name` and `text` of each of some `Corpus.fields`."""
    pairs, offsets = flatten(fields)
    return pl.DataFrame([pl.Series("row", owners(offsets)), *pairs.struct.unnest()])


def shown_name(name: str) -> str:
    """Return the name under which a column is shown and searched.

    >>> shown_name("vendor"), shown_name("Score")
    ('vendor', 'column_Score')
    """
    return _PREFIX + name if _TAKEN.fullmatch(name) else name


def with_columns(corpus: Corpus, rows: pl.DataFrame, occurrences: pl.DataFrame) -> pl.DataFrame:
    """Add to `rows` the columns that any of their `occurrences` has. Those give a `hash` and an `occurrence` number."""
    added: list[pl.Series] = []
    if predictions.file_of(corpus.folder).exists():
        predicted = occurrences.select("hash").join(predictions.read(corpus), "hash", "left", maintain_order="left")
        added += predicted.drop("hash").get_columns()
    if corpus.fields.null_count() < len(corpus.fields):
        for column in cells(corpus.fields.gather(occurrences["occurrence"])).partition_by("name"):
            empty = pl.Series(shown_name(column["name"][0]), dtype=pl.String).extend_constant(None, len(rows))
            added.append(empty.scatter(column["row"], column["text"]))
    return rows.hstack(added)
