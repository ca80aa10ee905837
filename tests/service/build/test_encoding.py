import logging

import polars as pl
import pytest
from corpora import topical

from termweave.service.build import encoding
from termweave.service.storage.downloads import ModelUnavailableError
from termweave.service.vectors.encoder import ENGLISH, MULTILINGUAL, Encoder


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the encoder is asked for."""
    texts, encode = [], Encoder.encode

    def noting(encoder, asked, *others, **choices):
        texts.extend(asked)
        return encode(encoder, asked, *others, **choices)

    monkeypatch.setattr(Encoder, "encode", noting)
    return texts


@pytest.fixture
def unavailable(monkeypatch):
    def refuse(_):
        raise ModelUnavailableError("There is no network.")

    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "checksum", property(refuse))
        yield patch


@pytest.mark.parametrize(("languages", "name"), [(["en"] * 9 + ["de"], ENGLISH), (["en", "ru"], MULTILINGUAL)])
def test_the_corpus_language_chooses_the_encoder(languages, name):
    assert encoding.choose_encoder("auto", pl.Series(languages)).name == name


def test_a_corpus_in_another_language_is_expanded_with_the_multilingual_encoder(built):
    words = {
        "космос": ["ракета", "орбита", "спутник", "планета", "телескоп", "комета"],
        "выпечка": ["мука", "печь", "тесто", "масло", "хлеб", "сахар"],
    }
    records = [
        {"id": f"{label}-{a}{b}{c}", "text": f"Это {nouns[a]} и {nouns[b]}, а там была {nouns[c]}."}
        for label, nouns in words.items()
        for a in range(6)
        for b in range(a)
        for c in range(b)
    ]
    workspace = built(records)
    assert workspace.status()["encoder"] == MULTILINGUAL
    assert all(name.startswith("космос") for name in workspace.triage(["ракета"], new=True, top=10)["id"])


def test_only_new_texts_are_encoded(topics, encoded):
    topics.add([{"id": "new", "text": "The rocket and the planet and the oven."}], source="more")
    topics.build()
    assert "The rocket and the planet and the oven." in encoded
    assert len(encoded) < 5


def test_no_encoder_needs_no_model(built, unavailable, caplog):
    with caplog.at_level(logging.WARNING, "termweave"):
        workspace = built(topical(20), encoder="none")
    assert workspace.status()["encoder"] == "none"
    assert len(workspace.expand(["rocket"]))
    assert "encoder" not in caplog.text


def test_without_a_network_the_build_goes_on_and_the_next_one_tries_again(built, unavailable, caplog):
    with caplog.at_level(logging.WARNING, "termweave"):
        workspace = built(topical(20))
    assert "without an encoder" in caplog.text
    assert len(workspace.expand(["rocket"]))
    with pytest.raises(ModelUnavailableError):
        built(topical(2), encoder=ENGLISH)
    unavailable.undo()
    assert workspace.build()["encoder"] == ENGLISH
