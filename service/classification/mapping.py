"""Merge labelled sources by renaming or dropping their labels."""

import os
from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers import walk
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Record, Skip, clean
from termweave.service.classification.labels import key, listed

ANY = "*"


def map_labels(documents: pl.DataFrame, mapping: str | os.PathLike[str]) -> pl.DataFrame:
    """Apply a table with the columns `from` and `to`, and optionally `source` and `subclass`.

    An empty `to` drops the label, and a document with it if it has no other. `from` may be `*`, for any other label,
    or a sublabel. A rule for the document's source or file name comes before a rule for all sources.
    """
    rules = _read(Path(mapping))
    cases = documents.select("source", "file", "labels", "sublabel").unique(maintain_order=True)
    renamed, sublabels, unmapped = [], [], set()
    for source, file, labels, sublabel in cases.iter_rows():
        name = Path(file or "").name
        places = [key(place or "") for place in (source, name, name.partition(".")[0], "")]
        targets = []
        for label in labels:
            names = [f"{label}/{sublabel}", sublabel, label, ANY] if sublabel else [label, ANY]
            rule = next((rules[at] for old in names for place in places if (at := (place, key(old))) in rules), None)
            if rule is None:
                unmapped.add(f"{label} (in {name or source})")
            elif rule[0]:
                targets.append(rule)
        renamed.append(list(dict.fromkeys(label for label, _ in targets)))
        own = sublabel and labels and sublabel.removeprefix(f"{labels[0]}/")
        sublabels.append((targets[0][1] or (own if own and own != labels[0] else None)) if targets else None)
    if unmapped:
        raise InputError(
            f"{mapping} has no row for {listed(sorted(unmapped))}. Add one for each, "
            f"with an empty `to` to drop it, or a row from {ANY} for all the rest."
        )
    keys = cases.columns
    cases = cases.with_columns(
        new=pl.Series(renamed, dtype=pl.List(pl.String)), new_sublabel=pl.Series(sublabels, dtype=pl.String)
    )
    joined = documents.join(cases, on=keys, nulls_equal=True, maintain_order="left")
    kept = joined.filter((pl.col("new").list.len() > 0) | (pl.col("labels").list.len() == 0))
    return kept.with_columns(labels="new", sublabel="new_sublabel").select(documents.columns)


def _read(path: Path) -> dict[tuple[str, str], tuple[str, str]]:
    # Read as documents are, so that a mapping may come in any encoding, separator or workbook.
    walk.check_paths([path])
    required = {"text_column": "from", "label_column": "to"}
    try:
        rows = _records(path, required)
    except InputError as error:
        raise InputError(f"{path} is no mapping. It needs a header with the columns `from` and `to`.") from error
    try:
        subclasses = [row.labels for row in _records(path, required | {"label_column": "subclass"})]
    except InputError:
        subclasses = [()] * len(rows)
    rules: dict[tuple[str, str], tuple[str, str]] = {}
    for row, subclass in zip(rows, subclasses, strict=True):
        if old := key(clean(row.text)):
            rule = (clean("".join(row.labels[:1])), clean("".join(subclass[:1])))
            if rules.setdefault((key(clean(row.source)), old), rule) != rule:
                raise InputError(f"{path} maps {clean(row.text)!r} in two ways. Keep one of its rows.")
    return rules


def _records(path: Path, columns: dict[str, str]) -> list[Record]:
    items = list(walk.read([path], ReadOptions(**columns)))  # type: ignore[arg-type]
    records = [item for item in items if isinstance(item, Record) and item.row is not None]
    if not records or any(isinstance(item, Skip) and item.broken for item in items):
        raise InputError(f"{path} is no table.")
    return records
