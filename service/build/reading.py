"""The first half of a build: from stored texts to tagged tokens. Its stages are functions over shards."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.arrays import Ints, Mask, factorise, index_in
from termweave.service.corpus.stored import Corpus
from termweave.service.parallel import map_shards
from termweave.service.settings import Settings
from termweave.service.text import languages, pipeline, stops, tagger
from termweave.service.text.inflections import Inflections
from termweave.service.text.readings import Readings, read
from termweave.service.text.repeats import find_repeats
from termweave.service.text.spellings import Kind, classify
from termweave.service.text.tokenise import tokenise
from termweave.service.text.tokens import Mark, Tokens, merge


@dataclass(frozen=True)
class Text:
    """A corpus that has been read."""

    readings: Readings
    documents: pl.DataFrame
    """Each one's title and language."""
    originals: Ints
    stopped: Mask
    """Which tokens are built-in stop words."""
    inflections: Inflections


def read_corpus(corpus: Corpus, settings: Settings, executor: Executor, progress: Progress) -> Text:
    """Tokenise, find the languages and the repeated passages, and tag."""
    model = pipeline.locate(settings.spacy_model)
    pending_grammar = executor.submit(tagger.grammar, model)
    tokens, documents = _tokenise(corpus, executor, progress)
    forms = classify(tokens.spellings)
    originals: Ints = np.arange(len(documents), dtype=np.int32)
    if not settings.count_repeats:
        ignored = forms["kind"].is_in([Kind.SYMBOL, Kind.ADDRESS]).to_numpy()
        word_of = np.where(ignored, -1, factorise(forms["word"])[1])
        repeats = find_repeats(tokens, word_of, _order_in_time(corpus, tokens))
        tokens.marks[repeats.tokens] |= np.uint8(Mark.REPEATED)
        originals = repeats.originals

    grammar = pending_grammar.result()
    language = languages.settle(documents["language"].to_list(), default=grammar.language)

    def tag(shards: Iterator[tagger.Passages], total: int) -> pl.DataFrame:
        tags, done = [pl.DataFrame(schema={"pos": pl.String, "lemma": pl.String})], 0
        for shard in map_shards(executor, partial(tagger.tag, model), shards):
            tags.append(shard)
            progress("Tagging", done := done + len(shard), total)
        return pl.concat(tags)

    readings = read(
        tokens,
        forms,
        home=(language == grammar.language).to_numpy(),
        salts=corpus.documents["hash"].str.head(15).str.to_integer(base=16).to_numpy(),
        inflections=grammar.inflections,
        settings=settings,
        tag=tag,
    )
    stopped = stops.built_in(readings.tokens, readings.forms, language, settings.stop_words)
    return Text(readings, documents.select("title", language), originals, stopped, grammar.inflections)


def _order_in_time(corpus: Corpus, tokens: Tokens) -> Ints:
    """Rank documents by date, and then by their lines of quotation, since a reply has more than what it quotes."""
    quoting = tokens.spellings.str.contains(">", literal=True).to_numpy()[tokens.ids] & tokens.marked(Mark.LINE)
    quotes = np.bincount(tokens.document_of(np.flatnonzero(quoting)), minlength=len(corpus.documents))
    dates = corpus.occurrences.group_by("document", maintain_order=True).agg(pl.col("date").min())
    return np.argsort(
        dates.with_columns(quotes=quotes).sort("date", "quotes", "document", nulls_last=True)["document"].to_numpy()
    )


def _tokenise(corpus: Corpus, executor: Executor, progress: Progress) -> tuple[Tokens, pl.DataFrame]:
    shards, tables = [], []
    for tokens, table in map_shards(executor, _tokenise_part, corpus.parts):
        shards.append(tokens)
        tables.append(table)
        progress("Tokenising", len(shards), len(corpus.parts))
    documents = pl.concat(tables)
    numbers = index_in(documents["hash"], corpus.documents["hash"])
    return merge(shards, np.split(numbers, np.cumsum([len(table) for table in tables])[:-1])), documents.sort("hash")


def _tokenise_part(part: Path) -> tuple[Tokens, pl.DataFrame]:
    table = pl.read_parquet(part, glob=False)
    texts = table.select(pl.concat_str("title", "text", separator="\n\n", ignore_nulls=True)).to_series()
    return tokenise(texts), table.select("hash", "title", language=pl.Series(languages.detect(texts), dtype=pl.String))
