"""These use the real sentence encoder, which the first run downloads."""

import shutil

import pytest

from classification import topics
from termweave.loaders.errors import InputError
from termweave.service.classification import Classifier, Encoder, TrainOptions, train
from termweave.service.vectors import encoder


@pytest.mark.parametrize("unlabelled", [None, topics.unlabelled(40, seed=1)])
def test_the_default_labels_words_that_it_never_saw(unlabelled, tmp_path):
    train(topics.documents(5), unlabelled=unlabelled).save(tmp_path / "model")
    rows = Classifier.load(tmp_path / "model").predict(["NASA spacecraft reaches Mars", "Baking bread", "zzyqx vrblk"])
    assert rows["label"].to_list() == ["space", "cooking", None]


def test_a_folder_stands_in_for_the_download_and_may_move(tmp_path):
    folder = tmp_path / "encoder"
    folder.mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(encoder._find(encoder.ENGLISH, name, local_only=False), folder)
    train(topics.documents(3), TrainOptions(encoder=str(folder))).save(tmp_path / "model")
    moved = folder.rename(tmp_path / "moved")
    assert Encoder(str(moved)).checksum == Encoder().checksum
    with pytest.raises(InputError, match="--encoder"):
        Classifier.load(tmp_path / "model")
    assert Classifier.load(tmp_path / "model", encoder=str(moved)).predict(["rocket"])["label"][0] == "space"
    with (moved / "model_quantized.onnx").open("ab") as network:
        network.write(b"\x32\x01x")  # Another description: still a network, but not the same file.
    with pytest.raises(InputError, match="not the encoder"):
        Classifier.load(tmp_path / "model", encoder=str(moved))
