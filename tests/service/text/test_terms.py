import base64
import random

import pytest
from corpora import about

from termweave.service import InputError


def terms(workspace):
    return dict(workspace.rank("tfidf", top=0).select("term", "frequency").iter_rows())


@pytest.mark.parametrize("tagging", ["sample", "token"])
def test_terms_are_the_lemmas_of_nouns(built, tagging):
    workspace = built(["The children quickly sold two rusty barrels.", "A child sells the Barrel."], tagging=tagging)
    assert terms(workspace) == {"child": 2, "barrel": 2}


def test_tagging_each_token_tells_a_noun_from_a_verb(built):
    texts = ["They will drive to the city.", "The drive is broken.", "We must drive home slowly."]
    assert terms(built(texts, tagging="token"))["drive"] == 1


def test_other_parts_of_speech(built):
    assert terms(built(["The children sold the rusty barrels."], pos=["verb", "ADJ"], phrases=False)) == {
        "sell": 1,
        "rusty": 1,
    }


def test_identifiers_are_terms_and_addresses_debris_and_random_strings_are_not(built):
    blob = base64.b64encode(random.Random(0).randbytes(7_500)).decode()
    url = f"https://example.org/{'x' * 10_000}"
    text = f"The patch for CVE-2021-44228 has 2fa and mp3, nbsp, {url} me@example.org {blob} x7k2q9z4w"
    workspace = built([text])
    assert set(terms(workspace)) == {"patch", "cve-2021-44228", "2fa", "mp3"}
    assert workspace.query("MATCH (t:Term) RETURN count(t) AS n") == [{"n": 4}]


CARDS = [f"She paid for the {thing} with a credit card." for thing in ("lamp", "sofa", "kettle", "carpet")]


def test_a_recurring_phrase_is_a_term_and_search_still_finds_its_words(built):
    workspace = built([*CARDS, "Her credit cards are lost."])
    assert terms(workspace)["credit card"] == 5
    assert [len(workspace.search(query)) for query in ("card", "credit", '"credit card"')] == [5, 5, 5]
    assert "credit card" not in terms(built(CARDS, phrases=False))


def test_a_phrase_is_adjacent_in_the_text(built):
    texts = [
        f"This is a car I drive to the {place}. The car, engine and all." for place in ("port", "farm", "lake", "mill")
    ]
    assert not [term for term in terms(built(texts, pos=["NOUN", "VERB"], count_repeats=True)) if " " in term]


def test_the_stop_list_takes_words_in_any_form_and_whole_phrases(built):
    workspace = built(
        [*CARDS, "The card was in the lamp.", "The html is long."], stop_words=["Credit Card", "lamps", "!html"]
    )
    assert terms(workspace) == {"sofa": 1, "kettle": 1, "carpet": 1, "card": 1, "html": 1}
    assert len(workspace.search("lamp")) == 2


def test_min_documents(built, caplog):
    texts = [about("apple", "pear"), about("apple", "plum"), about("apple", "pear", "fig")]
    assert set(terms(built(texts, min_documents=2))) == {"apple", "pear"}
    assert built(texts, min_documents=4).status()["terms"] == 0
    assert "lower --min-documents" in caplog.text


def test_rows_without_terms_are_counted_and_the_rest_is_processed(built):
    rows = [None, "", "  ", "😀😀", "https://example.org/page", "and so it is", about("apple", "pear")]
    workspace = built([{"id": str(at), "text": text} for at, text in enumerate(rows)])
    status = workspace.status()
    assert (status["skipped"], status["without_terms"], status["documents"], status["terms"]) == (3, 3, 4, 2)
    assert workspace.search("😀")["id"].to_list() == ["3"]


def test_a_book_is_read_to_its_end(built):
    chance = random.Random(0)
    words = [chance.choice(["apple", "pear", "plum", "lemon"]) for _ in range(30_000)]
    ending = [chance.choice(["violin", "cello", "flute"]) for _ in range(3_000)]
    workspace = built([" and the ".join(words + ending)], epochs=20)
    assert sum(terms(workspace).values()) == 33_000
    # Vectors of words past gensim's 10,000 would be left at their random start.
    assert set(workspace.rank("word2vec", seeds=["violin"], top=2)["term"]) == {"cello", "flute"}


def test_another_spacy_pipeline(built, tmp_path):
    import spacy

    nlp = spacy.blank("de")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": {"IN": ["hund", "hunde"]}}]], {"POS": "NOUN", "LEMMA": "Hund"})
    ruler.add([[{"LOWER": "straße"}]], {"POS": "NOUN"})
    nlp.to_disk(tmp_path / "pipeline")
    texts = ["Der Hund läuft schnell über die Straße und bellt.", "Die Hunde schlafen heute nicht in der warmen Küche."]
    workspace = built(texts, spacy_model=str(tmp_path / "pipeline"))
    assert terms(workspace) == {"hund": 2, "straße": 1}
    assert len(workspace.search("Hunde")) == 2
    with pytest.raises(InputError, match="spacy download"):
        workspace.build(spacy_model="xx_not_installed")


def test_a_name_is_no_form_of_a_verb(built):
    texts = ["We met Manning there.", "They said Manning left.", "Was it Manning who wrote?", "The man waited."]
    workspace = built(texts)
    assert terms(workspace) == {"manning": 3, "man": 1}
    assert workspace.search("man")["id"].to_list() == ["3"]
