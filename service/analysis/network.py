"""Choose the terms and edges of a drawing.

Without given terms, each community gets nodes in proportion to its TF-IDF, and fills them by TF-IDF. The edges are a
maximum spanning forest, plus each node's two strongest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import make_focus, matching, sequence_of, term_counts, weights_of
from termweave.service.analysis.names import named, typicality
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, Matrix, index_in, owners
from termweave.service.compute.arrays import top as best
from termweave.service.compute.memo import per_owner
from termweave.service.graph.communities import strength
from termweave.service.graph.cooccurrence import edge_table
from termweave.service.storage.settings import require_at_least

DRAWN = 60
EDGES_PER_TERM = 2


class Network(NamedTuple):
    """A graph as two tables. An edge's `source` and `target` are values of `term`."""

    nodes: pl.DataFrame
    edges: pl.DataFrame


@dataclass(frozen=True)
class _Associations:
    """The edges with an NPMI above 0, strongest first."""

    edges: pl.DataFrame
    places: Matrix
    """Terms by terms, symmetric: the edge's row in `edges`, counted from 1."""


def drawing(snapshot: Snapshot, terms: Sequence[str], top: int, exclude: Sequence[str] = ()) -> Network:
    """Return `terms` and their strongest associates or, without any, the main terms of each community.

    Documents that hold one of `exclude` count for nothing.
    """
    require_at_least("top", top, 0)
    build, focus = snapshot.build, make_focus(snapshot.build, (), exclude)
    documents = term_counts(build, focus.excluded)["documents"]
    allowed = snapshot.allowed & ~focus.silenced[: len(build.terms)]
    if exclude:
        associations = _associations(edge_table(weights_of(build, sequence_of(build, focus.groups))), documents)
    else:
        associations = _all_associations(build)
    count = top or len(build.terms)
    if terms:
        given = find_terms(build, [terms] if isinstance(terms, str) else terms)
        chosen = _around(associations.places, given[allowed[given]], allowed, count)
    else:
        chosen = _spread(build.terms.with_columns(typicality=typicality(build)), allowed, count)
    edges = associations.edges[_pruned(associations.places[chosen][:, chosen])]
    nodes = node_table(snapshot).select("term", "community", "community_name", documents, "eigenvector")
    return Network(nodes[chosen], with_texts(edges, build.terms["text"]))


def with_seeds(build: Build, network: Network, seeds: Sequence[str]) -> Network:
    """Draw each seed as it was typed, and tell in `seed` which nodes are forms of one.

    A seed takes the place of the term that it is a form of. One that is no term, such as a verb, gets a node.
    """
    nodes, edges = network
    forms = build.vocabulary.gather(build.entries_of(seeds))
    nodes = nodes.with_columns(seed=pl.col("term").is_in(forms.implode()))
    for seed in seeds:
        if seed in nodes["term"]:
            continue
        terms = build.terms["text"].gather(find_terms(build, [seed]))
        if len(terms) and terms[0] in nodes["term"]:
            nodes = nodes.with_columns(pl.col("term").replace(terms[0], seed))
            edges = edges.with_columns(pl.col("source", "target").replace(terms[0], seed))
        else:
            documents = len(build.units.originals_of(matching(build, [seed])))
            own = pl.DataFrame({"term": seed, "community": -1, "documents": documents, "seed": True})
            nodes = pl.concat([own, nodes], how="diagonal_relaxed")
    return Network(nodes, edges)


def neighbours(snapshot: Snapshot, phrase: str, top: int) -> pl.DataFrame:
    """List a term's strongest associates: each `term`, with the edge's `weight` and `npmi`. A non-term has none."""
    associations = _all_associations(snapshot.build)
    own = associations.places[find_terms(snapshot.build, [phrase])]
    strongest = _ranked(own, snapshot.allowed).sort("place")[: top or None]
    edges: pl.DataFrame = associations.edges[strongest["place"].to_numpy() - 1]
    return edges.select(snapshot.build.terms["text"].gather(strongest["other"]).alias("term"), "weight", "npmi")


