from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from termweave.service.review import bounds, sampling
from termweave.service.review.bounds import Stratum


@st.composite
def populations(draw, largest=30):
    """A stratum's size, how many of it are sampled, and how many of it are relevant."""
    size = draw(st.integers(1, largest))
    return size, draw(st.integers(1, min(size, 4))), draw(st.integers(0, size))


def outcomes(population):
    size, sampled, relevant = population
    chances = hypergeom.pmf(np.arange(sampled + 1), size, relevant, sampled)
    return [(Stratum(size, sampled, seen), chance) for seen, chance in enumerate(chances) if chance > 0]


@settings(max_examples=15)
@given(populations(), populations())
def test_each_bound_holds_for_95_per_cent_of_all_possible_samples(found, rest):
    total = found[2] + rest[2]
    failures = np.zeros(3)
    for (one, chance), (other, other_chance) in product(outcomes(found), outcomes(rest)):
        too_much_recall = total > 0 and bounds.least_recall([one], [other]) > found[2] / total + 1e-9
        wrong = bounds.most([one, other]) < total, bounds.least([one, other]) > total, too_much_recall
        failures += chance * other_chance * np.array(wrong)
    assert failures.max() <= 0.05 + 1e-9


def test_one_stratum_gives_the_hypergeometric_bound():
    most = bounds.most([Stratum(500, 60, 4)])
    assert hypergeom.cdf(4, 500, most, 60) >= 0.05 > hypergeom.cdf(4, 500, most + 1, 60)


def test_a_census_is_exact():
    assert bounds.least_recall([Stratum(10, 10, 6)], [Stratum(50, 50, 2)]) == pytest.approx(0.75)


def test_an_unjudged_document_counts_against_each_bound():
    skipping = Stratum(500, 60, 20, unjudged=5)
    assert bounds.most([skipping]) == bounds.most([Stratum(500, 60, 25)])
    assert bounds.least([skipping]) == bounds.least([Stratum(500, 60, 20)])


@given(st.lists(st.integers(-1, 3), max_size=200), st.integers(4, 60), st.integers(0, 50), st.integers(0, 9))
def test_a_larger_sample_holds_a_smaller_and_reaches_every_stratum(strata, size, more, seed):
    strata, keys = np.array(strata, int), np.arange(len(strata))
    small, large = (sampling.draw(strata, keys, total, seed=seed).tolist() for total in (size, size + more))
    assert len(set(small)) == len(small) == min(size, np.sum(strata != sampling.KNOWN))
    assert set(small) <= set(large)
    assert set(strata[small]) == set(strata) - {sampling.KNOWN}


def test_every_document_of_a_stratum_is_equally_likely():
    draws = [sampling.draw(np.zeros(20, int), np.arange(20), 5, seed=seed) for seed in range(1_000)]
    assert np.bincount(np.concatenate(draws)) / 1_000 == pytest.approx(np.full(20, 0.25), abs=0.05)
