"""The stages of a build that learn. In an update each keeps what the last build learnt, and adds what is new."""

from concurrent.futures import Future
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.service.build.stages import entries_table
from termweave.service.build.update import Update
from termweave.service.compute.arrays import Floats, Ints, Matrix
from termweave.service.compute.linear import unit
from termweave.service.compute.parallel import INLINE, Pool
from termweave.service.graph.communities import communities, extended, ties
from termweave.service.storage.settings import Settings
from termweave.service.text.terms import Vocabulary
from termweave.service.vectors import positions, views, word2vec
from termweave.service.vectors.neighbours import nearest
from termweave.service.vectors.walk import Walk, neighbour_count
from termweave.service.vectors.word2vec import Lesson, Vectors

SIMILAR_TERMS = 10
_EXACT_TERMS = 30_000


def start_word2vec(vocabulary: Vocabulary, settings: Settings, update: Update | None, pool: Pool) -> Future[Vectors]:
    """Have a worker train the vectors. An update trains those of the new entries, on the text around them."""
    train = partial(word2vec.train, dimensions=settings.dimensions, epochs=settings.epochs)
    lesson = Lesson(vocabulary.content, vocabulary.content_offsets, vocabulary.frequencies)
    if update is None:
        return pool.executor.submit(train, lesson)
    is_new, earlier = update.entries.is_new, update.earlier.vectors
    rows = update.entries.rows[~is_new]
    words, contexts = earlier.words[rows], earlier.contexts[rows]
    if not is_new.any():
        return INLINE.executor.submit(Vectors, words, contexts)
    return pool.executor.submit(train, word2vec.around(lesson, is_new), known=(~is_new, Vectors(words, contexts)))


def similar_terms(vectors: Vectors, terms: int, update: Update | None) -> pl.DataFrame:
    """Return the nearest terms to each by Word2Vec. In an update, an old term keeps those of its own that remain."""
    wanted = update.terms.is_new if update else None
    similar = nearest(unit(vectors.words[:terms]), SIMILAR_TERMS, wanted=wanted, exact_up_to=_EXACT_TERMS)
    found = entries_table(similar, "similarity").with_columns(pl.col("similarity").cast(pl.Float64).round(6))
    if update is None:
        return found
    sources, targets, values = (column.to_numpy() for column in update.earlier.files.table("similar"))
    earlier = csr_array((values, (sources, targets)), shape=(len(update.earlier.terms),) * 2)
    carried = entries_table(update.terms.carry_links(earlier), "similarity")
    return pl.concat([found, carried.cast(found.schema)]).sort("source", "target")


def term_communities(associated: Matrix, update: Update | None) -> tuple[Ints, Floats]:
    """Return each term's community, and its ties there. In an update, an old term keeps its number."""
    if update is None:
        community = communities(associated)
    else:
        earlier = update.earlier.terms["community"].to_numpy()
        community = extended(associated, update.terms.carry(earlier), update.terms.is_new, int(earlier.max()) + 1)
    return community, ties(associated, community)


def term_graph_view(associated: Matrix, entries: int, update: Update | None) -> positions.View:
    """Return where each of the vocabulary's `entries` lies in the graph. `associated` grows to that size."""
    associated.resize((entries, entries))  # type: ignore[arg-type]
    if update is None:
        return positions.by_term_graph(associated)
    return positions.extended_by_term_graph(associated, _carried(update, "graph_axes"))


def word_view(weights: Matrix, update: Update | None) -> positions.View:
    """Return the axes of latent semantic analysis."""
    if update is None:
        return positions.by_words(weights)
    return positions.extended_by_words(weights, _carried(update, "word_axes"))


def passage_graph(
    weights: Matrix, corpus_views: list[positions.View], encoded: Floats | None, update: Update | None
) -> tuple[Floats, Walk]:
    """Return each passage's vector by the corpus alone, and the walk between neighbours in all views together.

    In an update, only the passages without neighbours look for some. The walk follows their links both ways.
    """
    places = positions.place(weights, corpus_views)
    joined, count = views.joined(places, encoded), neighbour_count(len(places))
    if update is None:
        links = nearest(joined, count)
    else:
        links = update.passages.carry_links(update.earlier.files.shares("links"))
        links = csr_array(links + nearest(joined, count, wanted=np.diff(links.indptr) == 0))
    del joined
    return views.corpus_view(places), Walk.along(links)


def _carried(update: Update, axes: str) -> Floats:
    return update.entries.carry(update.earlier.files.array(axes)).astype(np.float32)
