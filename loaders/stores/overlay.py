"""The part of the graph that changes between builds."""

import re
from dataclasses import dataclass, field

import polars as pl

EXPANSIONS = pl.Schema(
    {
        "name": pl.String(),
        "seeds": pl.List(pl.String),
        "model": pl.String(),
        "queries": pl.List(pl.String),
        "created": pl.String(),
    }
)
FOUND = pl.Schema({"rank": pl.Int64, "score": pl.Float64, "query": pl.String, "depth": pl.Int64, "parent": pl.String})
"""The properties of a FOUND edge."""
FOUND_ROWS = pl.Schema([("name", pl.String()), ("term", pl.String()), *FOUND.items()])
PREDICTIONS = pl.Schema({"hash": pl.String, "predicted": pl.String, "confidence": pl.Float64})
STRUCTURE = pl.Schema(
    {"text": pl.String, "community_name": pl.String, "pagerank": pl.Float64, "betweenness": pl.Float64}
)
_NAMES = {
    "expansions": {"Expansion", "FOUND"},
    "predictions": set(PREDICTIONS) - {"hash"},
    "structure": set(STRUCTURE) - {"text", "community_name"},
}
PARTS = tuple(_NAMES)


@dataclass(frozen=True)
class Overlay:
    """Saved expansions, and properties of documents and terms. Rows for a node that the graph lacks are ignored."""

    versions: dict[str, str] = field(default_factory=dict)
    """Names the content of each of `PARTS`: equal names mean equal tables."""
    expansions: pl.DataFrame = field(default_factory=EXPANSIONS.to_frame)
    found: pl.DataFrame = field(default_factory=FOUND_ROWS.to_frame)
    """Each term at most once for an expansion."""
    predictions: pl.DataFrame = field(default_factory=PREDICTIONS.to_frame)
    structure: pl.DataFrame = field(default_factory=STRUCTURE.to_frame)


def parts_named(cypher: str) -> list[str]:
    """The parts whose changes a statement on the embedded store can see, provided that it returns no whole node.

    Community names change only with exclusions, which that store lacks.
    """
    words = set(re.findall(r"\w+", cypher))
    return [part for part, names in _NAMES.items() if words & names]
