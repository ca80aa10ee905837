"""Add, list, find and remove documents."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from termweave.loaders.readers.options import ReadOptions
from termweave.service.analysis.results import LABEL, Filters, search
from termweave.service.api import removal
from termweave.service.api.base import Api, retry_on_rebuild
from termweave.service.storage.settings import require_at_least

if TYPE_CHECKING:
    from termweave.service.corpus.ingest import IngestResult


class Documents(Api):
    """A part of `Workspace`."""

    def ingest(self, *paths: str | os.PathLike[str], options: ReadOptions | None = None) -> "IngestResult":
        """Add the documents in files and folders, creating the workspace if need be."""
        from termweave.service.corpus.ingest import ingest

        state = self._builds
        sources = [Path(path) for path in paths]
        return ingest(state.folder, sources, options or ReadOptions(), workers=state.workers, progress=state.progress)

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
        return removal.remove(self._graph, source, yes=yes)

    @retry_on_rebuild
    def sources(self) -> pl.DataFrame:
        """List the sources, with how many records and distinct documents each holds."""
        counts = (
            self._corpus().occurrences.group_by("source").agg(records=pl.len(), documents=pl.col("hash").n_unique())
        )
        return counts.sort("records", "source", descending=[True, False])

    @retry_on_rebuild
    def skipped(self) -> pl.DataFrame:
        """List the files and records that ingest could not use, with the reasons."""
        return self._corpus().skipped

    @retry_on_rebuild
    def documents(self) -> pl.DataFrame:
        """Return every occurrence with its title and text. Those of one text share a `hash`."""
        corpus = self._corpus()
        return corpus.with_texts(corpus.occurrences, "title", "text").drop("part", "document")

    @retry_on_rebuild
    def show(self, id: str) -> pl.DataFrame:
        """Return every occurrence with this id or hash, with its title and text."""
        corpus = self._corpus()
        return corpus.with_texts(corpus.named(id), "title", "text").select(
            "id", "title", "source", "author", "date", LABEL, "file", "row", "hash", "text"
        )

    @retry_on_rebuild
    def search(
        self,
        query: str,
        *,
        top: int = 20,
        since: date | None = None,
        until: date | None = None,
        source: str | None = None,
        label: str | None = None,
        language: str | None = None,
    ) -> pl.DataFrame:
        """Return the occurrences that match a query, best first, with snippets."""
        require_at_least("top", top, 0)
        corpus, build = self._builds.open()
        filters = Filters(since=since, until=until, source=source, label=label, language=language)
        return search(build, corpus, query, top=top, filters=filters)
