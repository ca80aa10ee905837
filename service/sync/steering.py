"""Check the statements that are given by command, and show those in force."""

from typing import get_args

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.stores.statements import Statement, StatementKind, Statements
from termweave.service.analysis.focus import make_focus
from termweave.service.build.stored import Build
from termweave.service.storage.settings import require_choice
from termweave.service.sync.tables import LONGEST_KEY

_ROWS = pl.Schema(dict.fromkeys(Statement._fields, pl.String))


def checked(kind: StatementKind, term: str, other: str | None = None) -> Statement:
    """Make a statement of what an analyst typed."""
    require_choice("kind", kind, get_args(StatementKind))
    if (kind == "excluded") != (not other):
        raise InputError("An exclusion is about one term, and the other statements are about two.")
    statement = Statement(kind, term.strip(), (other or "").strip())
    if not all(0 < len(word) <= LONGEST_KEY for word in statement.words):
        raise InputError(f"A term must have 1 to {LONGEST_KEY} characters.")
    if statement.term == statement.other:
        raise InputError(f"{term!r} and {other!r} are one term already. Name two.")
    return statement.ordered()


def as_spelt(statement: Statement, build: Build) -> Statement:
    """Put each word as the graph spells it. A word that is no term stays as typed, but some document must hold it."""

    def spelt(word: str) -> str:
        entries = make_focus(build, [word]).entries
        texts = build.vocabulary.gather(entries).to_list()
        return word if word in texts or not texts else str(texts[0])

    return checked(statement.kind, *map(spelt, statement.words))


def held(statement: Statement, statements: Statements) -> Statement:
    """Return a statement that is to be withdrawn, which must be in force."""
    if statement not in statements:
        raise InputError("That has not been stated. `termweave steer list` shows what has.")
    return statement


def table(statements: Statements) -> pl.DataFrame:
    """List the `kind`, `term` and `other` term of each."""
    return pl.DataFrame(list(statements), _ROWS, orient="row").with_columns(pl.col("other").replace("", None))
