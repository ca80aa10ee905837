"""What an analyst has said, applied to a snapshot: which documents and terms it is about."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.loaders.errors import InputError
from termweave.service.analysis import rankings
from termweave.service.analysis.focus import Focus, entries_of, make_focus
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Ints, Mask, index_in
from termweave.service.compute.linear import dots
from termweave.service.compute.weighting import bm25_saturation
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import feedback
from termweave.service.expansion.relevance import Relevance, estimate, nearness
from termweave.service.expansion.spec import ExpansionSpec

_RULED_OUT = -20.0


@dataclass(frozen=True)
class Estimate:
    """How relevant things are. Arrays are over the vocabulary, the groups or the documents."""

    near: Floats
    """Each entry's `nearness`, by Word2Vec, to the seed that it is nearest to."""
    prior: Relevance
    """Before the verdicts on documents."""
    anchors: list[str]
    judged: Ints
    logits: Floats
    """The log-odds that each group is relevant."""
    relevance: Floats
    """The chance that each document is relevant."""


@dataclass(frozen=True, eq=False)
class Topic:
    """See `find_topic`."""

    snapshot: Snapshot
    build: Build
    spec: ExpansionSpec
    focus: Focus
    accepted_terms: list[str]
    rejected: Mask
    """Which entries of the vocabulary are rejected or excluded."""
    usable: Mask
    """Which may be anchors and make queries."""
    _estimate: Estimate | None

    @property
    def estimate(self) -> Estimate:
        """Only a topic with seeds has one."""
        if self._estimate is None:
            raise InputError("This needs a seed: a word or phrase that marks what you are after.")
        return self._estimate

    def precision(self, documents: Mask) -> float:
        """Estimate the relevant share of `documents`, counting near-duplicates once."""
        groups = self.build.units.groups(documents)
        return float(expit(self.estimate.logits[groups]).mean()) if groups.any() else 0.0


def find_topic(snapshot: Snapshot, spec: ExpansionSpec) -> Topic:
    """Estimate how relevant each document is, by the steps of docs/models.md."""
    build, units = snapshot.build, snapshot.build.units
    focus = make_focus(build, spec.seeds, spec.exclude)
    accepted_terms = _accepted_terms(snapshot, spec, focus)
    rejected = snapshot.banned | focus.silenced
    rejected[entries_of(build, spec.judged_terms(accepted=False))] = True
    usable = build.usable & ~rejected
    usable[entries_of(build, [*focus.seeds, *focus.exclude])] = False
    if not focus.seeds:
        return Topic(snapshot, build, spec, focus, accepted_terms, rejected, usable, None)

    origins = [*([seed] for seed in focus.seeds), *([accepted_terms] if accepted_terms else [])]
    near = np.max([_nearness(snapshot, focus, phrases, usable) for phrases in origins], axis=0)
    seeds = [weights for phrases in origins if (weights := _emphasis(build, focus, phrases)).any()]
    excluded = units.groups(focus.excluded) & ~np.any(seeds, axis=0)
    prior = estimate(build.document_graph, seeds=seeds, excluded=excluded, usable=usable, near=near)

    documents, accepted = judged_documents(snapshot.corpus, spec)
    judged, verdicts = np.unique([units.group_of[documents], accepted], axis=1)
    logits = prior.logits
    if len(judged):
        logits = feedback.correct(build.document_graph, prior, judged, verdicts.astype(bool), usable)
    by_document = logits[units.group_of]
    by_document[documents] = np.where(accepted, feedback.CERTAIN, -feedback.CERTAIN)
    relevance = expit(np.where(focus.excluded, _RULED_OUT, by_document))
    found = Estimate(near, prior, build.vocabulary.gather(prior.anchors).to_list(), judged, logits, relevance)
    return Topic(snapshot, build, spec, focus, accepted_terms, rejected, usable, found)


def judged_documents(corpus: Corpus, spec: ExpansionSpec) -> tuple[Ints, Mask]:
    """Return the numbers of the judged documents that the corpus still holds, oldest first, and which are accepted."""
    judged = [item for item in spec.judgements if item.kind == "document"]
    hashes = pl.Series([item.hash for item in judged], dtype=pl.String)
    at: Ints = index_in(hashes, corpus.documents["hash"]) if judged else np.empty(0, int)
    return at[at >= 0], np.array([item.accepted for item in judged], bool)[at >= 0]


def _accepted_terms(snapshot: Snapshot, spec: ExpansionSpec, focus: Focus) -> list[str]:
    """Return the accepted terms, less those that are excluded, are stop words or have no document left."""
    build, terms = snapshot.build, spec.judged_terms(accepted=True)
    if not terms:
        return []
    stop_words = build.index.signatures([line for line in build.settings.stop_words if not line.startswith("!")])
    barred = pl.concat([build.signatures.filter(snapshot.banned), stop_words])
    is_barred = build.index.signatures(terms).is_in(barred.implode()).to_numpy()
    is_held = build.index.count(terms) @ (~focus.excluded).astype(int) > 0
    return list(compress(terms, is_held & ~is_barred))


def _nearness(snapshot: Snapshot, focus: Focus, phrases: list[str], usable: Mask) -> Floats:
    vectors = snapshot.build.centred_vectors
    direction = rankings.direction(snapshot, focus, vectors, entries_of(snapshot.build, phrases))
    return nearness(dots(vectors, direction), usable)


def _emphasis(build: Build, focus: Focus, phrases: list[str]) -> Floats:
    """Weigh each group: a short document that keeps using a seed says more than a long one that mentions it."""
    counts, lengths = build.index.count(phrases).sum(axis=0), np.diff(build.index.tokens.offsets)
    saturated = bm25_saturation(counts, lengths / max(np.median(lengths), 1), k1=3, b=0.75)
    emphasis = np.zeros(len(build.units.independent))
    np.maximum.at(emphasis, build.units.group_of, saturated * ~focus.excluded)
    return emphasis
