"""From stored texts to tagged tokens."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build import shards
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, factorise, hash_numbers
from termweave.service.compute.parallel import Pool
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.units import Units
from termweave.service.storage.settings import Settings
from termweave.service.text import languages, lemmas, passages, pipeline, stops, tagger
from termweave.service.text.inflections import Inflections
from termweave.service.text.readings import Readings, read
from termweave.service.text.repeats import find_repeats
from termweave.service.text.spellings import Kind, classify
from termweave.service.text.tokens import Mark, Tokens


@dataclass(frozen=True)
class Text:
    """A corpus that has been read."""

    readings: Readings
    documents: pl.DataFrame
    """Each one's title and language."""
    detected: pl.Series
    """Each one's language by its own text alone, if that was sure."""
    salts: Ints
    """Each one's hash, as a number."""
    units: Units
    inflections: Inflections


def read_corpus(corpus: Corpus, earlier: Build | None, settings: Settings, pool: Pool, progress: Progress) -> Text:
    """Tokenise, find the languages and the repeated passages, tag, lemmatise, and mark the built-in stop words."""
    pipeline.locate(settings.spacy_model)  # If it must be fetched, the user hears of it once, from this process.
    pending_grammar = pool.executor.submit(tagger.grammar, settings.spacy_model)
    tokens, documents = shards.tokenise_corpus(corpus, earlier, pool, progress)
    forms = classify(tokens.spellings)
    originals: Ints = np.arange(len(documents), dtype=np.int32)
    if not settings.count_repeats:
        progress("Finding repeated passages", 0, None)
        ignored = forms["kind"].is_in([Kind.SYMBOL, Kind.ADDRESS]).to_numpy()
        word_of = np.where(ignored, -1, factorise(forms["word"])[1])
        repeats = find_repeats(tokens, word_of, _order_in_time(corpus, tokens))
        tokens.mark(repeats.tokens, Mark.REPEATED)
        originals = repeats.originals
        del repeats

    grammar = pending_grammar.result()
    language = languages.settle(documents["language"].to_list(), default=grammar.language)
    salts = hash_numbers(documents["hash"])
    readings = read(
        tokens,
        forms,
        home=(language == grammar.language).to_numpy(),
        salts=salts,
        inflections=grammar.inflections,
        settings=settings,
        tag=partial(shards.tag, corpus, settings.spacy_model, grammar.checksum, pool, progress),
    )
    readings = lemmas.lemmatise(readings, language, grammar.language, partial(pool.map, lemmas.look_up))
    readings.tokens.mark(stops.built_in(readings.tokens, readings.forms, language, settings.stop_words), Mark.STOPPED)
    units = Units(np.bincount(corpus.columns()["document"].to_numpy()), originals, *passages.cut(tokens))
    return Text(readings, documents.select("title", language), documents["language"], salts, units, grammar.inflections)


def _order_in_time(corpus: Corpus, tokens: Tokens) -> Ints:
    """Rank documents by date, and then by their lines of quotation, since a reply has more than what it quotes."""
    quoting = tokens.spellings.str.contains(">", literal=True).to_numpy()[tokens.ids] & tokens.marked(Mark.LINE)
    quotes = np.bincount(tokens.document_of(np.flatnonzero(quoting)), minlength=len(tokens.offsets) - 1)
    dates = corpus.columns("date").group_by("document", maintain_order=True).agg(pl.col("date").min())
    return np.argsort(
        dates.with_columns(quotes=quotes).sort("date", "quotes", "document", nulls_last=True)["document"].to_numpy()
    )
