import pytest

from termweave.service import InputError


def ids(workspace, query):
    return set(workspace.search(query, top=0)["id"])


def test_measures_agree_with_searching_by_hand(topics):
    evaluation = topics.evaluate([(["bank"], "money"), (["rocket"], "SPACE")])
    assert evaluation.summary["method"].to_list() == [
        "auto",
        "1",
        "2",
        "3",
        "4",
        "eigenvector",
        "tfidf",
        "word2vec",
        "jlh",
    ]
    money = {f"money-{number}" for number in range(60)}
    hits = [ids(topics, query) for query in topics.expand(["bank"])["query"]]
    found, wanted = set().union(*hits) - ids(topics, "bank"), money - ids(topics, "bank")
    right = len(found & wanted)
    row = evaluation.seeds.filter(method="auto", seeds="bank").row(0, named=True)
    assert 0.2 < row["precision"] < 0.8
    assert [row[name] for name in ("precision", "recall", "f1", "accuracy_at_5")] == pytest.approx(
        [
            right / len(found),
            right / len(wanted),
            2 * right / (len(found) + len(wanted)),
            sum(len(each & money) / len(each) for each in hits[:5]) / 5,
        ],
        abs=1e-4,
    )
    both = evaluation.seeds.filter(method="auto")["f1"]
    assert evaluation.summary.select("f1", "f1_sd", "f1_worst").row(0) == pytest.approx(
        (both.mean(), both.std(), both.min()), abs=2e-4
    )
    first = evaluation.classes.filter(method="auto", seeds="bank", rank=1)
    assert dict(first.select("class", "hits").iter_rows()) == {
        label: count for label in ("money", "rivers") if (count := sum(name.startswith(label) for name in hits[0]))
    }


def test_unjudged_hits_count_for_nothing(topics):
    query = topics.expand(["rocket"], name="space", top=1)["query"].item()
    with pytest.raises(InputError, match="has been judged"):
        topics.evaluate(name="space")
    hits = sorted(ids(topics, f"({query}) NOT rocket"))
    topics.judge("space", [*(("document", name, name != hits[0]) for name in hits[:4]), ("document", "music-1", True)])
    row = topics.evaluate(name="space", methods=["auto"]).seeds.row(0, named=True)
    assert (row["accuracy_at_5"], row["precision"], row["recall"]) == (0.75, None, None)
    assert (row["valid_hits"], row["relevant_hits"]) == (4, 3)


def test_categories_and_the_plot(topics, tmp_path):
    categories = {"Planets": "body", "comet": "body", "capsule": "craft", "violin": "instrument"}
    evaluation = topics.evaluate([(["rocket"], "space")], methods=["tfidf"], categories=categories)
    counts = dict(evaluation.categories.select("category", "terms").iter_rows())
    assert [counts[name] for name in ("body", "craft", "instrument")] == [2, 1, 0]
    evaluation.plot(tmp_path / "plot.svg")
    assert "New-document F1" in (tmp_path / "plot.svg").read_text()
    with pytest.raises(InputError, match="labels include: baking"):
        topics.evaluate([(["rocket"], "spaec")])
