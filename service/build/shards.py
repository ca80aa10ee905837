"""Tokenise and tag on the workers, but only what the last build, or the cache, does not hold."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.stored import Build, load_tokens
from termweave.service.compute.arrays import hash_numbers
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.atomic import parquet
from termweave.service.storage.cache import Cache
from termweave.service.text import languages, tagger
from termweave.service.text.identifiers import tokenise_addresses
from termweave.service.text.sampling import Contexts
from termweave.service.text.tokens import Mark, Tokens, merge

_DETAILS = ("hash", "title", "language")

Shard: TypeAlias = tuple[Tokens, pl.DataFrame]
"""The tokens of some documents, and their details."""


def tokenise_corpus(
    corpus: Corpus, earlier: Build | None, pool: Pool, progress: Progress
) -> tuple[Tokens, pl.DataFrame]:
    """Return every token, and each document's hash, title and language."""
    Cache(corpus.folder, "tokens").keep([])  # Earlier releases kept a copy of the tokens there.
    shards, new = _known(corpus, earlier) if earlier else ([], corpus.parts)
    progress("Tokenising", 0, len(new))
    with corpus.reporting_damage():
        for done, shard in enumerate(pool.map(tokenise_part, (part.read_bytes() for part in new)), start=1):
            shards.append(_unpacked(shard))
            progress("Tokenising", done, len(new))
    documents = pl.concat(table for _, table in shards)
    order = documents["hash"].arg_sort().to_numpy()
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    bounds = np.cumsum([len(table) for _, table in shards])[:-1]
    return merge([tokens for tokens, _ in shards], np.split(numbers, bounds)), documents[order]


def _known(corpus: Corpus, earlier: Build) -> tuple[list[Shard], list[Path]]:
    """Return the earlier build's tokens as a shard, and the other parts. It must have had just some whole parts."""
    documents = corpus.columns("part").filter(pl.col("document").is_first_distinct())
    salts = earlier.files.array("salts")
    is_known = np.isin(hash_numbers(documents["hash"]), salts)
    known, new = (set(documents["part"].filter(which).unique()) for which in (is_known, ~is_known))
    if np.count_nonzero(is_known) != len(salts) or known & new:
        return [], corpus.parts
    tokens = load_tokens(earlier.files)
    tokens = replace(tokens, marks=tokens.marks & ~np.uint8(Mark.REPEATED | Mark.STOPPED))
    columns = documents["hash"].filter(is_known), earlier.documents["title"], *earlier.files.table("detected")
    return [(tokens, pl.DataFrame(columns))], [part for part in corpus.parts if part.name in new]


def _unpacked(shard: bytes) -> Shard:
    columns = {column.name: column[0] for column in pl.read_ipc(shard)}
    tokens = Tokens(columns["spellings"], *(columns[name].to_numpy() for name in ("ids", "marks", "offsets")))
    return tokens, pl.DataFrame({name: columns[name] for name in _DETAILS})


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
