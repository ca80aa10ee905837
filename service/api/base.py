"""What the parts of `Workspace` share."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from termweave.loaders.errors import StoreError
from termweave.service.build.current import CurrentBuild
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.folder import ChangedError, Folder
from termweave.service.sync.graph import Graph

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound="Api")


def retry_on_rebuild(read: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[S, P], R]:
    """Run a read again if the state was replaced or damaged under it, so that readers need no lock."""

    @functools.wraps(read)
    def retrying(self: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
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


class Api:
    """A part of `Workspace`."""

    _folder: Folder
    _builds: CurrentBuild
    _graph: Graph

    def _corpus(self) -> Corpus:
        return Corpus(self._folder)
