import pytest

from classification import topics
from termweave.loaders.errors import InputError
from termweave.service.classification import TrainOptions, annotate, label_from_judgements, label_from_seeds, train

PLAIN = TrainOptions(encoder="none")


def test_seed_words_alone_give_a_classifier(workspace):
    classifier = train(label_from_seeds(workspace, {"sky": ["rocket"], "food": ["oven", "garlic"]}), PLAIN)
    rows = classifier.predict(["comet galaxy telescope", "pastry flour butter", "referee penalty striker"])
    assert rows["label"].to_list() == ["sky", "food", "other"]


def test_classes_with_the_same_seeds_are_refused(workspace):
    with pytest.raises(InputError, match="no other class shares"):
        label_from_seeds(workspace, {"a": ["rocket"], "b": ["rocket"]})


def test_judgements_give_a_classifier(workspace):
    workspace.expand(["rocket"], name="sky")
    with pytest.raises(InputError, match="No document has been accepted"):
        label_from_judgements(workspace, ["sky"])
    rejected = [f"{topic}-{number}" for topic in ("cooking", "music", "football") for number in range(2)]
    accepted = [f"space-{number}" for number in range(4)]
    workspace.judge("sky", [("document", name, name in accepted) for name in accepted + rejected])
    classifier = train(label_from_judgements(workspace, ["sky"]), PLAIN)
    assert (classifier.about["examples"], classifier.about["approach"]) == (10, "propagation")
    assert classifier.predict(["comet galaxy telescope", "pastry flour butter"])["label"].to_list() == ["sky", "other"]


def test_predictions_reach_the_graph(workspace, linear):
    rows = annotate(workspace, linear)
    found = workspace.query("MATCH (d:Document {id: 'cooking-3'}) RETURN d.predicted AS label, d.confidence AS score")
    assert found == rows.filter(id="cooking-3").select("label", "score").to_dicts()
    assert found[0]["label"] == "cooking"
    assert rows.height == 60 * len(topics.WORDS)
