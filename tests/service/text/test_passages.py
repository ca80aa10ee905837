import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from termweave.service.text import passages
from termweave.service.text.tokenise import tokenise


@given(st.lists(st.lists(st.integers(0, 700), max_size=5), min_size=1, max_size=4), st.sampled_from(["tea", "tea."]))
def test_passages_tile_their_documents(paragraphs, word):
    texts = ["Tea\n\n" + "\n\n".join(f"{word} " * length for length in lengths) for lengths in paragraphs]
    tokens = tokenise(pl.Series(["", *texts]))
    offsets, by_document = passages.cut(tokens)
    assert offsets[by_document].tolist() == tokens.offsets.tolist()
    assert (np.diff(by_document) >= 1).all()
    assert (np.diff(offsets) >= 0).all()
    assert np.diff(offsets).max() <= passages.LONGEST
    assert (np.diff(by_document)[np.diff(tokens.offsets) <= passages.LONGEST] == 1).all()


def test_a_long_document_is_cut_at_blank_lines_and_its_title_joins_the_text():
    tokens = tokenise(pl.Series(["Title\n\n" + "tea " * 200 + "\n\n" + "chess " * 200]))
    offsets, _ = passages.cut(tokens)
    assert tokens.text(offsets[:-1], np.array([2, 2])).to_list() == ["Title tea", "chess chess"]
