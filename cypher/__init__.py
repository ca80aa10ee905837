"""Every Cypher statement.

`queries/` holds the analysts' named queries, `shared/` the statements that both stores run, and `neo4j/` and
`embedded/` those of one store.
"""

from termweave.cypher.files import Dialect, statement
from termweave.cypher.named import NamedQuery, Parameter, library

__all__ = ["Dialect", "NamedQuery", "Parameter", "library", "statement"]
