"""A build in which the words that analysts call the same count as one term."""

from collections import abc
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import triu

from termweave.loaders.stores.statements import LEFT_OUT, Statements
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, Matrix, document_frequency, tally
from termweave.service.search.index import Index
from termweave.service.text.sequence import Sequence
from termweave.service.vectors.space import Space


class MergedBuild(Build):
    """The most frequent term of each group has the counts and edges of them all. No file changes, and no search."""

    def __init__(self, build: Build, statements: Statements) -> None:
        super().__init__(build.files.path, build.settings, build.origin)
        self.plain, self._groups = build, statements.groups
        counted_as = statements.counted_as(build.terms)
        self._counted_as = np.where(counted_as == LEFT_OUT, np.arange(len(counted_as)), counted_as)

    def with_same(self, words: abc.Iterable[str]) -> tuple[str, ...]:
        """See `Build`. A word belongs to a group if a search for it is a search for one of that group's words."""
        given = list(words)
        spelling_of: dict[str, str] = {}
        for word, signature in zip(given, self.index.signatures(given) if given else (), strict=True):
            spelling_of.setdefault(signature, word)
            for same, other in self._group_by_signature.get(signature, {}).items():
                spelling_of.setdefault(same, other)
        return tuple(spelling_of.values())

    @cached_property
    def index(self) -> Index:
        """See `Build`."""
        return self.plain.index

    @cached_property
    def terms(self) -> pl.DataFrame:
        """See `Build`. A document that holds several terms of a group counts once."""
        terms = self.plain.terms
        totals = (
            pl.Series(name, terms[name].to_numpy() @ self._merging, terms[name].dtype)
            for name in ("frequency", "tfidf")
        )
        return terms.with_columns(*totals, documents=document_frequency(self.tfidf))

    def edges_among(self, terms: Mask) -> pl.DataFrame:
        """See `Build`."""
        from termweave.service.graph.cooccurrence import adjacency, edge_table

        size = len(terms)
        weights = self._merging.T @ adjacency(self.plain.edges_among(np.ones(size, bool)), size) @ self._merging
        edges = edge_table(triu(weights + weights.T, k=1, format="csr").astype(np.int32).sorted_indices())
        return edges.filter(terms[edges["source"].to_numpy()] & terms[edges["target"].to_numpy()])

    @cached_property
    def sequence(self) -> Sequence:
        """See `Build`."""
        sequence = self.plain.sequence
        return replace(sequence, ids=self._counted_as.astype(sequence.ids.dtype)[sequence.ids])

    @cached_property
    def tfidf(self) -> Matrix:
        """See `Build`. The weights of a group's terms add up."""
        return (self.plain.tfidf @ self._merging).tocsr().sorted_indices()

    @cached_property
    def usable(self) -> Mask:
        """See `Build`. Of a group, only one entry makes queries."""
        usable = self.plain.usable.copy()
        for entries in self._entries:
            usable[entries[1:]] = False
        return usable

    @cached_property
    def space(self) -> Space:
        """See `Build`. A group's first entry is found wherever any of its words is."""
        space = self.plain.space
        words = [word for group in self._groups for word in group]
        leaders = np.repeat(
            [entries[0] if len(entries) else -1 for entries in self._entries], list(map(len, self._groups))
        )
        led = np.flatnonzero(leaders >= 0)
        gained = tally(leaders[led], led, (len(self.vocabulary), len(words))) @ self.passage_counts(words)
        postings = (space.postings + gained).sign().astype(np.float32).sorted_indices()
        return replace(space, postings=postings)

    @cached_property
    def _merging(self) -> Matrix:
        """Terms by terms: 1 from each to the one that it counts as."""
        size = len(self._counted_as)
        return tally(np.arange(size), self._counted_as, (size, size))

    @cached_property
    def _group_by_signature(self) -> dict[str, dict[str, str]]:
        """For the signature of each word of a group, that group's words by their signatures."""
        groups = (dict(zip(self.index.signatures(group), group, strict=True)) for group in self._groups)
        return {signature: group for group in groups for signature in group}

    @cached_property
    def _entries(self) -> list[Ints]:
        """The usable entries of each group, the most frequent first."""
        found = (self.plain.entries_of(group) for group in self._groups)
        usable = (entries[self.plain.usable[entries]] for entries in found)
        return [entries[np.argsort(-self.frequencies[entries].astype(np.int64), kind="stable")] for entries in usable]
