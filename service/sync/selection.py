"""Read seeds, or the documents of a focus, out of the answer to an analyst's Cypher."""

from typing import Any

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.stores.schema import DOCUMENT, IDENTIFIER, TERM, NodeKind
from termweave.service.corpus.stored import Corpus

MOST_SEEDS = 200
"""Each seed ranks the corpus by itself."""


def seeds_in(rows: list[dict[str, Any]]) -> tuple[str, ...]:
    """The first column holds words, or Term or Identifier nodes. They are sorted, as rows come in no sure order."""
    seeds = sorted(set(_keys(rows, (TERM, IDENTIFIER), "words, or Term or Identifier nodes")))
    if len(seeds) > MOST_SEEDS:
        raise InputError(f"The Cypher gives {len(seeds):,} seeds, and the limit is {MOST_SEEDS}. Add a LIMIT.")
    return tuple(seeds)


def documents_in(rows: list[dict[str, Any]], corpus: Corpus) -> tuple[str, ...]:
    """The first column holds Document nodes, or their hashes or ids. Return the hashes."""
    names = pl.Series(_keys(rows, (DOCUMENT,), "Document nodes, or their ids or hashes")).implode()
    named = corpus.occurrences.filter(pl.col("hash").is_in(names) | pl.col("id").is_in(names))
    if named.is_empty():
        raise InputError("No document has an id or hash that the Cypher gives. Have it return Document nodes.")
    return tuple(named["hash"].unique(maintain_order=True))


def _keys(rows: list[dict[str, Any]], kinds: tuple[NodeKind, ...], wanted: str) -> list[str]:
    """Return the texts in the first column, and the keys of its nodes. A list stands for its items."""
    cells = (next(iter(row.values())) for row in rows)
    values = [item for cell in cells for item in (cell if isinstance(cell, list) else [cell]) if item is not None]
    if not values:
        raise InputError(f"The Cypher returns nothing. Its first column should hold {wanted}.")
    keys = [_key(value, kinds) for value in values]
    if not all(isinstance(key, str) for key in keys):
        raise InputError(f"The first column of the Cypher's answer should hold {wanted}, and nothing else.")
    return keys


def _key(value: Any, kinds: tuple[NodeKind, ...]) -> Any:
    labels = value.get("labels", ()) if isinstance(value, dict) and "properties" in value else ()
    return next((value["properties"].get(kind.key) for kind in kinds if kind.label in labels), value)
