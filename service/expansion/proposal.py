"""One query of an expansion."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from termweave.service.search.query import Near, Operation, Query, either, phrases


@dataclass(frozen=True)
class Proposal:
    """It matches the documents that hold all `required` terms and, if there are any, one of the `alternatives`."""

    required: tuple[str, ...]
    alternatives: tuple[str, ...]
    score: float
    paths: tuple[tuple[str, ...], ...]
    """For each term, the terms that lead to it from a seed, ending with itself."""
    parts: dict[str, float] = field(default_factory=dict)
    """What a published model's score is the sum of."""
    gap: int | None = None
    """The most words between the required term and an alternative. None means anywhere in a document."""
    alias_of: str | None = None
    """The seed that its first term seems to be a code word for, or a respelling of."""

    @property
    def terms(self) -> tuple[str, ...]:
        """The required ones, and then the alternatives."""
        return *self.required, *self.alternatives

    @property
    def path(self) -> str:
        """The paths as text, less those that a longer one begins with."""
        longest = (path for path in self.paths if not any(other[: len(path)] == path != other for other in self.paths))
        return "; ".join(map(" > ".join, longest))

    def query(self, exclude: tuple[str, ...], with_same: Callable[[Iterable[str]], tuple[str, ...]] = tuple) -> Query:
        """Put it as a query that leaves out the `exclude` terms. Each term brings those that are the same."""
        wanted: tuple[Query, ...] = tuple(either(with_same([term])) for term in self.required)
        if self.gap is not None:
            wanted = (Near(with_same(self.required), with_same(self.alternatives), self.gap),)
        elif self.alternatives:
            wanted = (*wanted, either(with_same(self.alternatives)))
        parts = (*wanted, *(Operation("NOT", (term,)) for term in exclude))
        return Operation("AND", parts) if parts[1:] else parts[0]


def sides(query: Query) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the required terms and the alternatives of one of the default model's queries.

    >>> sides(Proposal(("tea",), ("green", "black"), 0, ()).query(exclude=("party",)))
    (('tea',), ('green', 'black'))
    """
    parts = query.operands if isinstance(query, Operation) and query.operator == "AND" else (query,)
    if isinstance(parts[0], Near):
        return parts[0].left, parts[0].right
    *required, alternatives = filter(None, (tuple(phrases(part, positive=True)) for part in parts))
    return required[0] if required else (), alternatives
