"""A build as the tables that a graph store loads."""

import polars as pl

from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import Overlay
from termweave.service.build.stored import Build
from termweave.service.corpus.stored import Corpus


def graph_tables(build: Build, corpus: Corpus, overlay: Overlay) -> GraphTables:
    """Make one Document of each distinct text. It has its first occurrence's details, and every id and label."""
    occurrences = corpus.columns("id", "source", "author", "date", "labels")
    everywhere = occurrences.group_by("document", maintain_order=True).agg(
        ids=pl.col("id").unique(maintain_order=True),
        labels=pl.col("labels").list.explode(empty_as_null=False, keep_nulls=False).unique(maintain_order=True),
    )
    first = occurrences.filter(pl.col("document").is_first_distinct()).select("hash", "id", "source", "author", "date")
    documents = first.hstack(build.documents).hstack(everywhere.drop("document"))
    return GraphTables(
        build=build.name,
        terms=build.terms,
        documents=documents.with_columns(
            label=pl.col("labels").list.first(), original=first["id"].gather(build.units.originals)
        ),
        co_occurs=build.files.scan("edges"),
        similar_to=build.files.scan("similar"),
        mentions=build.files.scan("mentions"),
        overlay=overlay,
        replacements=corpus.replacements,
    )
