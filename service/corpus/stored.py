"""Read one committed state of a workspace's documents."""

from functools import cached_property
from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.storage.folder import DOCUMENTS, Folder, Manifest

TEXTS = pl.Schema({"hash": pl.String, "title": pl.String, "text": pl.String})
OCCURRENCES = pl.Schema(
    {
        "hash": pl.String(),
        "part": pl.String(),
        "id": pl.String(),
        "source": pl.String(),
        "author": pl.String(),
        "date": pl.Datetime("us"),
        "labels": pl.List(pl.String),
        "file": pl.String(),
        "row": pl.Int64(),
    }
)
# `name` is the path that a missing id was made from, and null where the record had an id of its own.
STORED_OCCURRENCES = pl.Schema({**OCCURRENCES, "name": pl.String()})
SKIPPED = pl.Schema({"file": pl.String, "row": pl.Int64, "reason": pl.String})


class Corpus:
    """The documents that a manifest names. A document's number is its rank among the sorted hashes."""

    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.folder, self._path = folder, folder.path / DOCUMENTS
        self._manifest = manifest

    @property
    def hash(self) -> str:
        """See `Manifest.corpus`."""
        return self._manifest.corpus or ""

    @property
    def parts(self) -> list[Path]:
        """The files of texts, which are also the shards of a build."""
        return [self._path / name for name in self._manifest.texts]

    @cached_property
    def occurrences(self) -> pl.DataFrame:
        """Every occurrence with its `document` number, sorted by document and then id."""
        return self.columns(*OCCURRENCES)

    def columns(self, *names: str) -> pl.DataFrame:
        """Read some columns of `occurrences`, with `hash` and `document`, and keep nothing."""
        schema = pl.Schema({name: OCCURRENCES[name] for name in ("hash", *names)})
        return self._read(self._manifest.occurrences, schema).with_columns(document=pl.col("hash").rle_id())

    @cached_property
    def documents(self) -> pl.DataFrame:
        """The first occurrence of each document, in document order, with the number of `copies`."""
        counted = self.occurrences.with_columns(copies=pl.len().over("document"))
        return counted.filter(pl.col("document").is_first_distinct())

    @cached_property
    def skipped(self) -> pl.DataFrame:
        """The files and records that ingest could not use, each with its reason."""
        return self._read(self._manifest.skipped, SKIPPED)

    def stored_occurrences(self) -> pl.DataFrame:
        """The occurrences with every column that a writer must carry over."""
        return self._read(self._manifest.occurrences, STORED_OCCURRENCES)

    def named(self, name: str) -> pl.DataFrame:
        """Return the occurrences with this id or hash, of which there must be one."""
        found = self.occurrences.filter((pl.col("id") == str(name)) | (pl.col("hash") == str(name)))
        if found.is_empty():
            raise InputError(f"No document has the id {name!r}. `termweave search` prints ids.")
        return found

    def with_texts(self, occurrences: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Add `columns` (title, text) to rows of `occurrences`, reading only the parts that hold them."""
        paths = [self._path / name for name in occurrences["part"].unique()]
        texts = pl.scan_parquet(paths, glob=False) if paths else pl.LazyFrame(schema=TEXTS)
        wanted = texts.select("hash", *columns).filter(pl.col("hash").is_in(occurrences["hash"].implode()))
        return occurrences.join(wanted.collect(), on="hash", how="left", maintain_order="left")

    def _read(self, name: str | None, schema: pl.Schema) -> pl.DataFrame:
        if name is None:
            return pl.DataFrame(schema=schema)
        return pl.read_parquet(self._path / name, columns=schema.names(), glob=False)
