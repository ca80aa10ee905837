"""A model that a release wrote predicts the same in every later one. Never write these files again: add new ones."""

from pathlib import Path

import pytest
from classification import topics

from termweave.service.classification import Classifier, evaluate

FORMAT_1 = Path(__file__).with_name("models1")
DOCUMENTS = [
    {"title": "space notes", "text": "Two Rockets left orbit for the moon."},
    {"text": "The referee gave a penalty, and the garlic sauce burnt in the oven!"},
    {"text": "zzyqx"},
]


def test_format_1_shallow_with_subclasses_and_every_view():
    rows = Classifier.load(FORMAT_1 / "shallow.model").predict(DOCUMENTS)
    assert rows.select("label", "sublabel", "terms").rows() == [
        ("work", "work/space", ["space", "orbit", "space notes"]),
        ("work", "work/cooking", ["oven", "garlic"]),
        (None, None, None),
    ]
    assert rows["score"].to_list() == pytest.approx([0.9968, 0.9525, 0], abs=2e-4)
    assert rows["subscore"][:2].to_list() == pytest.approx([0.9932, 0.8837], abs=2e-4)


def test_format_1_word2vec():
    rows = Classifier.load(FORMAT_1 / "word2vec.model").predict(DOCUMENTS)
    assert rows.select("label", "terms").rows() == [
        ("space", ["orbit", "moon"]),
        ("cooking", ["garlic", "oven"]),
        (None, None),
    ]
    assert rows["score"].to_list() == pytest.approx([0.9892, 0.9997, 0], abs=2e-4)


def test_format_1_still_knows_its_examples():
    examples, others = topics.documents(4), topics.documents(1, seed=1)
    assert evaluate(Classifier.load(FORMAT_1 / "word2vec.model"), examples + others).summary["seen"] == len(examples)
