"""How the things that are counted relate to each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termweave.service.compute.arrays import Ints, Mask, Matrix, distinct_counts, offsets_of, owners, tally


@dataclass(frozen=True)
class Units:
    """Occurrences, documents, groups, and the nodes that are scored.

    A document is a distinct text, and has an occurrence for each place where it was found. Near-duplicates form a
    group, which statistics count once, at its first document. Each group is one node of the document graph.
    """

    copies: Ints
    """How many occurrences each document has."""
    originals: Ints
    """For each document, the first of its group."""

    @cached_property
    def document_of(self) -> Ints:
        """The document of each occurrence."""
        return owners(offsets_of(self.copies))

    @cached_property
    def independent(self) -> Ints:
        """The document that stands for each group."""
        return np.flatnonzero(self.originals == np.arange(len(self.originals)))

    @cached_property
    def group_of(self) -> Ints:
        """The group of each document."""
        return np.searchsorted(self.independent, self.originals)

    def hits(self, documents: Mask) -> int:
        """Count the occurrences of some documents: the rows that `search` gives for them."""
        return int(self.copies[documents].sum())

    def originals_of(self, documents: Mask | Ints) -> Ints:
        """Return the documents that stand for the groups of some."""
        return distinct_counts(self.originals[documents])[0]

    def groups(self, documents: Mask) -> Mask:
        """Tell which groups have any of some documents."""
        return np.bincount(self.group_of[documents], minlength=len(self.independent)) > 0

    def by_group(self, counts: Matrix) -> Matrix:
        """Turn rows by documents into rows by groups: 1 where any document of the group has a count."""
        rows, documents = counts.nonzero()
        return (tally(rows, self.group_of[documents], (counts.shape[0], len(self.independent))) > 0).astype(np.float32)
