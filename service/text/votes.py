"""Turn the tags of sampled tokens into one reading of each word."""

import polars as pl

from termweave.service.storage.settings import PARTS_OF_SPEECH
from termweave.service.text.inflections import Inflections

TERM_SHARE = 0.4
"""A word is a term if this share of its tags are of a wanted part of speech."""


def attested(tags: pl.DataFrame, words: pl.Series, inflections: Inflections) -> pl.DataFrame:
    """Put the word itself in place of a lemma that is no word ("kerbero") or only a pronoun's ("us" to "we")."""
    lemmas = tags["lemma"].unique()
    real = lemmas.filter(
        lemmas.is_in(words.implode()) | pl.Series([lemma in inflections for lemma in lemmas], dtype=pl.Boolean)
    )
    # Without word lists there is nothing to check a lemma against.
    sound = pl.col("lemma").is_in(real.implode()) if inflections.nouns else pl.lit(True)
    inflects = pl.col("pos").is_in([*PARTS_OF_SPEECH, "AUX"])
    return tags.with_columns(lemma=pl.when(sound & inflects).then("lemma").otherwise("word"))


def vote(tags: pl.DataFrame, pos: tuple[str, ...]) -> pl.DataFrame:
    """Return each `word`'s `lemma`, and whether it is `wanted` as a term, a `modifier`, and `content` at all.

    A wanted word takes the commonest lemma of its wanted tags; any other, that of all its tags.
    """
    tag = pl.col("pos")
    shares = tags.with_columns(
        wanted=tag.is_in(pos).mean().over("word") >= TERM_SHARE,
        modifier=tag.is_in(["NOUN", "PROPN", "ADJ"]).mean().over("word") >= 0.5,
        content=tag.is_in(["NOUN", "PROPN", "VERB", "ADJ", "X", *pos]).mean().over("word") >= 0.5,
    )
    ballots = shares.filter(tag.is_in(pos) | ~pl.col("wanted")).group_by(
        "word", "lemma", "wanted", "modifier", "content"
    )
    ranked = ballots.len().sort(-pl.col("len").cast(pl.Int64), pl.col("lemma").str.len_bytes(), "lemma")
    return ranked.unique("word", keep="first").drop("len").with_columns(content=pl.col("content") | pl.col("wanted"))
