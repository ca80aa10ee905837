"""The default model: estimate relevance, cover it with short queries, and put the surest gains first."""

import numpy as np
from scipy.special import expit

from termweave.service.compute.arrays import Ints
from termweave.service.expansion.cover import cover
from termweave.service.expansion.paths import paths
from termweave.service.expansion.proposal import Proposal
from termweave.service.expansion.topic import Topic

PLANNED = 20
"""A shorter list is the head of this many queries."""
MOST_QUERIES = 200
CAUTION = 12
"""A query's score is its precision, times this root of the relevant documents that it adds."""

_NEARNESS = 0.48
"""How much a term's gains count for less when its vector is far from the seeds'."""

_Shape = tuple[tuple[str, ...], tuple[str, ...]]


def auto_proposals(topic: Topic) -> list[Proposal]:
    """Return the queries, best first. Each accepted term is one."""
    count = max(topic.spec.top or MOST_QUERIES, PLANNED)
    texts, accepted = topic.build.vocabulary, topic.accepted_terms
    logits, known = topic.estimate.logits, topic.build.units.groups(topic.focus.seeded)
    held = topic.build.postings(accepted)
    matches: dict[_Shape, Ints] = {((), (term,)): held[[row]].indices for row, term in enumerate(accepted)}

    # Excluded documents are no hits, since each query ends by ruling them out.
    ignored = ~topic.build.units.groups(~topic.focus.excluded)
    affinity = np.where(topic.usable, 1 + _NEARNESS * (topic.estimate.near - 1), 0.0)
    claimed = known | ignored
    claimed[held.indices] = True
    for choice in cover(
        topic.build.document_graph.postings, logits, known=claimed, affinity=affinity, count=count - len(accepted)
    ):
        matches[tuple(texts.gather(list(choice.required))), tuple(texts.gather(list(choice.alternatives)))] = (
            choice.documents
        )

    chains = paths(topic, sorted({term for shape in matches for terms in shape for term in terms}))
    chances = expit(logits) * ~ignored
    precisions = {shape: chances[nodes].sum() / max(np.sum(~ignored[nodes]), 1) for shape, nodes in matches.items()}
    unfound = chances * ~known
    proposals = []
    while matches:
        scores = {shape: precisions[shape] * unfound[nodes].sum() ** (1 / CAUTION) for shape, nodes in matches.items()}
        required, alternatives = best = max(scores, key=scores.__getitem__)
        nodes = matches.pop(best)
        if unfound[nodes].any() or alternatives[0] in accepted:
            routes = tuple(chains[term] for term in (*required, *alternatives))
            proposals.append(Proposal(required, alternatives, round(float(scores[best]), 3), routes))
        unfound[nodes] = 0
    return proposals
