"""A build as the tables that a graph store loads."""

import polars as pl

from termweave.loaders.stores.base import GraphTables
from termweave.loaders.stores.overlay import Overlay
from termweave.service.build.identifiers import Identifiers
from termweave.service.build.stored import Build
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.stamps import digest

LONGEST_KEY = 500
"""Characters. Neo4j's index takes about 8 kB, and holds a key twice."""


def graph_tables(build: Build, corpus: Corpus, identifiers: Identifiers, overlay: Overlay) -> GraphTables:
    """Gather the nodes and edges."""
    occurrences = corpus.columns("id", "source", "author", "date", "labels")
    authors, wrote = _origins(occurrences, "author")
    sources, found_in = _origins(occurrences, "source")
    return GraphTables(
        build=build.name,
        terms=build.terms,
        documents=_documents(build, occurrences),
        co_occurs=build.graph_edges,
        similar_to=build.files.scan("similar"),
        mentions=build.files.scan("mentions"),
        identifiers=identifiers.table.with_columns(as_keys(identifiers.table["text"])),
        contains=identifiers.contains.lazy(),
        authors=authors,
        wrote=wrote.rename({"origin": "source", "document": "target"}).sort("source", "target").lazy(),
        sources=sources,
        found_in=found_in.rename({"document": "source", "origin": "target"}).sort("source", "target").lazy(),
        overlay=overlay,
        replacements=corpus.replacements,
    )


def as_keys(names: pl.Series) -> pl.Series:
    """Cut short the names that are too long for a key, and end them with a hash that keeps them apart."""
    long = (names.str.len_chars() > LONGEST_KEY).arg_true()
    shortened = [f"{name[: LONGEST_KEY - 17]}…{digest(name)}" for name in names.gather(long)]
    return names.clone().scatter(long, shortened) if shortened else names


def _documents(build: Build, occurrences: pl.DataFrame) -> pl.DataFrame:
    """Make one Document of each distinct text. It has its first occurrence's details, and every id and label."""
    everywhere = occurrences.group_by("document", maintain_order=True).agg(
        ids=pl.col("id").unique(maintain_order=True),
        labels=pl.col("labels").list.explode(empty_as_null=False, keep_nulls=False).unique(maintain_order=True),
    )
    first = occurrences.filter(pl.col("document").is_first_distinct()).select("hash", "id", "source", "author", "date")
    documents = first.hstack(build.documents).hstack(everywhere.drop("document"))
    return documents.with_columns(
        label=pl.col("labels").list.first(), original=first["id"].gather(build.units.originals)
    )


def _origins(occurrences: pl.DataFrame, column: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the authors or the sources, and how many `copies` of which `document` each `origin` has, since when."""
    named = occurrences.select("document", "date", name=as_keys(occurrences[column])).filter(pl.col("name") != "")
    pairs = named.group_by("name", "document").agg(copies=pl.len(), first=pl.col("date").min())
    origins = pairs.group_by("name").agg(documents=pl.len(), posts=pl.col("copies").sum()).sort("name")
    return origins, pairs.join(origins.select("name").with_row_index("origin"), on="name").drop("name")
