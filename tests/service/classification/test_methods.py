import random

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from classification import topics
from termweave.loaders.errors import InputError
from termweave.service.classification import Classifier, TrainOptions, evaluate, learners, neural, train, training
from termweave.service.classification.shallow import likeness
from termweave.service.compute.linear import unit

PLAIN = TrainOptions(encoder="none")
FIRST_WORDS, LAST_WORDS = slice(0, 5), slice(5, None)


@pytest.mark.parametrize("options", [PLAIN, *(TrainOptions(method=name) for name in ("linear", "cosine", "svm"))])
def test_each_method_learns_saves_and_abstains_on_unknown_words(options, tmp_path):
    trained = train(topics.documents(10), options, unlabelled=topics.unlabelled(10, seed=1))
    trained.save(tmp_path / "model")
    loaded, tested = Classifier.load(tmp_path / "model"), topics.documents(20, seed=2)
    assert evaluate(loaded, tested).summary["accuracy"] >= 0.95
    assert loaded.predict(tested, top=0).equals(trained.predict(tested, top=0))
    rows = loaded.predict(["zzyqx vrblk 42", "rocket orbit comet", "rocket orbit comet\n"]).drop("id").to_dicts()
    assert (rows[0]["label"], rows[0]["score"], rows[0]["abstained"]) == (None, 0, "no known word")
    assert rows[1] == rows[2]
    assert rows[1]["label"] == "space"
    assert "rocket" in rows[1]["terms"]
    assert loaded.predict(["the rocket and the"])["terms"].to_list() == [["rocket"]]


def test_unlabelled_text_teaches_words_that_no_example_holds():
    examples, tested = topics.documents(3, words=FIRST_WORDS), topics.documents(30, seed=2, words=LAST_WORDS)
    alone, helped = train(examples, PLAIN), train(examples, PLAIN, unlabelled=topics.unlabelled(80, seed=1))
    assert (alone.about["approach"], helped.about["approach"]) == ("blend", "propagation")
    assert evaluate(alone, tested).summary["accuracy"] < 0.6
    assert evaluate(helped, tested).summary["accuracy"] > 0.95


def test_a_dominant_class_is_not_cut_down_to_an_equal_share():
    spare = topics.unlabelled(400, seed=1, topics=["space"]) + topics.unlabelled(15, seed=3)
    classifier = train(topics.documents(4), PLAIN, unlabelled=spare)
    assert evaluate(classifier, topics.documents(100, seed=2, topics=["space"])).summary["accuracy"] > 0.95


def test_growing_the_examples_reaches_new_words():
    examples, tested = topics.documents(4, words=FIRST_WORDS), topics.documents(30, seed=2, words=LAST_WORDS)
    grown = train(examples, TrainOptions(method="linear", grow=3), unlabelled=topics.unlabelled(60, seed=1))
    assert evaluate(grown, tested).summary["accuracy"] > 0.9
    with pytest.raises(InputError, match="--unlabelled"):
        train(examples, TrainOptions(method="linear", grow=1))


def test_growing_reports_the_unlabelled_text_that_it_read(monkeypatch):
    monkeypatch.setattr("termweave.service.classification.training.MOST_DOCUMENTS", 10)
    grown = train(topics.documents(4), TrainOptions(method="linear", grow=1), unlabelled=topics.unlabelled(9, seed=1))
    assert grown.about["unlabelled"] == 10


def test_the_model_does_not_depend_on_row_order_or_repeats(linear):
    rows = topics.documents(20) * 2
    random.Random(1).shuffle(rows)
    tested = topics.unlabelled(5, seed=2)
    assert train(rows, TrainOptions(method="linear")).predict(tested).equals(linear.predict(tested))


def test_scores_fall_to_what_noisy_labels_justify():
    chance = random.Random(0)

    def noisy(rows):
        return [row | {"label": chance.choice(topics.THREE)} if chance.random() < 0.45 else row for row in rows]

    result = evaluate(train(noisy(topics.documents(200)), PLAIN), noisy(topics.documents(300, seed=2)))
    assert result.predictions["score"].mean() == pytest.approx(0.7, abs=0.06)
    assert result.summary["calibration_error"] < 0.08


