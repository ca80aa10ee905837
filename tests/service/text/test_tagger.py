"""The short cut through spaCy's encoder gives what spaCy gives."""

import numpy as np
import polars as pl
import pytest
from corpora import topical
from spacy.tokens import Doc

from termweave.service.storage.settings import ENGLISH_MODEL
from termweave.service.text import receptive_field, sampling, tagger
from termweave.service.text.tokenise import tokenise

TEXTS = [record["text"] for record in topical(3)] + ["Go", "They can't book a book, (or can they?)", "two words"]


@pytest.fixture(scope="module")
def model():
    return ENGLISH_MODEL, tagger.grammar(ENGLISH_MODEL).checksum


@pytest.fixture
def contexts():
    tokens = tokenise(pl.Series(TEXTS))
    return sampling.around(tokens, np.arange(len(tokens.ids)))


def test_vectors_and_tags_equal_those_of_the_whole_pipeline(model, contexts):
    nlp, (passages,) = tagger._load(*model), contexts.shards()
    assert receptive_field.fits(nlp, ["tok2vec", "tagger"])
    vectors, tags = [], []
    for at in passages.wanted:
        start, end = passages.offsets[np.searchsorted(passages.offsets, at, "right") - 1 :][:2]
        doc = nlp(Doc(nlp.vocab, words=passages.words[start:end], spaces=passages.spaces[start:end]))
        vectors.append(doc.tensor[at - start])
        tags.append((doc[at - start].pos_, doc[at - start].lemma_))
    assert receptive_field.encode(nlp, **vars(passages)) == pytest.approx(np.array(vectors), abs=1e-5)
    assert tagger.tag(*model, passages).rows() == tags


def test_a_context_gets_the_same_bits_in_any_batch(model, contexts):
    nlp, rows = tagger._load(*model), np.arange(3, len(contexts.positions), 7)
    (every,), (some,) = contexts.shards(), contexts.select(rows).shards()
    assert (receptive_field.encode(nlp, **vars(every))[rows] == receptive_field.encode(nlp, **vars(some))).all()
    assert (contexts.keys()[rows] == contexts.select(rows).keys()).all()


def test_keys_differ_by_word_order_space_and_place():
    tokens = tokenise(pl.Series(["a b", "b a", "a,", "a ,", "a b"]))
    keys = sampling.around(tokens, np.arange(len(tokens.ids))).keys().tolist()
    assert len(set(keys[:8])) == 8
    assert keys[8:] == keys[:2]
