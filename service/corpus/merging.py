"""Tell new occurrences from those that the workspace already holds."""

import polars as pl

_OWN_ID = pl.col("name").is_null()
# A stream has no path to say that this is the same data again, so only a record equal in every field is.
_STREAM = pl.col("file").str.starts_with("<")
_KEY = {
    "same_id": pl.when(_OWN_ID).then("id"),
    "same_author": pl.when(~_OWN_ID | _STREAM).then("author"),
    "same_date": pl.when(~_OWN_ID | _STREAM).then("date"),
    "same_labels": pl.when(_STREAM).then(pl.col("labels").list.join("\0")),
}
_SAME = ["file", "hash", "source", *_KEY]


def merge(old: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add the occurrences just read to the stored ones. Return apart the stored ones that their file no longer gave.

    A record is one seen before if it has the same file, text and source, and the same id of its own or, lacking one,
    the same author and date. Equal records within a file are matched in turn. A match takes its row and other fields
    from the new reading, but keeps a made-up id, unless the new one spells out more of the path.
    """
    touched = pl.col("file").is_in(new["file"].unique().implode())
    before = old.filter(touched)
    if before.is_empty():
        return pl.concat([old, new]), before
    before, after = _keyed(before), _keyed(new)
    on = [*_SAME, "turn"]
    keep = pl.col("name_before").str.len_chars() >= pl.col("name").str.len_chars()
    updated = after.join(
        before.select(*on, "id", "name"), on=on, how="left", nulls_equal=True, suffix="_before"
    ).with_columns(pl.when(keep).then(f"{column}_before").otherwise(column).alias(column) for column in ("id", "name"))
    gone = before.join(after, on=on, how="anti", nulls_equal=True)
    return pl.concat([old.filter(~touched), updated.select(old.columns)]), gone.select(old.columns)


def within(paths: list[str]) -> pl.Expr:
    """Match rows whose `file` is one of these paths or lies under one."""
    prefixes = [f"\0{path.rstrip('/')}/" for path in paths]
    return pl.concat_str(pl.lit("\0"), "file", pl.lit("/")).str.contains_any(pl.lit(prefixes, dtype=pl.List(pl.String)))


def _keyed(occurrences: pl.DataFrame) -> pl.DataFrame:
    keyed = occurrences.sort("row", maintain_order=True).with_columns(**_KEY)
    return keyed.with_columns(turn=pl.int_range(pl.len()).over(_SAME))
