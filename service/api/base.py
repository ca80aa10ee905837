"""What every part of the Python API shares: the open folder, its build and its graph."""

import functools
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.progress import Progress, silent
from termweave.service.analysis.term_scores import TermScores
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.workers import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import runs, saved
from termweave.service.expansion.expand import Expansion, expand
from termweave.service.expansion.spec import ExpansionSpec, Selection
from termweave.service.expansion.topic import Topic, find_topic
from termweave.service.storage.folder import ChangedError, Folder
from termweave.service.sync import selection
from termweave.service.sync.embedded import EmbeddedGraph
from termweave.service.sync.server import ServerGraph

P = ParamSpec("P")
R = TypeVar("R")
W = TypeVar("W", bound="Base")
Phrases = Sequence[str]

_SELECTION_SECONDS = 60


def retry_on_rebuild(read: Callable[Concatenate[W, P], R]) -> Callable[Concatenate[W, P], R]:
    """Run a read again if the state was replaced or damaged under it, so that readers need no lock."""

    @functools.wraps(read)
    def retrying(self: W, /, *args: P.args, **kwargs: P.kwargs) -> R:
        while True:
            before = self._folder.manifest()
            try:
                return read(self, *args, **kwargs)
            except Exception as error:
                may_be_stale = isinstance(error, FileNotFoundError | ChangedError | StoreError)
                is_stale = may_be_stale and self._folder.manifest() != before
                if not is_stale and not self._builds.close_if_damaged():
                    raise

    return retrying


class Base:
    """An open workspace."""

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
        self._builds = builds = CurrentBuild(self._folder, Workers(workers, scheduler), progress)
        self._graph = ServerGraph(builds, neo4j, username, database, password) if neo4j else EmbeddedGraph(builds)
        # An expansion is followed by questions about it.
        self._find_topic, self._expand = functools.lru_cache(1)(find_topic), functools.lru_cache(1)(expand)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the build and the graph store."""
        self._find_topic.cache_clear()
        self._expand.cache_clear()
        self._graph.close()
        self._builds.close()

    def _topic(self, seeds: Phrases, name: str | None, exclude: Phrases = (), **choices: Any) -> Topic:
        earlier = ExpansionSpec() if name is None else saved.load(self._folder, name).spec()
        return self._topic_of(earlier.revised(seeds, exclude, **choices))

    def _topic_of(self, spec: ExpansionSpec) -> Topic:
        return replace(self._find_topic(self._graph.snapshot(), spec.before_documents()), spec=spec)

    def _expansion(self, seeds: Phrases, name: str | None, exclude: Phrases = (), **choices: Any) -> Expansion:
        return self._expanded(self._topic(seeds, name, exclude, **choices), name)

    def _expanded(self, topic: Topic, name: str | None) -> Expansion:
        history = [] if name is None else saved.runs_up_to(self._folder, name)
        return self._expand(topic, runs.queries_to_keep(history, topic.spec, topic.snapshot.corpus.hash))

    def _selection(self, seeds: Phrases, seeds_from: str | None, focus_from: str | None) -> Selection | None:
        """Run the Cypher that gives the seeds or the focus, if there is any."""
        if (cypher := seeds_from or focus_from) is None:
            return None
        if seeds or (seeds_from and focus_from):
            raise InputError("Give only one of: seeds, --seeds-from and --focus-from.")
        rows = self._graph.store().query(cypher, {}, timeout=_SELECTION_SECONDS)
        if seeds_from:
            return Selection(cypher, seeds=selection.seeds_in(rows))
        return Selection(cypher, documents=selection.documents_in(rows, Corpus(self._folder)))

    def _scores(self, snapshot: Snapshot) -> TermScores:
        return TermScores(self._builds.derived, snapshot)
