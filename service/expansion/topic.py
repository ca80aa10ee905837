"""What an analyst has said, applied to a snapshot: which documents and terms it is about."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import Focus, make_focus
from termweave.service.build.snapshot import Snapshot
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, search_in, top
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import cover, feedback, order, relevance, width
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.text.spellings import fold

_ANCHORS = 25


@dataclass(frozen=True)
class Ranking:
    """How the passages rank by the seeds and the judged terms, before any verdict on a document."""

    relevance: relevance.Relevance
    features: feedback.Features
    seeded: Mask
    """The passages that hold a seed or an accepted term, outside the excluded documents."""
    anchors: list[str]
    """The entries that mark the topic best, after the seeds."""
    family: Mask
    """The usable entries that are like a seed in spelling and meaning."""
    is_complete: bool
    """Whether the seeds already find nearly all of their narrow topic."""

    @cached_property
    def review_features(self) -> feedback.Features:
        """The same as `features`, for the order of reading."""
        return feedback.Features(self.features.space, self.relevance.strengths, self.seeded, order.PRIOR)


@dataclass(frozen=True)
class Topic:
    """Two are equal if they have one snapshot and one spec."""

    snapshot: Snapshot
    spec: ExpansionSpec
    focus: Focus = field(compare=False)
    accepted_terms: list[str] = field(compare=False)
    rejected: Mask = field(compare=False)
    """Which entries of the vocabulary are rejected or excluded."""
    usable: Mask = field(compare=False)
    """Which may make queries."""
    _ranking: Ranking | None = field(compare=False)

    @property
    def build(self) -> Build:
        """The snapshot's."""
        return self.snapshot.build

    @property
    def ranking(self) -> Ranking:
        """Only a topic with seeds has one."""
        if self._ranking is None:
            raise InputError("This needs a seed: a word or phrase that marks what you are after.")
        return self._ranking

    def verdicts(self) -> feedback.Verdicts:
        """Return the verdicts on documents, by group."""
        documents, accepted = judged_documents(self.snapshot.corpus, self.spec)
        return feedback.Verdicts(self.build.units.group_of[documents], accepted)

    def posterior(self) -> feedback.Posterior:
        """Correct the ranking by the verdicts on documents."""
        return feedback.fit(self.ranking.features, self.verdicts())


def find_topic(snapshot: Snapshot, spec: ExpansionSpec) -> Topic:
    """Match the seeds, and rank the passages by them. The verdicts on documents play no part yet."""
    build = snapshot.build
    given = snapshot.corpus.among(spec.focus) if spec.focus else None
    focus = make_focus(build, spec.seeds, spec.exclude, given)
    unrelated = snapshot.unrelated_to(focus.seeds)
    accepted_terms = _accepted_terms(build, spec, focus, barred=[*snapshot.statements.excluded, *unrelated])
    rejected = snapshot.banned | focus.silenced
    rejected[build.entries_of([*build.with_same(spec.judged_terms(accepted=False)), *unrelated])] = True
    usable = build.usable & ~rejected
    usable[build.entries_of([*focus.seeds, *focus.exclude, *build.with_same(accepted_terms)])] = False
    ranking = _rank(build, spec, focus, accepted_terms, usable) if focus.is_seeded else None
    return Topic(snapshot, spec, focus, accepted_terms, rejected, usable, ranking)


def judged_documents(corpus: Corpus, spec: ExpansionSpec) -> tuple[Ints, Mask]:
    """Return the numbers of the judged documents that the corpus still holds, oldest first, and which are accepted."""
    judged = [item for item in spec.judgements if item.kind == "document"]
    at = search_in(pl.Series([item.hash for item in judged], dtype=pl.String), corpus.hashes)
    return at[at >= 0], np.array([item.accepted for item in judged], bool)[at >= 0]


def _rank(build: Build, spec: ExpansionSpec, focus: Focus, accepted_terms: list[str], usable: Mask) -> Ranking:
    def seed(phrases: list[str], documents: Mask) -> relevance.Seed:
        counts = build.passage_counts(phrases, documents).sum(axis=0).astype(np.float32)
        return relevance.Seed(counts, build.entries_of(phrases))

    units, allowed = build.units, ~focus.excluded
    phrases = (*([one] for one in spec.seeds), accepted_terms)
    seeds = [seed(list(build.with_same(words)), allowed) for words in phrases if words]
    if spec.focus:
        given = units.groups(focus.seeded & allowed)[units.group_of_passage]
        seeds.append(relevance.Seed(given.astype(np.float32), np.empty(0, np.int64)))
    seeded = np.any([one.counts for one in seeds], axis=0)
    # A group stays in if one of its near-duplicates holds a seed and no excluded term.
    excluded = seed(list(focus.exclude), ~units.groups_with(seeded)[units.group_of]) if focus.exclude else None
    estimate = relevance.estimate(build.space, seeds, excluded=excluded)
    anchors = top(np.where(usable & (estimate.term_weights > 0), estimate.term_weights, -np.inf), _ANCHORS)
    features = feedback.Features(build.space, estimate.strengths, seeded)
    folded = fold(pl.Series(focus.seeds, dtype=pl.String)).to_list()
    family = usable & cover.family_of(folded, build.vocabulary, estimate.nearness)
    related = cover.matches(build.space.postings, cover.Choice((), tuple(np.flatnonzero(family).tolist())))
    is_complete = width.finds_nearly_all(estimate.strengths, seeded, related)
    return Ranking(estimate, features, seeded, build.vocabulary.gather(anchors).to_list(), family, is_complete)


def _accepted_terms(build: Build, spec: ExpansionSpec, focus: Focus, *, barred: list[str]) -> list[str]:
    """Return the accepted terms, less those that are `barred`, are stop words or have no document left."""
    terms = spec.judged_terms(accepted=True)
    if not terms:
        return []
    stop_words = [line for line in build.settings.stop_words if not line.startswith("!")]
    is_barred = build.index.signatures(terms).is_in(build.index.signatures([*barred, *stop_words]).implode()).to_numpy()
    is_held = build.index.count(terms) @ (~focus.excluded).astype(int) > 0
    return list(compress(terms, is_held & ~is_barred))
