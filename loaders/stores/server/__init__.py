"""The term graph in a Neo4j server, which teams share and analysts may add to."""

from termweave.loaders.stores.server.store import Neo4jStore

__all__ = ["Neo4jStore"]
