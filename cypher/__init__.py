"""Every Cypher statement.

`queries/` holds the analysts' named queries, which both stores run, and `neo4j/` and `embedded/` the statements that
termweave itself sends to one store.
"""

from termweave.cypher.files import Dialect, statement
from termweave.cypher.named import NamedQuery, Parameter, library

__all__ = ["Dialect", "NamedQuery", "Parameter", "library", "statement"]
