import pytest

from classification import topics
from termweave.loaders.errors import InputError
from termweave.service.classification import Classifier, TrainOptions, evaluate, map_labels, read_documents, train

LINEAR = TrainOptions(method="linear")


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "shop.csv").write_text("text,label\nred rocket,Toys\nfresh bread,Food\nold hat,Misc\nno label here,\n")
    (tmp_path / "forum.csv").write_text("text,label\nboard game night,toys\nsoup for two,Recipes\n")
    return read_documents([tmp_path / "shop.csv", tmp_path / "forum.csv"])


def mapped(documents, tmp_path, table, encoding="utf-8"):
    (tmp_path / "map.csv").write_text(table, encoding=encoding)
    rows = map_labels(documents, tmp_path / "map.csv")
    return {text: (labels, sublabel) for text, labels, sublabel in rows.select("text", "labels", "sublabel").rows()}


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-16"), ("\t", "utf-8-sig")])
def test_a_mapping_renames_drops_and_prefers_a_sources_own_rule(sources, tmp_path, separator, encoding):
    table = "Source,From,To,Subclass\n,toys,play,\nforum,toys,play,games\n,Food,eat,\n,recipes,eat,\nshop.csv,*,,\n"
    assert mapped(sources, tmp_path, table.replace(",", separator), encoding) == {
        "red rocket": (["play"], None),
        "fresh bread": (["eat"], None),
        "no label here": ([], None),
        "board game night": (["play"], "games"),
        "soup for two": (["eat"], None),
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("from,to\nToys,play\nFood,eat\n", r"no row for 'Misc \(in shop.csv\)', 'Recipes \(in forum.csv\)'"),
        ("from,to\nToys,play\ntoys,work\n", "two ways"),
        ("old,new\nToys,play\n", "`from` and `to`"),
    ],
)
def test_a_faulty_mapping_is_explained(sources, tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        mapped(sources, tmp_path, table)


def test_a_subclass_always_lies_in_the_predicted_class(tmp_path):
    train(read_documents(topics.nested(15), sublabel_column="kind"), LINEAR).save(tmp_path / "model")
    classifier = Classifier.load(tmp_path / "model")
    summary = evaluate(classifier, read_documents(topics.nested(10, seed=1), sublabel_column="kind")).summary
    assert summary["accuracy"] == summary["subclass_accuracy"] == 1
    torn = [f"{a} {b}" for a in topics.WORDS["space"].split() for b in topics.WORDS["music"].split()]
    rows = classifier.predict(torn, min_score=0)
    assert set(rows.select("label", "sublabel").rows()) == {("work", "work/space"), ("play", "play/music")}
    assert (rows["subscore"] <= rows["score"]).all()


def test_labels_that_differ_in_case_are_one_class():
    rows = topics.documents(4)
    rows[0]["label"] = " SPACE"
    assert train(rows, LINEAR).classes == sorted(topics.THREE)


def test_a_class_left_out_of_training_is_left_out_of_testing():
    classifier = train(topics.documents(5), TrainOptions(method="linear", leave_out=("Football",)))
    assert classifier.classes == ["cooking", "space"]
    assert evaluate(classifier, topics.documents(5, seed=1)).summary["documents"] == 10
    with pytest.raises(InputError, match="names no class"):
        train(topics.documents(5), TrainOptions(method="linear", leave_out=("chess",)))


def test_a_class_with_one_example_is_named(caplog):
    classifier = train([*topics.documents(5), {"text": "guitar piano melody", "label": "music"}], LINEAR)
    assert "Only one example of 'music'" in caplog.text
    assert classifier.predict(["guitar piano"])["label"][0] == "music"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (topics.unlabelled(2), "No document has a label"),
        (topics.documents(3, topics=["space"]), "two classes"),
        ([{"text": "...", "label": "a"}, {"text": "!?", "label": "b"}], "no words"),
        ([{"text": f"row {number}", "label": number} for number in range(2_001)], "limit is 2,000"),
        ([], "Nothing could be read"),
    ],
)
def test_examples_that_teach_nothing_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        train(rows, LINEAR)


def test_a_blank_record_keeps_its_row(linear):
    rows = linear.predict([{"id": "a", "text": "rocket"}, {"id": "b", "text": " "}, {"id": "c", "text": "oven"}])
    assert rows.select("id", "label").rows() == [("a", "space"), ("b", None), ("c", "cooking")]
