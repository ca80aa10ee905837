"""Give each token a lemma and a part of speech."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, Mask, factorise, held_by, owners
from termweave.service.storage.settings import Settings
from termweave.service.text import sampling
from termweave.service.text.inflections import Inflections
from termweave.service.text.spellings import Kind, fold
from termweave.service.text.tokens import Mark, Tokens
from termweave.service.text.votes import attested, vote

_FLAGS = ("wanted", "modifier", "content")


@dataclass(frozen=True)
class Readings:
    """Tokens, and what each is. A form is a spelling with one reading of it."""

    tokens: Tokens
    forms: pl.DataFrame
    """For each of `tokens.spellings`: spelling, word, kind, lemma, wanted, modifier, content."""
    lemmas: dict[str, str]
    """The lemma of each tagged word that needs no guess."""
    languages: dict[str, str] = field(default_factory=dict)
    """The language of each word that has its lemma from a dictionary."""


def read(
    tokens: Tokens,
    forms: pl.DataFrame,
    *,
    home: Mask,
    salts: Ints,
    inflections: Inflections,
    settings: Settings,
    tag: Callable[[sampling.Contexts], pl.DataFrame],
) -> Readings:
    """Tag the words of the documents that are in the pipeline's language (`home`).

    Identifiers count as nouns. So does a word that stands mostly in documents of other languages, since the tagger
    cannot judge it.
    """
    words, word_of = factorise(forms["word"])
    usable = (forms["kind"] == Kind.WORD).to_numpy()[tokens.ids] & ~tokens.marked(Mark.NOISE | Mark.REPEATED)
    everywhere, abroad = (
        np.bincount(word_of, tokens.counts(where), len(words)) for where in (usable, usable & tokens.within(~home))
    )
    foreign = 2 * abroad > everywhere
    usable &= tokens.within(home)
    taggable = ~foreign[word_of]
    shown = replace(tokens, spellings=_unshouted(forms, tokens))
    if settings.tagging == "token":
        contexts = sampling.throughout(shown, np.flatnonzero(usable & taggable[tokens.ids]))
    else:
        if inflections.nouns:  # A word too rare for a term needs only a lemma, and that can be guessed.
            families, family_of = factorise(pl.Series([inflections.guess(word) for word in words], dtype=pl.String))
            family_of = np.where(taggable, family_of[word_of], len(families))
            least = settings.least_documents(len(home))
            taggable &= held_by(_holders(tokens, usable, family_of), len(families) + 1, least)[family_of]
        usable &= taggable[tokens.ids]
        contexts = sampling.around(shown, sampling.sample(tokens, word_of, usable, salts))
    del usable

    tags, positions = tag(contexts), contexts.positions
    tags = tags.with_columns(lemma=fold(tags["lemma"]), word=forms["word"].gather(tokens.ids[positions]))
    names = _names(forms, tokens) if inflections.nouns else forms["word"].clear()
    named = pl.col("word").is_in(names.implode())
    tags = tags.with_columns(
        pos=pl.when(named).then(pl.lit("PROPN")).otherwise("pos"), lemma=pl.when(named).then("word").otherwise("lemma")
    )
    tags = attested(tags, words, inflections)
    votes = vote(tags, settings.pos)
    unjudged = (pl.col("kind") == Kind.IDENTIFIER) & ("NOUN" in settings.pos or "PROPN" in settings.pos)
    unjudged |= pl.lit(pl.Series(foreign[word_of])) & (pl.col("kind") == Kind.WORD)
    forms = forms.join(votes, on="word", how="left", maintain_order="left").with_columns(
        pl.col("lemma").fill_null(pl.col("word")), pl.col(*_FLAGS).fill_null(unjudged)
    )
    if settings.tagging == "token":
        tokens, forms = _by_token(tokens, forms, positions, tags, settings)
    # A noun such as "shipping" is its own lemma, whatever a guess would make of its ending.
    settled = (pl.col("word") != pl.col("lemma")) | (pl.col("wanted") & pl.col("word").str.contains("(?:ed|ing)$"))
    lemmas = dict(votes.filter(settled).select("word", "lemma").iter_rows()) | {name: name for name in names}
    return Readings(tokens, forms, lemmas)


def _holders(tokens: Tokens, usable: Mask, number_of: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield the documents of the `usable` tokens, with the numbers of their spellings."""
    for block in tokens.blocks():
        kept = block.part_of(usable)
        yield block.first + owners(block.offsets)[kept], number_of[block.ids[kept]]


def _names(forms: pl.DataFrame, tokens: Tokens) -> pl.Series:
    """Return the words that end like a verb but are written as a name, so that "Manning" is no form of "man"."""
    inside = tokens.counts(~tokens.marked(Mark.PAUSE | Mark.LINE))
    uses = forms.with_columns(uses=inside).filter(pl.col("word").str.contains("(?:ed|ing)$"))
    capital = pl.col("uses").filter(pl.col("spelling").str.contains(r"^\p{Lu}\p{Ll}")).sum()
    return uses.group_by("word").agg(name=capital >= (0.9 * pl.col("uses").sum()).clip(3)).filter("name")["word"]


def _unshouted(forms: pl.DataFrame, tokens: Tokens) -> pl.Series:
    """Give capitals their word's commonest spelling, or the tagger takes every word of a headline for a name."""
    spelling = pl.col("spelling")
    commonest = spelling.get(pl.col("count").arg_max()).over("word")
    counted = forms.with_columns(count=tokens.counts())
    return counted.select(
        pl.when(spelling == spelling.str.to_uppercase()).then(commonest).otherwise(spelling)
    ).to_series()


def _by_token(
    tokens: Tokens, forms: pl.DataFrame, positions: Ints, tags: pl.DataFrame, settings: Settings
) -> tuple[Tokens, pl.DataFrame]:
    """Give each tagged token the form of its own tag, in place of its word's vote."""
    tags = tags.select("pos", "lemma", form=tokens.ids[positions])
    distinct = tags.unique().sort("form", "pos", "lemma").with_row_index("word")
    # Each distinct tag is the only voter for its own form.
    own = vote(distinct, settings.pos).sort("word").select("lemma", *_FLAGS)
    added = forms.select("spelling", "word", "kind")[distinct["form"]].hstack(own)
    ids = tokens.ids.copy()
    ids[positions] = (
        len(forms) + tags.join(distinct, on=tags.columns, how="left", maintain_order="left")["word"].to_numpy()
    )
    forms = pl.concat([forms, added.select(forms.columns)])
    return replace(tokens, spellings=forms["spelling"], ids=ids), forms
