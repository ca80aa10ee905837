"""The Python API: everything that the commands do."""

import os
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Self

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.service.api import removal
from termweave.service.api.base import retry_on_rebuild
from termweave.service.api.documents import Documents
from termweave.service.api.graph import Graph
from termweave.service.api.jobs import Jobs
from termweave.service.api.pages import Pages
from termweave.service.build.current import CurrentBuild
from termweave.service.compute.parallel import Workers
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import Settings
from termweave.service.sync.embedded import EmbeddedGraph
from termweave.service.sync.server import ServerGraph


class Workspace(Documents, Jobs, Pages, Graph):
    """One folder of documents, and everything built from them.

    The graph goes into an embedded file unless `neo4j` names a server. Credentials default to NEO4J_USERNAME,
    NEO4J_PASSWORD and NEO4J_DATABASE. Long steps run in `workers` processes, or on the Dask cluster at `scheduler`.
    Tables come back as Polars data frames; a `top` of 0 means all rows.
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
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> None:
        self.path = Path(path).expanduser()
        self.compute: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
        """Where long steps run, as keywords for `Classifier.predict`."""
        self._folder = Folder(self.path)
        self._builds = CurrentBuild(self._folder, Workers(workers, scheduler), progress)
        self._graph = (
            ServerGraph(self._builds, neo4j, username, database, password) if neo4j else EmbeddedGraph(self._builds)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the graph store."""
        self._last_topic = None
        self._graph.close()
        self._builds.close()

    def build(self, *, take_over: bool = False, **settings: Any) -> dict[str, Any]:
        """Make the terms, graph, scores and vectors, load the store, and return `status`.

        The keywords are the fields of `Settings`. They are saved, and later builds keep them. With `take_over`,
        a folder that was moved or restored claims the graph that Neo4j holds of it.
        """
        if unknown := settings.keys() - {field.name for field in fields(Settings)}:
            raise InputError(f"{', '.join(sorted(unknown))} is no setting. They are: {', '.join(asdict(Settings()))}.")
        self._graph.build(settings, take_over=take_over)
        removal.finish_quietly(self._graph)
        return self.status()

    @property
    def settings(self) -> Settings:
        """The settings of the last build."""
        return Settings(**self._folder.manifest().settings)

    @retry_on_rebuild
    def status(self) -> dict[str, Any]:
        """Count what the workspace holds. The build's counts are None while it is missing or out of date."""
        corpus = self._corpus()
        numbers = corpus.columns()["document"]
        documents = numbers[-1] + 1 if len(numbers) else 0
        row: dict[str, Any] = {
            "documents": documents,
            "duplicates": len(numbers) - documents,
            "skipped": len(corpus.skipped),
            **dict.fromkeys(("terms", "edges", "near_duplicates", "without_terms", "languages")),
        }
        ready = self._builds.ready()
        return row | (ready[1].summary if ready else {}) | self._graph.status()
