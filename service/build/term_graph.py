"""The second part of a build: the edges between terms, and each term's scores."""

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import document_frequency, owners, tally
from termweave.service.compute.parallel import Pool
from termweave.service.compute.weighting import idf, tfidf
from termweave.service.graph.centrality import eigenvector_centrality
from termweave.service.graph.communities import associations, communities, ties
from termweave.service.graph.cooccurrence import cooccurrence, edges
from termweave.service.vectors.documents import View, by_term_graph


def write_term_graph(build: Build, pool: Pool, progress: Progress) -> View:
    """Add the edges, mentions and TF-IDF, fill in the table of terms, and return where each term lies in the graph."""
    terms, settings = build.terms, build.settings
    progress("Counting pairs", 0, None)
    weights = cooccurrence(build.sequence, len(terms), scope=settings.scope, window=settings.window, pool=pool)
    progress("Scoring terms", 0, None)
    centrality, pairs = eigenvector_centrality(weights), edges(weights)
    build.files.put(edges=pairs)
    associated = associations(pairs, len(terms))
    del weights, pairs
    community = communities(associated)
    scores = terms.hstack(_write_counts(build)).with_columns(eigenvector=centrality, community=community)
    build.files.put(terms=scores, ties=ties(associated, community))
    associated.resize((len(build.vocabulary),) * 2)  # type: ignore[arg-type]
    return by_term_graph(associated)


def _write_counts(build: Build) -> pl.DataFrame:
    sequence, originals = build.sequence, build.originals
    counts = tally(owners(sequence.offsets), sequence.ids, (len(originals), len(build.terms)))
    mentions = {"source": owners(counts.indptr), "target": counts.indices, "count": counts.data}
    build.files.put(mentions=pl.DataFrame(mentions))
    del mentions
    counts = (tally(originals, np.arange(len(originals)), (len(originals),) * 2) @ counts).sorted_indices()
    weighted = tfidf(counts, idf(document_frequency(counts), len(build.independent)), sublinear=False).sorted_indices()
    build.files.put(tfidf=weighted)
    return pl.DataFrame(
        {
            "frequency": counts.sum(axis=0),
            "documents": document_frequency(counts),
            "tfidf": weighted.sum(axis=0).round(9),
        }
    )
