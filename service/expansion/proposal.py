"""One query of an expansion."""

from dataclasses import dataclass, field

from termweave.service.search.query import Operation, Query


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

    def query(self, exclude: tuple[str, ...]) -> Query:
        """Put it as a query that leaves out the `exclude` terms."""
        either = [Operation("OR", self.alternatives)] if self.alternatives[1:] else self.alternatives
        parts = (*self.required, *either, *(Operation("NOT", (term,)) for term in exclude))
        return Operation("AND", parts) if parts[1:] else parts[0]
