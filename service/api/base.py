"""What the parts of `Workspace` share."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from termweave.loaders.errors import StoreError
from termweave.service.api.state import State
from termweave.service.corpus.stored import Corpus

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound="Api")


def whole(read: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[S, P], R]:
    """Run a read again if another process replaced the state under it, so that readers need no lock."""

    @functools.wraps(read)
    def retrying(self: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
        while True:
            before = self._state.folder.manifest()
            try:
                return read(self, *args, **kwargs)
            except (FileNotFoundError, StoreError):
                if self._state.folder.manifest() == before:
                    raise

    return retrying


class Api:
    """A part of `Workspace`."""

    _state: State

    def _corpus(self) -> Corpus:
        return Corpus(self._state.folder, self._state.folder.manifest())
