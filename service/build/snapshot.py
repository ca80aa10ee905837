"""One whole state of a workspace, for the analyses to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, index_in
from termweave.service.corpus.stored import Corpus


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The documents, their build, and what analysts have excluded in the graph store."""

    corpus: Corpus
    build: Build
    allowed: Mask
    """Which terms may appear in results."""
    stored_centrality: Floats | None = None
    """The scores that a server holds, which count the analysts' own edges too."""

    @classmethod
    def excluding(cls, corpus: Corpus, build: Build, terms: Sequence[str]) -> Self:
        """Make the snapshot in which these terms are excluded."""
        is_excluded = build.terms["text"].is_in(pl.Series(terms, dtype=pl.String).implode())
        return cls(corpus, build, ~is_excluded.to_numpy())

    @cached_property
    def excluded_terms(self) -> list[str]:
        """The texts of the terms that are not allowed."""
        return self.build.terms["text"].filter(~self.allowed).to_list()

    @cached_property
    def centrality(self) -> Floats:
        """Each term's centrality in the graph of the allowed terms; -inf if it is excluded."""
        if self.stored_centrality is not None:
            return self.stored_centrality
        if self.allowed.all():
            return self.build.terms["eigenvector"].to_numpy()
        from termweave.service.graph.centrality import eigenvector_centrality
        from termweave.service.graph.cooccurrence import adjacency

        weights = adjacency(self.build.edges_among(self.allowed), len(self.allowed))
        return np.where(self.allowed, eigenvector_centrality(weights), -np.inf)

    @cached_property
    def banned(self) -> Mask:
        """Which entries of the vocabulary are excluded terms, or would match the same text as one."""
        signatures = self.build.signatures
        return signatures.is_in(signatures.gather(np.flatnonzero(~self.allowed)).implode()).to_numpy()


def by_term(build: Build, texts: pl.Series, values: pl.Series) -> Floats:
    """Put the `values` of some terms in the order of the build's, with -inf for the others."""
    at = index_in(texts, build.terms["text"])
    scores = np.full(len(build.terms), -np.inf)
    scores[at[at >= 0]] = values.to_numpy()[at >= 0]
    return scores
