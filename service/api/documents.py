"""Add, list, find and remove documents."""

import logging
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from termweave.loaders.readers.options import ReadOptions
from termweave.service.analysis.results import LABEL, Filters, search
from termweave.service.api.base import Api, whole
from termweave.service.expansion import runs as jobs
from termweave.service.expansion import saved
from termweave.service.storage.folder import MODELS
from termweave.service.storage.settings import require_at_least

if TYPE_CHECKING:
    from termweave.service.corpus.ingest import IngestResult

log = logging.getLogger("termweave")


class Documents(Api):
    """A part of `Workspace`."""

    def ingest(self, *paths: str | os.PathLike[str], options: ReadOptions | None = None) -> "IngestResult":
        """Add the documents in files and folders, creating the workspace if need be."""
        from termweave.service.corpus.ingest import ingest

        state = self._state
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

        return ingest_records(self._state.folder, records, options or ReadOptions(), source=source)

    def remove(self, source: str) -> int:
        """Remove a source, file or folder from the workspace and its graph. Return how many records went."""
        from termweave.service.corpus.remove import remove

        state = self._state
        loaded = state.uses_neo4j and state.server().loaded_build()
        removed = remove(state.folder, source)
        state.close()
        state.forget_removed()
        models = state.folder.path / MODELS
        if removed and any(models.glob("*")):
            log.warning("The classifiers in %s may hold words of the removed documents.", models)
        for name in saved.names(state.folder):
            corpus, build = state.built() if state.folder.manifest().texts else (self._corpus(), None)
            with saved.editing(state.folder, name) as expansion:
                jobs.redact(expansion, build, set(corpus.documents["hash"]))
        if loaded and not state.folder.manifest().texts:
            state.server().drop()
        elif loaded:
            state.load(purge=True)
        return removed

    @whole
    def sources(self) -> pl.DataFrame:
        """List the sources, with how many records and distinct documents each holds."""
        counts = (
            self._corpus().occurrences.group_by("source").agg(records=pl.len(), documents=pl.col("hash").n_unique())
        )
        return counts.sort("records", "source", descending=[True, False])

    @whole
    def skipped(self) -> pl.DataFrame:
        """List the files and records that ingest could not use, with the reasons."""
        return self._corpus().skipped

    @whole
    def documents(self) -> pl.DataFrame:
        """Return every occurrence with its title and text. Those of one text share a `hash`."""
        corpus = self._corpus()
        return corpus.with_texts(corpus.occurrences, "title", "text").drop("part", "document")

    @whole
    def show(self, id: str) -> pl.DataFrame:
        """Return every occurrence with this id or hash, with its title and text."""
        corpus = self._corpus()
        return corpus.with_texts(corpus.named(id), "title", "text").select(
            "id", "title", "source", "author", "date", LABEL, "file", "row", "hash", "text"
        )

    @whole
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
        corpus, build = self._state.built()
        filters = Filters(since=since, until=until, source=source, label=label, language=language)
        return search(build, corpus, query, top=top, filters=filters)
