"""The first part of a build: the tokens, their index, the vocabulary, and each document's terms."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.files import Files
from termweave.service.build.reading import Text, read_corpus
from termweave.service.build.stored import INFLECTIONS
from termweave.service.compute import memory
from termweave.service.compute.arrays import Floats, Ints, Mask, occurrences, owners, spans
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.search.index import Index, make_index
from termweave.service.search.lexicon import make_lexicon
from termweave.service.storage.settings import Settings
from termweave.service.text.terms import Vocabulary, choose
from termweave.service.text.tokens import Mark
from termweave.service.vectors import word2vec as vectors

LEAST_OWN_SHARE = 0.2

log = logging.getLogger("termweave")


def write_text(
    files: Files, corpus: Corpus, settings: Settings, pool: Pool, progress: Progress
) -> Future[vectors.Vectors]:
    """Write that part, and start training the word vectors, which takes as long as all the rest."""
    text, index, vocabulary = _read(corpus, settings, pool, progress)
    if not vocabulary.terms and not settings.min_documents:  # The default must not ask more than a corpus can give.
        text, index, vocabulary = _read(corpus, replace(settings, min_documents=1), pool, progress)
    if not vocabulary.terms:
        log.warning(
            "No term is left: each must be a %s that is no stop word, in %s document(s). Search still works. "
            "For a graph, add documents, lower --min-documents or widen --pos.",
            " or ".join(settings.pos),
            settings.min_documents or 1,
        )
    memory.release()
    progress("Indexing", 0, None)
    texts, frequencies = vocabulary.texts, occurrences([vocabulary.content], len(vocabulary.texts))
    train = partial(vectors.train, dimensions=settings.dimensions, epochs=settings.epochs)
    training = pool.executor.submit(train, vocabulary.content, vocabulary.content_offsets, frequencies)
    files.put(
        terms=texts.head(vocabulary.terms).to_frame(),
        **{f"sequence.{part}": array for part, array in vars(vocabulary.sequence).items()},
    )
    del vocabulary
    _write_index(files, text, index().with_phrases(texts.to_list()))
    files.put(vocabulary=_entries(index(), texts, frequencies))
    return training


def _read(
    corpus: Corpus, settings: Settings, pool: Pool, progress: Progress
) -> tuple[Text, Callable[[], Index], Vocabulary]:
    text = read_corpus(corpus, settings, pool, progress)
    memory.release()
    progress("Choosing terms", 0, None)
    index = cache(partial(_index, text))  # Only a stop list needs it before training starts.
    if settings.stop_words:
        text.readings.tokens.mark(_listed(index(), settings.stop_words), Mark.STOPPED)
    return text, index, choose(text.readings, text.originals, settings)


def _listed(index: Index, stop_words: tuple[str, ...]) -> Mask:
    """Tell which tokens lie in a word or phrase of the user's list, matched as `search` would match it."""
    stopped = np.zeros(len(index.tokens.ids), bool)
    found = index.locate([line for line in stop_words if not line.startswith("!")], whole_tokens=True)
    stopped[spans(found.starts, found.ends - found.starts)] = True
    return stopped


def _index(text: Text) -> Index:
    forms = text.readings.forms
    return make_index(text.readings.tokens, forms["word"], make_lexicon(forms, text.readings.lemmas, text.inflections))


def _write_index(files: Files, text: Text, index: Index) -> None:
    text.inflections.save(files.path / INFLECTIONS)
    files.put(
        documents=text.documents,
        originals=text.originals,
        forms=text.readings.forms.select("spelling", "lemma", "kind"),
        tokens=index.tokens.ids,
        marks=index.tokens.marks,
        offsets=index.tokens.offsets,
        words=index.lexicon.words.to_frame(),
        word_keys=index.lexicon.keys,
        form_keys=index.form_keys,
        form_offsets=index.form_offsets,
        postings=index.postings,
        phrases=index.phrases.to_frame("phrase"),
        phrase_postings=index.phrase_postings,
    )


def _entries(index: Index, texts: pl.Series, frequencies: Ints) -> pl.DataFrame:
    entries = pl.DataFrame([texts, index.signatures(texts.to_list())])
    entries = entries.with_columns(frequency=frequencies, share=_own_shares(index, texts.to_list()))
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
