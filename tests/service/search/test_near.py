"""NEAR/n against a plain reference."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service import Workspace
from termweave.service.search.query import Near, write

WORDS = ["rocket", "orbit", "oven", "flour", "mast", "loan"]
CHANCE = random.Random(0)
TEXTS = sorted({" ".join(CHANCE.choices(WORDS, k=CHANCE.randint(1, 12))) for _ in range(80)})
SIDES = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join), min_size=1, max_size=2)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("near") / "workspace")
    workspace.add([{"id": text, "text": text} for text in TEXTS])
    workspace.add([{"id": "punctuated", "text": "A comet -- (really!) -- at example.org/planet, today."}])
    return workspace


def extents(phrases, words):
    runs = [phrase.split() for phrase in phrases]
    return [(at, at + len(run)) for run in runs for at in range(len(words)) if words[at : at + len(run)] == run]


@given(SIDES, SIDES, st.integers(0, 4))
def test_near_agrees_with_counting_words(workspace, left, right, gap):
    def matches(words):
        pairs = ((a, b) for a in extents(left, words) for b in extents(right, words))
        return any(0 <= max(b[0] - a[1], a[0] - b[1]) <= gap for a, b in pairs)

    found = workspace.search(write(Near(tuple(left), tuple(right), gap)), top=0)["id"]
    assert set(found) == {text for text in TEXTS if matches(text.split())}


@pytest.mark.parametrize(
    ("query", "hits"), [("comet NEAR/1 at", 1), ("comet NEAR/0 at", 0), ("planet NEAR/1 example", 1)]
)
def test_punctuation_is_no_word_and_a_part_of_an_address_is_one(workspace, query, hits):
    assert len(workspace.search(query)) == hits
