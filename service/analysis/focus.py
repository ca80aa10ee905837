"""The focus: the documents that match the seeds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, Matrix, document_frequency, occurrences
from termweave.service.graph.cooccurrence import cooccurrence
from termweave.service.search.matching import Matcher
from termweave.service.search.query import Operation, listed
from termweave.service.text.sequence import Sequence as TermSequence
from termweave.service.text.spellings import fold


class UnknownWordError(InputError):
    """No document holds a word that was asked about."""


@dataclass(frozen=True)
class Focus:
    """What the analyst is after. With no seed, it is the whole corpus."""

    seeds: tuple[str, ...]
    exclude: tuple[str, ...]
    """Each of these two is followed by the words that analysts have stated to be the same."""
    seeded: Mask
    """The documents that hold a seed, or that were given in place of those."""
    excluded: Mask
    """The documents that hold an excluded term."""
    silenced: Mask
    """The entries of the vocabulary that only such documents hold."""
    groups: Ints
    """The documents that stand for the focus in statistics: one for each group of near-duplicates."""
    entries: Ints
    """The vocabulary's entries that are forms of a seed."""

    @property
    def is_seeded(self) -> bool:
        """Whether there are seeds, or documents in their place."""
        return bool(self.seeded.any())


def make_focus(build: Build, seeds: Sequence[str], exclude: Sequence[str] = (), documents: Mask | None = None) -> Focus:
    """Match each seed, a word or a phrase, as `search` would. Or some `documents` stand in for the seeds' own."""
    given = listed(seeds)
    seeds, exclude = build.with_same(given), build.with_same(listed(exclude))
    matcher = Matcher(build.index, seeds)
    seeded, excluded = np.zeros(build.index.documents, bool), matching(build, exclude)
    for seed in seeds:
        found = matcher.matches(seed)
        if seed in given and not found.any():
            raise unknown_word(build, seed)
        seeded |= found
    if documents is not None:
        if not documents.any():
            raise InputError("The workspace no longer holds any document of the focus. Give it again.")
        seeded |= documents
    kept = (seeded if seeded.any() else ~seeded) & ~excluded
    if not kept.any():
        raise InputError(f"Every document of the focus holds an excluded term ({', '.join(exclude)}). Exclude less.")
    silenced = np.zeros(len(build.vocabulary), bool)
    if exclude:
        silenced = build.space.postings @ build.units.groups(~excluded)[build.units.group_of_passage] == 0
        silenced[build.entries_of(exclude)] = True
    return Focus(seeds, exclude, seeded, excluded, silenced, build.units.originals_of(kept), build.entries_of(seeds))


def matching(build: Build, phrases: Sequence[str]) -> Mask:
    """Tell which documents hold any of some words and phrases."""
    query = Operation("OR", listed(phrases))
    return Matcher(build.index, [query]).matches(query) if phrases else np.zeros(build.index.documents, bool)


def sequence_of(build: Build, groups: Ints) -> TermSequence:
    """Return the terms of the documents in some groups of near-duplicates."""
    return build.sequence.select(np.flatnonzero(np.isin(build.units.originals, groups)))


def weights_of(build: Build, sequence: TermSequence) -> Matrix:
    """Count the co-occurrences in some documents, as the build did in all."""
    return cooccurrence(sequence, len(build.terms), scope=build.settings.scope, window=build.settings.window)


def term_counts(build: Build, excluded: Mask) -> pl.DataFrame:
    """Return the build's terms, with their `documents` and `frequency` outside the `excluded` documents."""
    if not excluded.any():
        return build.terms
    groups = build.units.originals_of(~excluded)
    frequency = occurrences([sequence_of(build, groups).ids], len(build.terms))
    return build.terms.with_columns(documents=document_frequency(build.tfidf[groups]), frequency=frequency)


def unknown_word(build: Build, word: str) -> InputError:
    """Make the error for a word that no document holds, with the nearest spellings that some do."""
    from rapidfuzz import fuzz, process

    folded = fold(pl.Series([word])).item()
    near = [
        text for text, _, _ in process.extract(folded, build.vocabulary.to_list(), scorer=fuzz.ratio, score_cutoff=70)
    ]
    remedy = f"Did you mean: {', '.join(near)}?" if near else "`termweave rank` lists the corpus's main terms."
    return UnknownWordError(f"No document holds {word!r}. {remedy}")
