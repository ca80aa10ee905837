"""The stage of a build that asks a pretrained encoder about the vocabulary and a bounded sample of the passages."""

import io
import logging
from functools import lru_cache

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.compute.arrays import Floats, Matrix, hash_numbers, scramble, top
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.units import Units
from termweave.service.storage.cache import Cache
from termweave.service.storage.downloads import ModelUnavailableError
from termweave.service.storage.settings import AUTO_ENCODER, NO_ENCODER
from termweave.service.text.tokens import Tokens
from termweave.service.vectors import views
from termweave.service.vectors.encoder import ENGLISH, MULTILINGUAL, Encoder

_ENGLISH_SHARE = 0.8
"""The English encoder serves a corpus with this share of English documents, and the multilingual one any other."""
_LARGER_ENCODER = 3
"""Any other encoder is taken to cost this many times as much for a token as the English one."""

log = logging.getLogger("termweave")

_opened = lru_cache(2)(Encoder)


def choose_encoder(setting: str, languages: pl.Series) -> Encoder | None:
    """Open the encoder that was asked for. If the default one cannot be had, say so and go without."""
    if setting == NO_ENCODER:
        return None
    is_english = (languages == "en").sum() >= _ENGLISH_SHARE * len(languages)
    encoder = _opened((ENGLISH if is_english else MULTILINGUAL) if setting == AUTO_ENCODER else setting)
    try:
        _ = encoder.checksum
    except ModelUnavailableError as error:
        if setting != AUTO_ENCODER:
            raise
        log.warning("Building without an encoder, which finds less. `termweave build` will try again. %s", error)
        return None
    return encoder


def encoder_view(
    encoder: Encoder,
    corpus: Corpus,
    tokens: Tokens,
    units: Units,
    entries: pl.DataFrame,
    weights: Matrix,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Return the vectors of every passage and every entry."""
    salts = hash_numbers(corpus.hashes)
    numbers = np.arange(len(units.lengths)) - units.group_offsets[units.group_of_passage]
    lots = scramble(salts[units.independent][units.group_of_passage] + numbers)
    budget = views.BUDGET if encoder.name == ENGLISH else views.BUDGET // _LARGER_ENCODER
    passages = views.encoded_passages(lots, units.lengths, budget)
    openings = tokens.text(
        units.cuts[units.pieces[passages]], np.minimum(units.lengths[passages], views.ENCODED_TOKENS)
    )
    commonest = np.sort(top(np.where(entries["usable"], entries["frequency"], -np.inf), views.ENCODED_ENTRIES))
    vectors = _encoded(encoder, pl.concat([openings, entries["text"].gather(commonest)]), corpus, progress)
    passage_vectors, entry_vectors = np.split(vectors, [len(passages)])
    return views.encoder_view(
        weights, passages=passages, passage_vectors=passage_vectors, entries=commonest, entry_vectors=entry_vectors
    )


def _encoded(encoder: Encoder, texts: pl.Series, corpus: Corpus, progress: Progress) -> Floats:
    """Encode the texts that the last build did not. Vectors are kept, and so always used, in half precision."""
    cache, keys = Cache(corpus.folder, "vectors"), texts.hash().to_numpy()
    cache.keep([encoder.checksum])
    stored = cache.get(encoder.checksum)
    known = dict(np.load(io.BytesIO(stored))) if stored else {"keys": keys[:0]}
    is_new = ~np.isin(keys, known["keys"])
    new = encoder.encode(texts.filter(is_new), progress, tokens=views.ENCODED_TOKENS).astype(np.float16)
    distinct, rows = np.unique(np.concatenate([known["keys"], keys[is_new]]), return_index=True)
    vectors = np.concatenate([known.get("vectors", new[:0]), new])[rows[np.searchsorted(distinct, keys)]]
    if is_new.any():
        np.savez(content := io.BytesIO(), keys=keys, vectors=vectors)
        cache.put(encoder.checksum, content.getvalue())
    return np.asarray(vectors, np.float32)
