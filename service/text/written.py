"""Put tokens back together as text."""

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, spans
from termweave.service.text.tokens import Mark, Tokens


def written(tokens: Tokens, starts: Ints, ends: Ints, *, around: int = 0) -> pl.Series:
    """Return the text of some ranges of positions, with one space for any white space.

    Up to `around` more tokens are taken on either side, as far as a space, or a full stop that follows.
    """
    last = len(tokens.ids) - 1
    for _ in range(around):
        starts = starts - (tokens.marks[starts] & Mark.GLUED > 0)
        following = np.minimum(ends, last)
        is_stop = (tokens.spellings.gather(tokens.ids[following]) == ".").to_numpy()
        ends = ends + ((ends <= last) & (tokens.marks[following] & Mark.GLUED > 0) & ~is_stop)
    taken = spans(starts, ends - starts)
    words = pl.DataFrame(
        {
            "row": np.repeat(np.arange(len(starts)), ends - starts),
            "word": tokens.spellings.gather(tokens.ids[taken]),
            "glued": tokens.marks[taken] & Mark.GLUED > 0,
        }
    )
    spaced = words.select("row", text=pl.when("glued").then("word").otherwise(" " + pl.col("word")))
    return spaced.group_by("row", maintain_order=True).agg(pl.col("text").str.join(""))["text"].str.strip_chars()
