"""Read a finished build. Each part is opened when first used."""

import json
from collections import abc
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl

from termweave.service.build.files import Files
from termweave.service.build.origin import Origin
from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix, tally
from termweave.service.compute.linear import dots, unit
from termweave.service.compute.weighting import idf, tfidf
from termweave.service.corpus.units import Units
from termweave.service.search.index import Index
from termweave.service.search.lexicon import Lexicon
from termweave.service.storage.settings import Settings
from termweave.service.text.inflections import Inflections
from termweave.service.text.sequence import Sequence
from termweave.service.text.spellings import fold
from termweave.service.text.tokens import Tokens
from termweave.service.vectors.compact import Compact
from termweave.service.vectors.space import ENCODER, GRAPH, WORD2VEC, Space
from termweave.service.vectors.walk import Walk
from termweave.service.vectors.word2vec import Vectors

INFLECTIONS = "inflections.json"
SUMMARY = "summary.json"


def save_index(files: Files, index: Index) -> None:
    """Write what `load_index` reads."""
    tokens, lexicon = index.tokens, index.lexicon
    lexicon.inflections().save(files.path / INFLECTIONS)
    files.put(
        spellings=tokens.spellings.to_frame("spelling"), tokens=tokens.ids, marks=tokens.marks, offsets=tokens.offsets
    )
    files.put(words=lexicon.words.to_frame(), word_keys=lexicon.keys, phrases=index.phrases.to_frame("phrase"))
    files.put(beginnings=lexicon.beginnings(), form_words=index.form_words, broken=index.broken)
    files.put(**{name: getattr(index, name) for name in ("form_keys", "form_offsets", "postings", "phrase_postings")})


def load_tokens(files: Files) -> Tokens:
    """Map the tokens."""
    array = files.array
    return Tokens(files.table("spellings").to_series(), array("tokens"), array("marks"), array("offsets"))


def load_index(files: Files) -> Index:
    """Map an index."""
    array = files.array
    inflections = cache(lambda: Inflections.load(files.path / INFLECTIONS))
    beginnings = cache(lambda: files.table("beginnings"))
    return Index(
        load_tokens(files),
        Lexicon(files.table("words").to_series(), array("word_keys"), inflections, beginnings),
        array("form_words"),
        array("form_keys"),
        array("form_offsets"),
        array("broken"),
        files.matrix("postings"),
        files.table("phrases").to_series(),
        files.matrix("phrase_postings"),
    )


def save_sequence(files: Files, sequence: Sequence, settings: Settings) -> None:
    """Write what `load_sequence` reads. The sentences matter only where they are the scope."""
    sentences = sequence.sentences if settings.scope == "sentence" else np.zeros(1, np.int32)
    files.put_fields(sequence=replace(sequence, sentences=sentences))


def load_sequence(files: Files) -> Sequence:
    """Map the documents' terms."""
    sequence = Sequence(**files.fields("sequence"))
    return replace(sequence, sentences=np.broadcast_to(sequence.sentences, sequence.ids.shape))


def term_weights(counts: Matrix, holding: Ints, units: Units) -> Matrix:
    """Turn the groups' counts of terms into TF-IDF, given how many groups hold each term."""
    return tfidf(counts, idf(holding, len(units.independent)), sublinear=False).sorted_indices()


