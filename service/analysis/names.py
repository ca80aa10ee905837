"""Name communities by the terms at their core."""

import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask

NAME_TERMS = 3
SHOWN_TERMS = 10


def describe(build: Build, allowed: Mask) -> pl.DataFrame:
    """List the communities of the `allowed` terms, largest first, with the terms most firmly tied into each."""
    # Frequency would name them all by common words.
    terms = build.terms.with_columns(ties=build.files.array("ties")).filter(allowed)
    ranked = terms.sort("ties", "text", descending=[True, False])
    described = ranked.group_by("community").agg(
        name=pl.col("text").head(NAME_TERMS).str.join(", "), size=pl.len(), terms=pl.col("text").head(SHOWN_TERMS)
    )
    return described.sort("size", "community", descending=[True, False])


def named(build: Build, allowed: Mask) -> pl.DataFrame:
    """Return the build's terms with their `community_name`, which is null where a whole community is excluded."""
    names = describe(build, allowed).select("community", community_name="name")
    return build.terms.join(names, on="community", how="left", maintain_order="left")
