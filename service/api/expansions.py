"""Rank terms and expand seeds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast, get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.api.base import Api, whole
from termweave.service.arrays import top as best
from termweave.service.expansion.brief import Brief
from termweave.service.expansion.expand import expand
from termweave.service.expansion.focus import make_focus
from termweave.service.expansion.options import Engine, Method, Model, ModelOptions
from termweave.service.expansion.rankings import RANKINGS
from termweave.service.expansion.topic import Topic
from termweave.service.settings import require_at_least, require_choice
from termweave.service.snapshot import Snapshot
from termweave.service.state import solve

if TYPE_CHECKING:
    pass


class Expansions(Api):
    """A part of `Workspace`."""

    @whole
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

    @whole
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
        return expand(
            Topic(
                self._state.snapshot(),
                Brief(
                    seeds=tuple(seeds),
                    exclude=tuple(exclude),
                    model=cast(Model, str(model)),
                    top=top,
                    options=options or ModelOptions(),
                ),
            )
        )
