"""Choose the vocabulary, and put each document as a sequence of it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.arrays import Ints, Mask, factorise, spread, tally
from termweave.service.settings import Settings
from termweave.service.text.phrases import Items, join_phrases
from termweave.service.text.readings import Readings
from termweave.service.text.sequence import Sequence
from termweave.service.text.spellings import Kind, long_enough
from termweave.service.text.tokens import Mark


@dataclass(frozen=True)
class Vocabulary:
    """The content words and phrases that are common enough to count: first the terms, then the rest, each sorted."""

    texts: pl.Series
    terms: int
    content: Sequence
    """Every content word, whatever its part of speech."""
    sequence: Sequence
    """The terms alone."""


def choose(readings: Readings, stopped: Mask, originals: Ints, settings: Settings) -> Vocabulary:
    """Keep the lemmas and phrases that enough documents hold, leaving out the `stopped` tokens.

    Documents with one entry in `originals` count as one.
    """
    tokens, forms = readings.tokens, readings.forms
    documents = len(tokens.offsets) - 1
    least = settings.least_documents(documents)
    texts, lemma_of = factorise(forms["lemma"])
    counts = np.bincount(tokens.ids, minlength=len(forms))
    # A two-letter word is a term only where it is mostly written as an acronym.
    votes = np.where(long_enough(forms["spelling"]).to_numpy(), counts, -counts)
    usable = forms["content"] & forms["kind"].is_in([Kind.WORD, Kind.IDENTIFIER]) & (forms["lemma"].str.len_chars() > 1)
    usable_forms = usable.to_numpy() & (np.bincount(lemma_of, votes, len(texts)) > 0)[lemma_of]

    positions = np.flatnonzero(usable_forms[tokens.ids] & ~stopped & ~tokens.marked(Mark.NOISE | Mark.REPEATED))
    at = tokens.ids[positions]
    wanted, modifier = (forms[flag].to_numpy()[at] for flag in ("wanted", "modifier"))
    items = Items(texts, lemma_of[at], positions, np.ones(len(at), np.int8), wanted, modifier)
    if settings.phrases:
        items = join_phrases(items, tokens, forms["word"], least)

    holders, shape = originals[tokens.document_of(items.positions)], (documents, len(items.texts))
    common = spread(tally(holders, items.ids, shape)) >= least
    is_term = spread(tally(holders[items.wanted], items.ids[items.wanted], shape)) >= least
    chosen = np.concatenate([np.flatnonzero(is_term), np.flatnonzero(common & ~is_term)])
    renumbered = np.full(len(items.texts), -1, np.int32)
    renumbered[chosen] = np.arange(len(chosen))
    sentences = np.cumsum(tokens.marked(Mark.SENTENCE), dtype=np.int32)

    def sequence(kept: Mask) -> Sequence:
        places = items.positions[kept]
        return Sequence(renumbered[items.ids[kept]], np.searchsorted(places, tokens.offsets), sentences[places])

    return Vocabulary(
        items.texts.gather(chosen).rename("text"),
        int(is_term.sum()),
        content=sequence(common[items.ids]),
        sequence=sequence(is_term[items.ids] & items.wanted),
    )
