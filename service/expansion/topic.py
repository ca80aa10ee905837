"""A spec applied to a snapshot: which documents and terms it is about."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.loaders.errors import InputError
from termweave.service.analysis import rankings
from termweave.service.analysis.focus import entries_of, make_focus
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, index_in, tally
from termweave.service.compute.linear import dots
from termweave.service.compute.weighting import bm25_saturation
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import feedback
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.relevance import Recipe, Relevance, estimate, nearness
from termweave.service.expansion.spec import ExpansionSpec

_RULED_OUT = -20.0


def judged_documents(corpus: Corpus, spec: ExpansionSpec) -> tuple[Ints, Mask]:
    """Return the numbers of the judged documents that the corpus still holds, oldest first, and which are accepted."""
    judged = [item for item in spec.judgements if item.kind == "document"]
    hashes = pl.Series([item.hash for item in judged], dtype=pl.String)
    at: Ints = index_in(hashes, corpus.documents["hash"]) if judged else np.empty(0, int)
    return at[at >= 0], np.array([item.accepted for item in judged], bool)[at >= 0]


class Topic:
    """Arrays here are over the nodes of the document graph, or over the vocabulary."""

    def __init__(self, snapshot: Snapshot, spec: ExpansionSpec, recipe: Recipe | None = None) -> None:
        self.snapshot, self.build, self.spec = snapshot, snapshot.build, spec
        self.focus = make_focus(snapshot.build, spec.seeds, spec.exclude)
        self.proposals: list[Proposal] | None = None
        """The spec's queries, once they have been worked out."""
        self._recipe = recipe or Recipe()

    def holders(self, phrases: Sequence[str]) -> Matrix:
        """Return phrases by nodes: 1 where any document of the node holds the phrase."""
        phrase, document = self.build.index.count(phrases).nonzero()
        return (tally(phrase, self.build.node_of[document], (len(phrases), len(self.build.independent))) > 0).astype(
            np.float32
        )

    def nodes(self, documents: Mask) -> Mask:
        """Tell which nodes have any of `documents`."""
        return np.bincount(self.build.node_of[documents], minlength=len(self.build.independent)) > 0

    @cached_property
    def accepted_terms(self) -> list[str]:
        """Those that the analyst accepted, less those that are excluded, are stop words or have no document left."""
        build, terms = self.build, self.spec.judged_terms(accepted=True)
        if not terms:
            return []
        signatures = build.index.signatures(terms)
        stop_words = build.index.signatures([line for line in build.settings.stop_words if not line.startswith("!")])
        is_barred = signatures.is_in(pl.concat([build.signatures.filter(self.snapshot.banned), stop_words]).implode())
        is_held = build.index.count(terms) @ (~self.focus.excluded).astype(int) > 0
        return list(compress(terms, is_held & ~is_barred.to_numpy()))

    @cached_property
    def rejected(self) -> Mask:
        """Which entries are rejected or excluded."""
        rejected = self.snapshot.banned | self.focus.silenced
        rejected[entries_of(self.build, self.spec.judged_terms(accepted=False))] = True
        return rejected

    @cached_property
    def usable(self) -> Mask:
        """Which entries may be anchors and make queries."""
        usable = self.build.usable & ~self.rejected
        usable[entries_of(self.build, [*self.focus.seeds, *self.focus.exclude])] = False
        return usable

    @cached_property
    def near(self) -> Floats:
        """Each entry's `nearness`, by Word2Vec, to the seed that it is nearest to."""
        units = self.build.centred_vectors
        directions = (
            rankings.direction(self.snapshot, self.focus, units, entries_of(self.build, phrases))
            for phrases in self._origins
        )
        near: Floats = np.max([nearness(dots(units, direction), self.usable) for direction in directions], axis=0)
        return near

    @cached_property
    def _origins(self) -> list[list[str]]:
        """Each seed, and then the accepted terms together as one more."""
        return [*([seed] for seed in self.focus.seeds), *([self.accepted_terms] if self.accepted_terms else [])]

    @cached_property
    def verdicts(self) -> feedback.Verdicts:
        """The judged documents that the corpus still holds. Near-duplicates that are judged alike count once."""
        documents, accepted = judged_documents(self.snapshot.corpus, self.spec)
        nodes, verdicts = np.unique([self.build.node_of[documents], accepted], axis=1)
        return feedback.Verdicts(nodes, verdicts.astype(bool))

    @cached_property
    def prior(self) -> Relevance:
        """Relevance before the verdicts on documents."""
        if not self.focus.seeds:
            raise InputError("This needs a seed: a word or phrase that marks what you are after.")
        seeds = [weights for weights in map(self._emphasis, self._origins) if weights.any()]
        excluded = self.nodes(self.focus.excluded) & ~np.any(seeds, axis=0)
        graph = self.build.document_graph
        return estimate(graph, seeds=seeds, excluded=excluded, usable=self.usable, near=self.near, recipe=self._recipe)

    def _emphasis(self, phrases: list[str]) -> Floats:
        """Weigh each node: a short document that keeps using a seed says more than a long one that mentions it."""
        index = self.build.index
        counts, lengths = index.count(phrases).sum(axis=0), np.diff(index.tokens.offsets)
        saturated = bm25_saturation(counts, lengths / max(np.median(lengths), 1), k1=3, b=0.75)
        emphasis = np.zeros(len(self.build.independent))
        np.maximum.at(emphasis, self.build.node_of, saturated * ~self.focus.excluded)
        return emphasis

    @property
    def anchors(self) -> list[str]:
        """The terms that mark the topic best, after the seeds."""
        return self.build.vocabulary.gather(self.prior.anchors).to_list()

    @cached_property
    def logits(self) -> Floats:
        """The log-odds that each node is relevant."""
        if not len(self.verdicts.nodes):
            return self.prior.logits
        return feedback.correct(self.build.document_graph, self.prior, self.verdicts, self.usable)

    @cached_property
    def relevance(self) -> Floats:
        """The chance that each document is relevant. Its own verdict outweighs one on a near-duplicate."""
        logits = self.logits[self.build.node_of]
        documents, accepted = judged_documents(self.snapshot.corpus, self.spec)
        logits[documents] = np.where(accepted, feedback.CERTAIN, -feedback.CERTAIN)
        chances: Floats = expit(np.where(self.focus.excluded, _RULED_OUT, logits))
        return chances

    def precision(self, documents: Mask) -> float:
        """Estimate the relevant share of `documents`, counting near-duplicates once."""
        nodes = self.nodes(documents)
        return float(expit(self.logits[nodes]).mean()) if nodes.any() else 0.0
