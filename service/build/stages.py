"""The stages of a build that follow the reading of its text."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Matrix, document_frequency, owners, tally
from termweave.service.compute.linear import unit
from termweave.service.compute.weighting import idf, tfidf
from termweave.service.corpus.units import Units
from termweave.service.graph.centrality import eigenvector_centrality
from termweave.service.graph.communities import associations, communities, ties
from termweave.service.graph.cooccurrence import edge_table
from termweave.service.search.index import Index
from termweave.service.text.sequence import Sequence
from termweave.service.vectors import documents
from termweave.service.vectors.neighbours import nearest
from termweave.service.vectors.word2vec import Vectors

SIMILAR_TERMS = 10
_EXACT_TERMS = 30_000


def term_graph(weights: Matrix, entries: int) -> tuple[pl.DataFrame, pl.DataFrame, documents.View]:
    """Return the edges, each term's scores, and where each of the vocabulary's `entries` lies in the graph."""
    edges = edge_table(weights)
    associated = associations(edges, weights.shape[0])
    community = communities(associated)
    scores = {
        "eigenvector": eigenvector_centrality(weights),
        "community": community,
        "ties": ties(associated, community),
    }
    associated.resize((entries, entries))  # type: ignore[arg-type]
    return edges, pl.DataFrame(scores), documents.by_term_graph(associated)


def term_counts(sequence: Sequence, units: Units, terms: int) -> tuple[pl.DataFrame, Matrix, pl.DataFrame]:
    """Return each document's mentions of terms, the TF-IDF of each group at its first document, and the totals."""
    size = len(units.originals)
    counts = tally(owners(sequence.offsets), sequence.ids, (size, terms))
    mentions = _entries(counts, "count")
    counts = (tally(units.originals, np.arange(size), (size, size)) @ counts).sorted_indices()
    holding = document_frequency(counts)
    weighted = tfidf(counts, idf(holding, len(units.independent)), sublinear=False).sorted_indices()
    totals = {"frequency": counts.sum(axis=0), "documents": holding, "tfidf": weighted.sum(axis=0).round(9)}
    return mentions, weighted, pl.DataFrame(totals)


def document_graph(
    index: Index, entries: pl.DataFrame, units: Units, term_view: documents.View
) -> documents.DocumentGraph:
    """Place and join the independent documents."""
    counts = index.count(entries["text"].to_list())[:, units.independent]
    postings = csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape)
    weights = documents.weigh(counts, (entries["share"] * entries["usable"]).to_numpy())
    del index, counts
    positions = documents.place(weights, [documents.by_words(weights), term_view])
    del weights
    return documents.DocumentGraph(postings, positions.astype(np.float16), documents.join(positions))


def similar_terms(vectors: Vectors, terms: int) -> pl.DataFrame:
    """Return the nearest terms to each by Word2Vec."""
    similar = nearest(unit(vectors.words[:terms]), SIMILAR_TERMS, exact_up_to=_EXACT_TERMS)
    return _entries(similar, "similarity").with_columns(pl.col("similarity").cast(pl.Float64).round(6))


def _entries(matrix: Matrix, name: str) -> pl.DataFrame:
    return pl.DataFrame({"source": owners(matrix.indptr), "target": matrix.indices, name: matrix.data})
