"""These use real sentence encoders, which the first run downloads."""

import json
import os

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from termweave.loaders.errors import InputError
from termweave.service.vectors.bert import quantise
from termweave.service.vectors.encoder import ENGLISH, MULTILINGUAL, Encoder

LAUNCH = [
    "The rocket reached orbit.",
    "Die Rakete erreichte die Umlaufbahn.",
    "Ракета вышла на орбиту.",
    "火箭进入了轨道。",
]
BREAD = [
    "Bake the bread for an hour.",
    "Das Brot eine Stunde backen.",
    "Выпекайте хлеб один час.",
    "把面包烤一个小时。",
]


@pytest.fixture(scope="module")
def english():
    return Encoder(ENGLISH)


def test_the_multilingual_encoder_puts_translations_together():
    encoder = Encoder(MULTILINGUAL)
    launch, bread = encoder.encode(pl.Series(LAUNCH)), encoder.encode(pl.Series(BREAD))
    assert encoder.name == MULTILINGUAL
    assert min((launch @ launch.T).min(), (bread @ bread.T).min()) > 0.8
    assert (launch @ bread.T).max() < 0.3
    assert "haus" in encoder.words
    # A classifier knows its encoder by this, so a change to the conversion would orphan stored models.
    assert encoder.checksum == "23079aec1e845609c60e4276d3e3d2deb21de1636490b62681bd1e5710589ef2"


def test_a_converted_model_agrees_with_its_published_network(english):
    texts = pl.Series([LAUNCH[0], BREAD[0], "orbit", " ".join([LAUNCH[0], BREAD[0]] * 20)])
    converted = Encoder("sentence-transformers/all-MiniLM-L6-v2:int8")
    assert english.name == ENGLISH
    assert (converted.encode(texts) * english.encode(texts)).sum(axis=1).min() > 0.97


def test_weights_of_another_architecture_are_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="no ONNX file, and its model_type is mpnet"):
        Encoder(str(tmp_path)).encode(pl.Series(["word"]))


def test_a_vector_does_not_depend_on_the_other_texts(english):
    others = [f"Text number {number} is {'long ' * number}" for number in range(60)]
    among = english.encode(pl.Series([*others, "a short one"]))
    assert (Encoder().encode(pl.Series(["a short one"]))[0] == among[-1]).all()
    assert np.linalg.norm(among, axis=1) == pytest.approx(1, abs=1e-5)


def test_only_the_first_tokens_count(english):
    texts = pl.Series(["red green blue", "red green bread"])
    cut, whole = english.encode(texts, tokens=4), english.encode(texts, tokens=5)  # Two tokens mark the ends.
    assert (cut == english.encode(pl.Series(["red green"]))).all()
    assert (whole[0] != whole[1]).any()


def test_no_texts_give_no_vectors(english):
    assert english.encode(pl.Series([], dtype=pl.String)).shape == (0, 384)


def test_the_runtime_reports_to_nobody(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    Encoder().encode(pl.Series(["word"]))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@given(arrays(np.float32, (3, 5), elements=st.integers(-10_000, 10_000).map(lambda whole: whole / 128)))
def test_a_quantised_weight_is_within_half_a_step(rows):
    whole, scales = quantise(rows)
    assert np.abs(whole).max() <= 63
    assert (np.abs(whole * scales[:, None] - rows) <= 0.501 * scales[:, None]).all()
