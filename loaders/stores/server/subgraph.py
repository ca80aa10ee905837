"""Hand a term's neighbourhood to users of py2neo."""

from typing import TYPE_CHECKING

import neo4j

from termweave.loaders.errors import StoreError

if TYPE_CHECKING:
    from py2neo import Subgraph


def to_subgraph(rows: list[neo4j.Record]) -> "Subgraph":
    """The rows of neighbourhood.cypher as copies that are bound to no database."""
    try:
        from py2neo import Node, Relationship, Subgraph
    except ImportError as error:
        raise StoreError("A Subgraph needs py2neo. Install it with: pip install 'termweave[py2neo]'") from error

    nodes = {row["text"]: Node(*row["labels"]) for row in rows}
    edges = []
    for row in rows:
        nodes[row["text"]].update(row["properties"])
        for target, properties in row["edges"]:
            edges.append(Relationship(nodes[row["text"]], "CO_OCCURS", nodes[target]))
            edges[-1].update(properties)
    return Subgraph(nodes.values(), edges)
