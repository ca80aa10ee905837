"""The Python API for adding, building, reading and removing documents."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.service.analysis.results import LABEL, Filters, search
from termweave.service.api import removal
from termweave.service.api.base import Base, retry_on_rebuild
from termweave.service.corpus.columns import with_columns
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.settings import Settings, require_at_least

if TYPE_CHECKING:
    from termweave.service.corpus.ingest import IngestResult


class Documents(Base):
    """The methods of `Workspace` that handle documents."""

    def ingest(self, *paths: str | os.PathLike[str], options: ReadOptions | None = None) -> "IngestResult":
        """Add the documents in files and folders, creating the workspace if need be."""
        from termweave.service.corpus.ingest import ingest

        files, builds = list(map(Path, paths)), self._builds
        return ingest(self._folder, files, options or ReadOptions(), workers=builds.workers, progress=builds.progress)

    def add(
        self,
        records: Iterable[Mapping[str, Any]] | pl.DataFrame,
        *,
        source: str = "python",
        options: ReadOptions | None = None,
    ) -> "IngestResult":
        """Add documents held in memory, such as `[{"id": "1", "text": "..."}]`."""
        from termweave.service.corpus.ingest import ingest_records

        return ingest_records(self._folder, records, options or ReadOptions(), source=source)

    def remove(self, source: str | None = None, *, yes: bool = False) -> int:
        """Remove a source, file or folder from the workspace and its graph. Return how many records went.

        Unless `yes`, it raises `LossError` where an analyst's work would go too. Without a source, it finishes the
        removals that were cut short.
        """
        self.close()
        return removal.remove(self._graph, source, yes=yes)

    @retry_on_rebuild
    def sources(self) -> pl.DataFrame:
        """List the sources, with how many records and distinct documents each holds."""
        return Corpus(self._folder).sources()

    @retry_on_rebuild
    def skipped(self) -> pl.DataFrame:
        """List the files and records that ingest could not use, with the reasons."""
        return Corpus(self._folder).skipped

    @retry_on_rebuild
    def documents(self) -> pl.DataFrame:
        """Return every occurrence with its title, text and other columns. Those of one text share a `hash`."""
        corpus = Corpus(self._folder)
        found = corpus.with_texts(corpus.occurrences, "title", "text")
        return with_columns(corpus, found.drop("part", "document"), found.with_row_index("occurrence"))

    @retry_on_rebuild
    def show(self, id: str) -> pl.DataFrame:
        """Return every occurrence with this id or hash, with its title, text and other columns."""
        corpus = Corpus(self._folder)
        found = corpus.with_texts(corpus.named(id), "title", "text")
        rows = found.select("id", "title", "source", "author", "date", LABEL, "file", "row", "hash", "text")
        return with_columns(corpus, rows, found)

    def build(self, *, full: bool = False, take_over: bool = False, **settings: Any) -> dict[str, Any]:
        """Make the terms, graph, scores and vectors, load Neo4j if it is named, and return `status`.

        After a few more documents, the last build's vectors are carried forward, unless this one must be `full`.
        The other keywords are the fields of `Settings`. They are saved, and later builds keep them. With `take_over`,
        a folder that was moved or restored claims the graph that Neo4j holds of it.
        """
        if unknown := settings.keys() - asdict(Settings()).keys():
            raise InputError(f"{', '.join(sorted(unknown))} is no setting. They are: {', '.join(asdict(Settings()))}.")
        self._graph.build(settings, full=full, take_over=take_over)
        removal.finish_quietly(self._graph)
        return self.status()

    @property
    def settings(self) -> Settings:
        """The settings of the last build."""
        return Settings(**self._folder.manifest().settings)

    @retry_on_rebuild
    def status(self) -> dict[str, Any]:
        """Count what the workspace holds. The build's counts are None while it is missing or out of date."""
        corpus, build = self._builds.ready() or (Corpus(self._folder), None)
        missing = dict.fromkeys(
            ("passages", "terms", "edges", "near_duplicates", "without_terms", "languages", "encoder", "vectors_from")
        )
        return corpus.counts() | (build.summary if build else missing) | self._graph.status()

    @retry_on_rebuild
    def search(self, /, query: str, *, top: int = 20, offset: int = 0, **filters: Any) -> pl.DataFrame:
        """Return the occurrences that match a query, best first, with snippets. The first `offset` are left out.

        The filters are `since` and `until` (dates, inclusive), and `source`, `author`, `label` and `language` (whole).
        """
        require_at_least("top", top, 0)
        require_at_least("offset", offset, 0)
        return search(*self._builds.open(), query, top=top, offset=offset, filters=Filters(**filters))
