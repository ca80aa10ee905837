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
_SAME = ["file", "hash", "source", *_KEY, "same_fields"]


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
    # Other columns tell a stream's records apart only if both have some, so that adding them makes no second copy.
    described = [rows.filter(_STREAM, pl.col("fields").is_not_null())["hash"] for rows in (before, new)]
    compared = described[0].filter(described[0].is_in(described[1].implode()))
    before, after = _keyed(before, compared), _keyed(new, compared)
    on = [*_SAME, "turn"]
    # A stream that leaves the other columns out does not take them away.
    fields = pl.when(_STREAM).then(pl.coalesce("fields", "fields_before")).otherwise("fields")
    keep = pl.col("name_before").str.len_chars() >= pl.col("name").str.len_chars()
    updated = after.join(
        before.select(*on, "id", "name", "fields"), on=on, how="left", nulls_equal=True, suffix="_before"
    ).with_columns(pl.when(keep).then(f"{column}_before").otherwise(column).alias(column) for column in ("id", "name"))
    gone = before.join(after, on=on, how="anti", nulls_equal=True)
    return pl.concat([old.filter(~touched), updated.with_columns(fields=fields).select(old.columns)]), gone.select(
        old.columns
    )


def within(paths: list[str]) -> pl.Expr:
    """Match rows whose `file` is one of these paths or lies under one."""
    prefixes = [f"\0{path.rstrip('/')}/" for path in paths]
    return pl.concat_str(pl.lit("\0"), "file", pl.lit("/")).str.contains_any(pl.lit(prefixes, dtype=pl.List(pl.String)))


def _keyed(occurrences: pl.DataFrame, compared: pl.Series) -> pl.DataFrame:
    """Add the columns of `_SAME`. The other columns count for the texts whose hashes are `compared`."""
    fields = pl.when(_STREAM & pl.col("hash").is_in(compared.implode())).then("fields")
    written = fields.list.eval(pl.element().struct.json_encode()).list.sort().list.join("")
    keyed = occurrences.sort("row", maintain_order=True).with_columns(**_KEY, same_fields=written)
    return keyed.with_columns(turn=pl.int_range(pl.len()).over(_SAME))
