"""Read a finished build. Each part is opened when first used."""

import hashlib
import json
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl

from termweave.service.build.files import Files
from termweave.service.compute.arrays import Floats, Ints, Mask, Matrix
from termweave.service.compute.linear import dots, unit
from termweave.service.search.index import Index
from termweave.service.search.lexicon import Lexicon
from termweave.service.storage.settings import Settings
from termweave.service.text.inflections import Inflections
from termweave.service.text.sequence import Sequence
from termweave.service.text.spellings import fold
from termweave.service.text.tokens import Tokens
from termweave.service.vectors.documents import DocumentGraph
from termweave.service.vectors.word2vec import Vectors

METHOD = 5
"""Raise this with any change to what a build holds. Stored builds are then made again from their documents."""
INFLECTIONS = "inflections.json"
SUMMARY = "summary.json"


def build_name(corpus: str | None, settings: Settings) -> str:
    """Name a build by all that decides its content."""
    return hashlib.sha256(json.dumps([METHOD, corpus, asdict(settings)]).encode()).hexdigest()[:16]


class Build:
    """The tokens, terms, scores and vectors of one corpus under one set of settings."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.files = Files(path)
        self.settings = settings

    @property
    def name(self) -> str:
        """See `build_name`."""
        return self.files.path.name

    @cached_property
    def summary(self) -> dict[str, int | str]:
        """The counts that `status` shows."""
        counts: dict[str, int | str] = json.loads((self.files.path / SUMMARY).read_bytes())
        return counts

    @cached_property
    def documents(self) -> pl.DataFrame:
        """Each document's `title` and `language`."""
        return self.files.table("documents")

    @cached_property
    def originals(self) -> Ints:
        """For each document, the first of its group of near-duplicates. Statistics count a group at that row."""
        return self.files.array("originals")

    @cached_property
    def independent(self) -> Ints:
        """The documents that stand for a group."""
        return np.flatnonzero(self.originals == np.arange(len(self.originals)))

    @cached_property
    def index(self) -> Index:
        """Every token, for search."""
        array = self.files.array
        spellings = self.files.table("forms", "spelling").to_series()
        inflections = cache(lambda: Inflections.load(self.files.path / INFLECTIONS))
        return Index(
            Tokens(spellings, array("tokens"), array("marks"), array("offsets")),
            Lexicon(self.files.table("words").to_series(), array("word_keys"), inflections),
            array("form_keys"),
            array("form_offsets"),
            self.files.matrix("postings"),
            self.files.table("phrases").to_series(),
            self.files.matrix("phrase_postings"),
        )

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
    def shares(self) -> Floats:
        """The share of each entry's uses that lie outside repeated passages."""
        return self.files.table("vocabulary", "share").to_series().to_numpy()

    @cached_property
    def usable(self) -> Mask:
        """Which entries make queries: one of each signature, and none that is mostly boilerplate."""
        return self.files.table("vocabulary", "usable").to_series().to_numpy()

    @cached_property
    def document_graph(self) -> DocumentGraph:
        """The independent documents and their neighbours."""
        return DocumentGraph(self.files.matrix("holders"), self.files.array("positions"), self.files.matrix("steps"))

    @cached_property
    def node_of(self) -> Ints:
        """Each document's node in `document_graph`, which near-duplicates share."""
        return np.searchsorted(self.independent, self.originals)

    @cached_property
    def terms(self) -> pl.DataFrame:
        """Each term's text, frequency, documents, tfidf, eigenvector and community."""
        return self.files.table("terms")

    def edges_among(self, terms: Mask) -> pl.DataFrame:
        """Read the co-occurrence edges whose ends are both among `terms`."""
        edges = self.files.table("edges")
        return edges.filter(terms[edges["source"].to_numpy()] & terms[edges["target"].to_numpy()])

    @cached_property
    def sequence(self) -> Sequence:
        """The documents as runs of terms."""
        return Sequence(*(self.files.array(f"sequence.{part}") for part in ("ids", "offsets", "sentences")))

    @cached_property
    def tfidf(self) -> Matrix:
        """Documents by terms."""
        return self.files.matrix("tfidf")

    @cached_property
    def centred_vectors(self) -> Floats:
        """Unit word vectors, less the direction that all words share, which makes their cosines tell more."""
        words = self.vectors.words
        return unit(words - dots(words.T, self.frequencies / self.frequencies.sum()).astype(np.float32))

    @cached_property
    def vectors(self) -> Vectors:
        """Word2Vec, for the whole vocabulary."""
        return Vectors(self.files.array("vectors"), self.files.array("contexts"))
