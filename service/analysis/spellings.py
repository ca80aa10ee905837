"""How terms are spelt in the text."""

from collections.abc import Sequence

import polars as pl

from termweave.service.compute.arrays import Ints
from termweave.service.search.index import Index
from termweave.service.text.written import written


def spellings(index: Index, terms: Sequence[str], documents: Ints | None = None) -> pl.DataFrame:
    """Return each `term`'s `spelling`s with their `count`s, commonest first. White space becomes one space.

    A match inside a longer token, such as a URL, has no spelling of its own.
    Only the sorted `documents` count, if given.
    """
    found = index.locate(terms, documents, whole_tokens=True)
    matches = pl.DataFrame(
        {
            "term": pl.Series(terms, dtype=pl.String).gather(found.phrases),
            "spelling": written(index.tokens, found.starts, found.ends),
        }
    )
    # The sign of a hashtag is a token of its own, so the match starts after it.
    sign = pl.col("term").str.extract(r"^([#$.])\p{L}").fill_null("")
    spelling = pl.col("spelling")
    return (
        matches.with_columns(spelling=sign + spelling.str.strip_prefix(sign))
        .group_by("term", "spelling")
        .len("count")
        .sort("term", "count", "spelling", descending=[False, True, False])
    )
