"""Steer, replay and compare named expansions."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.api.base import retry_on_rebuild
from termweave.service.api.expansions import Expansions
from termweave.service.expansion import runs, saved
from termweave.service.expansion.spec import Kind
from termweave.service.review import judging
from termweave.service.storage.folder import BusyError
from termweave.service.storage.settings import require_at_least, require_choice


class Jobs(Expansions):
    """A part of `Workspace`."""

    def judge(
        self, name: str, verdicts: Iterable[tuple[Kind, str, bool]], *, author: str | None = None
    ) -> pl.DataFrame:
        """Record verdicts such as `("term", "escrow", True)` or `("document", id, False)`, all of them or none.

        They steer the expansion's next run. The author defaults to the login name.
        """
        return self._judge(name, list(verdicts), author)

    @retry_on_rebuild
    def _judge(self, name: str, verdicts: list[tuple[Kind, str, bool]], author: str | None) -> pl.DataFrame:
        if any(kind == "term" for kind, _, _ in verdicts) and not self._builds.ready():
            with suppress(BusyError):
                self._builds.make({}, wait=False)
        corpus, build = self._builds.ready() or (self._corpus(), None)
        return judging.table(judging.record(corpus, build, name, verdicts, author))

    def undo(self, name: str, numbers: Sequence[int] = (), *, author: str | None = None) -> pl.DataFrame:
        """Withdraw judgements by number, or else the last one. They stay in the history."""
        return judging.table(judging.undo(self._folder, name, numbers, author))

    def judgements(self, name: str, *, history: bool = False) -> pl.DataFrame:
        """List the judgements in force or, with `history`, also those undone or overruled."""
        expansion = saved.load(self._folder, name)
        return judging.table(expansion.judgements if history else expansion.in_force())

    @retry_on_rebuild
    def next_to_judge(self, name: str, *, kind: Kind = "document", top: int = 1) -> pl.DataFrame:
        """Return the documents, or the terms, on which a verdict would teach the most."""
        require_choice("kind", kind, get_args(Kind))
        require_at_least("top", top, 0)
        return (judging.next_terms if kind == "term" else judging.next_documents)(self._topic((), name), top)

    def expansions(self) -> pl.DataFrame:
        """List every saved run."""
        folder = self._folder
        return runs.summary([saved.load(folder, name) for name in saved.names(folder)], folder.manifest())

    @retry_on_rebuild
    def replay(self, name: str) -> pl.DataFrame:
        """Compute the run `name` or `name@number` again. It is an error unless every row comes out the same."""
        return runs.replay(saved.find_run(self._folder, name), self._graph.snapshot())

    def compare(self, name: str, earlier: str | None = None) -> pl.DataFrame:
        """List the terms that are new in a run, gone from it or kept, against `earlier` or else the run before it."""
        folder = self._folder
        *before, run = saved.runs_up_to(folder, name)
        if earlier is not None:
            return runs.compare(saved.find_run(folder, earlier), run)
        if not before:
            raise InputError(f"{name} has no earlier run. Name another expansion to compare it with.")
        return runs.compare(before[-1], run)

    def delete_expansion(self, name: str) -> None:
        """Delete a named expansion, with its runs and judgements."""
        saved.delete(self._folder, name)
        self._graph.publish()