def test_an_even_mix_is_left_unlabelled_unless_the_floor_is_lowered(linear):
    text = ["rocket orbit oven flour goal striker"]
    assert linear.predict(text, min_score=0.9).select("label", "abstained").row(0) == (None, "unsure")
    ranking = linear.predict(text, min_score=0, top=0)["ranking"][0].struct.unnest()
    assert sorted(ranking["label"]) == sorted(topics.THREE)
    assert ranking["score"].is_sorted(descending=True)
    assert ranking["score"].sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("options", [PLAIN, TrainOptions(method="svm")])
def test_several_labels_a_document(options):
    classifier = train(topics.mixed(120), options)
    rows = classifier.predict(["rocket orbit comet moon oven flour butter soup", "goal striker referee league", "qqq"])
    assert [labels and sorted(labels) for labels in rows["labels"].to_list()] == [
        ["cooking", "space"],
        ["football"],
        None,
    ]
    assert evaluate(classifier, topics.mixed(60, seed=1)).summary["micro_f1"] > 0.9


def test_scripts_without_spaces_or_english_words(caplog):
    rows = [
        *({"text": text, "label": "weather"} for text in ("今天天气很好", "明天下雨天气不好", "天气预报说有大雪")),
        *({"text": text, "label": "food"} for text in ("我喜欢吃米饭", "米饭和面条很好吃", "晚饭吃面条")),
    ]
    classifier = train(rows)
    assert classifier.encoder is None
    assert "English encoder" in caplog.text
    assert classifier.predict(["天气", "面条"])["label"].to_list() == ["weather", "food"]


def test_a_few_example_method_takes_a_bounded_sample(monkeypatch):
    monkeypatch.setattr(training, "_MOST_WORD2VEC_EXAMPLES", 30)
    classifier = train(topics.documents(100), TrainOptions(method="cosine"))
    assert (classifier.about["examples"], classifier.about["classes"]) == (30, 3)


def test_very_many_examples_go_without_the_encoder(monkeypatch):
    monkeypatch.setattr(training, "MOST_ENCODED", 10)
    classifier = train(topics.documents(5))
    assert (classifier.about["approach"], classifier.encoder) == ("linear", None)


def test_kernel_ridge_solves_its_equation(monkeypatch):
    monkeypatch.setattr(learners, "_ROWS", 7)
    monkeypatch.setattr(learners, "_DENSE_COLUMNS", 4)
    chance = np.random.default_rng(0)
    dense = (chance.random((30, 12)) * (chance.random((30, 12)) < 0.4)).astype(np.float32)
    vectors, targets = unit(chance.normal(size=(30, 5)).astype(np.float32)), np.eye(3, dtype=bool)[np.arange(30) % 3]
    kernel = dense @ dense.T + 1.25 * likeness(vectors, vectors)
    scores = learners.kernel_ridge(csr_array(dense), vectors, targets).score(csr_array(dense), vectors)
    assert scores == pytest.approx(kernel @ np.linalg.solve(kernel + 0.3 * np.eye(30), targets), abs=1e-4)


def test_examples_past_the_exact_limit_are_learnt_in_parts(monkeypatch):
    monkeypatch.setattr(learners, "_MOST_ROWS", 25)
    assert evaluate(train(topics.documents(30), PLAIN), topics.documents(20, seed=2)).summary["accuracy"] == 1


def test_the_smallest_set_trains():
    for method in ("auto", "linear", "cosine", "svm"):
        options = PLAIN if method == "auto" else TrainOptions(method=method)
        classifier = train(pl.DataFrame({"text": ["rocket", "oven"], "label": ["a", "b"]}), options)
        assert classifier.predict(["rocket", "oven"])["label"].to_list() == ["a", "b"]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"termweave\[neural\]"):
        train(topics.documents(2), TrainOptions(method="bert"))


def test_an_option_of_another_method_is_refused():
    with pytest.raises(InputError, match="--epochs goes with"):
        TrainOptions(epochs=(3,))
