"""Search works on any corpus that was ingested, and every other command answers or gives one message."""

from contextlib import suppress

import pytest

from termweave.service import TermweaveError

SCAM = "Your parcel number {} is waiting at the depot. Please pay the customs fee today with the link in this message."
NOUNS = "rocket orbit oven flour harbour violin mortgage otter meadow comet"
CORPORA = {
    "near-duplicates": ([SCAM.format(1000 + number) for number in range(300)], "parcel", 300),
    "one-word rows": ([f"{a}{b}{c}" for a in NOUNS.split() for b in NOUNS.split() for c in "ax"], "ovenfloura", 1),
    "numbers": ([str(number) for number in range(150)], "17", 1),
    "stop words": (["the", "and the", "of it"], "the", 2),
    "emoji": (["🌱", "🌱 🌻"], "🌱", 2),
    "punctuation": (["!!!", "?"], "word", 0),
    "one verb": (["We went.", "They went away."], "went", 2),
}


@pytest.mark.parametrize(("texts", "word", "hits"), CORPORA.values(), ids=CORPORA)
def test_every_command_survives(built, tmp_path, texts, word, hits):
    workspace = built(texts)
    assert len(workspace.search(word, top=0)) == hits
    assert workspace.query("MATCH (d:Document) RETURN count(d) AS n") == [{"n": len(texts)}]
    assert "<h2>Corpus</h2>" in workspace.report_html()
    others = [
        *(lambda method=method: workspace.rank(method) for method in ("tfidf", "word2vec", "pagerank", "betweenness")),
        *(lambda model=model: workspace.expand([word], model=model, name="e") for model in (1, 2, 3, 4, "auto")),
        *(lambda method=method: workspace.rank(method, seeds=[word]) for method in ("eigenvector", "jlh")),
        lambda: workspace.judge("e", [("document", "0", False), ("document", "1", True), ("term", word, True)]),
        lambda: workspace.explain(word, name="e"),
        lambda: workspace.triage(name="e"),
        lambda: workspace.next_to_judge("e"),
        lambda: workspace.next_to_judge("e", kind="term"),
        lambda: workspace.export("lucene", name="e"),
        lambda: workspace.report_html(name="e"),
        lambda: workspace.export_graph(tmp_path / "graph.gexf"),
        workspace.communities,
        workspace.network,
    ]
    for command in others:
        if hits:
            command()
        else:
            with suppress(TermweaveError):
                command()


def test_copies_of_one_message_give_its_terms(built):
    workspace = built(CORPORA["near-duplicates"][0])
    assert {"parcel", "depot"} <= {word for term in workspace.rank(top=0)["term"] for word in term.split()}
