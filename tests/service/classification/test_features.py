from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.classification.features import VIEWS, Features, _grams
from termweave.service.classification.splits import deal, first_of_each, groups_of
from termweave.service.classification.texts import Texts

LINES = st.lists(st.text("ab é1,\n中", max_size=12), min_size=1, max_size=6)


def texts(lines, titles=None):
    columns = {"title": titles or [None] * len(lines), "text": lines}
    return Texts(pl.DataFrame(columns, schema={"title": pl.String, "text": pl.String}))


@given(LINES)
def test_runs_of_characters_are_those_of_a_plain_loop(lines):
    names, counts = _grams(pl.Series(lines), range(2, 5))
    for line, row in zip(lines, counts.toarray(), strict=True):
        expected = Counter(line[at : at + size] for size in range(2, 5) for at in range(len(line) - size + 1))
        assert {name: count for name, count in zip(names, row, strict=True) if count} == expected


@given(LINES)
def test_a_text_has_the_same_features_alone_as_in_training(lines):
    lines = [*lines, "ab ba"]
    features, matrix = Features.fit(texts(lines), list(VIEWS), 2)
    alone = np.vstack([features.transform(texts([line])).toarray() for line in lines])
    assert alone == pytest.approx(matrix.toarray(), abs=1e-6)


def test_weights_follow_the_stated_formula():
    features, matrix = Features.fit(texts(["tax tax law", "law"]), ["words"], 2)
    expected = np.array([1, (1 + np.log(2)) * (1 + np.log(3 / 2))])
    assert features.words.to_list() == ["law", "tax"]
    assert matrix.toarray()[0] == pytest.approx(expected / np.linalg.norm(expected))


def test_reposts_quantities_and_threads_share_a_group():
    story = " ".join(f"word{chr(97 + first)}{chr(97 + second)}" for first in range(6) for second in range(10))
    lines = [story, f"{story} with an edit", "5 red pens", "10 Red pens!", "a question", "an answer", "x", "y", "z"]
    titles = [None] * 4 + ["Help", "Re: help"] + ["The Daily News"] * 3
    assert groups_of(texts(lines, titles)).tolist() == [0, 0, 1, 1, 2, 2, 3, 4, 5]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=60), st.integers(2, 5))
def test_a_group_stays_whole_and_a_class_is_spread_evenly(numbers, count):
    groups = np.array(numbers)
    folds = deal(groups, groups % 3, count)
    assert len(set(zip(groups, folds, strict=True))) == len(set(numbers))
    for kind in range(3):
        sizes = [len(set(groups[(folds == fold) & (groups % 3 == kind)])) for fold in range(count)]
        assert max(sizes) - min(sizes) <= 1


def test_the_first_of_each_class():
    assert first_of_each(np.array([1, 1, 0, 1, 0, 0]), 2).tolist() == [0, 1, 2, 4]
