"""One whole state of a workspace, for the analyses to read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from termweave.loaders.stores.statements import Statements
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, index_in
from termweave.service.corpus.stored import Corpus


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The documents, their build, and what analysts have stated about its terms."""

    corpus: Corpus
    plain_build: Build
    statements: Statements = field(default_factory=Statements)
    stored_centrality: Callable[[], Floats | None] | None = None
    """Fetches the scores that a server holds for this build, which count the analysts' own edges too."""

    @cached_property
    def build(self) -> Build:
        """The build, with the terms that are the same counted as one."""
        if not self.statements.groups:
            return self.plain_build
        from termweave.service.build.merged import MergedBuild

        return MergedBuild(self.plain_build, self.statements)

    @cached_property
    def allowed(self) -> Mask:
        """Which terms may appear in results: not the excluded ones, nor those that count as another."""
        terms = self.plain_build.terms
        return np.asarray(self.statements.counted_as(terms) == np.arange(len(terms)))

    @cached_property
    def centrality(self) -> Floats:
        """Each term's centrality in the graph of the allowed terms; -inf if it is not one."""
        if self.stored_centrality and (stored := self.stored_centrality()) is not None:
            return stored
        if self.allowed.all():
            return self.build.terms["eigenvector"].to_numpy()
        from termweave.service.graph.centrality import eigenvector_centrality
        from termweave.service.graph.cooccurrence import adjacency

        weights = adjacency(self.build.edges_among(self.allowed), len(self.allowed))
        return np.where(self.allowed, eigenvector_centrality(weights), -np.inf)

    @cached_property
    def banned(self) -> Mask:
        """Which entries of the vocabulary are excluded, or would match the same text as an excluded word."""
        banned = np.zeros(len(self.build.vocabulary), bool)
        banned[self.build.entries_of(self.statements.excluded)] = True
        return banned

    def unrelated_to(self, seeds: tuple[str, ...]) -> tuple[str, ...]:
        """Return the words to keep out of the expansions of these seeds, however they are spelt."""
        stated = sorted({word for link in self.statements.of_kind("unrelated_to") for word in link.words})
        if not stated or not seeds:
            return ()
        signatures = self.build.index.signatures
        is_seed = signatures(stated).is_in(signatures(seeds).implode())
        return self.statements.unrelated_to(pl.Series(stated).filter(is_seed))


def by_term(build: Build, texts: pl.Series, values: pl.Series) -> Floats:
    """Put the `values` of some terms in the order of the build's, with -inf for the others."""
    at = index_in(texts, build.terms["text"])
    scores = np.full(len(build.terms), -np.inf)
    scores[at[at >= 0]] = values.to_numpy()[at >= 0]
    return scores
