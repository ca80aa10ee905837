"""The single rankings. Each gives every term a score, or -inf if the term is not ranked."""

import numpy as np

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import Focus, sequence_of, term_counts
from termweave.service.build.snapshot import Snapshot
from termweave.service.compute.arrays import Floats, Ints, Mask, document_frequency
from termweave.service.compute.linear import dots, unit
from termweave.service.graph.cooccurrence import cooccurrence
from termweave.service.graph.scores import jlh as jlh_score


def tfidf(snapshot: Snapshot, focus: Focus) -> Floats:
    """Each term's TF-IDF weights, summed over the focus."""
    scores = snapshot.build.tfidf[focus.groups].sum(axis=0)
    return np.where(_ranked(snapshot, focus) & (scores > 0), scores.round(9), -np.inf)


def eigenvector(snapshot: Snapshot, focus: Focus) -> Floats:
    """Centrality in the co-occurrence graph of the focus. For the whole corpus, it comes from the graph store."""
    from termweave.service.graph.centrality import eigenvector_centrality

    build = snapshot.build
    if not focus.seeds and not focus.exclude:
        return snapshot.centrality
    sequence = sequence_of(build, focus.groups)
    weights = cooccurrence(sequence, len(build.terms), scope=build.settings.scope, window=build.settings.window)
    present = np.flatnonzero(_ranked(snapshot, focus) & (np.bincount(sequence.ids, minlength=len(build.terms)) > 0))
    scores = np.full(len(build.terms), -np.inf)
    scores[present] = eigenvector_centrality(weights[present][:, present])
    return scores


def word2vec(snapshot: Snapshot, focus: Focus) -> Floats:
    """Cosine similarity to `direction`. The seeds themselves are left out."""
    units = unit(snapshot.build.vectors.words)
    scores = dots(units, direction(snapshot, focus, units, focus.entries)).astype(float).round(6)
    scores[focus.entries] = -np.inf
    return np.where(_ranked(snapshot, focus), scores[: len(snapshot.allowed)], -np.inf)


def jlh(snapshot: Snapshot, focus: Focus) -> Floats:
    """How much commoner each term is in the focus than in the corpus."""
    if not focus.seeds:
        raise InputError("JLH compares the documents of a seed with the whole corpus. Give it a --seed.")
    build = snapshot.build
    in_focus = document_frequency(build.tfidf[focus.groups])
    in_corpus = term_counts(build, focus.excluded)["documents"].to_numpy()
    scores = jlh_score(in_focus, len(focus.groups), in_corpus, len(np.unique(build.originals[~focus.excluded])))
    return np.where(_ranked(snapshot, focus) & (scores > 0), scores, -np.inf)


def direction(snapshot: Snapshot, focus: Focus, units: Floats, entries: Ints) -> Floats:
    """Return the mean of the seeds' unit vectors or, if they have no `entries`, of the focus's terms by TF-IDF."""
    if len(entries):
        return unit(units[entries].sum(axis=0))
    weights = np.maximum(tfidf(snapshot, focus), 0)
    return unit(dots(units[: len(weights)].T, weights.astype(np.float32)))


def _ranked(snapshot: Snapshot, focus: Focus) -> Mask:
    return snapshot.allowed & ~focus.silenced[: len(snapshot.allowed)]


RANKINGS = {"eigenvector": eigenvector, "tfidf": tfidf, "word2vec": word2vec, "jlh": jlh}
