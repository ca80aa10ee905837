"""Choose the vocabulary, and put each document as a sequence of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, Mask, factorise, held_by, occurrences, offsets_of
from termweave.service.compute.parallel import in_threads
from termweave.service.storage.settings import Settings
from termweave.service.text.phrases import Items, join_phrases
from termweave.service.text.readings import Readings
from termweave.service.text.sequence import Sequence
from termweave.service.text.spellings import Kind, long_enough
from termweave.service.text.tokens import Mark, Tokens


@dataclass(frozen=True)
class Vocabulary:
    """The content words and phrases that are common enough to count: first the terms, then the rest, each sorted."""

    texts: pl.Series
    terms: int
    content: Ints
    """Every content word of the corpus in turn, whatever its part of speech."""
    content_offsets: Ints
    sequence: Sequence
    """The terms alone."""

    @cached_property
    def frequencies(self) -> Ints:
        """How often each entry is in `content`."""
        return occurrences([self.content], len(self.texts))


def choose(readings: Readings, originals: Ints, settings: Settings) -> Vocabulary:
    """Keep the lemmas and phrases that enough documents hold. Documents with one entry in `originals` count as one."""
    least = settings.least_documents(len(originals))
    texts, blocks = _content(readings)
    if settings.phrases:
        foreign = pl.Series(list(readings.languages), dtype=pl.String).implode()
        forms = readings.forms.select("word", is_foreign=pl.col("word").is_in(foreign))
        texts = join_phrases(blocks, texts, forms, least)

    def held(items: Items, rows: Mask) -> tuple[Ints, Ints]:
        return originals[items.documents(rows)], items.ids[rows]

    is_term = held_by(in_threads(lambda items: held(items, items.wanted), blocks), len(texts), least)
    others = held_by(in_threads(lambda items: held(items, ~is_term[items.ids]), blocks), len(texts), least)
    chosen = np.concatenate([np.flatnonzero(is_term), np.flatnonzero(others)])
    renumbered = np.full(len(texts), -1, np.int32)
    renumbered[chosen] = np.arange(len(chosen))

    pieces, sentences_before = [], 0
    while blocks:
        items = blocks.pop(0)
        ids, terms = renumbered[items.ids], is_term[items.ids] & items.wanted
        begins = items.tokens.marked(Mark.SENTENCE)
        sentences = np.cumsum(begins, dtype=np.int32)[items.positions[terms]] + sentences_before
        sentences_before += int(np.count_nonzero(begins))
        lengths = (np.diff(np.searchsorted(items.positions[kept], items.tokens.offsets)) for kept in (ids >= 0, terms))
        pieces.append((ids[ids >= 0], ids[terms], sentences, *lengths))
    content, ids, sentences, content_lengths, term_lengths = map(np.concatenate, zip(*pieces, strict=True))
    return Vocabulary(
        texts.gather(chosen).rename("text"),
        int(is_term.sum()),
        content,
        offsets_of(content_lengths),
        Sequence(ids, offsets_of(term_lengths), sentences),
    )


def _content(readings: Readings) -> tuple[pl.Series, list[Items]]:
    """Return the lemmas, and the tokens that count as content words."""
    tokens, forms = readings.tokens, readings.forms
    texts, lemma_of = factorise(forms["lemma"])
    counts = tokens.counts()
    # A two-letter word is a term only where it is mostly written as an acronym.
    votes = np.where(long_enough(forms["spelling"]).to_numpy(), counts, -counts)
    usable = forms["content"] & forms["kind"].is_in([Kind.WORD, Kind.IDENTIFIER]) & (forms["lemma"].str.len_chars() > 1)
    usable_forms = usable.to_numpy() & (np.bincount(lemma_of, votes, len(texts)) > 0)[lemma_of]
    wanted, modifier = forms["wanted"].to_numpy(), forms["modifier"].to_numpy()

    def items(block: Tokens) -> Items:
        positions = np.flatnonzero(usable_forms[block.ids] & ~block.marked(Mark.NOISE | Mark.REPEATED | Mark.STOPPED))
        at = block.ids[positions]
        return Items(
            block, lemma_of[at], positions.astype(np.int32), np.ones(len(at), np.int8), wanted[at], modifier[at]
        )

    return texts, list(in_threads(items, tokens.blocks()))
