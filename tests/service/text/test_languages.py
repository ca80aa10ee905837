import pytest

ENGLISH = ["The war changed the harbour of the old city.", "After the war the city rebuilt its harbour and its bridge."]
GERMAN = [
    "Der Hafen war groß und die Brücke war nicht weit von der Stadt.",
    "Die Stadt war alt, aber der Hafen und die Brücke sind noch neu.",
    "Es war ein langer Tag, und die Schiffe lagen schon in dem Hafen.",
]


def test_another_languages_function_words_are_no_terms(built):
    workspace = built(ENGLISH + GERMAN, phrases=False)
    counts = dict(workspace.rank("tfidf", top=0).select("term", "frequency").iter_rows())
    assert (counts["hafen"], counts["harbour"]) == (3, 2)
    assert counts["war"] == 2  # A noun in English, and "was" in German.
    assert not {"der", "die", "und", "nicht", "aber"} & counts.keys()
    assert workspace.status()["languages"] == "de 3, en 2"
    assert sorted(workspace.search("war", language="EN")["id"]) == ["0", "1"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("किसान खेत में गेहूँ उगाता है और बाज़ार में बेचता है", "किसान"),
        ("రైతు పొలంలో వరి పండిస్తాడు మరియు మార్కెట్లో అమ్ముతాడు", "పొలంలో"),
        ("ذهب الطالب إلى المَدْرَسَة في الصباح ثم عاد إلى البيت", "المَدْرَسَة"),
        ("我们的信用卡昨天在火车站被盗了，银行已经知道这件事。", "信用卡"),
        ("นักเรียนไปโรงเรียนทุกวันและอ่านหนังสือที่ห้องสมุด", "หนังสือ"),
    ],
)
def test_words_of_other_scripts_stay_whole(built, text, word):
    workspace = built([text])
    assert word in workspace.rank("tfidf", top=0)["term"]
    assert word in workspace.search(word)["snippet"].item()
