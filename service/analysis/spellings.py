"""How terms are spelt in the text."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, spans
from termweave.service.search.index import Index
from termweave.service.text.tokens import Mark


def spellings(index: Index, terms: Sequence[str], documents: Ints | None = None) -> pl.DataFrame:
    """Return each `term`'s `spelling`s with their `count`s, commonest first. White space becomes one space.

    A match inside a longer token, such as a URL, has no spelling of its own.
    Only the sorted `documents` count, if given.
    """
    found, tokens = index.locate(terms, documents, whole_tokens=True), index.tokens
    lengths = found.ends - found.starts
    taken = spans(found.starts, lengths)
    gap = pl.when(pl.Series((tokens.marks[taken] & Mark.GLUED) > 0)).then(pl.lit("")).otherwise(pl.lit(" "))
    words = pl.DataFrame(
        {"match": np.repeat(np.arange(len(lengths)), lengths), "word": tokens.spellings.gather(tokens.ids[taken])}
    )
    joined = (
        words.select("match", word=gap + pl.col("word"))
        .group_by("match", maintain_order=True)
        .agg(pl.col("word").str.join(""))
    )
    matches = joined.select(
        term=pl.Series(terms, dtype=pl.String).gather(found.phrases), spelling=pl.col("word").str.strip_chars()
    )
    return (
        matches.group_by("term", "spelling")
        .len("count")
        .sort("term", "count", "spelling", descending=[False, True, False])
    )
