"""How the things that are counted, judged and scored relate to each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, distinct_counts, offsets_of, owners, take_runs


@dataclass(frozen=True)
class Units:
    """Occurrences, documents, groups and passages.

    A document is a distinct text, and has an occurrence for each place where it was found. Near-duplicates form a
    group, which statistics count once, at its first document. Every document is cut into pieces. Those of a group's
    first document are the passages, which are scored, and the pieces of its other documents go with them in turn.
    """

    copies: Ints
    """How many occurrences each document has."""
    originals: Ints
    """For each document, the first of its group."""
    cuts: Ints
    """Where each piece starts among the tokens, and where the last ends."""
    first_pieces: Ints
    """Where each document's pieces start, and where the last's end."""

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

    @cached_property
    def pieces(self) -> Ints:
        """The piece that each passage is."""
        return take_runs(self.first_pieces, self.independent)[0]

    @cached_property
    def group_offsets(self) -> Ints:
        """Where each group's passages start, and where the last's end."""
        return offsets_of(np.diff(self.first_pieces)[self.independent])

    @cached_property
    def group_of_passage(self) -> Ints:
        """The group of each passage."""
        return owners(self.group_offsets)

    @cached_property
    def lengths(self) -> Ints:
        """How many tokens each passage has."""
        return np.diff(self.cuts)[self.pieces]

    @cached_property
    def averaging(self) -> Matrix:
        """Groups by passages: the matrix that averages each group's passages by their length."""
        return self.pooling(self.lengths + 1.0)

    @cached_property
    def typical_size(self) -> float:
        """The geometric mean of the groups' numbers of passages."""
        return float(np.exp(np.log(np.diff(self.group_offsets)).mean()))

    def pooling(self, emphasis: Floats) -> Matrix:
        """Return groups by passages: the matrix that averages each group's passages, by their positive `emphasis`."""
        totals = np.add.reduceat(emphasis, self.group_offsets[:-1])
        shares = (emphasis / totals[self.group_of_passage]).astype(np.float32)
        return csr_array((shares, np.arange(len(shares)), self.group_offsets), shape=(len(totals), len(shares)))

    def hits(self, documents: Mask) -> int:
        """Count the occurrences of some documents: the rows that `search` gives for them."""
        return int(self.copies[documents].sum())

    def hits_by_group(self, documents: Mask) -> Ints:
        """Count those occurrences in each group."""
        return np.bincount(self.group_of[documents], self.copies[documents], len(self.independent)).astype(int)

    def originals_of(self, documents: Mask | Ints) -> Ints:
        """Return the documents that stand for the groups of some."""
        return distinct_counts(self.originals[documents])[0]

    def groups(self, documents: Mask) -> Mask:
        """Tell which groups have any of some documents."""
        return self.hits_by_group(documents) > 0

    def groups_with(self, passages: Mask) -> Mask:
        """Tell which groups have any of some passages."""
        return np.logical_or.reduceat(passages, self.group_offsets[:-1])

    def best_passages(self, scores: Floats) -> Ints:
        """Return each group's passage of the highest score; of equals, the first."""
        highest = np.maximum.reduceat(scores, self.group_offsets[:-1])
        best = np.flatnonzero(scores == highest[self.group_of_passage])
        return best[np.searchsorted(best, self.group_offsets[:-1])]

    def passages_at(self, positions: Ints, documents: Ints) -> Ints:
        """Return the passages that go with tokens, given the document of each."""
        number = np.searchsorted(self.cuts, positions, "right") - 1 - self.first_pieces[documents]
        groups = self.group_of[documents]
        return np.minimum(self.group_offsets[groups] + number, self.group_offsets[groups + 1] - 1)

    def extents(self, passages: Ints, documents: Ints) -> tuple[Ints, Ints]:
        """Return the first token of each passage, and the end, in a document of its group."""
        number = passages - self.group_offsets[self.group_of[documents]]
        pieces = np.minimum(self.first_pieces[documents] + number, self.first_pieces[documents + 1] - 1)
        return self.cuts[pieces], self.cuts[pieces + 1]
