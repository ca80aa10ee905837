"""One query of an expansion."""

from dataclasses import dataclass, field

from termweave.service.search.query import Near, Operation, Query, either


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

    def query(self, exclude: tuple[str, ...]) -> Query:
        """Put it as a query that leaves out the `exclude` terms."""
        wanted: tuple[Query, ...] = self.required
        if self.gap is not None:
            wanted = (Near(self.required, self.alternatives, self.gap),)
        elif self.alternatives:
            wanted = (*self.required, either(self.alternatives))
        parts = (*wanted, *(Operation("NOT", (term,)) for term in exclude))
        return Operation("AND", parts) if parts[1:] else parts[0]
