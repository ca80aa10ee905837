"""The published cleaning steps, which come before the neural methods."""

from functools import cache

import numpy as np
import polars as pl

from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import factorise, flatten, owners
from termweave.service.storage.settings import ENGLISH_MODEL
from termweave.service.text import tagger
from termweave.service.text.languages import function_words
from termweave.service.text.tokenise import URL

_HEAD = 20_000
_CONTRACTIONS = {
    "can't": "can not", "won't": "will not", "shan't": "shall not", "n't": " not", "'re": " are", "'ve": " have",
    "'ll": " will", "'d": " would", "'m": " am", "'s": "",
}  # fmt: skip


def clean(texts: Texts) -> Texts:
    """Drop tags and URLs, expand contractions, drop special characters, words with digits and stop words, lemmatise.

    The result is in lower case. A word is lemmatised by itself, so a text is cleaned alike in any company.
    """
    lines = texts.full.str.head(_HEAD).str.replace_all(rf"</?[a-zA-Z][^<>]*>|{URL}", " ").str.to_lowercase()
    lines = lines.str.replace_all("’", "'")
    for short, long in _CONTRACTIONS.items():
        lines = lines.str.replace_all(rf"{short}\b", long)
    words, offsets = flatten(lines.str.extract_all(r"[\p{L}\p{M}\p{N}]+"))
    kept = ~words.str.contains(r"\p{N}") & ~words.is_in(function_words("en"))
    names, ids = factorise(words.filter(kept))
    table = pl.DataFrame({"row": owners(offsets)[kept.to_numpy()], "text": _lemmas(names).gather(ids)})
    joined = table.group_by("row").agg(pl.col("text").str.join(" "))
    rows = pl.DataFrame({"row": np.arange(len(texts), dtype=np.int32)}).join(
        joined, "row", "left", maintain_order="left"
    )
    return Texts(rows.select(pl.col("text").fill_null(""), title=pl.lit(None, pl.String)))


def _lemmas(words: pl.Series) -> pl.Series:
    if words.is_empty():
        return words
    count = len(words)
    passages = tagger.Passages(words.to_list(), [False] * count, np.arange(count + 1), np.arange(count))
    return tagger.tag(ENGLISH_MODEL, _checksum(), passages)["lemma"].str.to_lowercase()


@cache
def _checksum() -> str:
    return tagger.checksum_of(ENGLISH_MODEL)
