"""The steps of the default model, on planted passages."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.special import expit

from termweave.service.compute.linear import unit
from termweave.service.corpus.units import Units
from termweave.service.expansion import cover, feedback, precision, relevance, width
from termweave.service.vectors import positions, views
from termweave.service.vectors.compact import Compact
from termweave.service.vectors.neighbours import nearest
from termweave.service.vectors.space import GRAPH, WORD2VEC, Space
from termweave.service.vectors.walk import Walk, neighbour_count

WORDS = 12
"""Of each planted topic."""
NO_VERDICTS = feedback.Verdicts(np.empty(0, int), np.empty(0, bool))


def units_of(lengths, per_document=1):
    documents = len(lengths) // per_document
    cuts = np.append(0, np.cumsum(lengths))
    return Units(np.ones(documents, int), np.arange(documents), cuts, np.arange(0, len(lengths) + 1, per_document))


def planted(topics, size, per_document=1):
    """A space whose passage i is about topic i % topics, and holds three of that topic's words."""
    chance = np.random.default_rng(0)
    topic = np.arange(topics * size) % topics
    counts = np.zeros((topics * WORDS, len(topic)), np.float32)
    for passage, about in enumerate(topic):
        counts[about * WORDS + chance.choice(WORDS, 3, replace=False), passage] = 1
    postings = csr_array(counts)
    weights = positions.weigh(postings, np.ones(len(counts)))
    centres = chance.normal(size=(topics, 24))
    meanings = unit(centres.repeat(WORDS, axis=0) + 0.4 * chance.normal(size=(len(counts), 24))).astype(np.float32)
    places = unit(weights @ meanings)
    steps = Walk.along(nearest(places, neighbour_count(len(topic))))
    units = units_of(np.full(len(topic), 3), per_document)
    return Space(
        units, postings, weights, {GRAPH: Compact.of(views.corpus_view(places))}, {WORD2VEC: meanings}, steps
    ), topic


def seed_of(space, *entries):
    return relevance.Seed(space.postings[list(entries)].sum(axis=0), np.array(entries))


def cover_with(postings, logits, bar, *, known=None, usable=None, **choices):
    """Cover with terms that are all near the seed and one another."""
    entries, passages = postings.shape
    defaults = {"meanings": [np.ones((entries, 1), np.float32)], "nearness": np.full(entries, 4.0), "count": 20}
    return cover.cover(
        postings,
        logits,
        bar,
        known=np.zeros(passages, bool) if known is None else known,
        usable=np.ones(entries, bool) if usable is None else usable,
        family=np.zeros(entries, bool),
        **defaults | choices,
    )


def queries(space, seed, chosen_width="medium", earlier=()):
    found = relevance.estimate(space, [seed])
    seeded = seed.counts > 0
    posterior = feedback.fit(feedback.Features(space, found.strengths, seeded), NO_VERDICTS)
    is_complete = width.finds_nearly_all(found.strengths, seeded, related=np.zeros_like(seeded))
    return cover_with(
        space.postings,
        posterior.passage_logits,
        width.bar(chosen_width, found.strengths, seeded, unit_size=1, verdicts=0, is_complete=is_complete),
        known=seeded,
        usable=~np.isin(np.arange(len(found.nearness)), seed.entries),
        meanings=list(space.meanings.values()),
        nearness=found.nearness,
        earlier=earlier,
    )


@pytest.fixture(scope="module")
def corpus():
    return planted(20, 60)


@pytest.fixture(scope="module")
def features(corpus):
    space, _ = corpus
    seed = seed_of(space, 0)
    return feedback.Features(space, relevance.estimate(space, [seed]).strengths, seed.counts > 0)


def test_saturation_by_hand():
    # At the median length, c / (c + 3). At three times that, c / (c + 3 (0.25 + 0.75 * 3)).
    found = relevance.emphasis_of(np.array([1.0, 3.0, 3.0]), np.array([10, 10, 30]))
    assert found == pytest.approx([1 / 4, 1 / 2, 3 / 10.5])


