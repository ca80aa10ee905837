"""The pairs and scores of models 1 to 4, on six terms whose similarities can be read off a circle."""

import math

import numpy as np
import pytest

from termweave.service import ModelOptions
from termweave.service.expansion import published
from termweave.service.expansion.similarity import Similarities
from termweave.service.vectors.word2vec import Vectors

NAMES = "abcdef"
CENTRALITY = np.array([0.8, 0.5, 0.3, 0.1, 0.0, -np.inf])
TFIDF = np.array([5.0, 1.0, 4.0, 2.0, 3.0, -np.inf])
# Each term's nearest: a > c > e > d > f > d, and b > a.
DEGREES = dict(zip(NAMES, (0, -60, 40, 90, 70, 100), strict=True))
VECTORS = np.array([[math.cos(math.radians(angle)), math.sin(math.radians(angle))] for angle in DEGREES.values()])


def cos(pair):
    return math.cos(math.radians(DEGREES[pair[0]] - DEGREES[pair[1]]))


def similarities(kind="cosine", allowed="abcdef", frequencies=(1,) * 6):
    return Similarities(
        Vectors(VECTORS, VECTORS), np.array(frequencies), np.array([name in allowed for name in NAMES]), kind
    )


def scored(pairs):
    return {
        NAMES[left] + NAMES[right]: score
        for left, right, score in zip(pairs.left, pairs.right, pairs.scores, strict=True)
    }


def test_model_1_pairs_the_centres_with_the_top_of_tfidf():
    pairs = published.with_tfidf(CENTRALITY, TFIDF, centres=2, tfidf_terms=3)
    assert scored(pairs) == pytest.approx({"ac": 1 + 0.75, "ae": 1 + 0.5, "bc": 0.625 + 0.75, "be": 0.625 + 0.5})


def test_model_2_pairs_them_with_every_term_of_the_focus():
    pairs = published.with_tfidf(CENTRALITY, TFIDF, centres=2, tfidf_terms=0)
    assert scored(pairs) == pytest.approx({"ac": 1.75, "ad": 1.25, "ae": 1.5, "bc": 1.375, "bd": 0.875, "be": 1.125})


def test_model_3_pools_the_neighbours():
    # The two nearest of a are c and b, and of b they are a and c. So only c is outside X.
    pairs = published.with_neighbours(CENTRALITY, similarities(), ModelOptions(centres=2, neighbours=2))
    assert scored(pairs) == pytest.approx({"ac": 0.8 + cos("ac"), "bc": 0.5 + cos("bc")})


@pytest.mark.parametrize(
    ("depth", "paths"),
    [
        (1, "ac ba"),
        (2, "ac ace ba bac"),
        (3, "ac ace aced ba bac bace"),
        (50, "ac ace aced acedf ba bac bace baced bacedf"),
    ],
)
def test_model_4_recurses_to_any_depth(depth, paths):
    pairs = published.recursive(CENTRALITY, similarities(), ModelOptions(centres=2, neighbours=1, depth=depth))
    assert ["".join(NAMES[term] for term in pairs.path(at)) for at in range(len(pairs.left))] == paths.split()
    ends = [path[0] + path[-1] for path in paths.split()]
    # Only in "ba" is the second term a centre too.
    assert scored(pairs) == pytest.approx(
        {pair: {"a": 0.8, "b": 0.5}[pair[0]] + cos(pair) + 0.8 * (pair == "ba") for pair in ends}
    )


def test_two_centres_that_reach_each_other_make_one_pair_and_no_path_leads_through_an_excluded_term():
    pairs = published.recursive(CENTRALITY, similarities(allowed="abdef"), ModelOptions(centres=2, neighbours=1))
    assert scored(pairs) == pytest.approx({"ab": 0.8 + 0.5 + cos("ab")})


def test_under_the_skip_gram_probability_model_4_takes_the_larger_direction():
    frequencies = dict(zip(NAMES, (16, 1, 1, 1, 1, 1), strict=True))

    def chance(i, j):
        odds = {other: math.exp(cos(i + other)) * frequencies[other] ** 0.75 for other in NAMES}
        return odds[j] / sum(odds.values())

    options = ModelOptions(centres=1, neighbours=1, depth=1, similarity="probability")
    pairs = published.recursive(
        CENTRALITY, similarities("probability", frequencies=list(frequencies.values())), options
    )
    assert chance("c", "a") > chance("a", "c")
    assert scored(pairs) == pytest.approx({"ac": 0.8 + chance("c", "a")})
