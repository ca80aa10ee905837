"""The stages of a build that count. They are exact in an update too."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.service.build.stored import term_weights
from termweave.service.compute.arrays import Floats, Matrix, blocks, document_frequency, offsets_of, owners, tally
from termweave.service.corpus.units import Units
from termweave.service.graph.centrality import eigenvector_centrality
from termweave.service.graph.communities import associations
from termweave.service.graph.cooccurrence import edge_table
from termweave.service.search.index import Index, narrow
from termweave.service.text.sequence import Sequence
from termweave.service.vectors import positions

_TOKENS_AT_ONCE = 8_000_000


def term_graph(weights: Matrix) -> tuple[pl.DataFrame, Matrix, Floats]:
    """Return the edges, the terms' associations, and their centrality."""
    edges = edge_table(weights)
    return edges, associations(edges, weights.shape[0]), eigenvector_centrality(weights)


def term_counts(sequence: Sequence, units: Units, terms: int) -> tuple[pl.DataFrame, Matrix, pl.DataFrame]:
    """Return each document's mentions of terms, those of each group at its first document, and the totals."""
    size = len(units.originals)
    counts = tally(owners(sequence.offsets), sequence.ids, (size, terms))
    mentions = entries_table(counts, "count")
    counts = (tally(units.originals, np.arange(size), (size, size)) @ counts).sorted_indices()
    holding = document_frequency(counts)
    weighted = term_weights(counts, holding, units)
    totals = {"frequency": counts.sum(axis=0), "documents": holding, "tfidf": weighted.sum(axis=0).round(9)}
    return mentions, narrow(counts), pl.DataFrame(totals)


def passage_terms(index: Index, entries: pl.DataFrame, units: Units) -> tuple[Matrix, Matrix]:
    """Return entries by passages, with 1 where `search` finds one in the other, and the passages' TF-IDF."""
    texts, passages = entries["text"].to_list(), len(units.lengths)
    is_whole = np.diff(units.group_offsets) == 1
    whole = tally(units.independent[is_whole], units.group_offsets[:-1][is_whole], (index.documents, passages))
    counts: Matrix = index.count(texts) @ whole
    long = units.independent[~is_whole]
    for first, last in blocks(offsets_of(np.diff(index.tokens.offsets)[long]), _TOKENS_AT_ONCE):
        found = index.locate(texts, long[first:last])
        holding = units.passages_at(found.starts, index.tokens.document_of(found.starts))
        counts = counts + tally(found.phrases, holding, counts.shape)
    counts.sort_indices()
    postings = csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape)
    return postings, positions.weigh(counts, (entries["share"] * entries["usable"]).to_numpy())


def entries_table(matrix: Matrix, name: str) -> pl.DataFrame:
    """Return a row for each entry of a matrix: `source`, `target`, and its value under `name`."""
    return pl.DataFrame({"source": owners(matrix.indptr), "target": matrix.indices, name: matrix.data})
