"""Words that a hyphen at the end of a line may have broken in two."""

import numpy as np
import polars as pl

from termweave.service.text.tokens import Mark, Tokens

_SOFT_HYPHEN = "\u00ad"


def broken_words(tokens: Tokens, words: pl.Series) -> pl.DataFrame:
    """Return the positions of each `head` and `tail`, and the `word` that they make. `words` are the folded spellings.

    Nothing tells "green-house" from "well-known" there, so search reads both ways.
    """
    tails = np.flatnonzero(tokens.marks & (Mark.LINE | Mark.PAUSE) == Mark.LINE)
    is_hyphen = tokens.spellings.is_in(["-", "\u2010"]).to_numpy()[tokens.ids[tails - 1]]
    is_hyphen &= tokens.marks[tails - 1] & Mark.GLUED > 0
    is_soft = tokens.spellings.str.ends_with(_SOFT_HYPHEN).to_numpy()[tokens.ids[tails - 1]]
    heads = (tails - 1 - is_hyphen)[is_hyphen | is_soft]
    tails = tails[is_hyphen | is_soft]
    word = words.gather(tokens.ids[heads]) + words.gather(tokens.ids[tails])
    broken = pl.DataFrame({"head": heads, "tail": tails, "word": word})
    return broken.filter(pl.col("word").str.contains(r"^[\p{Latin}\p{Cyrillic}\p{Greek}]+$"))