def find_terms(build: Build, phrases: Sequence[str]) -> Ints:
    """Return the terms that are spelt as `phrases` or, failing that, are forms of them, in the order given."""
    texts = pl.Series(list(phrases), dtype=pl.String)
    found = index_in(texts, build.terms["text"])
    if (missing := np.flatnonzero(found < 0)).size:
        signatures = build.signatures.head(len(build.terms))
        for place, signature in zip(missing, build.index.signatures(texts.gather(missing).to_list()), strict=True):
            if (term := signatures.index_of(signature)) is not None:
                found[place] = term
    return pl.Series(found[found >= 0]).unique(maintain_order=True).to_numpy()


def require_terms(snapshot: Snapshot, phrases: Sequence[str]) -> Ints:
    """As `find_terms`, but a phrase that is no term, or is excluded, is an error."""
    for phrase in phrases:
        if not (found := find_terms(snapshot.build, [phrase])).size:
            make_focus(snapshot.build, [phrase])  # Suggests spellings if no document holds it.
            raise InputError(f"{phrase!r} is no term of the graph. `termweave rank --seed` lists the terms around it.")
        if not snapshot.allowed[found[0]]:
            raise InputError(f"{phrase!r} is excluded, or counts as another term. See `termweave steer list`.")
    return find_terms(snapshot.build, phrases)


def node_table(snapshot: Snapshot) -> pl.DataFrame:
    """Return a row for each of the build's terms, with its community's name and the store's centrality."""
    terms = named(snapshot.build, snapshot.allowed)
    return terms.with_columns(eigenvector=snapshot.centrality).rename({"text": "term"})


def with_texts(edges: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
    """Name the ends of edges by their texts."""
    return edges.with_columns(source=texts.gather(edges["source"]), target=texts.gather(edges["target"]))


@per_owner
def _all_associations(build: Build) -> _Associations:
    return _associations(build.files.table("edges"), build.terms["documents"])


def _associations(edges: pl.DataFrame, documents: pl.Series) -> _Associations:
    edges = edges.filter(pl.col("npmi") > 0)
    # A pair that one document repeats fifty times is no strong tie, so weight counts up to the rarer term's documents.
    support = pl.min_horizontal("weight", *(documents.gather(edges[end]).alias(end) for end in ("source", "target")))
    edges = edges.sort(strength(support), descending=True, maintain_order=True)
    ends = edges["source"].to_numpy(), edges["target"].to_numpy()
    upper = csr_array((np.arange(1, len(edges) + 1, dtype=np.int32), ends), shape=(len(documents),) * 2)
    return _Associations(edges, (upper + upper.T).tocsr())


def _around(places: Matrix, given: Ints, allowed: Mask, count: int) -> Ints:
    """The given terms take turns to bring their next strongest associate, so that none crowds out the rest."""
    turns = _ranked(places[given], allowed & ~np.isin(np.arange(len(allowed)), given)).sort("rank", "place")
    associates = turns["other"].unique(maintain_order=True).head(max(count - len(given), 0))
    return np.concatenate([given, associates.to_numpy()])


def _spread(terms: pl.DataFrame, allowed: Mask, count: int) -> Ints:
    """Each community gets places in proportion to its TF-IDF (Sainte-Laguë), and gives them to its most typical."""
    weighed = terms.with_columns(pl.col("tfidf") * pl.Series(allowed), is_allowed=allowed)
    rank = pl.when("is_allowed").then("typicality").rank("ordinal", descending=True)
    claims = weighed.select((pl.col("tfidf").sum() / (2 * rank - 1)).over("community"))
    return best(np.where(allowed, claims.to_series().to_numpy(), -np.inf), count)


def _pruned(places: Matrix) -> Ints:
    """Keep a maximum spanning forest, so that nothing is cut off, and each term's two strongest edges."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    if not places.nnz:
        return np.empty(0, np.int64)
    strongest = _ranked(places, np.ones(places.shape[1], bool)).filter(pl.col("rank") <= EDGES_PER_TERM)
    return np.union1d(minimum_spanning_tree(places).data.astype(np.int64), strongest["place"].to_numpy()) - 1


def _ranked(rows: Matrix, allowed: Mask) -> pl.DataFrame:
    entries = pl.DataFrame({"term": owners(rows.indptr), "other": rows.indices, "place": rows.data})
    return entries.filter(allowed[rows.indices]).with_columns(rank=pl.col("place").rank("ordinal").over("term"))
