"""Read analysts' statements from the graph, and write those that were given by command."""

from collections.abc import Iterable

import polars as pl

from termweave.loaders.stores.schema import TERM
from termweave.loaders.stores.server import former, marks
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.statements import Statement, Statements


def read(tx: Transaction, workspace: str) -> Statements:
    """Those in force. They need no whole graph, as no load changes them."""
    return Statements.of(tx.run("statements", workspace=workspace))


def write(tx: Transaction, workspace: str, stated: Iterable[Statement], retracted: Iterable[Statement]) -> None:
    """Add some statements and withdraw others, as an analyst's own Cypher would."""
    new = Statements.of(stated)
    words = pl.Series(TERM.key, sorted(new.words), pl.String).to_frame().with_columns(workspace=pl.lit(workspace))
    tx.run("hold_words", rows=marks.marked(words, TERM.key, workspace).to_dicts())
    for statements, clause, linking in ((new, "SET", "link_terms"), (retracted, "REMOVE", "unlink_terms")):
        for kind, term, other in statements:
            name = "exclude" if kind == "excluded" else linking
            tx.run(name, {"clause": clause, "type": kind.upper()}, workspace=workspace, term=term, other=other)
    former.tidy(tx, workspace)
