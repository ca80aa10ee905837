"""Weights and scores that can be worked out by hand."""

import math
from collections import Counter
from itertools import combinations

import networkx
import numpy as np
import pytest
from corpora import about
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from termweave.service import InputError
from termweave.service.compute.arrays import offsets_of
from termweave.service.compute.linear import unit
from termweave.service.graph.centrality import eigenvector_centrality
from termweave.service.graph.cooccurrence import cooccurrence
from termweave.service.text.sequence import Sequence
from termweave.service.vectors.neighbours import nearest

EDGES = """MATCH (a:Term)-[r:CO_OCCURS]-(b:Term) WHERE a.text < b.text
RETURN a.text AS a, b.text AS b, r.weight AS w, r.npmi AS n"""


def weights(workspace):
    return {f"{row['a']} {row['b']}": row["w"] for row in workspace.query(EDGES)}


def scores(workspace, method="eigenvector", **options):
    return dict(workspace.rank(method, top=0, **options).select("term", "score").iter_rows())


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"window": 2}, {"apple pear": 3, "apple plum": 1}),
        ({"window": 3}, {"apple pear": 3, "apple plum": 1, "pear plum": 1}),
        ({"window": 5}, {"apple pear": 3, "apple plum": 2, "pear plum": 1}),
        ({"scope": "sentence"}, {"apple pear": 2}),
        ({"scope": "document"}, {"apple pear": 2, "apple plum": 1, "pear plum": 1}),
    ],
)
def test_weights(built, settings, expected):
    assert (
        weights(built([f"{about('apple', 'pear', 'apple')} {about('plum')}", about("pear", "apple")], **settings))
        == expected
    )


def test_a_path_of_three(built):
    workspace = built(["alpha beta", "beta gamma"])
    assert scores(workspace) == pytest.approx({"alpha": 0.5, "beta": 0.5**0.5, "gamma": 0.5})
    # p(pair) = 1/4, p(alpha) = 1/4 and p(beta) = 1/2.
    assert [row["n"] for row in workspace.query(EDGES)] == [0.5, 0.5]
    rare = 1 + math.log(3 / 2)
    length = math.hypot(rare, 1)
    assert scores(workspace, "tfidf") == pytest.approx(
        {"alpha": rare / length, "beta": 2 / length, "gamma": rare / length}
    )
    assert scores(workspace, seeds=["alpha"]) == pytest.approx({"alpha": 0.5**0.5, "beta": 0.5**0.5})


def test_equal_components_share_the_score_and_a_weaker_one_has_none(built):
    assert scores(built(["alpha beta", "gamma delta"])) == pytest.approx(
        dict.fromkeys(("alpha", "beta", "gamma", "delta"), 0.5)
    )
    uneven = built(["alpha beta", "beta alpha", "gamma delta"])
    assert scores(uneven) == pytest.approx({"alpha": 0.5**0.5, "beta": 0.5**0.5, "gamma": 0, "delta": 0})


def test_centrality_is_not_weighted_degree(built):
    nouns = ["apple", "pear", "plum", "lemon", "violin", "cello", "flute", "piano"]
    edges = {(0, 1): 10, (1, 2): 10, (0, 2): 10, (2, 3): 1, **{(3, leaf): 6 for leaf in range(4, 8)}}
    texts = [f"{about(nouns[a], nouns[b])} {copy}" for (a, b), weight in edges.items() for copy in range(weight)]
    found = scores(built(texts))
    assert [round(found[noun], 3) for noun in nouns] == [0.576, 0.576, 0.578, 0.045, *[0.013] * 4]


def test_jlh(built):
    texts = [about("apple", "pear", noun) for noun in ("plum", "lemon", "cherry")] + [about("pear"), about("violin")]
    # "pear" is in all three documents of the focus, and in four of five in all.
    assert scores(built(texts), "jlh", seeds=["apple"]) == pytest.approx({"apple": 0.4 / 0.6, "pear": 0.2 / 0.8})


def test_one_document_of_50000_terms_is_refused_in_document_scope():
    ids = np.arange(50_000)
    with pytest.raises(InputError, match=r"50,000 distinct terms in one document\. The limits are"):
        cooccurrence(Sequence(ids, np.array([0, len(ids)]), ids * 0), len(ids), scope="document", window=5)


@given(st.lists(st.lists(st.integers(0, 5), max_size=9), min_size=1, max_size=5), st.integers(2, 6), st.booleans())
def test_weights_match_a_direct_count(documents, window, by_document):
    ids = np.array([term for terms in documents for term in terms], np.int32)
    sequence = Sequence(ids, offsets_of(np.array([len(terms) for terms in documents])), ids * 0)
    if by_document:
        pairs = [pair for terms in documents for pair in combinations(set(terms), 2)]
    else:
        pairs = [
            (a, b) for terms in documents for at, a in enumerate(terms) for b in terms[at + 1 : at + window] if a != b
        ]
    found = cooccurrence(sequence, 6, scope="document" if by_document else "window", window=window).todok()
    assert dict(found.items()) == Counter(tuple(sorted(pair)) for pair in pairs)


@given(st.sampled_from([6, 90]), st.integers(0, 1_000))
def test_centrality_agrees_with_networkx(size, seed):
    chance = np.random.default_rng(seed)
    upper = np.triu(chance.integers(1, 9, (size, size)) * (chance.random((size, size)) < 2 / size), 1)
    upper[0, 1] = 40
    expected = networkx.eigenvector_centrality(
        networkx.Graph(upper + upper.T), weight="weight", tol=1e-12, max_iter=100_000
    )
    assert eigenvector_centrality(csr_array(upper)) == pytest.approx(list(expected.values()), abs=1e-6)


@pytest.mark.parametrize(("exact_up_to", "least_recall"), [(10_000, 0.999), (0, 0.95)])
def test_nearest_neighbours(exact_up_to, least_recall):
    chance = np.random.default_rng(0)
    vectors = unit(chance.normal(size=(30, 16))[chance.integers(30, size=6_000)] + chance.normal(size=(6_000, 16)) / 2)
    cosines = vectors[:300] @ vectors.T - 9 * np.eye(300, 6_000)
    expected = {(row, target) for row in range(300) for target in np.argsort(-cosines[row])[:5]}
    found = nearest(vectors.astype(np.float32), 5, exact_up_to=exact_up_to)
    assert found.nnz == 30_000
    assert len(expected & set(zip(*found.nonzero(), strict=True))) >= least_recall * len(expected)
