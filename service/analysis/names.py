"""Name communities by the terms at their core."""

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, blocks, owners, tally
from termweave.service.compute.memo import per_owner
from termweave.service.compute.weighting import idf

NAME_TERMS = 3
SHOWN_TERMS = 10
_LOYALTY = (0.001, 0.2)
"""Its least keeps an order in a corpus of one subject. Without its most, the rarest names would win."""


@per_owner
def typicality(build: Build) -> Floats:
    """Tell how well each term stands for its community: its ties inside it, times its IDF, times its loyalty.

    Loyalty is the mean share that the community has of the other terms of the term's documents, less the share that
    it has of the whole corpus. It is near 0 for a word that every subject uses, such as a unit or a month.
    """
    community, documents = build.terms["community"].to_numpy(), build.terms["documents"].to_numpy()
    count, shares = int(community.max(initial=0)) + 1, np.zeros(len(community))
    for first, last in blocks(build.tfidf.indptr):
        rows = build.tfidf[first:last]
        if not rows.nnz:
            continue
        holder, own = owners(rows.indptr), community[rows.indices]
        fellows = tally(holder, own, (last - first, count))[holder, own] - 1
        others = np.diff(rows.indptr)[holder] - 1
        shares += np.bincount(rows.indices, fellows / np.maximum(others, 1), len(community))
    chance = (np.bincount(community, documents) / max(documents.sum(), 1))[community]
    loyalty = np.clip(shares / np.maximum(documents, 1) - chance, *_LOYALTY)
    rarity = idf(documents, len(build.units.independent), smooth=False)
    return np.asarray(build.files.array("ties") * rarity * loyalty).round(9)


def describe(build: Build, allowed: Mask) -> pl.DataFrame:
    """List the communities of the `allowed` terms, largest first, with the most typical terms of each."""
    terms = build.terms.with_columns(typicality=typicality(build)).filter(allowed)
    ranked = terms.sort("typicality", "text", descending=[True, False])
    described = ranked.group_by("community").agg(
        name=pl.col("text").head(NAME_TERMS).str.join(", "), size=pl.len(), terms=pl.col("text").head(SHOWN_TERMS)
    )
    return described.sort("size", "community", descending=[True, False])


def named(build: Build, allowed: Mask) -> pl.DataFrame:
    """Return the build's terms with their `community_name`, which is null where a whole community is excluded."""
    names = describe(build, allowed).select("community", community_name="name")
    return build.terms.join(names, on="community", how="left", maintain_order="left")
