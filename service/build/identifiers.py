"""The identifiers of a build's documents. They are found when first asked for, so a build pays nothing for them."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask, search_in
from termweave.service.compute.parallel import in_threads
from termweave.service.corpus.stored import TEXTS, Corpus
from termweave.service.storage.atomic import parquet
from termweave.service.storage.cache import read_checked, write_checked
from termweave.service.storage.derived import Derived

_FINDING = threading.Lock()
_BATCH_BYTES = 16 * 2**20
"""Of stored text, read at once. Compiling the patterns costs more than running them on a small file."""


@dataclass(frozen=True)
class Identifiers:
    """Identifiers, and the documents that hold them."""

    table: pl.DataFrame
    """Each one's `text` and `kind`, and how many `documents` (distinct texts) hold it. Sorted by `text`."""
    contains: pl.DataFrame
    """`source` is a document, `target` a row of `table`, and `count` how often it is there. Sorted by both ends."""

    def select(self, kept: Mask) -> Self:
        """Keep some rows of `table`."""
        contains = self.contains.filter(kept[self.contains["target"].to_numpy()])
        targets = (np.cumsum(kept, dtype=np.int32) - 1)[contains["target"].to_numpy()]
        return type(self)(self.table.filter(kept), contains.with_columns(target=targets))


def identifiers_of(derived: Derived, corpus: Corpus, build: Build, *, private: bool = False) -> Identifiers:
    """Return the identifiers that may go into a shared graph.

    `private` adds those that must stay in the workspace with the documents' text: an address or a handle that shows a
    phone, card or account number, or a password. Such numbers are never identifiers by themselves.
    """
    files = [derived.path(build.name, name) for name in ("identifiers", "contains")]
    with _FINDING:
        stored = [content for file in files if (content := read_checked(file))]
        if len(stored) == len(files):
            table, contains = map(pl.read_parquet, stored)
        else:
            table, contains = _find(corpus)
            with derived.writing(build.name):
                for file, rows in zip(files, (table, contains), strict=True):
                    write_checked(file, parquet(rows))
    every = Identifiers(table.drop("private"), contains)
    return every if private else every.select(~table["private"].to_numpy())


def _find(corpus: Corpus) -> tuple[pl.DataFrame, pl.DataFrame]:
    from termweave.service.text.extraction.texts import count_identifiers, is_private, settle

    hashes = corpus.hashes

    def count(parts: list[Path]) -> pl.DataFrame:
        rows = pl.read_parquet(parts, glob=False) if parts else TEXTS.to_frame()
        texts = rows.select(pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)).to_series()
        found = count_identifiers(texts)
        return found.with_columns(row=search_in(rows["hash"], hashes)[found["row"].to_numpy()])

    with corpus.reporting_damage():
        counts = list(in_threads(count, _batches(corpus.parts)))
    table, held = settle(counts)
    contains = held.select(source="row", target="target", count="count").cast(pl.Int32)
    documents = np.bincount(contains["target"].to_numpy(), minlength=len(table))
    return table.with_columns(documents=documents, private=is_private(table["text"])), contains


def _batches(parts: list[Path]) -> list[list[Path]]:
    batches: list[list[Path]] = [[]]
    size = 0
    for part in parts:
        if size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(part)
        size += part.stat().st_size
    return batches
