"""The Python API: everything that the commands do."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, cast, get_args

import polars as pl

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers.options import ReadOptions
from termweave.service.arrays import top as best
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion.expand import expand
from termweave.service.expansion.focus import make_focus
from termweave.service.expansion.options import Engine, Method, Model, ModelOptions
from termweave.service.expansion.rankings import RANKINGS
from termweave.service.folder import Folder
from termweave.service.search.results import Filters, search
from termweave.service.settings import Settings, require_at_least, require_choice
from termweave.service.snapshot import Snapshot
from termweave.service.state import State, solve

if TYPE_CHECKING:
    from termweave.service.corpus.ingest import IngestResult

P = ParamSpec("P")
R = TypeVar("R")


def _whole(read: Callable[Concatenate["Workspace", P], R]) -> Callable[Concatenate["Workspace", P], R]:
    """Run a read again if another process replaced the state under it, so that readers need no lock."""

    @functools.wraps(read)
    def retrying(self: "Workspace", /, *args: P.args, **kwargs: P.kwargs) -> R:
        while True:
            before = self._state.folder.manifest()
            try:
                return read(self, *args, **kwargs)
            except (FileNotFoundError, StoreError):
                if self._state.folder.manifest() == before:
                    raise

    return retrying


class Workspace:
    """One folder of documents, and everything built from them.

    The graph goes into an embedded file unless `neo4j` names a server. Credentials default to NEO4J_USERNAME,
    NEO4J_PASSWORD and NEO4J_DATABASE. Tables come back as Polars data frames; a `top` of 0 means all rows.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        neo4j: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        workers: int | None = None,
        progress: Progress = silent,
    ) -> None:
        server = {"uri": neo4j, "username": username, "password": password, "database": database} if neo4j else None
        self.path = Path(path).expanduser()
        self._state = State(Folder(self.path), neo4j=server, workers=workers, progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the graph store."""
        self._state.close()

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
        if loaded and not state.folder.manifest().texts:
            state.server().drop()
        elif loaded:
            state.load(purge=True)
        return removed

    def build(self, **settings: Any) -> dict[str, Any]:
        """Make the terms, graph, scores and vectors, load the store, and return `status`.

        The keywords are the fields of `Settings`. They are saved, and later builds keep them.
        """
        if unknown := settings.keys() - {field.name for field in fields(Settings)}:
            raise InputError(f"{', '.join(sorted(unknown))} is no setting. They are: {', '.join(asdict(Settings()))}.")
        if self._state.uses_neo4j:
            self._state.server().loaded_build()  # A wrong address or password fails before the long work.
        self._state.rebuild(settings)
        self._state.load()
        return self.status()

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._state.server().drop()

    @property
    def settings(self) -> Settings:
        """The settings of the last build."""
        return Settings(**self._state.folder.manifest().settings)

    @_whole
    def status(self) -> dict[str, Any]:
        """Count what the workspace holds. The build's counts are None while it is missing or out of date."""
        state = self._state
        manifest = state.folder.manifest()
        corpus = Corpus(state.folder, manifest)
        row: dict[str, Any] = {
            "documents": len(corpus.documents),
            "duplicates": len(corpus.occurrences) - len(corpus.documents),
            "skipped": len(corpus.skipped),
            **dict.fromkeys(("terms", "edges", "near_duplicates", "without_terms", "languages")),
        }
        if state.is_built(manifest):
            row |= state.built()[1].summary
        if state.uses_neo4j:
            row["neo4j_workspace"] = state.server().name()
        return row

    @_whole
    def skipped(self) -> pl.DataFrame:
        """List the files and records that ingest could not use, with the reasons."""
        return self._corpus().skipped

    @_whole
    def sources(self) -> pl.DataFrame:
        """List the sources, with how many records and distinct documents each holds."""
        counts = (
            self._corpus().occurrences.group_by("source").agg(records=pl.len(), documents=pl.col("hash").n_unique())
        )
        return counts.sort("records", "source", descending=[True, False])

    @_whole
    def show(self, id: str) -> pl.DataFrame:
        """Return every occurrence with this id, with its title and text."""
        corpus = self._corpus()
        found = corpus.occurrences.filter(pl.col("id") == str(id))
        if found.is_empty():
            raise InputError(f"No document has the id {id!r}. `termweave search` prints ids.")
        label = pl.col("labels").list.join("; ").replace("", None).alias("label")
        return corpus.with_texts(found, "title", "text").select(
            "id", "title", "source", "author", "date", label, "file", "row", "text"
        )

    @_whole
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

    @_whole
    def rank(
        self,
        method: Method = "eigenvector",
        *,
        seeds: Sequence[str] = (),
        exclude: Sequence[str] = (),
        engine: Engine = "adjacency",
        top: int = 20,
    ) -> pl.DataFrame:
        """Rank terms, in the documents that match the seeds or else in the whole corpus.

        Whole-corpus centrality is computed on the graph in the store, by `engine`, and written back to it.
        """
        require_choice("method", method, get_args(Method))
        require_choice("engine", engine, get_args(Engine))
        require_at_least("top", top, 0)
        if method == "eigenvector" and not seeds and not exclude:
            scored = self._state.store().centrality(None if engine == "gds" else solve)
            snapshot = Snapshot(*self._state.built(), scored)
        elif engine == "gds":
            raise InputError(
                "--engine gds ranks the whole graph by eigenvector. Leave out --seed, --exclude and --method."
            )
        else:
            snapshot = self._state.snapshot()
        scores = RANKINGS[method](snapshot, make_focus(snapshot.build, seeds, exclude))
        chosen = best(scores, top)
        terms = snapshot.build.terms[chosen]
        return terms.select(pl.col("text").alias("term"), pl.Series("score", scores[chosen]), "documents", "frequency")

    @_whole
    def expand(
        self,
        seeds: Sequence[str] = (),
        *,
        model: Model | int = "auto",
        exclude: Sequence[str] = (),
        top: int = 20,
        options: ModelOptions | None = None,
    ) -> pl.DataFrame:
        """Grow seed words into ranked queries."""
        require_choice("model", str(model), get_args(Model))
        require_at_least("top", top, 0)
        snapshot = self._state.snapshot()
        focus = make_focus(snapshot.build, seeds, exclude)
        return expand(snapshot, focus, cast(Model, str(model)), options or ModelOptions(), top)

    @_whole
    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return self._state.store(current=False).query(cypher, parameters or {}, timeout=timeout)

    @_whole
    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run a query of the library, which `termweave.cypher.library()` lists."""
        from termweave.loaders.stores.named import run_named

        return run_named(self._state.store(current=False), name, parameters or {}, timeout=timeout)

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._state.server().neighbourhood(term, top=top)

    def _corpus(self) -> Corpus:
        return Corpus(self._state.folder, self._state.folder.manifest())
