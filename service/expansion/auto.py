"""The default model's queries: cover the likely passages, and put the surest gains first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Ints, Mask
from termweave.service.expansion import cover, width
from termweave.service.expansion.aliases import alias_proposals
from termweave.service.expansion.feedback import Posterior
from termweave.service.expansion.paths import paths
from termweave.service.expansion.proposal import Proposal, sides
from termweave.service.expansion.relevance import fills_documents
from termweave.service.expansion.topic import Topic
from termweave.service.search.query import parse

PLANNED = 20
"""A shorter list is the head of this many queries."""
MOST_QUERIES = 200
CAUTION = 12
"""A query's score is the mean relevance of its passages, times this root of the relevance that it adds."""


def auto_proposals(topic: Topic, posterior: Posterior, earlier: Sequence[str] = ()) -> list[Proposal]:
    """Return the queries for what lies within the topic's width. Each accepted term and strong alias is one too.

    The `earlier` queries stay while they still add something.
    """
    build, ranking, accepted = topic.build, topic.ranking, topic.accepted_terms
    space, units, strengths = build.space, build.units, ranking.relevance.strengths
    is_whole = fills_documents(space, strengths, ranking.seeded)

    def targets_with(passages: Mask) -> Mask:
        return units.groups_with(passages) if is_whole else passages

    postings = space.group_postings if is_whole else space.postings
    logits = posterior.group_logits if is_whole else posterior.passage_logits
    unit_size = units.typical_size if is_whole else 1
    verdicts = len(posterior.verdicts.groups)
    # Excluded documents are no hits, since each query ends by ruling them out.
    is_hit = targets_with(units.groups(~topic.focus.excluded)[units.group_of_passage])
    bar = width.bar(
        topic.spec.width,
        strengths,
        ranking.seeded,
        unit_size=unit_size,
        verdicts=verdicts,
        is_complete=ranking.is_complete,
    )
    aliases = alias_proposals(topic, posterior.passage_logits)
    usable, is_known = topic.usable.copy(), ranking.seeded
    for proposal, passages in aliases:
        usable[build.entries_of(proposal.terms[:1])] = False
        is_known = is_known | passages
    choices = cover.cover(
        postings,
        logits,
        bar,
        meanings=list(space.meanings.values()),
        known=targets_with(is_known) | ~is_hit,
        usable=usable,
        family=ranking.family,
        nearness=ranking.relevance.nearness,
        count=max(topic.spec.top or MOST_QUERIES, PLANNED) - len(accepted) - len(aliases),
        earlier=_choices(build, earlier),
    )

    unranked = [Proposal((), (term,), 0, ()) for term in accepted]
    matches = [targets_with(counts > 0) for counts in build.passage_counts(accepted).toarray()]
    for choice in choices:
        unranked.append(_proposal(build, choice, may_be_near=not is_whole))
        matches.append(cover.matches(postings, choice))
    unranked += [proposal for proposal, _ in aliases]
    matches += [targets_with(passages) for _, passages in aliases]
    has_family = bool(choices) and not choices[0].required and ranking.family[list(choices[0].alternatives)].all()
    known = targets_with(
        ranking.seeded if topic.spec.focus else build.passage_counts(topic.focus.seeds).sum(axis=0) > 0
    )
    hits = [np.flatnonzero(found & is_hit) for found in matches]
    first = [len(accepted)] if has_family and not verdicts else []
    order = _ordered(hits, logits, known, first=[*first, *range(len(hits) - len(aliases), len(hits))])

    chains = paths(topic, sorted({term for proposal in unranked for term in proposal.terms}))
    return [
        replace(unranked[at], score=round(score, 3), paths=tuple(chains[term] for term in unranked[at].terms))
        for at, score in order
    ]


def _choices(build: Build, queries: Sequence[str]) -> list[cover.Choice]:
    """Return those of some queries whose terms are all in the vocabulary still."""
    choices = []
    for query in queries:
        required, alternatives = sides(parse(query))
        entries = [int(entry) for term in (*required, *alternatives) for entry in build.entries_of([term])[:1]]
        if len(entries) == len(required) + len(alternatives):
            choices.append(cover.Choice(tuple(entries[: len(required)]), tuple(entries[len(required) :])))
    return choices


def _proposal(build: Build, choice: cover.Choice, *, may_be_near: bool) -> Proposal:
    required, alternatives = (
        tuple(build.vocabulary.gather(list(side))) for side in (choice.required, choice.alternatives)
    )
    is_near = may_be_near and cover.needs_near(build.space, choice)
    return Proposal(required, alternatives, 0, (), gap=cover.NEAR if is_near else None)


def _ordered(matches: Sequence[Ints], logits: Floats, known: Mask, *, first: Sequence[int]) -> list[tuple[int, float]]:
    """Return the queries' places and scores, each the best of those left. The `first` take the top scores."""
    chances = expit(logits)
    unfound = chances * ~known
    left = {at: float(chances[passages].mean()) for at, passages in enumerate(matches) if len(passages)}
    order: list[tuple[int, float]] = []
    while left:
        scores = {at: mean * float(unfound[matches[at]].sum()) ** (1 / CAUTION) for at, mean in left.items()}
        best = next((at for at in first if at in left), max(scores, key=scores.__getitem__))
        order.append((best, max(scores.values())))
        unfound[matches[best]] = 0
        del left[best]
    return order
