"""Read one committed state of a workspace's documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.service.compute.arrays import Mask
from termweave.service.storage.folder import DOCUMENTS, ChangedError, Folder
from termweave.service.storage.manifest import Manifest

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
# `reading` is the `Reading` that gave the record, and null for a stream and in format 1.
# `fields` are the record's other columns, and null where it had none.
FIELDS = pl.List(pl.Struct({"name": pl.String(), "text": pl.String()}))
STORED_OCCURRENCES = pl.Schema({**OCCURRENCES, "name": pl.String(), "reading": pl.String(), "fields": FIELDS})
SKIPPED = pl.Schema({"file": pl.String, "row": pl.Int64, "reason": pl.String})
REPLACEMENTS = pl.Schema({"old": pl.String, "new": pl.String})


class Corpus:
    """The documents that a manifest names. A document's number is its rank among the sorted hashes."""

    def __init__(self, folder: Folder, manifest: Manifest | None = None) -> None:
        self.folder, self._path = folder, folder.path / DOCUMENTS
        self.manifest = manifest or folder.manifest()

    @property
    def hash(self) -> str:
        """See `Manifest.corpus`."""
        return self.manifest.corpus or ""

    @property
    def parts(self) -> list[Path]:
        """The files of texts, which are also the shards of a build."""
        return [self._path / name for name in self.manifest.texts]

    @cached_property
    def occurrences(self) -> pl.DataFrame:
        """Every occurrence with its `document` number, sorted by document and then id."""
        return self.columns(*OCCURRENCES)

    def columns(self, *names: str) -> pl.DataFrame:
        """Read some columns of `occurrences`, with `hash` and `document`, and keep nothing."""
        schema = pl.Schema({name: OCCURRENCES[name] for name in ("hash", *names)})
        return self._read(self.manifest.occurrences, schema).with_columns(document=pl.col("hash").rle_id())

    @cached_property
    def documents(self) -> pl.DataFrame:
        """The first occurrence of each document, in document order."""
        return self.occurrences.filter(pl.col("document").is_first_distinct())

    @cached_property
    def hashes(self) -> pl.Series:
        """Each document's hash."""
        return self.columns()["hash"].unique(maintain_order=True)

    @cached_property
    def fields(self) -> pl.Series:
        """The other columns of each of `occurrences`, as a list of `name` and `text`."""
        return self._read(self.manifest.occurrences, pl.Schema({"fields": FIELDS})).to_series()

    @cached_property
    def skipped(self) -> pl.DataFrame:
        """The files and records that ingest could not use, each with its reason."""
        return self._read(self.manifest.skipped, SKIPPED)

    @cached_property
    def replacements(self) -> pl.DataFrame:
        """The hashes of the texts that a later reading of their file replaced, `old` by `new`."""
        return self._read(self.manifest.replacements, REPLACEMENTS)

    def current(self, hashes: pl.Series) -> pl.Series:
        """Put in place of each hash that of the text which has replaced it, if any."""
        return hashes.replace(self.replacements["old"], self.replacements["new"]) if len(self.replacements) else hashes

    def among(self, hashes: Sequence[str] | pl.Series) -> Mask:
        """Tell which of today's documents are among `hashes`, or have replaced one of them."""
        return self.hashes.is_in(self.current(pl.Series(hashes, dtype=pl.String)).implode()).to_numpy()

    def counts(self) -> dict[str, Any]:
        """Count the documents, their further occurrences, and the skips."""
        numbers = self.columns()["document"]
        documents = numbers[-1] + 1 if len(numbers) else 0
        return {"documents": documents, "duplicates": len(numbers) - documents, "skipped": len(self.skipped)}

    def sources(self) -> pl.DataFrame:
        """Count the records and the documents of each source, the largest first."""
        counts = self.columns("source").group_by("source").agg(records=pl.len(), documents=pl.col("hash").n_unique())
        return counts.sort("records", "source", descending=[True, False])

    def stored_occurrences(self) -> pl.DataFrame:
        """The occurrences with every column that a writer must carry over."""
        return self._read(self.manifest.occurrences, STORED_OCCURRENCES)

    def part(self, name: str) -> pl.DataFrame:
        """Read one of the files of texts."""
        return self._read(name, TEXTS)

    def named(self, name: str) -> pl.DataFrame:
        """Return the occurrences with this id or hash, of which there must be one, and each `occurrence` number."""
        numbered = self.occurrences.with_row_index("occurrence")
        found = numbered.filter((pl.col("id") == str(name)) | (pl.col("hash") == str(name)))
        if found.is_empty():
            raise InputError(f"No document has the id {name!r}. `termweave search` prints ids.")
        return found

    def with_texts(self, occurrences: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Add `columns` (title, text) to rows of `occurrences`, reading only the parts that hold them."""
        paths = [self._path / name for name in occurrences["part"].unique()]
        texts = pl.scan_parquet(paths, glob=False) if paths else pl.LazyFrame(schema=TEXTS)
        wanted = texts.select("hash", *columns).filter(pl.col("hash").is_in(occurrences["hash"].implode()))
        with self.reporting_damage():
            return occurrences.join(wanted.collect(), on="hash", how="left", maintain_order="left")

    def _read(self, name: str | None, schema: pl.Schema) -> pl.DataFrame:
        if name is None:
            return pl.DataFrame(schema=schema)
        with self.reporting_damage(name):
            options = {"missing_columns": "insert", "extra_columns": "ignore"}
            return pl.scan_parquet(self._path / name, schema=schema, glob=False, **options).collect()  # type: ignore[arg-type]

    @contextmanager
    def reporting_damage(self, name: str = "") -> Iterator[None]:
        """Turn a failure to read the documents, or the file `name` of them, into a message."""
        try:
            yield
        except (FileNotFoundError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            if self.folder.manifest() != self.manifest:
                raise ChangedError("The documents changed while they were being read. Try again.") from error
            raise WorkspaceError(
                f"{name or 'A file'} in {self._path} is missing or damaged, or manifest.json is of another time. "
                "Nothing was deleted. Restore the whole folder from one backup."
            ) from error
