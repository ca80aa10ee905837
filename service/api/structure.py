"""The shape of the term network."""

from collections.abc import Sequence
from typing import get_args

import polars as pl

from termweave.service.analysis.names import describe
from termweave.service.analysis.network import DRAWN, Network, drawing
from termweave.service.analysis.term_scores import TermScores
from termweave.service.api.base import Api, retry_on_rebuild
from termweave.service.graph.options import StructureMethod
from termweave.service.storage.settings import require_at_least, require_choice


class Structure(Api):
    """A part of `Workspace`."""

    @retry_on_rebuild
    def network(self, terms: Sequence[str] = (), *, top: int = DRAWN, exclude: Sequence[str] = ()) -> Network:
        """Return `nodes` and `edges` for a readable drawing, with fewer than three edges for each node.

        The nodes are those of `terms` that the graph has, then their strongest associates up to `top` nodes in all.
        Without `terms` they are the main terms of each community.
        Documents that hold one of `exclude` count for nothing.
        """
        require_at_least("top", top, 0)
        return drawing(self._graph.snapshot(), [terms] if isinstance(terms, str) else terms, top, exclude)

    @retry_on_rebuild
    def communities(self, *, top: int = 20) -> pl.DataFrame:
        """List the `top` largest communities: `community`, `name`, `size`, and its ten main `terms`."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        return describe(snapshot.build, snapshot.allowed)[: top or None]

    @retry_on_rebuild
    def structure_scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return the `text` and `score` of each term that is not excluded, by PageRank or betweenness, best first.

        The scores are computed when first asked for, kept until the next build, and written to the Term nodes.
        """
        require_choice("method", method, get_args(StructureMethod))
        snapshot = self._graph.snapshot()
        scores = TermScores(self._builds.derived, snapshot.build, snapshot.allowed).scores(method)
        self._graph.publish()
        return scores.sort("score", "text", descending=[True, False])
