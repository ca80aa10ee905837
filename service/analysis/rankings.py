"""The single rankings. Each gives every term a score, or -inf if the term is not ranked."""

from typing import get_args

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import Focus, sequence_of, term_counts, weights_of
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, document_frequency, top
from termweave.service.compute.linear import dots, unit
from termweave.service.graph.options import Engine, Method, StructureMethod
from termweave.service.graph.scores import jlh as jlh_score
from termweave.service.storage.settings import require_at_least, require_choice


def check(method: str, engine: str, count: int, *, is_whole_graph: bool) -> None:
    """Refuse the choices of a ranking that do not go together."""
    require_choice("method", method, (*get_args(Method), *get_args(StructureMethod)))
    require_choice("engine", engine, get_args(Engine))
    require_at_least("top", count, 0)
    if engine == "gds" and not (is_whole_graph and method == "eigenvector"):
        raise InputError("--engine gds ranks the whole graph by eigenvector. Leave out --seed, --exclude and --method.")
    if method in get_args(StructureMethod) and not is_whole_graph:
        raise InputError(f"--method {method} ranks the whole graph. Leave out --seed and --exclude.")


def table(build: Build, focus: Focus, scores: Floats, count: int) -> pl.DataFrame:
    """List the top terms by their scores."""
    chosen = top(scores, count)
    terms = term_counts(build, focus.excluded)[chosen]
    return terms.select(pl.col("text").alias("term"), pl.Series("score", scores[chosen]), "documents", "frequency")


def tfidf(snapshot: Snapshot, focus: Focus) -> Floats:
    """Each term's TF-IDF weights, summed over the focus."""
    scores = snapshot.build.tfidf[focus.groups].sum(axis=0)
    return np.where(_ranked(snapshot, focus) & (scores > 0), scores.round(9), -np.inf)


def eigenvector(snapshot: Snapshot, focus: Focus) -> Floats:
    """Centrality in the co-occurrence graph of the focus. For the whole corpus, it comes from the graph store."""
    from termweave.service.graph.centrality import eigenvector_centrality

    build = snapshot.build
    if not focus.is_seeded and not focus.exclude:
        return snapshot.centrality
    sequence = sequence_of(build, focus.groups)
    weights = weights_of(build, sequence)
    present = np.flatnonzero(_ranked(snapshot, focus) & (np.bincount(sequence.ids, minlength=len(build.terms)) > 0))
    scores = np.full(len(build.terms), -np.inf)
    scores[present] = eigenvector_centrality(weights[present][:, present])
    return scores


def word2vec(snapshot: Snapshot, focus: Focus) -> Floats:
    """Cosine similarity to the seeds. The seeds themselves are left out."""
    units = snapshot.build.unit_vectors
    scores = dots(units, _direction(snapshot, focus, units)).astype(float).round(6)
    scores[focus.entries] = -np.inf
    return np.where(_ranked(snapshot, focus), scores[: len(snapshot.allowed)], -np.inf)


def jlh(snapshot: Snapshot, focus: Focus) -> Floats:
    """How much commoner each term is in the focus than in the corpus."""
    if not focus.is_seeded:
        raise InputError("JLH compares the documents of a seed with the whole corpus. Give it a --seed.")
    build = snapshot.build
    in_focus = document_frequency(build.tfidf[focus.groups])
    in_corpus = term_counts(build, focus.excluded)["documents"].to_numpy()
    scores = jlh_score(in_focus, len(focus.groups), in_corpus, len(build.units.originals_of(~focus.excluded)))
    return np.where(_ranked(snapshot, focus) & (scores > 0), scores, -np.inf)


def _direction(snapshot: Snapshot, focus: Focus, units: Floats) -> Floats:
    """Return the mean of the seeds' unit vectors or, if they have none, of the focus's terms by TF-IDF."""
    if len(focus.entries):
        return unit(units[focus.entries].sum(axis=0))
    weights = np.maximum(tfidf(snapshot, focus), 0)
    return unit(dots(units[: len(weights)].T, weights.astype(np.float32)))


def _ranked(snapshot: Snapshot, focus: Focus) -> Mask:
    return snapshot.allowed & ~focus.silenced[: len(snapshot.allowed)]


RANKINGS = {"eigenvector": eigenvector, "tfidf": tfidf, "word2vec": word2vec, "jlh": jlh}
