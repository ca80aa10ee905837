"""The part of the graph that changes between builds."""

import re
from dataclasses import dataclass, field

import polars as pl

from termweave.loaders.stores.statements import StatementKind, Statements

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
JUDGED = pl.Schema({"accepted": pl.Boolean, "author": pl.String, "time": pl.String, "disputed": pl.Boolean})
"""These two are the properties of an edge. Its row starts with the keys of its ends."""
FOUND_ROWS = pl.Schema([("name", pl.String()), ("term", pl.String()), *FOUND.items()])
JUDGED_ROWS = pl.Schema([("name", pl.String()), ("subject", pl.String()), *JUDGED.items()])
PREDICTIONS = pl.Schema({"hash": pl.String, "predicted": pl.String, "confidence": pl.Float64})
STRUCTURE = pl.Schema(
    {"text": pl.String, "community_name": pl.String, "pagerank": pl.Float64, "betweenness": pl.Float64}
)
_NAMES = {
    "expansions": {"Expansion", "FOUND", "JUDGED"},
    "predictions": set(PREDICTIONS) - {"hash"},
    "structure": set(STRUCTURE) - {"text"},
    "statements": {"excluded", "SAME_AS", "UNRELATED_TO"},
}
PARTS = tuple(_NAMES)
PUBLISHED = tuple(part for part in PARTS if part != "statements")
"""The parts that a server is given. Statements go the other way: there, they are the analysts' own."""


@dataclass(frozen=True)
class Overlay:
    """Saved work, and properties of documents and terms. Rows for a node that the graph lacks are ignored."""

    versions: dict[str, str] = field(default_factory=dict)
    """Names the content of some of `PARTS`: equal names mean equal tables."""
    expansions: pl.DataFrame = field(default_factory=EXPANSIONS.to_frame)
    found: pl.DataFrame = field(default_factory=FOUND_ROWS.to_frame)
    judged_terms: pl.DataFrame = field(default_factory=JUDGED_ROWS.to_frame)
    judged_documents: pl.DataFrame = field(default_factory=JUDGED_ROWS.to_frame)
    """In these three, each term or document's hash is there at most once for an expansion."""
    predictions: pl.DataFrame = field(default_factory=PREDICTIONS.to_frame)
    structure: pl.DataFrame = field(default_factory=STRUCTURE.to_frame)
    statements: Statements = field(default_factory=Statements)

    @property
    def exclusions(self) -> pl.DataFrame:
        """The `text` of each term that is stated to be `excluded`."""
        texts = pl.Series("text", [item.term for item in self.statements.of_kind("excluded")], pl.String)
        return texts.to_frame().with_columns(excluded=pl.repeat(True, pl.len()))

    @property
    def same_as(self) -> pl.DataFrame:
        """The pairs of terms that are stated to be the same."""
        return self._pairs("same_as")

    @property
    def unrelated_to(self) -> pl.DataFrame:
        """The pairs of terms that are stated to be unrelated."""
        return self._pairs("unrelated_to")

    def _pairs(self, kind: StatementKind) -> pl.DataFrame:
        pairs = [item.words for item in self.statements.of_kind(kind)]
        return pl.DataFrame(pairs, {"term": pl.String, "other": pl.String}, orient="row")


def parts_named(cypher: str) -> list[str]:
    """The parts whose changes a statement on the embedded store can see, provided that it returns no whole node."""
    words = set(re.findall(r"\w+", cypher))
    return [part for part, names in _NAMES.items() if words & names]
