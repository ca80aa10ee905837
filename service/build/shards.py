"""Tokenise and tag on the workers, but only what the workspace's cache does not hold."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.compute.arrays import index_in
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.atomic import parquet
from termweave.service.storage.cache import Cache
from termweave.service.text import languages, tagger
from termweave.service.text.identifiers import tokenise_addresses
from termweave.service.text.sampling import Contexts
from termweave.service.text.tokens import Tokens, merge

_DETAILS = ("hash", "title", "language")


def tokenise_corpus(corpus: Corpus, pool: Pool, progress: Progress) -> tuple[Tokens, pl.DataFrame]:
    """Return every token, and each document's hash, title and language. A part's name stands for its content."""
    cache = Cache(corpus.folder, "tokens")
    cache.keep(part.name for part in corpus.parts)
    stored = {part: cache.get(part.name) for part in corpus.parts}
    new = [part for part, shard in stored.items() if shard is None]
    progress("Tokenising", 0, len(new))
    with corpus.reporting_damage():
        for done, shard in enumerate(pool.map(tokenise_part, (part.read_bytes() for part in new))):
            stored[new[done]] = shard
            cache.put(new[done].name, shard)
            progress("Tokenising", done + 1, len(new))
    shards, tables = [], []
    for part in corpus.parts:
        columns = {column.name: column[0] for column in pl.read_ipc(stored.pop(part) or b"")}
        shards.append(Tokens(columns["spellings"], *(columns[name].to_numpy() for name in ("ids", "marks", "offsets"))))
        tables.append(pl.DataFrame({name: columns[name] for name in _DETAILS}))
    documents = pl.concat(tables)
    ordered = documents.sort("hash")
    numbers = index_in(documents["hash"], ordered["hash"])
    return merge(shards, np.split(numbers, np.cumsum([len(table) for table in tables])[:-1])), ordered


def tokenise_part(part: bytes) -> bytes:
    """Turn a Parquet file of texts into an Arrow file with one row, whose cells are the columns of its tokens."""
    table = pl.read_parquet(part)
    texts = table.select(pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)).to_series()
    tokens, language = tokenise_addresses(texts), pl.Series("language", languages.detect(texts), pl.String)
    columns: dict[str, Any] = {
        "spellings": tokens.spellings,
        "ids": tokens.ids.astype(np.min_scalar_type(len(tokens.spellings))),
        "marks": tokens.marks,
        "offsets": tokens.offsets,
        **table.with_columns(language).select(_DETAILS).to_dict(),
    }
    row = pl.DataFrame({name: pl.Series(column).implode() for name, column in columns.items()})
    return row.write_ipc(None, compression="lz4").getvalue()


def tag(corpus: Corpus, model: str, checksum: str, pool: Pool, progress: Progress, contexts: Contexts) -> pl.DataFrame:
    """Return the `pos` and `lemma` in each context."""
    cache, asked = Cache(corpus.folder, "tags"), pl.DataFrame({"key": contexts.keys()})
    cache.keep([checksum])
    stored = cache.get(checksum)
    known = pl.read_parquet(stored) if stored else asked.clear().hstack(tagger.TAGS.to_frame())
    new = asked.with_row_index().filter(pl.col("key").is_first_distinct(), ~pl.col("key").is_in(known["key"].implode()))
    if len(new):
        tags, done = [], 0
        for shard in pool.map(partial(tagger.tag, model, checksum), contexts.select(new["index"].to_numpy()).shards()):
            tags.append(shard)
            progress("Tagging", done := done + len(shard), len(new))
        known = pl.concat([known, new.select("key").hstack(pl.concat(tags))])
        cache.put(checksum, parquet(known))
    return asked.join(known, on="key", how="left", maintain_order="left").drop("key")
