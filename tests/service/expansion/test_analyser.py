"""Exports count Lucene's hits without Java, so our account of Lucene is held against Lucene."""

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.service.expansion.exports.analyser import Positions, analyse

CHARACTERS = "aZİıΣςяא1٣.,:;'’\"_-@/+ \n\u00a0\u202f\u0301\u00ad\u200d²北のカー한ไ"


@settings(max_examples=300)
@given(st.text(CHARACTERS, max_size=12))
def test_tokens(lucene, text):
    assert analyse(pl.Series([text])).item().to_list() == lucene.analyse(text)


def test_emoji_and_long_tokens(lucene):
    text = "go🚀🚀 ❤️ 👍🏽 👩‍🔬 🇫🇷🇩🇪 ©x " + "ab1" * 200
    assert analyse(pl.Series([text])).item().to_list() == lucene.analyse(text)


@settings(max_examples=200)
@given(
    st.lists(st.text("abcx", max_size=9).map(" ".join), min_size=1, max_size=8),
    st.text("abc", min_size=1, max_size=4),
    st.integers(0, 5),
)
def test_phrases_with_slop(lucene, texts, phrase, slop):
    lucene.index(texts)
    positions = Positions("abc", [(np.arange(len(texts)), pl.Series(texts))])
    assert set(positions.documents(phrase, slop)) == lucene.search(f'text:"{" ".join(phrase)}"~{slop}')
