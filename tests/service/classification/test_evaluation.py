import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from classification import topics
from termweave.loaders.errors import InputError
from termweave.service.classification import Evaluation, TrainOptions, cross_validate, evaluate

LINEAR = TrainOptions(method="linear")


def evaluation(rows, **more):
    """Each row is the true class and a ranking, which is empty for an abstention."""
    records = [
        {
            "truth": [true],
            "label": ranking[0] if ranking else None,
            "score": 0.5 if ranking else 0.0,
            "ranking": [{"label": label, "score": 0.5} for label in ranking] or None,
        }
        for true, ranking in rows
    ]
    return Evaluation(pl.DataFrame(records), 1.0, **more)


def test_figures_that_can_be_worked_by_hand():
    result = evaluation([("a", "abc"), ("a", "bac"), ("a", "bca"), ("b", "bac"), ("c", "")])
    wanted = {"accuracy": 0.4, "top_2": 0.6, "abstained": 0.2, "answered_accuracy": 0.5, "f1": 0.3333}
    assert {name: result.summary[name] for name in wanted} == wanted
    assert result.classes.select("precision", "recall").rows() == [(1, 0.3333), (0.3333, 1), (0, 0)]
    assert result.top_n["accuracy"].to_list() == [0.4, 0.6, 0.8]
    assert result.confusions.rows() == [("a", "b", 2, 0.6667)]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), min_size=1))
def test_averages_agree_with_scikit_learn(pairs):
    summary = evaluation(pairs).summary
    for average, names in (("macro", ("precision", "recall", "f1")), ("weighted", ("weighted_f1",))):
        expected = precision_recall_fscore_support(*zip(*pairs, strict=True), average=average, zero_division=0)[:3]
        assert [summary[name] for name in names] == pytest.approx(expected[-len(names) :], abs=2e-4)


def test_cross_validation_gives_no_credit_for_remembering_near_copies():
    chance = random.Random(0)
    listings = [row | {"label": chance.choice("ab")} for row in topics.documents(30)]
    copies = [row | {"text": f"{amount} x {row['text']}"} for row in listings for amount in (1, 5, 10, 50)]
    summary = cross_validate(copies, LINEAR, min_score=0).summary
    assert (summary["documents"], summary["seen"]) == (360, 0)
    assert summary["accuracy"] < 0.7
    assert cross_validate(topics.documents(10), LINEAR).summary["accuracy"] > 0.95
    with pytest.raises(InputError, match="5 folds"):
        cross_validate(topics.documents(1), LINEAR)


def test_testing_on_training_examples_or_unknown_classes_is_pointed_out(linear, caplog):
    rows = topics.documents(20)[:3] + topics.documents(1, topics=["music"])
    assert evaluate(linear, rows).summary["seen"] == 3
    assert "3 of the 4 documents" in caplog.text
    assert "no class 'music'" in caplog.text


def test_plots_keep_labels_as_text(tmp_path):
    losses = [{"cycle": "all layers", "epoch": 1, "training": 0.5, "validation": None}]
    paths = evaluation([(r"$\bad{$", ["天气"]), ("b", "")], losses=losses).plot(tmp_path / "plots")
    assert [path.name for path in paths] == ["confusion.png", "top-n.png", "loss.png"]
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in paths)
