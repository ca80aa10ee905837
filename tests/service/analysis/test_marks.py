import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.analysis.marks import find_matches
from termweave.service.search.indexing import index_texts
from termweave.service.search.query import parse

ODD = st.text(
    st.sampled_from(" \n\t\r\x1c\x85\xa0\u2003\u200b\u3000.,'-@[]()🍅é\u0301中文ไทยab1") | st.characters(codec="utf-8")
)
PIECES = st.lists(ODD | st.sampled_from(["shop [.] example", "ann [at] b.example", "https://a.example/x"]), max_size=4)


def matched(query, text, title=None):
    index = index_texts(pl.Series([f"{title}\n\n{text}" if title else text]))
    rows = pl.DataFrame({"document": [0], "title": pl.Series([title], dtype=pl.String), "text": [text]})
    (document,) = find_matches(index, parse(query), rows)
    return document


@given(PIECES, PIECES, PIECES)
def test_a_mark_lies_on_its_word_whatever_stands_around_it(title, before, after):
    text = f"{''.join(before)} \n\nz zebra z\n\n {''.join(after)}"
    document = matched("zebra", text, "".join(title))
    assert document.text.marked()[1::2] == ["zebra"]
    assert "".join(document.text.marked()) == text
    assert document.title.marked() == ["".join(title)]


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ('"government agency" AND patent NOT fee', ["Government\nagency", "PATENT"]),
        ("gov* OR patnet~1", ["Government", "PATENT"]),
        ("=PATENT OR =patent OR cafe", ["PATENT", "café"]),
        ("shop.example", ["shop [.] example"]),
        ("author:patent", []),
    ],
)
def test_marks_follow_the_query_language(query, marks):
    text = "A Government\nagency 🍅 held the PATENT for a fee, at the café and shop [.] example."
    assert matched(query, text).text.marked()[1::2] == marks


def test_a_snippet_shows_each_term_however_far_apart():
    filler = " ".join(["word"] * 200)
    snippet = matched("alpha AND omega", f"{filler} alpha {filler} alpha {filler} omega {filler}").text.snippet()
    assert snippet[1::2] == ["alpha", "omega"]
    assert set("".join(snippet).replace("…", " ").split()) == {"word", "alpha", "omega"}
    assert len("".join(snippet)) < 500