class Build:
    """The tokens, terms, scores and vectors of one corpus under one set of settings."""

    def __init__(self, path: Path, settings: Settings, origin: Origin) -> None:
        self.files = Files(path)
        self.settings = settings
        self.origin = origin

    @property
    def name(self) -> str:
        """See `Origin.name`."""
        return self.files.path.name

    @cached_property
    def summary(self) -> dict[str, int | str | None]:
        """The counts that `status` shows."""
        counts: dict[str, int | str | None] = json.loads((self.files.path / SUMMARY).read_bytes())
        return counts

    @cached_property
    def documents(self) -> pl.DataFrame:
        """Each document's `title` and `language`."""
        return self.files.table("documents")

    @cached_property
    def units(self) -> Units:
        """How occurrences, documents, groups and passages relate."""
        return Units(**self.files.fields("units"))

    @cached_property
    def index(self) -> Index:
        """Every token, for search."""
        return load_index(self.files)

    def passage_counts(self, phrases: abc.Sequence[str], documents: Mask | None = None) -> Matrix:
        """Return phrases by passages: how often each holds each, in any of `documents`. A further copy adds nothing."""
        found, units = self.index.locate(phrases), self.units
        holding = self.index.tokens.document_of(found.starts)
        passages, shape = units.passages_at(found.starts, holding), (len(phrases), len(units.lengths))
        is_counted = np.ones(len(holding), bool) if documents is None else documents[holding]
        is_own = is_counted & (units.originals[holding] == holding)
        anywhere = tally(found.phrases[is_counted], passages[is_counted], shape) > 0
        return tally(found.phrases[is_own], passages[is_own], shape).maximum(anywhere).astype(np.float32)

    def entries_of(self, phrases: abc.Sequence[str]) -> Ints:
        """Return the vocabulary's entries that a search treats as the same as one of `phrases`."""
        if not phrases:
            return np.empty(0, np.int64)
        return self.signatures.is_in(self.index.signatures(phrases).implode()).arg_true().to_numpy()

    def with_same(self, words: abc.Iterable[str]) -> tuple[str, ...]:
        """Return each word, followed by those that analysts have stated to be the same. Here there are none."""
        return tuple(words)

    def richest_passages(self, phrases: abc.Sequence[str], documents: Ints) -> tuple[Ints, Ints]:
        """Return the first token and the end of the passage of each document that holds the most of `phrases`."""
        best = self.units.best_passages(self.passage_counts(phrases).sign().sum(axis=0).astype(np.float32))
        return self.units.extents(best[self.units.group_of[documents]], documents)

    @cached_property
    def words_by_length(self) -> dict[int, pl.Series]:
        """The folded spellings of the corpus, sorted."""
        words = fold(self.index.tokens.spellings).unique().sort().to_frame("word")
        groups = words.with_columns(length=pl.col("word").str.len_chars()).partition_by("length")
        return {group["length"][0]: group["word"] for group in groups}

    @cached_property
    def vocabulary(self) -> pl.Series:
        """The terms, sorted, and then the content words of other parts of speech."""
        return self.files.table("vocabulary", "text").to_series()

    @cached_property
    def signatures(self) -> pl.Series:
        """See `Index.signatures`: one for each entry of the vocabulary."""
        return self.files.table("vocabulary", "signature").to_series()

    @cached_property
    def frequencies(self) -> Ints:
        """How often each entry of the vocabulary was counted."""
        return self.files.table("vocabulary", "frequency").to_series().to_numpy()

    @cached_property
    def usable(self) -> Mask:
        """Which entries make queries: one of each signature, and none that is mostly boilerplate."""
        return self.files.table("vocabulary", "usable").to_series().to_numpy()

    @cached_property
    def space(self) -> Space:
        """The passages and entries, for the default model."""
        files = self.files
        views, meanings = {GRAPH: Compact(**files.fields("placed_passages"))}, {WORD2VEC: self.centred_vectors}
        if (files.path / "encoder_map.meanings.npy").exists():
            views[ENCODER] = Compact(**files.fields("encoded_passages"))
            meanings[ENCODER] = files.array("encoder_map.meanings")
        walk = Walk(files.shares("links"), files.array("degrees"))
        postings, weights = files.pattern("passage_postings"), files.shares("passage_weights")
        return Space(self.units, postings, weights, views, meanings, walk)

    @cached_property
    def terms(self) -> pl.DataFrame:
        """Each term's text, frequency, documents, tfidf, eigenvector and community."""
        return self.files.table("terms")

    @property
    def graph_edges(self) -> pl.LazyFrame:
        """The co-occurrence edges as a graph store holds them. See `Update.steady_npmi`."""
        edges = self.files.scan("edges")
        if self.origin.parent is None:
            return edges
        return pl.concat([edges.drop("npmi"), self.files.scan("steady_npmi")], how="horizontal")

    def edges_among(self, terms: Mask) -> pl.DataFrame:
        """Read the co-occurrence edges whose ends are both among `terms`."""
        edges = self.files.table("edges")
        return edges.filter(terms[edges["source"].to_numpy()] & terms[edges["target"].to_numpy()])

    @cached_property
    def sequence(self) -> Sequence:
        """The documents as runs of terms."""
        return load_sequence(self.files)

    @cached_property
    def tfidf(self) -> Matrix:
        """Documents by terms. A group of near-duplicates has its first document's row."""
        return term_weights(self.files.matrix("term_counts"), self.terms["documents"].to_numpy(), self.units)

    @cached_property
    def unit_vectors(self) -> Floats:
        """The word vectors, at length 1."""
        return unit(self.vectors.words)

    @cached_property
    def centred_vectors(self) -> Floats:
        """Unit word vectors, less the direction that all words share, which makes their cosines tell more."""
        words = self.vectors.words
        return unit(words - dots(words.T, self.frequencies / self.frequencies.sum()).astype(np.float32))

    @cached_property
    def vectors(self) -> Vectors:
        """Word2Vec, for the whole vocabulary."""
        return Vectors(**self.files.fields("vectors"))
