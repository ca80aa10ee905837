"""Join words that keep standing side by side into phrases."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termweave.service.arrays import Ints, Mask, factorise, spans
from termweave.service.text.tokens import Mark, Tokens

LEAST_NPMI = 0.4
LEAST_DOCUMENTS = 3
LONGEST = 3


@dataclass(frozen=True)
class Items:
    """The content words and phrases of a corpus, in the order of the text."""

    texts: pl.Series
    ids: Ints
    """Each item's row in `texts`."""
    positions: Ints
    """Its first token."""
    lengths: Ints
    wanted: Mask
    """Whether it is of a part of speech that makes terms."""
    modifier: Mask
    """Whether it can start a phrase."""

    def select(self, kept: Mask) -> "Items":
        """Keep some items."""
        return replace(self, **{name: column[kept] for name, column in vars(self).items() if name != "texts"})


def join_phrases(items: Items, tokens: Tokens, words: pl.Series, least_documents: int) -> Items:
    """Replace each recurring pair of adjacent items by one, up to three words long.

    A pair is a noun or adjective and then a term, with nothing but a space between them in the text. It recurs if its
    normalised pointwise mutual information is at least 0.4, in `least_documents` and at least three documents.
    Of two pairs that overlap, the stronger wins. `words` gives each spelling's folded form.
    """
    for _ in range(LONGEST - 1):
        strength = _strengths(items, tokens, max(least_documents, LEAST_DOCUMENTS))
        padded = np.pad(strength, 1)
        starts = np.flatnonzero((strength > padded[:-2]) & (strength >= padded[2:]))
        if not len(starts):
            break
        items = _join(items, starts, tokens, words)
    return items


def _strengths(items: Items, tokens: Tokens, least_documents: int) -> np.typing.NDArray[np.float32]:
    """Return, for each item, the NPMI of the recurring pair that it starts, or 0."""
    adjacent = (items.positions[:-1] + items.lengths[:-1] == items.positions[1:]) & (items.ids[:-1] != items.ids[1:])
    fits = items.modifier[:-1] & items.wanted[1:] & (items.lengths[:-1] + items.lengths[1:] <= LONGEST)
    starts = np.flatnonzero(adjacent & fits & ~tokens.marked(Mark.PAUSE)[items.positions[1:]])
    share = np.bincount(items.ids, minlength=len(items.texts)) / max(len(items.ids), 1)
    left, right = items.ids[starts], items.ids[starts + 1]
    pairs = pl.DataFrame(
        {
            "pair": left.astype(np.int64) * len(share) + right,
            "document": tokens.document_of(items.positions[starts]),
            "chance": share[left] * share[right],
        }
    )
    seen = pl.len().over("pair") / len(items.ids)
    npmi = (seen / pl.col("chance")).log() / -seen.log()
    recurs = (npmi >= LEAST_NPMI) & (pl.col("document").n_unique().over("pair") >= least_documents)
    strength = np.zeros(len(items.ids), np.float32)
    strength[starts] = pairs.select(pl.when(recurs).then(npmi).otherwise(0)).to_series().to_numpy()
    return strength


def _join(items: Items, starts: Ints, tokens: Tokens, words: pl.Series) -> Items:
    """Join each item at `starts` with the next.

    A phrase takes its commonest spelling, ending in a lemma unless it hardly ever does ("united states").
    """

    def spelt(chosen: Ints) -> pl.Series:
        lengths = items.lengths[chosen]
        taken = tokens.ids[spans(items.positions[chosen], lengths)]
        table = pl.DataFrame({"item": np.repeat(chosen, lengths), "word": words.gather(taken)})
        return table.group_by("item", maintain_order=True).agg(pl.col("word").str.join(" "))["word"]

    lemmas = items.texts.gather(items.ids[starts + 1])
    pairs = pl.DataFrame({"left": items.ids[starts], "lemma": lemmas, "head": spelt(starts), "tail": spelt(starts + 1)})
    head, tail, lemma = pl.col("head"), pl.col("tail"), pl.col("lemma")
    ending = pl.when((tail == lemma).mean() >= 0.05).then(lemma.first()).otherwise(tail.mode().min())
    named = pairs.select((head.mode().min() + " " + ending).over("left", "lemma")).to_series()
    texts, renumbered = factorise(pl.concat([items.texts, named]))
    ids, lengths, wanted = renumbered[items.ids], items.lengths.copy(), items.wanted.copy()
    ids[starts], wanted[starts] = renumbered[len(items.texts) :], True
    lengths[starts] += lengths[starts + 1]
    kept = np.ones(len(ids), bool)
    kept[starts + 1] = False
    return replace(items, texts=texts, ids=ids, lengths=lengths, wanted=wanted).select(kept)
