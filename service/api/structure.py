"""The shape of the term network."""

from collections.abc import Sequence
from typing import get_args

import polars as pl

from termweave.service.analysis.names import describe
from termweave.service.analysis.network import DRAWN, Network, drawing
from termweave.service.analysis.options import StructureMethod
from termweave.service.api.base import Api, whole
from termweave.service.storage.settings import require_at_least, require_choice
from termweave.service.sync.overlay import TermScores


class Structure(Api):
    """A part of `Workspace`."""

    @whole
    def network(self, terms: Sequence[str] = (), *, top: int = DRAWN) -> Network:
        """Return `nodes` and `edges` for a readable drawing, with fewer than three edges for each node.

        The nodes are those of `terms` that the graph has, then their strongest associates up to `top` nodes in all.
        Without `terms` they are the main terms of each community.
        """
        require_at_least("top", top, 0)
        return drawing(self._state.snapshot(), [terms] if isinstance(terms, str) else terms, top)

    @whole
    def communities(self, *, top: int = 20) -> pl.DataFrame:
        """List the `top` largest communities: `community`, `name`, `size`, and its ten main `terms`."""
        require_at_least("top", top, 0)
        snapshot = self._state.snapshot()
        return describe(snapshot.build, snapshot.allowed)[: top or None]

    @whole
    def structure_scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return the `text` and `score` of each term that is not excluded, by PageRank or betweenness, best first.

        The scores are computed when first asked for, kept until the next build, and written to the Term nodes.
        """
        require_choice("method", method, get_args(StructureMethod))
        snapshot = self._state.snapshot()
        scores = TermScores(self._state.derived, snapshot.build, snapshot.allowed).scores(method)
        self._state.publish()
        return scores.sort("score", "text", descending=[True, False])
