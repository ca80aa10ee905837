"""The stage of a build that asks a pretrained encoder about the vocabulary and a bounded sample of the passages."""

import io
import logging
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.files import Files
from termweave.service.build.stored import load_tokens
from termweave.service.build.update import Update
from termweave.service.compute.arrays import Floats, Ints, Matrix, scramble, top
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.units import Units
from termweave.service.storage.cache import Cache
from termweave.service.storage.downloads import ModelUnavailableError
from termweave.service.storage.settings import AUTO_ENCODER, NO_ENCODER
from termweave.service.vectors import views
from termweave.service.vectors.compact import Compact
from termweave.service.vectors.encoder import ENGLISH, MULTILINGUAL, Encoder

_ENGLISH_SHARE = 0.8
"""The English encoder serves a corpus with this share of English documents, and the multilingual one any other."""
_LARGER_ENCODER = 2
"""Any other encoder is taken to cost this many times as much for a token as the English one."""
_HIGHEST_LOT = np.array([np.iinfo(np.uint64).max], np.uint64)
_TEXTS_PER_TASK = 500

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
    files: Files,
    units: Units,
    entries: pl.DataFrame,
    weights: Matrix,
    update: Update | None,
    pool: Pool,
    progress: Progress,
) -> tuple[Floats, views.EncoderMap]:
    """Return the vectors of every passage, and the map that gave them. `files` hold the build so far."""
    tokens = load_tokens(files)
    numbers = np.arange(len(units.lengths)) - units.group_offsets[units.group_of_passage]
    lots = scramble(files.array("salts")[units.independent][units.group_of_passage] + numbers)
    commonest = np.sort(top(np.where(entries["usable"], entries["frequency"], -np.inf), views.ENCODED_ENTRIES))

    def texts(passages: Ints, chosen: Ints) -> pl.Series:
        lengths = np.minimum(units.lengths[passages], views.ENCODED_TOKENS)
        return pl.concat([tokens.text(units.cuts[units.pieces[passages]], lengths), entries["text"].gather(chosen)])

    if update is None or not update.earlier.usable.any():
        budget = views.BUDGET if encoder.name == ENGLISH else views.BUDGET // _LARGER_ENCODER
        passages = views.encoded_passages(lots, units.lengths, budget)
        files.put(last_lot=lots[passages].max(keepdims=True) if len(passages) < len(lots) else _HIGHEST_LOT)
        vectors = _cached(encoder, texts(passages, commonest), corpus, pool, progress)
        of_passages, of_entries = np.split(vectors, [len(passages)])
        encoder_map = views.fit_encoder_map(
            weights, passages=passages, passage_vectors=of_passages, entries=commonest, entry_vectors=of_entries
        )
        return encoder_map.view(weights, passages, of_passages), encoder_map

    # New passages are sampled at the rate of the last full build.
    earlier, carry = update.earlier, update.entries.carry
    files.put(last_lot=(last_lot := earlier.files.array("last_lot")))
    encoder_map = views.EncoderMap(**earlier.files.fields("encoder_map"))
    encoder_map = replace(encoder_map, meanings=carry(encoder_map.meanings), corrections=carry(encoder_map.corrections))
    new = np.flatnonzero(update.passages.is_new)
    sampled = np.flatnonzero(lots[new] <= last_lot)
    missing = commonest[~encoder_map.meanings[commonest].any(axis=1)]
    vectors = _encoded(encoder, texts(new[sampled], missing), pool, progress).astype(np.float32)
    encoder_map = encoder_map.with_entries(missing, vectors[len(sampled) :])
    view = update.passages.carry(Compact(**earlier.files.fields("encoded_passages"))[:])
    view[new] = encoder_map.view(weights[new], sampled, vectors[: len(sampled)])
    return view, encoder_map


def _cached(encoder: Encoder, texts: pl.Series, corpus: Corpus, pool: Pool, progress: Progress) -> Floats:
    """Encode the texts that the last full build did not."""
    cache, keys = Cache(corpus.folder, "vectors"), texts.hash().to_numpy()
    cache.keep([encoder.checksum])
    stored = cache.get(encoder.checksum)
    known = dict(np.load(io.BytesIO(stored))) if stored else {"keys": keys[:0]}
    is_new = ~np.isin(keys, known["keys"])
    new = _encoded(encoder, texts.filter(is_new), pool, progress)
    distinct, rows = np.unique(np.concatenate([known["keys"], keys[is_new]]), return_index=True)
    vectors = np.concatenate([known.get("vectors", new[:0]), new])[rows[np.searchsorted(distinct, keys)]]
    if is_new.any():
        np.savez(content := io.BytesIO(), keys=keys, vectors=vectors)
        cache.put(encoder.checksum, content.getvalue())
    return np.asarray(vectors, np.float32)


def _encoded(encoder: Encoder, texts: pl.Series, pool: Pool, progress: Progress) -> Floats:
    """Return the encodings in half precision, in which they are kept. On this machine, threads share one network."""
    if not pool.is_remote or texts.is_empty():
        return encoder.encode(texts, progress, tokens=views.ENCODED_TOKENS).astype(np.float16)
    tasks = [texts.slice(start, _TEXTS_PER_TASK).to_list() for start in range(0, len(texts), _TEXTS_PER_TASK)]
    found = []
    for vectors in pool.map(partial(_encode, encoder), tasks):
        found.append(vectors)
        progress("Encoding", len(found), len(tasks))
    return np.concatenate(found)


def _encode(encoder: Encoder, texts: list[str]) -> Floats:
    return encoder.encode(pl.Series(texts, dtype=pl.String), tokens=views.ENCODED_TOKENS).astype(np.float16)
