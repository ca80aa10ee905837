"""One whole state of a workspace, for the analyses to read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Ints, Mask, index_in
from termweave.service.corpus.stored import Corpus


@dataclass(frozen=True)
class Snapshot:
    """The documents, their build, and the terms that the graph store holds."""

    corpus: Corpus
    build: Build
    stored_terms: pl.DataFrame
    """The `text` and `eigenvector` of the terms that are not excluded."""

    def by_term(self, texts: pl.Series, values: pl.Series) -> Floats:
        """Put the `values` of some terms in the order of the build's, with -inf for the others."""
        at = index_in(texts, self.build.terms["text"])
        scores = np.full(len(self.build.terms), -np.inf)
        scores[at[at >= 0]] = values.to_numpy()[at >= 0]
        return scores

    @cached_property
    def centrality(self) -> Floats:
        """Each term's whole-graph centrality in the store; -inf if it is excluded there."""
        return self.by_term(self.stored_terms["text"], self.stored_terms["eigenvector"])

    @cached_property
    def allowed(self) -> Mask:
        """Which terms may appear in results."""
        return self.centrality > -np.inf

    @cached_property
    def banned(self) -> Mask:
        """Which entries of the vocabulary are excluded terms, or would match the same text as one."""
        signatures = self.build.signatures
        return signatures.is_in(signatures.gather(np.flatnonzero(~self.allowed)).implode()).to_numpy()

    @cached_property
    def copies(self) -> Ints:
        """How many occurrences each document has: the rows that `search` gives for it."""
        return np.bincount(self.corpus.columns()["document"].to_numpy())
