"""What a query is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

TEXT_FIELDS = ("title", "text")
"""The fields that are parts of a document. Any other belongs to an occurrence."""


@dataclass(frozen=True)
class Exact:
    """A word or phrase in just this spelling: case, accents and ending."""

    text: str


@dataclass(frozen=True)
class Wildcard:
    """A word in which `?` stands for one character and `*` for any number."""

    pattern: str


@dataclass(frozen=True)
class Fuzzy:
    """A word, and those that at most `edits` insertions, deletions, changes and swaps of neighbours make of it."""

    word: str
    edits: int


Term: TypeAlias = str | Exact | Wildcard | Fuzzy
"""A string is a word or a phrase, matched by lemma and folded. An identifier in it is matched exactly."""


@dataclass(frozen=True)
class Sloppy:
    """The words of a phrase, at most `slop` moves from their places in it, as in Lucene."""

    phrase: str
    slop: int


@dataclass(frozen=True)
class Near:
    """One of the `left` words or phrases and one of the `right`, in either order, with at most `gap` words between."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    gap: int


@dataclass(frozen=True)
class TermsNear:
    """As `Near`, where a side holds another kind of term."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    gap: int


@dataclass(frozen=True)
class Field:
    """A query that one field must match."""

    name: str
    query: "Query"


@dataclass(frozen=True)
class Operation:
    """An operator and what it applies to."""

    operator: Literal["AND", "OR", "NOT"]
    operands: tuple["Query", ...]


Query: TypeAlias = Term | Sloppy | Near | TermsNear | Field | Operation


def terms(query: Query, *, positive: bool | None = None) -> Iterator[Term]:
    """Yield the terms that a query looks for in documents: all, or those that a match must hold (or must lack)."""
    if isinstance(query, Operation):
        flipped = not positive if query.operator == "NOT" and positive is not None else positive
        for operand in query.operands:
            yield from terms(operand, positive=flipped)
    elif isinstance(query, Field):
        if query.name.lower() in TEXT_FIELDS:
            yield from terms(query.query, positive=positive)
    elif positive is False:
        return
    elif isinstance(query, Near | TermsNear):
        yield from (*query.left, *query.right)
    elif isinstance(query, Sloppy):
        yield from (word for word in query.phrase.split() if any(map(str.isalnum, word)))
    else:
        yield query
