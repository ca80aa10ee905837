"""How the matches of terms stand in the text, which decides what another tool takes for their words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, spans
from termweave.service.search.index import Index
from termweave.service.text.tokens import Mark, Tokens

_CONTEXT = 12
"""The most tokens that are kept on either side of a match."""
_RUN = r"[\p{L}\p{M}\p{N}]+"
_USAGE = ("term", "before", "spelling", "after")


def usages(index: Index, terms: Sequence[str]) -> pl.DataFrame:
    """Return each `term`'s `spelling`s, with what stands `before` and `after` them up to white space.

    The commonest spellings come first. White space within a spelling becomes one space.
    """
    found, tokens = index.locate(terms), index.tokens
    first, last = found.starts.copy(), found.ends.copy()
    documents = tokens.document_of(found.starts)
    for _ in range(_CONTEXT):
        first -= (first > tokens.offsets[documents]) & _is_glued(tokens, first)
        last += (last < tokens.offsets[documents + 1]) & _is_glued(tokens, last)
    matches = pl.DataFrame(
        {
            "term": pl.Series(terms, dtype=pl.String).gather(found.phrases),
            "before": _text(tokens, first, found.starts),
            "spelling": _text(tokens, found.starts, found.ends),
            "after": _text(tokens, found.ends, last),
        }
    )
    counted = _narrowed(index, matches.group_by(_USAGE).len("count"))
    ranked = counted.with_columns(total=pl.col("count").sum().over("term", "spelling"))
    return ranked.sort(-pl.col("total").cast(int), "spelling", -pl.col("count").cast(int), *_USAGE).select(_USAGE)


def _is_glued(tokens: Tokens, positions: Ints) -> np.typing.NDArray[np.bool_]:
    return (tokens.marks.take(positions, mode="clip") & Mark.GLUED) > 0


def _text(tokens: Tokens, starts: Ints, ends: Ints) -> pl.Series:
    taken = spans(starts, ends - starts)
    words = pl.DataFrame(
        {
            "row": np.repeat(np.arange(len(starts)), ends - starts),
            "word": tokens.spellings.gather(tokens.ids[taken]),
            "glued": _is_glued(tokens, taken),
        }
    )
    spaced = words.select("row", word=pl.when("glued").then("word").otherwise(" " + pl.col("word")))
    joined = spaced.group_by("row").agg(pl.col("word").str.join(""))
    return pl.repeat("", len(starts), eager=True).scatter(joined["row"], joined["word"].str.strip_chars())


def _narrowed(index: Index, matches: pl.DataFrame) -> pl.DataFrame:
    """Where a term is only a part of its tokens, as of a URL, move the other parts into `before` and `after`."""
    keys = ["term", "spelling"]
    distinct = matches.select(keys).unique()
    longer = distinct.filter(~_is_term(index, distinct["term"], distinct["spelling"]))
    sizes = longer["term"].str.count_matches(_RUN)
    runs = longer["spelling"].str.extract_all(_RUN)
    rows = [
        (term, spelling, spelling[:start], spelling[start:end], spelling[end:])
        for (term, spelling), size, words in zip(longer.iter_rows(), sizes, runs.to_list(), strict=True)
        for start, end in _windows(spelling, words, size)
    ]
    cuts = pl.DataFrame(rows, dict.fromkeys([*keys, "head", "inner", "tail"], pl.String), orient="row")
    cuts = cuts.filter(_is_term(index, cuts["term"], cuts["inner"]))
    return matches.join(cuts, on=keys, how="left").with_columns(
        before=pl.concat_str("before", "head", ignore_nulls=True),
        spelling=pl.coalesce("inner", "spelling"),
        after=pl.concat_str("tail", "after", ignore_nulls=True),
    )


def _is_term(index: Index, terms: pl.Series, texts: pl.Series) -> pl.Series:
    return index.signatures(terms.to_list()) == index.signatures(texts.to_list())


def _windows(text: str, words: list[str], size: int) -> list[tuple[int, int]]:
    """Return where each run of `size` of a text's words starts and ends.

    >>> _windows("to.be/to", ["to", "be", "to"], 2)
    [(0, 5), (3, 8)]
    """
    ends = list(accumulate(words, lambda at, word: text.index(word, at) + len(word), initial=0))[1:]
    starts = [end - len(word) for end, word in zip(ends, words, strict=True)]
    return list(zip(starts, ends[max(size, 1) - 1 :], strict=False))
