"""What analysts state about terms, in Cypher or by command, to steer termweave."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

StatementKind = Literal["excluded", "same_as", "unrelated_to"]
LEFT_OUT = -1


class Statement(NamedTuple):
    """That `term` is excluded, or how it stands to `other`."""

    kind: StatementKind
    term: str
    other: str = ""

    @property
    def words(self) -> tuple[str, ...]:
        """The term, and the other if there is one."""
        return (self.term,) if self.kind == "excluded" else (self.term, self.other)

    def ordered(self) -> "Statement":
        """A link has no direction, so its words go in sorted order."""
        return Statement(self.kind, *sorted(self.words))


@dataclass(frozen=True)
class Statements:
    """A set of statements. SAME_AS is transitive, and what is stated of one word holds for all that are the same.

    >>> stated = Statements.of([("same_as", "b", "a"), ("same_as", "b", "c"), ("unrelated_to", "x", "c")])
    >>> stated.with_same(["c", "d"]), stated.unrelated_to(["x"])
    (('c', 'a', 'b', 'd'), ('c', 'a', 'b'))
    """

    items: tuple[Statement, ...] = ()

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]]) -> Self:
        """Gather rows of kind, term and other. Blank words, and links from a word to itself, state nothing."""
        given = {Statement(*row).ordered() for row in rows}  # type: ignore[arg-type]
        return cls(tuple(sorted(item for item in given if item.term != item.other and all(map(str.strip, item.words)))))

    @classmethod
    def stored(cls, excluded_terms: Iterable[str], links: Iterable[Iterable[str]]) -> Self:
        """Undo `as_stored`."""
        return cls.of([*(("excluded", term) for term in excluded_terms), *links])

    def as_stored(self) -> dict[str, Any]:
        """The `excluded_terms` and the `links`, as a workspace's files hold them."""
        links = [list(item) for item in self.items if item.kind != "excluded"]
        return {"excluded_terms": [item.term for item in self.of_kind("excluded")], "links": links}

    def __iter__(self) -> Iterator[Statement]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def of_kind(self, kind: StatementKind) -> list[Statement]:
        """Those of one kind."""
        return [item for item in self.items if item.kind == kind]

    @property
    def words(self) -> set[str]:
        """Every word that something is stated about."""
        return {word for item in self.items for word in item.words}

    def without(self, words: Iterable[str]) -> "Statements":
        """Those that are about none of these words."""
        gone = set(words)
        return Statements(tuple(item for item in self.items if gone.isdisjoint(item.words)))

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """Each set of words that count as one, sorted."""
        group_of: dict[str, frozenset[str]] = {}
        for item in self.of_kind("same_as"):
            joined = frozenset(item.words).union(*(group_of.get(word, ()) for word in item.words))
            group_of |= dict.fromkeys(joined, joined)
        return sorted(tuple(sorted(group)) for group in set(group_of.values()))

    def with_same(self, words: Iterable[str]) -> tuple[str, ...]:
        """Each word, followed by those that count as the same."""
        return tuple(dict.fromkeys(each for word in words for each in (word, *self._group_of.get(word, ()))))

    @property
    def excluded(self) -> tuple[str, ...]:
        """The words that may appear in no result."""
        return self.with_same(item.term for item in self.of_kind("excluded"))

    def unrelated_to(self, words: Iterable[str]) -> tuple[str, ...]:
        """The words to keep out of the expansions of these."""
        seeds, links = set(self.with_same(words)), self.of_kind("unrelated_to")
        pairs = (pair for link in links for pair in (link.words, link.words[::-1]))
        return self.with_same(other for word, other in pairs if word in seeds and other not in seeds)

    def counted_as(self, terms: "pl.DataFrame") -> "NDArray[np.int64]":
        """For each row of `text` and `frequency`, the row that it counts towards, or `LEFT_OUT` if it is excluded.

        That is its own, or that of the most frequent of the terms that are the same.
        """
        import numpy as np

        rows = np.arange(len(terms))
        stated = terms.with_row_index().filter(terms["text"].is_in(list(self.words)))
        by_frequency = dict(stated.sort("frequency", "text", descending=[True, False]).select("text", "index").rows())
        place = {text: at for at, text in enumerate(by_frequency)}
        for group in self.groups:
            members = [by_frequency[text] for text in sorted(place.keys() & group, key=place.__getitem__)]
            rows[members] = members[:1]
        rows[[by_frequency[text] for text in self.excluded if text in by_frequency]] = LEFT_OUT
        return rows

    @property
    def fingerprint(self) -> str:
        """Names all that bears on the terms' scores."""
        return hashlib.sha256(json.dumps([*sorted(self.excluded), *self.groups]).encode()).hexdigest()

    @cached_property
    def _group_of(self) -> dict[str, tuple[str, ...]]:
        return {word: group for group in self.groups for word in group}
