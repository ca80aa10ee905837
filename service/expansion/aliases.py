"""Queries for the seeds' strong aliases, which are often too rare for the cover to choose."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl
from scipy.special import expit

from termweave.service.analysis.aliases.ranking import STRONG, Alias, is_listed, rank_aliases
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, index_in
from termweave.service.compute.memo import per_owner
from termweave.service.expansion import cover
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.topic import Topic

MOST_ALIASES = 3
_MOST_SEEDS = 3
_BUDGET = 150_000
"""Tokens read for each seed: far fewer than `aliases` reads, so that an expansion hardly waits."""
_STRONG_IF_LISTED = 8.0
"""A word of the dictionary and of the topic must score more: so short a reading takes some neighbours for aliases."""
_LEAST_RELEVANCE = 0.2
"""The mean chance of relevance that a query's new passages need. Verdicts against them take it away."""
_REMEMBERED = 100


def alias_proposals(topic: Topic, logits: Floats) -> list[tuple[Proposal, Mask]]:
    """Return a query for each of the best aliases that the analyst has not judged, with the passages it matches."""
    build, focus = topic.build, topic.focus
    found = [(seed, alias) for seed in focus.seeds[:_MOST_SEEDS] for alias in _strong_aliases(build, seed)]
    if not found:
        return []
    judged = [*focus.seeds, *focus.exclude, *topic.accepted_terms, *topic.spec.judged_terms(accepted=False)]
    stated = [*topic.snapshot.statements.excluded, *topic.snapshot.unrelated_to(focus.seeds)]
    settled = set(build.index.signatures([*build.with_same(judged), *stated]))

    def proposals() -> Iterator[tuple[Proposal, Mask]]:
        for seed, alias in sorted(found, key=lambda pair: -pair[1].score):
            signature = build.index.signatures([alias.text])[0]
            if signature in settled or topic.rejected[build.entries_of([alias.text])].any():
                continue
            settled.add(signature)
            proposal, passages = _query(topic, seed, alias)
            new = passages & ~topic.ranking.seeded
            if new.any() and expit(logits[new]).mean() >= _LEAST_RELEVANCE:
                yield proposal, passages

    return list(islice(proposals(), MOST_ALIASES))


def _query(topic: Topic, seed: str, alias: Alias) -> tuple[Proposal, Mask]:
    """An alias stands alone, unless it has other uses. It is then paired with the anchors that tell its uses apart."""
    build, allowed = topic.build, ~topic.focus.excluded
    passages = build.passage_counts([alias.text], allowed).toarray()[0] > 0
    if not alias.has_other_uses:
        return Proposal((), (alias.text,), 0, (), alias_of=seed), passages
    anchors = [anchor for anchor in topic.ranking.anchors if anchor != alias.text]
    holding = np.flatnonzero(passages)
    entries = index_in(pl.Series(anchors, dtype=pl.String), build.vocabulary)
    together = build.space.postings[entries][:, holding].toarray() > 0
    group_of = build.units.group_of_passage
    gains = np.where(np.isin(group_of[holding], group_of[alias.passages]), 1.0, -0.5) * ~topic.ranking.seeded[holding]
    chosen: list[int] = []
    for _ in range(min(cover.MOST_TERMS - 1, len(anchors))):
        if (totals := together @ gains).max() > 1:
            chosen.append(int(totals.argmax()))
            gains[together[chosen[-1]]] = 0
    alternatives = cover.matches(build.space.postings, cover.Choice((), tuple(entries[chosen].tolist())))
    gap = cover.NEAR if cover.lie_apart(build.units, passages, alternatives) else None
    proposal = Proposal((alias.text,), tuple(anchors[at] for at in chosen), 0, (), gap=gap, alias_of=seed)
    return proposal, passages & alternatives


def _strong_aliases(build: Build, seed: str) -> list[Alias]:
    """They depend on no verdict, so they are kept while the analyst reviews."""
    known = _remembered(build)
    if (aliases := known.get(seed)) is None:
        if len(known) > _REMEMBERED:
            known.clear()
        strong = islice(rank_aliases(build, seed, least=STRONG, budget=_BUDGET), 2 * MOST_ALIASES)
        aliases = [one for one in strong if one.score >= _STRONG_IF_LISTED or not _may_be_neighbour(build, one)]
        known[seed] = aliases
    return aliases


def _may_be_neighbour(build: Build, alias: Alias) -> bool:
    return not alias.has_other_uses and is_listed(build, alias.text)


@per_owner
def _remembered(_: Build) -> dict[str, list[Alias]]:
    return {}