def test_smoothing_by_hand():
    # Between two passages, x = 0.4 v + 0.6 Sx settles at (0.625, 0.375), and each round leaves -0.6 of the gap.
    gap = 0.375 * 0.6**6
    found = relevance.smooth(csr_array(np.array([[0.0, 1], [1, 0]])), np.array([1.0, 0]))
    assert found == pytest.approx([0.625 + gap, 0.375 - gap])


def test_a_documents_strength_by_hand():
    space = Space(units_of(np.array([9, 29]), per_document=2), None, None, {}, {}, None)
    mean = (10 * 2.0 + 30 * 0.4) / 40
    assert relevance.group_strengths(space, np.array([2.0, 0.4])) == pytest.approx([0.3 * 2.0 + 0.7 * mean])


def test_one_verdict_by_hand(features):
    # With one observation x, the optimum is β = t x, where t = 1 - expit(prior + t |x|²).
    judged = np.array([7])
    design = features.design(judged)
    square = np.sum(design.dense**2) + np.sum(design.terms.data**2)
    prior = feedback.fit(features, NO_VERDICTS).group_logits[7]
    step = brentq(lambda step: 1 - expit(prior + step * square) - step, 0, 1)
    posterior = feedback.fit(features, feedback.Verdicts(judged, np.array([True])))
    assert design.matvec(posterior.coefficients) == pytest.approx([step * square], abs=0.1)


def test_each_seed_brings_its_topic_and_the_parts_add_up(corpus):
    space, topic = corpus
    found = relevance.estimate(space, [seed_of(space, 0), seed_of(space, WORDS)])
    assert found.strengths[topic < 2].min() > found.strengths[topic >= 2].max()
    assert sum(found.parts.values()) == pytest.approx(found.strengths, rel=1e-4)


def test_an_excluded_term_removes_another_sense_but_not_the_only_one(corpus):
    space, topic = corpus
    one_sense = relevance.estimate(space, [seed_of(space, 0)], excluded=seed_of(space, 1))
    assert np.median(one_sense.strengths[topic == 0]) > 1
    two_senses = relevance.estimate(space, [seed_of(space, 0, WORDS)], excluded=seed_of(space, WORDS + 1))
    assert np.median(two_senses.strengths[topic == 0]) > 1 > two_senses.strengths[topic == 1].max()


def test_queries_cover_the_topic_with_its_own_words(corpus):
    space, topic = corpus
    choices = queries(space, seed_of(space, 0))
    found = np.any([cover.matches(space.postings, choice) for choice in choices], axis=0)
    assert set(topic[found]) == {0}
    assert found[(topic == 0) & (seed_of(space, 0).counts == 0)].all()


def test_a_pair_narrows_a_term_that_is_too_broad_alone():
    # Each term is in the 30 relevant passages and in 100 others, which never hold both.
    postings = csr_array(np.array([[1, 1, 0, 0], [1, 0, 1, 0]], np.float32).repeat([30, 100, 100, 5_000], axis=1))
    (choice,) = cover_with(postings, np.where(np.arange(5_230) < 30, 5.0, -5.0), 0)
    assert (sorted(choice.required + choice.alternatives), len(choice.required)) == ([0, 1], 1)


@given(st.integers(0, 10_000))
def test_each_choice_is_short_and_adds_a_passage_near_the_bar(seed):
    chance = np.random.default_rng(seed)
    held = chance.random((12, 400)) < 0.05
    logits = chance.normal(-4, 1, 400) + 8 * held[:5].any(axis=0)
    known, usable = chance.random(400) < 0.1, np.append(True, chance.random(11) < 0.8)
    postings = csr_array(held.astype(np.float32))
    choices = cover_with(postings, logits, 0, known=known, usable=usable, count=4)
    assert 1 <= len(choices) <= 4
    for choice in choices:
        terms = [*choice.required, *choice.alternatives]
        matched = held[list(choice.required)].all(axis=0) & held[list(choice.alternatives)].any(axis=0)
        assert len(set(terms)) == len(terms) <= 3
        assert usable[terms].all()
        assert cover.matches(postings, choice).tolist() == matched.tolist()
        assert logits[matched & ~known].max() > 0
        known = known | matched


