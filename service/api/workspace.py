"""The Python API: everything that the commands do."""

import os
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Self

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.service.api.base import whole
from termweave.service.api.documents import Documents
from termweave.service.api.graph import Graph
from termweave.service.api.jobs import Jobs
from termweave.service.api.pages import Pages
from termweave.service.api.state import State
from termweave.service.compute.parallel import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.folder import Folder
from termweave.service.storage.settings import Settings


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
        server = {"uri": neo4j, "username": username, "password": password, "database": database} if neo4j else None
        self.path = Path(path).expanduser()
        self.compute: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
        """Where long steps run, as keywords for `Classifier.predict`."""
        self._state = State(Folder(self.path), neo4j=server, workers=Workers(workers, scheduler), progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the graph store."""
        self._last_topic = None
        self._state.close()

    def build(self, **settings: Any) -> dict[str, Any]:
        """Make the terms, graph, scores and vectors, load the store, and return `status`.

        The keywords are the fields of `Settings`. They are saved, and later builds keep them.
        """
        if unknown := settings.keys() - {field.name for field in fields(Settings)}:
            raise InputError(f"{', '.join(sorted(unknown))} is no setting. They are: {', '.join(asdict(Settings()))}.")
        if self._state.uses_neo4j:
            self._state.server().loaded_build()  # A wrong address or password fails before the long work.
        self._state.rebuild(settings, to_load=True)
        self._state.load()
        return self.status()

    @property
    def settings(self) -> Settings:
        """The settings of the last build."""
        return Settings(**self._state.folder.manifest().settings)

    @whole
    def status(self) -> dict[str, Any]:
        """Count what the workspace holds. The build's counts are None while it is missing or out of date."""
        state = self._state
        manifest = state.folder.manifest()
        corpus = Corpus(state.folder, manifest)
        numbers = corpus.columns()["document"]
        documents = numbers[-1] + 1 if len(numbers) else 0
        row: dict[str, Any] = {
            "documents": documents,
            "duplicates": len(numbers) - documents,
            "skipped": len(corpus.skipped),
            **dict.fromkeys(("terms", "edges", "near_duplicates", "without_terms", "languages")),
        }
        if state.is_built(manifest):
            row |= state.built()[1].summary
        if state.uses_neo4j:
            row["neo4j_workspace"] = state.server().name()
        return row
