"""The columns that came with a record besides those that termweave reads, and a classifier's predictions."""

import polars as pl

from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus

_TAKEN = (
    *("id", "hash", "title", "text", "source", "author", "date", "label", "labels", "language", "file", "row"),
    *("score", "snippet", "near_duplicate_of", "predicted", "confidence"),
)
"""The columns that termweave gives itself."""
_PREFIX = "column_"


def cells(fields: pl.Series) -> pl.DataFrame:
    """Return the `row`, `name` and `text` of each of some `Corpus.fields`. A name that is taken gets a prefix."""
    rows = fields.to_frame("field").with_row_index("row").explode("field", empty_as_null=False, keep_nulls=False)
    name = pl.col("name")
    is_taken = name.str.to_lowercase().str.replace(f"^(?:{_PREFIX})+", "").is_in(_TAKEN)
    return rows.unnest("field").with_columns(name=pl.when(is_taken).then(_PREFIX + name).otherwise(name))


def with_columns(corpus: Corpus, rows: pl.DataFrame, occurrences: pl.DataFrame) -> pl.DataFrame:
    """Add to `rows` the columns that any of their `occurrences` has. Those give a `hash` and an `occurrence` number."""
    added: list[pl.Series] = []
    if not (predicted := predictions.read(corpus)).is_empty():
        added += (
            occurrences.select("hash")
            .join(predicted, on="hash", how="left", maintain_order="left")
            .drop("hash")
            .get_columns()
        )
    if corpus.fields.null_count() < len(corpus.fields):
        empty = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
        shown = cells(corpus.fields.gather(occurrences["occurrence"]))
        for (name,), column in shown.group_by("name", maintain_order=True):
            added.append(empty.clone().scatter(column["row"], column["text"]).rename(name))
    return rows.hstack(added)
