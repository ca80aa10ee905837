"""Steer, replay and compare named expansions."""

from collections.abc import Iterable, Sequence
from typing import get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.api.base import whole
from termweave.service.api.expansions import Expansions
from termweave.service.expansion import runs as jobs
from termweave.service.expansion import saved
from termweave.service.expansion.spec import Kind
from termweave.service.review import judging
from termweave.service.storage.settings import require_at_least, require_choice


class Jobs(Expansions):
    """A part of `Workspace`."""

    @whole
    def judge(
        self, name: str, verdicts: Iterable[tuple[Kind, str, bool]], *, author: str | None = None
    ) -> pl.DataFrame:
        """Record verdicts such as `("term", "escrow", True)` or `("document", id, False)`, all of them or none.

        They steer the expansion's next run. The author defaults to the login name.
        """
        corpus, build = self._state.built()
        with saved.editing(self._state.folder, name) as expansion:
            return judging.table(judging.record(expansion, corpus, build, verdicts, author))

    def undo(self, name: str, numbers: Sequence[int] = (), *, author: str | None = None) -> pl.DataFrame:
        """Withdraw judgements by number, or else the last one. They stay in the history."""
        with saved.editing(self._state.folder, name) as expansion:
            return judging.table(judging.undo(expansion, numbers, author))

    def judgements(self, name: str, *, history: bool = False) -> pl.DataFrame:
        """List the judgements in force or, with `history`, also those undone or overruled."""
        expansion = saved.load(self._state.folder, name)
        return judging.table(expansion.judgements if history else expansion.in_force())

    @whole
    def next_to_judge(self, name: str, *, kind: Kind = "document", top: int = 1) -> pl.DataFrame:
        """Return the documents, or the terms, on which a verdict would teach the most."""
        require_choice("kind", kind, get_args(Kind))
        require_at_least("top", top, 0)
        return (judging.next_terms if kind == "term" else judging.next_documents)(self._topic((), name), top)

    def expansions(self) -> pl.DataFrame:
        """List every saved run."""
        folder = self._state.folder
        return jobs.summary([saved.load(folder, name) for name in saved.names(folder)], folder.manifest().corpus)

    @whole
    def replay(self, name: str) -> pl.DataFrame:
        """Compute the run `name` or `name@number` again. It is an error unless every row comes out the same."""
        return jobs.replay(saved.find_run(self._state.folder, name), self._state.snapshot())

    def compare(self, name: str, earlier: str | None = None) -> pl.DataFrame:
        """List the terms that are new in a run, gone from it or kept, against `earlier` or else the run before it."""
        folder = self._state.folder
        *before, run = saved.runs_up_to(folder, name)
        if earlier is not None:
            return jobs.compare(saved.find_run(folder, earlier), run)
        if not before:
            raise InputError(f"{name} has no earlier run. Name another expansion to compare it with.")
        return jobs.compare(before[-1], run)

    def delete_expansion(self, name: str) -> None:
        """Delete a named expansion, with its runs and judgements."""
        folder = self._state.folder
        with folder.writing():
            saved.load(folder, name)
            saved.path_of(folder, name).unlink()
        self._state.publish()