def test_an_earlier_query_stays_only_while_it_gains(corpus):
    space, _ = corpus
    good, stray = cover.Choice((), (7,)), cover.Choice((), (5 * WORDS,))
    choices = queries(space, seed_of(space, 0), earlier=[stray, good])
    assert choices[0] == good
    assert stray not in choices


def test_a_seed_that_finds_its_whole_topic_has_no_narrow_queries(corpus):
    space, _ = corpus
    assert queries(space, seed_of(space, *range(WORDS - 3)), "narrow") == []


def test_seeds_are_not_called_complete_if_they_are_few_or_their_family_adds_much():
    strengths, seeded, nothing = np.linspace(9, 0, 500), np.arange(500) < 50, np.zeros(500, bool)
    assert width.finds_nearly_all(strengths, seeded, nothing)
    assert not width.finds_nearly_all(strengths, seeded, related=np.arange(500) < 60)
    assert not width.finds_nearly_all(strengths, np.arange(500) < 5, nothing)


def test_near_replaces_and_where_terms_meet_only_across_passages():
    space, _ = planted(20, 60, per_document=20)
    assert cover.needs_near(space, cover.Choice((0,), (WORDS,)))
    assert not cover.needs_near(space, cover.Choice((0,), (1,)))


@pytest.mark.parametrize(("topics", "size"), [(1, 1), (1, 3), (2, 2)])
def test_a_tiny_corpus_gives_finite_scores(topics, size):
    space, _ = planted(topics, size)
    seed = seed_of(space, int(space.postings[:, [0]].nonzero()[0][0]))
    assert np.isfinite(relevance.estimate(space, [seed]).strengths).all()
    assert all(choice.alternatives for choice in queries(space, seed))


def test_verdicts_widen_the_topic(corpus, features):
    _, topic = corpus
    groups = np.arange(200)
    posterior = feedback.fit(features, feedback.Verdicts(groups, topic[groups] < 2))
    assert (feedback.fit(features, NO_VERDICTS).group_logits[topic == 1] < 0).all()
    assert ((posterior.group_logits > 0) == (topic < 2)).all()


def test_a_fit_does_not_depend_on_the_fits_before_it(corpus, features):
    space, topic = corpus
    for count in (70, 130, 120):
        verdicts = feedback.Verdicts(np.arange(count), topic[:count] < 2)
        after_others = feedback.fit(features, verdicts)
    seed = seed_of(space, 0)
    fresh = feedback.Features(space, relevance.estimate(space, [seed]).strengths, seed.counts > 0)
    assert np.array_equal(feedback.fit(fresh, verdicts).group_logits, after_others.group_logits)


def test_contradictory_verdicts_both_count(features):
    posterior = feedback.fit(features, feedback.Verdicts(np.full(400, 5), np.arange(400) % 2 == 0))
    assert expit(posterior.group_logits[5]) == pytest.approx(0.5, abs=0.05)


def test_precision_is_null_without_verdicts_and_counted_once_all_are_judged(corpus, features):
    _, topic = corpus
    groups, hits = np.arange(40), np.ones(40, int)
    assert precision.query_precision(feedback.fit(features, NO_VERDICTS), groups, hits) is None
    posterior = feedback.fit(features, feedback.Verdicts(groups, topic[groups] == 0))
    assert precision.query_precision(posterior, groups, hits) == precision.Estimate(0.05, 0.05, 0.05)


def test_smoothing_only_the_peaks_gives_nearly_the_same(topics):
    corpus, build = topics._builds.open()
    ids = corpus.documents["id"].gather(build.units.independent[build.units.group_of_passage])
    noise = np.random.default_rng(0).uniform(0.1, 0.2, len(ids))
    values = (noise + 5 * ids.str.contains(r"^space-[12]\d$").to_numpy()).astype(np.float32)
    exact, quick = (smoothing(build.space.steps, values) for smoothing in (relevance.smooth, relevance.smooth_peaks))
    assert np.corrcoef(exact, quick)[0, 1] > 0.98 > np.corrcoef(exact, values)[0, 1]
