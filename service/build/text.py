"""The first stage of a build: the tokens, their index, the vocabulary, and each document's terms."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.reading import Text, read_corpus
from termweave.service.build.stored import Build
from termweave.service.compute import memory
from termweave.service.compute.arrays import Floats, Mask, owners, spans
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.search.index import Index
from termweave.service.search.indexing import make_index
from termweave.service.storage.settings import Settings
from termweave.service.text.terms import Vocabulary, choose
from termweave.service.text.tokens import Mark

LEAST_OWN_SHARE = 0.2

log = logging.getLogger("termweave")


def read_text(
    corpus: Corpus, earlier: Build | None, settings: Settings, pool: Pool, progress: Progress
) -> tuple[Text, Callable[[], Index], Vocabulary]:
    """Return the tagged tokens, a function that indexes them, and the vocabulary."""
    text, index, vocabulary = _read(corpus, earlier, settings, pool, progress)
    if not vocabulary.terms and not settings.min_documents:  # The default must not ask more than a corpus can give.
        text, index, vocabulary = _read(corpus, earlier, replace(settings, min_documents=1), pool, progress)
    if not vocabulary.terms:
        log.warning(
            "No term is left: each must be a %s that is no stop word, in %s document(s). Search still works. "
            "For a graph, add documents, lower --min-documents or widen --pos.",
            " or ".join(settings.pos),
            settings.min_documents or 1,
        )
    memory.release()
    return text, index, vocabulary


def _read(
    corpus: Corpus, earlier: Build | None, settings: Settings, pool: Pool, progress: Progress
) -> tuple[Text, Callable[[], Index], Vocabulary]:
    text = read_corpus(corpus, earlier, settings, pool, progress)
    memory.release()
    progress("Choosing terms", 0, None)
    index = cache(partial(_index, text))  # Only a stop list needs it before training starts.
    if settings.stop_words:
        text.readings.tokens.mark(_listed(index(), settings.stop_words), Mark.STOPPED)
    return text, index, choose(text.readings, text.units.originals, settings)


def _listed(index: Index, stop_words: tuple[str, ...]) -> Mask:
    """Tell which tokens lie in a word or phrase of the user's list, matched as `search` would match it."""
    stopped = np.zeros(len(index.tokens.ids), bool)
    found = index.locate([line for line in stop_words if not line.startswith("!")], whole_tokens=True)
    stopped[spans(found.starts, found.ends - found.starts)] = True
    return stopped


def _index(text: Text) -> Index:
    return make_index(text.readings, text.inflections)


def describe_entries(index: Index, vocabulary: Vocabulary) -> pl.DataFrame:
    """Return each entry's text, signature and frequency, its `share` outside repeats, and whether it is `usable`."""
    texts = vocabulary.texts.to_list()
    entries = pl.DataFrame([vocabulary.texts, index.signatures(texts)])
    entries = entries.with_columns(frequency=vocabulary.frequencies, share=_own_shares(index, texts))
    # Of the entries that search cannot tell apart ("iranian", "iranians"), the commonest speaks for all.
    speaks = (pl.col("frequency").rank("ordinal", descending=True) == 1).over("signature")
    # A word found mostly in repeated passages, such as a site's footer, says little about a document.
    return entries.with_columns(usable=speaks & (pl.col("share") >= LEAST_OWN_SHARE))


def _own_shares(index: Index, texts: list[str]) -> Floats:
    """Return, for each entry, the least share of any of its words' tokens that lie outside repeated passages."""
    tokens, form_of = index.tokens, owners(index.form_offsets)
    every, repeated = (
        np.bincount(index.form_keys, tokens.counts(where)[form_of], index.postings.shape[0])
        for where in (None, tokens.marked(Mark.REPEATED))
    )
    patterns = index.patterns(texts)
    shares = np.append(((every - repeated) / np.maximum(every, 1))[patterns.symbols >> 1], 1)
    return np.minimum.reduceat(shares, patterns.offsets[:-1])
