import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from termweave.service.vectors import views
from termweave.service.vectors.walk import Walk


def test_ridge_matches_the_closed_form():
    inputs = random_array((40, 15), density=0.3, rng=0, format="csr")
    targets = np.random.default_rng(0).normal(size=(40, 3))
    exact = np.linalg.solve((inputs.T @ inputs).toarray() + np.eye(15), inputs.T @ targets)
    assert views.ridge(inputs, targets, 1.0) == pytest.approx(exact, abs=0.03)


def test_a_passage_that_was_not_encoded_lies_with_those_that_share_its_words():
    chance = np.random.default_rng(0)
    topic = np.arange(60) % 3
    centres = chance.normal(size=(3, 8))
    encoded = (centres[topic[:30]] + 0.05 * chance.normal(size=(30, 8))).astype(np.float32)
    weights = csr_array(np.eye(3, dtype=np.float32)[topic])
    encoder_map = views.fit_encoder_map(
        weights, passages=np.arange(30), passage_vectors=encoded, entries=np.arange(3), entry_vectors=centres
    )
    view = encoder_map.view(weights, np.arange(30), encoded)
    assert topic[(view[30:] @ view[:30].T).argmax(axis=1)].tolist() == topic[30:].tolist()


def test_a_step_follows_links_both_ways_in_proportion_to_their_cosines():
    cosines = csr_array(np.array([[0, 0.6, 0.2], [0, 0, -0.5], [0, 0, 0]], np.float32))
    steps = np.column_stack([Walk.along(cosines) @ start for start in np.eye(3)])
    assert steps == pytest.approx(np.array([[0, 0.75, 0.25], [1, 0, 0], [1, 0, 0]]))
