"""Name communities by the terms at their core."""

import numpy as np
import polars as pl

from termweave.service.arrays import Floats, Mask
from termweave.service.build.stored import Build
from termweave.service.graph.communities import ASSOCIATION
from termweave.service.graph.memo import per_owner

NAME_TERMS = 3
SHOWN_TERMS = 10


def describe(build: Build, allowed: Mask) -> pl.DataFrame:
    """List the communities of the `allowed` terms, largest first, with the terms most firmly tied into each."""
    terms = build.terms.with_columns(ties=_ties(build)).filter(allowed)
    ranked = terms.sort("ties", "text", descending=[True, False])
    described = ranked.group_by("community").agg(
        name=pl.col("text").head(NAME_TERMS).str.join(", "), size=pl.len(), terms=pl.col("text").head(SHOWN_TERMS)
    )
    return described.sort("size", "community", descending=[True, False])


def named(build: Build, allowed: Mask) -> pl.DataFrame:
    """Return the build's terms with their `community_name`, which is null where a whole community is excluded."""
    names = describe(build, allowed).select("community", community_name="name")
    return build.terms.join(names, on="community", how="left", maintain_order="left")


@per_owner
def _ties(build: Build) -> Floats:
    """Add up each term's positive associations inside its community. Frequency would name them all by common words."""
    edges = build.files.table("edges").filter(pl.col("npmi") > 0).select("source", "target", ASSOCIATION)
    sources, targets, associations = (column.to_numpy() for column in edges)
    community = build.terms["community"].to_numpy()
    inside = associations * (community[sources] == community[targets])
    return np.add(*(np.bincount(end, inside, len(community)) for end in (sources, targets))).astype(float).round(9)
