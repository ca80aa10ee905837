"""These really train, and need the `neural` extra: `make test-neural`."""

import pickle

import numpy as np
import pytest
import torch
import transformers
from classification import topics
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from termweave.loaders.errors import InputError
from termweave.service.classification import Classifier, TrainOptions, evaluate, train
from termweave.service.classification.neural.loop import arrays_of
from termweave.service.classification.neural.recurrent import SPECIAL

WORDS = " ".join([*topics.WORDS.values(), topics.SHARED]).split()
EXAMPLES, TESTED = topics.documents(150), topics.documents(20, seed=1)


def tiny(folder, kind):
    """Save an untrained encoder of four narrow layers, as the hub would hold it."""
    vocabulary = {word: number for number, word in enumerate(["[CLS]", "[PAD]", "[UNK]", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A", special_tokens=[("[CLS]", 0)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 4, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocabulary), pad_token_id=1, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    model.save_pretrained(folder)
    return model


def weights(classifier):
    return arrays_of(classifier.levels[0].head.network)


@pytest.mark.parametrize(
    ("method", "epochs", "cycles"),
    [
        ("lstm", (), [5]),
        ("ulmfit", (1, 1, 2, 2, 3), [1, 1, 2, 2, 3]),
        ("bert", (25, 1), [25, 1]),
        ("roberta", (25, 1, 1), [25, 1, 1]),
    ],
)
def test_each_model_learns_and_is_saved_whole(method, epochs, cycles, tmp_path):
    encoder = None
    if method in ("bert", "roberta"):
        tiny(encoder := str(tmp_path / "encoder"), method)
    trained = train(EXAMPLES, TrainOptions(method=method, epochs=epochs, encoder=encoder))
    assert [loss["epoch"] for loss in trained.losses] == [epoch + 1 for count in cycles for epoch in range(count)]
    trained.save(tmp_path / "model")
    if encoder:
        (tmp_path / "encoder").rename(tmp_path / "gone")
    loaded = Classifier.load(tmp_path / "model")
    assert loaded.predict(TESTED).equals(trained.predict(TESTED))
    result = evaluate(loaded, TESTED)
    assert result.summary["accuracy"] > 0.85
    assert result.losses == trained.losses
    assert loaded.predict(["zzyqx vrblk", "the"])["abstained"].to_list() == ["no known word"] * 2


@pytest.mark.parametrize(
    ("method", "epochs", "moved"),
    [("bert", (1, 0), {2, 3}), ("bert", (1, 1), {1, 2, 3}), ("roberta", (0, 0, 1), {0, 1, 2, 3})],
)
def test_a_cycle_changes_only_its_layers(method, epochs, moved, tmp_path):
    before = arrays_of(tiny(tmp_path, method))
    after = weights(train(EXAMPLES[:60], TrainOptions(method=method, epochs=epochs, encoder=str(tmp_path))))
    changed = [name for name in before if (before[name] != after.get(f"model.{method}.{name}", before[name])).any()]
    assert {int(name.split(".")[2]) for name in changed if name.startswith("encoder.")} == moved
    assert any(name.startswith("embeddings.") for name in changed) == (0 in moved)


def test_an_encoder_is_fetched_by_name():
    options = TrainOptions(method="bert", encoder="sentence-transformers/all-MiniLM-L6-v2", epochs=(5, 0))
    classifier = train(EXAMPLES[:180], options)
    assert classifier.predict(["NASA spacecraft reaches Mars", "Baking bread"])["label"].to_list() == [
        "space",
        "cooking",
    ]


@pytest.mark.parametrize("stop_after", [1, 2])
def test_an_interrupted_run_resumes_to_the_same_model(stop_after, tmp_path, caplog):
    settings = {"method": "ulmfit", "epochs": (0, 0, 2, 0, 1), "cleaning": "none"}
    options, steps = TrainOptions(**settings, checkpoint=tmp_path / "checkpoint"), []

    def count(step, done, total):
        steps.append(step)

    def interrupt(step, done, total):
        count(step, done, total)
        if len(steps) > stop_after * each:
            raise KeyboardInterrupt

    unbroken = train(EXAMPLES[:120], TrainOptions(**settings), progress=count)
    each = len(steps) // 3
    steps.clear()
    with pytest.raises(KeyboardInterrupt):
        train(EXAMPLES[:120], options, progress=interrupt)
    saved = options.checkpoint.read_bytes()
    steps.clear()
    resumed = train(EXAMPLES[:120], options, progress=count)
    assert len(steps) == (3 - stop_after) * each
    assert not options.checkpoint.exists()
    for name, array in weights(unbroken).items():
        np.testing.assert_allclose(weights(resumed)[name], array, atol=1e-4)

    options.checkpoint.write_bytes(saved)
    train(EXAMPLES[:90], options)
    assert "starts afresh" in caplog.text


def test_ulmfit_starts_from_pretrained_weights(tmp_path):
    words = ["xxunk", "xxpad", "xxbos", "unused", "rocket"]
    saved = {"0.encoder.weight": torch.randn(5, 8), "1.decoder.bias": torch.randn(5)}
    for depth, lstm in enumerate([torch.nn.LSTM(8, 12), torch.nn.LSTM(12, 8)]):
        saved |= {f"0.rnns.{depth}.module.{name}": value for name, value in lstm.state_dict().items()}
        saved[f"0.rnns.{depth}.weight_hh_l0_raw"] = saved.pop(f"0.rnns.{depth}.module.weight_hh_l0")
    torch.save(saved, tmp_path / "lstm_fwd.pth")
    options = TrainOptions(method="ulmfit", pretrained=tmp_path, epochs=(0, 1, 0, 0))
    with pytest.raises(InputError, match="vocabulary"):
        train(EXAMPLES[:30], options)
    (tmp_path / "itos_wt103.pkl").write_bytes(pickle.dumps(words))
    classifier = train(EXAMPLES[:30], options)
    own, vectors = classifier.levels[0].head.network.settings["words"], weights(classifier)["embedding.weight"]
    assert tuple(own[:3]) == SPECIAL
    assert vectors[own.index("rocket")] == pytest.approx(saved["0.encoder.weight"][4].numpy())
    assert vectors[own.index("oven")] == pytest.approx(saved["0.encoder.weight"].mean(0).numpy())
    assert weights(classifier)["lstms.1.weight_hh_l0"] == pytest.approx(saved["0.rnns.1.weight_hh_l0_raw"].numpy())


def test_several_labels_a_document():
    classifier = train(topics.mixed(400), TrainOptions(method="lstm", epochs=(15,)))
    assert evaluate(classifier, topics.mixed(60, seed=1)).summary["micro_f1"] > 0.85


@pytest.mark.parametrize("method", ["lstm", "ulmfit"])
def test_the_smallest_set_trains(method):
    classifier = train([{"text": "rocket", "label": "a"}, {"text": "oven", "label": "b"}], TrainOptions(method=method))
    assert classifier.losses[-1]["training"] < classifier.losses[0]["training"]


def test_faulty_options_are_explained(tmp_path):
    with pytest.raises(InputError, match=r"5 \(last two layers\), 3"):
        train(EXAMPLES, TrainOptions(method="bert", epochs=(1,)))
    with pytest.raises(InputError, match="--encoder"):
        train(EXAMPLES[:9], TrainOptions(method="bert", encoder=str(tmp_path)))


def test_a_new_language_model_starts_from_the_words_frequencies():
    rows = [{"text": "rocket " * 7, "label": "a"}, {"text": "oven", "label": "b"}]
    network = train(rows, TrainOptions(method="ulmfit", epochs=(0,) * 5, cleaning="none")).levels[0].head.network
    chances = dict(zip(network.settings["words"], network.word_bias.exp().tolist(), strict=True))
    assert chances["rocket"] == pytest.approx(4 * chances["oven"])
